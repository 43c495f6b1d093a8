//! What a learner logs of itself, such as its loss, as means over each row of the log.

use crate::base::error::Result;
use crate::policy::tensor::{Tensor, Tensors, misfit};

pub(super) const ARRAY: &str = "diagnostics.sums";

#[derive(Default)]
pub(crate) struct Diagnostics {
    pub names: &'static [&'static str],
    /// By name, the sum and the count of the values since the last row.
    sums: Vec<[f64; 2]>,
}

impl Diagnostics {
    pub fn new(names: &'static [&'static str]) -> Self {
        Self { names, sums: vec![[0.0; 2]; names.len()] }
    }

    pub fn add(&mut self, name: &str, value: f64) {
        if let Some(index) = self.names.iter().position(|&known| known == name) {
            let [sum, count] = &mut self.sums[index];
            *sum += value;
            *count += 1.0;
        }
    }

    /// Adds each mean to a row; NaN where there was no value.
    pub fn end_row(&mut self, row: &mut Vec<f64>) {
        row.extend(self.sums.iter().map(|[sum, count]| sum / count));
        self.sums.fill([0.0; 2]);
    }

    pub fn save(&self) -> Tensors {
        if self.names.is_empty() {
            return Tensors::default();
        }
        Tensors::default().with(ARRAY, Tensor::of_rows(self.sums.clone()))
    }

    pub fn load(&mut self, tensors: &Tensors) -> Result<()> {
        if !self.names.is_empty() {
            self.sums = tensors.get::<f64>(ARRAY)?.as_chunks().0.to_vec();
        }
        if self.sums.len() == self.names.len() { Ok(()) } else { Err(misfit(ARRAY)) }
    }
}
