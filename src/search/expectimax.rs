//! Expectimax (Michie, 1966): the best of one's own moves, the mean of chance's.

use crate::env::capability::{ILLEGAL, Listable, Policy, Rater, highest};
use crate::env::rules::Move;

/// A search over any policy's action values, be they written or learned.
pub(crate) struct Expectimax<R> {
    leaves: Box<dyn Policy<R>>,
    /// The agent's own moves. At 1 the search is the leaf policy itself.
    depth: usize,
}

impl<R: Listable> Expectimax<R> {
    pub fn over(leaves: Box<dyn Policy<R>>, depth: usize) -> Box<dyn Policy<R>> {
        Box::new(Self { leaves, depth })
    }
}

impl<R: Listable> Policy<R> for Expectimax<R> {
    fn rater(&self) -> Box<dyn Rater<R> + '_> {
        Box::new(Search {
            leaves: self.leaves.rater(),
            gamma: self.leaves.gamma(),
            depth: self.depth,
            scratch: Vec::new(),
        })
    }
}

struct Search<'a, R> {
    leaves: Box<dyn Rater<R> + 'a>,
    gamma: f64,
    depth: usize,
    /// A row of action values for each level below the top.
    scratch: Vec<f64>,
}

impl<R: Listable> Search<'_, R> {
    /// Rates the moves from `state`, looking as many levels further as `below` has rows.
    fn search(
        &mut self,
        rules: &R,
        state: &R::State,
        steps_left: u64,
        values: &mut [f64],
        below: &mut [f64],
    ) {
        let Some((next_values, below)) = below.split_at_mut_checked(values.len()) else {
            return self.leaves.rate(rules, state, steps_left, values);
        };
        rules.each_move(state, |action, made| {
            let mut value = made.reward();
            if let Move::Continue(_, after) = &made {
                rules.each_outcome(after, |probability, outcome| {
                    value += probability * outcome.reward;
                    if !outcome.ended {
                        next_values.fill(ILLEGAL);
                        self.search(
                            rules,
                            &outcome.state,
                            steps_left.saturating_sub(1),
                            next_values,
                            below,
                        );
                        value += probability * self.gamma * highest(next_values);
                    }
                });
            }
            values[action] = value;
        });
    }
}

impl<R: Listable> Rater<R> for Search<'_, R> {
    fn rate(&mut self, rules: &R, state: &R::State, steps_left: u64, values: &mut [f64]) {
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.resize((self.depth - 1) * values.len(), ILLEGAL);
        self.search(rules, state, steps_left, values, &mut scratch);
        self.scratch = scratch;
    }
}
