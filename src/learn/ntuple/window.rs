//! The latest afterstates, which await their TD targets: TD(lambda) by the truncated lambda-return
//! (Sutton and Barto, section 12.3).

use super::features::LANES;
use super::network::Network;
use super::phase::Phase;
use crate::base::cpu::at_full_speed;
use crate::base::error::{Error, Result};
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

#[derive(Default)]
pub(super) struct Window {
    pub visits: Vec<Visit>,
    /// The weights of each visit's afterstate, end to end, and then of any that is under way.
    selected: Vec<[u32; LANES]>,
    /// How many of the first visits the backward pass covers, and how many of those it has yet to reach.
    covered: usize,
    left: usize,
    /// The lambda-return of the visit that it reached last, if that was greedy.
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
        if self.visits.len() < phase.window {
            return Ok(());
        }
        self.learn(if phase.normalizes { 1 } else { usize::MAX }, network, phase, alpha)
    }

    /// Learns from all that is left at the end of an episode.
    pub fn finish(&mut self, network: &Network, phase: &Phase, alpha: f64) -> Result<()> {
        while !self.visits.is_empty() {
            self.learn(usize::MAX, network, phase, alpha)?;
        }
        Ok(())
    }

    /// Takes a backward pass up to `most` visits further. Once it ends, its visits are dropped.
    #[inline(never)]
    fn learn(&mut self, most: usize, network: &Network, phase: &Phase, alpha: f64) -> Result<()> {
        if self.left == 0 {
            self.covered = self.visits.len();
            self.left = self.covered;
            self.later_return = None;
        }
        at_full_speed(
            #[inline(always)]
            || {
                for _ in 0..most.min(self.left) {
                    self.left -= 1;
                    self.update(self.left, network, phase, alpha)?;
                }
                Ok::<(), Error>(())
            },
        )?;
        if self.left == 0 {
            self.visits.drain(..self.covered);
            self.selected.drain(..self.covered * network.padded_len() / LANES);
        }
        Ok(())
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
        if phase.coherence && index > 0 {
            network.prefetch_sums(self.selected[(index - 1) * len..][..len].as_flattened());
        }
        self.later_return =
            visit.was_greedy.then_some(visit.move_reward + value + phase.lambda * td_error);
        Ok(())
    }
}
