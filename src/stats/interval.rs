//! Means, 95% intervals and paired verdicts.

use ndarray::ArrayView1;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// This many equal outcomes in a row would be luck less than 5% of the time: 2 x 2^-6.
const SIGN_TEST_EPISODES: usize = 6;

/// A mean and how sure it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub mean: f64,
    /// Absent when the samples cannot show their spread: there is one, or all are equal.
    pub ci95: Option<[f64; 2]>,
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
    /// The mean with Student's t interval.
    pub fn of_mean(samples: ArrayView1<'_, f64>) -> Self {
        let count = samples.len();
        let first = samples.first().copied().unwrap_or(0.0);
        if samples.iter().all(|&sample| sample == first) {
            return Self { mean: first, ci95: None, samples: count };
        }
        let mean = samples.mean().unwrap_or(first);
        let margin = t_quantile(count - 1) * samples.std(1.0) / (count as f64).sqrt();
        Self { mean, ci95: Some([mean - margin, mean + margin]), samples: count }
    }

    /// A share with Wilson's interval, which stays within 0 and 1 and never has zero width.
    pub fn of_share(hits: usize, trials: usize) -> Self {
        const Z: f64 = 1.959_963_984_540_054;
        let (n, share) = (trials as f64, hits as f64 / trials as f64);
        let centre = (hits as f64 + Z * Z / 2.0) / (n + Z * Z);
        let margin = Z / (n + Z * Z) * (n * share * (1.0 - share) + Z * Z / 4.0).sqrt();
        let ci95 = [(centre - margin).clamp(0.0, share), (centre + margin).clamp(share, 1.0)];
        Self { mean: share, ci95: Some(ci95), samples: trials }
    }

    /// Reads this as a paired difference in which more is better. Without an interval, all
    /// pairs differ alike and the sign test decides.
    pub fn verdict(&self) -> Verdict {
        let without_spread = (self.samples >= SIGN_TEST_EPISODES).then_some([self.mean; 2]);
        match self.ci95.or(without_spread) {
            Some([low, _]) if low > 0.0 => Verdict::Better,
            Some([_, high]) if high < 0.0 => Verdict::Worse,
            _ => Verdict::Undecided,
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

/// The 97.5% point of Student's t.
fn t_quantile(freedom: usize) -> f64 {
    // The inverse loses accuracy far out, where the point no longer moves in its fifth digit.
    let freedom = freedom.clamp(1, 50_000) as f64;
    StudentsT::new(0.0, 1.0, freedom).expect("the parameters are positive").inverse_cdf(0.975)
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
        assert_near([t_quantile(1), t_quantile(30)], [12.7062, 2.04227]);
        assert_near([t_quantile(999), t_quantile(10_000_000)], [1.96234, 1.95996]);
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
