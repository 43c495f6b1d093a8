//! What only a game can do.

use std::sync::Arc;

use rand::Rng as _;

use super::agents::BuiltInAgent;
use super::any_problem::Proof;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::base::seed::Rng;
use crate::base::settings::Key;
use crate::env::rules::{Outcome, Rules};
use crate::env::simulated::Simulated;
use crate::eval::game::{ByRule, Perfect, Searching};
use crate::game::rules::{Game, Side, Turn, random_action};
use crate::game::turns::{Seated, Turns};
use crate::policy::action_values::ActionValues;
use crate::policy::agent::Strategy;
use crate::search::evaluation_function::EachOutcome;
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

/// A replay asks at every move, so it waits a tenth of a second or so at most.
const ORACLE_PATIENCE: [u64; 2] = [50_000, 3_000_000];

pub(super) trait Contest<R: Rules>: Send + Sync {
    /// Refuses a first position in which nobody can move.
    fn check_running(&self, rules: &R) -> Result<()>;

    /// `value` is the policy that a search was given.
    fn strategy(
        &self,
        rules: &R,
        agent: &BuiltInAgent,
        value: Option<Box<dyn ActionValues<R>>>,
        deadline: Deadline,
    ) -> Result<Arc<dyn Strategy>>;

    /// Gives perfect values wherever they are found in a moment, and fails elsewhere.
    fn oracle(&self) -> Arc<dyn Strategy>;

    /// The game as an environment for one: against an opponent, or else against itself.
    fn solo(
        &self,
        both_sides: Simulated<R>,
        openings: u64,
        opponent: Option<&Arc<dyn Strategy>>,
    ) -> R;

    /// Where both sides are played, an afterstate has one outcome.
    fn each_outcome(&self) -> EachOutcome<R>;

    fn prove(&self, rules: &R, deadline: Deadline) -> Result<Proof>;

    fn perft(&self, rules: &R, depth: u64, request: Request<'_>) -> Result<u64>;

    fn worst_results(
        &self,
        rules: &R,
        policy: &dyn ActionValues<R>,
        deadline: Deadline,
    ) -> Result<[i8; 2]>;
}

pub(super) struct AsGame;

impl<G: Game> Contest<Turns<G>> for AsGame {
    fn check_running(&self, rules: &Turns<G>) -> Result<()> {
        let over =
            || Error::input("the game is over in that position").fix("begin from an earlier one");
        rules.game.turn(&rules.first_position()).mover().map(drop).ok_or_else(over)
    }

    fn strategy(
        &self,
        rules: &Turns<G>,
        agent: &BuiltInAgent,
        value: Option<Box<dyn ActionValues<Turns<G>>>>,
        deadline: Deadline,
    ) -> Result<Arc<dyn Strategy>> {
        let by_rule = |rule: ByRule<G>| Arc::new(Box::new(rule) as Box<dyn ActionValues<Turns<G>>>);
        Ok(match agent {
            BuiltInAgent::Greedy => by_rule(ByRule::greedy()),
            BuiltInAgent::Heuristic => by_rule(ByRule::heuristic()),
            BuiltInAgent::Search(method) => {
                Arc::new(Searching { method: *method, value, deadline })
            }
            BuiltInAgent::Optimal => {
                // A short win can be proved on any board, but not every move's result.
                if !rules.game.is_small(&rules.first_position()) {
                    return Err(proof::too_large());
                }
                // Once the first position is solved, any later one can be.
                let mut prover = Prover::new(deadline.clone());
                let position = rules.first_position();
                prover.solve(
                    &*rules.game,
                    &position,
                    rules.game.turn(&position).mover().unwrap_or(Side::First),
                )?;
                Arc::new(Perfect::new(prover, [u64::MAX; 2], deadline))
            }
            _ => {
                return Err(Error::input("`expectimax` plays against chance, not an opponent")
                    .fix("use alphabeta or mcts"));
            }
        })
    }

    fn oracle(&self) -> Arc<dyn Strategy> {
        Arc::new(Perfect::<G>::new(Prover::new(Deadline::NONE), ORACLE_PATIENCE, Deadline::NONE))
    }

    fn solo(
        &self,
        both_sides: Simulated<Turns<G>>,
        openings: u64,
        opponent: Option<&Arc<dyn Strategy>>,
    ) -> Turns<G> {
        let rules = both_sides.simulator.rules();
        let Some(opponent) = opponent.cloned() else { return rules.with(openings, None) };
        let prototype = both_sides.clone();
        // A fresh agent for each reply, so that it depends on the position and the seed alone.
        let reply = move |position: &G::Position, rng: &mut Rng| {
            let simulator = prototype.simulator.branch(Seated::first(*position), 0, 0);
            let env = Simulated { simulator, change: None, ..prototype };
            let mut agent = opponent.agent();
            agent.begin(rng.next_u64());
            // Outsiders are no opponents, so only a request to stop can make this fail.
            agent
                .act(&env)
                .unwrap_or_else(|_| random_action(&*env.simulator.rules().game, position, rng))
        };
        rules.with(openings, Some(Box::new(reply)))
    }

    fn each_outcome(&self) -> EachOutcome<Turns<G>> {
        |_, &(state, _), visit| visit(1.0, Outcome::running(state))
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
        policy: &dyn ActionValues<Turns<G>>,
        deadline: Deadline,
    ) -> Result<[i8; 2]> {
        proof::worst_results(rules, &mut *policy.rater(), policy.is_stochastic(), deadline)
    }
}
