//! The agents that play any two-player game.

use std::sync::{Mutex, PoisonError};

use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::env::any::AnyEnv;
use crate::env::capability::{Rater, highest};
use crate::env::rules::{Action, Rules, no_legal_action};
use crate::env::simulator::Env;
use crate::game::rules::{Game, Side, Turn};
use crate::game::turns::{Seated, Turns};
use crate::policy::action_values::ActionValues;
use crate::policy::agent::{Agent, Choice, Strategy};
use crate::policy::explore::Best;
use crate::search::alphabeta::{self, AlphaBeta};
use crate::search::leaf_evaluator::LeafEvaluator;
use crate::search::mcts::{self, Mcts};
use crate::search::proof::{Prover, immediate_result};

/// Rates each move by a function of the game, the position, the move and the mover.
pub(crate) struct ByRule<G: Game>(fn(&G, &G::Position, Action, Side) -> f64);

impl<G: Game> ByRule<G> {
    /// Wins if it can, and otherwise takes the most.
    pub fn greedy() -> Self {
        const WIN: f64 = 100.0;
        Self(|game, position, action, side| {
            let wins = game.turn(&game.play(position, action)) == Turn::Won(side);
            if wins { WIN } else { game.gain(position, action).into() }
        })
    }

    /// Wins if it can, else stops the other side from winning, else goes by the evaluation.
    pub fn heuristic() -> Self {
        Self(|game, position, action, side| {
            let after = game.play(position, action);
            match game.turn(&after) {
                Turn::Of(_) => {
                    side.sign() * game.evaluate(&after)
                        + 2.0 * f64::from(immediate_result(game, &after, side))
                }
                ending => 4.0 * f64::from(ending.result_for(side)),
            }
        })
    }
}

impl<G: Game> Rater<Turns<G>> for &ByRule<G> {
    fn rate(&mut self, rules: &Turns<G>, state: &Seated<G::Position>, _: u64, values: &mut [f64]) {
        if let Turn::Of(side) = rules.game.turn(&state.position) {
            rules.game.each_action(&state.position, |action| {
                values[action] = self.0(&rules.game, &state.position, action, side)
            });
        }
    }
}

impl<G: Game> ActionValues<Turns<G>> for ByRule<G> {
    fn rater(&self) -> Box<dyn Rater<Turns<G>> + '_> {
        Box::new(self)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Method {
    AlphaBeta(alphabeta::Limits),
    Mcts(mcts::Limits),
}

/// A search, over a learned value if it has one.
pub(crate) struct Searching<G: Game> {
    pub method: Method,
    pub value: Option<Box<dyn ActionValues<Turns<G>>>>,
    pub deadline: Deadline,
}

impl<G: Game> Strategy for Searching<G> {
    fn agent(&self) -> Box<dyn Agent + '_> {
        let judge = self.value.as_ref().map(|policy| LeafEvaluator::new(policy.rater()));
        let deadline = self.deadline.clone();
        SearchAgent::boxed(match self.method {
            Method::AlphaBeta(limits) => Search::AlphaBeta(AlphaBeta::new(limits, judge, deadline)),
            Method::Mcts(limits) => Search::Mcts(Mcts::new(limits, judge, deadline)),
        })
    }
}

/// Perfect play. What one game has proved serves the next, which changes no move.
pub(crate) struct Perfect<G: Game> {
    idle: Mutex<Vec<Prover<G>>>,
    /// The moves that it may try for one of its own, beyond which it fails: in a position that is
    /// not small, and in one that is.
    patience: [u64; 2],
    deadline: Deadline,
}

impl<G: Game> Perfect<G> {
    pub fn new(prover: Prover<G>, patience: [u64; 2], deadline: Deadline) -> Self {
        Self { idle: Mutex::new(vec![prover]), patience, deadline }
    }

    fn rate(&self, game: &G, position: &G::Position, values: &mut [f64]) -> Result<()> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut prover = idle().pop().unwrap_or_else(|| Prover::new(self.deadline.clone()));
        prover.allow(self.patience[usize::from(game.is_small(position))]);
        let rated = prover.rate(game, position, values);
        idle().push(prover);
        rated
    }
}

impl<G: Game> Strategy for Perfect<G> {
    fn agent(&self) -> Box<dyn Agent + '_> {
        SearchAgent::boxed(Search::Perfect(self))
    }
}

enum Search<'a, G: Game> {
    AlphaBeta(AlphaBeta<'a, G>),
    Mcts(Mcts<'a, G>),
    Perfect(&'a Perfect<G>),
}

struct SearchAgent<'a, G: Game> {
    search: Search<'a, G>,
    choice: Choice,
    explains: bool,
}

impl<'a, G: Game> SearchAgent<'a, G> {
    fn boxed(search: Search<'a, G>) -> Box<dyn Agent + 'a> {
        Box::new(Self { search, choice: Choice::new(0), explains: false })
    }
}

impl<G: Game> Agent for SearchAgent<'_, G> {
    fn begin(&mut self, episode_seed: u64) {
        if let Search::Mcts(tree) = &mut self.search {
            tree.forget();
        }
        self.choice.begin(episode_seed);
    }

    fn act(&mut self, env: &dyn AnyEnv) -> Result<Action> {
        let env = env.simulator::<Turns<G>>();
        let rules = env.rules();
        let position = &env.state().position;
        self.choice.blank(rules.action_count());
        let Self { search, choice: Choice { values, rng }, explains } = self;
        match search {
            Search::Mcts(tree) => {
                tree.choose(rules, position, rng, values).ok_or_else(no_legal_action)
            }
            Search::AlphaBeta(alphabeta) => {
                alphabeta.rate(rules, position, *explains, values)?;
                Best::of(values).action(values, rng)
            }
            Search::Perfect(perfect) => {
                let game = &*rules.game;
                let mut merits = values.clone();
                let side = game.turn(position).mover().ok_or_else(no_legal_action)?;
                perfect.rate(game, position, values)?;
                let best = highest(values);
                for action in (0..values.len()).filter(|&action| values[action] == best) {
                    merits[action] =
                        immediate_result(game, &game.play(position, action), side).into();
                }
                Best::of(&merits).action(&merits, rng)
            }
        }
    }

    fn explain(&mut self) {
        self.explains = true;
    }

    fn action_values(&self) -> Option<&[f64]> {
        Some(&self.choice.values)
    }
}
