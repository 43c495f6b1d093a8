//! A two-player game together with what can be done with it.

use std::sync::Arc;

use rand::Rng as _;

use super::beginning;
use super::problem::{AnyProblem, Problem};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use crate::env::capability::Policy;
use crate::env::rules::Rules;
use crate::eval::BestRated;
use crate::eval::arena::Arena;
use crate::eval::erased::Contestant;
use crate::eval::game::{ByRule, Perfect, Searching};
use crate::game::rules::{Game, Learnable, Side, Turn, random_action};
use crate::game::turns::{Seated, Turns};
use crate::lab::agents::AgentKind;
use crate::search::exact::Request;
use crate::search::meter::Meter;
use crate::search::perft;
use crate::search::proof::{self, Prover};

/// The keys that every game takes.
pub(super) const KEYS: &[Key] = &[
    Key::new("position", "where to begin, in the game's notation, or a file that holds it"),
    Key::new("moves", "moves to play first, or a file of them"),
    Key::new("openings", "random moves before the agents take over"),
];

const MAX_OPENINGS: u64 = 1000;
/// A replay asks at every move, so it waits a tenth of a second or so at most.
const ORACLE_PATIENCE: [u64; 2] = [50_000, 3_000_000];

/// A [`Game`] and what the lab may do with it. As it is, every agent can play it and `solve` can
/// try it. Make an [`AnyProblem`] of it with `.into()`.
pub struct GameProblem<G: Game>(Problem<Turns<G>>);

impl<G: Game> GameProblem<G> {
    /// Reads `position`, `moves` and `openings`. `openings` is the default for the last: enough random
    /// moves that two fixed players do not repeat one game, and too few to decide it.
    pub fn new(game: G, settings: &mut Settings, openings: u64) -> Result<Self> {
        if game.action_count() > u16::MAX.into() {
            return Err(Error::new(ErrorKind::Rules, "a game can have 65,535 moves at most"));
        }
        let rules = Turns::new(game);
        let start = beginning::read(&*rules.game, rules.first_position(), settings)?;
        let rules = rules.starting_at(start);
        let usual = if start.is_some() { 0 } else { openings };
        let openings = settings.count("openings", usual, 0..=MAX_OPENINGS)?;
        if openings > usual {
            beginning::check_openings(&*rules.game, start, openings, settings);
        }
        Ok(Self(Problem::new(rules).contested(AsGame, openings)))
    }

    /// Lets every learner train on it, with defaults as for [`Problem::tabular`], and lets other
    /// programs observe it.
    #[must_use]
    pub fn learnable(self, tabular: &'static str, ntuple: &'static str) -> Self
    where
        G: Learnable,
    {
        Self(self.0.tabular(tabular).ntuple(ntuple).observed())
    }
}

impl<G: Game> From<GameProblem<G>> for AnyProblem {
    fn from(game: GameProblem<G>) -> Self {
        game.0.into()
    }
}

/// What perfect play gives the side to move.
pub(crate) struct Proof {
    pub turn: Turn,
    pub result: i8,
    pub best_move: Option<String>,
}

/// What only a game can do.
pub(super) trait Contest<R: Rules>: Send + Sync {
    /// Refuses a first position in which nobody can move.
    fn check_running(&self, rules: &R) -> Result<()>;

    /// `value` is the policy that a search was given.
    fn contestant(
        &self,
        rules: &R,
        agent: &AgentKind,
        value: Option<Box<dyn Policy<R>>>,
        deadline: Deadline,
    ) -> Result<Contestant>;

    /// Gives perfect values wherever they are found in a moment, and fails elsewhere.
    fn oracle(&self) -> Contestant;

    /// The game as an environment for one: against an opponent, or else against itself.
    fn solo(&self, arena: &Arena<R>, openings: u64, opponent: Option<&Contestant>) -> R;

    fn prove(&self, rules: &R, deadline: Deadline) -> Result<Proof>;

    fn perft(&self, rules: &R, depth: u64, request: Request<'_>) -> Result<u64>;

    fn worst_results(
        &self,
        rules: &R,
        policy: &dyn Policy<R>,
        deadline: Deadline,
    ) -> Result<[i8; 2]>;
}

struct AsGame;

impl<G: Game> Contest<Turns<G>> for AsGame {
    fn check_running(&self, rules: &Turns<G>) -> Result<()> {
        let over =
            || Error::input("the game is over in that position").fix("begin from an earlier one");
        rules.game.turn(&rules.first_position()).mover().map(drop).ok_or_else(over)
    }

    fn contestant(
        &self,
        rules: &Turns<G>,
        agent: &AgentKind,
        value: Option<Box<dyn Policy<Turns<G>>>>,
        deadline: Deadline,
    ) -> Result<Contestant> {
        Ok(match agent {
            AgentKind::Greedy => Contestant::new(BestRated(Box::new(ByRule::<G>::greedy()))),
            AgentKind::Heuristic => Contestant::new(BestRated(Box::new(ByRule::<G>::heuristic()))),
            AgentKind::Search { method, .. } => {
                Contestant::new(Searching { method: *method, value, deadline })
            }
            AgentKind::Optimal => {
                // A short win can be proved on any board, but not every move's result.
                if !rules.game.is_small(&rules.first_position()) {
                    return Err(proof::too_large());
                }
                // Once the first position is solved, any later one can be.
                let (mut prover, position) =
                    (Prover::new(deadline.clone()), rules.first_position());
                prover.solve(
                    &*rules.game,
                    &position,
                    rules.game.turn(&position).mover().unwrap_or(Side::First),
                )?;
                Contestant::new(Perfect::new(prover, [u64::MAX; 2], deadline))
            }
            _ => {
                return Err(Error::input("`expectimax` plays against chance, not an opponent")
                    .fix("use alphabeta or mcts"));
            }
        })
    }

    fn oracle(&self) -> Contestant {
        Contestant::new(Perfect::<G>::new(
            Prover::new(Deadline::NONE),
            ORACLE_PATIENCE,
            Deadline::NONE,
        ))
    }

    fn solo(
        &self,
        arena: &Arena<Turns<G>>,
        openings: u64,
        opponent: Option<&Contestant>,
    ) -> Turns<G> {
        let Some(opponent) = opponent else { return arena.rules.with(openings, None) };
        let (opponent, table, game) =
            (opponent.strategy::<Turns<G>>(), arena.simulator(), Arc::clone(&arena.rules.game));
        // A fresh agent for each reply, so that it depends on the position and the seed alone.
        let reply = move |position: &G::Position, rng: &mut Rng| {
            let (mut agent, env) = (opponent.agent(), table.branch(Seated::first(*position), 0, 0));
            // Outsiders are no opponents, so only a request to stop can make this fail.
            agent
                .begin(rng.next_u64())
                .and_then(|()| agent.act(&env))
                .unwrap_or_else(|_| random_action(&*game, position, rng))
        };
        arena.rules.with(openings, Some(Box::new(reply)))
    }

    fn prove(&self, rules: &Turns<G>, deadline: Deadline) -> Result<Proof> {
        let (game, position) = (&*rules.game, rules.first_position());
        let turn = game.turn(&position);
        let (result, best) = match turn {
            Turn::Of(side) => Prover::new(deadline)
                .solve(game, &position, side)
                .map(|(result, best)| (result, Some(best)))?,
            Turn::Won(_) if game.winner_is_to_move(&position) => (1, None),
            Turn::Won(_) => (-1, None),
            Turn::Drawn => (0, None),
        };
        Ok(Proof { turn, result, best_move: best.map(|action| game.action_name(action)) })
    }

    fn perft(&self, rules: &Turns<G>, depth: u64, request: Request<'_>) -> Result<u64> {
        let meter = Meter::new(request.on_progress);
        perft::count(&*rules.game, &rules.first_position(), depth, &request.deadline, meter)
    }

    fn worst_results(
        &self,
        rules: &Turns<G>,
        policy: &dyn Policy<Turns<G>>,
        deadline: Deadline,
    ) -> Result<[i8; 2]> {
        proof::worst_results(rules, &mut *policy.rater(), deadline)
    }
}
