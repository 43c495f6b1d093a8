//! Scores over training seeds: few samples, often with outliers (Agarwal and others, 2021).

use super::difference::LEVEL;
use super::interval::FEW_SAMPLES;
use super::moments::Moments;
use super::student::Z;

/// The mean without the lowest and the highest quarter, each rounded down; and its 95% interval.
///
/// A quantile's rank among the scores is binomial, whatever their distribution. So each end is the
/// same mean over ranks that are moved by the most that such a rank may be off.
pub(crate) fn interquartile_mean(scores: &[f64]) -> (f64, Option<[f64; 2]>) {
    let mut sorted = scores.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let count = sorted.len();
    let moved_by = |ranks: isize| {
        let score = |rank: usize| sorted[rank.saturating_add_signed(ranks).min(count - 1)];
        let middle: Vec<f64> = (count / 4..count - count / 4).map(score).collect();
        Moments::of(&middle).mean
    };
    let shift = (Z * (count as f64).sqrt() / 2.0).ceil() as isize;
    let [low, high] = [-shift, shift].map(moved_by);
    (moved_by(0), (count >= FEW_SAMPLES && low < high).then_some([low, high]))
}

/// The chance that a score of `a` is above one of `b`, with ties counting half.
pub(crate) fn probability_of_improvement(a: &[f64], b: &[f64]) -> f64 {
    let mut b = b.to_vec();
    b.sort_unstable_by(f64::total_cmp);
    let beaten_twice = |&a: &f64| b.partition_point(|&b| b < a) + b.partition_point(|&b| b <= a);
    a.iter().map(beaten_twice).sum::<usize>() as f64 / (2 * a.len() * b.len()) as f64
}

/// About how many seeds each would show a difference of this size four times in five.
pub(crate) fn seeds_needed(a: &[f64], b: &[f64]) -> f64 {
    let a = Moments::of(a);
    let b = Moments::of(b);
    (2.8f64.powi(2) * (a.variance() + b.variance()) / (a.mean - b.mean).powi(2)).ceil() + 2.0
}

/// The fewest seeds with which even the clearest difference is sure of a verdict, as one of so many
/// `tests`.
pub(crate) fn seeds_for_any_verdict(tests: usize) -> usize {
    let mut seeds = 1;
    let mut relabellings = 2.0;
    while 2.0 * tests as f64 / relabellings >= LEVEL {
        seeds += 1;
        // 2n choose n.
        relabellings *= 4.0 - 2.0 / seeds as f64;
    }
    seeds
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::interval::Estimate;

    const A: [f64; 10] = [12.0, 15.5, 9.0, 14.0, 40.0, 13.0, 11.5, 16.0, 10.0, 14.0];
    const B: [f64; 7] = [8.0, 14.0, 7.5, 10.0, 12.5, 6.0, 9.5];

    /// The expected values are SciPy's: trim_mean, mannwhitneyu and ttest_ind.
    #[test]
    fn figures_match_scipy() {
        let near = |found: f64, expected: f64, tolerance: f64| {
            assert!((found / expected - 1.0).abs() < tolerance, "{found}")
        };
        near(interquartile_mean(&A).0, 13.33333333, 1e-9);
        near(probability_of_improvement(&A, &B), 0.8214285714, 1e-9);
        let welch = Estimate::of_difference(&A, &B);
        near(welch.p_value, 0.07654701537, 1e-5);
        near(welch.ci95.unwrap()[1], 12.44877451, 1e-5);
    }

    #[test]
    fn more_pairs_take_more_seeds() {
        // 5 seeds against 5 have 252 relabellings, which is enough for 6 tests and not for 7.
        assert_eq!([1, 6, 7].map(seeds_for_any_verdict), [4, 5, 6]);
    }
}
