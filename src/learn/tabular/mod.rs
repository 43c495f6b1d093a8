//! Q-learning (Watkins, 1989): a value for each state and action.

mod table;

use super::explore::Best;
use super::tensor::Tensors;
use super::{Basics, Family, Kind, Learner, Rates};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::Settings;
use crate::env::capability::{Keyed, Policy, Rater};
use crate::env::simulator::{Env, Simulator, Status};
use table::Table;

pub(crate) const KINDS: &[Kind] = &[Kind {
    name: "q-learning",
    about: "a table of action values, moved toward the best next action",
    family: Family::Tabular,
    keys: &[],
}];

struct Tabular<R: Keyed> {
    table: Table<R>,
    gamma: f64,
}

pub(crate) fn build<R: Keyed>(
    rules: &R,
    _: &Kind,
    basics: Basics,
    _: &mut Settings,
) -> Result<Box<dyn Learner<R>>> {
    Ok(Box::new(Tabular { table: Table::new(rules, basics), gamma: basics.gamma }))
}

impl<R: Keyed> Learner<R> for Tabular<R> {
    fn learn_episode(&mut self, env: &mut Simulator<R>, rates: Rates, rng: &mut Rng) -> Result<()> {
        let mut row = self.table.row_of(env.rules(), env.state())?;
        let mut best = Best::of(self.table.values(row));
        loop {
            let action = rates.exploration.choose(self.table.values(row), best, rng)?;
            let step = env.step(action)?;
            if step.status == Status::Terminated {
                return self.table.nudge(row, action, step.reward, rates.alpha);
            }
            // A time-out is not an ending: the state it stops in keeps its value.
            let next_row = self.table.row_of(env.rules(), env.state())?;
            best = Best::of(self.table.values(next_row));
            self.table.nudge(row, action, step.reward + self.gamma * best.value, rates.alpha)?;
            if step.status == Status::Truncated {
                return Ok(());
            }
            if next_row == row {
                best = Best::of(self.table.values(row));
            }
            row = next_row;
        }
    }

    fn save(&self) -> Tensors {
        self.table.save()
    }

    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        self.table.load(tensors)
    }
}

impl<R: Keyed> Policy<R> for Tabular<R> {
    fn rater(&self) -> Box<dyn Rater<R> + '_> {
        Box::new(&self.table)
    }

    fn gamma(&self) -> f64 {
        self.gamma
    }
}
