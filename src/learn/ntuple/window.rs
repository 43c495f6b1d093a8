//! The latest afterstates, which await their TD targets: TD(lambda) by the truncated lambda-return
//! (Sutton and Barto, section 12.3).

use std::ops::Range;

use super::features::LANES;
use super::network::Network;
use super::phase::Phase;
use crate::base::error::Result;
use crate::policy::explore::diverged;

/// A move that left an afterstate, and what followed it.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub move_reward: f64,
    /// The afterstate's value when the move was chosen.
    pub value: f64,
    /// If not, what followed is off-policy, and the lambda-return of the visit before is cut here.
    pub was_greedy: bool,
    pub chance_reward: f64,
    pub discount: f64,
    /// The highest action value in the next state, to bootstrap from; 0 if that state is terminal.
    pub best_next: f64,
}

/// Visits that have been learned from are dropped this many at a time, since that moves the rest.
const DROPPED_AT_ONCE: usize = 16;

#[derive(Default)]
pub(super) struct Window {
    pub visits: Vec<Visit>,
    /// The weights of each visit's afterstate, end to end, and then of any that is under way.
    selected: Vec<[u32; LANES]>,
    /// The visits that the backward pass has yet to reach, and the first that awaits the next pass.
    pass: Range<usize>,
    waiting: usize,
    /// The lambda-return of the visit that the pass reached last, if that was greedy.
    later_return: Option<f64>,
    /// Room for one update.
    coherences: Vec<[f32; LANES]>,
}

impl Window {
    /// Keeps the weights of the afterstate that the next visit will be to.
    #[inline(always)]
    pub fn begin_visit(&mut self, selected: &[u32]) {
        // Group by group, since a call to copy so little costs more than the copy.
        selected.as_chunks().0.iter().for_each(|&group| self.selected.push(group));
    }

    /// Learns what is due before a move. Under `normalize` a backward pass is spread over the moves
    /// that follow, so that each has work to do while it waits for its weights.
    #[inline(always)]
    pub fn advance(&mut self, network: &Network, phase: &Phase, alpha: f64) -> Result<()> {
        if self.pass.is_empty() && self.visits.len() - self.waiting >= phase.window {
            self.begin_pass(network);
        }
        while let Some(index) = self.pass.next_back() {
            self.update(index, network, phase, alpha)?;
            if phase.normalizes {
                break;
            }
        }
        Ok(())
    }

    /// Learns from all that is left at the end of an episode.
    #[inline(never)]
    pub fn finish(&mut self, network: &Network, phase: &Phase, alpha: f64) -> Result<()> {
        loop {
            while let Some(index) = self.pass.next_back() {
                self.update(index, network, phase, alpha)?;
            }
            if self.waiting == self.visits.len() {
                return Ok(());
            }
            self.begin_pass(network);
        }
    }

    #[inline(always)]
    fn begin_pass(&mut self, network: &Network) {
        if self.waiting >= DROPPED_AT_ONCE {
            self.drop_learned(network);
        }
        self.pass = self.waiting..self.visits.len();
        self.waiting = self.visits.len();
        self.later_return = None;
    }

    #[inline(never)]
    fn drop_learned(&mut self, network: &Network) {
        self.visits.drain(..self.waiting);
        self.selected.drain(..self.waiting * network.padded_len() / LANES);
        self.waiting = 0;
    }

    #[inline(always)]
    fn update(&mut self, index: usize, network: &Network, phase: &Phase, alpha: f64) -> Result<()> {
        let len = network.padded_len() / LANES;
        let visit = self.visits[index];
        let selected = self.selected[index * len..][..len].as_flattened();
        let next_value = self.later_return.unwrap_or(visit.best_next);
        let td_target = visit.chance_reward + visit.discount * next_value;
        // In a longer window, many updates may have moved the value since.
        let value = if phase.window == 1 { visit.value } else { network.value(selected) };
        let td_error = td_target - value;
        if !(td_error as f32).is_finite() {
            return Err(diverged());
        }
        if !phase.coherence {
            network.adjust(selected, td_error, alpha);
        } else if phase.normalizes {
            network.adjust_by_normalized_coherence(selected, td_error, alpha, &mut self.coherences);
        } else {
            network.adjust_by_coherence(selected, td_error, alpha);
        }
        if phase.coherence && !self.pass.is_empty() {
            network.prefetch_sums(self.selected[(index - 1) * len..][..len].as_flattened());
        }
        self.later_return =
            visit.was_greedy.then_some(visit.move_reward + value + phase.lambda * td_error);
        Ok(())
    }
}
