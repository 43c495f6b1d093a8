//! Ultimate tic-tac-toe: nine small boards, where the cell that is played names the next board.
//!
//! Boards and cells are both numbered row by row. A move is written as its board and its cell: `53`.

mod cells;
mod scene;

use super::bits::{Bits, below};
use super::draw::{self, FAINT, LIGHT, SHADED};
use super::notation;
use super::rules::{Game, Side, Turn, squashed};
use crate::base::canvas::{Canvas, Style};
use crate::base::error::{Error, Result};
use crate::base::seed::Rng;
use crate::env::rules::Action;

const FULL: u16 = 0o777;
const LINES: [u16; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];
/// How many lines pass through each cell.
const LINES_THROUGH: [i32; 9] = [3, 2, 3, 2, 4, 2, 3, 2, 3];

/// By set of cells, those that would complete a line with them. All do, if it has one already.
static COMPLETIONS: [u16; 512] = {
    let mut table = [0; 512];
    let mut index = 0;
    while index < 512 * 8 {
        let missing = LINES[index % 8] & !(index / 8) as u16;
        table[index / 8] |= match missing.count_ones() {
            0 => u16::MAX,
            1 => missing,
            _ => 0,
        };
        index += 1;
    }
    table
};

#[inline(always)]
fn completions(cells: u16) -> u16 {
    COMPLETIONS[usize::from(cells & FULL)]
}

#[inline(always)]
fn has_line(cells: u16) -> bool {
    completions(cells) == u16::MAX
}

#[inline(always)]
fn members(cells: u16) -> impl Iterator<Item = usize> {
    u64::from(cells).members()
}

/// The board and the cell at a column, and a row from the top, of the whole grid.
fn split(column: usize, row: usize) -> (usize, usize) {
    (row / 3 * 3 + column / 3, row % 3 * 3 + column % 3)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Boards {
    /// By side and board.
    marks: [[u16; 9]; 2],
    /// By side, the boards that it has won.
    won: [u16; 2],
    /// The boards that are won or full.
    closed: u16,
    /// The boards in which `side` may play.
    allowed: u16,
    side: Side,
}

impl Boards {
    #[inline(always)]
    fn empty(&self, board: usize) -> u16 {
        FULL ^ self.marks[0][board] ^ self.marks[1][board]
    }

    fn owner(&self, (board, cell): (usize, usize)) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.marks[side as usize][board] >> cell & 1 == 1)
    }

    #[inline(always)]
    fn mark(&mut self, board: usize, cell: usize) {
        let side = self.side as usize;
        self.marks[side][board] |= 1 << cell;
        let is_won = has_line(self.marks[side][board]);
        self.won[side] |= u16::from(is_won) << board;
        self.closed |= u16::from(is_won | (self.empty(board) == 0)) << board;
        self.allowed = if self.closed >> cell & 1 == 1 { FULL ^ self.closed } else { 1 << cell };
        self.side = self.side.other();
    }

    #[inline(always)]
    fn points(&self, side: Side) -> i32 {
        let own = side as usize;
        let open = FULL ^ self.closed;
        let within = |board: usize| {
            let threats = (completions(self.marks[own][board]) & self.empty(board)).count_ones();
            (4 * threats.min(2) as i32 + i32::from(self.marks[own][board] >> 4 & 1))
                * LINES_THROUGH[board]
        };
        members(self.won[own]).map(|board| 25 * LINES_THROUGH[board]).sum::<i32>()
            + 80 * (completions(self.won[own]) & open).count_ones() as i32
            + members(open).map(within).sum::<i32>()
            + if self.side == side && self.allowed == open { 20 } else { 0 }
    }
}

pub(crate) struct Ultimate;

impl Game for Ultimate {
    type Position = Boards;

    #[inline]
    fn action_count(&self) -> usize {
        81
    }

    fn action_name(&self, action: Action) -> String {
        format!("{}{}", action / 9 + 1, action % 9 + 1)
    }

    fn start(&self, _: &mut Rng) -> Boards {
        Boards { marks: [[0; 9]; 2], won: [0; 2], closed: 0, allowed: FULL, side: Side::First }
    }

    #[inline(always)]
    fn turn(&self, boards: &Boards) -> Turn {
        match boards.side.other() {
            last if has_line(boards.won[last as usize]) => Turn::Won(last),
            _ if boards.allowed == 0 => Turn::Drawn,
            _ => Turn::Of(boards.side),
        }
    }

    #[inline(always)]
    fn each_action(&self, boards: &Boards, mut visit: impl FnMut(Action)) {
        for board in members(boards.allowed) {
            for cell in members(boards.empty(board)) {
                visit(9 * board + cell);
            }
        }
    }

    #[inline(always)]
    fn play(&self, boards: &Boards, action: Action) -> Boards {
        let mut after = *boards;
        after.mark(action / 9, action % 9);
        after
    }

    /// The grid, and the board to play in: 0 for any that is open.
    fn write_position(&self, boards: &Boards) -> String {
        let grid = notation::write_grid((9, 9), |column, row| boards.owner(split(column, 8 - row)));
        let is_free = boards.allowed == FULL ^ boards.closed;
        format!("{grid}:{}", if is_free { 0 } else { boards.allowed.trailing_zeros() + 1 })
    }

    fn read_position(&self, text: &str) -> Result<Boards> {
        let [grid, next] = notation::fields(text)?;
        let mut marks = [[0; 9]; 2];
        let mut lead = 0;
        for (column, row, side) in notation::read_grid(grid, (9, 9))? {
            let (board, cell) = split(column, 8 - row);
            marks[side as usize][board] |= 1 << cell;
            lead += side.sign() as i32;
        }
        let boards_where =
            |holds: &dyn Fn(usize) -> bool| u64::of((0..9).filter(|&board| holds(board))) as u16;
        let won = marks.map(|marks| boards_where(&|board| has_line(marks[board])));
        let closed =
            won[0] | won[1] | boards_where(&|board| marks[0][board] | marks[1][board] == FULL);
        let side = *Side::BOTH.get(lead as usize).ok_or_else(|| {
            Error::input("x begins, so it must have as many marks as o, or one more")
        })?;
        if won[0] & won[1] != 0 || has_line(won[side as usize]) {
            return Err(Error::input("a move was made after a board or the game was won"));
        }
        let allowed = match next.parse::<u8>() {
            Ok(0) => FULL ^ closed,
            Ok(board @ 1..=9) if closed >> (board - 1) & 1 == 0 => 1 << (board - 1),
            _ => {
                return Err(Error::input(format!(
                    "`{next}` is neither an open board nor 0, for any"
                )));
            }
        };
        Ok(Boards { marks, won, closed, allowed, side })
    }

    fn draw(&self, boards: &Boards) -> Canvas {
        let mut canvas = Canvas::new(40, 11);
        let is_running = self.turn(boards).mover().is_some();
        for (column, row) in (0..9).flat_map(|column| (0..9).map(move |row| (column, row))) {
            let (board, cell) = split(column, row);
            let x = 4 * column + 2 * (column / 3);
            let y = row + row / 3;
            let name = self.action_name(9 * board + cell);
            let is_allowed = is_running && boards.allowed >> board & 1 == 1;
            let winner =
                Side::BOTH.into_iter().find(|&side| boards.won[side as usize] >> board & 1 == 1);
            let open = Style::new(FAINT, if is_allowed { LIGHT } else { SHADED });
            let ground = winner.map_or(open, draw::piece_style);
            canvas.write(
                x,
                y,
                &if is_allowed { format!(" {name} ") } else { " .  ".to_owned() },
                ground,
            );
            // A won board is filled, so that it shows without colour.
            winner
                .or(boards.owner((board, cell)))
                .into_iter()
                .for_each(|side| draw::piece(&mut canvas, x + 1, y, side));
            canvas.name_square(&name, x, y, 4, 1);
        }
        canvas.with_scene(scene::draw(boards, is_running))
    }

    #[inline(always)]
    fn evaluate(&self, boards: &Boards) -> f64 {
        squashed(boards.points(Side::First) - boards.points(Side::Second), 150.0)
    }

    #[inline(always)]
    fn gain(&self, boards: &Boards, action: Action) -> i32 {
        (completions(boards.marks[boards.side as usize][action / 9]) >> (action % 9) & 1).into()
    }

    /// Winning a board comes first, and giving the other a free choice last.
    #[inline(always)]
    fn urgency(&self, boards: &Boards, action: Action) -> i32 {
        2 * self.gain(boards, action) - i32::from(boards.closed >> (action % 9) & 1)
    }

    fn is_small(&self, boards: &Boards) -> bool {
        members(FULL ^ boards.closed).map(|board| boards.empty(board).count_ones()).sum::<u32>()
            <= 40
    }

    #[inline(always)]
    fn can_win(&self, boards: &Boards) -> bool {
        let side = boards.side as usize;
        members(completions(boards.won[side]) & boards.allowed)
            .any(|board| completions(boards.marks[side][board]) & boards.empty(board) != 0)
    }

    #[inline(always)]
    fn playout(&self, boards: &Boards, rng: &mut Rng) -> Turn {
        let mut boards = *boards;
        while self.turn(&boards).mover().is_some() {
            let room = |board: usize| boards.empty(board).count_ones();
            let mut draw = below(members(boards.allowed).map(room).sum(), rng);
            let mut rest = u64::from(boards.allowed);
            while draw >= room(rest.first()) {
                (draw, rest) = (draw - room(rest.first()), rest.without_first());
            }
            boards.mark(rest.first(), u64::from(boards.empty(rest.first())).nth(draw));
        }
        self.turn(&boards)
    }
}

#[cfg(test)]
mod tests;
