//! Training a sweep's trials side by side, perhaps beside other processes that do the same.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use super::options::SweepOptions;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::parallel;
use crate::lab::config::Config;
use crate::lab::train::options::{TrainOptions, TrainProgress};
use crate::lab::{Lab, train};
use crate::report::sweep::{Trial, TrialStatus};
use crate::report::train::Stop;
use crate::store::CONFIG_FILE;
use crate::store::lock::Lock;
use crate::store::outcome::is_finished;

/// How often to look whether another process has let go of a trial.
const RETRY: Duration = Duration::from_millis(100);

/// The memory in megabytes that all trials may take, and how many run at once.
pub(crate) type MemoryShare = (u64, usize);

impl Lab {
    /// Trains the trials that are waiting, each of which comes with its setting's number. Those that
    /// another process is training are waited for, and taken over if it leaves them unfinished.
    pub(super) fn run_trials(
        &self,
        trials: &mut [(usize, Trial)],
        config_of: impl Fn(usize, u64) -> Result<Config> + Sync,
        share: MemoryShare,
        at_once: usize,
        options: &SweepOptions<'_>,
    ) -> Result<()> {
        let mut waiting: Vec<Option<&mut (usize, Trial)>> = trials
            .iter_mut()
            .filter(|(_, trial)| trial.status == TrialStatus::Waiting)
            .map(Some)
            .collect();
        let to_do = waiting.len() as u64;
        let ended = AtomicU64::new(0);
        let is_stopped = AtomicBool::new(false);
        let flow = || {
            let tell = options.on_progress;
            if tell.is_some_and(|tell| tell(ended.load(Relaxed), to_do).is_break())
                || self.deadline.is_stopped()
            {
                is_stopped.store(true, Relaxed);
            }
            if is_stopped.load(Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let is_taken = |(setting, trial): &mut (usize, Trial)| {
            if flow().is_break() {
                return false;
            }
            let Some(lock) = lock_trial(&trial.run).transpose() else { return true };
            let on_progress: TrainProgress<'_> = &|_| flow();
            let on_progress = (!options.prepare_only).then_some(on_progress);
            let result = lock.and_then(|_lock| {
                self.run_trial(
                    &config_of(*setting, trial.seed)?,
                    &trial.run,
                    Some(share),
                    on_progress,
                )
            });
            end_trial(trial, result);
            ended.fetch_add(1, Relaxed);
            false
        };
        loop {
            parallel::for_chunks(at_once, &mut waiting, 1, &|_, one| {
                one[0].take_if(|trial| !is_taken(trial));
                Ok(())
            })?;
            waiting.retain(Option::is_some);
            if waiting.is_empty() {
                return Ok(());
            }
            std::thread::sleep(RETRY);
        }
    }

    /// Trains a trial that [`SweepOptions::prepare_only`] wrote, or a copy of its folder.
    pub fn train_trial(&self, run: &Path, on_progress: TrainProgress<'_>) -> Result<Stop> {
        let config = Config::read(run)?;
        let _lock = Lock::take(run)?;
        Ok(self.run_trial(&config, run, None, Some(on_progress))?.unwrap_or(Stop::Budget))
    }

    /// In a folder that the caller has locked; `None` if the trial has been finished meanwhile. Without
    /// `on_progress`, it only writes the trial's folder.
    fn run_trial(
        &self,
        config: &Config,
        folder: &Path,
        share: Option<MemoryShare>,
        on_progress: Option<TrainProgress<'_>>,
    ) -> Result<Option<Stop>> {
        if is_finished(folder) {
            return Ok(None);
        }
        let trains = on_progress.is_some();
        let options = TrainOptions { on_progress, ..TrainOptions::default() };
        self.supervised(&options, |lab, supervisor| {
            let own =
                folder.join(CONFIG_FILE).is_file().then(|| Config::read(folder)).transpose()?;
            let experiment = lab.experiment_sharing(own.as_ref().unwrap_or(config), share)?;
            if !trains {
                train::on_disk::prepare(folder, experiment, supervisor)?;
                return Ok(Some(Stop::Interrupted));
            }
            Ok(Some(lab.train_in(folder, experiment, supervisor, false)?.stop))
        })
    }
}

/// `None` if another process has it.
fn lock_trial(folder: &Path) -> Result<Option<Lock>> {
    fs::create_dir_all(folder).map_err(|error| Error::writing(folder, error))?;
    Lock::take_if_free(folder)
}

fn end_trial(trial: &mut Trial, result: Result<Option<Stop>>) {
    (trial.status, trial.error) = match result {
        Ok(None) => (TrialStatus::Skipped, None),
        Ok(Some(Stop::Interrupted)) => (TrialStatus::Waiting, None),
        Ok(Some(_)) => (TrialStatus::Trained, None),
        Err(error) if error.kind() == ErrorKind::Interrupted => (TrialStatus::Waiting, None),
        Err(error) => (TrialStatus::Failed, Some(error.to_string())),
    };
}
