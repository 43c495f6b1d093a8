//! The latest afterstates, which await their TD targets: TD(lambda) by the truncated lambda-return
//! (Sutton and Barto, section 12.3).

use super::features::LANES;
use super::network::Network;
use super::phase::Phase;
use crate::base::cpu::at_full_speed;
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

#[derive(Default)]
pub(super) struct Window {
    pub visits: Vec<Visit>,
    /// The weights of each visit's afterstate, end to end, and then of any that is under way.
    selected: Vec<[u32; LANES]>,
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

    /// Learns from the last visit back to the first, and drops them.
    #[inline(never)]
    pub fn learn(&mut self, network: &Network, phase: &Phase, alpha: f64) -> Result<()> {
        at_full_speed(
            #[inline(always)]
            || self.learn_inline(network, phase, alpha),
        )
    }

    #[inline(always)]
    fn learn_inline(&mut self, network: &Network, phase: &Phase, alpha: f64) -> Result<()> {
        let len = network.padded_len() / LANES;
        let learned = self.visits.len() * len;
        let mut later_return = None;
        while let Some(visit) = self.visits.pop() {
            let selected = self.selected[self.visits.len() * len..][..len].as_flattened();
            let td_target =
                visit.chance_reward + visit.discount * later_return.unwrap_or(visit.best_next);
            // In a longer window, many updates may have moved the value since.
            let value = if phase.window == 1 { visit.value } else { network.value(selected) };
            let td_error = td_target - value;
            if !(td_error as f32).is_finite() {
                return Err(diverged());
            }
            if !phase.coherence {
                network.adjust(selected, td_error, alpha);
            } else if phase.normalizes {
                network.adjust_by_normalized_coherence(
                    selected,
                    td_error,
                    alpha,
                    &mut self.coherences,
                );
            } else {
                network.adjust_by_coherence(selected, td_error, alpha);
            }
            later_return =
                visit.was_greedy.then_some(visit.move_reward + value + phase.lambda * td_error);
        }
        self.selected.drain(..learned);
        Ok(())
    }
}
