//! The latest afterstates, which await their targets: TD(lambda) by the truncated lambda-return
//! (Sutton and Barto, section 12.3).

use super::network::Network;
use super::phase::Phase;
use crate::base::error::Result;
use crate::learn::diverged;

/// A move that left an afterstate, and what followed it.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub move_reward: f64,
    /// If not, what followed says nothing about the best play from the state before.
    pub was_greedy: bool,
    pub chance_reward: f64,
    /// What the best move from the next state was worth; 0 at an ending.
    pub best_next: f64,
}

#[derive(Default)]
pub(super) struct Window {
    pub visits: Vec<Visit>,
    /// The weights of each visit's afterstate, end to end, and then of any that is under way.
    pub selected: Vec<u32>,
}

impl Window {
    /// Learns from the last visit back to the first, and drops them.
    #[inline]
    pub fn learn(
        &mut self,
        network: &Network,
        phase: &Phase,
        alpha: f64,
        gamma: f64,
    ) -> Result<()> {
        let len = network.features.padded_len();
        let (learned, mut later_return) = (self.visits.len() * len, None);
        while let Some(visit) = self.visits.pop() {
            let selected = &self.selected[self.visits.len() * len..][..len];
            let target = visit.chance_reward + gamma * later_return.unwrap_or(visit.best_next);
            let value = network.value(selected);
            let error = target - value;
            if !(error as f32).is_finite() {
                return Err(diverged());
            }
            if phase.coherence {
                if let Some(earlier) = self.visits.len().checked_sub(1) {
                    network.prefetch_sums(&self.selected[earlier * len..][..len]);
                }
                network.adjust_by_coherence(selected, error, alpha);
            } else {
                network.adjust(selected, error, alpha);
            }
            later_return =
                visit.was_greedy.then_some(visit.move_reward + value + phase.lambda * error);
        }
        self.selected.drain(..learned);
        Ok(())
    }
}
