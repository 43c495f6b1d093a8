//! A training run, from its config to a finished folder.

pub(super) mod pace;
pub(crate) mod report;
mod running;

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::Lab;
use super::config::Config;
use super::evaluate::check_threads;
use super::plan::{Experiment, Keep};
use super::plot::PlotOptions;
use super::run::lock::Lock;
use super::run::{
    self, BEST_FOLDER, CHECKPOINT_FILE, CONFIG_FILE, PLOT_FILE, POLICY_FILE, RESULT_FILE,
};
use crate::agent::frame::Frame;
use crate::base::error::{Error, Result};
use crate::base::files;
use report::{Progress, Stop, TrainReport};
use running::Run;

/// Told how training goes, about twenty times a second. Breaking stops the run and saves it.
pub type TrainProgress<'a> = &'a dyn Fn(&Progress) -> ControlFlow<()>;

/// Told the same, and may ask for the next frame of an episode that the policy so far plays.
pub(crate) type Watch<'a> = &'a dyn Fn(&Progress, &mut dyn FnMut() -> Result<Frame>) -> Result<()>;

/// How to train, apart from what the config says. Start from the default and set what differs.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct TrainOptions<'a> {
    /// The run's folder, new or empty. By default a new one under `runs/`.
    pub out: Option<PathBuf>,
    /// One by default. Several share one n-tuple network, and their result cannot be repeated.
    pub threads: Option<usize>,
    /// Told how training goes.
    pub on_progress: Option<TrainProgress<'a>>,
    pub(crate) on_watch: Option<Watch<'a>>,
}

impl Lab {
    /// Trains, evaluates, saves and plots. A bad config is refused before anything is written.
    pub fn train(&self, config: &Config, options: &TrainOptions<'_>) -> Result<TrainReport> {
        check_threads(options.threads.unwrap_or(1))?;
        let experiment = self.experiment(config)?;
        let (folder, _lock) = run::create(options.out.as_deref(), &config.name)?;
        self.train_in(&folder, experiment, options, true)
    }

    /// Goes on with a run from its last checkpoint. `changes` are as for [`Config::set`], and can
    /// raise the budget, which counts from the run's beginning.
    pub fn resume(
        &self,
        run: &Path,
        changes: &[&str],
        options: &TrainOptions<'_>,
    ) -> Result<TrainReport> {
        check_threads(options.threads.unwrap_or(1))?;
        if !run.join(CONFIG_FILE).is_file() {
            return Err(Error::input(format!(
                "{} is not a run: it has no {CONFIG_FILE}",
                run.display()
            ))
            .fix(if super::sweep::folder::is_sweep(run) {
                "to go on with a sweep, run `icelab sweep` again".into()
            } else {
                run::runs_near(run)
            }));
        }
        let _lock = Lock::take(run)?;
        let has = |file: &str| run.join(file).exists();
        if !has(CHECKPOINT_FILE) && (has(RESULT_FILE) || has(POLICY_FILE) && !has(run::CURVE_FILE))
        {
            return Err(Error::input(format!(
                "{} kept no checkpoint to go on from",
                run.display()
            ))
            .fix("begin a new run from its policy, with --set learner.warm_start=RUN"));
        }
        let config =
            changes.iter().try_fold(Config::read(run)?, |config, change| config.set(change))?;
        self.train_in(run, self.experiment(&config)?, options, true)
    }

    /// Trains in a folder that the caller has locked, from its checkpoint if it has one. With
    /// `reviews`, it then plots the run and looks for faults.
    pub(super) fn train_in(
        &self,
        folder: &Path,
        mut experiment: Experiment<'_>,
        options: &TrainOptions<'_>,
        reviews: bool,
    ) -> Result<TrainReport> {
        let asked = options.threads.unwrap_or(1);
        let (threads, keep) = (experiment.trainer.use_threads(asked), experiment.plan.keep);
        let (mut report, failure) = Run::open(experiment, folder, threads)?.complete(options)?;
        if threads < asked {
            report.notes.push(format!("{} trains on one thread", report.learner));
        }
        // From the files, as `plot` and `inspect` would, once the learner's memory is free again.
        if reviews && report.episodes > 0 {
            let options =
                PlotOptions { out: Some(folder.join(PLOT_FILE)), ..PlotOptions::default() };
            let plot = self.plot(&[folder], &options)?;
            if report.stop != Stop::Interrupted {
                let found = self.diagnose_briefly(folder, &plot.baselines)?;
                (report.exact, report.worst_case, report.findings) =
                    (found.exact, found.worst_case, found.findings);
            }
            report.baselines = plot.baselines;
            report.notes.extend(plot.notes);
        }
        failure.map_or(Ok(()), Err)?;
        if report.stop != Stop::Interrupted {
            run::write_json(&folder.join(RESULT_FILE), &report.outcome())?;
            report.has_policy = prune(folder, keep)?;
        }
        Ok(report)
    }
}

/// Writes all that a run begins with, in a folder that the caller has locked.
pub(super) fn prepare(folder: &Path, experiment: Experiment<'_>) -> Result<()> {
    Run::open(experiment, folder, 1).map(drop)
}

/// Removes what a finished run is not to keep, and says whether its policy is left.
fn prune(folder: &Path, keep: Keep) -> Result<bool> {
    if keep != Keep::Everything {
        files::remove(&folder.join(CHECKPOINT_FILE))?;
    }
    if keep == Keep::Curves {
        let best = folder.join(BEST_FOLDER);
        [folder.join(POLICY_FILE), best.join(POLICY_FILE), best.join(CONFIG_FILE)]
            .iter()
            .try_for_each(|file| files::remove(file))?;
        let _ = fs::remove_dir(best);
    }
    Ok(keep != Keep::Curves)
}
