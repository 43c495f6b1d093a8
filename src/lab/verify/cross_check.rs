//! Whether a run's files agree with each other. That takes no training, and so also holds for a run
//! that cannot be repeated.
//!
//! A finished run's files all end at one episode. Those of a killed run need not: its checkpoint is
//! saved before its policy, and its logs and its best policy go on past both.

use super::claim::Claim;
use crate::base::number;
use crate::base::text::Text;
use crate::lab::plan::Keep;
use crate::learn::schedule::Counts;
use crate::store;
use crate::store::hand_in::fault::{Checked, Fault, ensure};
use crate::store::hand_in::folder::{BEST_POLICY, Folder, other_files};
use crate::store::hand_in::logs::agree;
use crate::store::lock::LOCK_FILE;
use crate::store::stamp::Stamp;
use crate::store::{
    BEST_FOLDER, CHECKPOINT_FILE, CONFIG_FILE, CURVE_FILE, EVAL_FILE, PLOT_FILE, POLICY_FILE,
    RESULT_FILE, START_FILE,
};

const BEST_CONFIG: &str = "best/config.toml";
const RESULT_KEYS: [&str; 6] =
    ["format_version", "episodes", "steps", "seconds", "threads", "score"];

impl Folder {
    pub(super) fn cross_check(&mut self, claim: &Claim<'_>) -> Checked {
        if let Some(policy) = &self.policy {
            claim.check_policy(POLICY_FILE, &policy.saved)?;
        }
        self.check_budget(claim)?;
        self.check_threads(claim)?;
        self.check_logs(claim)?;
        self.check_result(claim)?;
        self.check_checkpoint(claim)?;
        self.check_best(claim)?;
        let has_checked_picture = self.check_picture(claim)?;
        self.name_other_files(claim, has_checked_picture);
        Ok(())
    }

    fn check_budget(&self, claim: &Claim<'_>) -> Checked {
        let budget = claim.experiment.plan.budget;
        let has_ended = self.outcome.is_some() || self.is_best();
        ensure!(
            self.done.episodes <= budget.counts.episodes
                && (!has_ended || budget.is_counted_out(self.done)),
            "it trained {}, which is not its config's budget",
            counts(self.done)
        );
        Ok(())
    }

    /// More threads would excuse a run from being trained again.
    fn check_threads(&self, claim: &Claim<'_>) -> Checked {
        if self.threads < 2 || self.policy.is_some() {
            return Ok(());
        }
        let threads = self.threads;
        ensure!(
            claim.fresh()?.trainer.use_threads(2) == 2,
            "{RESULT_FILE} has {threads} threads, but {} trains on one",
            claim.experiment.learner.name
        );
        ensure!(
            !Text::read(&self.path.join(CONFIG_FILE))?.content.contains("on this file repeats it"),
            "{RESULT_FILE} has {threads} threads, but the heading of {CONFIG_FILE} is that of one"
        );
        Ok(())
    }

    fn check_logs(&mut self, claim: &Claim<'_>) -> Checked {
        let Some(logs @ [_, evaluations]) = &self.logs else { return Ok(()) };
        let found: Vec<&str> = evaluations.log.column_names().collect();
        for (given, columns) in
            logs.iter().zip([claim.experiment.curve_columns(), claim.eval_columns(&found)])
        {
            let file = given.file;
            for name in given.check_columns(&columns)? {
                self.unchecked.push(format!("the column {name} of {file}"));
            }
            if given.is_torn {
                self.unchecked.push(format!("the unfinished last line of {file}"));
            }
        }
        Ok(())
    }

    fn check_result(&mut self, claim: &Claim<'_>) -> Checked {
        let (Some(outcome), Some([curve, evaluations])) = (&self.outcome, &self.logs) else {
            return Ok(());
        };
        let plan = &claim.experiment.plan;
        ensure!(
            self.policy.is_some() || plan.keep == Keep::Curves,
            "it has no {POLICY_FILE}, which its config keeps"
        );
        check_counts(RESULT_FILE, outcome.done, "its policy", self.done)?;
        ensure!(
            outcome.threads == self.threads,
            "{RESULT_FILE} has {} threads, but its policy has {}",
            outcome.threads,
            self.threads
        );
        let mut end = vec![
            ("episodes", self.done.episodes as f64),
            ("steps", self.done.steps as f64),
            ("seconds", outcome.seconds),
        ];
        curve.check_last(&end, RESULT_FILE)?;
        ensure!(
            outcome.score.is_some() == plan.evaluates_at(self.done),
            "{RESULT_FILE} and {CONFIG_FILE} disagree on whether it had a last evaluation"
        );
        if let Some([mean_return, mean_steps]) = outcome.score {
            end.extend([("mean_return", mean_return), ("mean_steps", mean_steps)]);
            evaluations.check_last(&end, RESULT_FILE)?;
        }
        let keys: Option<serde_json::Map<_, _>> = store::read_json(&self.path.join(RESULT_FILE))?;
        for key in keys.iter().flat_map(|keys| keys.keys()) {
            if !RESULT_KEYS.contains(&key.as_str()) {
                self.unchecked.push(format!("the key {key} of {RESULT_FILE}"));
            }
        }
        Ok(())
    }

    fn check_checkpoint(&mut self, claim: &Claim<'_>) -> Checked {
        const SOURCE: &str = "its checkpoint";
        let Some(logs) = &self.logs else { return Ok(()) };
        let Some(state) = &self.state else {
            let is_kept = self.outcome.is_none() || claim.experiment.plan.keep == Keep::Everything;
            if is_kept && !self.is_cut_short() {
                self.missing.push(CHECKPOINT_FILE);
            }
            self.unchecked.push("its times".to_owned());
            return Ok(());
        };
        claim.check_identity(CHECKPOINT_FILE, &state.checkpoint.identity)?;
        let standing = &state.checkpoint.standing;
        let is_at_end = self.outcome.is_some();
        for (given, saved) in logs.iter().zip(&state.logs) {
            given.check_rows(saved, true, SOURCE)?;
            // The closing row comes after the checkpoint.
            let rows = saved.column("episodes")?.len();
            given.check_length(rows, if is_at_end { rows + 1 } else { usize::MAX }, SOURCE)?;
        }
        let is_ahead = self.outcome.is_none() && standing.done.episodes > self.done.episodes;
        if is_ahead || self.is_cut_short() {
            return Ok(());
        }
        check_counts(CHECKPOINT_FILE, standing.done, "the run", self.done)?;
        if let Some(policy) = &self.policy {
            ensure!(
                policy.arrays.iter().all(|(name, array)| state.arrays.get(name) == Some(array)),
                "{CHECKPOINT_FILE} holds other values than {POLICY_FILE}"
            );
        }
        if let Some(outcome) = &self.outcome {
            ensure!(
                (outcome.seconds - standing.seconds).abs() < 1e-9,
                "{RESULT_FILE} has {} seconds, but {SOURCE} has {}",
                outcome.seconds,
                standing.seconds
            );
            let block = &standing.block;
            if block.episodes > 0 {
                logs[0].check_last(&[("mean_return", block.mean(block.total_reward))], SOURCE)?;
            }
        }
        Ok(())
    }

    fn check_best(&mut self, claim: &Claim<'_>) -> Checked {
        let is_finished = self.outcome.is_some();
        let evaluations = self.logs.as_ref().map(|logs| &logs[1].log);
        let Some(best) = &self.best else {
            let is_kept = claim.experiment.plan.keep != Keep::Curves && !self.is_steered();
            if is_kept && evaluations.is_some_and(|log| !log.is_empty()) {
                self.missing.push(BEST_POLICY);
            }
            return Ok(());
        };
        claim.check_policy(BEST_POLICY, &best.saved)?;
        let provenance = best.saved.provenance;
        let Some((score, evaluations)) = provenance.score.zip(evaluations) else {
            return Err(Fault::Different(format!(
                "{BEST_POLICY} is not the policy of an evaluation of this run"
            )));
        };
        ensure!(
            !is_finished
                || provenance.done.episodes <= self.done.episodes
                    && provenance.threads <= self.threads,
            "{BEST_POLICY} trained longer than the run, or on more threads"
        );
        if self.path.join(BEST_CONFIG).is_file() {
            let own = Claim::read(claim.lab, &self.path.join(BEST_FOLDER))?;
            claim.check_identity(BEST_CONFIG, &own.identity)?;
            // The config is written first, and a kill may come before the policy.
            let episodes = own.experiment.plan.budget.counts.episodes;
            let trained = provenance.done.episodes;
            ensure!(
                episodes == trained || !is_finished && episodes > trained,
                "{BEST_CONFIG} has {episodes} episodes, but {BEST_POLICY} has {trained}"
            );
        } else {
            self.missing.push(BEST_CONFIG);
        }

        let objective = claim.experiment.environment.problem.objective();
        let steps = evaluations.column("steps")?;
        let returns = evaluations.column("mean_return")?;
        let lengths = evaluations.column("mean_steps")?;
        let mut is_logged = false;
        for row in 0..steps.len() {
            let mut logged = [returns[row], lengths[row]];
            for (logged, &best) in logged.iter_mut().zip(&score) {
                if agree("", *logged, best) {
                    *logged = best;
                }
            }
            is_logged |= logged == score && steps[row] == provenance.done.steps as f64;
            ensure!(
                !is_finished || objective.order(logged, score).is_le(),
                "{EVAL_FILE} has an evaluation at step {} that beats {BEST_POLICY}",
                steps[row]
            );
        }
        // Resuming drops the rows after the checkpoint, and keeps the best policy among them.
        if !is_logged && self.obstacle().or_else(|| claim.obstacle_to_training()).is_some() {
            self.unchecked.push(format!("best/, whose evaluation is not in {EVAL_FILE}"));
        }
        Ok(())
    }

    /// Pixels prove nothing, since they vary with the machine and the release. A stamp does.
    /// Says whether the picture is known to show this run.
    fn check_picture(&self, claim: &Claim<'_>) -> Checked<bool> {
        let Some(stamp) = Stamp::read(&self.path) else { return Ok(false) };
        let own = Stamp { settings: Stamp::checksum(&claim.identity), done: self.done };
        // A run that went on, and was killed, still has the picture of its earlier stop.
        let is_earlier = stamp.done.episodes < self.done.episodes;
        ensure!(
            stamp.settings == own.settings && (is_earlier || stamp == own),
            "{PLOT_FILE} was drawn of another run"
        );
        Ok(!is_earlier)
    }

    fn name_other_files(&mut self, claim: &Claim<'_>, has_checked_picture: bool) {
        let mut known = vec![CONFIG_FILE, POLICY_FILE, LOCK_FILE];
        known.extend([CURVE_FILE, EVAL_FILE, RESULT_FILE, CHECKPOINT_FILE]);
        if has_checked_picture {
            known.push(PLOT_FILE);
        }
        if claim.experiment.warm_start.is_some() && self.threads > 0 {
            known.push(START_FILE);
            self.unchecked.push(format!("{START_FILE} (a warm start that is taken on trust)"));
        }
        if self.best.is_some() {
            known.push(BEST_FOLDER);
            let others = other_files(&self.path.join(BEST_FOLDER), &[CONFIG_FILE, POLICY_FILE]);
            self.unchecked.extend(others.iter().map(|name| format!("{BEST_FOLDER}/{name}")));
        }
        self.unchecked.extend(other_files(&self.path, &known));
    }
}

pub(super) fn check_counts(file: &str, found: Counts, source: &str, expected: Counts) -> Checked {
    ensure!(
        found == expected,
        "{file} has {}, but {source} has {}",
        counts(found),
        counts(expected)
    );
    Ok(())
}

fn counts(done: Counts) -> String {
    let episodes = number::counted(done.episodes, "episode");
    format!("{episodes} and {}", number::counted(done.steps, "step"))
}
