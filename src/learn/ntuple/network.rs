//! The weights of an n-tuple network: summing them, adjusting them, saving them.

use memmap2::MmapMut;

use super::features::{Features, LANES};
use crate::base::error::{Error, ErrorKind, Result};
use crate::learn::initial::Initial;
use crate::learn::tensor::{Tensor, Tensors, misfit};

pub(super) struct Network {
    pub features: Features,
    #[cfg(target_arch = "x86_64")]
    vector: Option<super::vector::Locator>,
    /// Mapped rather than allocated: pages that are never touched take no memory.
    memory: MmapMut,
    initial: Initial,
}

impl Network {
    pub fn new(features: Features, initial: Initial) -> Result<Self> {
        let bytes = (features.weight_count + 1) * size_of::<f32>();
        let memory = MmapMut::map_anon(bytes).map_err(|error| {
            Error::new(
                ErrorKind::System,
                format!("cannot reserve {} MB for the weights: {error}", bytes >> 20),
            )
            .fix("use shorter or fewer `learner.tuples`")
        })?;
        // Weights are read all over the table, and huge pages spare most address translations.
        // It is only advice, so a refusal changes nothing.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        let mut network = Self {
            #[cfg(target_arch = "x86_64")]
            vector: super::vector::Locator::new(&features),
            features,
            memory,
            initial,
        };
        if !initial.is_zero() {
            for index in 0..network.features.weight_count {
                network.weights_mut()[index] = network.initial_weight(index);
            }
        }
        Ok(network)
    }

    #[inline]
    fn initial_weight(&self, index: usize) -> f32 {
        (self.initial.value([index as u64]) * self.share()) as f32
    }

    /// Each selected weight's part of a whole value.
    #[inline]
    fn share(&self) -> f64 {
        1.0 / self.features.list.len() as f64
    }

    #[inline]
    fn weights(&self) -> &[f32] {
        bytemuck::cast_slice(&self.memory)
    }

    #[inline]
    fn weights_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.memory)
    }

    /// Writes the numbers of the weights that `cells` select, and starts to fetch them.
    #[inline]
    pub fn locate(&self, cells: &[u8], selected: &mut [u32]) {
        #[cfg(target_arch = "x86_64")]
        if let Some(vector) = &self.vector {
            return vector.locate(cells, selected, self.weights());
        }
        self.features.locate(cells, selected);
    }

    /// The sum of the selected weights, added in one fixed order on every machine.
    #[inline]
    pub fn value(&self, selected: &[u32]) -> f64 {
        let weights = self.weights();
        let mut sums = [0.0; LANES];
        for group in selected.as_chunks::<LANES>().0 {
            sums.iter_mut().zip(group).for_each(|(sum, &index)| *sum += weights[index as usize]);
        }
        let [a, b, c, d, e, f, g, h] = sums;
        (((a + e) + (c + g)) + ((b + f) + (d + h))).into()
    }

    /// Shares `change` among the selected weights. One that is selected twice gets two shares.
    #[inline]
    pub fn adjust(&mut self, selected: &[u32], change: f64) {
        let step = (change * self.share()) as f32;
        let selected = &selected[..self.features.list.len()];
        let weights = self.weights_mut();
        selected.iter().for_each(|&index| weights[index as usize] += step);
    }

    /// The weights that differ from their first value, and their numbers.
    pub fn save(&self) -> Tensors {
        let weights = self.weights()[..self.features.weight_count].iter().enumerate();
        let changed = weights.filter(|&(index, &weight)| weight != self.initial_weight(index));
        let (indices, weights): (Vec<u32>, Vec<f32>) =
            changed.map(|(index, &weight)| (index as u32, weight)).unzip();
        let shape = [indices.len()];
        Tensors::default()
            .with("indices", Tensor::new(&shape, indices))
            .with("weights", Tensor::new(&shape, weights))
    }

    pub fn load(&mut self, tensors: &Tensors) -> Result<()> {
        let (indices, saved) = (tensors.get::<u32>("indices")?, tensors.get::<f32>("weights")?);
        if indices.len() != saved.len() {
            return Err(misfit("weights"));
        }
        let count = self.features.weight_count;
        let weights = &mut self.weights_mut()[..count];
        for (index, weight) in indices.into_iter().zip(saved) {
            *weights.get_mut(index as usize).ok_or_else(|| misfit("indices"))? = weight;
        }
        Ok(())
    }
}
