//! The small MDP on which Q-learning overestimates (Sutton and Barto, example 6.7).

use super::normal::standard_normal;
use super::scenery::{CURRENT, Sampler};
use super::{Finite, Scenery, Transition, scenes};
use crate::base::canvas::Canvas;
use crate::base::error::Result;
use crate::base::settings::{Key, Settings};
use crate::env::rules::{Action, Outcome, REWARDS};

pub(crate) const KEYS: &[Key] = &[
    Key::new("actions", "how many actions there are in state B; default 10"),
    Key::new("mean", "their mean reward; default -0.1"),
    Key::new("noise", "the standard deviation of their rewards; default 1"),
];

const STATES: [&str; 4] = ["A", "B", "left end", "right end"];
const A: usize = 0;
const B: usize = 1;
const LEFT_END: usize = 2;
const RIGHT_END: usize = 3;

/// The actions of A. Those of B come after them.
const TURNS: [&str; 2] = ["left", "right"];
const LEFT: Action = 0;
const RIGHT: Action = 1;

pub(crate) fn from_settings(settings: &mut Settings) -> Result<Finite> {
    let fork = Fork {
        actions_in_b: settings.count("actions", 10, 1..=10_000)? as usize,
        mean: settings.number("mean", -0.1, REWARDS)?,
        noise: settings.number("noise", 1.0, 0.0..=*REWARDS.end())?,
    };
    Ok(Finite::new(fork, [(1.0, A)], |fork, state, action| {
        fork.transition(state, action).into_iter().collect()
    }))
}

#[derive(Clone, Copy)]
struct Fork {
    actions_in_b: usize,
    mean: f64,
    noise: f64,
}

impl Fork {
    fn transition(&self, state: usize, action: Action) -> Option<Transition> {
        match (state, action) {
            (A, LEFT) => Some(Transition::certain(B, 0.0, false)),
            (A, RIGHT) => Some(Transition::certain(RIGHT_END, 0.0, true)),
            (B, _) if action >= TURNS.len() => Some(Transition::certain(LEFT_END, self.mean, true)),
            _ => None,
        }
    }
}

impl Scenery for Fork {
    fn action_count(&self) -> usize {
        TURNS.len() + self.actions_in_b
    }

    fn action_name(&self, action: Action) -> String {
        match TURNS.get(action) {
            Some(&turn) => turn.to_owned(),
            None => format!("b{}", action - TURNS.len() + 1),
        }
    }

    fn state_count(&self) -> usize {
        STATES.len()
    }

    fn state_name(&self, state: usize) -> String {
        STATES[state].to_owned()
    }

    /// With room to spare, so that a solver sees that it does not matter.
    fn step_limit(&self) -> u64 {
        10
    }

    fn draw(&self, state: usize) -> Canvas {
        let mut canvas = Canvas::from_text(" # <== B <-- A --> # ");
        let (x, name) = [(12, 'A'), (6, 'B'), (0, '#'), (18, '#')][state];
        canvas.write(x, 0, &format!("[{name}]"), CURRENT);
        canvas.with_scene(scenes::fork(x / 6))
    }

    fn state_of(&self, observation: &[i32]) -> Option<usize> {
        Some(observation[0] as usize).filter(|&state| state <= B)
    }

    fn metric(&self) -> Option<&'static str> {
        Some("left")
    }

    fn achieves(&self, state: usize) -> bool {
        state == LEFT_END
    }

    fn sampler(&self) -> Option<Sampler> {
        let fork = *self;
        Some(Box::new(move |pair, rng| {
            let state = pair / fork.action_count();
            let way =
                fork.transition(state, pair % fork.action_count()).expect("the move is legal");
            let noise = if state == B { fork.noise * standard_normal(rng) } else { 0.0 };
            Outcome { reward: way.reward + noise, ..way.outcome() }
        }))
    }
}
