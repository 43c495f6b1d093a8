//! Agents: whatever picks the moves when a policy is judged or shown.

use std::any::Any;

use super::action_values::ActionValues;
use super::explore::Best;
use super::learned::Policy;
use super::q_table::QTable;
use super::state::State;
use crate::base::error::Result;
use crate::base::seed::{Rng, Stream};
use crate::env::any::AnyEnv;
use crate::env::capability::{ILLEGAL, Rater};
use crate::env::rules::{Action, Rules};
use crate::env::simulator::Env;

/// One player on one thread.
pub(crate) trait Agent {
    /// Starts afresh, so that no episode depends on those played before it.
    fn begin(&mut self, episode_seed: u64);

    fn act(&mut self, env: &dyn AnyEnv) -> Result<Action>;

    /// Lets go of what only this episode needed.
    fn end(&mut self) {}

    /// Asks for exact values of all actions from now on. It changes no choice.
    fn explain(&mut self) {}

    /// Each action's value at the last [`act`](Self::act), if the agent has values.
    fn action_values(&self) -> Option<&[f64]> {
        None
    }

    /// What an agent that has probabilities in place of values shows of them.
    fn shown_probabilities(&self, _env: &dyn AnyEnv) -> Option<Vec<f64>> {
        None
    }

    /// π(· | s), with minus infinity for illegal actions.
    fn probabilities(&mut self, env: &dyn AnyEnv) -> Result<Vec<f64>> {
        let action = self.act(env)?;
        let mut probabilities = vec![ILLEGAL; env.action_count()];
        env.mark_legal(&mut probabilities);
        probabilities[action] = 1.0;
        Ok(probabilities)
    }
}

/// What the threads of an evaluation share, and each makes its agent from.
pub(crate) trait Strategy: Send + Sync {
    fn agent(&self) -> Box<dyn Agent + '_>;
}

impl<S: Strategy + ?Sized> Strategy for &S {
    fn agent(&self) -> Box<dyn Agent + '_> {
        S::agent(self)
    }
}

/// What every agent needs in order to choose: room for action values, and an RNG to break ties.
pub(crate) struct Choice {
    pub values: Vec<f64>,
    pub rng: Rng,
}

impl Choice {
    pub fn new(episode_seed: u64) -> Self {
        Self { values: Vec::new(), rng: Stream::Choices.rng(episode_seed) }
    }

    pub fn begin(&mut self, episode_seed: u64) {
        self.rng = Stream::Choices.rng(episode_seed);
    }

    /// The values, all minus infinity.
    #[inline]
    pub fn blank(&mut self, action_count: usize) -> &mut [f64] {
        self.values.clear();
        self.values.resize(action_count, ILLEGAL);
        &mut self.values
    }

    /// An action of the highest value.
    pub fn best(&mut self) -> Result<Action> {
        Best::of(&self.values).action(&self.values, &mut self.rng)
    }

    /// The probabilities with which [`best`](Self::best) chooses.
    fn best_probabilities(&self) -> Vec<f64> {
        let best = Best::of(&self.values);
        let of = |(action, &value): (Action, &f64)| {
            if value == ILLEGAL { ILLEGAL } else { best.probability(&self.values, action) }
        };
        self.values.iter().enumerate().map(of).collect()
    }

    /// The first such action.
    fn first_best(&mut self) -> Result<Action> {
        let best = Best::of(&self.values).value;
        let first = self.values.iter().position(|&value| value == best && value != ILLEGAL);
        first.map_or_else(|| self.best(), Ok)
    }
}

/// Takes any legal action, uniformly.
pub(crate) struct Random;

impl Strategy for Random {
    fn agent(&self) -> Box<dyn Agent + '_> {
        Box::new(RandomAgent(Choice::new(0)))
    }
}

struct RandomAgent(Choice);

impl Agent for RandomAgent {
    fn begin(&mut self, episode_seed: u64) {
        self.0.begin(episode_seed);
    }

    fn act(&mut self, env: &dyn AnyEnv) -> Result<Action> {
        env.mark_legal(self.0.blank(env.action_count()));
        self.0.best()
    }

    fn probabilities(&mut self, env: &dyn AnyEnv) -> Result<Vec<f64>> {
        self.act(env)?;
        Ok(self.0.best_probabilities())
    }
}

impl<R: Rules> Strategy for Box<dyn ActionValues<R>> {
    fn agent(&self) -> Box<dyn Agent + '_> {
        greedy(&**self)
    }
}

/// The agent that takes an action of the highest value.
pub(crate) fn greedy<R: Rules>(values: &dyn ActionValues<R>) -> Box<dyn Agent + '_> {
    Box::new(GreedyAgent {
        rater: values.rater(),
        is_deterministic: values.is_deterministic(),
        choice: Choice::new(0),
    })
}

struct GreedyAgent<'a, R> {
    rater: Box<dyn Rater<R> + 'a>,
    is_deterministic: bool,
    choice: Choice,
}

impl<R: Rules> Agent for GreedyAgent<'_, R> {
    fn begin(&mut self, episode_seed: u64) {
        self.rater.reset();
        self.choice.begin(episode_seed);
    }

    fn act(&mut self, env: &dyn AnyEnv) -> Result<Action> {
        let env = env.simulator::<R>();
        let values = self.choice.blank(env.action_count());
        self.rater.rate(env.rules(), env.state(), env.steps_left(), values);
        if self.is_deterministic { self.choice.first_best() } else { self.choice.best() }
    }

    fn action_values(&self) -> Option<&[f64]> {
        Some(&self.choice.values)
    }

    fn probabilities(&mut self, env: &dyn AnyEnv) -> Result<Vec<f64>> {
        let action = self.act(env)?;
        if self.is_deterministic {
            self.choice.values[action] = f64::INFINITY;
        }
        Ok(self.choice.best_probabilities())
    }
}

impl Strategy for dyn Policy {
    fn agent(&self) -> Box<dyn Agent + '_> {
        let table = (self as &dyn Any).downcast_ref();
        Box::new(PolicyAgent { policy: self, table, key: None, choice: Choice::new(0) })
    }
}

impl Strategy for std::sync::Arc<dyn Policy> {
    fn agent(&self) -> Box<dyn Agent + '_> {
        (**self).agent()
    }
}

struct PolicyAgent<'a> {
    policy: &'a dyn Policy,
    /// The policy, if it is a Q-table, whose values need no checking.
    table: Option<&'a QTable>,
    /// Made at the first move, when the environment is at hand.
    key: Option<Vec<u64>>,
    choice: Choice,
}

impl Agent for PolicyAgent<'_> {
    fn begin(&mut self, episode_seed: u64) {
        self.choice.begin(episode_seed);
    }

    fn act(&mut self, env: &dyn AnyEnv) -> Result<Action> {
        let state = State::of(env, self.key.get_or_insert_with(|| env.blank_key()));
        let values = self.choice.blank(env.action_count());
        match self.table {
            Some(table) => table.rate(state, values),
            None if self.policy.is_stochastic() => {
                return self.policy.sample(state, &mut self.choice.rng);
            }
            None => self.policy.rate_legal(state, values)?,
        }
        self.choice.best()
    }

    fn action_values(&self) -> Option<&[f64]> {
        (!self.policy.is_stochastic()).then_some(&self.choice.values)
    }

    fn shown_probabilities(&self, env: &dyn AnyEnv) -> Option<Vec<f64>> {
        self.policy.shown_probabilities(State::of(env, &mut env.blank_key()))
    }

    fn probabilities(&mut self, env: &dyn AnyEnv) -> Result<Vec<f64>> {
        let state = State::of(env, self.key.get_or_insert_with(|| env.blank_key()));
        self.policy.rate_legal(state, self.choice.blank(env.action_count()))?;
        if self.policy.is_stochastic() {
            return Ok(self.choice.values.clone());
        }
        Ok(self.choice.best_probabilities())
    }
}
