//! 2048: slide the tiles, merge equal neighbours, and a new tile appears.

mod any_size;
mod curriculum;
mod draw;
mod geometry;
mod line;
mod observed;
mod packed;
mod tuples;

use rand::Rng as _;

pub use any_size::AnySize;
pub(crate) use geometry::Geometry;
pub use packed::Packed;

use super::capability::{Cells, Curriculum, Extent, Graded, Keyed, Listable, Tuples};
use super::grid::{DIRECTION_NAMES, LEFT, UP};
use super::rules::{Action, Move, Outcome, Rules};
use crate::base::canvas::Canvas;
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use line::Merging;

pub(crate) const KEYS: &[Key] = &[
    Key::new("size", "width x height, from 2x2 to 6x6; default 4x4"),
    Key::new("four", "the chance that a new tile is a 4, not a 2; default 0.1"),
    Key::new("merge", "double (the default), or fibonacci: 1, 2, 3, 5, where neighbours merge"),
];

const MAX_SIDE: usize = 6;
const MAX_CELLS: usize = MAX_SIDE * MAX_SIDE;
const USUAL_CHANCE_OF_FOUR: f64 = 0.1;
const METRICS: usize = 7;

/// The rules of 2048. The default is the usual 4x4 board.
pub struct Twenty48<G = Packed> {
    geometry: G,
    chance_of_four: f64,
}

impl Default for Twenty48 {
    fn default() -> Self {
        Self { geometry: Packed::new(), chance_of_four: USUAL_CHANCE_OF_FOUR }
    }
}

impl Twenty48<AnySize> {
    /// A board from 2x2 to 6x6. At 4x4, the default board plays the same games faster.
    pub fn with_size(width: usize, height: usize) -> Result<Self> {
        Self::from_settings(&mut Settings::from_spec_list(&format!("size={width}x{height}"))?)
    }

    pub(crate) fn from_settings(settings: &mut Settings) -> Result<Self> {
        let (width, height) = settings.size("size", (4, 4), 2..=MAX_SIDE)?;
        let chance_of_four = settings.number("four", USUAL_CHANCE_OF_FOUR, 0.0..=1.0)?;
        let merging = settings
            .choice("merge", &[("double", Merging::Double), ("fibonacci", Merging::Fibonacci)])?;
        Ok(Self { geometry: AnySize::new(width, height, merging), chance_of_four })
    }

    /// The same rules on a tuned board, if it fits them.
    pub(crate) fn packed<const SIDE: usize>(&self) -> Option<Twenty48<Packed<SIDE>>> {
        (self.size() == (SIDE, SIDE) && self.geometry.merging() == Merging::Double)
            .then(|| Twenty48 { geometry: Packed::new(), chance_of_four: self.chance_of_four })
    }
}

impl<G: Geometry> Twenty48<G> {
    /// The width and the height.
    pub fn size(&self) -> (usize, usize) {
        self.geometry.size()
    }

    /// The tiles' values row by row, with 0 for an empty cell.
    pub fn tiles(&self, board: &G::Board) -> Vec<u64> {
        self.ranks(board).map(|rank| self.geometry.merging().tile(rank)).collect()
    }

    fn cell_count(&self) -> usize {
        self.size().0 * self.size().1
    }

    fn ranks(&self, board: &G::Board) -> impl Iterator<Item = u8> {
        (0..self.cell_count()).map(|cell| self.geometry.rank(board, cell))
    }

    /// The hand-crafted evaluation function behind `heuristic` and `expectimax`.
    #[inline]
    pub(crate) fn evaluate(&self, board: &G::Board) -> f64 {
        self.geometry.evaluate(board)
    }

    #[inline]
    fn moved(&self, board: &G::Board, direction: Action) -> Option<Move<Self>> {
        let (slid, score) = self.geometry.slide(board, direction);
        (slid != *board).then_some(Move::Continue(score, slid))
    }

    /// Adds a tile to the empty cell numbered `number` out of `empty`.
    #[inline(always)]
    fn spawn(&self, after: &G::Board, number: u32, empty: u32, rank: u8) -> Outcome<G::Board> {
        let board = self.geometry.place(after, self.geometry.empty_cell(after, number), rank);
        Outcome { state: board, reward: 0.0, ended: empty == 1 && self.is_stuck(&board) }
    }

    #[inline(never)]
    fn is_stuck(&self, full_board: &G::Board) -> bool {
        // On a full board, a line that moves one way moves the other way too.
        [UP, LEFT].iter().all(|&way| self.moved(full_board, way).is_none())
    }

    /// No tile can have a higher rank.
    fn top_rank(&self) -> usize {
        match self.geometry.merging() {
            Merging::Double => self.cell_count() + 1,
            Merging::Fibonacci => 2 * self.cell_count(),
        }
    }

    /// How many ranks tuples tell apart: on the usual board, up to 32768.
    #[inline]
    fn tuple_ranks(&self) -> usize {
        let most = if self.geometry.merging() == Merging::Double { 16 } else { 24 };
        most.min(self.top_rank() + 1)
    }

    /// The rank of the smallest tile that results report on: 512 on the usual board, and in
    /// step with what other boards can reach.
    fn first_metric_rank(&self) -> usize {
        let doublings = match self.cell_count() {
            cells @ ..16 => (cells + 1).saturating_sub(METRICS).max(3),
            16 => 9,
            _ => 11,
        };
        if self.geometry.merging() == Merging::Double { doublings } else { doublings * 3 / 2 }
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

    #[inline(always)]
    fn each_move(&self, board: &G::Board, mut visit: impl FnMut(Action, Move<Self>)) {
        for (action, (slid, score)) in self.geometry.slides(board).into_iter().enumerate() {
            if slid != *board {
                visit(action, Move::Continue(score, slid));
            }
        }
    }

    #[inline(always)]
    fn chance(&self, after: &G::Board, rng: &mut Rng) -> Outcome<G::Board> {
        let empty = self.geometry.empty_count(after);
        if empty == 0 {
            return Outcome::running(*after);
        }
        // One draw serves twice: its high half picks the cell, and its low half the tile.
        let draw = rng.next_u64();
        let number = ((draw >> 32) * u64::from(empty)) >> 32;
        let is_four = f64::from(draw as u32) < self.chance_of_four * (1u64 << 32) as f64;
        self.spawn(after, number as u32, empty, 1 + u8::from(is_four))
    }

    fn draw(&self, board: &G::Board) -> Canvas {
        let ranks: Vec<u8> = self.ranks(board).collect();
        draw::draw(&self.tiles(board), &ranks, self.size().0, self.geometry.merging())
    }

    fn in_between(&self, board: &G::Board, action: Action) -> Vec<G::Board> {
        vec![self.geometry.slide(board, action).0]
    }

    fn metric_names(&self) -> Vec<String> {
        let first = self.first_metric_rank();
        let last = (first + METRICS - 1).min(self.top_rank());
        (first..=last)
            .map(|rank| format!("reach_{}", self.geometry.merging().tile(rank as u8)))
            .collect()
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
        let empty = self.geometry.empty_count(after);
        for (rank, chance) in [(1, 1.0 - self.chance_of_four), (2, self.chance_of_four)] {
            for number in 0..if chance > 0.0 { empty } else { 0 } {
                visit(chance / f64::from(empty), self.spawn(after, number, empty, rank));
            }
        }
    }

    fn state_estimate(&self) -> f64 {
        (self.top_rank() as f64 + 1.0).powi(self.cell_count() as i32)
    }
}

/// The grade is the sum of the tiles, in units of the smallest.
impl<G: Geometry> Graded for Twenty48<G> {
    const LARGEST_RISE: usize = 2;

    fn extent(&self) -> Option<Extent> {
        // On the boards that can be solved, play reaches about one arrangement in six.
        let states = self.state_estimate() / self.symmetries().len() as f64 / 6.0;
        let largest = self.grade(&self.geometry.place(&G::EMPTY, 0, self.top_rank().min(15) as u8));
        (self.top_rank() < 16).then_some(Extent { states, grades: 3 * largest as u64 })
    }

    #[inline]
    fn grade(&self, board: &G::Board) -> usize {
        let merging = self.geometry.merging();
        (self.ranks(board).map(|rank| merging.tile(rank)).sum::<u64>() / merging.tile(1)) as usize
    }

    #[inline]
    fn encode(&self, board: &G::Board) -> u64 {
        self.geometry.least_image(board)
    }

    #[inline]
    fn decode(&self, code: u64) -> G::Board {
        let place =
            |board, cell: usize| self.geometry.place(&board, cell, (code >> (4 * cell)) as u8 & 15);
        (0..self.cell_count()).fold(G::EMPTY, place)
    }
}

impl<G: Geometry> Cells for Twenty48<G> {
    fn cell_ranges(&self) -> Vec<usize> {
        vec![self.tuple_ranks(); self.cell_count()]
    }

    #[inline(always)]
    fn read_cells(&self, after: &G::Board, cells: &mut [u8]) {
        self.geometry.capped_ranks(after, self.tuple_ranks() as u8 - 1, cells);
    }

    fn named_tuples(&self) -> Vec<(&'static str, Tuples)> {
        tuples::named(self.size(), self.tuple_ranks())
    }

    fn symmetries(&self) -> Vec<Vec<usize>> {
        tuples::symmetries(self.size())
    }

    fn curriculum(&self) -> Option<Curriculum<Self>> {
        Some(curriculum::harder_start)
    }
}

#[cfg(test)]
mod tests;
