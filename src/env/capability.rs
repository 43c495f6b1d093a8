//! What an environment can offer beyond its rules. Learners and searches name the capabilities
//! they need, never an environment.

use std::hash::Hash;

use super::rules::{Action, Move, Outcome, Rules};
use crate::base::seed::Rng;

/// States can be rows of a table.
pub trait Keyed: Rules {
    /// `[u64; N]`, with as many words as a state needs.
    type Key: Copy + Ord + Hash + Send + Sync + AsRef<[u64]> + for<'a> TryFrom<&'a [u64]>;

    /// Equal for two states only if they are the same to the agent. Saved policies depend on it.
    fn key(&self, state: &Self::State) -> Self::Key;

    /// A number above the first word of every key, if all other words are always 0. A small
    /// bound lets a table index its rows without hashing.
    fn key_bound(&self) -> Option<u64> {
        None
    }
}

/// Every start and every outcome of chance can be listed, for exact solving and for search.
pub trait Listable: Rules<State: Eq + Hash, After: Eq + Hash> {
    /// Visits each first state with its probability.
    fn each_start(&self, visit: impl FnMut(f64, Self::State));

    /// Visits each outcome of [`Rules::chance`] with its probability.
    fn each_outcome(&self, after: &Self::After, visit: impl FnMut(f64, Outcome<Self::State>));

    /// About how many states there are, so that a hopeless solve is refused at once.
    fn state_estimate(&self) -> f64;

    /// What tables of values call a state; no two may share a name. By default it goes by its
    /// [position](crate::Observed::write_position), or else by its key.
    fn state_name(&self, _state: &Self::State) -> Option<String> {
        None
    }

    /// Whether [`Rules::chance`] draws rewards of which the outcomes give only the means.
    #[doc(hidden)]
    fn lists_mean_rewards(&self) -> bool {
        false
    }
}

/// How large a [`Graded`] problem is.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// About how many distinct codes its states have.
    pub states: f64,
    /// No state's grade is above this, so no episode is longer.
    pub grades: u64,
}

/// Each state has a grade, which a move keeps and chance raises, as with the tile sum in 2048.
/// Chance ends an episode only in a state that has no move.
pub(crate) trait Graded: Listable<After = <Self as Rules>::State> {
    /// The most that chance raises the grade by.
    const LARGEST_RISE: usize;

    /// `None` if the states do not fit codes.
    fn extent(&self) -> Option<Extent>;

    fn grade(&self, state: &Self::State) -> usize;

    /// Equal for two states only if they have the same value.
    fn encode(&self, state: &Self::State) -> u64;

    fn decode(&self, code: u64) -> Self::State;
}

/// Lists of cells whose contents together select one weight.
pub type Tuples = Vec<Vec<usize>>;

/// An afterstate is a row of cells, for n-tuple networks.
pub trait Cells: Rules {
    /// For each cell, how many values it can take: at most 256.
    fn cell_ranges(&self) -> Vec<usize>;

    /// Writes each cell's value into the front of `cells`.
    fn read_cells(&self, after: &Self::After, cells: &mut [u8]);

    /// The tuple sets that a config can name. The first is the default.
    fn named_tuples(&self) -> Vec<(&'static str, Tuples)>;

    /// The permutations of the cells that keep an afterstate's value, the identity among them.
    fn symmetries(&self) -> Vec<Vec<usize>> {
        vec![(0..self.cell_ranges().len()).collect()]
    }

    /// What `learner.curriculum` draws its starts with.
    #[doc(hidden)]
    fn curriculum(&self) -> Option<Curriculum<Self>> {
        None
    }
}

/// From the states of an episode, draws a harder one, and for how many steps to play on from it.
pub type Curriculum<R> =
    fn(&R, &[<R as Rules>::State], &mut Rng) -> Option<(<R as Rules>::State, u64)>;

/// Gives each action a value, of which an agent takes the highest. Heuristics, learned policies,
/// searches and exact solutions are all raters.
pub trait Rater<R: Rules> {
    /// Writes the value of each legal action into `values`, which holds minus infinity on entry.
    fn rate(&mut self, rules: &R, state: &R::State, steps_left: u64, values: &mut [f64]);

    /// Rates the leaves of a search, with a row of `values` for each.
    #[doc(hidden)]
    fn rate_many(&mut self, rules: &R, states: &[R::State], steps_left: u64, values: &mut [f64]) {
        for (state, values) in states.iter().zip(values.chunks_exact_mut(rules.action_count())) {
            self.rate(rules, state, steps_left, values);
        }
    }

    /// Forgets the last episode.
    fn reset(&mut self) {}
}

/// The value of an action that is not legal.
pub(crate) const ILLEGAL: f64 = f64::NEG_INFINITY;

/// The highest of some action values.
#[inline]
pub(crate) fn highest(values: &[f64]) -> f64 {
    // Unlike f64::max, this compiles to one instruction.
    values.iter().fold(ILLEGAL, |best, &value| if value > best { value } else { best })
}

/// Rates a move by its reward plus what a function makes of its afterstate.
#[derive(Clone)]
pub(crate) struct ByAfterstate<F>(pub F);

impl<R: Rules, F: Fn(&R, &R::After) -> f64> Rater<R> for ByAfterstate<F> {
    fn rate(&mut self, rules: &R, state: &R::State, _: u64, values: &mut [f64]) {
        rules.each_move(state, |action, made| {
            values[action] = match made {
                Move::Continue(reward, after) => reward + (self.0)(rules, &after),
                Move::End(reward, _) => reward,
            };
        });
    }
}

/// Rates the action that a function chooses 1, and the other legal ones 0.
#[derive(Clone)]
pub(crate) struct ByChoice<F>(pub F);

impl<R: Rules, F: Fn(&R::State) -> Action> Rater<R> for ByChoice<F> {
    fn rate(&mut self, rules: &R, state: &R::State, _: u64, values: &mut [f64]) {
        let chosen = (self.0)(state);
        rules.each_move(state, |action, _| values[action] = f64::from(action == chosen));
    }
}
