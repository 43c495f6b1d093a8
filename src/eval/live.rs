//! An episode that is stepped from outside, by a person or a program, with its types hidden.

use std::any::Any;

use serde::Serialize;

use super::arena::Arena;
use crate::base::canvas::Canvas;
use crate::base::error::{Error, Result};
use crate::env::observed::Space;
use crate::env::rules::{Action, Rules};
use crate::env::simulator::{Env, Simulator, Status, Step};
use crate::game::notation::{folded, legal_moves_are};
use crate::game::rules::Side;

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
    /// The state as numbers, row by row, as the side to move sees it.
    pub observation: Vec<i32>,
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

impl Situation {
    pub(super) fn of<R: Rules>(arena: &Arena<R>, env: &Simulator<R>) -> Self {
        let (rules, state, over) = (env.rules(), env.state(), env.status() != Status::Running);
        let (actions, is_rival): (Vec<Action>, _) =
            (env.legal_actions().collect(), rules.is_rivals_turn(state));
        let Space { shape, highest: mut observation } = (arena.senses.space)(rules);
        (arena.senses.observe)(rules, state, is_rival, &mut observation);
        Self {
            step: env.steps(),
            total_reward: env.total_reward(),
            over,
            to_move: (arena.is_game() && !over).then_some(if is_rival { 'o' } else { 'x' }),
            position: (arena.senses.write_position)(rules, state),
            observation,
            shape,
            action_count: rules.action_count(),
            board: env.render().to_string(),
            legal: actions.iter().map(|&action| rules.action_name(action)).collect(),
            actions,
        }
    }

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

pub(crate) trait Live: Send + Sync {
    fn reset(&mut self, seed: u64);

    /// In a game, an illegal move is an error and changes nothing.
    fn step(&mut self, action: Action) -> Result<Step>;

    fn set_position(&mut self, text: &str) -> Result<()>;

    fn fork(&self) -> Box<dyn Live>;

    fn simulator(&self) -> &dyn Any;

    fn status(&self) -> Status;

    fn steps(&self) -> u64;

    fn total_reward(&self) -> f64;

    /// The side to move where both are played; otherwise the first.
    fn side(&self) -> Side;

    fn action_count(&self) -> usize;

    fn action_name(&self, action: Action) -> String;

    fn legal_actions(&self) -> Vec<Action>;

    fn action_mask(&self) -> Vec<i8>;

    fn render(&self) -> Canvas;

    /// Pictures of a move under way.
    fn in_between(&self, action: Action) -> Vec<Canvas>;

    fn space(&self) -> Space;

    fn observe(&self, side: Side, values: &mut [i32]);

    fn situation(&self) -> Situation;
}

impl<R: Rules> Arena<R> {
    pub fn live(&self) -> Box<dyn Live> {
        Box::new(Stepped { arena: self.clone(), env: self.simulator() })
    }
}

struct Stepped<R: Rules> {
    arena: Arena<R>,
    env: Simulator<R>,
}

impl<R: Rules> Live for Stepped<R> {
    fn reset(&mut self, seed: u64) {
        self.env.reset(seed);
    }

    fn step(&mut self, action: Action) -> Result<Step> {
        self.arena.check_move(&self.env, action)?;
        self.env.step(action)
    }

    fn set_position(&mut self, text: &str) -> Result<()> {
        let (state, result) = (self.arena.senses.read_position)(self.env.rules(), text)?;
        self.env.jump_to(state, result.unwrap_or(0.0));
        Ok(())
    }

    fn fork(&self) -> Box<dyn Live> {
        Box::new(Self { arena: self.arena.clone(), env: self.env.clone() })
    }

    fn simulator(&self) -> &dyn Any {
        &self.env
    }

    fn status(&self) -> Status {
        self.env.status()
    }

    fn steps(&self) -> u64 {
        self.env.steps()
    }

    fn total_reward(&self) -> f64 {
        self.env.total_reward()
    }

    fn side(&self) -> Side {
        Side::BOTH[usize::from(self.env.rules().is_rivals_turn(self.env.state()))]
    }

    fn action_count(&self) -> usize {
        self.env.action_count()
    }

    fn action_name(&self, action: Action) -> String {
        self.env.rules().action_name(action)
    }

    fn legal_actions(&self) -> Vec<Action> {
        self.env.legal_actions().collect()
    }

    fn action_mask(&self) -> Vec<i8> {
        let mut mask = vec![0; self.env.action_count()];
        self.arena.mark_legal(&self.env, &mut mask);
        mask
    }

    fn render(&self) -> Canvas {
        self.env.render()
    }

    fn in_between(&self, action: Action) -> Vec<Canvas> {
        let rules = self.env.rules();
        rules.in_between(self.env.state(), action).iter().map(|state| rules.draw(state)).collect()
    }

    fn space(&self) -> Space {
        (self.arena.senses.space)(self.env.rules())
    }

    fn observe(&self, side: Side, values: &mut [i32]) {
        (self.arena.senses.observe)(
            self.env.rules(),
            self.env.state(),
            side == Side::Second,
            values,
        );
    }

    fn situation(&self) -> Situation {
        Situation::of(&self.arena, &self.env)
    }
}
