//! A run that its caller's own thread trains a little at a time, as a browser must. It logs, evaluates
//! and saves as any run does, and so leaves the same folder.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::folder::prune;
use super::running::{Run, bare_report};
use super::supervisor::Supervisor;
use super::watch::Leg;
use crate::base::clock::Instant;
use crate::base::error::Result;
use crate::base::files;
use crate::lab::experiment::Experiment;
use crate::learn::recording::Recording;
use crate::learn::schedule::Counts;
use crate::policy::atlas::Atlas;
use crate::report::train::{Progress, Stop};
use crate::store::policy::SavedPolicy;
use crate::store::{BEST_FOLDER, CONFIG_FILE, POLICY_FILE};

static SUPERVISOR: LazyLock<Supervisor<'static>> = LazyLock::new(Supervisor::absent);

/// Nothing can stop a stretch from outside, so each is given as many steps as take about this long.
const STRETCH_TIME: Duration = Duration::from_millis(4);

pub(crate) struct LiveRun {
    run: Run<'static>,
    stretch_steps: u64,
    pub is_over: bool,
}

impl LiveRun {
    /// `folder` must be empty.
    pub fn begin(mut experiment: Experiment<'static>, folder: &Path) -> Result<Self> {
        // A checkpoint in memory would outlast nothing.
        experiment.plan.checkpoint_interval = Some(Duration::MAX);
        let run = Run::open(experiment, folder, &SUPERVISOR)?;
        Ok(Self { run, stretch_steps: 1, is_over: false })
    }

    /// Takes on what a run of the same config has learned, to show it and train no further.
    pub fn adopt(&mut self, policy: &SavedPolicy) -> Result<()> {
        self.run.experiment.environment.check_fit(policy)?;
        self.run.experiment.trainer.learner_mut().load_policy(&policy.tensors)?;
        self.run.standing.done = policy.provenance.done;
        self.run.standing.steered = policy.provenance.steered;
        self.is_over = true;
        Ok(())
    }

    pub fn experiment(&self) -> &Experiment<'static> {
        &self.run.experiment
    }

    pub fn experiment_mut(&mut self) -> &mut Experiment<'static> {
        &mut self.run.experiment
    }

    pub fn done(&self) -> Counts {
        self.run.standing.done
    }

    pub fn progress(&self) -> Progress {
        self.run.progress()
    }

    pub fn is_steered(&self) -> bool {
        self.run.standing.steered
    }

    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.run.notes)
    }

    /// Trains whole episodes, until `steps` more are taken or `time` is up.
    pub fn train(&mut self, steps: u64, time: Duration) -> Result<()> {
        let (started, last_step) = (Instant::now(), self.done().steps.saturating_add(steps));
        while !self.is_over && self.done().steps < last_step && started.elapsed() < time {
            let before = (self.done().steps, self.run.standing.seconds);
            let steps = last_step.min(before.0 + self.stretch_steps);
            let has_time = self.train_until(Counts { steps, ..Leg::FREE.until });
            let seconds = self.run.standing.seconds - before.1;
            if seconds > STRETCH_TIME.as_secs_f64() {
                self.stretch_steps = (self.stretch_steps / 2).max(1);
            } else if self.done().steps - before.0 >= self.stretch_steps {
                self.stretch_steps *= 2;
            }
            self.attend(has_time)?;
        }
        Ok(())
    }

    /// Trains one episode of a table, and records its updates.
    pub fn record_episode(&mut self, atlas: &Arc<Atlas>) -> Result<Option<Recording>> {
        let before = self.done();
        self.run.experiment.trainer.record();
        let has_time =
            self.train_until(Counts { episodes: before.episodes + 1, ..Leg::FREE.until });
        let recording = self.recording(before, atlas);
        self.attend(has_time)?;
        Ok(recording)
    }

    /// A table's values as they are.
    pub fn values(&mut self, atlas: &Arc<Atlas>) -> Option<Recording> {
        self.recording(self.done(), atlas)
    }

    fn recording(&mut self, before: Counts, atlas: &Arc<Atlas>) -> Option<Recording> {
        let Experiment { trainer, plan, .. } = &mut self.run.experiment;
        trainer.recording(plan.rates(before), atlas)
    }

    fn train_until(&mut self, until: Counts) -> Result<bool> {
        self.run.train_stretch(Leg { until, is_shown: false })
    }

    fn attend(&mut self, has_time: Result<bool>) -> Result<()> {
        let Some(trained) = has_time.and_then(|left| self.run.attend(left)).transpose() else {
            return Ok(());
        };
        self.is_over = true;
        let (stop, failure) = self.run.close(trained)?;
        failure.map_or(Ok(()), Err)?;
        if stop != Stop::Interrupted {
            let Run { experiment, writer, standing, last_evaluation, .. } = &mut self.run;
            let folder = &writer.folder;
            let report = bare_report(folder, experiment, standing, stop, last_evaluation.take());
            report.outcome().write(folder)?;
            prune(folder, experiment.plan.keep)?;
        }
        Ok(())
    }

    /// Goes on under other hyperparameters or rewards, with all that was learned. The run's files
    /// then say that no config repeats it.
    pub fn steer(&mut self, mut other: Experiment<'static>) -> Result<()> {
        let trainer = &self.run.experiment.trainer;
        let mut tensors = trainer.learner().save_policy()?;
        tensors.0.extend(trainer.save_progress()?.0);
        other.trainer.load_checkpoint(&tensors)?;
        other.plan.checkpoint_interval = self.run.experiment.plan.checkpoint_interval;
        self.run.experiment = other;
        self.run.standing.steered = true;
        let best = self.run.writer.folder.join(BEST_FOLDER);
        files::remove(&best.join(POLICY_FILE))?;
        files::remove(&best.join(CONFIG_FILE))?;
        self.run.write_config()
    }

    pub fn flush_logs(&mut self) -> Result<()> {
        self.run.writer.curve.flush()
    }

    /// Brings the folder up to date. `train --resume` can finish a run that is not over.
    pub fn save(&mut self) -> Result<()> {
        if self.is_over { Ok(()) } else { self.run.save_checkpoint() }
    }
}
