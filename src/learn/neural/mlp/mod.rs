//! Multilayer perceptrons, and their gradients by backpropagation.

mod inputs;
mod kernels;
mod optimizer;
mod saving;
#[cfg(test)]
mod tests;

use std::ops::Range;

use fearless_simd::Level;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};
use rand::RngExt;

pub(super) use inputs::Inputs;
pub(super) use kernels::Activation;
use kernels::LANES;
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

fn padded(units: usize) -> usize {
    units.next_multiple_of(LANES)
}

/// A row of weights for each input, and then one of biases. Columns beyond the outputs stay 0.
#[derive(Clone)]
struct Layer {
    parameters: Array2<f32>,
    outputs: usize,
}

impl Layer {
    fn inputs(&self) -> usize {
        self.parameters.nrows() - 1
    }

    fn weights(&self) -> ArrayView2<'_, f32> {
        top(&self.parameters, self.inputs())
    }
}

#[derive(Clone)]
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
    /// By layer, its outputs, and the loss's gradient with respect to them.
    outputs: Vec<Array2<f32>>,
    gradients: Vec<Array2<f32>>,
    /// By layer but the first, its weights transposed. A pass that only goes forward has none.
    transposed: Vec<Array2<f32>>,
    output_count: usize,
}

impl Pass {
    /// The network's outputs for one observation of the batch.
    pub fn output(&self, row: usize) -> &[f32] {
        let last = &self.outputs[self.outputs.len() - 1];
        &flat(last)[row * last.ncols()..][..self.output_count]
    }

    /// Those outputs, and room for the loss's gradient with respect to them, which is all 0.
    pub fn output_and_gradient(&mut self, row: usize) -> (&[f32], &mut [f32]) {
        let last = self.outputs.len() - 1;
        let start = row * self.outputs[last].ncols();
        let gradient = &mut flat_mut(&mut self.gradients[last])[start..][..self.output_count];
        gradient.fill(0.0);
        (&flat(&self.outputs[last])[start..][..self.output_count], gradient)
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
            let draw = |(_, column)| {
                if column < outputs { bound * (2.0 * rng.random::<f32>() - 1.0) } else { 0.0 }
            };
            let parameters = Array2::from_shape_fn((units + 1, padded(outputs)), draw);
            layers.push(Layer { parameters, outputs });
        }
        Self { inputs: inputs.clone(), activation: *activation, layers, level: Level::new() }
    }

    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub fn add_to_output_biases(&mut self, changes: &[f64]) {
        let layer = self.layers.last_mut().expect("a network has a layer");
        let last_row = layer.inputs();
        let biases = layer.parameters.row_mut(last_row);
        for (bias, &change) in biases.into_iter().zip(changes) {
            *bias += change as f32;
        }
    }

    /// Takes the parameters of a network of the same shape.
    pub fn assign(&mut self, other: &Self) {
        for (layer, other) in self.layers.iter_mut().zip(&other.layers) {
            layer.parameters.assign(&other.parameters);
        }
    }

    /// Room for [`forward`](Self::forward) on up to so many observations.
    pub fn forward_pass(&self, rows: usize) -> Pass {
        let outputs = |layer: &Layer| Array2::zeros((rows, layer.parameters.ncols()));
        Pass {
            rows: 0,
            scaled: Array2::zeros((rows, self.inputs.features())),
            active: Vec::new(),
            outputs: self.layers.iter().map(outputs).collect(),
            gradients: Vec::new(),
            transposed: Vec::new(),
            output_count: self.layers[self.layers.len() - 1].outputs,
        }
    }

    /// Room for [`backward`](Self::backward) too.
    pub fn training_pass(&self, rows: usize) -> Pass {
        let pass = self.forward_pass(rows);
        let transposed = |layer: &Layer| Array2::zeros((layer.outputs, padded(layer.inputs())));
        Pass {
            gradients: pass.outputs.clone(),
            transposed: self.layers[1..].iter().map(transposed).collect(),
            ..pass
        }
    }

    /// Leaves the outputs for these observations in `pass`.
    pub fn forward<'a>(&self, pass: &mut Pass, observations: impl IntoIterator<Item = &'a [f32]>) {
        pass.rows = 0;
        pass.active.clear();
        for observation in observations {
            self.encode(pass, observation);
        }
        self.propagate(pass);
    }

    fn encode(&self, pass: &mut Pass, observation: &[f32]) {
        let row = pass.rows;
        pass.rows += 1;
        match &self.inputs {
            Inputs::Scaled(scales) => {
                let scaled = &mut flat_mut(&mut pass.scaled)[row * scales.len()..];
                for ((input, number), scale) in scaled.iter_mut().zip(observation).zip(scales) {
                    *input = number * scale;
                }
            }
            Inputs::OneHot(ranges) => {
                let unit = |(range, &number): (&Range<usize>, &f32)| {
                    (row, range.start + (number as usize).min(range.len() - 1))
                };
                pass.active.extend(ranges.iter().zip(observation).map(unit));
            }
        }
    }

    fn propagate(&self, pass: &mut Pass) {
        let (level, rows) = (self.level, pass.rows);
        for (index, layer) in self.layers.iter().enumerate() {
            let (earlier, later) = pass.outputs.split_at_mut(index);
            let outputs = &mut later[0];
            let width = outputs.ncols();
            flat_mut(outputs)[..rows * width].fill(0.0);
            let biases = (0..rows).map(|row| (row, layer.inputs()));
            kernels::add_rows(level, outputs.view_mut(), layer.parameters.view(), biases);
            if index == 0 && matches!(self.inputs, Inputs::OneHot(_)) {
                let active = pass.active.iter().copied();
                kernels::add_rows(level, outputs.view_mut(), layer.weights(), active);
            } else {
                let inputs = top(earlier.last().unwrap_or(&pass.scaled), rows);
                kernels::add_product(level, top_mut(outputs, rows), inputs, layer.weights());
            }
            if index + 1 < self.layers.len() {
                self.activation.apply(level, &mut flat_mut(outputs)[..rows * width]);
            }
        }
    }

    /// From the loss's gradient at the outputs of `pass`, adds that of each layer's parameters to `sums`.
    fn backward(&self, pass: &mut Pass, sums: &mut [Array2<f32>]) {
        let (level, rows) = (self.level, pass.rows);
        for (index, (layer, sums)) in self.layers.iter().zip(sums).enumerate().rev() {
            let (earlier, later) = pass.gradients.split_at_mut(index);
            let gradients = top(&later[0], rows);
            if index == 0 && matches!(self.inputs, Inputs::OneHot(_)) {
                // One unit of each range is always on, so a bias has nothing to add, and stays as it is.
                let active = pass.active.iter().map(|&(row, unit)| (unit, row));
                return kernels::add_rows(level, sums.view_mut(), gradients, active);
            }
            let inputs = pass.outputs[..index].last().unwrap_or(&pass.scaled);
            let biases = (0..rows).map(|row| (layer.inputs(), row));
            kernels::add_rows(level, sums.view_mut(), gradients, biases);
            let weight_sums = top_mut(sums, layer.inputs());
            kernels::add_transposed_product(level, weight_sums, top(inputs, rows), gradients);

            let Some(input_gradients) = earlier.last_mut() else { return };
            let transposed = &mut pass.transposed[index - 1];
            transpose(layer, transposed);
            let filled = rows * inputs.ncols();
            flat_mut(input_gradients)[..filled].fill(0.0);
            let sums = top_mut(input_gradients, rows);
            kernels::add_product(level, sums, gradients, transposed.view());
            self.activation.chain(level, &flat(inputs)[..filled], flat_mut(input_gradients));
        }
    }
}

fn transpose(layer: &Layer, transposed: &mut Array2<f32>) {
    let width = transposed.ncols();
    let weights = &flat(&layer.parameters)[..layer.inputs() * layer.parameters.ncols()];
    for (output, row) in flat_mut(transposed).chunks_exact_mut(width).enumerate() {
        for (weight, weights) in row.iter_mut().zip(weights.chunks_exact(layer.parameters.ncols()))
        {
            *weight = weights[output];
        }
    }
}

fn top(array: &Array2<f32>, rows: usize) -> ArrayView2<'_, f32> {
    array.view().split_at(Axis(0), rows).0
}

fn top_mut(array: &mut Array2<f32>, rows: usize) -> ArrayViewMut2<'_, f32> {
    array.view_mut().split_at(Axis(0), rows).0
}

const ROW_BY_ROW: &str = "a network's arrays are stored row by row";

#[inline]
fn flat(array: &Array2<f32>) -> &[f32] {
    array.as_slice().expect(ROW_BY_ROW)
}

#[inline]
fn flat_mut(array: &mut Array2<f32>) -> &mut [f32] {
    array.as_slice_mut().expect(ROW_BY_ROW)
}
