//! Expected SARSA (van Seijen, van Hasselt, Whiteson and Wiering, 2009; Sutton and Barto, section
//! 6.6): SARSA without the variance of its next action.
//!
//! ```text
//! Q(S, A) ← Q(S, A) + α [R + γ Σ_a π(a | S′) Q(S′, a) − Q(S, A)]
//! ```

use super::episode::Episode;
use super::method::{Method, TabularKind};
use super::q_table::QTable;
use super::traces::{self, Target};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::learn::Rates;

pub(super) const KIND: TabularKind = TabularKind::new(
    "expected-sarsa",
    "on-policy TD control: bootstraps from the expected next Q-value",
    traces::KEYS,
    |settings| traces::read_or(ExpectedSarsa, Target::Expectation, settings),
);

struct ExpectedSarsa;

impl Method for ExpectedSarsa {
    fn learn_episode(
        &mut self,
        q: &mut QTable,
        episode: &mut dyn Episode,
        rates: Rates,
        rng: &mut Rng,
    ) -> Result<()> {
        let Rates { alpha, exploration, .. } = rates;
        let mut s = episode.start(q)?;
        loop {
            let a = exploration.sample(q.row(s), rng)?;
            let step = episode.step(a, q)?;
            let next_value =
                if step.terminated { 0.0 } else { exploration.expectation(q.row(step.next)) };
            let td_error = step.reward + step.gamma * next_value - q.get(s, a);
            q.add(s, a, alpha * td_error)?;
            if step.terminated || step.truncated {
                return Ok(());
            }
            s = step.next;
        }
    }
}
