//! Ending a training episode from outside, in a way that can be repeated.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Counts an episode's steps, and cuts it at a request to stop or at a given step. The step at which
/// it is cut is not learned from, since a stopped opponent may have replied with any move.
pub(crate) struct Cutoff<'a> {
    stop: &'a AtomicBool,
    last_step: u64,
    /// The steps so far, those of restarts and of parallel environments included.
    pub steps: u64,
    pub is_cut: bool,
    /// Whether the learner has played the episode to its end.
    pub has_ended: bool,
}

impl<'a> Cutoff<'a> {
    pub fn new(stop: &'a AtomicBool, last_step: Option<u64>) -> Self {
        Self {
            stop,
            last_step: last_step.unwrap_or(u64::MAX),
            steps: 0,
            is_cut: false,
            has_ended: false,
        }
    }

    /// Counts the step that was just taken, and says whether the episode is cut there.
    #[inline(always)]
    pub fn cuts_step(&mut self) -> bool {
        self.steps += 1;
        if self.steps >= self.last_step || self.stop.load(Relaxed) {
            std::hint::cold_path();
            self.is_cut = true;
            return true;
        }
        false
    }
}
