//! Double Q-learning (van Hasselt, 2010; Sutton and Barto, section 6.7). One estimate picks the best
//! next action and the other gives its value, which avoids maximization bias.
//!
//! ```text
//! Q₁(S, A) ← Q₁(S, A) + α [R + γ Q₂(S′, argmax_a Q₁(S′, a)) − Q₁(S, A)]
//! ```
//!
//! A coin decides at each step which estimate is Q₁. The Q-table holds their mean, on which the agent acts.

use rand::RngExt;

use super::episode::Episode;
use super::method::{Method, TabularKind};
use super::q_table::QTable;
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::learn::Rates;
use crate::learn::explore::Best;
use crate::learn::tensor::{Tensor, Tensors, misfit};

pub(super) const KIND: TabularKind = TabularKind::new(
    "double-q",
    "Q-learning with two estimates, free of maximization bias",
    &[],
    |_| Ok(Box::new(DoubleQ::default())),
);

#[derive(Default)]
struct DoubleQ {
    /// Each laid out as the Q-table's entries are.
    estimates: [Vec<f64>; 2],
}

impl Method for DoubleQ {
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
            // States that are new begin at their initial values.
            for estimate in &mut self.estimates {
                estimate.extend_from_slice(&q.entries()[estimate.len()..]);
            }
            let [first, second] = &mut self.estimates;
            let (q1, q2) = if rng.random() { (first, second) } else { (second, first) };
            let mut td_target = step.reward;
            if !step.terminated {
                let next_values = &q1[q.entries_of(step.next)];
                let argmax = Best::of(next_values).action(next_values, rng)?;
                td_target += step.gamma * q2[q.entry(step.next, argmax)];
            }
            let sa = q.entry(s, a);
            q1[sa] += alpha * (td_target - q1[sa]);
            q.set_entry(sa, (q1[sa] + q2[sa]) / 2.0)?;
            if step.terminated || step.truncated {
                return Ok(());
            }
            s = step.next;
        }
    }

    fn bytes_per_value(&self) -> usize {
        4 * size_of::<f64>()
    }

    fn save(&self) -> Tensors {
        Tensors::default()
            .with("estimates", Tensor::new(&[2, self.estimates[0].len()], self.estimates.concat()))
    }

    fn load(&mut self, q: &mut QTable, tensors: &Tensors) -> Result<()> {
        let both = tensors.get::<f64>("estimates")?;
        let (first, second) = both.split_at(both.len() / 2);
        self.estimates = [first.to_vec(), second.to_vec()];
        if second.len() <= q.entries().len() { Ok(()) } else { Err(misfit("estimates")) }
    }
}
