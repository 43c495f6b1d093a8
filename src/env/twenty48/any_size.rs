//! A board of any size, a byte to a cell.

use super::line::{self, Merging};
use super::{Geometry, MAX_CELLS, MAX_SIDE, tuples};
use crate::env::grid::{DOWN, LEFT, RIGHT, UP};
use crate::env::rules::Action;
use crate::env::stepped::Observation;

/// The geometry of a board from 2x2 to 6x6.
pub struct AnySize {
    width: usize,
    height: usize,
    merging: Merging,
    symmetries: Vec<Vec<usize>>,
    /// For each direction, the cells of each line, starting at the wall that tiles slide to.
    lines: [Vec<Vec<usize>>; 4],
}

/// The tiles of a board of any size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ranks(pub(super) [u8; MAX_CELLS]);

impl Observation for Ranks {
    fn push_to(&self, numbers: &mut Vec<f64>) {
        self.0.push_to(numbers);
    }
}

impl AnySize {
    pub(super) fn new(width: usize, height: usize, merging: Merging) -> Self {
        let rows = (0..height).map(|row| (0..width).map(|column| row * width + column).collect());
        let columns =
            (0..width).map(|column| (0..height).map(|row| row * width + column).collect());
        let reversed = |lines: &[Vec<usize>]| {
            lines.iter().map(|line| line.iter().rev().copied().collect()).collect()
        };
        let mut lines: [Vec<Vec<usize>>; 4] = Default::default();
        (lines[LEFT], lines[UP]) = (rows.collect(), columns.collect());
        (lines[RIGHT], lines[DOWN]) = (reversed(&lines[LEFT]), reversed(&lines[UP]));
        Self { width, height, merging, symmetries: tuples::symmetries((width, height)), lines }
    }
}

#[inline]
fn gather(board: &Ranks, cells: &[usize]) -> [u8; MAX_SIDE] {
    let mut line = [0; MAX_SIDE];
    line.iter_mut().zip(cells).for_each(|(rank, &cell)| *rank = board.0[cell]);
    line
}

impl Geometry for AnySize {
    type Board = Ranks;
    type Key = [u64; 4];

    const EMPTY: Ranks = Ranks([0; MAX_CELLS]);

    #[inline]
    fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    #[inline]
    fn rank(&self, board: &Ranks, cell: usize) -> u8 {
        board.0[cell]
    }

    #[inline]
    fn place(&self, board: &Ranks, cell: usize, rank: u8) -> Ranks {
        let mut board = *board;
        board.0[cell] = rank;
        board
    }

    #[inline]
    fn merging(&self) -> Merging {
        self.merging
    }

    #[inline]
    fn empty_count(&self, board: &Ranks) -> u32 {
        board.0[..self.width * self.height].iter().filter(|&&rank| rank == 0).count() as u32
    }

    #[inline]
    fn empty_cell(&self, board: &Ranks, number: u32) -> usize {
        (0..MAX_CELLS).filter(|&cell| board.0[cell] == 0).nth(number as usize).unwrap_or(0)
    }

    fn slide(&self, board: &Ranks, direction: Action) -> (Ranks, f64) {
        let mut slid = *board;
        let mut score = 0;
        for cells in &self.lines[direction] {
            let mut line = gather(board, cells);
            score += line::slide(&mut line[..cells.len()], self.merging);
            cells.iter().zip(line).for_each(|(&cell, rank)| slid.0[cell] = rank);
        }
        (slid, score as f64)
    }

    #[inline]
    fn capped_ranks(&self, board: &Ranks, cap: u8, cells: &mut [u8]) {
        let ranks = &board.0[..self.width * self.height];
        cells.iter_mut().zip(ranks).for_each(|(cell, &rank)| *cell = rank.min(cap));
    }

    fn evaluate(&self, board: &Ranks) -> f64 {
        let lines = self.lines[LEFT].iter().chain(&self.lines[UP]);
        lines.map(|cells| line::evaluate(&gather(board, cells)[..cells.len()], self.merging)).sum()
    }

    /// Nine cells to a word, seven bits each.
    #[inline]
    fn key(&self, board: &Ranks) -> [u64; 4] {
        let word =
            |ranks: &[u8]| ranks.iter().rev().fold(0, |word, &rank| word << 7 | u64::from(rank));
        std::array::from_fn(|index| word(&board.0[9 * index..][..9]))
    }

    fn least_image(&self, board: &Ranks) -> u64 {
        let image = |cells: &Vec<usize>| {
            cells.iter().rev().fold(0, |code, &cell| code << 4 | u64::from(board.0[cell]))
        };
        self.symmetries.iter().map(image).min().unwrap_or(0)
    }
}
