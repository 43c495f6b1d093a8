//! Stretches of a log, and whether its return rises from one to the next.

use std::fmt;

use ndarray::ArrayView1;

use crate::base::error::Result;
use crate::base::number;
use crate::stats::interval::Estimate;
use crate::store::log::Log;

/// A stretch of a log has a level only with this many rows.
pub(super) const LEAST_ROWS: usize = 3;

/// The mean return of a log in two stretches at its end.
pub(super) struct Trend {
    pub before: f64,
    pub last: f64,
    /// Whether luck explains the difference less than once in a hundred times.
    is_real: bool,
}

impl Trend {
    /// From the share `from` of the run's steps to `middle`, and from there on. `None` for too few rows.
    pub fn of(log: &Log, from: f64, middle: f64) -> Result<Option<Self>> {
        let before = stretch(log, "mean_return", from, middle)?;
        let last = stretch(log, "mean_return", middle, 1.0)?;
        if before.len().min(last.len()) < LEAST_ROWS {
            return Ok(None);
        }
        let is_real = Estimate::of_difference(&last, &before).p_value < 0.01;
        Ok(Some(Self { before: mean(&before), last: mean(&last), is_real }))
    }

    pub fn gain(&self) -> f64 {
        self.last - self.before
    }

    pub fn rises_by(&self, least: f64) -> bool {
        self.is_real && self.gain() > least
    }
}

impl fmt::Display for Trend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "from {} to {}", number::short(self.before), number::short(self.last))
    }
}

/// The values of a column in the rows that end after the share `from` of the run's steps, up to `to`.
pub(super) fn stretch(log: &Log, column: &str, from: f64, to: f64) -> Result<Vec<f64>> {
    let steps = log.running_total("steps")?;
    let all_steps = steps[steps.len() - 1];
    let mut values = Vec::new();
    for (&steps, &value) in steps.iter().zip(log.with_gaps(column)?) {
        if steps > from * all_steps && steps <= to * all_steps && !value.is_nan() {
            values.push(value);
        }
    }
    Ok(values)
}

pub(super) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values[values.len() / 2]
}

pub(super) fn mean(values: &[f64]) -> f64 {
    ArrayView1::from(values).mean().unwrap_or(0.0)
}
