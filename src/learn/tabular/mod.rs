//! The tabular learners. They share the table and the loop, and differ in their [`Method`].

mod double;
mod one_step;
mod sweeping;
mod table;
mod traces;

use super::cutoff::Cutoff;
use super::explore::{Best, Exploration};
use super::tensor::Tensors;
use super::{Basics, Family, Kind, Learner, Rates, discount};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use crate::env::capability::{Keyed, Policy, Rater, Valuation};
use crate::env::rules::Action;
use crate::env::simulator::{Env, Simulator, Status};
use one_step::{ExpectedSarsa, OneStep, QLearning, Sarsa, Target};
use table::Table;

const fn kind(name: &'static str, about: &'static str, keys: &'static [Key]) -> Kind {
    Kind { name, about, family: Family::Tabular, keys, defaults: "", meaning: &[] }
}

pub(crate) const KINDS: &[Kind] = &[
    kind("q-learning", "action values, moved toward the best next action", traces::KEYS),
    kind("sarsa", "action values, moved toward the next action taken", traces::KEYS),
    kind("expected-sarsa", "action values, moved toward the mean next action", traces::KEYS),
    kind("double-q", "Q-learning with two tables, free of its upward bias", &[]),
    Kind {
        // The model does the averaging that a small step would.
        defaults: "alpha = 1.0",
        ..kind("prioritized-sweeping", "learns a model, and plans with it", sweeping::KEYS)
    },
];

pub(crate) fn build<R: Keyed>(
    rules: &R,
    kind: &Kind,
    basics: Basics,
    settings: &mut Settings,
) -> Result<Box<dyn Learner<R>>> {
    match kind.name {
        "sarsa" => temporal_difference(rules, basics, Sarsa, settings),
        "expected-sarsa" => temporal_difference(rules, basics, ExpectedSarsa, settings),
        "double-q" => Ok(learner(rules, basics, double::DoubleQ::default())),
        "prioritized-sweeping" => Ok(learner(rules, basics, sweeping::Sweeping::read(settings)?)),
        _ => temporal_difference(rules, basics, QLearning, settings),
    }
}

fn temporal_difference<R: Keyed>(
    rules: &R,
    basics: Basics,
    target: impl Target,
    settings: &mut Settings,
) -> Result<Box<dyn Learner<R>>> {
    let traces = traces::Traces::read(target, settings)?;
    Ok(match traces {
        Some(traces) => learner(rules, basics, traces),
        None => learner(rules, basics, OneStep(target)),
    })
}

fn learner<R: Keyed, M: Method>(rules: &R, basics: Basics, method: M) -> Box<dyn Learner<R>> {
    let table = Table::new(rules, basics, M::BYTES_PER_VALUE);
    Box::new(Tabular { table, method, gamma: basics.gamma })
}

/// One step, and the rates at which to learn from it.
#[derive(Clone, Copy)]
struct Experience {
    /// The table's entry for the state and the action.
    entry: usize,
    reward: f64,
    /// `None` if the episode ended. A time-out is not an ending: its state keeps its value.
    next: Option<Next>,
    alpha: f64,
    /// Negative in self-play, where the turn has passed.
    gamma: f64,
    exploration: Exploration,
}

#[derive(Clone, Copy)]
struct Next {
    row: usize,
    best: Best,
    /// The action that will be taken there, if the method [chooses first](Method::CHOOSES_FIRST).
    action: Option<Action>,
}

/// An update rule.
trait Method: Send + Sync + 'static {
    /// Whether the next action is chosen before the update, which depends on it.
    const CHOOSES_FIRST: bool = false;
    /// Whether an update changes the entry of its step alone.
    const IS_LOCAL: bool = true;
    /// What the method keeps beside each value of the table.
    const BYTES_PER_VALUE: usize = 0;

    /// What it may also come to keep for each value, and reserves as it goes.
    const LIKELY_EXTRA_BYTES: u64 = 0;

    fn begin_episode(&mut self) {}

    /// What it keeps from one episode to the next.
    fn save(&self) -> Tensors {
        Tensors::default()
    }

    fn load<R: Keyed>(&mut self, _table: &mut Table<R>, _tensors: &Tensors) -> Result<()> {
        Ok(())
    }

    fn learn<R: Keyed>(
        &mut self,
        table: &mut Table<R>,
        step: Experience,
        rng: &mut Rng,
    ) -> Result<()>;
}

struct Tabular<R: Keyed, M> {
    table: Table<R>,
    method: M,
    gamma: f64,
}

impl<R: Keyed, M: Method> Learner<R> for Tabular<R, M> {
    fn learn_episode(
        &mut self,
        env: &mut Simulator<R>,
        rates: Rates,
        rng: &mut Rng,
        cutoff: &mut Cutoff<'_>,
    ) -> Result<()> {
        let Self { table, method, gamma } = self;
        let Rates { alpha, exploration, .. } = rates;
        method.begin_episode();
        let mut row = table.row_of(env.rules(), env.state())?;
        let (mut best, mut chosen) = (Best::of(table.values(row)), None);
        loop {
            let action = match chosen {
                Some(action) => action,
                None => exploration.choose(table.values(row), best, rng)?,
            };
            let was_rivals_turn = env.rules().is_rivals_turn(env.state());
            let step = env.step(action)?;
            if cutoff.cuts_step() {
                return Ok(());
            }
            let entry = table.entry(row, action);
            let experience = Experience {
                entry,
                reward: step.reward,
                next: None,
                alpha,
                gamma: discount(*gamma, was_rivals_turn, env),
                exploration,
            };
            if step.status == Status::Terminated {
                return method.learn(table, experience, rng);
            }
            let next_row = table.row_of(env.rules(), env.state())?;
            best = Best::of(table.values(next_row));
            if M::CHOOSES_FIRST {
                chosen = Some(exploration.choose(table.values(next_row), best, rng)?);
            }
            let next = Some(Next { row: next_row, best, action: chosen });
            method.learn(table, Experience { next, ..experience }, rng)?;
            if step.status == Status::Truncated {
                return Ok(());
            }
            if !M::CHOOSES_FIRST && (next_row == row || !M::IS_LOCAL) {
                best = Best::of(table.values(next_row));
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

    fn save_progress(&self) -> Tensors {
        self.method.save()
    }

    fn load_progress(&mut self, tensors: &Tensors) -> Result<()> {
        self.method.load(&mut self.table, tensors)
    }

    fn most_bytes(&self) -> u64 {
        self.table.most_bytes(M::LIKELY_EXTRA_BYTES)
    }
}

impl<R: Keyed, M: Method> Policy<R> for Tabular<R, M> {
    fn rater(&self) -> Box<dyn Rater<R> + '_> {
        Box::new(&self.table)
    }

    fn valuation(&self) -> Valuation {
        Valuation { gamma: self.gamma, counts_steps: false }
    }
}
