//! Long tuples, whose fillings are far too many for a weight each. Play meets few of them, so they
//! are hashed into one table (Sutton and Barto, section 9.5.4).
//!
//! They are read once, from the board turned to a canonical orientation, and not under each
//! symmetry. That takes an eighth of the look-ups, and tells a tuple where the largest corner is.

use super::features::{BLOCK, Board, read_tuples};
use crate::base::error::Result;
use crate::base::settings::{Key, Settings};
use crate::env::capability::Tuples;

pub(super) const TUPLES: Key = Key::new(
    "hashed_tuples",
    "long tuples, read in one orientation: \"corner\", or lists of cells",
);
pub(super) const WEIGHTS: Key =
    Key::new("hashed_weights", "the size of the table that they share; default 16 million");

const DEFAULT_WEIGHTS: u64 = 16_000_000;
/// A board is packed into one word, at this many bits to a cell.
const CELL_BITS: usize = 4;
const VALUES: usize = 1 << CELL_BITS;
const MAX_SYMMETRIES: usize = 8;

/// What a config asks for.
pub(super) struct Design {
    tuples: Tuples,
    pub weight_count: usize,
}

impl Design {
    /// `None` without `hashed_tuples`.
    pub fn read(board: &Board, settings: &mut Settings) -> Result<Option<Self>> {
        if settings.layer(TUPLES.name).is_none() {
            if settings.layer(WEIGHTS.name).is_some() {
                return Err(settings
                    .error(WEIGHTS.name, "has no tuples to serve")
                    .fix("set `learner.hashed_tuples`, or remove it"));
            }
            return Ok(None);
        }
        let fits = board.ranges.len() <= BLOCK
            && board.ranges.iter().all(|&range| range <= VALUES)
            && board.symmetries.len() <= MAX_SYMMETRIES;
        if !fits {
            return Err(settings
                .error(TUPLES.name, "needs at most 16 cells of 16 values, and 8 symmetries")
                .fix("use `learner.tuples` alone in this environment"));
        }
        Ok(Some(Self {
            tuples: read_tuples(board, settings, TUPLES.name)?,
            weight_count: settings.count(WEIGHTS.name, DEFAULT_WEIGHTS, 1..=4_000_000_000)?
                as usize,
        }))
    }
}

pub(super) struct Hashed {
    /// For each cell and its value, what that adds to the packed board under each symmetry.
    digits: Vec<[[u64; MAX_SYMMETRIES]; VALUES]>,
    /// For each tuple, the bits of its cells.
    masks: Vec<u64>,
    /// Where the table lies among the network's weights.
    pub places: std::ops::Range<usize>,
}

/// Cell 0 is the highest digit.
fn shift_of(cell: usize) -> u64 {
    (CELL_BITS * (BLOCK - 1 - cell)) as u64
}

impl Hashed {
    pub fn new(design: &Design, board: &Board, first_place: usize) -> Self {
        let mut digits = vec![[[0; MAX_SYMMETRIES]; VALUES]; board.ranges.len()];
        for (image, symmetry) in board.symmetries.iter().cycle().take(MAX_SYMMETRIES).enumerate() {
            for (position, &cell) in symmetry.iter().enumerate() {
                for (value, images) in (0..).zip(&mut digits[cell]) {
                    images[image] = value << shift_of(position);
                }
            }
        }
        let mask = |tuple: &Vec<usize>| tuple.iter().map(|&cell| 15 << shift_of(cell)).sum();
        Self {
            digits,
            masks: design.tuples.iter().map(mask).collect(),
            places: first_place..first_place + design.weight_count,
        }
    }

    #[inline]
    pub fn tuple_count(&self) -> usize {
        self.masks.len()
    }

    /// The image of the board that reads as the largest number.
    #[inline(always)]
    fn canonical(&self, cells: &[u8]) -> u64 {
        let mut images = [0; MAX_SYMMETRIES];
        for (&value, digits) in cells.iter().zip(&self.digits) {
            let digits = &digits[usize::from(value) % VALUES];
            images = std::array::from_fn(|image| images[image] | digits[image]);
        }
        images.into_iter().fold(0, u64::max)
    }

    /// Writes the place of each tuple's weight. Saved policies depend on this hash.
    #[inline(always)]
    pub fn locate(&self, cells: &[u8], selected: &mut [u32]) {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let board = self.canonical(cells);
        let mut salt = 0u64;
        for (place, mask) in selected.iter_mut().zip(&self.masks) {
            salt = salt.wrapping_add(GOLDEN);
            let mixed = ((board & mask) ^ salt).wrapping_mul(GOLDEN);
            let hash = (mixed ^ mixed >> 32).wrapping_mul(GOLDEN) >> 32;
            *place = (self.places.start as u64 + ((hash * self.places.len() as u64) >> 32)) as u32;
        }
    }
}
