//! True online SARSA(λ) (van Seijen and Sutton, 2014; Sutton and Barto, section 12.7), which learns exactly
//! what the online λ-return algorithm does. Over x(S) in place of x(S, A) it is true online TD(λ) (section 12.5).
//!
//! ```text
//! Q = wᵀ x,   Q′ = wᵀ x′,   δ = R + γ Q′ − Q
//! z ← z + (1 − α zᵀ x) x                         a dutch trace
//! w ← w + α (δ + Q − Q_old) z − α (Q − Q_old) x
//! z ← γ λ z,   Q_old ← Q′
//! ```

use super::eligibility::Trace;
use super::weights::{Weights, bounded};
use crate::base::error::Result;
use crate::learn::episode::Episode;
use crate::learn::learner::Learner;

pub(super) struct TrueOnline {
    lambda: f64,
    z: Trace,
    x: Vec<usize>,
    next_x: Vec<usize>,
}

impl TrueOnline {
    pub fn new(lambda: f64, w: &Weights) -> Self {
        Self { lambda, z: Trace::new(w), x: w.blank_features(), next_x: w.blank_features() }
    }
}

impl Learner for TrueOnline {
    type Policy = Weights;

    fn learn_episode(&mut self, w: &mut Weights, episode: &mut Episode<'_>) -> Result<()> {
        let Self { lambda, z, x, next_x } = self;
        let alpha = w.alpha(episode);
        z.clear();
        let mut old_q = 0.0;
        let mut a = w.choose(episode, x)?;
        loop {
            let step = episode.step(a)?;
            let q = w.value(x);
            let mut next_q = 0.0;
            if !step.terminated {
                a = w.choose(episode, next_x)?;
                next_q = w.value(next_x);
            }
            let td_error = bounded(step.reward + step.gamma * next_q - q)?;
            let z_x: f64 = x.iter().map(|&i| *z.at(i)).sum();
            for &i in &*x {
                *z.at(i) += 1.0 - alpha * z_x;
            }
            z.update(w, alpha * (td_error + q - old_q), step.gamma * *lambda);
            w.add(x, -alpha * (q - old_q));
            if step.terminated || step.truncated {
                return Ok(());
            }
            old_q = next_q;
            std::mem::swap(x, next_x);
        }
    }
}
