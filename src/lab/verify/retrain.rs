//! Holding a run's files against what its config gives once more.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tempfile::TempDir;

use super::claim::Claim;
use super::cross_check::check_counts;
use crate::base::deadline::interrupted;
use crate::base::error::{Error, Result};
use crate::base::seed::Stream;
use crate::eval::evaluation::Evaluation;
use crate::eval::play::Series;
use crate::eval::record;
use crate::eval::summary::Summary;
use crate::lab::plan::Keep;
use crate::lab::train::options::{TrainOptions, TrainProgress};
use crate::learn::schedule::Counts;
use crate::report::train::Stop;
use crate::store::checkpoint::Checkpoint;
use crate::store::hand_in::fault::{Checked, ensure};
use crate::store::hand_in::folder::{BEST_POLICY, Folder, HashedPolicy, digests};
use crate::store::hand_in::logs::GivenLog;
use crate::store::log::Log;
use crate::store::policy::SavedPolicy;
use crate::store::{BEST_FOLDER, CHECKPOINT_FILE, EVAL_FILE, POLICY_FILE, RESULT_FILE};

const SOURCE: &str = "training again";

/// A second training in a scratch folder, which pauses wherever a file of the first was saved.
pub(super) struct Retraining<'a> {
    claim: &'a Claim<'a>,
    on_progress: Option<TrainProgress<'a>>,
    /// It evaluates only before this many episodes.
    eval_until: u64,
    scratch: TempDir,
    done: Counts,
    /// Of its evaluation at this pause.
    score: Option<[f64; 2]>,
}

impl<'a> Retraining<'a> {
    pub fn new(
        claim: &'a Claim<'a>,
        folder: &Folder,
        on_progress: Option<TrainProgress<'a>>,
    ) -> Result<Self> {
        // An unfinished run made no closing evaluation, and that might never end.
        let mut eval_until = u64::MAX;
        if let (None, Some([_, evaluations])) = (&folder.outcome, &folder.logs) {
            let logged = evaluations.last("episodes")?.unwrap_or(0.0) as u64;
            let best = folder.best.as_ref().map_or(0, |best| best.done().episodes);
            eval_until = folder.done.episodes.max(logged.max(best).saturating_add(1));
        }
        let scratch = tempfile::Builder::new().prefix("icelab-verify-").tempdir();
        let scratch = scratch.map_err(|error| Error::writing(&std::env::temp_dir(), error))?;
        Ok(Self { claim, on_progress, eval_until, scratch, done: Counts::default(), score: None })
    }

    pub fn check(mut self, folder: &Folder) -> Checked {
        self.train_until(folder.done.episodes)?;
        if let Some(policy) = &folder.policy {
            self.check_policy(POLICY_FILE, policy)?;
        }
        if let Some(outcome) = &folder.outcome {
            check_counts(RESULT_FILE, outcome.done, SOURCE, self.done)?;
            self.check_score(RESULT_FILE, outcome.score, self.score)?;
        }
        if let Some(state) = &folder.state {
            let done = state.checkpoint.standing.done;
            self.train_until(done.episodes)?;
            let again = Checkpoint::read(&self.run())?.map(|again| digests(again.tensors));
            ensure!(
                done == self.done && again.as_ref() == Some(&state.arrays),
                "its config gives another {CHECKPOINT_FILE}"
            );
        }
        if let Some(logs) = &folder.logs {
            self.check_logs(logs, folder)?;
        }
        if let Some(best) = &folder.best {
            // An extended run may keep the best from its earlier end, where this one made no pause.
            match HashedPolicy::read(&self.run().join(BEST_FOLDER))? {
                Some(again) if again.done() == best.done() && again.arrays == best.arrays => {
                    let scores = [best, &again].map(|policy| policy.saved.provenance.score);
                    self.check_score(BEST_POLICY, scores[0], scores[1])?;
                }
                _ => {
                    self.train_until(best.done().episodes)?;
                    self.check_policy(BEST_POLICY, best)?;
                }
            }
        }
        Ok(())
    }

    fn run(&self) -> PathBuf {
        self.scratch.path().join("run")
    }

    /// Stops sooner if the config's budget ends sooner.
    fn train_until(&mut self, episodes: u64) -> Result<()> {
        let run = self.run();
        if episodes == self.done.episodes {
            return Ok(());
        }
        if episodes < self.done.episodes {
            fs::remove_dir_all(&run).map_err(|error| Error::writing(&run, error))?;
        }
        fs::create_dir_all(&run).map_err(|error| Error::writing(&run, error))?;
        let (config, eval_until) = (&self.claim.config, self.eval_until);
        let options = TrainOptions { on_progress: self.on_progress, ..TrainOptions::default() };
        let report = self.claim.lab.supervised(&options, |lab, supervisor| {
            let mut experiment = lab.experiment(config)?;
            if experiment.plan.evaluates_at(Counts { episodes: eval_until, steps: 0 }) {
                experiment.end_evaluations(eval_until);
            }
            let plan = &mut experiment.plan;
            plan.budget.counts.episodes = plan.budget.counts.episodes.min(episodes);
            plan.budget.seconds = f64::INFINITY;
            plan.checkpoint_interval = Some(Duration::MAX);
            plan.keep = Keep::Everything;
            plan.tensorboard = false;
            lab.train_in(&run, experiment, supervisor, false)
        })?;
        if report.stop == Stop::Interrupted {
            return Err(interrupted());
        }
        self.done = Counts { episodes: report.episodes, steps: report.steps };
        self.score = report.evaluation.as_ref().map(Evaluation::score);
        Ok(())
    }

    fn check_policy(&self, file: &str, policy: &HashedPolicy) -> Checked {
        ensure!(
            policy.done().episodes == self.done.episodes,
            "{file} trained {} episodes, but its config's budget ends at {}",
            policy.done().episodes,
            self.done.episodes
        );
        let again = HashedPolicy::read(&self.run())?.map(|again| again.arrays);
        ensure!(
            policy.done() == self.done && again.as_ref() == Some(&policy.arrays),
            "its config gives another {file}"
        );
        match policy.saved.provenance.score {
            Some(score) => self.check_score(file, Some(score), self.score),
            None => Ok(()),
        }
    }

    fn check_score(&self, file: &str, given: Option<[f64; 2]>, again: Option<[f64; 2]>) -> Checked {
        if self.claim.obstacle_to_evaluation().is_some() {
            return Ok(());
        }
        check_score(file, given, SOURCE, again)
    }

    /// An unfinished run's logs may lack their closing rows, or go on past its checkpoint.
    fn check_logs(&mut self, logs: &[GivenLog; 2], folder: &Folder) -> Checked {
        let mut end = self.done.episodes;
        for given in logs.iter().filter(|_| folder.outcome.is_none()) {
            end = end.max(given.last("episodes")?.unwrap_or(0.0) as u64);
        }
        self.train_until(end)?;
        for given in logs {
            if given.file == EVAL_FILE && self.claim.obstacle_to_evaluation().is_some() {
                continue;
            }
            let again = Log::read(&self.run().join(given.file))?;
            given.check_rows(&again, false, SOURCE)?;
            let episodes = again.column("episodes")?;
            let is_due =
                |&&row: &&f64| folder.outcome.is_some() || row < folder.done.episodes as f64;
            given.check_length(episodes.iter().filter(is_due).count(), episodes.len(), SOURCE)?;
        }
        Ok(())
    }
}

/// A policy that cannot be trained again can still play its last evaluation again.
pub(super) fn check_evaluation(claim: &Claim<'_>, folder: &Folder) -> Checked {
    const SOURCE: &str = "evaluating its policy again";
    let (Some(_), Some(outcome), Some([_, evaluations])) =
        (&folder.policy, &folder.outcome, &folder.logs)
    else {
        return Ok(());
    };
    let mut experiment = claim.fresh()?;
    if !experiment.plan.evaluates_at(folder.done) {
        return Ok(());
    }
    experiment.trainer.learner_mut().load_policy(&SavedPolicy::read(&folder.path)?.tensors)?;
    let mut played = Vec::new();
    for index in 0..experiment.opponents.len().max(1) {
        let opponent = experiment.opponents.get(index);
        let player = experiment.player(opponent.map(|opponent| &opponent.strategy));
        let some = player.play(Series {
            stream: Stream::ValidationEpisode,
            seed: experiment.plan.seed,
            first: 0,
            episodes: experiment.plan.eval_episodes,
            threads: 1,
            deadline: experiment.environment.deadline(),
            on_episode: &|| {},
        })?;
        if let Some(opponent) = opponent {
            let score = record::score(some.iter().map(|game| game.total_reward));
            evaluations.check_last(&[(&opponent.column, score)], SOURCE)?;
        }
        played.extend(some);
    }
    let again =
        Summary::of(experiment.environment.info(), &played).evaluation("", experiment.plan.seed);
    check_score(RESULT_FILE, outcome.score, SOURCE, Some(again.score()))?;
    for (metric, share) in &again.metrics {
        evaluations.check_last(&[(metric, *share)], SOURCE)?;
    }
    Ok(())
}

fn check_score(
    file: &str,
    given: Option<[f64; 2]>,
    source: &str,
    again: Option<[f64; 2]>,
) -> Checked {
    // Releases may sum in another order.
    let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-9 * b.abs().max(1.0);
    let is_same = match (given, again) {
        (Some(given), Some(again)) => is_near(given[0], again[0]) && is_near(given[1], again[1]),
        _ => given == again,
    };
    let show = |score: Option<[f64; 2]>| score.map_or("none".into(), |score| format!("{score:?}"));
    ensure!(is_same, "{file} has the score {}, but {source} gives {}", show(given), show(again));
    Ok(())
}
