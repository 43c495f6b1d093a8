//! The one type-erased environment. Learners, agents and front ends all step this, and so are
//! compiled once for all rules.

use std::any::Any;

use super::capability::ILLEGAL;
use super::observed::Space;
use super::rules::{Action, legal_moves_are};
use super::simulator::{Status, Step};
use crate::base::canvas::Canvas;
use crate::base::error::{Error, Result};

/// The form of the keys by which a Q-table knows states.
#[derive(Clone, Copy)]
pub(crate) struct KeyFormat {
    pub words: usize,
    /// As [`Keyed::key_bound`](crate::Keyed::key_bound).
    pub bound: Option<u64>,
}

/// What a policy may know of a state.
pub(crate) trait AnyState {
    fn action_count(&self) -> usize;

    /// Writes as many words as the [`KeyFormat`] has.
    fn write_key(&self, key: &mut [u64]);

    /// Writes 0 for each legal action. A truncated episode's last state keeps its own, since a learner
    /// bootstraps from their Q-values.
    fn mark_legal(&self, values: &mut [f64]);

    /// True where a plain `Env` has been truncated, and lists no action for that reason.
    fn hides_legal_actions(&self) -> bool {
        false
    }

    /// The observation of the side to move.
    fn features(&self) -> Vec<f64>;

    /// The same, without allocating.
    fn write_features(&self, features: &mut [f64]);
}

/// What an episode has come to.
#[derive(Clone, Copy)]
pub(crate) struct SoFar {
    pub status: Status,
    pub steps: u64,
    pub total_reward: f64,
}

/// A step, and whether it has handed the move to the other side.
pub(crate) struct Advance {
    pub step: Step,
    pub has_turn_passed: bool,
}

pub(crate) trait AnyEnv: AnyState + Any + Send + Sync {
    fn reset(&mut self, seed: u64);

    /// Steps, and writes the next state's key unless `key` is empty. In a game, an illegal move is an
    /// error and changes nothing. Alone, a player merely wastes a step on one.
    fn advance(&mut self, action: Action, key: &mut [u64]) -> Result<Advance>;

    fn so_far(&self) -> SoFar;

    /// Clones the RNG state too.
    fn fork(&self) -> Box<dyn AnyEnv>;

    fn action_name(&self, action: Action) -> String;

    fn render(&self) -> Canvas;

    /// `None` if its states have no keys.
    fn key_format(&self) -> Option<KeyFormat>;

    fn space(&self) -> Space;

    /// Only for a space of whole numbers. In a game, the observation of the first side or of its opponent.
    fn observe(&self, as_opponent: bool, observation: &mut [i32]);

    /// The state on one line.
    fn position(&self) -> String;

    fn set_position(&mut self, text: &str) -> Result<()>;

    /// Takes the state that gives these features, so that an agent can be asked about it.
    fn set_features(&mut self, features: &[f64], mask: Option<&[bool]>) -> Result<()>;

    /// Takes the rules that hold after this many steps of training, and gives the steps until they change.
    fn follow_training(&mut self, _steps: u64) -> Option<u64> {
        None
    }

    fn is_game(&self) -> bool {
        false
    }

    /// Where both sides are played, whether the second is to move.
    fn is_opponents_turn(&self) -> bool {
        false
    }

    /// A bit for each of the first `metrics` that the episode, which has just stopped, achieved.
    fn achieved(&self, _metrics: usize) -> u64 {
        0
    }

    /// The legal actions that do not end the episode.
    fn continuing_actions(&self) -> Vec<Action> {
        Vec::new()
    }

    /// Pictures of a move under way.
    fn in_between(&self, _action: Action) -> Vec<Canvas> {
        Vec::new()
    }
}

impl dyn AnyState + '_ {
    /// By action, whether it is legal.
    pub fn mask(&self) -> Vec<bool> {
        let mut values = vec![ILLEGAL; self.action_count()];
        self.mark_legal(&mut values);
        values.into_iter().map(|value| value != ILLEGAL).collect()
    }

    pub fn legal_actions(&self) -> Vec<Action> {
        let mask = self.mask();
        (0..mask.len()).filter(|&action| mask[action]).collect()
    }
}

impl dyn AnyEnv {
    #[inline]
    pub fn step(&mut self, action: Action) -> Result<Step> {
        Ok(self.advance(action, &mut [])?.step)
    }

    pub fn state(&self) -> &dyn AnyState {
        self
    }

    pub fn status(&self) -> Status {
        self.so_far().status
    }

    pub fn steps(&self) -> u64 {
        self.so_far().steps
    }

    pub fn total_reward(&self) -> f64 {
        self.so_far().total_reward
    }

    /// None once the episode is over.
    pub fn legal_actions(&self) -> Vec<Action> {
        if self.status() == Status::Running { self.state().legal_actions() } else { Vec::new() }
    }

    /// Room for the key of a state.
    pub fn blank_key(&self) -> Vec<u64> {
        vec![0; self.key_format().map_or(0, |format| format.words)]
    }

    #[cold]
    pub fn illegal_move(&self, action: Action) -> Error {
        let legal = self.legal_actions().into_iter().map(|action| self.action_name(action));
        let name = self.action_name(action);
        Error::input(format!("action {action}, `{name}`, is not a legal move"))
            .fix(legal_moves_are(&legal.collect::<Vec<_>>()))
    }
}
