//! Semi-gradient n-step SARSA (Sutton and Barto, sections 10.1 and 10.2). Over x(S) in place of x(S, A) it is
//! semi-gradient n-step TD (section 9.4), and with an infinite n gradient Monte Carlo (section 9.3).
//!
//! ```text
//! G = R₁ + γ R₂ + … + γⁿ⁻¹ Rₙ + γⁿ wᵀ xₙ
//! w ← w + α [G − wᵀ x₀] x₀
//! ```

use std::collections::VecDeque;

use super::weights::{Weights, bounded};
use crate::base::error::{Error, ErrorKind, Result};
use crate::learn::episode::Episode;
use crate::learn::learner::Learner;
use crate::learn::trajectory::{Visit, n_step_return};

pub(super) struct NStep {
    n: usize,
    /// The steps whose returns are not yet whole. The `s` of each is its row of `features`.
    waiting: VecDeque<Visit>,
    /// A ring of up to n + 1 rows, each the x of a step.
    features: Vec<usize>,
    tilings: usize,
    returns: Vec<f64>,
}

impl Learner for NStep {
    type Policy = Weights;

    fn learn_episode(&mut self, w: &mut Weights, episode: &mut Episode<'_>) -> Result<()> {
        let alpha = w.alpha(episode);
        self.waiting.clear();
        let mut s = 0;
        let mut a = w.choose(episode, self.room_for_x(s, w.spare_bytes)?)?;
        let last_value = loop {
            let step = episode.step(a)?;
            self.waiting.push_back(Visit::new(s, a, step));
            if step.terminated {
                break 0.0;
            }
            s = if s == self.n { 0 } else { s + 1 };
            a = w.choose(episode, self.room_for_x(s, w.spare_bytes)?)?;
            if step.truncated {
                break w.value(self.x(s));
            }
            if self.waiting.len() == self.n {
                let g = n_step_return(&self.waiting, w.value(self.x(s)));
                let x = self.x(self.waiting[0].s);
                w.add(x, alpha * bounded(g - w.value(x))?);
                self.waiting.pop_front();
            }
        };
        // The last returns reach only as far as the episode does. In Monte Carlo, they are all there are.
        let mut g = last_value;
        self.returns.clear();
        for visit in self.waiting.iter().rev() {
            g = visit.reward + visit.gamma * g;
            self.returns.push(g);
        }
        for (visit, g) in self.waiting.iter().zip(self.returns.iter().rev()) {
            let x = self.x(visit.s);
            w.add(x, alpha * bounded(g - w.value(x))?);
        }
        Ok(())
    }
}

impl NStep {
    pub fn new(n: usize, w: &Weights) -> Self {
        let features = w.blank_features();
        Self { n, waiting: VecDeque::new(), tilings: features.len(), features, returns: Vec::new() }
    }

    fn x(&self, row: usize) -> &[usize] {
        &self.features[row * self.tilings..][..self.tilings]
    }

    /// The ring grows only when more steps wait than ever before.
    #[inline]
    fn room_for_x(&mut self, row: usize, spare_bytes: u64) -> Result<&mut [usize]> {
        if row * self.tilings == self.features.len() {
            let bytes_per_step = size_of_val(self.x(0)) + size_of::<Visit>() + size_of::<f64>();
            // A vector doubles as it grows.
            if 2 * (row * bytes_per_step) as u64 > spare_bytes {
                let cause =
                    format!("the memory limit was reached with {row} steps awaiting their returns");
                return Err(Error::new(ErrorKind::MemoryLimit, cause).fix(
                    "lower `learner.n` or `env.max_steps`, or raise `learner.max_memory_mb`",
                ));
            }
            self.features.resize((row + 1) * self.tilings, 0);
        }
        Ok(&mut self.features[row * self.tilings..][..self.tilings])
    }
}
