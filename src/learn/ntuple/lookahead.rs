//! Every legal move from a state, with its weights and its value.

use super::network::Network;
use crate::base::cpu::at_full_speed;
use crate::env::capability::{Cells, ILLEGAL};
use crate::env::rules::{Action, Move};
use crate::policy::action_values::Valuation;

/// How many afterstates' weights are fetched ahead of their use. More would evict the first.
const AHEAD: usize = 4;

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

    /// Lists the moves, and starts to fetch their weights from memory.
    #[inline(never)]
    pub fn prepare(
        &mut self,
        rules: &R,
        state: &R::State,
        network: &Network,
        valuation: Valuation,
    ) {
        let room = network.cell_room();
        let Afterstates { cells, values, continuing, .. } = &mut self.afterstates;
        let moves = &mut self.moves;
        at_full_speed(
            #[inline(always)]
            || {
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
            },
        );
        self.afterstates.locate(network);
    }

    /// Completes the values of the moves that were prepared.
    #[inline(always)]
    pub fn rate(&mut self, network: &Network) -> &[f64] {
        self.afterstates.add_values(network);
        self.values()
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
    fn locate(&mut self, network: &Network) {
        at_full_speed(
            #[inline(always)]
            || {
                let len = network.padded_len();
                let room = network.cell_room();
                // Values from two stages are not comparable: the later is less trained, and a learner
                // that compared them would learn to avoid it. So all moves go by the earliest.
                let mut stage = usize::MAX;
                for &action in &self.continuing {
                    stage = stage
                        .min(network.downgrade_and_stage(&mut self.cells[action * room..][..room]));
                }
                for (index, &action) in self.continuing.iter().enumerate() {
                    let selected = &mut self.selected[action * len..][..len];
                    network.locate(&self.cells[action * room..][..room], stage, selected);
                    if index < AHEAD {
                        network.prefetch(selected);
                    }
                }
            },
        );
    }

    #[inline(never)]
    fn add_values(&mut self, network: &Network) {
        at_full_speed(
            #[inline(always)]
            || {
                let len = network.padded_len();
                let selected = |action: Action| &self.selected[action * len..][..len];
                for (index, &action) in self.continuing.iter().enumerate() {
                    self.values[action] += network.value(selected(action));
                    if let Some(&later) = self.continuing.get(index + AHEAD) {
                        network.prefetch(selected(later));
                    }
                }
            },
        );
    }
}
