//! Comparing settings rather than policies: each training seed gives one score.

use std::path::Path;

use serde::Serialize;

use super::{Comparison, Pair, each_pair};
use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::lab::Lab;
use crate::lab::catalog::problem::Objective;
use crate::lab::config::Config;
use crate::lab::evaluate::{EvalOptions, Evaluation, Failure};
use crate::lab::record::Forfeit;
use crate::lab::rivals;
use crate::lab::run::log::Log;
use crate::lab::run::{EVAL_FILE, POLICY_FILE};
use crate::lab::sweep::folder::{Group, is_sweep};
use crate::stats::interval::{Estimate, Verdict};
use crate::stats::seeds::{
    self, bootstrap, interquartile_mean, probability_of_improvement, seeds_needed,
};

/// With fewer seeds than this, an interval cannot see the occasional run that fails.
const FEW_SEEDS: usize = 5;
const HOPELESS_SEEDS: f64 = 1000.0;

/// How the runs of one setting did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OverSeeds {
    /// Each run's mean return.
    pub returns: Vec<f64>,
    /// Each run's mean steps.
    pub steps: Vec<f64>,
    /// The mean of the middle half of the returns.
    pub iqm: f64,
    /// Its 95% interval; absent if there is no spread to estimate it from.
    pub iqm_ci95: Option<[f64; 2]>,
}

impl Evaluation {
    fn over_seeds(agent: String, runs: &[Self]) -> Self {
        let all = |of: &dyn Fn(&Self) -> f64| runs.iter().map(of).collect::<Vec<f64>>();
        let (returns, steps) = (all(&|run| run.mean_return), all(&|run| run.mean_steps));
        let ((mean_return, ci95), (mean_steps, steps_ci95)) =
            (bootstrap(&returns, seeds::mean), bootstrap(&steps, seeds::mean));
        let (iqm, iqm_ci95) = bootstrap(&returns, interquartile_mean);
        let metric = |(name, _): &(String, f64)| {
            (name.clone(), seeds::mean(&mut all(&|run| run.metric(name).unwrap_or(0.0))))
        };
        Self {
            agent,
            mean_return,
            ci95,
            mean_steps,
            steps_ci95,
            truncated: runs.iter().map(|run| run.truncated).sum(),
            metrics: runs[0].metrics.iter().map(metric).collect(),
            seconds_per_move: seeds::mean(&mut all(&|run| run.seconds_per_move)),
            forfeits: 0,
            forfeit_reasons: Forfeit::merged(
                runs.iter().flat_map(|run| run.forfeit_reasons.clone()),
            ),
            record: None,
            seeds: Some(OverSeeds { returns, steps, iqm, iqm_ci95 }),
            returns: Default::default(),
            ..runs[0].clone()
        }
    }

    /// The return and the steps of each seed. Any other agent is one fixed policy.
    fn samples(&self) -> [&[f64]; 2] {
        match &self.seeds {
            Some(seeds) => [&seeds.returns, &seeds.steps],
            None => [&self.mean_return, &self.mean_steps].map(std::slice::from_ref),
        }
    }

    fn estimates(&self) -> [Estimate; 2] {
        let [returns, steps] = self.samples();
        match self.seeds {
            Some(_) => [returns, steps].map(|samples| Estimate::of_mean(samples.into())),
            None => [(self.mean_return, self.ci95), (self.mean_steps, self.steps_ci95)]
                .map(|(mean, ci95)| Estimate::from_interval(mean, ci95, self.episodes as usize)),
        }
    }
}

impl Lab {
    /// The last evaluation of a run that kept only its curves.
    fn recorded_evaluation(&self, run: &Path) -> Option<Evaluation> {
        let log =
            Log::read(&run.join(EVAL_FILE)).ok().filter(|_| !run.join(POLICY_FILE).exists())?;
        let last = |column: &str| log.column(column).ok()?.last().copied();
        let config = Config::read(run).ok()?;
        let (environment, episodes) = (
            self.environment_of(&config).ok()?,
            config.section("eval").ok()?.count("episodes", 0, 0..=u64::MAX).ok()?,
        );
        let metrics = environment
            .problem
            .metric_names()
            .into_iter()
            .map(|name| last(&name).map(|share| (name, share)));
        Some(Evaluation {
            episodes,
            mean_return: last("mean_return")?,
            mean_steps: last("mean_steps")?,
            truncated: (last("truncated")? * episodes as f64).round() as u64,
            metrics: metrics.collect::<Option<_>>()?,
            seconds_per_move: f64::NAN,
            ..Evaluation::of(&[], &environment, "", 0)
        })
    }

    /// The same in a game, whose log pools its rivals in all columns but their own.
    fn recorded_match(recorded: Evaluation, run: &Path, rival: &str) -> Result<Evaluation> {
        let (log, column) = (Log::read(&run.join(EVAL_FILE))?, rivals::column_of(rival));
        let score = log.column(&column).ok().and_then(|scores| scores.last().copied());
        let score = score.ok_or_else(|| {
            Error::input(format!("{} kept no policy, and never played {rival}", run.display()))
                .fix("give --vs an agent of its `eval.vs`")
        })?;
        Ok(Evaluation { mean_return: 2.0 * score - 1.0, metrics: Vec::new(), ..recorded })
    }

    pub(super) fn compare_over_seeds(
        &self,
        agents: &[&str],
        options: &EvalOptions<'_>,
    ) -> Result<Comparison> {
        let paths: Vec<&Path> = agents.iter().map(Path::new).collect();
        let (mut notes, mut failures, mut evaluations) = (Vec::new(), Vec::new(), Vec::new());
        let (groups, keep_going) = (Group::gather(&paths, &mut notes)?, options.keep_going);
        let first_sweep =
            agents.iter().find(|agent| is_sweep(Path::new(agent))).copied().unwrap_or_default();
        let shared = options.env.as_deref().unwrap_or(first_sweep);
        let environment = self.environment(shared)?;
        let rival = environment.rival(options.vs.as_deref())?.map(|rival| rival.1);
        let mut has_recorded = false;
        for group in groups {
            // A sweep may vary the environment, so each trial plays in its own.
            let env =
                if group.name.is_some() { options.env.clone() } else { Some(shared.to_owned()) };
            let options = EvalOptions { env, keep_going: false, ..options.clone() };
            let mut runs = Vec::new();
            for run in group.runs.iter().map(|run| run.to_string_lossy()) {
                let recorded =
                    self.recorded_evaluation(Path::new(&*run)).filter(|_| group.name.is_some());
                has_recorded |= recorded.is_some();
                let evaluation = match (recorded, &rival) {
                    (Some(recorded), Some(rival)) => {
                        Self::recorded_match(recorded, Path::new(&*run), rival)
                    }
                    (Some(recorded), None) => Ok(recorded),
                    (None, _) => self.evaluate(&run, &options),
                };
                match evaluation {
                    Ok(evaluation) => runs.push(evaluation),
                    Err(error) => failures.push(Failure::kept(&run, error, keep_going)?),
                }
            }
            match group.name {
                Some(name) if !runs.is_empty() => {
                    evaluations.push(Evaluation::over_seeds(name, &runs))
                }
                _ => evaluations
                    .extend(runs.into_iter().map(|run| Evaluation { record: None, ..run })),
            }
        }
        if evaluations.is_empty() {
            return Err(Failure::of_all(&failures));
        }
        if evaluations.iter().any(|agent| agent.env != evaluations[0].env) {
            notes.push("the settings played in different environments, so their returns may not be comparable".to_owned());
        }
        if has_recorded {
            notes.push(
                "trials that kept no policy are judged by their last evaluation in training"
                    .to_owned(),
            );
        }
        if let Some(rival) = rival {
            notes.push(format!("a return is 1, 0 or -1, against {rival}"));
        }
        let objective = environment.problem.objective();
        let pairs = each_pair(evaluations.len())
            .map(|(a, b)| pair(&evaluations[a], &evaluations[b], objective))
            .collect();
        let comparison =
            Comparison::ranked(environment.to_string(), evaluations, pairs, objective, true);
        notes.extend(comparison.seed_advice());
        Ok(Comparison { failures, notes, ..comparison })
    }
}

fn pair(a: &Evaluation, b: &Evaluation, objective: Objective) -> Pair {
    let (ours, theirs) = (a.estimates(), b.estimates());
    let pair =
        Pair::new(a, b, [0, 1].map(|measure| ours[measure].less(&theirs[measure])), objective);
    let ([returns, steps], [other_returns, other_steps]) = (a.samples(), b.samples());
    let chance = if pair.by_steps {
        probability_of_improvement(other_steps, steps)
    } else {
        probability_of_improvement(returns, other_returns)
    };
    Pair { probability_of_improvement: Some(chance), ..pair }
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
        let fewest = settings.iter().map(|&index| self.agents[index].samples()[0].len()).min()?;
        let too_few = (fewest < FEW_SEEDS).then(|| format!("more seeds are needed: with {fewest}, an interval says little; raise `sweep.seeds` to 10 or more"));
        let &[best, second, ..] = &settings[..] else { return too_few };
        let pair = self.pair(best, second);
        let [ours, theirs] =
            [best, second].map(|index| self.agents[index].samples()[usize::from(pair.by_steps)]);
        let (best, second) =
            (printable(&self.agents[best].agent), printable(&self.agents[second].agent));
        too_few.or_else(|| match seeds_needed(ours, theirs) {
            _ if pair.verdict != Verdict::Undecided => None,
            needed @ ..HOPELESS_SEEDS => Some(format!(
                "more seeds are needed to tell {best} from {second}: if the difference is real, about {} each",
                needed.max(2.0 * fewest as f64)
            )),
            _ => Some(format!("{best} and {second} are so near that even {HOPELESS_SEEDS} seeds may not tell them apart")),
        })
    }
}
