//! Moves and positions as people type them.

use super::rules::{Game, Side};
use crate::base::error::{Error, Result};

/// What may stand between a move's two squares, besides `x`.
pub(super) const JOINS: &str = "-–—>→*:×";

/// How each side is written in a position.
pub(super) fn letter(side: Side) -> char {
    if side == Side::First { 'x' } else { 'o' }
}

pub(super) fn read_side(text: &str) -> Result<Side> {
    let is_named = |side: &Side| text.chars().eq([letter(*side)]);
    Side::BOTH
        .into_iter()
        .find(is_named)
        .ok_or_else(|| Error::input(format!("`{text}` is not a side: x or o")))
}

/// A column's letter and a row's number, both counted from 0.
pub(super) fn square_name(column: usize, row: usize) -> String {
    format!("{}{}", char::from(b'a' + column as u8), row + 1)
}

/// Rows from the top, joined by `/`. `owner` takes a column, and a row counted from the bottom.
pub(super) fn write_grid(
    (width, height): (usize, usize),
    owner: impl Fn(usize, usize) -> Option<Side>,
) -> String {
    let row =
        |row| (0..width).map(|column| owner(column, row).map_or('.', letter)).collect::<String>();
    (0..height).rev().map(row).collect::<Vec<_>>().join("/")
}

/// The pieces of such a grid: the column, the row from the bottom, and the owner of each.
pub(super) fn read_grid(
    text: &str,
    (width, height): (usize, usize),
) -> Result<Vec<(usize, usize, Side)>> {
    let rows: Vec<&str> = text.rsplit('/').collect();
    if rows.len() != height || rows.iter().any(|row| row.chars().count() != width) {
        return Err(Error::input(format!("the board needs {height} rows of {width} squares")));
    }
    let mut pieces = Vec::new();
    for (row, squares) in rows.iter().enumerate() {
        for (column, square) in squares.chars().enumerate().filter(|&(_, square)| square != '.') {
            pieces.push((column, row, read_side(&square.to_string())?));
        }
    }
    Ok(pieces)
}

/// The parts of a position, which colons divide.
pub(super) fn fields<const N: usize>(text: &str) -> Result<[&str; N]> {
    let fields: Vec<&str> = text.split(':').collect();
    fields
        .try_into()
        .map_err(|_| Error::input(format!("a position has {N} parts, with colons between them")))
}

/// Reads a position in either case, or with a row on each line. An error shows `example`.
pub(crate) fn read_position<G: Game>(
    game: &G,
    text: &str,
    example: &G::Position,
) -> Result<G::Position> {
    let rows: Vec<String> =
        text.trim().lines().map(|row| row.split_whitespace().collect()).collect();
    game.read_position(text.trim())
        .or_else(|_| game.read_position(&rows.join("/").replace("/:", ":").to_lowercase()))
        .map_err(|error| error.fix(format!("write it as in {}", game.write_position(example))))
}

/// A move's name without what people may leave out or vary: `A2xB3` and `a2*b3` are `a2-b3`.
pub(crate) fn folded(name: &str) -> String {
    let letters: Vec<char> = name.to_lowercase().chars().filter(|&letter| letter != ' ').collect();
    let joins_squares = |at: usize| match letters.get(at.wrapping_sub(1)..at + 2) {
        Some(&['0'..='9', join, 'a'..='w']) => join == 'x' || JOINS.contains(join),
        _ => false,
    };
    (0..letters.len()).filter(|&at| !joins_squares(at)).map(|at| letters[at]).collect()
}
