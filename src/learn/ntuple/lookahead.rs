//! Every legal move from a state, with its weights and its value.

use super::network::Network;
use crate::env::capability::{Cells, ILLEGAL};
use crate::env::rules::{Action, Move};
use crate::learn::explore::Best;

pub(super) struct Lookahead<R: Cells> {
    moves: Vec<Option<Move<R>>>,
    /// For each action, where its afterstate's weights are.
    weights: Vec<u32>,
    values: Vec<f64>,
    cells: Vec<u8>,
}

impl<R: Cells> Lookahead<R> {
    pub fn new(rules: &R, network: &Network) -> Self {
        let actions = rules.action_count();
        Self {
            moves: (0..actions).map(|_| None).collect(),
            weights: vec![0; actions * network.features.padded_len()],
            values: vec![ILLEGAL; actions],
            cells: network.features.cell_buffer(),
        }
    }

    /// Finds all weights before it sums any, so that their loads from memory overlap.
    #[inline]
    pub fn survey(&mut self, rules: &R, state: &R::State, network: &Network) -> Best {
        let len = network.features.padded_len();
        self.moves.iter_mut().for_each(|made| *made = None);
        rules.each_move(state, |action, made| {
            if let Move::Continue(_, after) = &made {
                rules.read_cells(after, &mut self.cells);
                network.locate(&self.cells, &mut self.weights[action * len..][..len]);
            }
            self.moves[action] = Some(made);
        });
        for (action, (made, value)) in self.moves.iter().zip(&mut self.values).enumerate() {
            *value = match made {
                Some(Move::Continue(reward, _)) => {
                    reward + network.value(&self.weights[action * len..][..len])
                }
                Some(Move::End(reward, _)) => *reward,
                None => ILLEGAL,
            };
        }
        Best::of(&self.values)
    }

    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// A legal action's move, and where its afterstate's weights are.
    #[inline]
    pub fn chosen(&self, action: Action) -> (&Move<R>, &[u32]) {
        let len = self.weights.len() / self.values.len();
        (
            self.moves[action].as_ref().expect("only legal actions are chosen"),
            &self.weights[action * len..][..len],
        )
    }
}
