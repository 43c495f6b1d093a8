//! Eligibility traces (Sutton and Barto, chapter 12): a step's error also moves the steps before it.

use super::one_step::Target;
use super::table::Table;
use super::{Experience, Method};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use crate::env::capability::Keyed;

pub(super) const KEYS: &[Key] = &[
    Key::new("lambda", "how far back eligibility traces reach, from 0 (none, the default) to 1"),
    Key::new("trace", "replacing (the default) or accumulating: what a second visit does"),
];

/// Fainter traces are dropped, so that a step's work does not grow with the episode.
const FAINTEST: f64 = 1e-6;

pub(super) struct Traces<T> {
    _target: T,
    lambda: f64,
    accumulates: bool,
    /// Entries of the table, and how much of an error each gets.
    eligible: Vec<(usize, f64)>,
}

impl<T: Target> Traces<T> {
    /// `None` at lambda 0.
    pub fn read(target: T, settings: &mut Settings) -> Result<Option<Self>> {
        let lambda = settings.number("lambda", 0.0, 0.0..=1.0)?;
        let accumulates =
            settings.choice("trace", &[("replacing", false), ("accumulating", true)])?;
        let traces = Self { _target: target, lambda, accumulates, eligible: Vec::new() };
        Ok((lambda > 0.0).then_some(traces))
    }
}

impl<T: Target> Method for Traces<T> {
    const CHOOSES_FIRST: bool = true;
    const IS_LOCAL: bool = false;
    const BYTES_PER_VALUE: usize = size_of::<(usize, f64)>();

    fn begin_episode(&mut self) {
        self.eligible.clear();
    }

    fn learn<R: Keyed>(
        &mut self,
        table: &mut Table<R>,
        step: Experience,
        _: &mut Rng,
    ) -> Result<()> {
        let error = T::of(table, step) - table.entries()[step.entry];
        // Watkins's Q(lambda): what follows an exploring action says nothing of the greedy policy.
        let strays = step.next.is_some_and(|next| {
            next.action.is_some_and(|action| table.values(next.row)[action] < next.best.value)
        });
        let fading = if T::IS_OFF_POLICY && strays { 0.0 } else { step.gamma * self.lambda };
        match self.eligible.iter_mut().find(|trace| trace.0 == step.entry) {
            Some((_, share)) if self.accumulates => *share += 1.0,
            Some((_, share)) => *share = 1.0,
            None => self.eligible.push((step.entry, 1.0)),
        }
        for (entry, share) in &mut self.eligible {
            table.add(*entry, step.alpha * error * *share)?;
            *share *= fading;
        }
        self.eligible.retain(|trace| trace.1.abs() >= FAINTEST);
        Ok(())
    }
}
