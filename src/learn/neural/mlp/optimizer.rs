//! Steps down a network's gradient g: by SGD, or by Adam (Kingma and Ba, 2015).
//!
//! ```text
//! m ← β₁ m + (1 − β₁) g      v ← β₂ v + (1 − β₂) g²      w ← w − α m̂ / (√v̂ + ε)
//! ```
//!
//! After t steps, m̂ = m / (1 − β₁ᵗ) and v̂ = v / (1 − β₂ᵗ).

use ndarray::Array2;

use super::kernels::{self, vectorized};
use super::matrix::{flat, flat_mut, zeros};
use super::{Layer, Mlp, Pass};
use crate::base::error::{Error, ErrorKind, Result};
use crate::policy::tensor::{Tensors, misfit};

const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.999;
const EPSILON: f32 = 1e-5;
/// The moments of a dead unit would decay into subnormal numbers, which are a hundred times as slow.
const LEAST_MOMENT: f32 = 1e-30;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::learn::neural) enum Rule {
    Adam,
    Sgd,
}

pub(in crate::learn::neural) struct Optimizer {
    rule: Rule,
    /// A longer gradient is scaled down to this; 0 for no limit.
    max_norm: f32,
    /// The key that sets its learning rate.
    key: &'static str,
    steps: u64,
    /// Each by layer.
    pub(super) g: Vec<Array2<f32>>,
    m: Vec<Array2<f32>>,
    v: Vec<Array2<f32>>,
}

impl Optimizer {
    pub fn new(network: &Mlp, rule: Rule, max_norm: f64, key: &'static str) -> Self {
        let like = |layer: &Layer| zeros(layer.inputs() + 1, layer.width());
        let zeros = || network.layers.iter().map(like).collect();
        Self { rule, max_norm: max_norm as f32, key, steps: 0, g: zeros(), m: zeros(), v: zeros() }
    }

    /// Takes one step, from the loss's gradient at the outputs of `pass`.
    pub fn step(&mut self, network: &mut Mlp, pass: &mut Pass, alpha: f64) -> Result<()> {
        let level = network.level;
        network.backward(pass, &mut self.g);
        let squares = self.g.iter().map(|g| kernels::sum_of_squares(level, flat(g)));
        let norm = squares.sum::<f32>().sqrt();
        if !norm.is_finite() {
            return Err(self.diverged("its gradient became infinite or NaN"));
        }
        let is_clipped = self.max_norm > 0.0 && norm > self.max_norm;
        let clip = if is_clipped { self.max_norm / norm } else { 1.0 };

        self.steps += 1;
        let correction = |beta: f32| 1.0 - libm::pow(beta.into(), self.steps as f64);
        let root = correction(BETA_2).sqrt();
        let step_size = (alpha * root / correction(BETA_1)) as f32;
        let epsilon = EPSILON * root as f32;
        for (index, layer) in network.layers.iter_mut().enumerate() {
            let w = flat_mut(&mut layer.parameters);
            let g = flat(&self.g[index]);
            let m = flat_mut(&mut self.m[index]);
            let v = flat_mut(&mut self.v[index]);
            match self.rule {
                Rule::Sgd => {
                    for (w, g) in w.iter_mut().zip(g) {
                        *w -= alpha as f32 * clip * g;
                    }
                }
                Rule::Adam => vectorized!(level, {
                    for (((w, g), m), v) in w.iter_mut().zip(g).zip(m).zip(v) {
                        let g = g * clip;
                        *m = flushed(BETA_1 * *m + (1.0 - BETA_1) * g);
                        *v = flushed(BETA_2 * *v + (1.0 - BETA_2) * g * g);
                        *w -= step_size * *m / (v.sqrt() + epsilon);
                    }
                }),
            }
            layer.refresh();
        }
        Ok(())
    }

    pub fn diverged(&self, sign: &str) -> Error {
        Error::new(ErrorKind::Diverged, format!("the network diverged: {sign}"))
            .fix(format!("lower `learner.{}`", self.key))
    }

    /// Adds its state, under names that begin with `prefix`.
    pub fn save(&self, prefix: &str, tensors: Tensors) -> Tensors {
        let mut tensors = tensors.with_array(&format!("{prefix}.steps"), &[], vec![self.steps]);
        for (name, moments) in [("m", &self.m), ("v", &self.v)] {
            let moments: Vec<f32> = moments.iter().flatten().copied().collect();
            tensors = tensors.with_array(&format!("{prefix}.{name}"), &[moments.len()], moments);
        }
        tensors
    }

    pub fn load(&mut self, prefix: &str, tensors: &Tensors) -> Result<()> {
        self.steps = tensors.scalar(&format!("{prefix}.steps"))?;
        for (name, moments) in [("m", &mut self.m), ("v", &mut self.v)] {
            let name = format!("{prefix}.{name}");
            let saved = tensors.elements::<f32>(&name)?;
            if saved.len() != moments.iter().map(Array2::len).sum::<usize>() {
                return Err(misfit(&name));
            }
            for (moment, saved) in moments.iter_mut().flatten().zip(saved) {
                *moment = saved;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn flushed(moment: f32) -> f32 {
    if moment.abs() < LEAST_MOMENT { 0.0 } else { moment }
}
