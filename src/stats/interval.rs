//! Means, 95% intervals and paired verdicts.

use ndarray::ArrayView1;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A mean and how sure it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub mean: f64,
    /// Absent when the samples cannot show their spread: there is one, or all are equal.
    pub ci95: Option<[f64; 2]>,
    /// How often luck alone would put the mean this far from 0.
    pub p_value: f64,
    standard_error: f64,
    samples: usize,
}

/// How the first of two agents stands against the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Better, with 95% confidence.
    Better,
    /// Worse, with 95% confidence.
    Worse,
    /// These episodes cannot tell the two apart.
    Undecided,
}

impl Estimate {
    /// Student's t. Without spread, the sign test: six equal outcomes are luck under 5% of the time.
    fn new(mean: f64, standard_error: f64, freedom: f64, samples: usize) -> Self {
        if standard_error == 0.0 {
            let p_value =
                if mean == 0.0 { 1.0 } else { 0.5f64.powi(samples.clamp(1, 1000) as i32 - 1) };
            return Self { mean, ci95: None, p_value, standard_error, samples };
        }
        let margin = t_quantile(freedom) * standard_error;
        let t = (mean / standard_error).abs();
        let p_value = if t.is_nan() { 1.0 } else { 2.0 * student(freedom).sf(t.min(1e100)) };
        Self { mean, ci95: Some([mean - margin, mean + margin]), p_value, standard_error, samples }
    }

    pub fn of_mean(samples: ArrayView1<'_, f64>) -> Self {
        let count = samples.len();
        let first = samples.first().copied().unwrap_or(0.0);
        if samples.iter().all(|&sample| sample == first) {
            return Self::new(first, 0.0, 0.0, count);
        }
        Self::new(
            samples.mean().unwrap_or(first),
            samples.std(1.0) / (count as f64).sqrt(),
            count as f64 - 1.0,
            count,
        )
    }

    /// An estimate again, from its interval.
    pub fn from_interval(mean: f64, ci95: Option<[f64; 2]>, samples: usize) -> Self {
        let freedom = samples as f64 - 1.0;
        Self::new(
            mean,
            ci95.map_or(0.0, |[low, high]| (high - low) / 2.0 / t_quantile(freedom)),
            freedom,
            samples,
        )
    }

    /// The mean of `a` less that of `b`, which are independent.
    pub fn of_difference(a: &[f64], b: &[f64]) -> Self {
        Self::of_mean(a.into()).less(&Self::of_mean(b.into()))
    }

    /// Welch's method. One sample shows no spread, and so decides nothing.
    pub fn less(&self, other: &Self) -> Self {
        let (mean, samples) = (self.mean - other.mean, self.samples.min(other.samples));
        let error = if samples < 2 { 0.0 } else { self.standard_error.hypot(other.standard_error) };
        let share = |one: &Self| (one.standard_error / error).powi(4) / (one.samples as f64 - 1.0);
        Self::new(mean, error, 1.0 / (share(self) + share(other)), samples)
    }

    /// A share with Wilson's interval, which stays within 0 and 1 and never has zero width.
    pub fn of_share(hits: usize, trials: usize) -> Self {
        const Z: f64 = 1.959_963_984_540_054;
        let (n, share) = (trials as f64, hits as f64 / trials as f64);
        let centre = (hits as f64 + Z * Z / 2.0) / (n + Z * Z);
        let margin = Z / (n + Z * Z) * (n * share * (1.0 - share) + Z * Z / 4.0).sqrt();
        let ci95 = [(centre - margin).clamp(0.0, share), (centre + margin).clamp(share, 1.0)];
        Self { ci95: Some(ci95), ..Self::from_interval(share, Some(ci95), trials) }
    }

    /// Reads this as a difference in which more is better.
    pub fn verdict(&self) -> Verdict {
        match self.p_value {
            0.05.. => Verdict::Undecided,
            _ if self.mean > 0.0 => Verdict::Better,
            _ => Verdict::Worse,
        }
    }
}

impl Verdict {
    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::Better => Self::Worse,
            Self::Worse => Self::Better,
            Self::Undecided => Self::Undecided,
        }
    }
}

fn student(freedom: f64) -> StudentsT {
    // Its inverse loses accuracy far out, where the 97.5% point no longer moves in its fifth digit.
    let freedom = if freedom >= 1.0 { freedom.min(50_000.0) } else { 1.0 };
    StudentsT::new(0.0, 1.0, freedom).expect("the parameters are positive")
}

/// The 97.5% point of Student's t.
pub(super) fn t_quantile(freedom: f64) -> f64 {
    student(freedom).inverse_cdf(0.975)
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::{Array1, aview1};

    fn assert_near(found: [f64; 2], expected: [f64; 2]) {
        assert!((0..2).all(|end| (found[end] - expected[end]).abs() < 1e-4), "{found:?}");
    }

    #[test]
    fn intervals_match_the_textbook_values() {
        let estimate = Estimate::of_mean(aview1(&[1.0, 2.0, 3.0, 4.0, 10.0]));
        assert_near(estimate.ci95.unwrap(), [-0.38995, 8.38995]);
        assert_near([t_quantile(1.0), t_quantile(30.0)], [12.7062, 2.04227]);
        assert_near([t_quantile(999.0), t_quantile(10_000_000.0)], [1.96234, 1.95996]);
        assert_near(Estimate::of_share(81, 263).ci95.unwrap(), [0.2553, 0.3662]);
    }

    #[test]
    fn samples_without_spread_claim_no_certainty() {
        assert_eq!(Estimate::of_mean(aview1(&[3.0])).ci95, None);
        assert_eq!(Estimate::of_mean(aview1(&[0.1; 50])).ci95, None);
        assert_near(Estimate::of_share(10, 10).ci95.unwrap(), [0.72247, 1.0]);
        assert_near(Estimate::of_share(0, 1).ci95.unwrap(), [0.0, 0.79345]);
    }

    #[test]
    fn equal_differences_need_six_pairs_for_a_verdict() {
        let verdict = |value, n| Estimate::of_mean(Array1::from_elem(n, value).view()).verdict();
        assert_eq!(verdict(1.0, 5), Verdict::Undecided);
        assert_eq!(verdict(1.0, 6), Verdict::Better);
        assert_eq!(verdict(-1.0, 6), Verdict::Worse);
        assert_eq!(verdict(0.0, 1000), Verdict::Undecided);
    }
}
