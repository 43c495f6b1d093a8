//! One fully connected layer.

use fearless_simd::Level;
use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::kernels;
use super::matrix::{flat, flat_mut, padded, top, top_mut, zeros};

/// A layer of up to so many outputs would leave most of each vector empty, and goes by dot products.
const NARROW: usize = 6;

pub(super) struct Layer {
    /// A row of weights for each input, and then one of biases. Columns beyond the outputs stay 0.
    pub parameters: Array2<f32>,
    pub outputs: usize,
    /// The weights again, a row for each output. The first layer needs none.
    transposed: Option<Array2<f32>>,
}

impl Layer {
    /// Its parameters are all 0.
    pub fn new(inputs: usize, outputs: usize, is_first: bool) -> Self {
        let transposed = (!is_first).then(|| zeros(outputs, padded(inputs)));
        Self { parameters: zeros(inputs + 1, padded(outputs)), outputs, transposed }
    }

    pub fn inputs(&self) -> usize {
        self.parameters.nrows() - 1
    }

    pub fn width(&self) -> usize {
        self.parameters.ncols()
    }

    pub fn weights(&self) -> ArrayView2<'_, f32> {
        top(&self.parameters, self.inputs())
    }

    pub fn biases(&self) -> &[f32] {
        &flat(&self.parameters)[self.inputs() * self.width()..]
    }

    /// Must follow each change of the weights.
    pub fn refresh(&mut self) {
        let (inputs, width) = (self.inputs(), self.width());
        let Some(transposed) = &mut self.transposed else { return };
        let weights = &flat(&self.parameters)[..inputs * width];
        for (output, row) in flat_mut(transposed).chunks_exact_mut(padded(inputs)).enumerate() {
            assert!(output < width, "one check here spares one for each weight");
            for (weight, weights) in row.iter_mut().zip(weights.chunks_exact(width)) {
                *weight = weights[output];
            }
        }
    }

    fn narrow(&self) -> Option<&Array2<f32>> {
        self.transposed.as_ref().filter(|_| self.outputs <= NARROW)
    }

    /// y ← x W + b, a row for each observation.
    pub fn forward(&self, level: Level, x: ArrayView2<'_, f32>, y: ArrayViewMut2<'_, f32>) {
        match self.narrow() {
            Some(weights) => kernels::multiply_narrow(level, y, x, weights.view(), self.biases()),
            None => kernels::multiply(level, y, x, self.weights(), Some(self.biases())),
        }
    }

    /// Room for [`write_gradient`](Self::write_gradient) to work in.
    pub fn scratch(&self) -> Array2<f32> {
        zeros(self.narrow().map_or(0, Array2::nrows), padded(self.inputs()))
    }

    /// The gradient of its parameters, from that of y: xᵀ ∂y for W, and 1ᵀ ∂y for b.
    pub fn write_gradient(
        &self,
        level: Level,
        [x, ones, dy]: [ArrayView2<'_, f32>; 3],
        scratch: &mut Array2<f32>,
        gradient: &mut Array2<f32>,
    ) {
        if self.narrow().is_some() {
            kernels::multiply_transposed(level, scratch.view_mut(), dy, x);
            let rows = flat_mut(gradient).chunks_exact_mut(self.width());
            for (input, row) in rows.take(self.inputs()).enumerate() {
                for output in 0..self.outputs {
                    row[output] = scratch[[output, input]];
                }
            }
        } else {
            kernels::multiply_transposed(level, top_mut(gradient, self.inputs()), x, dy);
        }
        let (_, biases) = gradient.view_mut().split_at(ndarray::Axis(0), self.inputs());
        kernels::multiply_transposed(level, biases, ones, dy);
    }

    /// ∂x ← ∂y Wᵀ.
    pub fn backward(&self, level: Level, dy: ArrayView2<'_, f32>, dx: ArrayViewMut2<'_, f32>) {
        let transposed = self.transposed.as_ref().expect("no gradient passes the first layer");
        kernels::multiply(level, dx, dy, transposed.view(), None);
    }
}
