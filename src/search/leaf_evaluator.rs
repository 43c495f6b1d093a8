//! A learned policy's opinion of a position, for a search to stand on.

use crate::env::capability::{ILLEGAL, Rater};
use crate::env::rules::{Move, Rules};
use crate::game::rules::Game;
use crate::game::turns::{Seated, Turns};

/// No guess is as good as a win.
const SUREST: f64 = 1.0 - 1e-12;

pub(crate) struct LeafEvaluator<'a, G: Game> {
    rater: Box<dyn Rater<Turns<G>> + 'a>,
    values: Vec<f64>,
}

impl<'a, G: Game> LeafEvaluator<'a, G> {
    pub fn new(rater: Box<dyn Rater<Turns<G>> + 'a>) -> Self {
        Self { rater, values: Vec::new() }
    }

    /// By action, its value for the side to move. That of a move which ends the game is exact.
    pub(super) fn rate(&mut self, rules: &Turns<G>, position: &G::Position) -> &[f64] {
        let (state, values) = (Seated::first(*position), &mut self.values);
        values.clear();
        values.resize(rules.action_count(), ILLEGAL);
        self.rater.rate(rules, &state, u64::MAX, values);
        rules.each_move(&state, |action, made| {
            values[action] = match made {
                Move::End(result, _) => result,
                Move::Continue(..) => values[action].clamp(-SUREST, SUREST),
            };
        });
        values
    }
}
