//! Breakthrough: pawns step forward and capture diagonally, and the first to cross the board wins.
//!
//! Bits run row by row from the first player's home, which is drawn at the bottom.

mod cells;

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

pub(crate) const KEYS: &[Key] =
    &[Key::new("size", "width x height, from 3x4 to 10x10; default 8x8")];

const MAX_SIDE: usize = 10;
/// To the left, straight on, and to the right, as the board is drawn.
const WAYS: usize = 3;

const PAWN: i32 = 100;
/// By how few rows a pawn has left to go, from 1.
const ADVANCE: [i32; 5] = [60, 36, 21, 10, 4];
const GUARDED: i32 = 6;
const ATTACKED: i32 = -10;
const UNGUARDED_AND_ATTACKED: i32 = -25;
const AT_HOME: i32 = 20;

pub(crate) fn read_size(settings: &mut Settings) -> Result<(usize, usize)> {
    let size = settings.size("size", (8, 8), 3..=MAX_SIDE)?;
    if size.1 < 4 {
        return Err(settings
            .error("size", "leaves no room for two rows of pawns each")
            .fix("use a height of 4 or more"));
    }
    Ok(size)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pawns<B> {
    /// Those of `side`, which is next to move.
    mover: B,
    waiter: B,
    side: Side,
}

impl<B: Bits> Pawns<B> {
    #[inline(always)]
    fn of(&self, side: Side) -> B {
        if side == self.side { self.mover } else { self.waiter }
    }

    #[inline(always)]
    fn after(&self, from: usize, to: usize) -> Self {
        let to = B::only(to);
        Self {
            mover: self.waiter & !to,
            waiter: self.mover ^ B::only(from) ^ to,
            side: self.side.other(),
        }
    }
}

pub(crate) struct Breakthrough<B> {
    width: usize,
    height: usize,
    rows: Vec<B>,
    /// By side, the row that it must reach.
    goals: [B; 2],
    /// By way, the columns that a pawn can take it from.
    columns: [B; WAYS],
    /// By action, the squares from and to.
    steps: Vec<(u8, u8)>,
    /// By side, way and the square that the pawn goes to.
    actions: [[Vec<u16>; WAYS]; 2],
}

impl<B: Bits> Breakthrough<B> {
    pub fn new((width, height): (usize, usize)) -> Self {
        let squares = width * height;
        let rows: Vec<B> = (0..height).map(|row| B::of(row * width..(row + 1) * width)).collect();
        let without = |column: usize| B::of((0..squares).filter(|square| square % width != column));
        let mut game = Self {
            width,
            height,
            goals: [rows[height - 1], rows[0]],
            rows,
            columns: [without(0), without(width), without(width - 1)],
            steps: Vec::new(),
            actions: std::array::from_fn(|_| std::array::from_fn(|_| vec![0; squares])),
        };
        for side in Side::BOTH {
            for from in (game.columns[1] & !game.goals[side as usize]).members() {
                for (way, to) in game
                    .ahead(B::only(from), side)
                    .into_iter()
                    .enumerate()
                    .filter(|(_, to)| to.any())
                {
                    game.actions[side as usize][way][to.first()] = game.steps.len() as u16;
                    game.steps.push((from as u8, to.first() as u8));
                }
            }
        }
        game
    }

    /// By way, the squares in front of some pawns.
    #[inline(always)]
    fn ahead(&self, pawns: B, side: Side) -> [B; WAYS] {
        // Masking tells the compiler that no shift is by a word or more.
        let [less, width, more] = [(self.width - 1) & 15, self.width & 15, (self.width + 1) & 15];
        let (left, right) = (pawns & self.columns[0], pawns & self.columns[2]);
        match side {
            Side::First => [left.up(less), pawns.up(width), right.up(more)],
            Side::Second => [left.down(more), pawns.down(width), right.down(less)],
        }
    }

    #[inline(always)]
    fn attacks(&self, pawns: B, side: Side) -> B {
        let [left, _, right] = self.ahead(pawns, side);
        left | right
    }

    /// By way, the squares that can be moved to.
    #[inline(always)]
    fn targets(&self, pawns: &Pawns<B>) -> [B; WAYS] {
        let [left, straight, right] = self.ahead(pawns.mover, pawns.side);
        [left & !pawns.mover, straight & !(pawns.mover | pawns.waiter), right & !pawns.mover]
    }

    /// The row from which `side` has `left` rows to go.
    #[inline(always)]
    fn row_before_goal(&self, side: Side, left: usize) -> B {
        self.rows[if side == Side::First { self.height - 1 - left } else { left }]
    }

    #[inline(always)]
    fn points(&self, pawns: &Pawns<B>, side: Side) -> i32 {
        let own = pawns.of(side);
        let guarded = own & self.attacks(own, side);
        let attacked = own & self.attacks(pawns.of(side.other()), side.other());
        let points = |set: B, each: i32| each * set.count() as i32;
        let advance = (1..self.height - 2)
            .zip(ADVANCE)
            .map(|(left, each)| points(own & self.row_before_goal(side, left), each));
        points(own, PAWN)
            + advance.sum::<i32>()
            + points(guarded, GUARDED)
            + points(attacked, ATTACKED)
            + points(attacked & !guarded, UNGUARDED_AND_ATTACKED)
            + points(own & self.goals[side.other() as usize], AT_HOME)
    }

    fn owner(&self, pawns: &Pawns<B>, column: usize, row: usize) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| pawns.of(side).has(row * self.width + column))
    }
}

impl<B: Bits> Game for Breakthrough<B> {
    type Position = Pawns<B>;

    #[inline]
    fn action_count(&self) -> usize {
        self.steps.len()
    }

    fn action_name(&self, action: Action) -> String {
        let squares = <[u8; 2]>::from(self.steps[action]).map(usize::from);
        squares
            .map(|square| notation::square_name(square % self.width, square / self.width))
            .join("-")
    }

    fn start(&self, _: &mut Rng) -> Pawns<B> {
        let rows = &self.rows;
        Pawns {
            mover: rows[0] | rows[1],
            waiter: rows[self.height - 2] | rows[self.height - 1],
            side: Side::First,
        }
    }

    /// The foremost pawn can always go diagonally, so only a side with no pawn has no move.
    #[inline(always)]
    fn turn(&self, pawns: &Pawns<B>) -> Turn {
        let last = pawns.side.other();
        let is_won = (pawns.waiter & self.goals[last as usize]).any() | !pawns.mover.any();
        if is_won { Turn::Won(last) } else { Turn::Of(pawns.side) }
    }

    #[inline(always)]
    fn each_action(&self, pawns: &Pawns<B>, mut visit: impl FnMut(Action)) {
        for (targets, actions) in
            self.targets(pawns).into_iter().zip(&self.actions[pawns.side as usize])
        {
            for to in targets.members() {
                visit(actions[to].into());
            }
        }
    }

    #[inline(always)]
    fn play(&self, pawns: &Pawns<B>, action: Action) -> Pawns<B> {
        let (from, to) = self.steps[action];
        pawns.after(from.into(), to.into())
    }

    fn write_position(&self, pawns: &Pawns<B>) -> String {
        let grid = notation::write_grid((self.width, self.height), |column, row| {
            self.owner(pawns, column, row)
        });
        format!("{grid}:{}", notation::letter(pawns.side))
    }

    fn read_position(&self, text: &str) -> Result<Pawns<B>> {
        let [grid, side] = notation::fields(text)?;
        let pieces = notation::read_grid(grid, (self.width, self.height))?;
        let side = notation::read_side(side)?;
        let [mover, waiter] = [side, side.other()].map(|side| {
            B::of(
                pieces
                    .iter()
                    .filter(|piece| piece.2 == side)
                    .map(|&(column, row, _)| row * self.width + column),
            )
        });
        if (mover & self.goals[side as usize]).any() || !waiter.any() {
            return Err(Error::input("the side to move has won already"));
        }
        Ok(Pawns { mover, waiter, side })
    }

    fn draw(&self, pawns: &Pawns<B>) -> Canvas {
        let size = (self.width, self.height);
        let owner = |column, row| self.owner(pawns, column, row);
        draw::board(size, Naming::Coordinates, owner).with_scene(scenes::pawns(size, &owner))
    }

    #[inline(always)]
    fn evaluate(&self, pawns: &Pawns<B>) -> f64 {
        squashed(
            self.points(pawns, Side::First) - self.points(pawns, Side::Second),
            f64::from(3 * PAWN),
        )
    }

    #[inline(always)]
    fn gain(&self, pawns: &Pawns<B>, action: Action) -> i32 {
        pawns.waiter.has(self.steps[action].1.into()).into()
    }

    /// Captures, then steps to squares that are safe; the most advanced first.
    #[inline(always)]
    fn urgency(&self, pawns: &Pawns<B>, action: Action) -> i32 {
        let (from, to) = self.steps[action];
        let after = pawns.after(from.into(), to.into());
        let to = usize::from(to);
        let is_attacked = self.attacks(after.mover, after.side).has(to);
        let is_guarded = self.attacks(after.waiter, pawns.side).has(to);
        let advance =
            if pawns.side == Side::First { to } else { self.width * self.height - 1 - to };
        let safety = if is_attacked { i32::from(is_guarded) } else { 2 };
        128 * (3 * self.gain(pawns, action) + safety) + advance as i32
    }

    fn is_small(&self, pawns: &Pawns<B>) -> bool {
        self.width * self.height <= 25 || (pawns.mover | pawns.waiter).count() <= 12
    }

    #[inline(always)]
    fn can_win(&self, pawns: &Pawns<B>) -> bool {
        let takes_the_last = pawns.waiter.count() == 1
            && (self.attacks(pawns.mover, pawns.side) & pawns.waiter).any();
        (pawns.mover & self.row_before_goal(pawns.side, 1)).any() || takes_the_last
    }

    #[inline(always)]
    fn playout(&self, pawns: &Pawns<B>, rng: &mut Rng) -> Turn {
        use std::hint::select_unpredictable as select;
        let mut pawns = *pawns;
        while self.turn(&pawns).mover().is_some() {
            let [left, straight, right] = self.targets(&pawns);
            let (one, two) = (left.count(), left.count() + straight.count());
            let draw = below(two + right.count(), rng);
            let later = select(draw < two, (straight, one, 1), (right, two, 2));
            let (targets, before, way) = select(draw < one, (left, 0, 0), later);
            let to = targets.nth(draw - before);
            let behind = if pawns.side == Side::First {
                to + 1 - way - self.width
            } else {
                to + 1 + self.width - way
            };
            pawns = pawns.after(behind, to);
        }
        self.turn(&pawns)
    }
}

#[cfg(test)]
mod tests;
