//! Q-learning, SARSA and Expected SARSA, which differ only in what the next state is worth.

use super::table::Table;
use super::{Experience, Method, Next};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::env::capability::Keyed;
use crate::learn::explore::Exploration;

pub(super) trait Target: Copy + Send + Sync + 'static {
    const NEEDS_NEXT_ACTION: bool = false;
    /// Whether it values the greedy policy, not the one that is played.
    const IS_OFF_POLICY: bool = false;

    /// What the next state is worth, given its action values.
    fn worth(values: &[f64], next: Next, exploration: Exploration) -> f64;

    /// Where the step's value should move.
    #[inline(always)]
    fn of<R: Keyed>(table: &Table<R>, step: Experience) -> f64 {
        match step.next {
            Some(next) => {
                step.reward
                    + step.gamma * Self::worth(table.values(next.row), next, step.exploration)
            }
            None => step.reward,
        }
    }
}

/// Watkins (1989): the best next action.
#[derive(Clone, Copy)]
pub(super) struct QLearning;

impl Target for QLearning {
    const IS_OFF_POLICY: bool = true;

    #[inline(always)]
    fn worth(_: &[f64], next: Next, _: Exploration) -> f64 {
        next.best.value
    }
}

/// Rummery and Niranjan (1994): the next action that is taken.
#[derive(Clone, Copy)]
pub(super) struct Sarsa;

impl Target for Sarsa {
    const NEEDS_NEXT_ACTION: bool = true;

    #[inline(always)]
    fn worth(values: &[f64], next: Next, _: Exploration) -> f64 {
        values[next.action.expect("the loop chooses first")]
    }
}

/// Van Seijen, van Hasselt, Whiteson and Wiering (2009): the mean over the next actions.
#[derive(Clone, Copy)]
pub(super) struct ExpectedSarsa;

impl Target for ExpectedSarsa {
    #[inline(always)]
    fn worth(values: &[f64], next: Next, exploration: Exploration) -> f64 {
        exploration.expectation(values, next.best)
    }
}

pub(super) struct OneStep<T>(pub T);

impl<T: Target> Method for OneStep<T> {
    const CHOOSES_FIRST: bool = T::NEEDS_NEXT_ACTION;

    #[inline(always)]
    fn learn<R: Keyed>(
        &mut self,
        table: &mut Table<R>,
        step: Experience,
        _: &mut Rng,
    ) -> Result<()> {
        table.nudge(step.entry, T::of(table, step), step.alpha)
    }
}
