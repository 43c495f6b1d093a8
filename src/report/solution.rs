//! The exact optimum of an environment, or the minimax value of a game.

use std::fmt;

use serde::Serialize;

use crate::base::number;
use crate::game::draw::GLYPHS;
use crate::game::rules::Turn;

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
    pub(crate) turn: Turn,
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
