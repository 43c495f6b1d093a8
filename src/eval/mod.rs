//! Agents: whatever picks the moves when a policy is judged or shown.

pub(crate) mod arena;
pub(crate) mod baseline;
pub(crate) mod batch;
pub(crate) mod compare;
pub(crate) mod diagnosis;
pub(crate) mod erased;
pub(crate) mod evaluation;
pub(crate) mod frame;
pub(crate) mod game;
pub(crate) mod hand_in;
pub(crate) mod info;
pub(crate) mod live;
pub(crate) mod objective;
pub(crate) mod outside;
pub(crate) mod play;
pub(crate) mod record;
pub(crate) mod summary;

use crate::base::error::Result;
use crate::base::seed::{Rng, Stream};
use crate::env::capability::{ILLEGAL, Policy, Rater};
use crate::env::rules::{Action, Rules};
use crate::env::simulator::{Env, Simulator};
use crate::learn::explore::Best;

/// One player on one thread.
pub(crate) trait Agent<R: Rules> {
    /// Starts afresh, so that no episode depends on those played before it.
    fn begin(&mut self, episode_seed: u64) -> Result<()>;

    fn act(&mut self, env: &Simulator<R>) -> Result<Action>;

    /// Lets go of what only this episode needed.
    fn end(&mut self) {}

    /// Asks for exact values of all actions from now on. It changes no choice.
    fn explain(&mut self) {}

    /// What each action was worth at the last [`act`](Self::act), if the agent knows.
    fn action_values(&self) -> Option<&[f64]>;
}

/// A kind of agent, of which each thread makes its own.
pub(crate) trait Strategy<R: Rules>: Send + Sync {
    fn agent(&self) -> Box<dyn Agent<R> + '_>;
}

/// Takes the action that a policy values most.
pub(crate) struct BestRated<'p, R>(pub Box<dyn Policy<R> + 'p>);

impl<R: Rules> Strategy<R> for BestRated<'_, R> {
    fn agent(&self) -> Box<dyn Agent<R> + '_> {
        Box::new(RatingAgent {
            is_deterministic: self.0.is_deterministic(),
            ..RatingAgent::new(self.0.rater(), true)
        })
    }
}

/// Takes any legal action, uniformly.
pub(crate) struct Random;

impl<R: Rules> Strategy<R> for Random {
    fn agent(&self) -> Box<dyn Agent<R> + '_> {
        Box::new(RatingAgent::new(Box::new(Random), false))
    }
}

impl<R: Rules> Rater<R> for Random {
    fn rate(&mut self, rules: &R, state: &R::State, _: u64, values: &mut [f64]) {
        rules.each_move(state, |action, _| values[action] = 0.0);
    }
}

struct RatingAgent<'a, R> {
    rater: Box<dyn Rater<R> + 'a>,
    values: Vec<f64>,
    values_mean_something: bool,
    is_deterministic: bool,
    rng: Rng,
}

impl<'a, R> RatingAgent<'a, R> {
    fn new(rater: Box<dyn Rater<R> + 'a>, values_mean_something: bool) -> Self {
        Self {
            rater,
            values: Vec::new(),
            values_mean_something,
            is_deterministic: false,
            rng: Stream::Choices.rng(0),
        }
    }
}

impl<R: Rules> Agent<R> for RatingAgent<'_, R> {
    fn begin(&mut self, episode_seed: u64) -> Result<()> {
        self.rater.reset();
        self.rng = Stream::Choices.rng(episode_seed);
        Ok(())
    }

    fn act(&mut self, env: &Simulator<R>) -> Result<Action> {
        self.values.clear();
        self.values.resize(env.action_count(), ILLEGAL);
        self.rater.rate(env.rules(), env.state(), env.steps_left(), &mut self.values);
        let best = Best::of(&self.values);
        let first = self.values.iter().position(|&value| value == best.value && value != ILLEGAL);
        first
            .filter(|_| self.is_deterministic)
            .map_or_else(|| best.action(&self.values, &mut self.rng), Ok)
    }

    fn action_values(&self) -> Option<&[f64]> {
        self.values_mean_something.then_some(&self.values)
    }
}
