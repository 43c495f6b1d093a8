//! Where episodes are played: some rules, with all that the lab adds to them.

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::env::observed::Senses;
use crate::env::rules::{Action, Rules};
use crate::env::simulator::{Env, Simulator, Status};
use crate::game::notation::legal_moves_are;

pub(crate) struct Arena<R: Rules> {
    pub rules: Arc<R>,
    pub step_limit: u64,
    pub senses: Senses<R>,
    /// In a game alone: the random moves with which a pair of games begins.
    pub openings: Option<u64>,
}

impl<R: Rules> Clone for Arena<R> {
    fn clone(&self) -> Self {
        Self { rules: Arc::clone(&self.rules), ..*self }
    }
}

impl<R: Rules> Arena<R> {
    pub fn is_game(&self) -> bool {
        self.openings.is_some()
    }

    pub fn simulator(&self) -> Simulator<R> {
        Simulator::new(Arc::clone(&self.rules)).with_step_limit(self.step_limit)
    }

    /// Sets a 1 for each action that is legal in the state. A truncated episode's last state keeps
    /// its own, since a learner bootstraps from their Q-values.
    #[inline]
    pub fn mark_legal(&self, env: &Simulator<R>, mask: &mut [i8]) {
        if env.status() != Status::Terminated {
            self.rules.each_move(env.state(), |action, _| mask[action] = 1);
        }
    }

    /// Refuses a move that is illegal in a game. Alone, a player merely wastes a step on one.
    #[inline]
    pub fn check_move(&self, env: &Simulator<R>, action: Action) -> Result<()> {
        let is_asked =
            self.is_game() && env.status() == Status::Running && action < env.action_count();
        if is_asked && self.rules.act(env.state(), action).is_none() {
            let legal: Vec<String> =
                env.legal_actions().map(|action| self.rules.action_name(action)).collect();
            let cause = format!(
                "action {action}, `{}`, is not a legal move",
                self.rules.action_name(action)
            );
            return Err(Error::input(cause).fix(legal_moves_are(&legal)));
        }
        Ok(())
    }
}
