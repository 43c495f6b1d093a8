//! The tuned square boards: four bits to a cell, and a table look-up for each line.

use crate::env::stepped::Observation;
use std::sync::LazyLock;

use super::Geometry;
use super::any_size::{AnySize, Ranks};
use super::line::{self, Merging};
use crate::base::cpu::interleave;
use crate::env::grid::{LEFT, RIGHT, UP};
use crate::env::rules::Action;

const LINES: usize = 1 << 16;

/// The geometry of the 4x4 board, and of the 3x3.
pub struct Packed<const SIDE: usize = 4> {
    tables: &'static LineTables,
    /// For the rare boards whose tiles outgrow four bits.
    general: AnySize,
}

/// The tiles of a packed board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Nibbles {
    /// The low four bits of each rank, cell 0 lowest.
    low: u64,
    /// The fifth bit of each rank, at the lowest bit of its cell. Set from 65536 up.
    high: u64,
}

impl Observation for Nibbles {
    fn push_to(&self, numbers: &mut Vec<f64>) {
        for shift in (0..u64::BITS).step_by(4) {
            (self.low >> shift & 15 | (self.high >> shift & 1) << 4).push_to(numbers);
        }
    }
}

/// Both slides of one line. They always score the same.
#[derive(Clone, Copy)]
struct Slides {
    toward_first: u16,
    toward_last: u16,
    score: u32,
}

/// By line.
struct LineTables {
    slides: Box<[Slides; LINES]>,
    evaluations: Box<[f32; LINES]>,
}

static TABLES: [LazyLock<LineTables>; 2] =
    [LazyLock::new(LineTables::new::<3>), LazyLock::new(LineTables::new::<4>)];

impl LineTables {
    fn new<const SIDE: usize>() -> Self {
        let slides = line_table(|ranks: [u8; SIDE]| {
            let pack = |ranks: [u8; SIDE]| {
                ranks.iter().rev().fold(0, |line, &rank| line << 4 | u16::from(rank & 15))
            };
            let (mut first, mut last) = (ranks, ranks);
            let score = line::slide(&mut first, Merging::Double) as u32;
            last.reverse();
            line::slide(&mut last, Merging::Double);
            last.reverse();
            Slides { toward_first: pack(first), toward_last: pack(last), score }
        });
        let evaluate = |ranks: [u8; SIDE]| line::evaluate(&ranks, Merging::Double) as f32;
        Self { slides, evaluations: line_table(evaluate) }
    }
}

fn line_table<T, const SIDE: usize>(entry: impl Fn([u8; SIDE]) -> T) -> Box<[T; LINES]> {
    let ranks = |line: usize| std::array::from_fn(|cell| (line >> (4 * cell)) as u8 & 15);
    let entries: Box<[T]> = (0..LINES).map(|line| entry(ranks(line))).collect();
    entries.try_into().unwrap_or_else(|_| unreachable!("there is an entry for each line"))
}

/// Swaps the bits of `mask` with those `distance` above them.
#[inline]
fn swap(cells: u64, mask: u64, distance: u32) -> u64 {
    let differing = (cells ^ cells >> distance) & mask;
    cells ^ differing ^ differing << distance
}

impl<const SIDE: usize> Packed<SIDE> {
    /// The lowest bit of every cell.
    const CELL_BITS: u64 = 0x1111_1111_1111_1111 >> (64 - 4 * SIDE * SIDE);

    pub(super) fn new() -> Self {
        Self { tables: &TABLES[SIDE - 3], general: AnySize::new(SIDE, SIDE, Merging::Double) }
    }

    #[inline(always)]
    fn row(cells: u64, row: usize) -> usize {
        (cells >> (4 * SIDE * row)) as usize & ((1 << (4 * SIDE)) - 1)
    }

    #[inline(always)]
    fn transpose(cells: u64) -> u64 {
        match SIDE {
            3 => swap(swap(cells, 0x000_f00_0f0, 8), 0xf00, 16),
            _ => swap(swap(cells, 0x0000_f0f0_0000_f0f0, 12), 0x0000_0000_ff00_ff00, 24),
        }
    }

    /// Whether the tables suffice: no tile is above 32768, and no two could make one.
    #[inline(always)]
    fn fits_tables(board: &Nibbles) -> bool {
        let pairs = board.low & board.low >> 2;
        let largest = pairs & pairs >> 1 & Self::CELL_BITS;
        board.high | largest & largest.wrapping_sub(1) == 0
    }

    /// The lowest bit of each cell of `cells` that holds 0.
    #[inline(always)]
    fn zeros(cells: u64) -> u64 {
        let pairs = cells | cells >> 2;
        !(pairs | pairs >> 1) & Self::CELL_BITS
    }

    fn unpack(&self, board: &Nibbles) -> Ranks {
        let place = |ranks, cell| self.general.place(&ranks, cell, self.rank(board, cell));
        (0..SIDE * SIDE).fold(AnySize::EMPTY, place)
    }

    #[cold]
    fn slide_large(&self, board: &Nibbles, direction: Action) -> (Nibbles, f64) {
        let (slid, score) = self.general.slide(&self.unpack(board), direction);
        let place = |packed, cell: usize| self.place(&packed, cell, slid.0[cell]);
        ((0..SIDE * SIDE).fold(Self::EMPTY, place), score)
    }

    #[inline(always)]
    fn slide_small(&self, board: &Nibbles, direction: Action) -> (Nibbles, f64) {
        let is_across = direction == LEFT || direction == RIGHT;
        let turn = |cells: u64| if is_across { cells } else { Self::transpose(cells) };
        let lines = turn(board.low);
        let mut slid = 0;
        let mut score = 0;
        for row in 0..SIDE {
            let slides = self.tables.slides[Self::row(lines, row)];
            let is_toward_first = direction == UP || direction == LEFT;
            let line = if is_toward_first { slides.toward_first } else { slides.toward_last };
            slid |= u64::from(line) << (4 * SIDE * row);
            score += slides.score;
        }
        (Nibbles { low: turn(slid), high: 0 }, score.into())
    }
}

impl<const SIDE: usize> Geometry for Packed<SIDE> {
    type Board = Nibbles;
    type Key = [u64; 2];

    const EMPTY: Nibbles = Nibbles { low: 0, high: 0 };

    #[inline]
    fn size(&self) -> (usize, usize) {
        (SIDE, SIDE)
    }

    #[inline]
    fn merging(&self) -> Merging {
        Merging::Double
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
    fn empty_count(&self, board: &Nibbles) -> u32 {
        Self::zeros(board.low | board.high).count_ones()
    }

    #[inline]
    fn empty_cell(&self, board: &Nibbles, number: u32) -> usize {
        // A product counts, in each cell, the empty cells before it. No branch can mispredict.
        let empty = Self::zeros(board.low | board.high);
        let before = (empty << 4).wrapping_mul(Self::CELL_BITS);
        let matching = Self::zeros(before ^ (u64::from(number) * Self::CELL_BITS));
        (matching & empty).trailing_zeros() as usize / 4
    }

    #[inline(always)]
    fn slide(&self, board: &Nibbles, direction: Action) -> (Nibbles, f64) {
        if Self::fits_tables(board) {
            self.slide_small(board, direction)
        } else {
            self.slide_large(board, direction)
        }
    }

    // Written out, so that each direction is a constant and opposite slides share their look-ups.
    #[inline(always)]
    fn slides(&self, board: &Nibbles) -> [(Nibbles, f64); 4] {
        if !Self::fits_tables(board) {
            return [0, 1, 2, 3].map(|direction| self.slide_large(board, direction));
        }
        [
            self.slide_small(board, 0),
            self.slide_small(board, 1),
            self.slide_small(board, 2),
            self.slide_small(board, 3),
        ]
    }

    #[inline(always)]
    fn capped_ranks(&self, board: &Nibbles, _: u8, cells: &mut [u8]) {
        const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let capped = board.low | (board.high * 15);
        let halves = [capped, capped >> 4].map(|cells| (cells & LOW_NIBBLES).to_le_bytes());
        let ranks = interleave(halves[0], halves[1]);
        cells[..SIDE * SIDE].copy_from_slice(&ranks[..SIDE * SIDE]);
    }

    #[inline]
    fn evaluate(&self, board: &Nibbles) -> f64 {
        if board.high != 0 {
            return self.general.evaluate(&self.unpack(board));
        }
        let sum = |cells| {
            (0..SIDE).map(|row| self.tables.evaluations[Self::row(cells, row)]).sum::<f32>()
        };
        (sum(board.low) + sum(Self::transpose(board.low))).into()
    }

    #[inline]
    fn key(&self, board: &Nibbles) -> [u64; 2] {
        [board.low, board.high]
    }

    #[inline]
    fn least_image(&self, board: &Nibbles) -> u64 {
        if SIDE != 3 {
            return self.general.least_image(&self.unpack(board));
        }
        let least_mirroring = |cells: u64| {
            let mirrored = swap(cells, 0x00f_00f_00f, 8);
            cells.min(mirrored).min(swap(cells, 0xfff, 24)).min(swap(mirrored, 0xfff, 24))
        };
        least_mirroring(board.low).min(least_mirroring(Self::transpose(board.low)))
    }
}
