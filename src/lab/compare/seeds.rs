//! Comparing settings rather than policies: each training seed gives one score.

use std::path::Path;

use super::{Comparison, check_room_for_pairs};
use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::eval::objective::Objective;
use crate::lab::Lab;
use crate::lab::config::Config;
use crate::lab::environment::Environment;
use crate::lab::evaluate::{EvalOptions, Evaluation, Failure, OverSeeds};
use crate::lab::field::Outing;
use crate::lab::opponents;
use crate::lab::summary::Summary;
use crate::base::number;
use crate::stats::interval::{FEW_SAMPLES, Verdict, mean_interval};
use crate::stats::moments::{Moments, hull, range_of};
use crate::stats::seeds::{interquartile_mean, seeds_for_any_verdict, seeds_needed};
use crate::store::log::Log;
use crate::store::sweep::{Group, is_sweep};
use crate::store::{EVAL_FILE, POLICY_FILE};

const USUAL_SEEDS: usize = 10;
const HOPELESS_SEEDS: f64 = 1000.0;
/// A note names this many settings, and counts the rest.
const MAX_NAMED: usize = 5;

impl Outing {
    /// A setting's, from those of its one or more `runs`.
    pub(super) fn over_seeds(agent: String, runs: &[Self]) -> Self {
        let all = |of: &dyn Fn(&Evaluation) -> f64| -> Vec<f64> {
            runs.iter().map(|run| of(&run.evaluation)).collect()
        };
        let returns = all(&|run| run.mean_return);
        let steps = all(&|run| run.mean_steps);
        let truncated = all(&|run| run.truncated as f64 / run.episodes.max(1) as f64);
        let moments = [Moments::of(&returns), Moments::of(&steps)];
        let seen = [0, 1].map(|measure| range_of(runs.iter().flat_map(|run| run.seen[measure])));
        let (iqm, iqm_ci95) = interquartile_mean(&returns);
        let mut metrics = runs[0].evaluation.metrics.clone();
        for (name, share) in &mut metrics {
            *share = Moments::of(&all(&|run| run.metric(name).unwrap_or(0.0))).mean;
        }
        let mut forfeit_reasons = Vec::new();
        for forfeit in runs.iter().flat_map(|run| run.evaluation.forfeit_reasons.clone()) {
            forfeit.add_to(&mut forfeit_reasons);
        }
        let evaluation = Evaluation {
            agent,
            episodes: runs.iter().map(|run| run.evaluation.episodes).sum(),
            mean_return: moments[0].mean,
            ci95: mean_interval(&moments[0], seen[0]),
            mean_steps: moments[1].mean,
            steps_ci95: mean_interval(&moments[1], seen[1]),
            truncated: runs.iter().map(|run| run.evaluation.truncated).sum(),
            metrics,
            seconds_per_move: Moments::of(&all(&|run| run.seconds_per_move)).mean,
            forfeit_reasons,
            record: None,
            seeds: Some(OverSeeds { returns, steps, iqm, iqm_ci95, truncated }),
            notes: Vec::new(),
            ..runs[0].evaluation.clone()
        };
        let given = String::new();
        Self { evaluation, given, moments, seen, steps: Vec::new(), forfeited: Vec::new() }
    }
}

impl Lab {
    /// The last evaluation of a trial that kept only its curves, which cannot play again: neither
    /// in an environment that was `named`, nor against a new `rival`.
    fn recorded(
        &self,
        run: &Path,
        named: Option<&Environment<'_>>,
        rival: Option<&str>,
    ) -> Result<Outing> {
        let log = Log::read(&run.join(EVAL_FILE))?;
        let config = Config::read(run)?;
        let environment = self.environment_of(&config)?;
        let refusal = |what: String| {
            Error::input(format!("{} kept no policy, and never played {what}", run.display()))
        };
        if let Some(named) = named.filter(|named| !named.same_as(&environment)) {
            return Err(refusal(format!("on {named}"))
                .fix("leave --env out, or sweep again with `train.keep = \"policy\"`"));
        }
        let last = |column: &str| -> Result<f64> {
            let last = log.column(column)?.last().copied();
            last.ok_or_else(|| {
                refusal("an evaluation".to_owned()).fix("sweep again with some `eval.episodes`")
            })
        };
        let mut outing = Outing::new(&Summary::new(&environment), &environment, "", 0);
        for (seen, column) in outing.seen.iter_mut().zip(["mean_return", "mean_steps"]) {
            *seen = hull(*seen, range_of(log.column(column)?.iter().copied()));
        }
        let evaluation = &mut outing.evaluation;
        evaluation.episodes = config.section("eval")?.count("episodes", 0, 0..=u64::MAX)?;
        evaluation.mean_return = last("mean_return")?;
        evaluation.mean_steps = last("mean_steps")?;
        evaluation.truncated = (last("truncated")? * evaluation.episodes as f64).round() as u64;
        evaluation.seconds_per_move = f64::NAN;
        for (name, share) in &mut evaluation.metrics {
            *share = last(name)?;
        }
        // A game's log pools its rivals in all columns but their own.
        if let Some(rival) = rival {
            let score = last(&opponents::column_of(rival)).map_err(|_| {
                refusal(rival.to_owned()).fix("give --vs an agent of its `eval.vs`")
            })?;
            evaluation.mean_return = 2.0 * score - 1.0;
            evaluation.metrics.clear();
        }
        Ok(outing)
    }

    pub(super) fn compare_over_seeds(
        &self,
        agents: &[&str],
        options: &EvalOptions<'_>,
    ) -> Result<Comparison> {
        options.checked_threads()?;
        let paths: Vec<&Path> = agents.iter().map(Path::new).collect();
        let mut notes = Vec::new();
        let groups = Group::gather(&paths, &mut notes)?;
        check_room_for_pairs(groups.len())?;
        let (sweeps, fixed): (Vec<&str>, Vec<&str>) =
            agents.iter().partition(|agent| is_sweep(Path::new(agent)));
        let shared = options.env.as_deref().or(sweeps.first().copied());
        let in_shared = EvalOptions { env: shared.map(str::to_owned), ..options.clone() };
        let mut field = self.field(&fixed, &in_shared)?;
        let rival = field.environment.rival(options.vs.as_deref())?.map(|rival| rival.1);
        let mut fixed = field.play_each(options, true)?.into_iter().peekable();

        // A sweep may vary the environment, so unless one is named, each trial plays in its own.
        let named = options.env.as_ref().map(|_| &field.environment);
        let for_trials = EvalOptions { keeps_returns: false, ..options.clone() };
        let mut outings = Vec::new();
        let mut failures = Vec::new();
        let mut has_recorded = false;
        let mut has_played = fixed.peek().is_some();
        for group in groups {
            let Some(name) = group.name else {
                outings.extend(fixed.next_if(|outing| Path::new(&outing.given) == group.runs[0]));
                continue;
            };
            let mut runs = Vec::new();
            for run in &group.runs {
                self.deadline.check()?;
                let given = run.to_string_lossy();
                let outing = if !run.join(POLICY_FILE).exists() && run.join(EVAL_FILE).exists() {
                    has_recorded = true;
                    self.recorded(run, named, rival.as_deref())
                } else {
                    has_played = true;
                    self.outing(&given, &for_trials)
                };
                match outing {
                    Ok(outing) => runs.push(outing),
                    Err(error) => failures.push(Failure::kept(&given, error, options.keep_going)?),
                }
            }
            if !runs.is_empty() {
                outings.push(Outing::over_seeds(name, &runs));
            }
        }
        failures.append(&mut field.failures);
        if outings.is_empty() {
            return Err(Failure::of_all(&failures));
        }
        for outing in &mut outings {
            outing.evaluation.record = None;
        }

        if outings.iter().any(|outing| outing.evaluation.env != outings[0].evaluation.env) {
            notes.push("the settings played in different environments, so their returns may not be comparable".to_owned());
        }
        if has_recorded {
            notes.push("trials that kept no policy are judged by their last evaluation in training: --episodes, --seed and --threads do not apply to them".to_owned());
        }
        if let Some(rival) = rival {
            notes.push(format!("a return is 1, 0 or -1, against {rival}"));
        }
        let mut comparison = Comparison::of(outings, &field.environment)?;
        notes.extend(comparison.seed_advice());
        notes.extend(comparison.time_outs());
        comparison.notes.extend(notes);
        let played = if has_played {
            let episodes = number::counted(options.episodes, "episode");
            format!("{episodes} from seed {}, for each policy", options.seed)
        } else {
            "each trial's last evaluation in training".to_owned()
        };
        comparison.heading = printable(&format!("{}: {played}", comparison.env));
        Ok(Comparison { failures, runs: self.runs_of(&field, options)?, ..comparison })
    }
}

impl Comparison {
    /// Whether the best setting is known, and if not what it would take.
    fn seed_advice(&self) -> Option<String> {
        let settings: Vec<usize> = self
            .ranking
            .iter()
            .map(|rank| rank.index)
            .filter(|&index| self.agents[index].seeds.is_some())
            .collect();
        let fewest = settings.iter().map(|&index| self.agents[index].runs(0).len()).min()?;
        let tests = self.pairs.len() * if self.objective == Objective::FewestSteps { 2 } else { 1 };
        let least = seeds_for_any_verdict(tests);
        let is_open = self.pairs.iter().any(|pair| pair.verdict == Verdict::Undecided);
        let trouble = if fewest < least && is_open {
            Some("even the clearest difference may get no verdict")
        } else {
            (fewest < FEW_SAMPLES).then_some("an interval says little")
        };
        if let Some(trouble) = trouble {
            let enough = least.max(USUAL_SEEDS);
            return Some(format!(
                "more seeds are needed: with {fewest}, {trouble}; raise `sweep.seeds` to {enough} or more"
            ));
        }
        let &[best, second, ..] = &settings[..] else { return None };
        let pair = self.pair(best, second);
        let [ours, theirs] =
            [best, second].map(|index| self.agents[index].runs(usize::from(pair.by_steps)));
        let [best, second] = [best, second].map(|index| printable(&self.agents[index].agent));
        match seeds_needed(ours, theirs) {
            _ if pair.verdict != Verdict::Undecided => None,
            needed @ ..HOPELESS_SEEDS => Some(format!(
                "more seeds are needed to tell {best} from {second}: if the difference is real, about {} each",
                needed.max(2.0 * fewest as f64)
            )),
            _ => Some(format!(
                "{best} and {second} are so near that even {HOPELESS_SEEDS} seeds may not tell them apart"
            )),
        }
    }

    /// The settings with policies that never end an episode, such as those that loop.
    fn time_outs(&self) -> Option<String> {
        let mut named = Vec::new();
        for agent in self.ranking.iter().map(|rank| &self.agents[rank.index]) {
            let Some(seeds) = &agent.seeds else { continue };
            let endless = seeds.truncated.iter().filter(|&&share| share == 1.0).count();
            if endless > 0 {
                named.push(format!("{endless} of {} for {}", seeds.truncated.len(), agent.agent));
            }
        }
        if named.len() > MAX_NAMED {
            let rest = named.drain(MAX_NAMED..).count();
            named.push(format!("and some for {}", number::counted(rest as u64, "more setting")));
        }
        let what = "some policies timed out in every episode, as one that loops does";
        (!named.is_empty()).then(|| format!("{what}: {}", named.join("; ")))
    }
}
