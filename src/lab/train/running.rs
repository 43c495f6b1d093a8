//! A run under way: training, and between stretches of it logging, evaluating and saving.

use std::path::Path;
use std::time::{Duration, Instant};

use super::TrainOptions;
use super::pace::Pace;
use super::report::{Progress, Stop, TrainReport};
use crate::agent::erased::Contestant;
use crate::agent::play::{Played, Series};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::files;
use crate::base::seed::Stream;
use crate::lab::config::to_toml;
use crate::lab::evaluate::Evaluation;
use crate::lab::plan::{Experiment, Keep};
use crate::lab::record;
use crate::lab::run::checkpoint::{self, Standing};
use crate::lab::run::journal::Journal;
use crate::lab::run::policy::{self, Provenance, SavedPolicy};
use crate::lab::run::{BEST_FOLDER, CONFIG_FILE, CURVE_FILE, EVAL_FILE, RESULT_FILE, START_FILE};
use crate::lab::trainer::Tally;
use crate::learn::schedule::Counts;
use crate::learn::tensor::Tensor;

const REPORT_INTERVAL: Duration = Duration::from_millis(50);
/// How much of the recent return each newer block replaces.
const RECENT_WEIGHT: f64 = 0.1;
/// Unless its time is given, a checkpoint waits for this many times as long as the last one took.
const CHECKPOINT_PATIENCE: u32 = 30;
const USUAL_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(30);

pub(super) struct Run<'a> {
    experiment: Experiment<'a>,
    folder: &'a Path,
    threads: usize,
    standing: Standing,
    curve: Journal,
    evaluations: Journal,
    /// The mean return and mean steps of the best evaluation so far.
    best: Option<[f64; 2]>,
    last_report: Instant,
    recent_return: Option<f64>,
    last_evaluation: Option<Evaluation>,
    /// In a game, the latest score against each rival.
    scores: Vec<(String, f64)>,
}

impl<'a> Run<'a> {
    /// Nothing is written until the checkpoint, if there is one, has proved fit.
    pub fn open(mut experiment: Experiment<'a>, folder: &'a Path, threads: usize) -> Result<Self> {
        let metrics = experiment.environment.problem.metric_names();
        let warm_start = experiment.warm_start.take();
        let (mut standing, logs, best) =
            match checkpoint::load(folder, &to_toml(&experiment.identity()))? {
                Some((standing, tensors)) => {
                    check_budget(&experiment, &standing, folder)?;
                    experiment.trainer.load(&tensors)?;
                    experiment.trainer.load_progress(&tensors)?;
                    let text = |name| {
                        tensors
                            .get::<u8>(name)
                            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
                    };
                    let best = SavedPolicy::read(&folder.join(BEST_FOLDER))
                        .ok()
                        .and_then(|best| best.provenance.score);
                    (standing, [text(CURVE_FILE)?, text(EVAL_FILE)?], best)
                }
                None => {
                    warm_start
                        .map_or(Ok(()), |start| start.apply(&mut *experiment.trainer, folder))?;
                    let (done, block) = (Counts::default(), Tally::new(metrics.len()));
                    let scheduled =
                        experiment.plan.scheduled(done, &*experiment.trainer).map(|(name, _)| name);
                    let metrics = || metrics.iter().map(String::as_str);
                    let logs = [
                        Journal::header(metrics().chain(scheduled)),
                        Journal::header(
                            metrics().chain(experiment.rivals.iter().map(|rival| &*rival.column)),
                        ),
                    ];
                    (
                        Standing {
                            done,
                            seconds: 0.0,
                            threads,
                            block,
                            pace: Pace::new(&experiment.plan),
                        },
                        logs,
                        None,
                    )
                }
            };
        standing.threads = standing.threads.max(threads);
        files::remove(&folder.join(RESULT_FILE))?;
        write_config(folder, &experiment.resolved, standing.threads, "")?;
        let journal = |file, text| Journal::open(folder, file, text, experiment.plan.tensorboard);
        let (curve, evaluations) = (journal(CURVE_FILE, &logs[0])?, journal(EVAL_FILE, &logs[1])?);
        Ok(Self {
            experiment,
            folder,
            threads,
            standing,
            curve,
            evaluations,
            best,
            last_report: Instant::now(),
            recent_return: None,
            last_evaluation: None,
            scores: Vec::new(),
        })
    }

    /// Trains and saves. A full table is a failure that still leaves a policy worth keeping.
    pub fn complete(mut self, options: &TrainOptions<'_>) -> Result<(TrainReport, Option<Error>)> {
        let (stop, failure) = match self.train(options) {
            Ok(stop) => (stop, None),
            Err(error) if error.kind() == ErrorKind::MemoryLimit => {
                (Stop::Interrupted, Some(error))
            }
            Err(error) => return Err(error),
        };
        // The closing rows come after the checkpoint, so that a resumed run's logs are those of
        // an unbroken one.
        if failure.is_none() {
            self.save_checkpoint()?;
        } else {
            let provenance = Provenance { cut_short: true, ..self.provenance() };
            policy::save(
                self.folder,
                &self.experiment,
                provenance,
                &self.experiment.trainer.save(),
            )?;
        }
        self.log_block()?;
        self.curve.flush()?;
        if stop == Stop::Time {
            let seconds = self.experiment.plan.budget.seconds;
            let remark =
                format!("# train.episodes is where a budget of {seconds} seconds ran out.\n");
            write_config(self.folder, &self.config_until_now(), self.standing.threads, &remark)?;
        }
        // A run is finished only once it has its last evaluation.
        self.last_evaluation = None;
        let stop = if stop != Stop::Interrupted && self.evaluate(options)? {
            stop
        } else {
            Stop::Interrupted
        };
        let mut report = TrainReport::new(
            self.folder,
            &self.experiment,
            &self.standing,
            stop,
            self.last_evaluation,
        );
        report.scores = if stop == Stop::Interrupted { Vec::new() } else { self.scores };
        let kept = |error: Error| {
            error.and(format!("what was learned until then is saved in {}", self.folder.display()))
        };
        Ok((report, failure.map(kept)))
    }

    fn train(&mut self, options: &TrainOptions<'_>) -> Result<Stop> {
        let (budget, given_interval) =
            (self.experiment.plan.budget, self.experiment.plan.checkpoint_interval);
        let mut interval = given_interval.unwrap_or(USUAL_CHECKPOINT_INTERVAL);
        let mut last_checkpoint = Instant::now();
        loop {
            let done = self.standing.done;
            if budget.is_counted_out(done) {
                return Ok(Stop::Budget);
            }
            if self.standing.seconds >= budget.seconds {
                return Ok(Stop::Time);
            }
            if self.is_interrupted(options)? {
                return Ok(Stop::Interrupted);
            }
            if last_checkpoint.elapsed() >= interval {
                let started = Instant::now();
                self.save_checkpoint()?;
                interval = given_interval.unwrap_or(
                    USUAL_CHECKPOINT_INTERVAL.max(CHECKPOINT_PATIENCE * started.elapsed()),
                );
                last_checkpoint = Instant::now();
            }
            if self.standing.pace.take_log(&self.experiment.plan, done) {
                self.log_block()?;
            }
            let mut pace = self.standing.pace.clone();
            if pace.take_evaluation(&self.experiment.plan, done) && !self.evaluate(options)? {
                return Ok(Stop::Interrupted);
            }
            self.standing.pace = pace;
            let started = Instant::now();
            let (Experiment { trainer, plan, .. }, standing) =
                (&mut self.experiment, &mut self.standing);
            let until = standing.pace.next_pause(plan, done, self.threads);
            let trained = trainer.train(plan, &mut standing.done, until, &mut standing.block);
            standing.seconds += started.elapsed().as_secs_f64();
            trained?;
        }
    }

    fn progress(&self) -> Progress {
        let Standing { done, seconds, ref block, .. } = self.standing;
        Progress {
            episodes: done.episodes,
            steps: done.steps,
            seconds,
            share_done: self.experiment.plan.budget.share_used(done, seconds),
            recent_return: self.recent_return.unwrap_or(block.mean(block.total_reward)),
            scores: self.scores.clone(),
            is_game: self.experiment.environment.entry.is_game,
        }
    }

    fn provenance(&self) -> Provenance {
        Provenance {
            done: self.standing.done,
            threads: self.standing.threads,
            ..Provenance::default()
        }
    }

    /// The checkpoint goes first: killed between the two, a run still has its latest state.
    fn save_checkpoint(&mut self) -> Result<()> {
        let mut tensors = self.experiment.trainer.save();
        let policy_arrays: Vec<String> = tensors.0.keys().cloned().collect();
        tensors.0.extend(self.experiment.trainer.save_progress().0);
        for (name, journal) in [(CURVE_FILE, &mut self.curve), (EVAL_FILE, &mut self.evaluations)] {
            let text = journal.text()?;
            tensors = tensors.with(name, Tensor::new(&[text.len()], text));
        }
        checkpoint::save(
            self.folder,
            to_toml(&self.experiment.identity()),
            &self.standing,
            &tensors,
        )?;
        tensors.0.retain(|name, _| policy_arrays.contains(name));
        policy::save(self.folder, &self.experiment, self.provenance(), &tensors)
    }

    fn log_block(&mut self) -> Result<()> {
        let Standing { done, seconds, ref mut block, .. } = self.standing;
        if block.episodes == 0 {
            return Ok(());
        }
        let scheduled =
            self.experiment.plan.scheduled(done, &*self.experiment.trainer).map(|(_, value)| value);
        self.curve.row(done, seconds, block, &scheduled)?;
        let mean = block.mean(block.total_reward);
        let weight = (RECENT_WEIGHT * (block.episodes as f64).sqrt()).min(1.0);
        self.recent_return =
            Some(self.recent_return.map_or(mean, |recent| recent + weight * (mean - recent)));
        *block = Tally::new(block.achieved.len());
        Ok(())
    }

    /// Whether the caller wants the run stopped. It is asked only now and then.
    fn is_interrupted(&mut self, options: &TrainOptions<'_>) -> Result<bool> {
        if self.last_report.elapsed() < REPORT_INTERVAL {
            return Ok(false);
        }
        self.last_report = Instant::now();
        self.curve.flush()?;
        let progress = self.progress();
        if let Some(watch) = options.on_watch {
            watch(&progress, &mut || self.experiment.trainer.demonstrate())?;
        }
        Ok(options.on_progress.is_some_and(|report| report(&progress).is_break()))
    }

    /// In batches that grow for as long as they are short, so that a request to stop is heard.
    fn play(
        &mut self,
        rival: Option<&Contestant>,
        options: &TrainOptions<'_>,
    ) -> Result<Option<Vec<Played>>> {
        let (episodes, mut played, mut batch) =
            (self.experiment.plan.eval_episodes, Vec::new(), self.threads as u64);
        while (played.len() as u64) < episodes {
            let (first, started) = (played.len() as u64, Instant::now());
            played.extend(self.experiment.trainer.player(rival).play(Series {
                stream: Stream::ValidationEpisode,
                seed: self.experiment.plan.seed,
                first,
                episodes: batch.min(episodes - first),
                threads: self.threads,
                deadline: Deadline::NONE,
                on_episode: &|| {},
            })?);
            batch *= if started.elapsed() < REPORT_INTERVAL { 2 } else { 1 };
            if self.is_interrupted(options)? {
                return Ok(None);
            }
        }
        Ok(Some(played))
    }

    /// Gives false, and logs nothing, if it is interrupted.
    fn evaluate(&mut self, options: &TrainOptions<'_>) -> Result<bool> {
        if self.experiment.plan.eval_episodes == 0 {
            return Ok(true);
        }
        let (mut played, mut scores) = (Vec::new(), Vec::new());
        for index in 0..self.experiment.rivals.len().max(1) {
            let rival = self.experiment.rivals.get(index).map(|rival| rival.contestant.clone());
            let Some(some) = self.play(rival.as_ref(), options)? else { return Ok(false) };
            scores.extend(rival.map(|_| record::score(&some)));
            played.extend(some);
        }
        self.scores = self
            .experiment
            .rivals
            .iter()
            .map(|rival| rival.label.clone())
            .zip(scores.clone())
            .collect();
        let Experiment { plan, environment, .. } = &self.experiment;
        let mut tally = Tally::new(self.standing.block.achieved.len());
        played.iter().for_each(|episode| tally.add(episode));
        self.evaluations.row(self.standing.done, self.standing.seconds, &tally, &scores)?;
        self.evaluations.flush()?;
        let evaluation =
            Evaluation::of(&played, environment, &self.folder.display().to_string(), plan.seed);
        let score = [evaluation.mean_return, evaluation.mean_steps];
        self.last_evaluation = Some(evaluation);
        let is_best =
            self.best.is_none_or(|best| environment.problem.objective().order(score, best).is_gt());
        if is_best && plan.keep != Keep::Curves {
            self.best = Some(score);
            self.save_best()?;
        }
        Ok(true)
    }

    fn save_best(&self) -> Result<()> {
        let (folder, mut config) = (self.folder.join(BEST_FOLDER), self.config_until_now());
        if let Some(start) =
            config.get_mut("learner").and_then(|learner| learner.get_mut("warm_start"))
        {
            *start = format!("../{START_FILE}").into();
        }
        write_config(
            &folder,
            &config,
            self.standing.threads,
            "# It ends at the best evaluation.\n",
        )?;
        let provenance = Provenance { score: self.best, ..self.provenance() };
        policy::save(&folder, &self.experiment, provenance, &self.experiment.trainer.save())
    }

    /// The config with the episodes played so far as its budget, so that it repeats them.
    fn config_until_now(&self) -> toml::Table {
        let mut config = self.experiment.resolved.clone();
        if let Some(toml::Value::Table(train)) = config.get_mut("train") {
            train.retain(|key, _| key != "seconds" && key != "steps");
            train.insert("episodes".to_owned(), (self.standing.done.episodes as i64).into());
        }
        config
    }
}

fn check_budget(experiment: &Experiment<'_>, standing: &Standing, folder: &Path) -> Result<()> {
    let (budget, done) = (experiment.plan.budget.counts, standing.done);
    // A budget of steps is passed by up to an episode on each thread.
    let slack = experiment
        .environment
        .step_limit
        .saturating_mul(standing.threads as u64)
        .max(done.steps / 10);
    if budget.episodes >= done.episodes && budget.steps.saturating_add(slack) >= done.steps {
        return Ok(());
    }
    let Counts { episodes, steps } = done;
    Err(Error::input(format!(
        "{} is past that budget already, at {episodes} episodes and {steps} steps",
        folder.display()
    ))
    .fix("a budget counts from the run's beginning: give a larger one"))
}

fn write_config(folder: &Path, config: &toml::Table, threads: usize, remark: &str) -> Result<()> {
    let heading = match threads {
        1 => "# Every setting of this run. `icelab train` on this file repeats it.\n",
        _ => {
            "# Every setting of this run. It used several threads, so no run repeats it exactly.\n"
        }
    };
    files::write_whole(
        &folder.join(CONFIG_FILE),
        &[heading, remark, &to_toml(config)].map(str::as_bytes),
    )
}
