//! k in a row: tic-tac-toe, Connect Four and gomoku are one game, with a size, a length and gravity.
//!
//! Bits run up each column, with a spare one above it so that no line wraps round.

mod cells;
mod lines;

use super::bits::{Bits, below};
use super::draw::{self, Naming};
use super::notation;
use super::rules::{Game, Side, Turn, squashed};
use super::scenes;
use crate::base::canvas::Canvas;
use crate::base::error::{Error, Result};
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use crate::env::rules::Action;
use lines::{Lines, MAX_LENGTH};

pub(crate) const KEYS: &[Key] = &[
    Key::new("size", "width x height, up to 19x19"),
    Key::new("length", "how many in a row win, from 2 to 10"),
    Key::new("gravity", "whether a stone falls to the bottom of its column"),
];

const MAX_SIDE: usize = 19;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    size: (usize, usize),
    length: usize,
    gravity: bool,
}

impl Shape {
    pub const TICTACTOE: Self = Self { size: (3, 3), length: 3, gravity: false };
    pub const CONNECT_FOUR: Self = Self { size: (7, 6), length: 4, gravity: true };
    pub const GOMOKU: Self = Self { size: (15, 15), length: 5, gravity: false };

    /// What `settings` leaves out stays as in this shape.
    pub fn changed_by(self, settings: &mut Settings) -> Result<Self> {
        let size = settings.size("size", self.size, 2..=MAX_SIDE)?;
        let length = settings.count("length", self.length as u64, 2..=MAX_LENGTH as u64)? as usize;
        if length > size.0.max(size.1) {
            let complaint =
                format!("is {length}, and no such line fits a board of {}x{}", size.0, size.1);
            return Err(settings
                .error("length", complaint)
                .fix("lower it, or use a larger `size`"));
        }
        Ok(Self { size, length, gravity: settings.flag("gravity", self.gravity)? })
    }

    pub fn fits<B: Bits>(self) -> bool {
        self.size.0 * (self.size.1 + 1) <= B::CAPACITY
    }

    /// Enough random moves for variety, and too few to decide the game.
    pub fn openings(self) -> u64 {
        match self.cells() {
            ..=16 => 1,
            42.. if self.gravity => 4,
            _ => 2,
        }
    }

    fn cells(self) -> usize {
        self.size.0 * self.size.1
    }

    fn bit(self, column: usize, row: usize) -> usize {
        column * (self.size.1 + 1) + row
    }

    fn naming(self) -> Naming {
        match self.cells() {
            _ if self.gravity => Naming::Columns,
            ..=9 => Naming::Numbers,
            _ => Naming::Coordinates,
        }
    }

    /// The column, and the row from the bottom, of a cell that is counted row by row from the top.
    fn place(self, cell: usize) -> (usize, usize) {
        (cell % self.size.0, self.size.1 - 1 - cell / self.size.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stones<B> {
    /// Those of `side`, which is next to move.
    mover: B,
    waiter: B,
    side: Side,
    is_won: bool,
}

impl<B: Bits> Stones<B> {
    #[inline(always)]
    fn of(&self, side: Side) -> B {
        if side == self.side { self.mover } else { self.waiter }
    }

    fn owner(&self, bit: usize) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.of(side).has(bit))
    }
}

pub(crate) struct InARow<B> {
    shape: Shape,
    lines: Lines,
    board: B,
    bottom: B,
    /// By action, the cells that it may fill.
    targets: Vec<B>,
    /// By bit, the cell's number.
    cell_at: Vec<u16>,
    /// By bit, how many winning lines pass through the cell.
    lines_through: Vec<i32>,
}

impl<B: Bits> InARow<B> {
    pub fn new(shape: Shape) -> Self {
        let (width, height) = shape.size;
        let mut cell_at = vec![0; B::CAPACITY];
        let bits: Vec<usize> = (0..shape.cells())
            .map(|cell| shape.place(cell))
            .map(|(x, y)| shape.bit(x, y))
            .collect();
        bits.iter().enumerate().for_each(|(cell, &bit)| cell_at[bit] = cell as u16);
        let column = |column| B::of((0..height).map(|row| shape.bit(column, row)));
        let targets = if shape.gravity {
            (0..width).map(column).collect()
        } else {
            bits.iter().copied().map(B::only).collect()
        };
        let board = B::of(bits);
        let lines = Lines::new(height, shape.length);
        let bottom = B::of((0..width).map(|column| shape.bit(column, 0)));
        Self {
            shape,
            lines,
            board,
            bottom,
            targets,
            cell_at,
            lines_through: lines.count_through(board),
        }
    }

    #[inline(always)]
    fn empty(&self, stones: &Stones<B>) -> B {
        self.board ^ stones.mover ^ stones.waiter
    }

    #[inline(always)]
    fn playable(&self, stones: &Stones<B>) -> B {
        let supported = (stones.mover | stones.waiter).up(1) | self.bottom;
        self.empty(stones) & if self.shape.gravity { supported } else { self.board }
    }

    #[inline(always)]
    fn place(&self, stones: &Stones<B>, bit: usize) -> Stones<B> {
        let waiter = stones.mover | B::only(bit);
        let is_won = self.lines.has_line_through(waiter, bit);
        Stones { mover: stones.waiter, waiter, side: stones.side.other(), is_won }
    }

    #[inline(always)]
    fn landing(&self, stones: &Stones<B>, action: Action) -> usize {
        (self.empty(stones) & self.targets[action]).first()
    }
}

impl<B: Bits> Game for InARow<B> {
    type Position = Stones<B>;

    #[inline]
    fn action_count(&self) -> usize {
        self.targets.len()
    }

    fn action_name(&self, action: Action) -> String {
        let (column, row) = self.shape.place(action);
        self.shape.naming().name(self.shape.size, column, row)
    }

    fn start(&self, _: &mut Rng) -> Stones<B> {
        Stones { mover: B::NONE, waiter: B::NONE, side: Side::First, is_won: false }
    }

    #[inline(always)]
    fn turn(&self, stones: &Stones<B>) -> Turn {
        if stones.is_won {
            Turn::Won(stones.side.other())
        } else if self.empty(stones).any() {
            Turn::Of(stones.side)
        } else {
            Turn::Drawn
        }
    }

    #[inline(always)]
    fn each_action(&self, stones: &Stones<B>, mut visit: impl FnMut(Action)) {
        let empty = self.empty(stones);
        for (action, &cells) in self.targets.iter().enumerate() {
            if (empty & cells).any() {
                visit(action);
            }
        }
    }

    #[inline(always)]
    fn play(&self, stones: &Stones<B>, action: Action) -> Stones<B> {
        self.place(stones, self.landing(stones, action))
    }

    fn write_position(&self, stones: &Stones<B>) -> String {
        notation::write_grid(self.shape.size, |column, row| {
            stones.owner(self.shape.bit(column, row))
        })
    }

    fn read_position(&self, text: &str) -> Result<Stones<B>> {
        let pieces = notation::read_grid(text, self.shape.size)?;
        let [first, second] = Side::BOTH.map(|side| {
            B::of(
                pieces
                    .iter()
                    .filter(|piece| piece.2 == side)
                    .map(|&(column, row, _)| self.shape.bit(column, row)),
            )
        });
        let (mover, waiter, side) = match first.count().checked_sub(second.count()) {
            Some(0) => (first, second, Side::First),
            Some(1) => (second, first, Side::Second),
            _ => {
                return Err(Error::input(
                    "x begins, so it must have as many stones as o, or one more",
                ));
            }
        };
        let all = mover | waiter;
        if self.shape.gravity && (all & !(all.up(1) | self.bottom)).any() {
            return Err(Error::input("a stone hangs in the air"));
        }
        if self.lines.has_line(mover) {
            return Err(Error::input("a move was made after the game was won"));
        }
        Ok(Stones { mover, waiter, side, is_won: self.lines.has_line(waiter) })
    }

    fn draw(&self, stones: &Stones<B>) -> Canvas {
        let Shape { size, length, .. } = self.shape;
        let naming = self.shape.naming();
        let owner = |column, row| stones.owner(self.shape.bit(column, row));
        draw::board(size, naming, owner).with_scene(scenes::in_a_row(size, naming, length, &owner))
    }

    #[inline(always)]
    fn evaluate(&self, stones: &Stones<B>) -> f64 {
        let potential =
            |side| self.lines.potential(stones.of(side), self.board ^ stones.of(side.other()));
        squashed(
            potential(Side::First) - potential(Side::Second),
            f64::from(2 << (2 * self.shape.length - 2)),
        )
    }

    #[inline(always)]
    fn urgency(&self, stones: &Stones<B>, action: Action) -> i32 {
        let bit = self.landing(stones, action);
        let force = if self.shape.gravity {
            (self.lines.completions(stones.mover | B::only(bit)) & self.empty(stones)).count()
                as i32
        } else {
            self.lines.contact(stones.mover, bit) + self.lines.contact(stones.waiter, bit)
        };
        64 * force + self.lines_through[bit]
    }

    fn is_small(&self, stones: &Stones<B>) -> bool {
        self.empty(stones).count() <= if self.shape.gravity { 38 } else { 21 }
    }

    #[inline(always)]
    fn can_win(&self, stones: &Stones<B>) -> bool {
        (self.lines.completions(stones.mover) & self.playable(stones)).any()
    }

    #[inline(always)]
    fn playout(&self, stones: &Stones<B>, rng: &mut Rng) -> Turn {
        let mut stones = *stones;
        while self.turn(&stones).mover().is_some() {
            // Drawing again is quicker than counting the moves.
            let free =
                self.empty(&stones) & self.targets[below(self.targets.len() as u32, rng) as usize];
            if free.any() {
                stones = self.place(&stones, free.first());
            }
        }
        self.turn(&stones)
    }
}

#[cfg(test)]
mod tests;
