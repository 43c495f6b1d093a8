//! Values the leaves of a search many at a time, so that their weights are fetched together, and each
//! afterstate once: most lines of a search end in one that another line has reached.

use super::features::BLOCK;
use super::network::Network;
use crate::base::cpu::at_full_speed;
use crate::env::capability::Cells;
use crate::env::rules::Move;
use crate::policy::action_values::Valuation;

/// The cache has two to this power entries, few enough to stay near the processor.
const CACHE_BITS: u32 = 13;
/// The cache is emptied once so many afterstates have been valued.
const MOST_VALUES: usize = 1 << 20;

#[derive(Clone, Copy)]
struct Cached {
    cells: [u64; 2],
    stage: u32,
    /// In `values`.
    position: u32,
}

const VACANT: Cached = Cached { cells: [0; 2], stage: u32::MAX, position: 0 };

/// It must not outlast a change of the weights.
pub(super) struct Leaves {
    /// It serves boards of one block, and holds only what the network would say again.
    cache: Vec<Cached>,
    /// Of the afterstates so far. A position stays good for a batch, whatever the cache loses.
    values: Vec<f64>,
    /// The afterstates of this batch, end to end.
    cells: Vec<u8>,
    /// For each of those, its state's number and the place of its action value.
    moves: Vec<(usize, usize)>,
    /// For each of those, its position in `values`.
    positions: Vec<u32>,
    /// The weights of those that are new, end to end.
    selected: Vec<u32>,
}

impl Leaves {
    pub fn new(network: &Network) -> Self {
        let entries = if network.cell_room() == BLOCK { 1 << CACHE_BITS } else { 0 };
        Self {
            cache: vec![VACANT; entries],
            values: Vec::new(),
            cells: Vec::new(),
            moves: Vec::new(),
            positions: Vec::new(),
            selected: Vec::new(),
        }
    }

    /// Writes a row of action values for each state.
    pub fn rate<R: Cells>(
        &mut self,
        rules: &R,
        states: &[R::State],
        network: &Network,
        valuation: Valuation,
        action_values: &mut [f64],
    ) {
        let room = network.cell_room();
        let Self { cells, moves, .. } = self;
        cells.resize(cells.len().max(action_values.len() * room), 0);
        moves.clear();
        for (number, state) in states.iter().enumerate() {
            rules.each_move(
                state,
                #[inline(always)]
                |action, made| {
                    let place = number * rules.action_count() + action;
                    action_values[place] = valuation.of_move(made.reward());
                    if let Move::Continue(_, after) = &made {
                        rules.read_cells(after, &mut cells[moves.len() * room..][..room]);
                        moves.push((number, place));
                    }
                },
            );
        }
        self.add_values(network, action_values);
    }

    #[inline(never)]
    fn add_values(&mut self, network: &Network, action_values: &mut [f64]) {
        if self.values.len() >= MOST_VALUES {
            self.values.clear();
            self.cache.fill(VACANT);
        }
        at_full_speed(
            #[inline(always)]
            || {
                let new = self.locate(network);
                for selected in self.selected.chunks_exact(network.padded_len()).take(new) {
                    self.values.push(network.value(selected));
                }
            },
        );
        for (&(_, place), &position) in self.moves.iter().zip(&self.positions) {
            action_values[place] += self.values[position as usize];
        }
    }

    /// Finds each afterstate's position, and starts to fetch the weights of those that are new.
    /// Says how many they are.
    #[inline(always)]
    fn locate(&mut self, network: &Network) -> usize {
        let room = network.cell_room();
        let len = network.padded_len();
        self.selected.resize(self.selected.len().max(self.moves.len() * len), 0);
        self.positions.clear();
        let mut new = 0;
        for siblings in self.moves.chunk_by(|a, b| a.0 == b.0) {
            let cells = &mut self.cells[self.positions.len() * room..][..siblings.len() * room];
            let stage = network.downgrade_and_stage_all(cells);
            for cells in cells.chunks_exact(room) {
                let next = (self.values.len() + new) as u32;
                let position = position_of(&mut self.cache, cells, stage as u32, next);
                self.positions.push(position);
                if position == next {
                    let selected = &mut self.selected[new * len..][..len];
                    network.locate(cells, stage, selected);
                    network.prefetch(selected);
                    new += 1;
                }
            }
        }
        new
    }
}

/// The position of an afterstate that is in the cache. Any other gets `next`.
#[inline(always)]
fn position_of(cache: &mut [Cached], cells: &[u8], stage: u32, next: u32) -> u32 {
    let cells: [u64; 2] = bytemuck::pod_read_unaligned(&cells[..BLOCK]);
    let hash = (cells[0] ^ cells[1].rotate_left(4)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let Some(entry) = cache.get_mut((hash >> (64 - CACHE_BITS)) as usize) else { return next };
    if entry.cells != cells || entry.stage != stage {
        *entry = Cached { cells, stage, position: next };
    }
    entry.position
}
