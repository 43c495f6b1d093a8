//! Scores over training seeds: few samples, often with outliers (Agarwal and others, 2021).

use ndarray::aview1;
use rand::{RngExt, SeedableRng};

use super::interval::t_quantile;
use crate::base::seed::Rng;

const RESAMPLES: usize = 4000;

pub(crate) fn mean(scores: &mut [f64]) -> f64 {
    scores.iter().sum::<f64>() / scores.len() as f64
}

/// The mean without the lowest and the highest quarter, each rounded down.
pub(crate) fn interquartile_mean(scores: &mut [f64]) -> f64 {
    scores.sort_unstable_by(f64::total_cmp);
    let (count, cut) = (scores.len(), scores.len() / 4);
    mean(&mut scores[cut..count - cut])
}

/// A statistic and its 95% interval, if the scores have any spread.
///
/// The interval is Student's t times the bootstrap's standard error. The usual percentiles of the
/// bootstrap would cover only about 85% of the time with five seeds.
pub(crate) fn bootstrap(
    scores: &[f64],
    statistic: fn(&mut [f64]) -> f64,
) -> (f64, Option<[f64; 2]>) {
    let (count, mut resample) = (scores.len(), scores.to_vec());
    if scores.iter().all(|&score| score == scores[0]) {
        return (scores[0], None);
    }
    let (estimate, mut rng) = (statistic(&mut resample), Rng::seed_from_u64(0));
    let mut redraw = || {
        resample.fill_with(|| scores[rng.random_range(0..count as u32) as usize]);
        statistic(&mut resample)
    };
    let estimates: Vec<f64> = (0..RESAMPLES).map(|_| redraw()).collect();
    let error = aview1(&estimates).std(1.0) * (count as f64 / (count - 1) as f64).sqrt();
    let margin = t_quantile((count - 1) as f64) * error;
    (estimate, (margin > 1e-12 * estimate.abs()).then_some([estimate - margin, estimate + margin]))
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
    let variance = |scores: &[f64]| if scores.len() > 1 { aview1(scores).var(1.0) } else { 0.0 };
    let difference = mean(&mut a.to_vec()) - mean(&mut b.to_vec());
    (2.8f64.powi(2) * (variance(a) + variance(b)) / difference.powi(2)).ceil() + 2.0
}

#[cfg(test)]
mod tests {
    use rand_distr::{Distribution, StandardNormal};

    use super::*;
    use crate::stats::interval::Estimate;

    const A: [f64; 10] = [12.0, 15.5, 9.0, 14.0, 40.0, 13.0, 11.5, 16.0, 10.0, 14.0];
    const B: [f64; 7] = [8.0, 14.0, 7.5, 10.0, 12.5, 6.0, 9.5];

    /// The expected values are SciPy's: trim_mean, mannwhitneyu, ttest_ind and bootstrap.
    #[test]
    fn figures_match_scipy() {
        let near = |found: f64, expected: f64, tolerance: f64| {
            assert!((found / expected - 1.0).abs() < tolerance, "{found}")
        };
        near(interquartile_mean(&mut { A }), 13.33333333, 1e-9);
        near(probability_of_improvement(&A, &B), 0.8214285714, 1e-9);
        let welch = Estimate::of_difference(&A, &B);
        near(welch.p_value, 0.07654701537, 1e-5);
        near(welch.ci95.unwrap()[1], 12.44877451, 1e-5);
        let (estimate, interval) = bootstrap(&A, interquartile_mean);
        near(
            (interval.unwrap()[1] - estimate) / t_quantile(9.0) * 0.9f64.sqrt(),
            1.827538391,
            0.06,
        );
    }

    #[test]
    fn intervals_cover_about_95_percent_of_the_time() {
        let mut rng = Rng::seed_from_u64(5);
        let mut scores = |count: usize, spread: f64| -> Vec<f64> {
            StandardNormal
                .sample_iter(&mut rng)
                .take(count)
                .map(|z: f64| 3.0 + spread * z)
                .collect()
        };
        for count in [3, 5, 20] {
            let mut covered = [0; 4];
            for _ in 0..600 {
                let (a, b) = (scores(count, 1.0), scores(count + 2, 2.0));
                let intervals = [
                    (bootstrap(&a, mean).1, 3.0),
                    (bootstrap(&a, interquartile_mean).1, 3.0),
                    (Estimate::of_mean(aview1(&a)).ci95, 3.0),
                    (Estimate::of_difference(&a, &b).ci95, 0.0),
                ];
                for (covered, (interval, truth)) in covered.iter_mut().zip(intervals) {
                    *covered += usize::from(
                        interval.is_some_and(|[low, high]| low < truth && truth < high),
                    );
                }
            }
            assert!(
                covered.iter().all(|hits| (552..=588).contains(hits)),
                "{count} seeds: {covered:?} of 600"
            );
        }
    }
}
