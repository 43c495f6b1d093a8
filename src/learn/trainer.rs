//! The hot loop: one learner on one environment, behind one dynamic call for many episodes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;

use super::cutoff::Cutoff;
use super::schedule::Counts;
use super::tensor::Tensors;
use super::{Learner, Rates};
use crate::base::error::Result;
use crate::base::machine::no_threads;
use crate::base::seed::Stream;
use crate::env::rules::Rules;
use crate::env::simulator::{Env, Simulator, Status};
use crate::eval::arena::Arena;
use crate::eval::erased::Contestant;
use crate::eval::frame::{Frame, Seats};
use crate::eval::play::{Played, Player};
use crate::eval::{BestRated, Strategy};
use crate::game::rules::Side;
use crate::lab::plan::Plan;

/// Sums over a block of episodes.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Tally {
    pub episodes: u64,
    pub steps: u64,
    pub total_reward: f64,
    pub truncated: u64,
    /// By metric, the episodes that achieved it.
    pub achieved: Vec<u64>,
}

impl Tally {
    pub fn new(metrics: usize) -> Self {
        Self { episodes: 0, steps: 0, total_reward: 0.0, truncated: 0, achieved: vec![0; metrics] }
    }

    #[inline]
    pub fn add(&mut self, played: &Played) {
        self.episodes += 1;
        self.steps += played.steps;
        self.total_reward += played.total_reward;
        self.truncated += u64::from(played.truncated);
        self.achieved
            .iter_mut()
            .enumerate()
            .for_each(|(metric, count)| *count += u64::from(played.has(metric)));
    }

    fn merge(&mut self, other: &Self) {
        self.episodes += other.episodes;
        self.steps += other.steps;
        self.total_reward += other.total_reward;
        self.truncated += other.truncated;
        self.achieved.iter_mut().zip(&other.achieved).for_each(|(count, more)| *count += more);
    }

    pub fn mean(&self, sum: f64) -> f64 {
        sum / self.episodes as f64
    }
}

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

pub(crate) trait Trainer {
    /// Trains on up to this many threads from now on, and says how many it can use.
    fn use_threads(&mut self, threads: usize) -> usize;

    /// Trains on from `done`. Gives the episodes that were halted, each with its steps.
    fn train(
        &mut self,
        plan: &Plan,
        done: &mut Counts,
        stretch: Stretch<'_>,
        tally: &mut Tally,
    ) -> Result<Vec<[u64; 2]>>;

    /// The policy so far, without exploration.
    fn player(&self, rival: Option<&Contestant>) -> Box<dyn Player + '_>;

    /// Plays the next step of an episode that is only for show, with the policy so far.
    fn demonstrate(&mut self) -> Result<Frame>;

    // The rest are the learner's own.

    fn alpha(&self, rates: Rates) -> f64;

    fn save(&self) -> Tensors;

    fn load(&mut self, tensors: &Tensors) -> Result<()>;

    fn save_progress(&self) -> Tensors;

    fn load_progress(&mut self, tensors: &Tensors) -> Result<()>;

    fn most_bytes(&self) -> u64;
}

/// What one thread trains with. Aligned so that no two share a cache line.
#[repr(align(128))]
struct Worker<R: Rules> {
    env: Simulator<R>,
    learner: Box<dyn Learner<R>>,
    is_game: bool,
    /// The episodes that were halted in this stretch, each with its steps.
    halted: Vec<[u64; 2]>,
}

impl<R: Rules> Worker<R> {
    fn new(arena: &Arena<R>, learner: Box<dyn Learner<R>>) -> Self {
        Self { env: arena.simulator(), learner, is_game: arena.is_game(), halted: Vec::new() }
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
        // An episode's randomness depends on its number alone, so no generator outlives it and
        // nothing that happens between episodes can change what is learned.
        let seed = Stream::TrainingEpisode.seed(plan.seed, done.episodes);
        self.env.reset(seed);
        // An opponent who moves first may have been stopped in its search.
        if halt.load(Relaxed) {
            return Ok(0);
        }
        let mut rng = Stream::Choices.rng(seed);
        let mut cutoff = Cutoff::new(halt, plan.cut_of(done.episodes));
        self.learner.learn_episode(&mut self.env, plan.rates(done), &mut rng, &mut cutoff)?;
        let mut played = Played::of(&self.env, tally.achieved.len());
        if cutoff.is_cut {
            let total_reward = if self.is_game { 0.0 } else { played.total_reward };
            played = Played { total_reward, truncated: true, achieved: 0, ..played };
            if plan.cut_of(done.episodes) != Some(cutoff.steps) {
                self.halted.push([done.episodes, cutoff.steps]);
            }
        }
        tally.add(&played);
        Ok(cutoff.steps)
    }
}

struct Training<R: Rules> {
    arena: Arena<R>,
    /// In a game, evaluation brings its own rivals and openings.
    judged_in: Arena<R>,
    workers: Vec<Worker<R>>,
    /// The episode that is for show, and how many such have begun.
    shown: (Simulator<R>, u64),
}

pub(crate) fn new<R: Rules>(
    arena: Arena<R>,
    judged_in: Arena<R>,
    learner: Box<dyn Learner<R>>,
) -> Box<dyn Trainer> {
    Box::new(Training {
        workers: vec![Worker::new(&arena, learner)],
        shown: (arena.simulator(), 0),
        arena,
        judged_in,
    })
}

impl<R: Rules> Training<R> {
    fn learner(&self) -> &dyn Learner<R> {
        &*self.workers[0].learner
    }

    /// Each thread takes the next episode that nobody has begun.
    fn train_together(
        &mut self,
        plan: &Plan,
        done: &mut Counts,
        stretch: Stretch<'_>,
        tally: &mut Tally,
    ) -> Result<()> {
        let (episodes, steps) = (AtomicU64::new(done.episodes), AtomicU64::new(done.steps));
        let (threads, metrics) = (self.workers.len(), tally.achieved.len());
        let take_next = |episodes: u64| {
            stretch
                .goes_on_at(Counts { episodes, steps: steps.load(Relaxed) })
                .then_some(episodes + 1)
        };
        let work = |worker: &mut Worker<R>| -> Result<Tally> {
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

impl<R: Rules> Trainer for Training<R> {
    fn use_threads(&mut self, threads: usize) -> usize {
        while self.workers.len() < threads
            && let Some(learner) = self.learner().colleague(&self.arena.rules)
        {
            self.workers.push(Worker::new(&self.arena, learner));
        }
        self.workers.len()
    }

    fn train(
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

    fn alpha(&self, rates: Rates) -> f64 {
        self.learner().alpha(rates)
    }

    fn player(&self, rival: Option<&Contestant>) -> Box<dyn Player + '_> {
        self.judged_in.player(Arc::new(BestRated(Box::new(self.learner()))), rival)
    }

    fn demonstrate(&mut self) -> Result<Frame> {
        let ((env, begun), policy) =
            (&mut self.shown, BestRated(Box::new(&*self.workers[0].learner)));
        let seats =
            |env: &Simulator<R>| self.arena.is_game().then(|| Seats::of(env, Side::First, false));
        if env.status() != Status::Running {
            let last = Frame { seats: seats(env), ..Frame::last(env) };
            *begun += 1;
            env.reset(*begun);
            return Ok(last);
        }
        let mut agent = policy.agent();
        agent.begin(Stream::Choices.seed(*begun, env.steps()))?;
        let action = agent.act(env)?;
        let frame = Frame {
            seats: seats(env),
            ..Frame::choosing(env, action, agent.action_values(), None, self.arena.is_game())
        };
        env.step(action).map(|_| frame)
    }

    fn save(&self) -> Tensors {
        self.learner().save()
    }

    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        self.workers[0].learner.load(tensors)
    }

    fn save_progress(&self) -> Tensors {
        self.learner().save_progress()
    }

    fn load_progress(&mut self, tensors: &Tensors) -> Result<()> {
        self.workers[0].learner.load_progress(tensors)
    }

    fn most_bytes(&self) -> u64 {
        self.learner().most_bytes()
    }
}
