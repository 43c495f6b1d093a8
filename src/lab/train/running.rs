//! A run under way: training, and between stretches of it logging, evaluating and saving.

use std::path::Path;
use std::time::Duration;

use super::folder::write_config;
use super::supervisor::{GRACE, Supervisor, TICK};
use super::watch::{Leg, Watched};
use crate::base::clock::Instant;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::files;
use crate::eval::evaluation::Evaluation;
use crate::eval::tally::Tally;
use crate::lab::environment::Environment;
use crate::lab::experiment::Experiment;
use crate::lab::trainer::Stretch;
use crate::learn::schedule::Counts;
use crate::policy::tensor::Tensor;
use crate::report::train::{Progress, Stop, TrainReport};
use crate::store::checkpoint;
use crate::store::checkpoint::{Standing, Timetable};
use crate::store::columns::INTERVAL;
use crate::store::journal::Journal;
use crate::store::policy::{Provenance, SavedPolicy};
use crate::store::writer::RunWriter;
use crate::store::{BEST_FOLDER, CURVE_FILE, EVAL_FILE, RESULT_FILE};

/// How much of the recent return each newer block replaces.
const RECENT_WEIGHT: f64 = 0.1;
/// Unless its time is given, a checkpoint waits for this many times as long as the last one took.
const CHECKPOINT_PATIENCE: u32 = 30;
const USUAL_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(30);
/// Where steps are slow, training pauses after this many seconds to report and to save.
const LONGEST_STRETCH: f64 = 1.0;

pub(super) struct Run<'a> {
    pub experiment: Experiment<'a>,
    pub supervisor: &'a Supervisor<'a>,
    pub writer: RunWriter,
    pub threads: usize,
    pub standing: Standing,
    /// The mean return and mean steps of the best evaluation so far.
    pub best: Option<[f64; 2]>,
    pub last_evaluation: Option<Evaluation>,
    /// In a game, the latest score against each opponent.
    pub scores: Vec<(String, f64)>,
    pub notes: Vec<String>,
    /// Whether an episode or an evaluation was cut off so as to stop in time.
    pub is_hurried: bool,
    pub watched: Option<Watched<'a>>,
    last_housekeeping: Instant,
    last_checkpoint: Instant,
    /// The time between checkpoints, unless the config gives one.
    checkpoint_interval: Duration,
    recent_return: Option<f64>,
}

/// What is left of a run once its learner's memory is free again.
pub(super) struct Ended<'a> {
    pub report: TrainReport,
    /// What ended training, if that still leaves a run to keep.
    pub failure: Option<Error>,
    /// Whether it was stopped in a way that leaves no time for judging it.
    pub is_hurried: bool,
    pub environment: Environment<'a>,
    pub writer: RunWriter,
}

impl<'a> Run<'a> {
    /// Nothing is written until the checkpoint, if there is one, has proved fit.
    pub fn open(
        mut experiment: Experiment<'a>,
        folder: &Path,
        supervisor: &'a Supervisor<'a>,
    ) -> Result<Self> {
        let mut notes = std::mem::take(&mut experiment.notes);
        let threads = experiment.trainer.use_threads(supervisor.threads);
        if threads < supervisor.threads {
            notes.push(format!("{} trains on one thread", experiment.learner.name));
        }
        let metrics = experiment.environment.problem.metric_names();
        let warm_start = experiment.warm_start.take();
        let (mut standing, logs, best) =
            match checkpoint::load(folder, &experiment.to_toml(&experiment.identity()))? {
                Some((standing, tensors)) => {
                    check_budget(&experiment, &standing, folder)?;
                    notes.extend(experiment.plan.note_on_spent_alpha(standing.done));
                    experiment.trainer.load_checkpoint(&tensors)?;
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
                    if let Some(start) = warm_start {
                        start.apply(experiment.trainer.learner_mut(), folder)?;
                    }
                    let done = Counts::default();
                    let block = Tally::new(metrics.len());

                    let opponents = experiment.opponents.iter().map(|opponent| &*opponent.column);
                    let evaluated = metrics.iter().map(String::as_str).chain(opponents);
                    let logs = [
                        Journal::header(experiment.curve_columns().iter().map(String::as_str)),
                        Journal::header(evaluated.chain(INTERVAL)),
                    ];
                    (
                        Standing {
                            done,
                            seconds: 0.0,
                            threads,
                            block,
                            timetable: Timetable::new(&experiment.plan),
                            steered: false,
                        },
                        logs,
                        None,
                    )
                }
            };
        standing.threads = standing.threads.max(threads);
        if let Some(on_begin) = supervisor.on_begin {
            on_begin();
        }
        files::remove(&folder.join(RESULT_FILE))?;
        write_config(folder, &experiment.to_toml(&experiment.resolved), &standing, "")?;
        let writer = RunWriter::open(folder, [&logs[0], &logs[1]], experiment.plan.tensorboard)?;
        Ok(Self {
            experiment,
            supervisor,
            writer,
            threads,
            standing,
            best,
            last_evaluation: None,
            scores: Vec::new(),
            notes,
            is_hurried: false,
            watched: None,
            last_housekeeping: Instant::now(),
            last_checkpoint: Instant::now(),
            checkpoint_interval: USUAL_CHECKPOINT_INTERVAL,
            recent_return: None,
        })
    }

    /// Trains and saves.
    pub fn complete(mut self) -> Result<Ended<'a>> {
        self.begin_showing()?;
        let trained = self.train();
        let (stop, failure) = self.close(trained)?;
        let is_hurried = self.is_hurried || stop == Stop::Interrupted;
        let Self { experiment, writer, standing, last_evaluation, scores, notes, .. } = self;
        let mut report = bare_report(&writer.folder, &experiment, &standing, stop, last_evaluation);
        report.notes = notes;
        if report.evaluation.is_some() {
            report.scores = scores;
        }
        Ok(Ended { report, failure, is_hurried, environment: experiment.environment, writer })
    }

    /// Saves and evaluates what was `trained`. Gives the error that ended training, if it leaves a run to keep.
    pub fn close(&mut self, trained: Result<Stop>) -> Result<(Stop, Option<Error>)> {
        let (mut stop, failure) = match trained {
            Ok(stop) => (stop, None),
            Err(error) if leaves_a_policy(&error) => (Stop::Interrupted, Some(error)),
            Err(error) => return Err(error),
        };
        // The closing rows come after the checkpoint, so that a resumed run's logs are those of
        // an unbroken one.
        let mut is_saved = true;
        if failure.is_none() {
            self.save_checkpoint()?;
        } else if let Ok(tensors) =
            self.experiment.policy_tensors().inspect_err(|_| is_saved = false)
        {
            let provenance = Provenance { cut_short: true, ..self.provenance() };
            self.writer
                .write(|folder| self.experiment.save_policy(folder, provenance, &tensors))?;
        }
        self.log_block()?;
        self.writer.curve.flush()?;
        // A run is finished only once it has its last evaluation.
        self.last_evaluation = None;
        if stop != Stop::Interrupted && !self.evaluate()? {
            stop = Stop::Interrupted;
        }
        if stop != Stop::Interrupted {
            self.end_showing()?;
        }
        if stop == Stop::Time {
            let seconds = self.experiment.plan.budget.seconds;
            let remark =
                format!("# train.episodes is where a budget of {seconds} seconds ran out.\n");
            let config = self.experiment.to_toml(&self.config_until_now());
            self.writer.write(|folder| write_config(folder, &config, &self.standing, &remark))?;
        }
        let kept = if is_saved { "what was learned until then is" } else { "its logs are" };
        let saved = format!("{kept} saved in {}", self.writer.folder.display());
        Ok((stop, failure.map(|error| error.and(saved))))
    }

    fn train(&mut self) -> Result<Stop> {
        let mut has_time = self.standing.seconds < self.experiment.plan.budget.seconds;
        loop {
            if let Some(stop) = self.attend(has_time)? {
                return Ok(stop);
            }
            has_time = match self.watched.clone() {
                Some(watched) => self.train_watched(&watched)?,
                None => self.train_stretch(Leg::FREE)?,
            };
        }
    }

    /// Does what is due between two stretches of training. Gives the reason to stop, if there is one.
    pub fn attend(&mut self, has_time: bool) -> Result<Option<Stop>> {
        let done = self.standing.done;
        self.keep_house()?;
        if self.experiment.plan.budget.is_counted_out(done) {
            return Ok(Some(Stop::Budget));
        }
        // No config has a budget of no episodes, so such a run stays unfinished.
        if !has_time && done.episodes == 0 {
            self.notes.push("`train.seconds` ran out before the first step".to_owned());
            return Ok(Some(Stop::Interrupted));
        }
        if !has_time {
            return Ok(Some(Stop::Time));
        }
        if self.supervisor.is_asked_to_stop() {
            return Ok(Some(Stop::Interrupted));
        }
        let interval = self.experiment.plan.checkpoint_interval.unwrap_or(self.checkpoint_interval);
        if self.last_checkpoint.elapsed() >= interval {
            let started = Instant::now();
            self.save_checkpoint()?;
            self.checkpoint_interval =
                USUAL_CHECKPOINT_INTERVAL.max(CHECKPOINT_PATIENCE * started.elapsed());
            self.last_checkpoint = Instant::now();
        }
        if self.standing.timetable.take_log(&self.experiment.plan, done) {
            self.log_block()?;
        }
        let mut timetable = self.standing.timetable.clone();
        if timetable.take_evaluation(&self.experiment.plan, done) && !self.evaluate()? {
            return Ok(Some(Stop::Interrupted));
        }
        self.standing.timetable = timetable;
        Ok(None)
    }

    /// Says whether the budget has time left.
    pub fn train_stretch(&mut self, leg: Leg) -> Result<bool> {
        let Experiment { trainer, plan, environment, .. } = &mut self.experiment;
        let Standing { done, seconds, block, timetable, .. } = &mut self.standing;
        let deadline = environment.deadline();
        let Counts { episodes, steps } = timetable.next_pause(plan, *done, self.threads);
        let stretch = Stretch {
            until: Counts {
                episodes: episodes.min(leg.until.episodes),
                steps: steps.min(leg.until.steps),
            },
            pause: &self.supervisor.pause,
            halt: deadline.stop_flag(),
        };
        let left = plan.budget.seconds - *seconds;
        let before = *done;
        let started = Instant::now();
        let train = || trainer.train(plan, done, stretch, block);
        let cuts =
            self.supervisor.within(left.min(LONGEST_STRETCH), left + GRACE.as_secs_f64(), train);
        let spent = started.elapsed().as_secs_f64();
        // Halted in the opponent's first move, it has no episode, and so no row, to show for its time.
        if *done != before {
            *seconds += spent;
        }
        let cuts = cuts?;
        if let Some([episode, steps]) = cuts.first() {
            self.notes.push(format!(
                "episode {episode} was cut at step {steps}, so as to stop in time; config.toml \
                 records that, and still repeats the run"
            ));
            self.is_hurried = true;
            self.experiment.add_cuts(&cuts);
            self.write_config()?;
        }
        Ok(spent < left)
    }

    /// Tells the progress, and now and then sees to the log, the folder and whoever is watching.
    pub fn keep_house(&mut self) -> Result<()> {
        self.supervisor.tell(self.progress());
        if self.last_housekeeping.elapsed() < TICK {
            return Ok(());
        }
        self.last_housekeeping = Instant::now();
        self.writer.curve.flush()?;
        self.writer.recover()?;
        self.show()
    }

    pub fn write_config(&mut self) -> Result<()> {
        let config = &self.experiment.to_toml(&self.experiment.resolved);
        self.writer.write(|folder| write_config(folder, config, &self.standing, ""))
    }

    pub fn progress(&self) -> Progress {
        let Standing { done, seconds, ref block, .. } = self.standing;
        Progress {
            episodes: done.episodes,
            steps: done.steps,
            seconds,
            share_done: self.experiment.plan.budget.share_used(done, seconds),
            recent_return: self
                .recent_return
                .unwrap_or(block.total_reward / block.episodes.max(1) as f64),
            scores: self.scores.clone(),
            is_game: self.experiment.environment.entry.is_game,
        }
    }

    pub fn provenance(&self) -> Provenance {
        Provenance {
            done: self.standing.done,
            threads: self.standing.threads,
            steered: self.standing.steered,
            ..Provenance::default()
        }
    }

    /// The checkpoint goes first: killed between the two, a run still has its latest state.
    pub fn save_checkpoint(&mut self) -> Result<()> {
        let mut tensors = self.experiment.policy_tensors()?;
        let policy_arrays: Vec<String> = tensors.0.keys().cloned().collect();
        tensors.0.extend(self.experiment.trainer.save_progress()?.0);
        for (name, journal) in
            [(CURVE_FILE, &mut self.writer.curve), (EVAL_FILE, &mut self.writer.evaluations)]
        {
            let text = journal.text()?;
            tensors = tensors.with(name, Tensor::new(&[text.len()], text));
        }
        let identity = self.experiment.to_toml(&self.experiment.identity());
        self.writer
            .write(|folder| checkpoint::save(folder, identity.clone(), &self.standing, &tensors))?;
        tensors.0.retain(|name, _| policy_arrays.contains(name));
        let provenance = self.provenance();
        self.writer.write(|folder| self.experiment.save_policy(folder, provenance, &tensors))
    }

    fn log_block(&mut self) -> Result<()> {
        let Standing { done, seconds, ref mut block, .. } = self.standing;
        if block.episodes == 0 {
            return Ok(());
        }
        let mut extra: Vec<f64> =
            self.experiment.scheduled(done).iter().map(|&(_, value)| value).collect();
        self.experiment.trainer.end_row(&mut extra);
        self.writer.curve.row(done, seconds, block, &extra)?;
        let mean = block.mean(block.total_reward);
        let weight = (RECENT_WEIGHT * (block.episodes as f64).sqrt()).min(1.0);
        self.recent_return =
            Some(self.recent_return.map_or(mean, |recent| recent + weight * (mean - recent)));
        let episodes = block.episodes;
        *block = Tally::new(block.achieved.len());
        self.show_row(episodes, mean);
        Ok(())
    }

    /// The config with the episodes played so far as its budget, so that it repeats them.
    pub fn config_until_now(&self) -> toml::Table {
        let mut config = self.experiment.resolved.clone();
        if let Some(toml::Value::Table(train)) = config.get_mut("train") {
            train.retain(|key, _| key != "seconds" && key != "steps");
            train.insert("episodes".to_owned(), (self.standing.done.episodes as i64).into());
        }
        config
    }
}

/// A full table does, and so does a fault in someone's learner or environment.
fn leaves_a_policy(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::MemoryLimit | ErrorKind::Input | ErrorKind::Rules)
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

/// A report on the training alone, before the run is reviewed.
pub(super) fn bare_report(
    folder: &Path,
    experiment: &Experiment<'_>,
    standing: &Standing,
    stop: Stop,
    evaluation: Option<Evaluation>,
) -> TrainReport {
    TrainReport {
        run: folder.to_owned(),
        env: experiment.environment.to_string(),
        learner: experiment.learner.name,
        seed: experiment.plan.seed,
        episodes: standing.done.episodes,
        steps: standing.done.steps,
        seconds: standing.seconds,
        threads: standing.threads,
        stop,
        evaluation,
        scores: Vec::new(),
        worst_case: None,
        baselines: Vec::new(),
        notes: Vec::new(),
        exact: None,
        findings: Vec::new(),
        has_policy: true,
        objective: experiment.environment.problem.objective(),
    }
}
