//! Q-learning (Watkins, 1989): a value for each state and action.

mod table;

use super::tensor::Tensors;
use super::{Basics, Family, Kind, Learner, Rates, diverged};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::Settings;
use crate::env::capability::{Keyed, Policy, Rater, highest};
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
        while env.status() == Status::Running {
            let action = rates.exploration.choose(self.table.values(row), rng)?;
            let step = env.step(action)?;
            // A time-out is not an ending: the state it stops in keeps its value.
            let (next_row, future) = if step.status == Status::Terminated {
                (row, 0.0)
            } else {
                let next_row = self.table.row_of(env.rules(), env.state())?;
                (next_row, highest(self.table.values(next_row)))
            };
            let value = &mut self.table.values_mut(row)[action];
            *value += rates.alpha * (step.reward + self.gamma * future - *value);
            if !value.is_finite() {
                return Err(diverged());
            }
            row = next_row;
        }
        Ok(())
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
