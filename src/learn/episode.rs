//! An episode as a learner plays it.

use super::cutoff::Cutoff;
use super::schedule::Counts;
use crate::base::deadline::interrupted;
use crate::base::error::{Error, Result};
use crate::base::seed::{Rng, Stream};
use crate::env::any::AnyEnv;
use crate::env::rules::Action;
use crate::env::simulator::Status;
use crate::policy::explore::{Exploration, diverged};
use crate::policy::learned::draw;
use crate::policy::state::State;

/// The hyperparameters for one episode, as the schedules give them.
#[derive(Clone, Copy)]
pub(crate) struct Rates {
    pub alpha: f64,
    pub gamma: f64,
    pub exploration: Exploration,
    /// What came before the episode.
    pub done: Counts,
}

/// One episode, which a [`Learner`](crate::Learner) plays to its end. It also holds the learning rate,
/// the behaviour policy and the RNG for that episode.
pub struct Episode<'a> {
    pub(super) env: &'a mut dyn AnyEnv,
    /// The current state's; empty once that is terminal.
    key: &'a mut [u64],
    pub(super) rates: Rates,
    pub(super) rng: Rng,
    pub(super) cutoff: Cutoff<'a>,
}

/// What a step of an [`Episode`] gave.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Transition {
    /// R.
    pub reward: f64,
    /// The discount factor for all that follows this step. In self-play it is negative where the turn
    /// has passed, since the next state's value is then the opponent's.
    pub gamma: f64,
    /// Whether the next state is terminal, so that its value is 0.
    pub terminated: bool,
    /// Whether the step limit ended the episode. A TD learner still bootstraps from the next state.
    pub truncated: bool,
}

impl<'a> Episode<'a> {
    /// Begins the episode that follows `rates.done` in the run of this seed. Its randomness depends on
    /// its number alone, so nothing that happens between episodes can change what is learned.
    #[inline]
    pub(crate) fn begin(
        env: &'a mut dyn AnyEnv,
        key: &'a mut [u64],
        run_seed: u64,
        rates: Rates,
        cutoff: Cutoff<'a>,
    ) -> Self {
        let seed = Stream::TrainingEpisode.seed(run_seed, rates.done.episodes);
        env.reset(seed);
        env.write_key(key);
        Self { env, key, rates, rng: Stream::Choices.rng(seed), cutoff }
    }

    /// Takes what a learner has made of it, and gives its cutoff.
    #[inline]
    pub(crate) fn end(self, learned: Result<()>) -> Result<Cutoff<'a>> {
        if self.cutoff.is_cut {
            return Ok(self.cutoff);
        }
        learned?;
        if !self.cutoff.has_ended {
            return Err(Error::input("the learner returned before its episode had ended")
                .fix("step until `terminated` or `truncated`"));
        }
        Ok(self.cutoff)
    }

    /// The current state.
    #[inline(always)]
    pub fn state(&self) -> State<'_> {
        State { inner: self.env, key: self.key }
    }

    /// Takes an action. It also fails when the run is to stop in mid-episode, so pass its error on.
    #[inline(always)]
    pub fn step(&mut self, action: Action) -> Result<Transition> {
        let advance = self.env.advance(action, self.key);
        let advance =
            advance.map_err(|error| if self.cutoff.has_ended { is_over() } else { error })?;
        if self.cutoff.cuts_step() {
            return Err(interrupted());
        }
        let gamma = self.rates.gamma;
        let status = advance.step.status;
        self.cutoff.has_ended = status != Status::Running;
        if status == Status::Terminated {
            self.key = &mut [];
        }
        Ok(Transition {
            reward: advance.step.reward,
            gamma: if advance.has_turn_passed { -gamma } else { gamma },
            terminated: status == Status::Terminated,
            truncated: status == Status::Truncated,
        })
    }

    /// An action of the behaviour policy, which is ε-greedy or softmax as `[exploration]` says. An
    /// illegal action's value must be minus infinity, as in a Q-table or after [`State::mask`].
    #[inline(always)]
    pub fn explore(&mut self, action_values: &[f64]) -> Result<Action> {
        let action = self.rates.exploration.sample(action_values, &mut self.rng);
        action.map_err(|error| or_diverged(error, action_values))
    }

    /// A legal action, drawn in proportion to these probabilities.
    pub fn sample(&mut self, probabilities: &[f64]) -> Result<Action> {
        let given = probabilities.len();
        let actions = self.env.action_count();
        if given != actions {
            return Err(Error::input(format!(
                "there are {given} probabilities for {actions} actions"
            ))
            .fix("give one for each action, legal or not"));
        }
        let mut probabilities = probabilities.to_vec();
        self.state().mask(&mut probabilities);
        draw(&mut probabilities, &mut self.rng)
    }

    /// Σ_a π(a) value(a), where π is the behaviour policy of [`explore`](Self::explore).
    #[inline]
    pub fn expectation(&self, action_values: &[f64]) -> f64 {
        self.rates.exploration.expectation(action_values)
    }

    /// The learning rate α, from `learner.alpha`.
    #[inline(always)]
    pub fn alpha(&self) -> f64 {
        self.rates.alpha
    }

    /// The episode's number in its run, from 0.
    pub fn number(&self) -> u64 {
        self.rates.done.episodes
    }

    /// The source of all of the learner's randomness. It is seeded anew for each episode, so that a
    /// resumed run learns what an unbroken one does.
    #[inline(always)]
    pub fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }
}

#[cold]
fn is_over() -> Error {
    Error::input("the episode is over")
        .fix("return from `learn_episode` once a step is `terminated` or `truncated`")
}

#[cold]
fn or_diverged(error: Error, action_values: &[f64]) -> Error {
    if action_values.iter().any(|value| value.is_nan()) { diverged() } else { error }
}
