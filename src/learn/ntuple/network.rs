//! The weights of an n-tuple network: summing them and adjusting them.

use std::ops::Range;

use super::features::{self, Board, Features, LANES};
use super::hashed::{self, Hashed};
use super::raw::{self, Shared, Zeroed};
use super::staging::Staging;
use crate::base::cpu::scalar;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::machine;
use crate::base::settings::Settings;
use crate::learn::hyperparameters::Hyperparameters;
use crate::policy::initial::Initial;

mod saving;
pub(super) use saving::sparse;

/// Weights are numbered in 32 bits, with room to spare for padding.
const MAX_WEIGHTS: f64 = 4.2e9;
/// Makes a weight's coherence 1 before its first error.
const TINY: f32 = 1e-20;
/// Added to each coherence in the normalizer, so that the step still shrinks once all have settled.
const DAMPING: f32 = 0.2;

pub(super) struct Network {
    features: Features,
    hashed: Option<Hashed>,
    /// How many weights an afterstate selects.
    selected_count: usize,
    stage_count: usize,
    #[cfg(target_arch = "x86_64")]
    vector: Option<raw::Locator>,
    staging: Option<Staging>,
    /// Stage by stage, and then the hashed ones, which all stages share. They add to the lowest
    /// initial value, so that optimism takes no memory.
    weights: Zeroed,
    /// These weights read as the stage before's until they are first adjusted.
    promoted: Range<u32>,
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
        .for_want_of_memory()
    })
}

fn check_size(
    settings: &Settings,
    [direct, hashed]: [f64; 2],
    bytes_each: f64,
    limit_mb: u64,
) -> Result<()> {
    let (key, smaller) = if hashed > direct {
        (hashed::WEIGHTS.name, "use fewer hashed weights")
    } else {
        ("tuples", "use fewer tuples or stages, and give long tuples as `learner.hashed_tuples`")
    };
    if direct + hashed > MAX_WEIGHTS {
        return Err(settings.error(key, "needs more than 16 GB of weights").fix(smaller));
    }
    let needed = ((direct + hashed) * bytes_each / f64::from(1 << 20)).ceil() as u64;
    if needed <= limit_mb {
        return Ok(());
    }
    let machine_mb = machine::memory_mb();
    if needed > machine_mb {
        return Err(settings
            .error(key, format!("needs {needed} MB, and this machine allows {machine_mb} MB"))
            .fix(format!("use a machine with more memory; or to train, {smaller}"))
            .for_want_of_memory());
    }
    Err(settings
        .error(key, format!("needs {needed} MB, over the limit of {limit_mb} MB"))
        .fix(format!("raise `learner.max_memory_mb`, or {smaller}"))
        .for_want_of_memory())
}

impl Network {
    /// The size is checked before any memory is taken.
    pub fn read(
        board: &Board,
        settings: &mut Settings,
        hyperparameters: &Hyperparameters,
        has_coherence: bool,
    ) -> Result<Self> {
        for keys in [&["tuples"][..], &[hashed::TUPLES.name, hashed::WEIGHTS.name]] {
            features::drop_if_of_another_board(board, settings, keys, hyperparameters.env_layer)?;
        }
        let tuples = features::read_tuples(board, settings, "tuples")?;
        let design = hashed::Design::read(board, settings)?;
        let ranges = &board.ranges;
        let staging = Staging::read(settings, ranges)?;
        let stage_count = staging.as_ref().map_or(1, Staging::stage_count);
        let promotes = settings.flag("promote", true)? && stage_count > 1;
        let hashed_count = design.as_ref().map_or(0, |design| design.weight_count);
        let direct_count = features::weight_count(&tuples, ranges) * stage_count as f64;
        let bytes_each = if has_coherence { 12.0 } else { 4.0 };
        let counts = [direct_count, hashed_count as f64];
        check_size(settings, counts, bytes_each, hyperparameters.max_memory_mb)?;

        let features = Features::new(&tuples, ranges, &board.symmetries);
        let direct_room = stage_count * features.stage_room();
        let hashed = design.map(|design| Hashed::new(&design, board, direct_room));
        let count = direct_room + hashed_count;
        let network = Self {
            #[cfg(target_arch = "x86_64")]
            vector: raw::Locator::new(&features),
            staging,
            stage_count,
            weights: zeroed(count)?,
            promoted: if promotes { features.stage_room() as u32 } else { u32::MAX }
                ..direct_room as u32,
            sums: has_coherence.then(|| zeroed(2 * count)).transpose()?,
            selected_count: features.list.len() + hashed.as_ref().map_or(0, Hashed::tuple_count),
            features,
            hashed,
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
        1.0 / self.selected_count as f64
    }

    /// The room for the weights that an afterstate selects.
    #[inline]
    pub fn padded_len(&self) -> usize {
        self.selected_count.next_multiple_of(LANES)
    }

    /// The room for an afterstate's cells.
    #[inline]
    pub fn cell_room(&self) -> usize {
        self.features.cell_room()
    }

    fn hashed_places(&self) -> Option<Range<usize>> {
        self.hashed.as_ref().map(|hashed| hashed.places.clone())
    }

    /// Renumbers `cells` as the network sees them, and gives their stage.
    #[inline(always)]
    pub fn downgrade_and_stage(&self, cells: &mut [u8]) -> usize {
        self.staging.as_ref().map_or(0, |staging| staging.apply(cells))
    }

    /// The same for the afterstates of one state, end to end. They all go by the earliest stage.
    #[inline(always)]
    pub fn downgrade_and_stage_all(&self, cells: &mut [u8]) -> usize {
        let Some(staging) = &self.staging else { return 0 };
        let mut stage = usize::MAX;
        for cells in cells.chunks_exact_mut(self.cell_room()) {
            stage = stage.min(staging.apply(cells));
        }
        stage
    }

    /// Writes the numbers of the weights that such `cells` select in a stage.
    #[inline(always)]
    pub fn locate(&self, cells: &[u8], stage: usize, selected: &mut [u32]) {
        self.locate_direct(cells, stage, selected);
        if let Some(hashed) = &self.hashed {
            hashed.locate(cells, &mut selected[self.features.list.len()..]);
            for place in &mut selected[self.selected_count..] {
                *place = self.features.spare;
            }
        }
    }

    #[inline(always)]
    fn locate_direct(&self, cells: &[u8], stage: usize, selected: &mut [u32]) {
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
        let sum = if selected[0] < self.promoted.start {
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
            if weight.to_bits() != 0 || !self.promoted.contains(&index) {
                return weight;
            }
            index -= self.promoted.start;
        }
    }

    /// The selected weights without padding, each ready to be adjusted.
    #[inline(always)]
    fn adjustable<'s>(&self, selected: &'s [u32]) -> &'s [u32] {
        let weights = &*self.weights;
        let selected = &selected[..self.selected_count];
        if selected[0] >= self.promoted.start {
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
            weight.set(weight.get() + coherence(net, gross) * step);
            errors.set(net + error);
            sizes.set(gross + error.abs());
        }
    }

    /// As [`adjust_by_coherence`](Self::adjust_by_coherence), but the value moves by nearly `alpha`
    /// times the error however many weights have settled: the others take their shares.
    #[inline(always)]
    pub fn adjust_by_normalized_coherence(
        &self,
        selected: &[u32],
        error: f64,
        alpha: f64,
        coherences: &mut Vec<[f32; LANES]>,
    ) {
        let selected = self.adjustable(selected);
        let sums = self.sum_pairs();
        let error = error as f32;
        coherences.clear();
        for group in selected.chunks(LANES) {
            // Padding gets a coherence of next to nothing.
            let mut nets = [0.0; LANES];
            let mut grosses = [1.0; LANES];
            for ((&index, net), gross) in group.iter().zip(&mut nets).zip(&mut grosses) {
                let [errors, sizes] = &sums[index as usize];
                *net = errors.get();
                *gross = sizes.get();
                errors.set(*net + error);
                sizes.set(*gross + error.abs());
            }
            coherences.push(std::array::from_fn(|lane| coherence(nets[lane], grosses[lane])));
        }
        let total = sum(coherences.iter().copied(), |coherence| coherence);
        let step = alpha as f32 * error / (total + DAMPING * selected.len() as f32);
        let weights = &*self.weights;
        for (&index, coherence) in selected.iter().zip(coherences.as_flattened()) {
            let weight = &weights[index as usize];
            weight.set(weight.get() + coherence * step);
        }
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

/// How far a weight's errors have agreed in sign, from their sum and the sum of their sizes.
#[inline(always)]
fn coherence(net: f32, gross: f32) -> f32 {
    // Threads that meet at a weight can leave the first sum above the second.
    (net.abs() + TINY) / (if gross > net.abs() { gross } else { net.abs() } + TINY)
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
        let pair = |lane: usize| scalar(weight(group[lane]) + weight(group[lane + 1]));
        total += (pair(0) + pair(2)) + (pair(4) + pair(6));
    }
    total
}
