//! The random walk (Sutton and Barto, examples 6.2, 7.1 and 9.1): there is nothing to choose, only values to predict.

use super::scenery::{CURRENT, line};
use super::{Finite, Scenery, Transition, scenes};
use crate::base::canvas::{Canvas, Style};
use crate::base::error::Result;
use crate::base::settings::{Key, Settings};
use crate::env::rules::{Action, REWARDS};
use crate::env::state_grid::StateGrid;

pub(crate) const KEYS: &[Key] = &[
    Key::new("states", "how many states lie between the two ends; default 5"),
    Key::new("left_reward", "the reward for reaching the left end; default 0"),
    Key::new("right_reward", "the reward for reaching the right end; default 1"),
    Key::new("jump", "the farthest that a step goes, all distances being alike; default 1"),
];

const LETTERS: [&str; 5] = ["A", "B", "C", "D", "E"];
const END: Style = Style::new([238, 238, 238], [88, 88, 88]);

pub(crate) fn from_settings(settings: &mut Settings) -> Result<Finite> {
    let length = settings.count("states", 5, 1..=1000)? as usize;
    let left_reward = settings.number("left_reward", 0.0, REWARDS)?;
    let right_reward = settings.number("right_reward", 1.0, REWARDS)?;
    // It stays out of a config that does not give it, so that stored runs keep their environment.
    let jump = match settings.layer("jump") {
        Some(_) => settings.count("jump", 1, 1..=1000)? as usize,
        None => 1,
    };
    let chance = 0.5 / jump as f64;
    let step_to = |next| match next {
        0 => Transition::new(chance, next, left_reward, true),
        _ if next > length => Transition::new(chance, length + 1, right_reward, true),
        _ => Transition::new(chance, next, 0.0, false),
    };
    Ok(Finite::new(Walk { length }, [(1.0, length.div_ceil(2))], |walk, state, _| {
        if walk.is_end(state) {
            return Vec::new();
        }
        let left = (1..=jump).rev().map(|distance| state.saturating_sub(distance));
        left.chain(state + 1..=state + jump).map(step_to).collect()
    }))
}

/// States 1 to `length`, with an end on either side.
struct Walk {
    length: usize,
}

impl Walk {
    fn is_end(&self, state: usize) -> bool {
        state == 0 || state > self.length
    }
}

impl Scenery for Walk {
    fn action_count(&self) -> usize {
        1
    }

    fn action_name(&self, _: Action) -> String {
        "step".to_owned()
    }

    fn state_count(&self) -> usize {
        self.length + 2
    }

    fn state_name(&self, state: usize) -> String {
        match state {
            0 => "left end".to_owned(),
            _ if state > self.length => "right end".to_owned(),
            _ if self.length == LETTERS.len() => LETTERS[state - 1].to_owned(),
            _ => state.to_string(),
        }
    }

    /// Fewer than one walk in 10^20 is longer.
    fn step_limit(&self) -> u64 {
        10 * (self.length as u64 + 1).pow(2)
    }

    fn draw(&self, walker: usize) -> Canvas {
        const MAX_SHOWN: usize = 21;
        let digits = self.length.to_string().len();
        let pitch = digits + 2;
        let mut canvas = Canvas::new(pitch * self.state_count(), 1);
        for state in 0..self.state_count() {
            let (name, style) = match self.is_end(state) {
                true => ("#".repeat(digits), END),
                false => (self.state_name(state), Style::PLAIN),
            };
            if state == walker {
                canvas.write(pitch * state, 0, &format!("[{name:>digits$}]"), CURRENT);
            } else {
                canvas.write(pitch * state, 0, &format!(" {name:>digits$} "), style);
            }
        }
        canvas.focus_on(pitch * walker, 0);
        let name = |state| (!self.is_end(state)).then(|| self.state_name(state));
        canvas.with_scene(scenes::walk(self.state_count(), MAX_SHOWN, walker, &name))
    }

    fn state_of(&self, observation: &[i32]) -> Option<usize> {
        Some(observation[0] as usize).filter(|&state| !self.is_end(state))
    }

    fn grids(&self, _: usize) -> Vec<StateGrid<usize>> {
        line(self, "state", 1..self.length + 1)
    }

    fn metric(&self) -> Option<&'static str> {
        Some("right")
    }

    fn achieves(&self, state: usize) -> bool {
        state > self.length
    }
}
