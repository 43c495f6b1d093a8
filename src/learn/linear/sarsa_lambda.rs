//! SARSA(λ) with binary features (Sutton and Barto, section 12.7). Over x(S) in place of x(S, A) it is
//! semi-gradient TD(λ) (section 12.2).
//!
//! ```text
//! δ = R + γ wᵀ x′ − wᵀ x
//! zᵢ ← 1, or zᵢ + 1 if traces accumulate      where xᵢ is 1
//! w ← w + α δ z
//! z ← γ λ z
//! ```

use super::eligibility::Trace;
use super::weights::{Weights, bounded};
use crate::base::error::Result;
use crate::learn::episode::Episode;
use crate::learn::learner::Learner;

pub(super) struct SarsaLambda {
    lambda: f64,
    accumulates: bool,
    z: Trace,
    x: Vec<usize>,
    next_x: Vec<usize>,
}

impl SarsaLambda {
    pub fn new(lambda: f64, accumulates: bool, w: &Weights) -> Self {
        let x = w.blank_features();
        Self { lambda, accumulates, z: Trace::new(w), next_x: x.clone(), x }
    }
}

impl Learner for SarsaLambda {
    type Policy = Weights;

    fn learn_episode(&mut self, w: &mut Weights, episode: &mut Episode<'_>) -> Result<()> {
        let Self { lambda, accumulates, z, x, next_x } = self;
        let alpha = w.alpha(episode);
        z.clear();
        let mut a = w.choose(episode, x)?;
        loop {
            let step = episode.step(a)?;
            let mut next_q = 0.0;
            if !step.terminated {
                a = w.choose(episode, next_x)?;
                next_q = w.value(next_x);
            }
            let td_error = bounded(step.reward + step.gamma * next_q - w.value(x))?;
            for &i in &*x {
                let z_i = z.at(i);
                *z_i = if *accumulates { *z_i + 1.0 } else { 1.0 };
            }
            z.update(w, alpha * td_error, step.gamma * *lambda);
            if step.terminated || step.truncated {
                return Ok(());
            }
            std::mem::swap(x, next_x);
        }
    }
}
