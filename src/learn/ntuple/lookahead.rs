//! Every legal move from a state, with its weights and its value.

use super::features::BLOCK;
use super::network::Network;
use super::phase::Phase;
use super::window::Window;
use crate::base::cpu::at_full_speed;
use crate::base::error::Result;
use crate::env::capability::{Cells, ILLEGAL};
use crate::env::rules::{Action, Move};
use crate::policy::action_values::Valuation;

/// How many afterstates' weights are fetched ahead of their use. More would evict the first.
const AHEAD: usize = 4;

/// The updates that are due.
pub(super) struct Learning<'a> {
    pub window: &'a mut Window,
    pub phase: &'a Phase,
    pub alpha: f64,
}

pub(super) struct Lookahead<R: Cells> {
    /// By action. What stands at an illegal one is left over from before.
    moves: Vec<Option<Move<R>>>,
    afterstates: Afterstates,
}

/// The part that knows no environment, and so is compiled once for all of them. By action, but for
/// `continuing`.
struct Afterstates {
    selected: Vec<u32>,
    cells: Vec<u8>,
    values: Vec<f64>,
    /// The actions that leave an afterstate.
    continuing: Vec<Action>,
}

impl<R: Cells> Lookahead<R> {
    pub fn new(actions: usize, network: &Network) -> Self {
        let afterstates = Afterstates {
            selected: vec![0; actions * network.padded_len()],
            cells: vec![0; actions * network.cell_room()],
            values: vec![ILLEGAL; actions],
            continuing: Vec::with_capacity(actions),
        };
        Self { moves: (0..actions).map(|_| None).collect(), afterstates }
    }

    /// The value of each action. `learning` is done first, while the weights are on their way from memory.
    #[inline(always)]
    pub fn rate(
        &mut self,
        rules: &R,
        state: &R::State,
        network: &Network,
        valuation: Valuation,
        learning: Option<Learning<'_>>,
    ) -> Result<&[f64]> {
        let room = network.cell_room();
        let Afterstates { cells, values, continuing, .. } = &mut self.afterstates;
        let moves = &mut self.moves[..];
        let values = &mut values[..rules.action_count()];
        values.fill(ILLEGAL);
        continuing.clear();
        rules.each_move(
            state,
            #[inline(always)]
            |action, made| {
                values[action] = valuation.of_move(made.reward());
                if let Move::Continue(_, after) = &made {
                    rules.read_cells(after, &mut cells[action * room..][..room]);
                    continuing.push(action);
                }
                moves[action] = Some(made);
            },
        );
        self.afterstates.add_values(network, learning)?;
        Ok(self.values())
    }

    /// The same, for play without learning.
    #[inline(always)]
    pub fn rate_frozen(
        &mut self,
        rules: &R,
        state: &R::State,
        network: &Network,
        valuation: Valuation,
    ) -> &[f64] {
        at_full_speed(
            #[inline(always)]
            || self.rate(rules, state, network, valuation, None).expect("only learning can fail"),
        )
    }

    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.afterstates.values
    }

    /// A legal action's move, and where its afterstate's weights are.
    #[inline]
    pub fn chosen(&self, action: Action, network: &Network) -> (&Move<R>, &[u32]) {
        let made = self.moves[action].as_ref().expect("only legal actions are chosen");
        let len = network.padded_len();
        (made, &self.afterstates.selected[action * len..][..len])
    }
}

impl Afterstates {
    #[inline(never)]
    fn add_values(&mut self, network: &Network, learning: Option<Learning<'_>>) -> Result<()> {
        at_full_speed(
            #[inline(always)]
            || {
                // The usual networks of 2048 get their loops unrolled.
                let len = network.padded_len();
                match (network.cell_room(), len) {
                    (BLOCK, 32) => self.locate(network, BLOCK, 32),
                    (BLOCK, 40) => self.locate(network, BLOCK, 40),
                    (room, _) => self.locate(network, room, len),
                }
                if let Some(Learning { window, phase, alpha }) = learning {
                    window.advance(network, phase, alpha)?;
                }
                match len {
                    32 => self.sum(network, 32),
                    40 => self.sum(network, 40),
                    _ => self.sum(network, len),
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn locate(&mut self, network: &Network, room: usize, len: usize) {
        let (continuing, cells) = (&self.continuing[..], &mut self.cells[..]);
        let all_selected = &mut self.selected[..];
        // Values from two stages are not comparable: the later is less trained, and a learner
        // that compared them would learn to avoid it. So all moves go by the earliest.
        let mut stage = usize::MAX;
        for &action in continuing {
            stage = stage.min(network.downgrade_and_stage(&mut cells[action * room..][..room]));
        }
        for (index, &action) in continuing.iter().enumerate() {
            let selected = &mut all_selected[action * len..][..len];
            network.locate(&cells[action * room..][..room], stage, selected);
            if index < AHEAD {
                network.prefetch(selected);
            }
        }
    }

    #[inline(always)]
    fn sum(&mut self, network: &Network, len: usize) {
        let (continuing, values) = (&self.continuing[..], &mut self.values[..]);
        let all_selected = &self.selected[..];
        let selected = |action: Action| &all_selected[action * len..][..len];
        for (index, &action) in continuing.iter().enumerate() {
            values[action] += network.value(selected(action));
            if let Some(&later) = continuing.get(index + AHEAD) {
                network.prefetch(selected(later));
            }
        }
    }
}
