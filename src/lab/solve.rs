//! The exact optimum of an environment.

use std::fmt;

use serde::Serialize;

use super::Lab;
use crate::base::error::Result;
use crate::eval::objective::Objective;
use crate::game::draw::GLYPHS;
use crate::game::rules::Turn;
use crate::registry::contest::Proof;
use crate::base::number;

/// The best that can be done.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// The environment and its settings.
    pub env: String,
    /// The best expected return, undiscounted, within the step limit. In a game, its `value`.
    pub optimal_return: f64,
    /// How many states play can reach before it ends. In 2048, how many boards it can reach, final
    /// ones included, where turned and mirrored boards count as one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<u64>,
    /// In a maze, a shortest route; empty if none fits the step limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actions: Option<Vec<String>>,
    /// In a game, who wins.
    #[serde(flatten)]
    pub game: Option<GameSolution>,
    /// What to bear in mind.
    pub notes: Vec<String>,
}

/// What perfect play makes of a game's position.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GameSolution {
    /// 1, 0 or -1 for the side to move. In a game that is over, the result for the side whose turn it would be.
    pub value: i8,
    /// A move that gets it; none if the game is over.
    pub best_move: Option<String>,
    #[serde(skip)]
    turn: Turn,
}

impl Lab {
    /// Solves an environment: a spec, a config or a run folder.
    pub fn solve(&self, env: &str) -> Result<Solution> {
        let environment = self.environment(env)?;
        let problem = &environment.problem;
        if environment.entry.is_game {
            let Proof { turn, result: value, best_move } = problem.prove(environment.deadline())?;
            let (env, game) =
                (environment.to_string(), Some(GameSolution { value, best_move, turn }));
            return Ok(Solution {
                env,
                optimal_return: value.into(),
                states: None,
                actions: None,
                game,
                notes: environment.notes.clone(),
            });
        }
        let optimum = problem.solve(environment.request(environment.deadline()))?;
        let mut notes = environment.notes.clone();
        if optimum.is_truncated && !environment.is_step_limit_given {
            notes.push(format!(
                "episodes are truncated at the default of {} steps, and the optimum depends on that: \
                 set `max_steps` for another limit",
                number::count(environment.step_limit)
            ));
        }
        let route = optimum.route.into_iter().flatten().map(|action| problem.action_name(action));
        Ok(Solution {
            env: environment.to_string(),
            optimal_return: optimum.expected_return,
            states: Some(optimum.states as u64),
            game: None,
            actions: (problem.objective() == Objective::FewestSteps).then(|| route.collect()),
            notes,
        })
    }

    /// How many sequences of exactly `depth` moves a game has, and the notes on its settings.
    pub(crate) fn perft(&self, game: &str, depth: u64) -> Result<(u64, Vec<String>)> {
        let environment = self.environment(game)?;
        let count =
            environment.problem.perft(depth, environment.request(environment.deadline()))?;
        Ok((count, environment.notes))
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(GameSolution { value, best_move, turn }) = &self.game {
            let ending = ["loses", "draws", "wins"][(value + 1) as usize];
            return match (turn, best_move) {
                (Turn::Of(side), Some(best)) => writeln!(
                    f,
                    "{}\n{} is to move, and {ending} with perfect play (value {value})\nbest move: {best}",
                    self.env, GLYPHS[*side as usize]
                ),
                (Turn::Won(side), _) => writeln!(
                    f,
                    "{}\nthe game is over: {} has won",
                    self.env, GLYPHS[*side as usize]
                ),
                _ => writeln!(f, "{}\nthe game is over: it is a draw", self.env),
            };
        }
        writeln!(f, "{}: {}", self.env, number::counted(self.states.unwrap_or(0), "state"))?;
        writeln!(f, "optimal return: {:.6}", self.optimal_return)?;
        match self.actions.as_deref() {
            None => Ok(()),
            Some([]) => writeln!(f, "no route fits the step limit: raise `max_steps`"),
            Some(route) => writeln!(
                f,
                "shortest route: {}\n{}",
                number::counted(route.len() as u64, "move"),
                route.join(" ")
            ),
        }
    }
}
