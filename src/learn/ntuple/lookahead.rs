//! Every legal move from a state, with its weights and its value.

use super::network::Network;
use crate::env::capability::{Cells, ILLEGAL, Valuation};
use crate::env::rules::{Action, Move};

pub(super) struct Lookahead<R: Cells> {
    /// By action. What stands at an illegal one is left over from before.
    moves: Vec<Option<Move<R>>>,
    selected: Vec<u32>,
    cells: Vec<u8>,
    values: Vec<f64>,
    /// The actions that leave an afterstate.
    continuing: Vec<Action>,
}

impl<R: Cells> Lookahead<R> {
    pub fn new(rules: &R, network: &Network) -> Self {
        let actions = rules.action_count();
        Self {
            moves: (0..actions).map(|_| None).collect(),
            selected: vec![0; actions * network.features.padded_len()],
            cells: vec![0; actions * network.features.cell_room()],
            values: vec![ILLEGAL; actions],
            continuing: vec![0; actions],
        }
    }

    /// Finds all weights before it sums any, so that their loads from memory overlap.
    #[inline(always)]
    pub fn survey(
        &mut self,
        rules: &R,
        state: &R::State,
        network: &Network,
        valuation: Valuation,
    ) -> &[f64] {
        let (len, room) = (network.features.padded_len(), network.features.cell_room());
        let (values, mut count) = (&mut self.values[..rules.action_count()], 0);
        values.fill(ILLEGAL);
        rules.each_move(
            state,
            #[inline(always)]
            |action, made| {
                values[action] = valuation.of_move(made.reward());
                if let Move::Continue(_, after) = &made {
                    rules.read_cells(after, &mut self.cells[action * room..][..room]);
                    self.continuing[count] = action;
                    count += 1;
                }
                self.moves[action] = Some(made);
            },
        );
        for &action in &self.continuing[..count] {
            network.locate(
                &mut self.cells[action * room..][..room],
                &mut self.selected[action * len..][..len],
            );
        }
        for &action in &self.continuing[..count] {
            values[action] += network.value(&self.selected[action * len..][..len]);
        }
        values
    }

    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// A legal action's move, and where its afterstate's weights are.
    #[inline]
    pub fn chosen(&self, action: Action, network: &Network) -> (&Move<R>, &[u32]) {
        let (made, len) = (self.moves[action].as_ref(), network.features.padded_len());
        (made.expect("only legal actions are chosen"), &self.selected[action * len..][..len])
    }
}
