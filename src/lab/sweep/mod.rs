//! Many runs from one config: every setting of its `[sweep]` table with every seed.

pub(super) mod design;
pub(super) mod folder;
pub(crate) mod report;

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::Lab;
use super::catalog::problem::Objective;
use super::config::{Config, to_toml};
use super::evaluate::{all_cores, check_threads};
use super::plan::Keep;
use super::plot::PlotOptions;
use super::run::checkpoint::first_difference;
use super::run::lock::Lock;
use super::run::{self, CONFIG_FILE, PLOT_FILE, RESULT_FILE};
use super::train::report::Stop;
use super::train::{TrainOptions, TrainProgress};
use crate::base::error::{Error, Result};
use crate::base::machine;
use design::Design;
use folder::{Described, MANIFEST_FILE, Manifest};
use report::{SweepReport, Trial, TrialStatus};

/// What a trial takes beside what it learns: in memory, and on disk.
const TRIAL_OVERHEAD_MB: [f64; 2] = [8.0, 0.3];

/// Called from any thread with the trials that have ended and all there are to do. Breaking stops
/// the sweep, and saves the trials that are under way.
pub type SweepProgress<'a> = &'a (dyn Fn(u64, u64) -> ControlFlow<()> + Sync);

/// How to sweep, apart from what the config says. Start from the default and set what differs.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct SweepOptions<'a> {
    /// The sweep's folder. By default `runs/NAME`, with `-sweep` added unless it ends so.
    pub out: Option<PathBuf>,
    /// `(i, n)`: only the trials whose number leaves `i` when divided by `n`.
    pub shard: Option<(usize, usize)>,
    /// The most trials at once; by default one for each core.
    pub threads: Option<usize>,
    /// Whether only to check the config and report what would be done.
    pub dry_run: bool,
    /// Whether only to write each waiting trial's folder. That holds all that
    /// [`train_trial`](Lab::train_trial) needs, on any machine.
    pub prepare_only: bool,
    /// Told how the sweep goes.
    pub on_progress: Option<SweepProgress<'a>>,
}

/// What a trial of some setting takes at most, in megabytes.
#[derive(Clone, Copy)]
struct Needs {
    memory: f64,
    disk: f64,
}

impl Lab {
    /// Trains every trial that has not finished, each on one thread. One that fails is reported,
    /// and does not stop the rest.
    pub fn sweep(&self, config: &Config, options: &SweepOptions<'_>) -> Result<SweepReport> {
        let threads = check_threads(options.threads.unwrap_or_else(all_cores))?;
        let (shard, shards) = options.shard.unwrap_or((0, 1));
        if shard >= shards {
            return Err(Error::input(format!("there is no shard {shard} of {shards}"))
                .fix("shards count from 0: the first of four is 0/4"));
        }
        let design = Design::read(config)?;
        let (manifest, needs) = self.describe(config, &design, threads)?;
        let name = if config.name.ends_with("sweep") {
            config.name.clone()
        } else {
            format!("{}-sweep", config.name)
        };
        let sweep = options.out.clone().unwrap_or_else(|| run::named(&name));
        let is_new = check_folder(&sweep, &manifest)?;

        // Seed by seed, so that a sweep that is stopped early has treated all settings alike.
        let all = design
            .seeds
            .iter()
            .flat_map(|&seed| (0..needs.len()).map(move |setting| (setting, seed)));
        let trial = |(setting, seed): (usize, u64)| {
            let run = manifest.settings[setting].trial(&sweep, seed);
            let status = if run.join(RESULT_FILE).is_file() {
                TrialStatus::Skipped
            } else {
                TrialStatus::Waiting
            };
            (
                setting,
                Trial {
                    setting: manifest.settings[setting].name.clone(),
                    seed,
                    run,
                    status,
                    error: None,
                },
            )
        };
        let mut trials: Vec<(usize, Trial)> =
            all.clone().skip(shard).step_by(shards).map(trial).collect();
        let waiting = || {
            trials
                .iter()
                .filter(|(_, trial)| trial.status == TrialStatus::Waiting)
                .map(|(setting, _)| needs[*setting])
        };
        let (to_do, largest) =
            (waiting().count(), waiting().fold(1.0, |largest, needs| needs.memory.max(largest)));
        let at_once = ((design.memory_mb as f64 / largest) as usize).min(threads).min(to_do).max(1);
        let mut report = SweepReport {
            sweep: sweep.clone(),
            settings: needs.len(),
            seeds: design.seeds.len(),
            at_once,
            memory_mb: (largest * at_once as f64).ceil() as u64,
            disk_mb: waiting().map(|needs| needs.disk).sum::<f64>().ceil() as u64,
            trials: Vec::new(),
            notes: Vec::new(),
            is_dry: options.dry_run,
            is_plotted: false,
        };
        if !options.dry_run {
            if is_new {
                run::write_json(&sweep.join(MANIFEST_FILE), &manifest)?;
            }
            let (ended, stopped) = (AtomicU64::new(0), AtomicBool::new(false));
            let flow = || {
                let is_break = options
                    .on_progress
                    .is_some_and(|tell| tell(ended.load(Relaxed), to_do as u64).is_break());
                if stopped.fetch_or(is_break, Relaxed) || is_break {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let pool = machine::thread_pool(at_once)?;
            let run_trial = |(setting, trial): &mut (usize, Trial)| {
                if trial.status == TrialStatus::Waiting && flow().is_continue() {
                    let config = design.settings[*setting].config(config, trial.seed);
                    trial.end(config.and_then(|config| {
                        let share = Some((design.memory_mb, threads));
                        let on_progress: TrainProgress<'_> = &|_| flow();
                        self.run_trial(
                            &config,
                            &trial.run,
                            share,
                            (!options.prepare_only).then_some(on_progress),
                        )
                    }));
                    ended.fetch_add(1, Relaxed);
                }
            };
            pool.install(|| trials.iter_mut().par_bridge().for_each(run_trial));
            if all.map(trial).all(|(_, trial)| trial.status == TrialStatus::Skipped) {
                let plot =
                    PlotOptions { out: Some(sweep.join(PLOT_FILE)), ..PlotOptions::default() };
                (report.notes, report.is_plotted) = (self.plot(&[&sweep], &plot)?.notes, true);
            }
        }
        report.trials = trials.into_iter().map(|(_, trial)| trial).collect();
        Ok(report)
    }

    /// Checks every setting, and writes nothing.
    fn describe(
        &self,
        config: &Config,
        design: &Design,
        threads: usize,
    ) -> Result<(Manifest, Vec<Needs>)> {
        let mut manifest = Manifest {
            seeds: design.seeds.clone(),
            objective: Objective::Return,
            settings: Vec::new(),
        };
        let mut needs = Vec::new();
        for (index, setting) in design.settings.iter().enumerate() {
            let mut experiment = self.experiment_sharing(
                &setting.config(config, 0)?,
                Some((design.memory_mb, threads)),
            )?;
            let learned = experiment.trainer.most_bytes() as f64 / f64::from(1 << 20);
            // A saved weight comes with its number, and a policy is saved up to three times.
            let copies = match experiment.plan.keep {
                Keep::Everything => 6.0,
                Keep::Policy => 4.0,
                Keep::Curves => 0.0,
            };
            needs.push(Needs {
                memory: learned + TRIAL_OVERHEAD_MB[0],
                disk: copies * learned + TRIAL_OVERHEAD_MB[1],
            });
            manifest.objective = experiment.environment.problem.objective();
            experiment.resolved.retain(|key, _| key != "seed");
            manifest.settings.push(Described::new(index, setting, to_toml(&experiment.resolved)));
        }
        Ok((manifest, needs))
    }

    /// Trains a trial that [`SweepOptions::prepare_only`] wrote, or a copy of its folder.
    pub fn train_trial(&self, run: &Path, on_progress: TrainProgress<'_>) -> Result<Stop> {
        self.run_trial(&Config::read(run)?, run, None, Some(on_progress))
    }

    /// Without `on_progress`, it only writes the trial's folder.
    fn run_trial(
        &self,
        config: &Config,
        folder: &Path,
        share: Option<(u64, usize)>,
        on_progress: Option<TrainProgress<'_>>,
    ) -> Result<Stop> {
        fs::create_dir_all(folder).map_err(|error| Error::writing(folder, error))?;
        let _lock = Lock::take(folder)?;
        // Another process may have finished it meanwhile.
        if folder.join(RESULT_FILE).is_file() {
            return Ok(Stop::Budget);
        }
        let own = folder.join(CONFIG_FILE).is_file().then(|| Config::read(folder)).transpose()?;
        let trains = on_progress.is_some();
        let options = TrainOptions { on_progress, ..TrainOptions::default() };
        self.supervised(&options, |lab, supervisor| {
            let experiment = lab.experiment_sharing(own.as_ref().unwrap_or(config), share)?;
            if !trains {
                return super::train::prepare(folder, experiment, supervisor)
                    .map(|()| Stop::Interrupted);
            }
            Ok(lab.train_in(folder, experiment, supervisor, false)?.stop)
        })
    }
}

/// Refuses a folder that holds anything but this sweep, perhaps with fewer seeds. Says whether the
/// manifest has yet to be written.
fn check_folder(sweep: &Path, manifest: &Manifest) -> Result<bool> {
    let Some(old) = Manifest::read(sweep)? else {
        // Another shard may have begun just now.
        return run::check_unused(sweep)
            .or_else(|error| Manifest::read(sweep)?.map(drop).ok_or(error))
            .map(|()| true);
    };
    let changed = old
        .settings
        .iter()
        .zip(&manifest.settings)
        .find_map(|(old, new)| first_difference(&old.config, &new.config));
    let change = match changed {
        Some((was, is)) => format!("`{was}` is now `{is}`"),
        None if old.settings != manifest.settings => "its settings differ".to_owned(),
        None if old.seeds.iter().any(|seed| manifest.seeds.binary_search(seed).is_err()) => {
            "some of its seeds are gone".to_owned()
        }
        None => return Ok(old != *manifest),
    };
    Err(Error::input(format!("{} holds a sweep of another config: {change}", sweep.display()))
        .fix("name another folder with --out; only more seeds can be added to this one"))
}
