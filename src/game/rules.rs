//! The one definition of a two-player game, which serves play, search, solving and learning.

use std::hash::Hash;

use rand::RngExt;

use crate::base::canvas::Canvas;
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::env::capability::Tuples;
use crate::env::rules::Action;

/// One of the two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The one who begins, drawn as `X`.
    First,
    /// The other, drawn as `O`.
    Second,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::First, Self::Second];

    /// The opponent.
    #[inline]
    #[must_use]
    pub fn other(self) -> Self {
        if self == Self::First { Self::Second } else { Self::First }
    }

    /// Turns a value for the first player into one for this side.
    #[inline]
    pub(crate) fn sign(self) -> f64 {
        if self == Self::First { 1.0 } else { -1.0 }
    }
}

/// Who is to move, or how the game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Turn {
    /// This side is to move. It may be the side that has just moved.
    Of(Side),
    /// This side has won.
    Won(Side),
    /// Nobody has.
    Drawn,
}

impl Turn {
    #[inline]
    pub(crate) fn mover(self) -> Option<Side> {
        if let Self::Of(side) = self { Some(side) } else { None }
    }

    /// 1 if `side` has won, -1 if it has lost, and otherwise 0.
    #[inline]
    pub(crate) fn result_for(self, side: Side) -> i8 {
        match self {
            Self::Won(winner) if winner == side => 1,
            Self::Won(_) => -1,
            Self::Of(_) | Self::Drawn => 0,
        }
    }
}

/// A game of perfect information for two, in which no position can come twice: an immutable value
/// that acts on a small position.
///
/// Positions are checked where they enter, and trusted after that. Every method that asks about
/// moves is called only while the game goes on, and with a legal action.
pub trait Game: Sized + Send + Sync + 'static {
    /// All that decides the rest of the game.
    type Position: Copy + Eq + Hash + Send + Sync;

    /// How many moves there are in all positions together: at most 65,535.
    fn action_count(&self) -> usize;

    /// A move as people type it: the name of a [square](Canvas::name_square), or two joined by `-`.
    fn action_name(&self, action: Action) -> String;

    /// Draws the first position.
    fn start(&self, rng: &mut Rng) -> Self::Position;

    /// Who is to move, or how the game ended.
    fn turn(&self, position: &Self::Position) -> Turn;

    /// Whether, in a game that is won, the winner would be next to move. Usually it has just moved.
    fn winner_is_to_move(&self, _position: &Self::Position) -> bool {
        false
    }

    /// Visits the legal moves, of which there is at least one.
    fn each_action(&self, position: &Self::Position, visit: impl FnMut(Action));

    /// The position after a move.
    fn play(&self, position: &Self::Position, action: Action) -> Self::Position;

    /// A position on one line, without spaces or commas.
    fn write_position(&self, position: &Self::Position) -> String;

    /// Reads what [`write_position`](Self::write_position) wrote, and refuses what cannot be played.
    fn read_position(&self, text: &str) -> Result<Self::Position>;

    /// Draws a picture of a position.
    fn draw(&self, position: &Self::Position) -> Canvas;

    /// A guess at the first player's result, strictly between -1 and 1.
    fn evaluate(&self, position: &Self::Position) -> f64;

    /// What a move takes at once, such as a pawn. The agent `greedy` goes by it.
    fn gain(&self, _position: &Self::Position, _action: Action) -> i32 {
        0
    }

    /// Searches try moves in falling order of this. It changes their speed, never their values.
    #[inline]
    fn urgency(&self, position: &Self::Position, action: Action) -> i32 {
        self.gain(position, action)
    }

    /// Whether an exact solution may take under a minute. If not, the solver soon gives up.
    fn is_small(&self, _position: &Self::Position) -> bool {
        true
    }

    /// Whether the side to move has a move that wins at once. Override it only for speed.
    #[inline]
    fn can_win(&self, position: &Self::Position) -> bool {
        can_win_by_trying(self, position)
    }

    /// How a game of uniformly random moves from here ends. Override it only for speed.
    #[inline]
    fn playout(&self, position: &Self::Position, rng: &mut Rng) -> Turn {
        playout_by_listing(self, position, rng)
    }
}

/// Positions can be rows of a table, cells for n-tuples, and arrays for other programs.
pub trait Learnable: Game {
    /// `[u64; N]`, with as many words as a position needs.
    type Key: Copy + Ord + Hash + Send + Sync + AsRef<[u64]> + for<'a> TryFrom<&'a [u64]>;

    /// Equal for equal positions alone. Saved policies depend on it.
    fn key(&self, position: &Self::Position) -> Self::Key;

    /// For each cell, how many values it can take: at most 256.
    fn cell_ranges(&self) -> Vec<usize>;

    /// Writes each cell's value into the front of `cells`, as `side` sees it just after its move.
    fn read_cells(&self, position: &Self::Position, side: Side, cells: &mut [u8]);

    /// The tuple sets that a config can name. The first is the default.
    fn named_tuples(&self) -> Vec<(&'static str, Tuples)>;

    /// The permutations of the cells that keep a position's value, the identity among them.
    fn symmetries(&self) -> Vec<Vec<usize>>;

    /// The rows and the columns of an observation, and for each of its planes the largest value.
    fn planes(&self) -> (usize, usize, Vec<i32>);

    /// Writes what `side` observes: row by row from the top, with each square's planes together.
    fn observe(&self, position: &Self::Position, side: Side, values: &mut [i32]);
}

/// Maps any number of points into the range of an evaluation; `half` of them give 0.5.
#[inline]
pub(super) fn squashed(points: i32, half: f64) -> f64 {
    f64::from(points) / (f64::from(points).abs() + half)
}

/// The legal moves, or none if the game is over.
pub(crate) fn actions<G: Game>(game: &G, position: &G::Position) -> Vec<Action> {
    let mut actions = Vec::new();
    if game.turn(position).mover().is_some() {
        game.each_action(position, |action| actions.push(action));
    }
    actions
}

/// How many sequences of exactly `depth` moves there are.
pub(crate) fn perft<G: Game>(game: &G, position: &G::Position, depth: u64) -> u64 {
    let mut count = u64::from(depth == 0);
    if depth > 0 && game.turn(position).mover().is_some() {
        game.each_action(position, |action| {
            count +=
                if depth == 1 { 1 } else { perft(game, &game.play(position, action), depth - 1) };
        });
    }
    count
}

#[inline]
pub(super) fn can_win_by_trying<G: Game>(game: &G, position: &G::Position) -> bool {
    let win = game.turn(position).mover().map(Turn::Won);
    let mut can = false;
    game.each_action(position, |action| {
        can = can || Some(game.turn(&game.play(position, action))) == win
    });
    can
}

#[inline]
pub(crate) fn random_action<G: Game>(game: &G, position: &G::Position, rng: &mut Rng) -> Action {
    let mut count = 0u32;
    let mut chosen = 0;
    game.each_action(position, |_| count += 1);
    let mut left = rng.random_range(0..count.max(1));
    game.each_action(position, |action| {
        chosen = if left == 0 { action } else { chosen };
        left = left.wrapping_sub(1);
    });
    chosen
}

#[inline]
pub(super) fn playout_by_listing<G: Game>(game: &G, position: &G::Position, rng: &mut Rng) -> Turn {
    let mut position = *position;
    while game.turn(&position).mover().is_some() {
        position = game.play(&position, random_action(game, &position, rng));
    }
    game.turn(&position)
}
