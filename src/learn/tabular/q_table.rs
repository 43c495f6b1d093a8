//! The Q-table: a row of Q-values for each state that was met, and none for the rest.

use std::ops::Range;

use crate::base::error::{Error, ErrorKind, Result};
use crate::env::capability::highest;
use crate::env::rules::Action;
use crate::learn::diverged;
use crate::learn::tensor::{Tensor, misfit};

const MAX_ROWS: usize = u32::MAX as usize - 1;

/// A state, as the number of its row.
pub(super) type State = usize;

pub(super) struct QTable {
    /// Row by row. Illegal actions hold minus infinity, which keeps them out of choices and targets.
    entries: Vec<f64>,
    actions: usize,
    /// What a row counts toward the limit, with all that is kept for its state elsewhere.
    row_bytes: u64,
    limit_mb: u64,
    bytes_left: u64,
}

impl QTable {
    pub fn new(actions: usize, row_bytes: u64, limit_mb: u64) -> Self {
        Self { entries: Vec::new(), actions, row_bytes, limit_mb, bytes_left: limit_mb << 20 }
    }

    #[inline(always)]
    pub fn get(&self, state: State, action: Action) -> f64 {
        self.entries[self.entry(state, action)]
    }

    #[inline(always)]
    pub fn row(&self, state: State) -> &[f64] {
        &self.entries[self.entries_of(state)]
    }

    #[inline(always)]
    pub fn max(&self, state: State) -> f64 {
        // The commonest count of actions gets its loop unrolled.
        match <&[f64; 4]>::try_from(self.row(state)) {
            Ok(four) => highest(four),
            Err(_) => highest(self.row(state)),
        }
    }

    /// Fails if the Q-value becomes infinite or NaN.
    #[inline(always)]
    pub fn add(&mut self, state: State, action: Action, change: f64) -> Result<()> {
        self.set_entry(self.entry(state, action), self.get(state, action) + change)
    }

    /// Every Q-value, row by row.
    #[inline(always)]
    pub fn entries(&self) -> &[f64] {
        &self.entries
    }

    /// Where a Q-value is among the [`entries`](Self::entries).
    #[inline(always)]
    pub fn entry(&self, state: State, action: Action) -> usize {
        state * self.actions + action
    }

    #[inline(always)]
    pub fn entries_of(&self, state: State) -> Range<usize> {
        self.entry(state, 0)..self.entry(state + 1, 0)
    }

    #[inline(always)]
    pub fn state_of(&self, entry: usize) -> State {
        entry / self.actions
    }

    #[inline(always)]
    pub fn set_entry(&mut self, entry: usize, value: f64) -> Result<()> {
        self.entries[entry] = value;
        if value.is_finite() { Ok(()) } else { Err(diverged()) }
    }

    pub fn rows(&self) -> usize {
        self.state_of(self.entries.len())
    }

    pub fn push_row(&mut self, values: &[f64]) -> Result<()> {
        self.reserve(self.row_bytes)?;
        self.entries.extend_from_slice(values);
        Ok(())
    }

    /// Counts memory toward the limit.
    pub fn reserve(&mut self, bytes: u64) -> Result<()> {
        if bytes > self.bytes_left || self.rows() >= MAX_ROWS {
            let (limit, states) = (self.limit_mb, self.rows());
            let cause = format!("the Q-table reached its limit of {limit} MB at {states} states");
            return Err(Error::new(ErrorKind::MemoryLimit, cause).fix(
                "raise `learner.max_memory_mb`, or use learner.kind = \"td-ntuple\", \
                 which needs no row for each state",
            ));
        }
        self.bytes_left -= bytes;
        Ok(())
    }

    /// The most memory that so many rows can come to take, with `bytes_beside` more for each Q-value.
    pub fn most_bytes(&self, rows: u64, bytes_beside: u64) -> u64 {
        rows.saturating_mul(self.row_bytes + bytes_beside * self.actions as u64)
            .min(self.limit_mb << 20)
    }

    pub fn save(&self) -> Tensor {
        Tensor::new(&[self.rows(), self.actions], self.entries.clone())
    }

    pub fn load(&mut self, rows: usize, entries: Vec<f64>) -> Result<()> {
        if entries.len() != rows * self.actions || entries.iter().any(|value| value.is_nan()) {
            return Err(misfit("values"));
        }
        self.bytes_left = self.bytes_left.saturating_sub(self.row_bytes * rows as u64);
        self.entries = entries;
        Ok(())
    }
}
