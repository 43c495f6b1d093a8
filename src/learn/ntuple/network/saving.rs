//! A network as arrays. Few direct weights are ever used, so they are saved with their numbers. The
//! hashed ones fill their table, which is saved whole.

use super::{Network, Shared};
use crate::base::error::Result;
use crate::policy::tensor::{Tensor, Tensors, misfit};

const HASHED: &str = "hashed";
const HASHED_SUMS: &str = "hashed_sums";

impl Network {
    #[inline]
    fn each_weight(&self, visit: impl FnMut(u32, usize)) {
        self.features.each_weight(self.stage_count, visit);
    }

    /// The weights that differ from their first value, and their numbers.
    pub fn save(&self) -> Tensors {
        let all = &*self.weights;
        let mut indices = Vec::new();
        let mut weights = Vec::new();
        self.each_weight(|number, place| {
            let weight = all[place].get();
            if weight.to_bits() != self.first_weight(number, place).to_bits() {
                indices.push(number);
                weights.push(weight);
            }
        });
        let direct = sparse(indices, weights);
        let Some(places) = self.hashed_places() else { return direct };
        direct.with_array(HASHED, &[places.len()], all[places].iter().map(Shared::get).collect())
    }

    pub fn load(&self, tensors: &Tensors) -> Result<()> {
        let all = &*self.weights;
        // A warm start may add hashed tuples to a network that had none.
        if let Some(places) = self.hashed_places().filter(|_| tensors.0.contains_key(HASHED)) {
            load_whole(tensors, HASHED, &all[places])?;
        }
        self.scatter(tensors, ["indices", "weights"], |place, [weight]| all[place].set(weight))
    }

    /// The coherence sums of the weights that have any.
    pub fn save_sums(&self) -> Tensors {
        let all = self.sum_pairs();
        let mut indices = Vec::new();
        let mut sums = Vec::new();
        if all.is_empty() {
            return Tensors::default();
        }
        self.each_weight(|number, place| {
            if all[place][1].get() != 0.0 {
                indices.push([number]);
                sums.push(all[place].each_ref().map(Shared::get));
            }
        });
        let direct = Tensors::default()
            .with("sum_indices", Tensor::of_rows(indices))
            .with("sums", Tensor::of_rows(sums));
        let Some(places) = self.hashed_places() else { return direct };
        let sums = all[places].iter().map(|pair| pair.each_ref().map(Shared::get));
        direct.with(HASHED_SUMS, Tensor::of_rows(sums.collect()))
    }

    pub fn load_sums(&self, tensors: &Tensors) -> Result<()> {
        let all = self.sum_pairs();
        if all.is_empty() {
            return Ok(());
        }
        if let Some(places) = self.hashed_places() {
            load_whole(tensors, HASHED_SUMS, all[places].as_flattened())?;
        }
        self.scatter(tensors, ["sum_indices", "sums"], |place, sums: [f32; 2]| {
            all[place].iter().zip(sums).for_each(|(sum, value)| sum.set(value));
        })
    }

    /// Hands `put` each row of a sparse array, with its weight's place in memory.
    fn scatter<const N: usize>(
        &self,
        tensors: &Tensors,
        [numbers, rows]: [&str; 2],
        put: impl Fn(usize, [f32; N]),
    ) -> Result<()> {
        let indices = tensors.get::<u32>(numbers)?;
        let values = tensors.get::<f32>(rows)?;
        if values.len() != N * indices.len() || !values.iter().all(|value| value.is_finite()) {
            return Err(misfit(rows));
        }
        let mut loaded = 0;
        self.each_weight(|number, place| {
            if indices.get(loaded) == Some(&number) {
                put(place, values.as_chunks().0[loaded]);
                loaded += 1;
            }
        });
        if loaded == indices.len() { Ok(()) } else { Err(misfit(numbers)) }
    }
}

/// Direct weights as they are saved.
pub(in crate::learn::ntuple) fn sparse(indices: Vec<u32>, weights: Vec<f32>) -> Tensors {
    let shape = [indices.len()];
    Tensors::default()
        .with("indices", Tensor::new(&shape, indices))
        .with("weights", Tensor::new(&shape, weights))
}

fn load_whole(tensors: &Tensors, name: &str, numbers: &[Shared]) -> Result<()> {
    let saved = tensors.elements::<f32>(name)?;
    if saved.len() != numbers.len() || !saved.clone().all(f32::is_finite) {
        return Err(misfit(name));
    }
    numbers.iter().zip(saved).for_each(|(number, value)| number.set(value));
    Ok(())
}
