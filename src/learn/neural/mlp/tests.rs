//! Networks against finite differences, plain loops and worked examples.

use std::ops::Range;

use rand::SeedableRng;

use super::*;
use crate::env::observed::Space;
use crate::policy::tensor::Tensors;

/// Not a multiple of a tile's rows.
const ROWS: usize = 7;

struct Case {
    network: Mlp,
    observations: Vec<Vec<f32>>,
}

/// Widths that need padding, both sizes of tile, and layers that are narrow and that are not.
fn cases() -> Vec<Case> {
    let mut rng = Rng::seed_from_u64(1);
    let real = Space::real(vec![[-0.07, 0.07], [-30.0, 9.0], [f64::NEG_INFINITY, f64::INFINITY]]);
    let mut cases = Vec::new();
    for space in [real, Space::row(vec![4, 1, 2])] {
        for (hidden, activation, outputs) in [
            (vec![], Activation::Tanh, 3),
            (vec![21, 70], Activation::Tanh, 3),
            (vec![33, 5, 9], Activation::Relu, 7),
        ] {
            let architecture = Architecture { inputs: Inputs::of(&space), hidden, activation };
            let mut network = Mlp::new(&architecture, outputs, &mut rng);
            let last = network.layers.last_mut().unwrap();
            last.parameters /= OUTPUT_GAIN;
            last.refresh();
            let mut draw = |[low, high]: [f64; 2]| {
                let number = rng.random_range(low.max(-2.0)..high.min(4.0)) as f32;
                if space.is_real() { number } else { number.round() }
            };
            let observations =
                (0..ROWS).map(|_| space.bounds().into_iter().map(&mut draw).collect()).collect();
            cases.push(Case { network, observations });
        }
    }
    cases
}

impl Case {
    /// The pass, with the gradient of half the sum of the squared outputs.
    fn pass(&self) -> Pass {
        let mut pass = self.network.training_pass(ROWS + 2);
        self.network.forward(&mut pass, self.observations.iter().map(Vec::as_slice));
        for row in 0..ROWS {
            let (outputs, gradient) = pass.output_and_gradient(row);
            gradient.copy_from_slice(outputs);
        }
        pass
    }

    fn train(&mut self, optimizer: &mut Optimizer, alpha: f64) {
        let mut pass = self.pass();
        optimizer.step(&mut self.network, &mut pass, alpha).unwrap();
    }

    fn saved(&self) -> Tensors {
        self.network.save("", Tensors::default())
    }

    /// What `torch.nn.Sequential` computes from the saved arrays, in double precision.
    fn outputs_from(&self, arrays: &[Vec<f64>], observation: &[f32]) -> Vec<f64> {
        let mut x: Vec<f64> = observation.iter().map(|&number| number.into()).collect();
        if let Inputs::OneHot(ranges) = &self.network.inputs {
            let one_hot = |(range, number): (&Range<usize>, f64)| {
                (0..range.len()).map(move |unit| f64::from(unit as f64 == number))
            };
            x = ranges.iter().zip(x).flat_map(one_hot).collect();
        }
        for (index, [weights, biases]) in arrays.as_chunks().0.iter().enumerate() {
            if index > 0 {
                let is_tanh = self.network.activation == Activation::Tanh;
                x = x.iter().map(|x| if is_tanh { x.tanh() } else { x.max(0.0) }).collect();
            }
            let dot = |row: &[f64]| row.iter().zip(&x).map(|(w, x)| w * x).sum::<f64>();
            x = weights.chunks(x.len()).zip(biases).map(|(row, bias)| dot(row) + bias).collect();
        }
        x
    }

    /// Each layer's weights, and then its biases.
    fn arrays(&self) -> Vec<Vec<f64>> {
        let saved = self.saved();
        let names = (0..self.network.layers.len())
            .flat_map(|layer| ["weight", "bias"].map(|name| format!("{}.{name}", 2 * layer)));
        let wide = |name: String| saved.get::<f32>(&name).unwrap().into_iter().map(f64::from);
        names.map(|name| wide(name).collect()).collect()
    }
}

#[test]
fn the_saved_arrays_give_the_networks_outputs_from_raw_observations() {
    for case in cases() {
        let (pass, arrays) = (case.pass(), case.arrays());
        for (row, observation) in case.observations.iter().enumerate() {
            let expected = case.outputs_from(&arrays, observation);
            assert_eq!(expected.len(), pass.output(row).len());
            for (&found, expected) in pass.output(row).iter().zip(expected) {
                assert!((f64::from(found) - expected).abs() < 2e-6, "{found}, not {expected}");
            }
        }
    }
}

#[test]
fn gradients_match_finite_differences() {
    for mut case in cases() {
        let mut optimizer = Optimizer::new(&case.network, Rule::Sgd, 0.0, "alpha");
        case.train(&mut optimizer, 0.0);
        let mut arrays = case.arrays();
        let mut difference = |array: usize, at: usize, scale: f32| {
            let (value, h) = (arrays[array][at], 1e-7);
            let [above, below] = [h, -h].map(|h| {
                arrays[array][at] = value + h * f64::from(scale);
                let outputs = case.observations.iter().flat_map(|o| case.outputs_from(&arrays, o));
                outputs.map(|output| output * output / 2.0).sum::<f64>()
            });
            arrays[array][at] = value;
            (above - below) / (2.0 * h)
        };
        for (index, layer) in case.network.layers.iter().enumerate() {
            let is_one_hot = index == 0 && case.network.inputs.is_one_hot();
            for ((input, output), &found) in optimizer.g[index].indexed_iter().step_by(3) {
                let is_bias = input == layer.inputs();
                let expected = if output >= layer.outputs || is_bias && is_one_hot {
                    0.0
                } else if is_bias {
                    difference(2 * index + 1, output, 1.0)
                } else {
                    let scale = if index == 0 { case.network.inputs.scale(input) } else { 1.0 };
                    difference(2 * index, output * layer.inputs() + input, scale)
                };
                assert!((f64::from(found) - expected).abs() < 1e-5, "{found}, not {expected}");
            }
        }
    }
}

/// This processor's best, what every one of its kind has, and one between.
fn levels() -> Vec<Level> {
    #[cfg(target_arch = "x86_64")]
    let between = Level::new().as_avx2().map(Level::Avx2);
    #[cfg(not(target_arch = "x86_64"))]
    let between = None;
    [Level::new(), Level::baseline()].into_iter().chain(between).collect()
}

#[test]
fn every_width_of_vector_gives_the_bytes_of_a_plain_loop() {
    let mut rng = Rng::seed_from_u64(2);
    let mut random = |shape| Array2::from_shape_simple_fn(shape, || rng.random::<f32>() - 0.5);
    let (a, b, c) = (random((ROWS, 37)), random((37, 112)), random((ROWS, 112)));
    let expected = Array2::from_shape_fn(c.dim(), |(i, j)| {
        (0..37).fold(0.0, |sum, k| sum + a[[i, k]] * b[[k, j]])
    });
    for level in levels() {
        let [mut plain, mut transposed] = [c.clone(), c.clone()];
        kernels::multiply(level, plain.view_mut(), a.view(), b.view(), None);
        let a = a.t().as_standard_layout().into_owned();
        kernels::multiply_transposed(level, transposed.view_mut(), a.view(), b.view());
        assert_eq!([&plain, &transposed], [&expected; 2]);
    }
}

#[test]
fn every_width_of_vector_learns_the_same_bytes() {
    let learned = |level| -> Vec<Tensors> {
        let train = |mut case: Case| {
            case.network.level = level;
            let mut optimizer = Optimizer::new(&case.network, Rule::Adam, 0.5, "alpha");
            for _ in 0..20 {
                case.train(&mut optimizer, 0.01);
            }
            optimizer.save("adam", case.saved())
        };
        cases().into_iter().map(train).collect()
    };
    let portable = learned(Level::baseline());
    assert!(levels().into_iter().all(|level| learned(level) == portable));
}

#[test]
fn adam_follows_the_papers_algorithm_on_the_clipped_gradient() {
    let mut case = cases().swap_remove(0);
    let mut optimizer = Optimizer::new(&case.network, Rule::Adam, 0.25, "alpha");
    let mut w = f64::from(case.network.layers[0].parameters[[1, 2]]);
    let (mut m, mut v) = (0.0, 0.0);
    for t in 1..=10 {
        case.train(&mut optimizer, 0.01);
        let g = optimizer.g[0].mapv(f64::from);
        let norm = g.iter().map(|g| g * g).sum::<f64>().sqrt();
        assert!(norm > 0.25);
        let g = g[[1, 2]] * 0.25 / norm;
        m = 0.9 * m + 0.1 * g;
        v = 0.999 * v + 0.001 * g * g;
        w -= 0.01 * m / (1.0 - 0.9f64.powi(t)) / ((v / (1.0 - 0.999f64.powi(t))).sqrt() + 1e-5);
        assert!((f64::from(case.network.layers[0].parameters[[1, 2]]) - w).abs() < 1e-6);
    }
}

#[test]
fn tanh_is_right_to_a_millionth_and_keeps_a_nan() {
    for x in (-20_000..20_000).map(|step| step as f32 / 997.0) {
        let (found, expected) = (kernels::tanh(x), f64::from(x).tanh());
        assert!((f64::from(found) - expected).abs() <= 1e-6 * expected.abs(), "at {x}");
        assert!(found.abs() <= 1.0, "at {x}");
    }
    assert!(kernels::tanh(f32::NAN).is_nan());
}

#[test]
fn a_network_loads_what_it_saved_to_the_bit_and_refuses_another_shape() {
    let mut others = cases();
    for (mut case, other) in cases().into_iter().zip(&mut others) {
        case.train(&mut Optimizer::new(&case.network, Rule::Adam, 0.0, "alpha"), 0.1);
        other.network.load("", &case.saved()).unwrap();
        let mut layers = case.network.layers.iter().zip(&other.network.layers);
        assert!(layers.all(|(saved, loaded)| saved.parameters == loaded.parameters));
    }
    let saved = others[1].saved();
    assert!(others[2].network.load("", &saved).is_err());
}
