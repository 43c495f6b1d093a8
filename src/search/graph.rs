//! The MDP written out: every state that play can reach, numbered, with its transitions.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Result};
use crate::env::capability::Listable;
use crate::env::rules::{Move, no_legal_action};

/// In place of a number, where the episode ends.
pub(super) const END: u32 = u32::MAX;

/// A move of the agent.
pub(super) struct Choice {
    pub reward: f64,
    pub after: u32,
}

/// An outcome of chance.
pub(super) struct Chance {
    pub probability: f64,
    pub reward: f64,
    pub state: u32,
}

/// Lists of differing lengths, end to end.
pub(super) struct Lists<T> {
    items: Vec<T>,
    bounds: Vec<usize>,
}

impl<T> Lists<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), bounds: vec![0] }
    }

    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    pub fn end_list(&mut self) {
        self.bounds.push(self.items.len());
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn get(&self, list: usize) -> &[T] {
        &self.items[self.bounds[list]..self.bounds[list + 1]]
    }
}

pub(super) struct Graph<R: Listable> {
    pub starts: Vec<(f64, u32)>,
    /// By state.
    pub choices: Lists<Choice>,
    /// By afterstate.
    pub chances: Lists<Chance>,
    pub after_numbers: FxHashMap<R::After, u32>,
    /// The most steps that it takes to reach a state.
    pub depth: u64,
}

/// Gives each new value the next number, and keeps them in that order.
pub(super) struct Numbering<T> {
    numbers: FxHashMap<T, u32>,
    pub values: Vec<T>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    pub fn new() -> Self {
        Self { numbers: FxHashMap::default(), values: Vec::new() }
    }

    pub fn number(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }
}

impl<R: Listable> Graph<R> {
    /// Breadth first. `on_listed` is told now and then what share of the states is listed.
    pub fn list(
        rules: &R,
        max_states: f64,
        deadline: &Deadline,
        mut on_listed: impl FnMut(f64),
    ) -> Result<Self> {
        let estimate = rules.state_estimate();
        check_size(estimate, max_states)?;
        let mut states = Numbering::new();
        let mut afters = Numbering::new();
        let mut starts = Vec::new();
        let mut choices = Lists::new();
        let mut chances = Lists::new();
        rules.each_start(|probability, state| starts.push((probability, states.number(state))));
        let mut depth = 0;
        let mut end_of_depth = states.values.len();
        while let Some(state) = states.values.get(choices.len()) {
            if choices.len() == end_of_depth {
                depth += 1;
                end_of_depth = states.values.len();
            }
            rules.each_move(state, |_, made| {
                let reward = made.reward();
                let after =
                    if let Move::Continue(_, after) = made { afters.number(after) } else { END };
                choices.items.push(Choice { reward, after });
            });
            choices.end_list();
            if choices.get(choices.len() - 1).is_empty() {
                return Err(no_legal_action());
            }
            while let Some(after) = afters.values.get(chances.len()) {
                rules.each_outcome(after, |probability, outcome| {
                    let state = if outcome.ended { END } else { states.number(outcome.state) };
                    chances.items.push(Chance { probability, reward: outcome.reward, state });
                });
                chances.end_list();
            }
            if choices.len() % 4096 == 0 {
                check_size(states.values.len() as f64, max_states)?;
                deadline.check()?;
                on_listed(choices.len() as f64 / estimate.max(states.values.len() as f64));
            }
        }
        Ok(Self { starts, choices, chances, after_numbers: afters.numbers, depth })
    }
}

fn check_size(states: f64, max_states: f64) -> Result<()> {
    if states > max_states {
        return Err(too_large(format!(
            "it has on the order of {states:.0e} states, and the limit is {max_states:.0e}"
        )));
    }
    Ok(())
}

pub(super) fn too_large(reason: String) -> Error {
    Error::new(ErrorKind::TooLarge, format!("this problem is too large to solve exactly: {reason}"))
        .fix("make it smaller, or measure against `heuristic` or `expectimax` instead")
}
