//! A network that estimates V(s), by regression on returns.

use std::ops::Range;

use super::buffer::Buffer;
use super::design::Design;
use super::mlp::{Mlp, Optimizer, Pass};
use crate::base::error::Result;
use crate::policy::tensor::Tensors;

pub(super) struct Critic {
    network: Mlp,
    optimizer: Optimizer,
    pass: Pass,
    batch_size: usize,
}

impl Critic {
    /// `key` sets its learning rate.
    pub fn new(design: &mut Design, batch_size: usize, key: &'static str) -> Self {
        let (network, optimizer) = design.network(1, key);
        Self { pass: network.training_pass(batch_size), network, optimizer, batch_size }
    }

    pub fn value(&mut self, observation: &[f32]) -> f32 {
        self.network.forward(&mut self.pass, [observation]);
        self.pass.output(0)[0]
    }

    /// Gives `values` V(S) of each of these transitions.
    pub fn write_values(
        &mut self,
        buffer: &Buffer,
        transitions: Range<usize>,
        values: &mut Vec<f32>,
    ) -> Result<()> {
        values.clear();
        for start in transitions.clone().step_by(self.batch_size) {
            let batch = start..transitions.end.min(start + self.batch_size);
            let observations = batch.clone().map(|index| buffer.get(index).observation);
            self.network.forward(&mut self.pass, observations);
            values.extend((0..batch.len()).map(|row| self.pass.output(row)[0]));
        }
        values.iter().try_for_each(|&value| buffer.check_value(value, &self.optimizer))
    }

    /// Takes a step down ½ (V(S) − G)² times `weight`, summed over these transitions. Gives the mean
    /// squared error.
    pub fn fit(
        &mut self,
        buffer: &Buffer,
        returns: &[f32],
        batch: impl ExactSizeIterator<Item = usize> + Clone,
        weight: f32,
        alpha: f64,
    ) -> Result<f64> {
        let size = batch.len();
        self.network.forward(&mut self.pass, batch.clone().map(|at| buffer.get(at).observation));
        let mut squares = 0.0;
        for (row, index) in batch.enumerate() {
            let (value, gradient) = self.pass.output_and_gradient(row);
            let error = value[0] - returns[index];
            gradient[0] = weight * error;
            squares += error * error;
        }
        self.optimizer.step(&mut self.network, &mut self.pass, alpha)?;
        Ok(f64::from(squares) / size as f64)
    }

    pub fn save(&self, tensors: Tensors) -> Tensors {
        self.optimizer.save("critic.optimizer", self.network.save("critic.", tensors))
    }

    pub fn load(&mut self, tensors: &Tensors) -> Result<()> {
        self.network.load("critic.", tensors)?;
        self.optimizer.load("critic.optimizer", tensors)
    }
}
