//! SARSA (Rummery and Niranjan, 1994; Sutton and Barto, section 6.4): on-policy TD control.
//!
//! ```text
//! Q(S, A) ← Q(S, A) + α [R + γ Q(S′, A′) − Q(S, A)]
//! ```

use super::episode::Episode;
use super::method::{Method, TabularKind};
use super::q_table::QTable;
use super::traces::{self, Target};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::learn::Rates;

pub(super) const KIND: TabularKind = TabularKind::new(
    "sarsa",
    "on-policy TD control: bootstraps from the next action taken",
    traces::KEYS,
    |settings| traces::read_or(Sarsa, Target::NextAction, settings),
);

struct Sarsa;

impl Method for Sarsa {
    fn learn_episode(
        &mut self,
        q: &mut QTable,
        episode: &mut dyn Episode,
        rates: Rates,
        rng: &mut Rng,
    ) -> Result<()> {
        let Rates { alpha, exploration, .. } = rates;
        let mut s = episode.start(q)?;
        let mut a = exploration.sample(q.row(s), rng)?;
        loop {
            let step = episode.step(a, q)?;
            if step.terminated {
                return q.add(s, a, alpha * (step.reward - q.get(s, a)));
            }
            let next_a = exploration.sample(q.row(step.next), rng)?;
            let td_error = step.reward + step.gamma * q.get(step.next, next_a) - q.get(s, a);
            q.add(s, a, alpha * td_error)?;
            if step.truncated {
                return Ok(());
            }
            s = step.next;
            a = next_a;
        }
    }
}
