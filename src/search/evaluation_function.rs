//! Someone's estimate of a state's value, as the action values that a search stands on.

use std::sync::Arc;

use crate::env::capability::Rater;
use crate::env::rules::{Move, Outcome, Rules};
use crate::env::simulated::{Encoded, Encoding};
use crate::policy::state::State;

pub(crate) type EvaluationFunction = Arc<dyn Fn(State<'_>) -> f64 + Send + Sync>;

/// Visits each outcome of an afterstate with its probability.
pub(crate) type EachOutcome<R> =
    fn(&R, &<R as Rules>::After, &mut dyn FnMut(f64, Outcome<<R as Rules>::State>));

/// Rates a move by its expected reward plus the expected estimate of the next state.
pub(crate) struct ByNextState<R: Rules> {
    pub function: EvaluationFunction,
    pub each_outcome: EachOutcome<R>,
    pub encoding: Encoding<R>,
    /// In a game, estimates are squashed between a loss and a win, which keeps their order.
    pub is_game: bool,
    pub key: Vec<u64>,
}

impl<R: Rules> Clone for ByNextState<R> {
    fn clone(&self) -> Self {
        Self { function: Arc::clone(&self.function), key: self.key.clone(), ..*self }
    }
}

impl<R: Rules> ByNextState<R> {
    #[inline(never)]
    fn expected_value(&mut self, rules: &R, state: &R::State, after: &R::After) -> f64 {
        let mut mean = 0.0;
        (self.each_outcome)(rules, after, &mut |probability, outcome| {
            mean += probability * outcome.reward;
            if outcome.ended {
                return;
            }
            let next = Encoded { rules, state: &outcome.state, encoding: &self.encoding };
            let mut value = (self.function)(State::of(&next, &mut self.key));
            if self.is_game {
                value /= 1.0 + value.abs();
            }
            let has_turn_passed =
                rules.is_opponents_turn(next.state) != rules.is_opponents_turn(state);
            mean += probability * if has_turn_passed { -value } else { value };
        });
        mean
    }
}

impl<R: Rules> Rater<R> for ByNextState<R> {
    fn rate(&mut self, rules: &R, state: &R::State, _: u64, values: &mut [f64]) {
        rules.each_move(state, |action, made| {
            values[action] = match made {
                Move::Continue(reward, after) => reward + self.expected_value(rules, state, &after),
                Move::End(reward, _) => reward,
            };
        });
    }
}
