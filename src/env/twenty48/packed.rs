//! The tuned 4x4 board: four bits to a cell, and a table look-up for each line.

use std::sync::LazyLock;

use super::any_size::{AnySize, Ranks};
use super::{Geometry, line};
use crate::env::grid::{DOWN, LEFT, RIGHT, UP};
use crate::env::rules::Action;

const LINES: usize = 1 << 16;
/// The lowest bit of every cell.
const CELL_BITS: u64 = 0x1111_1111_1111_1111;

/// The geometry of the 4x4 board.
pub struct Packed {
    slides: &'static [Slides; LINES],
    /// For the rare boards whose tiles outgrow four bits.
    general: AnySize,
}

/// The tiles of a 4x4 board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Nibbles {
    /// The low four bits of each rank, cell 0 lowest.
    low: u64,
    /// The fifth bit of each rank, at the lowest bit of its cell. Set from 65536 up.
    high: u64,
}

/// Both slides of one line. They always score the same.
#[derive(Clone, Copy)]
struct Slides {
    toward_first: u16,
    toward_last: u16,
    score: u32,
}

static SLIDES: LazyLock<Box<[Slides; LINES]>> = LazyLock::new(|| {
    line_table(|ranks| {
        let pack = |ranks: [u8; 4]| {
            ranks.iter().rev().fold(0, |line, &rank| line << 4 | u16::from(rank & 15))
        };
        let (mut first, mut last) = (ranks, ranks);
        let score = line::slide(&mut first) as u32;
        last.reverse();
        line::slide(&mut last);
        last.reverse();
        Slides { toward_first: pack(first), toward_last: pack(last), score }
    })
});

static EVALUATIONS: LazyLock<Box<[f32; LINES]>> =
    LazyLock::new(|| line_table(|ranks| line::evaluate(&ranks) as f32));

fn line_table<T>(entry: impl Fn([u8; 4]) -> T) -> Box<[T; LINES]> {
    let entries: Box<[T]> = (0..LINES)
        .map(|line| entry([0, 4, 8, 12].map(|shift| (line >> shift) as u8 & 15)))
        .collect();
    entries.try_into().unwrap_or_else(|_| unreachable!("there is an entry for each line"))
}

#[inline]
fn rows(cells: u64) -> [usize; 4] {
    [0, 16, 32, 48].map(|shift| usize::from((cells >> shift) as u16))
}

/// Swaps cells across the diagonal: first within 2x2 blocks, then the blocks.
#[inline]
fn transpose(cells: u64) -> u64 {
    let swap = |cells: u64, mask: u64, distance: u32| {
        let differing = (cells ^ cells >> distance) & mask;
        cells ^ differing ^ differing << distance
    };
    swap(swap(cells, 0x0000_f0f0_0000_f0f0, 12), 0x0000_0000_ff00_ff00, 24)
}

impl Packed {
    pub(super) fn new() -> Self {
        Self { slides: &SLIDES, general: AnySize::new(4, 4) }
    }

    /// Whether the tables suffice: no tile is above 32768, and no two could make one.
    #[inline]
    fn fits_tables(board: &Nibbles) -> bool {
        let pairs = board.low & board.low >> 2;
        let largest = pairs & pairs >> 1 & CELL_BITS;
        board.high | largest & largest.wrapping_sub(1) == 0
    }

    fn unpack(&self, board: &Nibbles) -> Ranks {
        (0..16).fold(AnySize::EMPTY, |ranks, cell| {
            self.general.place(&ranks, cell, self.rank(board, cell))
        })
    }

    #[cold]
    fn slide_large(&self, board: &Nibbles, direction: Action) -> (Nibbles, f64) {
        let (slid, score) = self.general.slide(&self.unpack(board), direction);
        ((0..16).fold(Self::EMPTY, |packed, cell| self.place(&packed, cell, slid.0[cell])), score)
    }
}

impl Geometry for Packed {
    type Board = Nibbles;
    type Key = [u64; 2];

    const EMPTY: Nibbles = Nibbles { low: 0, high: 0 };

    #[inline]
    fn size(&self) -> (usize, usize) {
        (4, 4)
    }

    #[inline]
    fn rank(&self, board: &Nibbles, cell: usize) -> u8 {
        (board.low >> (4 * cell) & 15 | (board.high >> (4 * cell) & 1) << 4) as u8
    }

    #[inline]
    fn place(&self, board: &Nibbles, cell: usize, rank: u8) -> Nibbles {
        Nibbles {
            low: board.low | u64::from(rank & 15) << (4 * cell),
            high: board.high | u64::from(rank >> 4) << (4 * cell),
        }
    }

    #[inline]
    fn empty_cells(&self, board: &Nibbles) -> u64 {
        let pairs = board.low | board.low >> 2;
        let empty = !(pairs | pairs >> 1 | board.high) & CELL_BITS;
        // Close the gaps between the 16 bits, doubling the run length each time.
        let empty = (empty | empty >> 3) & 0x0303_0303_0303_0303;
        let empty = (empty | empty >> 6) & 0x000f_000f_000f_000f;
        let empty = (empty | empty >> 12) & 0x0000_00ff_0000_00ff;
        (empty | empty >> 24) & 0xffff
    }

    #[inline(always)]
    fn slide(&self, board: &Nibbles, direction: Action) -> (Nibbles, f64) {
        if !Self::fits_tables(board) {
            return self.slide_large(board, direction);
        }
        let turn = |cells: u64| {
            if direction == LEFT || direction == RIGHT { cells } else { transpose(cells) }
        };
        let (mut slid, mut score) = (0, 0);
        for (index, line) in rows(turn(board.low)).into_iter().enumerate() {
            let slides = self.slides[line];
            let line = match direction {
                UP | LEFT => slides.toward_first,
                RIGHT | DOWN => slides.toward_last,
                _ => line as u16,
            };
            slid |= u64::from(line) << (16 * index);
            score += slides.score;
        }
        (Nibbles { low: turn(slid), high: 0 }, score.into())
    }

    #[inline]
    fn capped_ranks(&self, board: &Nibbles, cells: &mut [u8]) {
        let capped = (board.low | (board.high * 15)).to_le_bytes();
        let ranks: [u8; 16] = std::array::from_fn(|cell| capped[cell / 2] >> (cell % 2 * 4) & 15);
        cells[..16].copy_from_slice(&ranks);
    }

    #[inline]
    fn evaluate(&self, board: &Nibbles) -> f64 {
        if board.high != 0 {
            return self.general.evaluate(&self.unpack(board));
        }
        let table: &[f32; LINES] = &EVALUATIONS;
        let sum = |cells: u64| rows(cells).into_iter().map(|line| table[line]).sum::<f32>();
        (sum(board.low) + sum(transpose(board.low))).into()
    }

    #[inline]
    fn key(&self, board: &Nibbles) -> [u64; 2] {
        [board.low, board.high]
    }
}
