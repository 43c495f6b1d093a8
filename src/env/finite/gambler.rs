//! The gambler's problem (Sutton and Barto, example 4.3). A state is the capital.

use super::scenery::{CURRENT, line};
use super::{Finite, Scenery, Transition, scenes};
use crate::base::canvas::{Canvas, Style};
use crate::base::error::Result;
use crate::base::settings::{Key, Settings};
use crate::env::rules::Action;
use crate::env::state_grid::StateGrid;

pub(crate) const KEYS: &[Key] = &[
    Key::new("heads", "the chance of winning a stake; default 0.4"),
    Key::new("goal", "the capital that wins; default 100"),
    Key::new("start", "the first capital; default: any"),
];

pub(crate) fn from_settings(settings: &mut Settings) -> Result<Finite> {
    let heads = settings.number("heads", 0.4, 0.0..=1.0)?;
    let goal = settings.count("goal", 100, 2..=2000)?;
    let mut starts = 1..=goal - 1;
    if settings.layer("start").is_some() {
        let start = settings.count("start", 1, starts)?;
        starts = start..=start;
    }
    let gambler = Gambler { goal: goal as usize };
    let starts = starts.map(|capital| (1.0, capital as usize));
    Ok(Finite::new(gambler, starts, |gambler, capital, action| {
        let stake = action + 1;
        if stake > gambler.largest_stake(capital) {
            return Vec::new();
        }
        let wins = capital + stake == gambler.goal;
        vec![
            Transition::new(heads, capital + stake, f64::from(wins), wins),
            Transition::new(1.0 - heads, capital - stake, 0.0, capital == stake),
        ]
    }))
}

struct Gambler {
    goal: usize,
}

impl Gambler {
    fn largest_stake(&self, capital: usize) -> usize {
        capital.min(self.goal - capital)
    }
}

impl Scenery for Gambler {
    fn action_count(&self) -> usize {
        self.goal / 2
    }

    fn action_name(&self, action: Action) -> String {
        (action + 1).to_string()
    }

    fn state_count(&self) -> usize {
        self.goal + 1
    }

    fn state_name(&self, capital: usize) -> String {
        capital.to_string()
    }

    /// Enough for stakes of 1 on a fair coin.
    fn step_limit(&self) -> u64 {
        (self.goal as u64).pow(2).max(100)
    }

    fn draw(&self, capital: usize) -> Canvas {
        const BAR: usize = 25;
        let filled = (BAR * capital).div_ceil(self.goal);
        let mut canvas = Canvas::new(BAR + 2, 2);
        canvas.write(0, 0, &format!("capital {capital} of {}", self.goal), Style::PLAIN);
        canvas.write(0, 1, &format!("[{:BAR$}]", ""), Style::PLAIN);
        canvas.write(1, 1, &"$".repeat(filled), CURRENT);
        canvas.with_scene(scenes::capital(capital, self.goal))
    }

    fn state_of(&self, observation: &[i32]) -> Option<usize> {
        Some(observation[0] as usize).filter(|&capital| self.largest_stake(capital) > 0)
    }

    /// Bold play.
    fn rule_of_thumb(&self, capital: usize) -> Option<Action> {
        self.largest_stake(capital).checked_sub(1)
    }

    fn grids(&self, _: usize) -> Vec<StateGrid<usize>> {
        line(self, "capital", 1..self.goal)
    }

    fn metric(&self) -> Option<&'static str> {
        Some("success")
    }

    fn achieves(&self, capital: usize) -> bool {
        capital == self.goal
    }
}
