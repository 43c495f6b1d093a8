//! The weights of an n-tuple network: summing them, adjusting them, saving them.

use super::features::{self, Board, Features, LANES};
use super::raw::{self, Shared, Zeroed};
use super::staging::Staging;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::settings::Settings;
use crate::learn::hyperparameters::Hyperparameters;
use crate::policy::initial::Initial;
use crate::policy::tensor::{Tensor, Tensors, misfit};

/// Weights are numbered in 32 bits, with room to spare for padding.
const MAX_WEIGHTS: f64 = 4.2e9;
/// Makes a weight's coherence 1 before its first error.
const TINY: f32 = 1e-20;

pub(super) struct Network {
    pub features: Features,
    #[cfg(target_arch = "x86_64")]
    vector: Option<raw::Locator>,
    staging: Option<Staging>,
    /// Stage by stage. They add to the lowest initial value, so that optimism takes no memory.
    weights: Zeroed,
    /// Weights from this number up read as the stage before's until they are first adjusted.
    promoted_from: u32,
    /// For each weight, the sum of its TD errors and the sum of their sizes.
    sums: Option<Zeroed>,
    initial: Initial,
    /// Whether the sum goes through tanh. Errors are not scaled by its slope, as in logistic regression.
    is_squashed: bool,
}

fn zeroed(count: usize) -> Result<Zeroed> {
    Zeroed::new(count).map_err(|error| {
        Error::new(
            ErrorKind::System,
            format!("cannot reserve {} MB for weights: {error}", count >> 18),
        )
        .fix("use shorter or fewer `learner.tuples`")
    })
}

impl Network {
    /// The size is checked before any memory is taken.
    pub fn read(
        board: &Board,
        settings: &mut Settings,
        hyperparameters: &Hyperparameters,
        has_coherence: bool,
    ) -> Result<Self> {
        let tuples = features::read_tuples(board, settings)?;
        let ranges = &board.ranges;
        let staging = Staging::read(settings, ranges)?;
        let promotes = settings.flag("promote", true)?;
        let stages = staging.as_ref().map_or(1, Staging::stage_count);
        let count = features::weight_count(&tuples, ranges) * stages as f64;
        let megabytes =
            (count * if has_coherence { 12.0 } else { 4.0 } / f64::from(1 << 20)).ceil();
        let smaller = "use shorter or fewer tuples, or fewer stages";
        if count > MAX_WEIGHTS {
            return Err(settings.error("tuples", "needs more than 16 GB of weights").fix(smaller));
        }
        if megabytes > hyperparameters.max_memory_mb as f64 {
            let limit = hyperparameters.max_memory_mb;
            return Err(settings
                .error("tuples", format!("needs {megabytes} MB, over the limit of {limit} MB"))
                .fix(format!("raise `learner.max_memory_mb`, or {smaller}")));
        }
        let features = Features::new(&tuples, ranges, &board.symmetries);
        let count = stages * features.stage_room();
        let network = Self {
            #[cfg(target_arch = "x86_64")]
            vector: raw::Locator::new(&features),
            staging,
            weights: zeroed(count)?,
            promoted_from: if promotes { features.stage_room() as u32 } else { u32::MAX },
            sums: has_coherence.then(|| zeroed(2 * count)).transpose()?,
            features,
            initial: hyperparameters.initial,
            is_squashed: crate::learn::hyperparameters::is_squashed(settings)?,
        };
        if network.initial.is_random() {
            network.features.each_weight(1, |number, place| {
                network.weights[place].set(network.first_weight(number, place))
            });
        }
        Ok(network)
    }

    #[inline]
    fn first_weight(&self, number: u32, place: usize) -> f32 {
        if !self.initial.is_random() || place >= self.features.spare as usize {
            return 0.0;
        }
        ((self.initial.value([number.into()]) - self.initial.lowest()) * self.share()) as f32
    }

    /// Each selected weight's part of a whole value.
    #[inline]
    fn share(&self) -> f64 {
        1.0 / self.features.list.len() as f64
    }

    /// Renumbers `cells` as the network sees them, and gives their stage.
    #[inline(always)]
    pub fn downgrade_and_stage(&self, cells: &mut [u8]) -> usize {
        self.staging.as_ref().map_or(0, |staging| staging.apply(cells))
    }

    /// Writes the numbers of the weights that such `cells` select in a stage.
    #[inline(always)]
    pub fn locate(&self, cells: &[u8], stage: usize, selected: &mut [u32]) {
        let offset = (stage * self.features.stage_room()) as u32;
        #[cfg(target_arch = "x86_64")]
        if let Some(vector) = &self.vector {
            return vector.locate(cells, offset, selected);
        }
        self.features.locate(cells, offset, selected);
    }

    #[inline(always)]
    pub fn prefetch(&self, selected: &[u32]) {
        prefetch_all(&self.weights, selected);
    }

    /// Starts to fetch what [`adjust_by_coherence`](Self::adjust_by_coherence) will need.
    #[inline]
    pub fn prefetch_sums(&self, selected: &[u32]) {
        prefetch_all(self.sum_pairs(), selected);
    }

    #[inline]
    fn sum_pairs(&self) -> &[[Shared; 2]] {
        self.sums.as_deref().unwrap_or_default().as_chunks().0
    }

    /// The value of the afterstate that selected these weights.
    #[inline(always)]
    pub fn value(&self, selected: &[u32]) -> f64 {
        let weights = &*self.weights;
        let sum = if selected[0] < self.promoted_from {
            sum(raw::pick(weights, selected), Shared::get)
        } else {
            self.promoted_sum(selected)
        };
        let value = self.initial.lowest() + f64::from(sum);
        if self.is_squashed { squash(value) } else { value }
    }

    #[inline(never)]
    fn promoted_sum(&self, selected: &[u32]) -> f32 {
        let weights = &*self.weights;
        sum(selected.as_chunks().0.iter().copied(), |index| self.promoted(weights, index))
    }

    /// A weight, or if it is still 0 its counterpart in the latest stage that has one.
    #[inline(always)]
    fn promoted(&self, weights: &[Shared], mut index: u32) -> f32 {
        loop {
            let weight = weights[index as usize].get();
            if weight.to_bits() != 0 || index < self.promoted_from {
                return weight;
            }
            index -= self.promoted_from;
        }
    }

    /// The selected weights without padding, each ready to be adjusted.
    #[inline(always)]
    fn adjustable<'s>(&self, selected: &'s [u32]) -> &'s [u32] {
        let weights = &*self.weights;
        let selected = &selected[..self.features.list.len()];
        if selected[0] >= self.promoted_from {
            selected.iter().for_each(|&at| weights[at as usize].set(self.promoted(weights, at)));
        }
        selected
    }

    /// Shares `alpha` times the TD `error` among the selected weights. One that is selected twice gets two shares.
    #[inline(always)]
    pub fn adjust(&self, selected: &[u32], error: f64, alpha: f64) {
        let weights = &*self.weights;
        let step = (alpha * error * self.share()) as f32;
        let selected = self.adjustable(selected);
        let add = |weight: &Shared| weight.set(weight.get() + step);
        raw::pick(weights, selected).for_each(|group| group.into_iter().for_each(add));
        selected.as_chunks::<LANES>().1.iter().for_each(|&index| add(&weights[index as usize]));
    }

    /// Temporal coherence (Beal and Smith, 1999): each share is scaled by how far that weight's
    /// errors so far have agreed in sign.
    #[inline(always)]
    pub fn adjust_by_coherence(&self, selected: &[u32], error: f64, alpha: f64) {
        let weights = &*self.weights;
        let step = (alpha * error * self.share()) as f32;
        let sums = self.sum_pairs();
        let error = error as f32;
        for &index in self.adjustable(selected) {
            let weight = &weights[index as usize];
            let [errors, sizes] = &sums[index as usize];
            let (net, gross) = (errors.get(), sizes.get());
            // Threads that meet here can leave the first sum above the second.
            let coherence =
                (net.abs() + TINY) / (if gross > net.abs() { gross } else { net.abs() } + TINY);
            weight.set(weight.get() + coherence * step);
            errors.set(net + error);
            sizes.set(gross + error.abs());
        }
    }

    #[inline]
    fn each_weight(&self, visit: impl FnMut(u32, usize)) {
        self.features.each_weight(self.weights.len() / self.features.stage_room(), visit);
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
        sparse(indices, weights)
    }

    pub fn load(&self, tensors: &Tensors) -> Result<()> {
        let all = &*self.weights;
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
        Tensors::default()
            .with("sum_indices", Tensor::of_rows(indices))
            .with("sums", Tensor::of_rows(sums))
    }

    pub fn load_sums(&self, tensors: &Tensors) -> Result<()> {
        let all = self.sum_pairs();
        if all.is_empty() {
            return Ok(());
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

    pub fn bytes(&self) -> u64 {
        (size_of_val(&*self.weights) + size_of_val(self.sum_pairs())) as u64
    }
}

/// It stays short of 1, so that a move that wins is always preferred, and keeps rising.
#[inline(never)]
fn squash(value: f64) -> f64 {
    const LEAK: f64 = 1e-6;
    (1.0 - LEAK) * libm::tanh(value) + LEAK * value / (1.0 + value.abs())
}

/// A network as it is saved.
pub(super) fn sparse(indices: Vec<u32>, weights: Vec<f32>) -> Tensors {
    let shape = [indices.len()];
    Tensors::default()
        .with("indices", Tensor::new(&shape, indices))
        .with("weights", Tensor::new(&shape, weights))
}

#[inline(always)]
fn prefetch_all<T>(items: &[T], selected: &[u32]) {
    for group in selected.as_chunks::<LANES>().0 {
        group.iter().for_each(|&index| raw::prefetch(items, index));
    }
}

/// Adds in one fixed order on every machine.
#[inline(always)]
fn sum<T: Copy>(groups: impl Iterator<Item = [T; LANES]>, weight: impl Fn(T) -> f32) -> f32 {
    let mut total = 0.0;
    for group in groups {
        let pair = |lane: usize| weight(group[lane]) + weight(group[lane + 1]);
        total += (pair(0) + pair(2)) + (pair(4) + pair(6));
    }
    total
}
