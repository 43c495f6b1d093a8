//! 2048: slide the tiles, merge equal neighbours, and a new tile appears.
//!
//! A cell holds a rank: 0 when empty, otherwise the tile is 2 to that power.

mod any_size;
mod draw;
mod line;
mod packed;
mod tuples;

use std::fmt::Debug;
use std::hash::Hash;

use rand::RngExt;

pub use any_size::AnySize;
pub use packed::Packed;

use super::capability::{Cells, Keyed, Listable, Tuples};
use super::grid::DIRECTION_NAMES;
use super::rules::{Action, Move, Outcome, Rules};
use crate::base::canvas::Canvas;
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};

pub(crate) const KEYS: &[Key] = &[Key::new("size", "width x height, from 2x2 to 6x6; default 4x4")];

const MAX_SIDE: usize = 6;
const MAX_CELLS: usize = MAX_SIDE * MAX_SIDE;
/// One new tile in this many is a 4.
const ODDS_OF_FOUR: u32 = 10;
/// Tuples see every tile from 32768 up as 32768.
const TUPLE_RANKS: usize = 16;
const METRICS: usize = 7;

/// How a board of some size is stored and slid. The rules are written once, over this.
pub trait Geometry: Send + Sync + 'static {
    /// The tiles.
    type Board: Copy + Debug + Eq + Hash + Send + Sync;
    /// The board as a table's key.
    type Key: Copy + Ord + Hash + Send + Sync + AsRef<[u64]> + for<'a> TryFrom<&'a [u64]>;

    /// The board with no tile.
    const EMPTY: Self::Board;

    /// The width and the height.
    fn size(&self) -> (usize, usize);
    /// The rank in a cell. Cells are numbered row by row.
    fn rank(&self, board: &Self::Board, cell: usize) -> u8;
    /// Puts a tile on an empty cell.
    fn place(&self, board: &Self::Board, cell: usize, rank: u8) -> Self::Board;
    /// A bit for each empty cell.
    fn empty_cells(&self, board: &Self::Board) -> u64;
    /// The board after a slide, and the score of its merges.
    fn slide(&self, board: &Self::Board, direction: Action) -> (Self::Board, f64);
    /// Writes every rank, capped for tuples.
    fn capped_ranks(&self, board: &Self::Board, cells: &mut [u8]);
    /// The sum of [`line::evaluate`] over all rows and columns.
    fn evaluate(&self, board: &Self::Board) -> f64;
    /// Equal for equal boards alone.
    fn key(&self, board: &Self::Board) -> Self::Key;
}

/// The rules of 2048. The default is the usual 4x4 board.
pub struct Twenty48<G = Packed> {
    geometry: G,
}

impl Default for Twenty48 {
    fn default() -> Self {
        Self { geometry: Packed::new() }
    }
}

impl Twenty48<AnySize> {
    /// A board from 2x2 to 6x6. At 4x4, the default board plays the same games faster.
    pub fn with_size(width: usize, height: usize) -> Result<Self> {
        Self::from_settings(&mut Settings::from_spec_list(&format!("size={width}x{height}"))?)
    }

    pub(crate) fn from_settings(settings: &mut Settings) -> Result<Self> {
        let (width, height) = settings.size("size", (4, 4), 2..=MAX_SIDE)?;
        Ok(Self { geometry: AnySize::new(width, height) })
    }
}

impl<G: Geometry> Twenty48<G> {
    /// The width and the height.
    pub fn size(&self) -> (usize, usize) {
        self.geometry.size()
    }

    /// The tiles' values row by row, with 0 for an empty cell.
    pub fn tiles(&self, board: &G::Board) -> Vec<u64> {
        self.ranks(board).map(|rank| (1 << rank) & !1).collect()
    }

    fn cell_count(&self) -> usize {
        self.size().0 * self.size().1
    }

    fn ranks(&self, board: &G::Board) -> impl Iterator<Item = u8> {
        (0..self.cell_count()).map(|cell| self.geometry.rank(board, cell))
    }

    /// The written evaluation behind `heuristic` and `expectimax`.
    #[inline]
    pub(crate) fn evaluate(&self, board: &G::Board) -> f64 {
        self.geometry.evaluate(board)
    }

    #[inline]
    fn moved(&self, board: &G::Board, direction: Action) -> Option<Move<Self>> {
        let (slid, score) = self.geometry.slide(board, direction);
        (slid != *board).then_some(Move::Continue(score, slid))
    }

    /// Adds a tile to a board that has the cells `empty`.
    #[inline]
    fn spawn(&self, after: &G::Board, empty: u64, cell: u32, rank: u8) -> Outcome<G::Board> {
        let board = self.geometry.place(after, cell as usize, rank);
        let ended = empty.is_power_of_two() && (0..4).all(|way| self.moved(&board, way).is_none());
        Outcome { state: board, reward: 0.0, ended }
    }

    /// The rank of the smallest tile that results report on: 512 on the usual board, and in
    /// step with what other sizes can reach.
    fn first_metric_rank(&self) -> usize {
        match self.cell_count() {
            cells @ ..16 => (cells + 1).saturating_sub(METRICS).max(3),
            16 => 9,
            _ => 11,
        }
    }
}

impl<G: Geometry> Rules for Twenty48<G> {
    type State = G::Board;
    type After = G::Board;

    #[inline]
    fn action_count(&self) -> usize {
        DIRECTION_NAMES.len()
    }

    fn action_name(&self, action: Action) -> String {
        DIRECTION_NAMES[action].to_owned()
    }

    fn default_step_limit(&self) -> u64 {
        1_000_000
    }

    fn start(&self, rng: &mut Rng) -> G::Board {
        let one_tile = self.chance(&G::EMPTY, rng).state;
        self.chance(&one_tile, rng).state
    }

    #[inline]
    fn act(&self, board: &G::Board, action: Action) -> Option<Move<Self>> {
        self.moved(board, action)
    }

    // Written out, so that each direction is a constant and opposite slides share their look-ups.
    #[inline]
    fn each_move(&self, board: &G::Board, mut visit: impl FnMut(Action, Move<Self>)) {
        let moves = [
            self.moved(board, 0),
            self.moved(board, 1),
            self.moved(board, 2),
            self.moved(board, 3),
        ];
        for (action, made) in moves.into_iter().enumerate() {
            if let Some(made) = made {
                visit(action, made);
            }
        }
    }

    #[inline]
    fn chance(&self, after: &G::Board, rng: &mut Rng) -> Outcome<G::Board> {
        let empty = self.geometry.empty_cells(after);
        if empty == 0 {
            return Outcome::running(*after);
        }
        let draw = rng.random_range(0..empty.count_ones() * ODDS_OF_FOUR);
        let from_chosen = (0..draw / ODDS_OF_FOUR).fold(empty, |cells, _| cells & (cells - 1));
        self.spawn(
            after,
            empty,
            from_chosen.trailing_zeros(),
            if draw % ODDS_OF_FOUR == 0 { 2 } else { 1 },
        )
    }

    fn draw(&self, board: &G::Board) -> Canvas {
        draw::draw(&self.tiles(board), self.size().0)
    }

    fn in_between(&self, board: &G::Board, action: Action) -> Vec<G::Board> {
        vec![self.geometry.slide(board, action).0]
    }

    fn metric_names(&self) -> Vec<String> {
        let first = self.first_metric_rank();
        let last = (first + METRICS - 1).min(self.cell_count() + 1);
        (first..=last).map(|rank| format!("reach_{}", 1u64 << rank)).collect()
    }

    fn achieved(&self, metric: usize, last: &G::Board, _: bool) -> bool {
        self.ranks(last).any(|rank| usize::from(rank) >= self.first_metric_rank() + metric)
    }
}

impl<G: Geometry> Keyed for Twenty48<G> {
    type Key = G::Key;

    #[inline]
    fn key(&self, board: &G::Board) -> G::Key {
        self.geometry.key(board)
    }
}

impl<G: Geometry> Listable for Twenty48<G> {
    fn each_start(&self, mut visit: impl FnMut(f64, G::Board)) {
        self.each_outcome(&G::EMPTY, |first, one_tile| {
            self.each_outcome(&one_tile.state, |second, two_tiles| {
                visit(first * second, two_tiles.state)
            });
        });
    }

    #[inline]
    fn each_outcome(&self, after: &G::Board, mut visit: impl FnMut(f64, Outcome<G::Board>)) {
        let empty = self.geometry.empty_cells(after);
        let four = 1.0 / f64::from(empty.count_ones() * ODDS_OF_FOUR);
        let mut left = empty;
        while left != 0 {
            visit(
                four * f64::from(ODDS_OF_FOUR - 1),
                self.spawn(after, empty, left.trailing_zeros(), 1),
            );
            visit(four, self.spawn(after, empty, left.trailing_zeros(), 2));
            left &= left - 1;
        }
    }

    fn state_estimate(&self) -> f64 {
        // A board of n cells can reach rank n + 1.
        (self.cell_count() as f64 + 2.0).powi(self.cell_count() as i32)
    }
}

impl<G: Geometry> Cells for Twenty48<G> {
    fn cell_ranges(&self) -> Vec<usize> {
        vec![TUPLE_RANKS; self.cell_count()]
    }

    #[inline]
    fn read_cells(&self, after: &G::Board, cells: &mut [u8]) {
        self.geometry.capped_ranks(after, cells);
    }

    fn named_tuples(&self) -> Vec<(&'static str, Tuples)> {
        tuples::named(self.size())
    }

    fn symmetries(&self) -> Vec<Vec<usize>> {
        tuples::symmetries(self.size())
    }
}

#[cfg(test)]
mod tests;
