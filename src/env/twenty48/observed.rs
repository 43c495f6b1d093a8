//! The board for other programs: ranks in an array, and tiles in a line of text.

use super::{Geometry, Twenty48};
use crate::base::error::{Error, Result};
use crate::env::observed::{Observed, Space};

impl<G: Geometry> Observed for Twenty48<G> {
    fn space(&self) -> Space {
        let (width, height) = self.size();
        Space::grid(height, width, self.top_rank() as i32)
    }

    fn observe(&self, board: &G::Board, values: &mut [i32]) {
        values.iter_mut().zip(self.ranks(board)).for_each(|(value, rank)| *value = rank.into());
    }

    fn state_of(&self, ranks: &[i32]) -> Option<G::Board> {
        let place = |board, (cell, &rank)| self.geometry.place(&board, cell, rank as u8);
        Some(ranks.iter().enumerate().fold(G::EMPTY, place))
    }

    /// As in the tournament: commas between tiles, and semicolons between rows.
    fn write_position(&self, board: &G::Board) -> String {
        let row = |tiles: &[u64]| tiles.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
        self.tiles(board).chunks(self.size().0).map(row).collect::<Vec<_>>().join(";")
    }

    fn read_position(&self, text: &str) -> Result<G::Board> {
        let (width, height) = self.size();
        let rows: Vec<Vec<&str>> = text
            .trim()
            .trim_end_matches(';')
            .split(';')
            .map(|row| row.split(',').collect())
            .collect();
        let refusal = |cause: String| Error::input(cause).fix("write each row as in `0,2,0,4;`");
        if rows.len() != height || rows.iter().any(|row| row.len() != width) {
            return Err(refusal(format!("the board needs {height} rows of {width} tiles")));
        }
        let mut board = G::EMPTY;
        for (cell, tile) in rows.concat().into_iter().enumerate() {
            let is_it = |&rank: &u8| tile.trim().parse() == Ok(self.geometry.merging().tile(rank));
            let rank = (0..=self.top_rank() as u8)
                .find(is_it)
                .ok_or_else(|| refusal(format!("`{}` is not a tile", tile.trim())))?;
            board = self.geometry.place(&board, cell, rank);
        }
        Ok(board)
    }
}
