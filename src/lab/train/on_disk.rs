//! `train` and `--resume`: a run from its config to a finished and reviewed folder.

use std::path::Path;
use std::time::Instant;

use super::folder::prune;
use super::options::TrainOptions;
use super::running::{Ended, Run};
use super::supervisor::Supervisor;
use crate::base::error::{Error, ErrorKind, Result};
use crate::lab::baselines::TIME_LIMIT;
use crate::lab::config::Config;
use crate::lab::environment::Environment;
use crate::lab::evaluate::check_threads;
use crate::lab::experiment::Experiment;
use crate::lab::inspect::Diagnosis;
use crate::lab::{Lab, baselines};
use crate::report::train::{Stop, TrainReport};
use crate::store;
use crate::store::lock::Lock;
use crate::store::misplaced::runs_near;
use crate::store::stamp::Stamp;
use crate::store::{CHECKPOINT_FILE, CONFIG_FILE, POLICY_FILE, RESULT_FILE};

impl Lab {
    /// Trains, evaluates, saves and plots. A bad config is refused before anything is written.
    pub fn train(&self, config: &Config, options: &TrainOptions<'_>) -> Result<TrainReport> {
        check_threads(options.threads.unwrap_or(1))?;
        let out = options.out.as_deref();
        self.supervised(options, |lab, supervisor| {
            let mut experiment = lab.experiment(config)?;
            if config.settings.layer("sweep").is_some() {
                let note = "[sweep] is passed over, and one run is trained: `icelab sweep` trains them all";
                experiment.notes.push(note.to_owned());
            }
            let (folder, lock) = store::create(out, &config.name)?;
            experiment.notes.extend(lock.note.clone());
            lab.train_in(&folder, experiment, supervisor, true)
        })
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
            .fix(if crate::store::sweep::is_sweep(run) {
                "to go on with a sweep, run `icelab sweep` again".into()
            } else {
                runs_near(run)
            }));
        }
        let lock = Lock::take(run)?;
        let has = |file: &str| run.join(file).exists();
        if !has(CHECKPOINT_FILE)
            && (has(RESULT_FILE) || has(POLICY_FILE) && !has(store::CURVE_FILE))
        {
            return Err(Error::input(format!(
                "{} kept no checkpoint to go on from",
                run.display()
            ))
            .fix("begin a new run from its policy, with --set learner.warm_start=RUN"));
        }
        self.supervised(options, |lab, supervisor| {
            let config =
                changes.iter().try_fold(Config::read(run)?, |config, change| config.set(change))?;
            let mut experiment = lab.experiment(&config)?;
            experiment.notes.extend(lock.note.clone());
            lab.train_in(run, experiment, supervisor, true)
        })
    }

    /// Trains in a folder that the caller has locked, from its checkpoint if it has one. With
    /// `reviews`, it then plots the run and looks for faults.
    pub(in crate::lab) fn train_in(
        &self,
        folder: &Path,
        experiment: Experiment<'_>,
        supervisor: &Supervisor<'_>,
        reviews: bool,
    ) -> Result<TrainReport> {
        let keep = experiment.plan.keep;
        let settings = Stamp::checksum(&experiment.to_toml(&experiment.identity()));
        let Ended { mut report, failure, is_hurried, environment, mut writer } =
            Run::open(experiment, folder, supervisor)?.complete()?;
        loop {
            report.run.clone_from(&writer.folder);
            let has_curve = reviews && report.episodes > 0;
            let reviewed = if has_curve {
                self.review(&mut report, &environment, settings, is_hurried)
            } else {
                Ok(())
            };
            if !writer.recover()? {
                reviewed?;
                break;
            }
        }
        report.notes.append(&mut writer.notes);
        failure.map_or(Ok(()), Err)?;
        if report.stop != Stop::Interrupted {
            report.outcome().write(&report.run)?;
            report.has_policy = prune(&report.run, keep)?;
        }
        Ok(report)
    }

    /// Plots a run and looks for faults, from its files, as `plot` and `inspect` would. A run that is
    /// hurried gets its picture and nothing that takes time.
    fn review(
        &self,
        report: &mut TrainReport,
        environment: &Environment<'_>,
        settings: u32,
        is_hurried: bool,
    ) -> Result<()> {
        if !is_hurried {
            match Self::judge(report, environment) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                judged => judged?,
            }
        }
        let notes = self.plot_own(&report.run, Some((environment, &report.baselines)))?;
        report.notes.extend(notes);
        Stamp { settings, done: report.outcome().done }.put(&report.run)
    }

    fn judge(report: &mut TrainReport, environment: &Environment<'_>) -> Result<()> {
        let started = Instant::now();
        report.baselines = baselines::measure(environment, &mut report.notes)?;
        // A baseline that took all of the time must not cost the run its exact value.
        let time = TIME_LIMIT.saturating_sub(started.elapsed()).max(TIME_LIMIT / 4);
        let found = Diagnosis::brief(&report.run, environment, &report.baselines, time)?;
        report.exact = found.exact;
        report.worst_case = found.worst_case;
        report.findings = found.findings;
        Ok(())
    }
}

/// Writes all that a run begins with, in a folder that the caller has locked.
pub(in crate::lab) fn prepare(
    folder: &Path,
    experiment: Experiment<'_>,
    supervisor: &Supervisor<'_>,
) -> Result<()> {
    Run::open(experiment, folder, supervisor).map(drop)
}
