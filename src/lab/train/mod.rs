//! A training run, from its config to a finished folder.

mod pace;
pub(crate) mod report;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Lab;
use super::config::{Config, to_toml};
use super::evaluate::{Evaluation, check_threads};
use super::plan::Experiment;
use super::plot::PlotOptions;
use super::run::log::LogWriter;
use super::run::{self, CONFIG_FILE, CURVE_FILE, EVAL_FILE, PLOT_FILE, policy};
use super::trainer::Tally;
use crate::agent::play::Series;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::files;
use crate::base::seed::Stream;
use crate::learn::schedule::Counts;
use pace::Pace;
use report::{Progress, Stop, TrainReport};

const REPORT_INTERVAL: Duration = Duration::from_millis(50);
/// How much of the recent return each newer block replaces.
const RECENT_WEIGHT: f64 = 0.1;

/// Told how training goes, about twenty times a second. Breaking stops the run and saves it.
pub type TrainProgress<'a> = &'a dyn Fn(&Progress) -> ControlFlow<()>;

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
}

impl Lab {
    /// Trains, evaluates, saves and plots. A bad config is refused before anything is written.
    pub fn train(&self, config: &Config, options: &TrainOptions<'_>) -> Result<TrainReport> {
        let asked = check_threads(options.threads.unwrap_or(1))?;
        let mut experiment = self.experiment(config)?;
        let threads = experiment.trainer.use_threads(asked);
        let folder = run::create(options.out.as_deref(), &config.name)?;
        let (mut report, failure) = Run::start(experiment, &folder, threads)?.complete(options)?;
        // Plotted from the files, as `plot` would, once the learner's memory is free again.
        if report.episodes > 0 {
            let plot = self.plot(
                &[&folder],
                &PlotOptions { out: Some(folder.join(PLOT_FILE)), ..PlotOptions::default() },
            )?;
            (report.baselines, report.notes) = (plot.baselines, plot.notes);
        }
        if threads < asked {
            report.notes.push(format!("{} trains on one thread", report.learner));
        }
        failure.map_or(Ok(report), Err)
    }
}

struct Run<'a> {
    experiment: Experiment<'a>,
    folder: &'a Path,
    threads: usize,
    curve: LogWriter,
    evaluations: LogWriter,
    done: Counts,
    /// Training time. Evaluation is left out, so that it does not shift a curve.
    seconds: f64,
    block: Tally,
    recent_return: Option<f64>,
    last_evaluation: Option<Evaluation>,
}

impl<'a> Run<'a> {
    fn start(mut experiment: Experiment<'a>, folder: &'a Path, threads: usize) -> Result<Self> {
        let metrics = experiment.environment.problem.metric_names();
        let scheduled = experiment
            .plan
            .scheduled(Counts::default(), &*experiment.trainer)
            .map(|(name, _)| name);
        // The logs are created only if new, so of two runs that race for a folder one stops here.
        let curve = LogWriter::create(folder.join(CURVE_FILE), &metrics, &scheduled)?;
        let evaluations = LogWriter::create(folder.join(EVAL_FILE), &metrics, &[])?;
        experiment.warm_start.take().map_or(Ok(()), |start| start.keep_in(folder))?;
        let run = Self {
            experiment,
            folder,
            threads,
            curve,
            evaluations,
            done: Counts::default(),
            seconds: 0.0,
            block: Tally::new(metrics.len()),
            recent_return: None,
            last_evaluation: None,
        };
        run.write_config("")?;
        Ok(run)
    }

    /// Trains and saves. A full table is a failure that still leaves a policy worth keeping.
    fn complete(mut self, options: &TrainOptions<'_>) -> Result<(TrainReport, Option<Error>)> {
        let (stop, failure) = match self.train(options) {
            Ok(stop) => (stop, None),
            Err(error) if error.kind() == ErrorKind::MemoryLimit => {
                (Stop::Interrupted, Some(error))
            }
            Err(error) => return Err(error),
        };
        self.log_block()?;
        self.curve.flush()?;
        policy::save(self.folder, &self.experiment, self.done, self.threads)?;
        if stop == Stop::Time {
            self.record_where_time_ran_out()?;
        }
        self.evaluate()?;
        let report = TrainReport {
            run: self.folder.to_owned(),
            env: self.experiment.environment.to_string(),
            learner: self.experiment.learner.name,
            seed: self.experiment.plan.seed,
            episodes: self.done.episodes,
            steps: self.done.steps,
            seconds: self.seconds,
            threads: self.threads,
            stop,
            evaluation: self.last_evaluation,
            baselines: Vec::new(),
            notes: Vec::new(),
            objective: self.experiment.environment.problem.objective(),
        };
        let kept = |error: Error| {
            error.and(format!("what was learned until then is saved in {}", self.folder.display()))
        };
        Ok((report, failure.map(kept)))
    }

    fn train(&mut self, options: &TrainOptions<'_>) -> Result<Stop> {
        let budget = self.experiment.plan.budget;
        let mut pace = Pace::new(&self.experiment.plan, self.threads);
        let mut last_report = Instant::now();
        loop {
            let started = Instant::now();
            let Experiment { trainer, plan, .. } = &mut self.experiment;
            let until = pace.next_pause(plan, self.done);
            let trained = trainer.train(plan, &mut self.done, until, &mut self.block);
            self.seconds += started.elapsed().as_secs_f64();
            trained?;
            if budget.is_counted_out(self.done) {
                return Ok(Stop::Budget);
            }
            if self.seconds >= budget.seconds {
                return Ok(Stop::Time);
            }
            if pace.take_log(&self.experiment.plan, self.done) {
                self.log_block()?;
            }
            if last_report.elapsed() >= REPORT_INTERVAL {
                last_report = Instant::now();
                self.curve.flush()?;
                if options.on_progress.is_some_and(|report| report(&self.progress()).is_break()) {
                    return Ok(Stop::Interrupted);
                }
            }
            if pace.take_evaluation(&self.experiment.plan, self.done) {
                self.evaluate()?;
            }
        }
    }

    fn progress(&self) -> Progress {
        let unfinished_block = self.block.mean(self.block.total_reward);
        Progress {
            episodes: self.done.episodes,
            steps: self.done.steps,
            seconds: self.seconds,
            share_done: self.experiment.plan.budget.share_used(self.done, self.seconds),
            recent_return: self.recent_return.unwrap_or(unfinished_block),
        }
    }

    fn log_block(&mut self) -> Result<()> {
        if self.block.episodes == 0 {
            return Ok(());
        }
        let scheduled = self
            .experiment
            .plan
            .scheduled(self.done, &*self.experiment.trainer)
            .map(|(_, value)| value);
        self.curve.row(self.done, self.seconds, &self.block, &scheduled)?;
        let mean = self.block.mean(self.block.total_reward);
        let weight = (RECENT_WEIGHT * (self.block.episodes as f64).sqrt()).min(1.0);
        self.recent_return =
            Some(self.recent_return.map_or(mean, |recent| recent + weight * (mean - recent)));
        self.block = Tally::new(self.block.achieved.len());
        Ok(())
    }

    fn evaluate(&mut self) -> Result<()> {
        let Experiment { trainer, plan, environment, .. } = &self.experiment;
        if plan.eval_episodes == 0 {
            return Ok(());
        }
        let played = trainer.player().play(Series {
            stream: Stream::ValidationEpisode,
            seed: plan.seed,
            episodes: plan.eval_episodes,
            threads: self.threads,
            deadline: Deadline::NONE,
            on_episode: &|| {},
        })?;
        let mut tally = Tally::new(self.block.achieved.len());
        played.iter().for_each(|episode| tally.add(episode));
        self.evaluations.row(self.done, self.seconds, &tally, &[])?;
        self.last_evaluation = Some(Evaluation::of(
            &played,
            environment,
            &self.folder.display().to_string(),
            plan.seed,
        ));
        self.evaluations.flush()
    }

    /// Puts the episodes that were played in place of the time, so that the config repeats the run.
    fn record_where_time_ran_out(&mut self) -> Result<()> {
        if let Some(toml::Value::Table(train)) = self.experiment.resolved.get_mut("train") {
            train.retain(|key, _| key != "seconds" && key != "steps");
            train.insert("episodes".to_owned(), (self.done.episodes as i64).into());
        }
        self.write_config(&format!(
            "# train.episodes is where a budget of {} seconds ran out.\n",
            self.experiment.plan.budget.seconds
        ))
    }

    fn write_config(&self, remark: &str) -> Result<()> {
        let heading = match self.threads {
            1 => "# Every setting of this run. `icelab train` on this file repeats it.\n",
            _ => {
                "# Every setting of this run. It used several threads, so no run repeats it exactly.\n"
            }
        };
        let text = format!("{heading}{remark}{}", to_toml(&self.experiment.resolved));
        files::write_whole(&self.folder.join(CONFIG_FILE), &[text.as_bytes()])
    }
}
