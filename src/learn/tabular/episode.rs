//! An episode as a tabular learner sees it: rows of the Q-table, and rewards.

use super::q_table::{QTable, State};
use super::state_index::StateIndex;
use crate::base::deadline::interrupted;
use crate::base::error::Result;
use crate::env::capability::Keyed;
use crate::env::rules::Action;
use crate::env::simulator::{Env, Simulator, Status};
use crate::learn::cutoff::Cutoff;
use crate::learn::discount;

/// A state gets its row in `q` when it is first met.
pub(super) trait Episode {
    fn start(&mut self, q: &mut QTable) -> Result<State>;

    fn step(&mut self, action: Action, q: &mut QTable) -> Result<Step>;
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub reward: f64,
    /// A terminal state has no row, and its value is 0.
    pub next: State,
    /// The discount factor. It is negative in self-play where the turn has passed, since the next
    /// state's value is then the opponent's.
    pub gamma: f64,
    pub terminated: bool,
    /// The step limit ended the episode. A learner still bootstraps from `next`.
    pub truncated: bool,
}

pub(super) struct Simulated<'a, 'stop, R: Keyed> {
    pub env: &'a mut Simulator<R>,
    pub states: &'a mut StateIndex<R>,
    pub gamma: f64,
    pub cutoff: &'a mut Cutoff<'stop>,
}

impl<R: Keyed> Episode for Simulated<'_, '_, R> {
    fn start(&mut self, q: &mut QTable) -> Result<State> {
        self.states.row_of(self.env.rules(), self.env.state(), q)
    }

    /// A step at which the episode is cut fails, so that no learner's loop need know of cuts.
    fn step(&mut self, action: Action, q: &mut QTable) -> Result<Step> {
        let env = &mut *self.env;
        let was_rivals_turn = env.rules().is_rivals_turn(env.state());
        let step = env.step(action)?;
        if self.cutoff.cuts_step() {
            return Err(interrupted());
        }
        let terminated = step.status == Status::Terminated;
        Ok(Step {
            reward: step.reward,
            next: if terminated {
                State::MAX
            } else {
                self.states.row_of(env.rules(), env.state(), q)?
            },
            gamma: discount(self.gamma, was_rivals_turn, env),
            terminated,
            truncated: step.status == Status::Truncated,
        })
    }
}
