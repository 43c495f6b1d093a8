//! A game as an environment, so that learners and agents need no second form: either both sides
//! are played in turn, or an opponent's replies are what chance does.

use std::sync::Arc;

use rand::RngExt;

use super::notation;
use super::rules::{Game, Learnable, Side, Turn, random_action};
use crate::base::canvas::Canvas;
use crate::base::error::Result;
use crate::base::seed::{Rng, Stream};
use crate::env::any::AnyEnv;
use crate::env::capability::{Cells, Keyed, Tuples};
use crate::env::observed::Space;
use crate::env::rules::{Action, Move, Outcome, Rules};
use crate::env::simulated::Encoding;

/// Results in the order of their metrics.
pub(crate) const RESULTS: [(&str, i8); 3] = [("win", 1), ("draw", 0), ("loss", -1)];

type Opponent<G> = Box<dyn Fn(&<G as Game>::Position, &mut Rng) -> Action + Send + Sync>;

/// A position, and the side whose result is the return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Seated<P> {
    pub position: P,
    seat: Side,
}

impl<P> Seated<P> {
    #[inline]
    pub fn first(position: P) -> Self {
        Self { position, seat: Side::First }
    }
}

pub(crate) struct Turns<G: Game> {
    pub game: Arc<G>,
    /// In place of the game's own first position.
    start: Option<G::Position>,
    /// An episode begins after up to this many random moves.
    openings: u64,
    opponent: Option<Opponent<G>>,
}

impl<G: Game> Turns<G> {
    pub fn new(game: G) -> Self {
        Self { game: Arc::new(game), start: None, openings: 0, opponent: None }
    }

    pub fn starting_at(self, start: Option<G::Position>) -> Self {
        Self { start, ..self }
    }

    pub fn with(&self, openings: u64, opponent: Option<Opponent<G>>) -> Self {
        Self { game: Arc::clone(&self.game), start: self.start, openings, opponent }
    }

    /// The first position, where one must stand for all.
    pub fn first_position(&self) -> G::Position {
        self.start.unwrap_or_else(|| self.game.start(&mut Stream::Map.rng(0)))
    }

    #[inline]
    fn mover(&self, position: &G::Position) -> Option<Side> {
        self.game.turn(position).mover()
    }

    /// Lets the opponent move for as long as it is its turn.
    fn replied_to(
        &self,
        mut state: Seated<G::Position>,
        opponent: &Opponent<G>,
        rng: &mut Rng,
    ) -> Seated<G::Position> {
        while self.is_opponents_turn(&state) {
            state.position = self.game.play(&state.position, opponent(&state.position, rng));
        }
        state
    }

    #[inline(always)]
    fn moved(&self, state: &Seated<G::Position>, mover: Side, action: Action) -> Move<Self> {
        let after = Seated { position: self.game.play(&state.position, action), ..*state };
        match self.game.turn(&after.position) {
            Turn::Of(_) => Move::Continue(0.0, (after, mover)),
            ending => Move::End(ending.result_for(mover).into(), after),
        }
    }
}

impl<G: Game> Rules for Turns<G> {
    type State = Seated<G::Position>;
    /// With the side that has just moved.
    type After = (Self::State, Side);

    #[inline]
    fn action_count(&self) -> usize {
        self.game.action_count()
    }

    fn action_name(&self, action: Action) -> String {
        self.game.action_name(action)
    }

    fn default_step_limit(&self) -> u64 {
        u64::MAX
    }

    fn start(&self, rng: &mut Rng) -> Self::State {
        let mut position = self.start.unwrap_or_else(|| self.game.start(rng));
        // Most games get the whole opening, as in a match; the rest teach the moves before it.
        for _ in 0..rng.random_range(0..=2 * self.openings).min(self.openings) {
            let next = self.game.play(&position, random_action(&*self.game, &position, rng));
            position = if self.mover(&next).is_some() { next } else { position };
        }
        let Some((opponent, mover)) = self.opponent.as_ref().zip(self.mover(&position)) else {
            return Seated::first(position);
        };
        let state = self.replied_to(
            Seated { position, seat: Side::BOTH[rng.random_range(0..2)] },
            opponent,
            rng,
        );
        // An episode needs a move, so an opponent who would end the game at once changes seats.
        if self.mover(&state.position).is_some() { state } else { Seated { position, seat: mover } }
    }

    #[inline(always)]
    fn act(&self, state: &Self::State, action: Action) -> Option<Move<Self>> {
        let (mover, mut is_legal) = (self.mover(&state.position)?, false);
        self.game.each_action(&state.position, |legal| is_legal |= legal == action);
        is_legal.then(|| self.moved(state, mover, action))
    }

    #[inline(always)]
    fn each_move(&self, state: &Self::State, mut visit: impl FnMut(Action, Move<Self>)) {
        if let Some(mover) = self.mover(&state.position) {
            self.game.each_action(
                &state.position,
                #[inline(always)]
                |action| visit(action, self.moved(state, mover, action)),
            );
        }
    }

    #[inline]
    fn chance(&self, &(state, _): &Self::After, rng: &mut Rng) -> Outcome<Self::State> {
        let Some(opponent) = &self.opponent else { return Outcome::running(state) };
        let state = self.replied_to(state, opponent, rng);
        let turn = self.game.turn(&state.position);
        Outcome { state, reward: turn.result_for(state.seat).into(), ended: turn.mover().is_none() }
    }

    fn draw(&self, state: &Self::State) -> Canvas {
        self.game.draw(&state.position)
    }

    fn metric_names(&self) -> Vec<String> {
        RESULTS.map(|result| result.0.to_owned()).to_vec()
    }

    fn achieved(&self, metric: usize, last: &Self::State, _: bool) -> bool {
        self.game.turn(&last.position).result_for(last.seat) == RESULTS[metric].1
    }

    #[inline]
    fn is_opponents_turn(&self, state: &Self::State) -> bool {
        self.mover(&state.position) == Some(state.seat.other())
    }
}

impl<G: Learnable> Keyed for Turns<G> {
    type Key = G::Key;

    #[inline]
    fn key(&self, state: &Self::State) -> G::Key {
        self.game.key(&state.position)
    }
}

impl<G: Learnable> Cells for Turns<G> {
    fn cell_ranges(&self) -> Vec<usize> {
        self.game.cell_ranges()
    }

    #[inline(always)]
    fn read_cells(&self, (state, mover): &Self::After, cells: &mut [u8]) {
        self.game.read_cells(&state.position, *mover, cells);
    }

    fn named_tuples(&self) -> Vec<(&'static str, Tuples)> {
        self.game.named_tuples()
    }

    fn symmetries(&self) -> Vec<Vec<usize>> {
        self.game.symmetries()
    }
}

impl<G: Learnable> Turns<G> {
    /// Adds the game's observations and its notation, in which a position has a side and a result.
    pub fn observed(encoding: Encoding<Self>) -> Encoding<Self> {
        Encoding {
            space: Self::space,
            observe: Self::observe,
            write_position: |rules, state| rules.game.write_position(&state.position),
            read_position: Self::read_position,
            ..encoding
        }
    }

    fn space(&self) -> Space {
        let (rows, columns, planes) = self.game.planes();
        Space::whole(vec![rows, columns, planes.len()], planes.repeat(rows * columns))
    }

    fn observe(&self, state: &Seated<G::Position>, as_opponent: bool, values: &mut [i32]) {
        let side = if as_opponent { state.seat.other() } else { state.seat };
        self.game.observe(&state.position, side, values);
    }

    fn read_position(&self, text: &str) -> Result<(Seated<G::Position>, f64)> {
        let position = notation::read_position(&*self.game, text, &self.first_position())?;
        Ok((Seated::first(position), self.game.turn(&position).result_for(Side::First).into()))
    }
}

impl dyn AnyEnv {
    /// The side to move where both are played; otherwise the first.
    pub fn side(&self) -> Side {
        Side::BOTH[usize::from(self.is_opponents_turn())]
    }
}
