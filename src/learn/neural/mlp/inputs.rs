//! How an observation becomes a network's input.

use crate::env::observed::Space;

#[derive(Clone)]
pub(in crate::learn::neural) enum Inputs {
    /// Each number times a power of two that brings its bounds near 1. Such a factor goes into the saved
    /// weights without rounding, so that those take observations as they are.
    Scaled(Vec<f32>),
    /// Each whole number turns on one unit of its own range.
    OneHot(Vec<std::ops::Range<usize>>),
}

impl Inputs {
    pub fn of(space: &Space) -> Self {
        if space.is_real() || space.highest.contains(&i32::MAX) {
            return Self::Scaled(space.bounds().into_iter().map(scale).collect());
        }
        let mut end = 0;
        let ranges = space.highest.iter().map(|&highest| {
            let start = end;
            end += highest as usize + 1;
            start..end
        });
        Self::OneHot(ranges.collect())
    }

    /// The numbers of an observation.
    pub fn features(&self) -> usize {
        match self {
            Self::Scaled(scales) => scales.len(),
            Self::OneHot(ranges) => ranges.len(),
        }
    }

    pub fn units(&self) -> usize {
        match self {
            Self::Scaled(scales) => scales.len(),
            Self::OneHot(ranges) => ranges.last().map_or(0, |range| range.end),
        }
    }

    pub(super) fn is_one_hot(&self) -> bool {
        matches!(self, Self::OneHot(_))
    }

    /// Writes an observation into its row of `scaled`, or adds that row with each of its units to `active`.
    #[inline]
    pub(super) fn encode(
        &self,
        observation: &[f32],
        row: usize,
        scaled: &mut [f32],
        active: &mut Vec<(usize, usize)>,
    ) {
        match self {
            Self::Scaled(scales) => {
                let inputs = scaled[row * scales.len()..].iter_mut();
                for ((input, number), scale) in inputs.zip(observation).zip(scales) {
                    *input = number * scale;
                }
            }
            Self::OneHot(ranges) => {
                for (range, &number) in ranges.iter().zip(observation) {
                    active.push((row, range.start + (number as usize).min(range.len() - 1)));
                }
            }
        }
    }

    /// What a unit's input is multiplied by.
    pub(super) fn scale(&self, unit: usize) -> f32 {
        match self {
            Self::Scaled(scales) => scales[unit],
            Self::OneHot(_) => 1.0,
        }
    }

    /// Whether it has units for this observation.
    pub fn accepts(&self, observation: &[f32]) -> bool {
        match self {
            Self::Scaled(_) => observation.iter().all(|number| number.is_finite()),
            Self::OneHot(ranges) => (observation.iter().zip(ranges))
                .all(|(number, range)| (0.0..range.len() as f32).contains(number)),
        }
    }
}

/// Some environments write "no bound" as the largest float, and some bounds are only a safeguard.
const WIDEST_BOUND: f64 = 1e6;

fn scale([low, high]: [f64; 2]) -> f32 {
    let bound = low.abs().max(high.abs());
    if !(1.0 / WIDEST_BOUND..=WIDEST_BOUND).contains(&bound) {
        return 1.0;
    }
    libm::ldexpf(1.0, -libm::round(libm::log2(bound)) as i32)
}
