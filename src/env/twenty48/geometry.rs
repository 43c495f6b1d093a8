//! How a board of some size is stored and slid. The rules are written once, over this.

use std::fmt::Debug;
use std::hash::Hash;

use super::line::Merging;
use crate::env::rules::Action;

/// Cells are numbered row by row, and hold a rank: 0 when empty, and 1 for the smallest tile.
pub trait Geometry: Send + Sync + 'static {
    type Board: Copy + Debug + Eq + Hash + Send + Sync;
    type Key: Copy + Ord + Hash + Send + Sync + AsRef<[u64]> + for<'a> TryFrom<&'a [u64]>;

    const EMPTY: Self::Board;

    /// The width and the height.
    fn size(&self) -> (usize, usize);

    fn merging(&self) -> Merging;

    fn rank(&self, board: &Self::Board, cell: usize) -> u8;

    /// Puts a tile on an empty cell.
    fn place(&self, board: &Self::Board, cell: usize, rank: u8) -> Self::Board;

    fn empty_count(&self, board: &Self::Board) -> u32;

    /// The empty cell that has `number` empty cells before it.
    fn empty_cell(&self, board: &Self::Board, number: u32) -> usize;

    /// The board after a slide, and the score of its merges.
    fn slide(&self, board: &Self::Board, direction: Action) -> (Self::Board, f64);

    #[inline]
    fn slides(&self, board: &Self::Board) -> [(Self::Board, f64); 4] {
        [0, 1, 2, 3].map(|direction| self.slide(board, direction))
    }

    /// Writes every rank, none above `cap`.
    fn capped_ranks(&self, board: &Self::Board, cap: u8, cells: &mut [u8]);

    /// The sum of the lines' evaluations, over all rows and columns.
    fn evaluate(&self, board: &Self::Board) -> f64;

    /// Equal for equal boards alone.
    fn key(&self, board: &Self::Board) -> Self::Key;

    /// The least of a small board's turned and mirrored forms, at four bits to a cell.
    fn least_image(&self, board: &Self::Board) -> u64;
}
