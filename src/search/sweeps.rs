//! What dynamic programming's methods share: the one-step lookahead, and sweeps until the values settle.

use super::mdp::{Choice, END, Mdp, too_large, value_of};
use super::meter::{Meter, OnProgress};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};

/// The error left in a settled value, as a share of it.
const ACCURACY: f64 = 1e-11;
/// A change that rounding alone can make.
const ROUNDING: f64 = 1e-14;
/// Smaller values count as 0, since numbers too small to be normal are very slow to work with.
const NEGLIGIBLE: f64 = 1e-200;
/// About a minute of work.
const MAX_BACKUPS: u64 = 30_000_000_000;
/// Each sweep has a cost of its own, which in a tiny problem outweighs its values.
const BACKUPS_OF_EMPTY_SWEEP: usize = 200;
/// The clock is read about once a millisecond.
const BACKUPS_BETWEEN_CHECKS: u64 = 500_000;

/// A state's new value, from the values of all states.
pub(crate) trait Backup: Fn(&mut Sweeper<'_>, usize, &[f64]) -> f64 {}

impl<F: Fn(&mut Sweeper<'_>, usize, &[f64]) -> f64> Backup for F {}

pub(crate) struct Sweeper<'a> {
    pub mdp: &'a Mdp,
    pub gamma: f64,
    pub(super) unit: f64,
    pub(super) deadline: Deadline,
    meter: Meter<'a>,
    /// By afterstate, its value in this sweep, or NaN. Empty unless many choices share long sums.
    shared: Vec<f64>,
    backups: u64,
    next_check: u64,
}

impl<'a> Sweeper<'a> {
    pub fn new(mdp: &'a Mdp, gamma: f64, deadline: Deadline, on_progress: OnProgress<'a>) -> Self {
        let afterstates = mdp.outcomes.len();
        let is_shared = afterstates < mdp.choice_count() && mdp.outcomes.items.len() > afterstates;
        Self {
            mdp,
            gamma,
            unit: mdp.unit(),
            deadline,
            meter: Meter::new(on_progress),
            shared: vec![f64::NAN; if is_shared { afterstates } else { 0 }],
            backups: 0,
            next_check: BACKUPS_BETWEEN_CHECKS,
        }
    }

    /// q(s, a) = Σ p(s', r | s, a) [r + γ V(s')]
    #[inline(always)]
    pub fn q(&mut self, choice: &Choice, values: &[f64]) -> f64 {
        if choice.after == END {
            return choice.reward;
        }
        let shared = self.shared.get_mut(choice.after as usize);
        if let Some(known) = shared.as_deref().filter(|known| !known.is_nan()) {
            return choice.reward + known;
        }
        let mut sum = 0.0;
        for next in self.mdp.chances(choice.after) {
            sum += next.probability * (next.reward + self.gamma * value_of(next.state, values));
        }
        if let Some(known) = shared {
            *known = sum;
        }
        choice.reward + sum
    }

    /// To be called when the values have changed, before [`q`](Self::q).
    pub(super) fn forget(&mut self) {
        self.shared.fill(f64::NAN);
    }

    /// Counts a sweep's work, and fails if that should stop.
    pub(super) fn spend_sweep(&mut self, share_done: impl FnOnce() -> f64) -> Result<()> {
        self.backups += (self.mdp.backups() + BACKUPS_OF_EMPTY_SWEEP) as u64;
        if self.backups < self.next_check {
            return Ok(());
        }
        self.next_check = self.backups + BACKUPS_BETWEEN_CHECKS;
        if self.backups > MAX_BACKUPS {
            return Err(too_large("its values would take minutes to settle".into())
                .fix("use a smaller discount factor, such as --gamma 0.95, or a smaller problem"));
        }
        self.meter.tell(share_done().max(self.backups as f64 / MAX_BACKUPS as f64));
        self.deadline.check()
    }

    /// So many sweeps. They are synchronous, with every backup from the old values, unless they are given
    /// an `order` in which to work in place.
    pub(super) fn sweep(
        &mut self,
        values: &mut [f64],
        count: u64,
        order: Option<&[u32]>,
        backup: &dyn Backup,
    ) -> Result<()> {
        let mut old = values.to_vec();
        for done in 0..count {
            self.forget();
            if let Some(order) = order {
                for &s in order {
                    self.forget_after(s as usize);
                    values[s as usize] = flushed(backup(self, s as usize, values));
                }
            } else {
                for (s, value) in values.iter_mut().enumerate() {
                    *value = flushed(backup(self, s, &old));
                }
            }
            if *values == old {
                break;
            }
            old.copy_from_slice(values);
            self.spend_sweep(|| done as f64 / count as f64)?;
        }
        Ok(())
    }

    fn forget_after(&mut self, state: usize) {
        for choice in self.mdp.choices(state) {
            if let Some(known) = self.shared.get_mut(choice.after as usize) {
                *known = f64::NAN;
            }
        }
    }

    /// Sweeps in place until Δ < θ. A value that is not finite at first stays as it is.
    pub(super) fn settle(&mut self, values: &mut [f64], backup: impl Backup) -> Result<()> {
        // The error is at most Δ γ / (1 − γ).
        let theta = (ACCURACY * (1.0 - self.gamma)).max(ROUNDING);
        let count = values.len();
        let mut last_real_change = 0;
        for sweep in 1_u64.. {
            self.forget();
            let mut delta = 0.0;
            let mut largest_change = 0.0;
            let mut largest_value = 0.0;
            for place in 0..count {
                // To and fro, so that values spread fast both toward the start and away from it.
                let s = if sweep % 2 == 1 { count - 1 - place } else { place };
                let old = values[s];
                if !old.is_finite() {
                    continue;
                }
                let new = flushed(backup(self, s, values));
                values[s] = new;
                let size = larger(new.abs(), self.unit);
                delta = larger((new - old).abs() / size, delta);
                largest_change = larger((new - old).abs(), largest_change);
                largest_value = larger(size, largest_value);
            }
            if largest_value == f64::INFINITY {
                return Err(Error::input("the values are too large to be held as numbers")
                    .fix("scale the rewards down"));
            }
            // Where large values cancel, their rounding may never leave a small one at rest.
            if largest_change > ROUNDING * largest_value {
                last_real_change = sweep;
            }
            if delta < theta || sweep > 2 * last_real_change + 100 {
                break;
            }
            self.spend_sweep(|| delta.ln() / theta.ln())?;
        }
        Ok(())
    }
}

/// Unlike `f64::max`, this compiles to one instruction.
#[inline(always)]
pub(super) fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn flushed(value: f64) -> f64 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}
