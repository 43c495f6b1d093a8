//! A state as outside players are told of it.

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::env::any::AnyEnv;
use crate::env::rules::{Action, legal_moves_are};
use crate::env::simulator::Status;
use crate::game::notation::folded;

/// All that an outside player is told of a state.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Situation {
    /// The steps taken so far.
    pub step: u64,
    /// The rewards earned so far; in a game, the first player's result.
    #[serde(rename = "return")]
    pub total_reward: f64,
    /// Whether the episode has ended.
    pub over: bool,
    /// In a game that goes on, `x` for the first player or `o` for the second.
    pub to_move: Option<char>,
    /// The state on one line.
    pub position: String,
    /// The state as numbers, row by row, as the side to move sees it. It is empty where they are real.
    #[serde(skip)]
    pub observation: Vec<i32>,
    /// The same as real numbers, for every environment.
    #[serde(skip)]
    pub features: Vec<f64>,
    /// Whichever of the two a program is sent.
    #[serde(rename = "observation")]
    numbers: Numbers,
    /// Its dimensions; none if it is a single number.
    pub shape: Vec<usize>,
    /// The state as a picture.
    pub board: String,
    /// The names of the legal actions.
    pub legal: Vec<String>,
    /// Their numbers.
    #[serde(skip)]
    pub actions: Vec<Action>,
    /// How many actions there are, legal or not.
    #[serde(skip)]
    pub action_count: usize,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Numbers {
    Whole(Vec<i32>),
    Real(Vec<f64>),
}

impl dyn AnyEnv {
    pub fn situation(&self) -> Situation {
        let over = self.status() != Status::Running;
        let is_opponents_turn = self.is_opponents_turn();
        let actions = self.legal_actions();
        let space = self.space();
        let features = self.features();
        let (observation, numbers) = if space.is_real() {
            (Vec::new(), Numbers::Real(features.clone()))
        } else {
            let mut whole = space.highest;
            self.observe(is_opponents_turn, &mut whole);
            (whole.clone(), Numbers::Whole(whole))
        };
        Situation {
            step: self.steps(),
            total_reward: self.total_reward(),
            over,
            to_move: (self.is_game() && !over).then_some(if is_opponents_turn { 'o' } else { 'x' }),
            position: self.position(),
            observation,
            features,
            numbers,
            shape: space.shape,
            action_count: self.action_count(),
            board: self.render().to_string(),
            legal: actions.iter().map(|&action| self.action_name(action)).collect(),
            actions,
        }
    }
}

impl Situation {
    /// The legal action that someone typed.
    pub(crate) fn action_named(&self, typed: &str) -> Result<Action> {
        let among = |is_same: &dyn Fn(&String) -> bool| self.legal.iter().position(is_same);
        let index =
            among(&|name| name == typed).or_else(|| among(&|name| folded(name) == folded(typed)));
        let shown: String = typed.chars().take(40).collect();
        let refusal = || {
            Error::input(format!("`{shown}` is not a legal move")).fix(legal_moves_are(&self.legal))
        };
        index.map(|index| self.actions[index]).ok_or_else(refusal)
    }
}
