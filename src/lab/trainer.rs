//! The lab's training loop: many episodes of one learner, on one thread or several.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;

use crate::base::error::Result;
use crate::base::machine::no_threads;
use crate::base::seed::Stream;
use crate::env::any::AnyEnv;
use crate::env::simulator::Status;
use crate::eval::frame::{Frame, Seats};
use crate::eval::play::Played;
use crate::eval::tally::Tally;
use crate::game::rules::Side;
use crate::lab::exact_curves::ExactCurves;
use crate::lab::plan::Plan;
use crate::learn::aids::Aids;
use crate::learn::cutoff::Cutoff;
use crate::learn::episode::{Episode, Rates};
use crate::learn::learner::AnyLearner;
use crate::learn::recorder::Recorder;
use crate::learn::recording::{self, Recording};
use crate::learn::schedule::Counts;
use crate::policy::agent::Strategy;
use crate::policy::atlas::Atlas;
use crate::policy::tensor::Tensors;

/// Where a stretch of training ends.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<'a> {
    /// At the end of the episode that reaches either count,
    pub until: Counts,
    /// or at the end of the episode in which this is set,
    pub pause: &'a AtomicBool,
    /// or in mid-episode once this is set.
    pub halt: &'a AtomicBool,
}

impl Stretch<'_> {
    #[inline]
    fn goes_on_at(&self, done: Counts) -> bool {
        done.episodes < self.until.episodes
            && done.steps < self.until.steps
            && !self.pause.load(Relaxed)
    }
}

/// What one thread trains with. Aligned so that no two share a cache line.
#[repr(align(128))]
struct Worker {
    env: Box<dyn AnyEnv>,
    key: Vec<u64>,
    learner: Box<dyn AnyLearner>,
    aids: Aids,
    exact_curves: Option<ExactCurves>,
    recorder: Option<Recorder>,
    /// The episodes that were halted in this stretch, each with its steps.
    halted: Vec<[u64; 2]>,
}

impl Worker {
    fn new(env: Box<dyn AnyEnv>, learner: Box<dyn AnyLearner>) -> Self {
        Self {
            key: env.blank_key(),
            env,
            learner,
            aids: Aids::default(),
            exact_curves: None,
            recorder: None,
            halted: Vec::new(),
        }
    }

    fn at_start(&self) -> Box<dyn AnyEnv> {
        let mut env = self.env.fork();
        env.reset(0);
        env
    }

    /// Trains the episode that follows `done`, and gives the steps that took: none if it was halted
    /// before it began.
    #[inline]
    fn train_episode(
        &mut self,
        plan: &Plan,
        done: Counts,
        halt: &AtomicBool,
        tally: &mut Tally,
    ) -> Result<u64> {
        let cutoff = Cutoff::new(halt, plan.cut_of(done.episodes));
        let mut episode =
            Episode::begin(&mut *self.env, &mut self.key, plan.seed, plan.rates(done), cutoff);
        episode.lend(&mut self.aids);
        if let Some(curves) = self.exact_curves.as_mut().filter(|curves| curves.observes_steps()) {
            episode.report_to(curves);
        }
        if let Some(recorder) = &mut self.recorder {
            episode.record_to(recorder);
        }
        // An opponent who moves first may have been stopped in its search.
        if halt.load(Relaxed) {
            return Ok(0);
        }
        let learned = self.learner.learn_episode(&mut episode);
        let Cutoff { steps, is_cut, .. } = episode.end(learned)?;
        let mut played = Played::of(&*self.env, tally.achieved.len());
        if is_cut {
            let total_reward = if self.env.is_game() { 0.0 } else { played.total_reward };
            played = Played { total_reward, truncated: true, achieved: 0, ..played };
            if plan.cut_of(done.episodes) != Some(steps) {
                self.halted.push([done.episodes, steps]);
            }
        }
        tally.add(&played);
        Ok(steps)
    }
}

pub(crate) struct Trainer {
    workers: Vec<Worker>,
    /// The episode that is only for show, and how many such have begun.
    shown: Option<(Box<dyn AnyEnv>, u64)>,
}

impl Trainer {
    pub(super) fn new(
        env: Box<dyn AnyEnv>,
        learner: Box<dyn AnyLearner>,
        aids: Aids,
        exact_curves: Option<ExactCurves>,
    ) -> Self {
        let worker = Worker { aids, exact_curves, ..Worker::new(env, learner) };
        Self { workers: vec![worker], shown: None }
    }

    /// What a checkpoint needs beyond the policy.
    pub fn save_progress(&self) -> Result<Tensors> {
        let Worker { learner, aids, exact_curves, .. } = &self.workers[0];
        let mut tensors = learner.save_progress()?;
        tensors.0.extend(aids.ucb.iter().flat_map(|ucb| ucb.save().0));
        tensors.0.extend(aids.parallel.save().0);
        tensors.0.extend(aids.diagnostics.save().0);
        tensors.0.extend(exact_curves.iter().flat_map(|curves| curves.save().0));
        Ok(tensors)
    }

    pub fn load_checkpoint(&mut self, tensors: &Tensors) -> Result<()> {
        let Worker { env, learner, aids, exact_curves, .. } = &mut self.workers[0];
        learner.load_policy(tensors)?;
        learner.load_progress(tensors)?;
        aids.parallel.load(tensors, &**env)?;
        aids.diagnostics.load(tensors)?;
        if let Some(ucb) = &mut aids.ucb {
            ucb.load(tensors)?;
        }
        exact_curves.as_mut().map_or(Ok(()), |curves| curves.load(tensors))
    }

    /// The log's columns against exact values, and then the learner's own.
    pub fn measured_columns(&self) -> Vec<&'static str> {
        let Worker { aids, exact_curves, .. } = &self.workers[0];
        let mut columns = exact_curves.as_ref().map(ExactCurves::columns).unwrap_or_default();
        columns.extend(aids.diagnostics.names);
        columns
    }

    /// Adds the [`measured_columns`](Self::measured_columns) to a row of the log.
    pub fn end_row(&mut self, row: &mut Vec<f64>) {
        let Worker { learner, aids, exact_curves, .. } = &mut self.workers[0];
        if let Some((curves, policy)) = exact_curves.as_mut().zip(learner.policy()) {
            curves.end_row(policy, row);
        }
        aids.diagnostics.end_row(row);
    }

    pub fn learner(&self) -> &dyn AnyLearner {
        &*self.workers[0].learner
    }

    pub fn learner_mut(&mut self) -> &mut dyn AnyLearner {
        &mut *self.workers[0].learner
    }

    /// The policy so far, without exploration.
    pub fn strategy(&self) -> Arc<dyn Strategy + '_> {
        Arc::new(self.learner())
    }

    /// Trains on up to this many threads from now on, and says how many it can use.
    pub fn use_threads(&mut self, threads: usize) -> usize {
        while self.workers.len() < threads
            && let Some(learner) = self.learner().hogwild_worker()
        {
            self.workers.push(Worker::new(self.workers[0].env.fork(), learner));
        }
        self.workers.len()
    }

    /// Trains on from `done`. Gives the episodes that were halted, each with its steps.
    pub fn train(
        &mut self,
        plan: &Plan,
        done: &mut Counts,
        stretch: Stretch<'_>,
        tally: &mut Tally,
    ) -> Result<Vec<[u64; 2]>> {
        if let [worker] = &mut self.workers[..] {
            while stretch.goes_on_at(*done) {
                let steps = worker.train_episode(plan, *done, stretch.halt, tally)?;
                if steps == 0 {
                    break;
                }
                done.steps += steps;
                done.episodes += 1;
            }
        } else {
            self.train_together(plan, done, stretch, tally)?;
        }
        Ok(self.workers.iter_mut().flat_map(|worker| worker.halted.drain(..)).collect())
    }

    /// Records the one episode that is to be trained before [`recording`](Self::recording) is called.
    pub fn record(&mut self) {
        let worker = &mut self.workers[0];
        worker.recorder = Some(recording::begin(&mut *worker.learner));
    }

    /// The episode that was recorded, or else the values as they are, at a start. `None` without a table.
    pub fn recording(&mut self, rates: Rates, atlas: &Arc<Atlas>) -> Option<Recording> {
        let start = self.workers[0].at_start();
        let Worker { learner, recorder, .. } = &mut self.workers[0];
        Recording::new(recorder.take().unwrap_or_default(), &mut **learner, &*start, rates, atlas)
    }

    /// Plays the next step of an episode that is only for show, with the policy so far.
    pub fn demonstrate(&mut self) -> Result<Frame> {
        let worker = &self.workers[0];
        let (env, begun) = self.shown.get_or_insert_with(|| (worker.at_start(), 0));
        let seats = env.is_game().then(|| Seats::of(&**env, Side::First, false));
        if env.status() != Status::Running {
            let last = Frame { seats, ..Frame::last(&**env) };
            *begun += 1;
            env.reset(*begun);
            return Ok(last);
        }
        let mut agent = worker.learner.agent();
        agent.begin(Stream::Choices.seed(*begun, env.steps()));
        let action = agent.act(&**env)?;
        let frame = Frame { seats, ..Frame::choosing(&**env, action, Some(&*agent), None) };
        env.step(action)?;
        Ok(frame)
    }

    /// The episode of which [`demonstrate`](Self::demonstrate) will play the next step.
    #[cfg(feature = "browser")]
    pub fn on_show(&mut self) -> &dyn AnyEnv {
        &*self.shown.get_or_insert_with(|| (self.workers[0].at_start(), 0)).0
    }

    /// Each thread takes the next episode that nobody has begun.
    fn train_together(
        &mut self,
        plan: &Plan,
        done: &mut Counts,
        stretch: Stretch<'_>,
        tally: &mut Tally,
    ) -> Result<()> {
        let episodes = AtomicU64::new(done.episodes);
        let steps = AtomicU64::new(done.steps);
        let threads = self.workers.len();
        let metrics = tally.achieved.len();
        let take_next = |episodes: u64| {
            stretch
                .goes_on_at(Counts { episodes, steps: steps.load(Relaxed) })
                .then_some(episodes + 1)
        };
        let work = |worker: &mut Worker| -> Result<Tally> {
            let mut tally = Tally::new(metrics);
            while let Ok(episodes) = episodes.fetch_update(Relaxed, Relaxed, take_next) {
                let done = Counts { episodes, steps: steps.load(Relaxed) };
                steps.fetch_add(
                    worker.train_episode(plan, done, stretch.halt, &mut tally)?,
                    Relaxed,
                );
            }
            Ok(tally)
        };
        thread::scope(|scope| {
            let spawn = |worker| thread::Builder::new().spawn_scoped(scope, || work(worker));
            for thread in self.workers.iter_mut().map(spawn).collect::<Vec<_>>() {
                let joined = thread.map_err(|error| no_threads(threads, error))?.join();
                tally.merge(&joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            *done = Counts { episodes: episodes.load(Relaxed), steps: steps.load(Relaxed) };
            Ok(())
        })
    }
}
