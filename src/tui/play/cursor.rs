//! Picking a move on a board, square by square. A move's name is its squares, joined by `-`.

use crate::base::canvas::{Canvas, Square};
use crate::env::grid::{DOWN, RIGHT, UP};
use crate::env::rules::Action;

#[derive(Default)]
pub(super) struct Cursor {
    /// The square that the arrows are on.
    pub at: String,
    /// The first square of a move that has two.
    pub picked: Option<String>,
    /// Digits that begin a square's name.
    typed: String,
}

/// A legal move, and its squares.
pub(super) type Choice = (Action, Vec<String>);

/// In half characters across, and quarter rows down, so that equal numbers look about equally far.
fn centre(square: &Square) -> (isize, isize) {
    (
        (square.columns.start + square.columns.end) as isize,
        2 * (square.rows.start + square.rows.end) as isize,
    )
}

impl Cursor {
    /// The squares that can be picked now.
    pub fn open<'c>(&self, choices: &'c [Choice]) -> Vec<&'c str> {
        let next = |(_, squares): &'c Choice| match &self.picked {
            Some(picked) => squares.get(1).filter(|_| squares[0] == *picked),
            None => squares.first(),
        };
        choices.iter().filter_map(next).map(String::as_str).collect()
    }

    /// Moves to the nearest square that can be picked, unless it is on one.
    pub fn settle(&mut self, board: &Canvas, choices: &[Choice]) {
        let open = self.open(choices);
        let middle = (board.width() as isize, 2 * board.height() as isize);
        let (x, y) = board.square(&self.at).map_or(middle, centre);
        let candidates = board.squares.iter().filter(|square| open.contains(&&*square.name));
        let nearest = candidates
            .min_by_key(|square| (centre(square).0 - x).pow(2) + (centre(square).1 - y).pow(2));
        if let Some(square) = nearest {
            self.at.clone_from(&square.name);
        }
    }

    /// Moves to the nearest square that way.
    pub fn shift(&mut self, board: &Canvas, direction: usize) {
        let Some((x, y)) = board.square(&self.at).map(centre) else { return };
        let cost = |square: &Square| {
            let (right, down) = (centre(square).0 - x, centre(square).1 - y);
            let (ahead, aside) = match direction {
                UP => (-down, right),
                DOWN => (down, right),
                RIGHT => (right, down),
                _ => (-right, down),
            };
            (ahead > 0).then_some(ahead + 2 * aside.abs())
        };
        let nearest = board
            .squares
            .iter()
            .filter_map(|square| Some((cost(square)?, square)))
            .min_by_key(|found| found.0);
        if let Some((_, square)) = nearest {
            self.at.clone_from(&square.name);
        }
    }

    /// Moves to the next square that can be picked.
    pub fn cycle(&mut self, board: &Canvas, choices: &[Choice]) {
        let open = self.open(choices);
        let names = board.squares.iter().map(|square| &square.name);
        let after = names.clone().skip_while(|&name| *name != self.at).skip(1);
        self.at = after
            .chain(names)
            .find(|name| open.contains(&name.as_str()))
            .unwrap_or(&self.at)
            .clone();
    }

    /// Adds a digit, and says whether the digits now name a square, to which it has moved.
    /// `None` if they begin none that can be picked.
    pub fn type_digit(&mut self, digit: char, choices: &[Choice]) -> Option<bool> {
        self.typed.push(digit);
        let begun: Vec<&str> =
            self.open(choices).into_iter().filter(|name| name.starts_with(&self.typed)).collect();
        if begun.contains(&&*self.typed) {
            self.at.clone_from(&self.typed);
        }
        let is_whole = begun == [&*self.typed];
        if is_whole || begun.is_empty() {
            self.typed.clear();
        }
        (!begun.is_empty()).then_some(is_whole)
    }

    /// Picks the square that it is on. `Err` if no move goes by it, and `Ok(None)` if half of one does.
    pub fn pick(&mut self, choices: &[Choice]) -> Result<Option<Action>, ()> {
        self.typed.clear();
        let picked = self.picked.take();
        let squares: Vec<&String> = picked.iter().chain([&self.at]).collect();
        if let Some((action, _)) =
            choices.iter().find(|choice| choice.1.iter().eq(squares.iter().copied()))
        {
            return Ok(Some(*action));
        }
        match picked {
            Some(picked) if picked == self.at => {}
            _ if choices.iter().any(|choice| choice.1[0] == self.at) => {
                self.picked = Some(self.at.clone())
            }
            picked => {
                self.picked = picked;
                return Err(());
            }
        }
        Ok(None)
    }
}
