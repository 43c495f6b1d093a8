//! A network's parameters as the state dict of a `torch.nn.Sequential`, in which an activation stands
//! between each two `Linear` layers.

use ndarray::{Array2, s};

use super::Mlp;
use crate::base::error::Result;
use crate::policy::tensor::{Tensors, misfit};

fn names(prefix: &str, layer: usize) -> [String; 2] {
    ["weight", "bias"].map(|name| format!("{prefix}{}.{name}", 2 * layer))
}

impl Mlp {
    fn input_scale(&self, layer: usize, input: usize) -> f32 {
        if layer == 0 { self.inputs.scale(input) } else { 1.0 }
    }

    /// Adds its arrays, under names that begin with `prefix`.
    pub fn save(&self, prefix: &str, mut tensors: Tensors) -> Tensors {
        for (index, layer) in self.layers.iter().enumerate() {
            let [weight_name, bias_name] = names(prefix, index);
            let shape = [layer.outputs, layer.inputs()];
            let weights = Array2::from_shape_fn(shape, |(output, input)| {
                layer.parameters[[input, output]] * self.input_scale(index, input)
            });
            let biases = layer.parameters.slice(s![layer.inputs(), ..layer.outputs]);
            tensors = tensors
                .with_array(&weight_name, &shape, weights.into_iter().collect())
                .with_array(&bias_name, &shape[..1], biases.to_vec());
        }
        tensors
    }

    pub fn load(&mut self, prefix: &str, tensors: &Tensors) -> Result<()> {
        for index in 0..self.layers.len() {
            let [weight_name, bias_name] = names(prefix, index);
            let (inputs, outputs) = (self.layers[index].inputs(), self.layers[index].outputs);
            let weights = finite(tensors, &weight_name, &[outputs, inputs])?;
            let biases = finite(tensors, &bias_name, &[outputs])?;
            for (output, bias) in biases.into_iter().enumerate() {
                for input in 0..inputs {
                    let weight = weights[output * inputs + input] / self.input_scale(index, input);
                    self.layers[index].parameters[[input, output]] = weight;
                }
                self.layers[index].parameters[[inputs, output]] = bias;
            }
            self.layers[index].refresh();
        }
        Ok(())
    }
}

fn finite(tensors: &Tensors, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
    let elements = tensors.get::<f32>(name)?;
    let has_shape = tensors.shapes().any(|saved| saved == (name, shape));
    if !has_shape || !elements.iter().all(|element| element.is_finite()) {
        return Err(misfit(name));
    }
    Ok(elements)
}
