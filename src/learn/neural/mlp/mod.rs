//! Multilayer perceptrons, and their gradients by backpropagation.

mod inputs;
mod kernels;
mod layer;
mod matrix;
mod optimizer;
mod saving;
#[cfg(test)]
mod tests;

use fearless_simd::Level;
use ndarray::Array2;
use rand::RngExt;

pub(super) use inputs::Inputs;
pub(super) use kernels::Activation;
use layer::Layer;
use matrix::{flat, flat_mut, padded, top, top_mut, zeros};
pub(super) use optimizer::{Optimizer, Rule};

use crate::base::seed::Rng;

/// The last layer begins this much smaller, so that all actions begin nearly alike.
const OUTPUT_GAIN: f32 = 0.01;

/// All of a network but its outputs.
#[derive(Clone)]
pub(super) struct Architecture {
    pub inputs: Inputs,
    pub hidden: Vec<usize>,
    pub activation: Activation,
}

impl Architecture {
    /// The inputs and outputs of each layer.
    fn sizes(&self, outputs: usize) -> impl Iterator<Item = (usize, usize)> {
        let hidden = self.hidden.iter().copied();
        [self.inputs.units()].into_iter().chain(hidden.clone()).zip(hidden.chain([outputs]))
    }

    /// The bytes of a network with its [`Optimizer`], and with a [`Pass`] of so many rows.
    pub fn bytes(&self, outputs: usize, rows: usize) -> f64 {
        let floats = self.sizes(outputs).map(|(inputs, outputs)| {
            // Weights, their gradient, Adam's two moments, and a transposed copy.
            (5.0 * (inputs + 1) as f64 + 2.0 * rows as f64) * padded(outputs) as f64
        });
        let inputs = 2.0 * rows as f64 * self.inputs.features() as f64;
        (floats.sum::<f64>() + inputs) * size_of::<f32>() as f64
    }
}

pub(super) struct Mlp {
    inputs: Inputs,
    activation: Activation,
    layers: Vec<Layer>,
    level: Level,
}

/// Room for a batch to pass through a network and back, so that neither allocates.
pub(super) struct Pass {
    rows: usize,
    scaled: Array2<f32>,
    /// Of one-hot inputs: each row of the batch, with each unit that is on in it.
    active: Vec<(usize, usize)>,
    /// By hidden layer.
    hidden: Vec<Array2<f32>>,
    outputs: Array2<f32>,
    output_count: usize,
    /// By layer, the loss's gradient with respect to its outputs. A pass that only goes forward has
    /// none of these three.
    gradients: Vec<Array2<f32>>,
    scratch: Vec<Array2<f32>>,
    ones: Array2<f32>,
}

impl Pass {
    /// The network's outputs for one observation of the batch.
    #[inline]
    pub fn output(&self, row: usize) -> &[f32] {
        &flat(&self.outputs)[row * self.outputs.ncols()..][..self.output_count]
    }

    /// Those outputs, and room for the loss's gradient with respect to them, which is all 0.
    #[inline]
    pub fn output_and_gradient(&mut self, row: usize) -> (&[f32], &mut [f32]) {
        let start = row * self.outputs.ncols();
        let gradient = &mut flat_mut(&mut self.gradients[self.hidden.len()])[start..];
        (&flat(&self.outputs)[start..][..self.output_count], &mut gradient[..self.output_count])
    }
}

impl Mlp {
    /// Weights and biases are uniform within ±1/√inputs, where a one-hot range counts as one input.
    pub fn new(architecture: &Architecture, outputs: usize, rng: &mut Rng) -> Self {
        let Architecture { inputs, hidden, activation } = architecture;
        let mut layers = Vec::new();
        for (index, (units, outputs)) in architecture.sizes(outputs).enumerate() {
            let fan_in = if index == 0 { inputs.features() } else { units };
            let gain = if index == hidden.len() { OUTPUT_GAIN } else { 1.0 };
            let bound = gain / (fan_in as f32).sqrt();
            let mut layer = Layer::new(units, outputs, index == 0);
            for row in flat_mut(&mut layer.parameters).chunks_exact_mut(padded(outputs)) {
                row[..outputs].fill_with(|| bound * (2.0 * rng.random::<f32>() - 1.0));
            }
            layer.refresh();
            layers.push(layer);
        }
        Self { inputs: inputs.clone(), activation: *activation, layers, level: Level::new() }
    }

    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub fn add_to_output_biases(&mut self, changes: &[f64]) {
        let layer = self.layers.last_mut().expect("a network has a layer");
        let last_row = layer.inputs();
        for (bias, &change) in layer.parameters.row_mut(last_row).into_iter().zip(changes) {
            *bias += change as f32;
        }
    }

    /// Takes the parameters of a network of the same shape.
    pub fn assign(&mut self, other: &Self) {
        for (layer, other) in self.layers.iter_mut().zip(&other.layers) {
            flat_mut(&mut layer.parameters).copy_from_slice(flat(&other.parameters));
            layer.refresh();
        }
    }

    /// Room for [`forward`](Self::forward) on up to so many observations.
    pub fn forward_pass(&self, rows: usize) -> Pass {
        let (last, hidden) = self.layers.split_last().expect("a network has a layer");
        Pass {
            rows: 0,
            scaled: Array2::zeros((rows, self.inputs.features())),
            active: Vec::new(),
            hidden: hidden.iter().map(|layer| zeros(rows, layer.width())).collect(),
            outputs: zeros(rows, last.width()),
            output_count: last.outputs,
            gradients: Vec::new(),
            scratch: Vec::new(),
            ones: Array2::ones((0, 1)),
        }
    }

    /// Room for [`backward`](Self::backward) too.
    pub fn training_pass(&self, rows: usize) -> Pass {
        Pass {
            gradients: self.layers.iter().map(|layer| zeros(rows, layer.width())).collect(),
            scratch: self.layers.iter().map(Layer::scratch).collect(),
            ones: Array2::ones((rows, 1)),
            ..self.forward_pass(rows)
        }
    }

    /// Leaves the outputs for these observations in `pass`.
    pub fn forward<'a>(&self, pass: &mut Pass, observations: impl IntoIterator<Item = &'a [f32]>) {
        pass.rows = 0;
        pass.active.clear();
        let scaled = flat_mut(&mut pass.scaled);
        for observation in observations {
            self.inputs.encode(observation, pass.rows, scaled, &mut pass.active);
            pass.rows += 1;
        }
        self.propagate(pass);
    }

    fn propagate(&self, pass: &mut Pass) {
        let (level, rows) = (self.level, pass.rows);
        for (index, layer) in self.layers.iter().enumerate() {
            let (earlier, later) = pass.hidden.split_at_mut(index);
            let y = later.first_mut().unwrap_or(&mut pass.outputs);
            if index == 0 && self.inputs.is_one_hot() {
                for row in flat_mut(y).chunks_exact_mut(layer.width()).take(rows) {
                    row.copy_from_slice(layer.biases());
                }
                let active = pass.active.iter().copied();
                kernels::add_rows(level, y.view_mut(), layer.weights(), active);
            } else {
                let x = earlier.last().unwrap_or(&pass.scaled);
                layer.forward(level, top(x, rows), top_mut(y, rows));
            }
            if index + 1 < self.layers.len() {
                self.activation.apply(level, &mut flat_mut(y)[..rows * layer.width()]);
            }
        }
    }

    /// Writes the gradient of each layer's parameters, from that at the outputs of `pass`, which it clears.
    fn backward(&self, pass: &mut Pass, gradients: &mut [Array2<f32>]) {
        let (level, rows) = (self.level, pass.rows);
        for (index, (layer, gradient)) in self.layers.iter().zip(gradients).enumerate().rev() {
            let (earlier, later) = pass.gradients.split_at_mut(index);
            let dy = top(&later[0], rows);
            let x = pass.hidden[..index].last().unwrap_or(&pass.scaled);
            if index == 0 && self.inputs.is_one_hot() {
                // One unit of each range is always on, so a bias has nothing to add, and stays as it is.
                flat_mut(gradient).fill(0.0);
                let active = pass.active.iter().map(|&(row, unit)| (unit, row));
                kernels::add_rows(level, gradient.view_mut(), dy, active);
            } else {
                let factors = [top(x, rows), top(&pass.ones, rows), dy];
                layer.write_gradient(level, factors, &mut pass.scratch[index], gradient);
            }
            if let Some(dx) = earlier.last_mut() {
                layer.backward(level, dy, top_mut(dx, rows));
                self.activation.chain(level, &flat(x)[..rows * x.ncols()], flat_mut(dx));
            }
        }
        let used = rows * pass.outputs.ncols();
        flat_mut(&mut pass.gradients[pass.hidden.len()])[..used].fill(0.0);
    }
}
