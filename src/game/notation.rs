//! Moves and positions as people type them.

use super::rules::{Game, Side, actions};
use crate::base::error::{Error, Result};
use crate::env::rules::Action;

const MAX_LISTED_MOVES: usize = 24;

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

/// Reads a position in either case. An error shows `example`.
pub(crate) fn read_position<G: Game>(
    game: &G,
    text: &str,
    example: &G::Position,
) -> Result<G::Position> {
    game.read_position(text.trim())
        .or_else(|_| game.read_position(&text.trim().to_lowercase()))
        .map_err(|error| error.fix(format!("write it as in {}", game.write_position(example))))
}

/// A move's name without what people may leave out or vary: `A2xB3` is `a2-b3`.
pub(crate) fn folded(name: &str) -> String {
    let letters: Vec<char> = name.to_lowercase().chars().filter(|&letter| letter != ' ').collect();
    let joins_squares = |at: usize| {
        matches!(letters.get(at.wrapping_sub(1)..at + 2), Some(['0'..='9', '-' | 'x', 'a'..='w']))
    };
    (0..letters.len()).filter(|&at| !joins_squares(at)).map(|at| letters[at]).collect()
}

/// Says which moves could be played.
pub(crate) fn legal_moves_are(names: &[String]) -> String {
    match names.len() {
        0 => "the game is over".to_owned(),
        1..=MAX_LISTED_MOVES => format!("legal moves: {}", names.join(" ")),
        count => format!(
            "legal moves: {} and {} more",
            names[..MAX_LISTED_MOVES].join(" "),
            count - MAX_LISTED_MOVES
        ),
    }
}

/// Plays a list of moves. They may be run together, as in `4453`; the longest name is read first.
pub(crate) fn play_moves<G: Game>(
    game: &G,
    mut position: G::Position,
    list: &str,
) -> Result<G::Position> {
    let names: Vec<String> =
        (0..game.action_count()).map(|action| folded(&game.action_name(action))).collect();
    let mut played = 0;
    for word in list.split(|c: char| c.is_whitespace() || ",;./".contains(c)).map(folded) {
        let mut rest = word.as_str();
        while !rest.is_empty() {
            let legal = actions(game, &position);
            let longest = |among: &mut dyn Iterator<Item = Action>| {
                among
                    .filter(|&action| rest.starts_with(&names[action]))
                    .max_by_key(|&action| names[action].len())
            };
            // In `a1b1`, a placing must not be taken for the slide of that name; but where `h10`
            // is taken, it must not be read as `h1`.
            let ends_well = |&action: &Action| {
                let after = &rest[names[action].len()..];
                after.is_empty() || names.iter().any(|name| after.starts_with(name))
            };
            played += 1;
            let Some(action) = longest(&mut legal.iter().copied()).filter(ends_well) else {
                let typed = longest(&mut (0..names.len()))
                    .filter(ends_well)
                    .map_or(rest.to_owned(), |action| game.action_name(action));
                let legal: Vec<String> =
                    legal.into_iter().map(|action| game.action_name(action)).collect();
                return Err(Error::input(format!("move {played}, `{typed}`, is not legal"))
                    .fix(legal_moves_are(&legal)));
            };
            (position, rest) = (game.play(&position, action), &rest[names[action].len()..]);
        }
    }
    Ok(position)
}
