//! The hot loop: one learner on one environment, behind one dynamic call for many episodes.

use super::plan::Plan;
use crate::agent::BestRated;
use crate::agent::play::{Arena, Played, Player};
use crate::base::error::Result;
use crate::base::seed::Stream;
use crate::env::rules::Rules;
use crate::env::simulator::{Env, Simulator};
use crate::learn::Learner;
use crate::learn::schedule::Counts;
use crate::learn::tensor::Tensors;

/// Sums over a block of episodes.
#[derive(Clone, Debug)]
pub(super) struct Tally {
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

    pub fn mean(&self, sum: f64) -> f64 {
        sum / self.episodes as f64
    }
}

pub(super) trait Trainer {
    /// Trains whole episodes until either count of `done` reaches that of `until`.
    fn train(
        &mut self,
        plan: &Plan,
        done: &mut Counts,
        until: Counts,
        tally: &mut Tally,
    ) -> Result<()>;

    /// The policy so far, without exploration.
    fn player(&self) -> Box<dyn Player + '_>;

    fn save(&self) -> Tensors;
}

struct Training<R: Rules> {
    arena: Arena<R>,
    env: Simulator<R>,
    learner: Box<dyn Learner<R>>,
}

pub(super) fn new<R: Rules>(arena: Arena<R>, learner: Box<dyn Learner<R>>) -> Box<dyn Trainer> {
    Box::new(Training { env: arena.simulator(), arena, learner })
}

impl<R: Rules> Trainer for Training<R> {
    fn train(
        &mut self,
        plan: &Plan,
        done: &mut Counts,
        until: Counts,
        tally: &mut Tally,
    ) -> Result<()> {
        while done.episodes < until.episodes && done.steps < until.steps {
            // An episode's randomness depends on its number alone, so no generator outlives it
            // and nothing that happens between episodes can change what is learned.
            let seed = Stream::TrainingEpisode.seed(plan.seed, done.episodes);
            self.env.reset(seed);
            self.learner.learn_episode(
                &mut self.env,
                plan.rates(*done),
                &mut Stream::Choices.rng(seed),
            )?;
            tally.add(&Played::of(&self.env, tally.achieved.len()));
            done.episodes += 1;
            done.steps += self.env.steps();
        }
        Ok(())
    }

    fn player(&self) -> Box<dyn Player + '_> {
        self.arena.player(BestRated(Box::new(&*self.learner)))
    }

    fn save(&self) -> Tensors {
        self.learner.save()
    }
}
