//! A policy that is a softmax over a network's outputs, and its gradient.

use rand::RngExt;

use super::buffer::View;
use super::mlp::Mlp;
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::Key;
use crate::env::rules::Action;
use crate::policy::explore::{diverged, draw_by_weight};
use crate::policy::learned::Policy;
use crate::policy::state::State;
use crate::policy::tensor::Tensors;

pub(super) const DETERMINISTIC: Key = Key::new(
    "deterministic",
    "whether the trained policy plays its likeliest action, or draws one",
);
pub(super) const ENTROPY_COEFFICIENT: Key =
    Key::new("entropy_coefficient", "the weight of the entropy bonus, which keeps it exploring");
pub(super) const NORMALIZE_ADVANTAGES: Key =
    Key::new("normalize_advantages", "whether advantages are scaled to mean 0 and deviation 1");

pub(super) struct Actor {
    pub network: Mlp,
    /// Outside training.
    pub is_deterministic: bool,
}

impl Policy for Actor {
    fn rate(&self, state: State<'_>, probabilities: &mut [f64]) {
        self.show(state, probabilities);
        if self.is_deterministic {
            let likeliest = probabilities.iter().copied().fold(0.0, f64::max);
            for probability in probabilities.iter_mut().filter(|pi| **pi < likeliest) {
                *probability = 0.0;
            }
        }
    }

    fn show(&self, state: State<'_>, probabilities: &mut [f64]) {
        let mut view = View::new(self.network.inputs().features(), probabilities.len());
        view.look_unchecked(state);
        let mut pass = self.network.forward_pass(1);
        self.network.forward(&mut pass, [&view.observation[..]]);
        let mut pi = Softmax::new(probabilities.len());
        pi.set(pass.output(0), &view.mask);
        for (probability, &pi) in probabilities.iter_mut().zip(&pi.probabilities) {
            *probability = pi.into();
        }
    }

    fn is_stochastic(&self) -> bool {
        true
    }

    fn save(&self) -> Result<Tensors> {
        Ok(self.network.save("", Tensors::default()))
    }

    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        self.network.load("", tensors)
    }
}

/// π(· | s) in one state.
pub(super) struct Softmax {
    probabilities: Vec<f32>,
    log_probabilities: Vec<f32>,
}

impl Softmax {
    pub fn new(actions: usize) -> Self {
        Self { probabilities: vec![0.0; actions], log_probabilities: vec![0.0; actions] }
    }

    pub fn set(&mut self, logits: &[f32], mask: &[f32]) {
        let mut highest = f32::NEG_INFINITY;
        for ((masked, logit), mask) in self.log_probabilities.iter_mut().zip(logits).zip(mask) {
            *masked = logit + mask;
            highest = highest.max(*masked);
        }
        let mut total = 0.0;
        for (weight, logit) in self.probabilities.iter_mut().zip(&mut self.log_probabilities) {
            *logit -= highest;
            *weight = libm::expf(*logit);
            total += *weight;
        }
        let log_total = libm::logf(total);
        for (weight, logit) in self.probabilities.iter_mut().zip(&mut self.log_probabilities) {
            *weight /= total;
            *logit -= log_total;
        }
    }

    pub fn log_probability(&self, action: Action) -> f32 {
        self.log_probabilities[action]
    }

    /// An action, and its log-probability.
    pub fn sample(&self, rng: &mut Rng) -> Result<(Action, f32)> {
        if self.probabilities[0].is_nan() {
            return Err(diverged().fix("lower `learner.alpha`"));
        }
        let weights = self.possible().map(|(action, probability, _)| (action, probability.into()));
        let action = draw_by_weight(weights, rng.random())?;
        Ok((action, self.log_probability(action)))
    }

    /// Each action that has a chance, with that and its logarithm.
    fn possible(&self) -> impl Iterator<Item = (Action, f32, f32)> + Clone {
        let all = self.probabilities.iter().zip(&self.log_probabilities).enumerate();
        all.map(|(action, (&p, &log_p))| (action, p, log_p)).filter(|&(_, p, _)| p > 0.0)
    }

    /// H(π), in nats.
    pub fn entropy(&self) -> f32 {
        self.possible().map(|(_, p, log_p)| -p * log_p).sum()
    }

    /// Writes the gradient of −weight ln π(action) − bonus H(π) with respect to the logits.
    pub fn write_gradient(&self, action: Action, weight: f32, bonus: f32, gradient: &mut [f32]) {
        let entropy = self.entropy();
        for (other, p, log_p) in self.possible() {
            gradient[other] = p * (weight + bonus * (log_p + entropy));
        }
        gradient[action] -= weight;
    }
}

/// One action's share of KL(π_old ‖ π), from ln(π / π_old) and π / π_old. It is never negative, and
/// varies less than −ln(π / π_old).
pub(super) fn kl_estimate(log_ratio: f32, ratio: f32) -> f32 {
    ratio - 1.0 - log_ratio
}

/// The mean and the variance.
pub(super) fn moments(values: impl ExactSizeIterator<Item = f32> + Clone) -> (f64, f64) {
    let count = values.len() as f64;
    let values = values.map(f64::from);
    let mean = values.clone().sum::<f64>() / count;
    (mean, values.map(|value| (value - mean) * (value - mean)).sum::<f64>() / count)
}

/// Scales advantages to a mean of 0 and a standard deviation of 1. One alone has no deviation.
pub(super) fn normalize(advantages: &mut [f32]) {
    if advantages.len() < 2 {
        return;
    }
    let (mean, variance) = moments(advantages.iter().copied());
    let deviation = variance.sqrt() + 1e-8;
    for advantage in advantages {
        *advantage = ((f64::from(*advantage) - mean) / deviation) as f32;
    }
}
