//! Permutation tests of a difference in means (Fisher, 1935; Pitman, 1937).
//!
//! If two agents are equal, it is chance which of them got which result. So the share of all
//! relabellings that give as large a difference is a p-value, whatever the distribution. Both tests
//! here ask how often a random subset of some values has as large a sum as the observed one.

use statrs::function::erf::erfc;

/// Relabellings are counted if there are this few values, and it takes this few steps.
const MOST_COUNTED: usize = 64;
const MOST_STEPS: u32 = 4096;

/// The two-sided p-value of paired differences, each of which could as well have the other sign.
pub(super) fn paired(differences: &[f64]) -> f64 {
    let sizes: Vec<f64> =
        differences.iter().filter(|&&gap| gap != 0.0).map(|gap| gap.abs()).collect();
    let observed = (sizes.iter().sum::<f64>() + differences.iter().sum::<f64>().abs()) / 2.0;
    Subsets::new(sizes, None).p_value(observed)
}

/// The two-sided p-value of two independent samples.
pub(super) fn independent(a: &[f64], b: &[f64]) -> f64 {
    let sum = |samples: &[f64]| samples.iter().sum::<f64>();
    let higher = if sum(a) / a.len() as f64 >= sum(b) / b.len() as f64 { a } else { b };
    Subsets::new([a, b].concat(), Some(higher.len())).p_value(sum(higher))
}

/// The subsets of some values, all equally likely.
struct Subsets {
    /// From the largest down.
    values: Vec<f64>,
    /// How many values a subset has. With `None` it has any number, and all values are positive.
    size: Option<usize>,
}

impl Subsets {
    fn new(mut values: Vec<f64>, size: Option<usize>) -> Self {
        values.sort_unstable_by(|a, b| b.total_cmp(a));
        Self { values, size }
    }

    fn p_value(&self, observed: f64) -> f64 {
        // Sums that differ only by rounding are ties.
        let sum = observed - 1e-12 * self.values.iter().map(|value| value.abs()).sum::<f64>();
        let share = self.counted(sum, MOST_STEPS).unwrap_or_else(|| self.approximated(sum));
        (2.0 * share).min(1.0)
    }

    /// The exact share of the subsets that reach `sum`, if it is quick to find.
    fn counted(&self, sum: f64, steps: u32) -> Option<f64> {
        if self.values.len() > MOST_COUNTED {
            return None;
        }
        let mut totals = [0.0; MOST_COUNTED + 1];
        for (index, value) in self.values.iter().enumerate() {
            totals[index + 1] = totals[index] + value;
        }
        Count { values: &self.values, totals, steps_left: steps }.share(0, self.size, sum)
    }

    /// The same share by the normal distribution, made to err on the high side where it is small.
    fn approximated(&self, sum: f64) -> f64 {
        let count = self.values.len() as f64;
        let total: f64 = self.values.iter().sum();
        let squares = |centre: f64| self.values.iter().map(|v| (v - centre).powi(2)).sum::<f64>();
        // The continuity correction: the sums of few distinct values come in steps.
        let mut step = self.values.windows(2).map(|two| two[0] - two[1]).fold(0.0, f64::max);
        let (mean, variance) = match self.size {
            None => {
                step = step.max(self.values.last().copied().unwrap_or(0.0));
                (total / 2.0, squares(0.0) / 4.0)
            }
            Some(size) => {
                let share = size as f64 / count;
                let spread = squares(total / count) * count / (count - 1.0);
                (share * total, variance_bound(share) * spread)
            }
        };
        let z = (sum - mean - step / 2.0) / variance.sqrt();
        if z > 0.0 { erfc(z / std::f64::consts::SQRT_2) / 2.0 } else { 1.0 }
    }
}

/// The variance of a normal distribution whose tails cover those of a coin with this bias (Kearns
/// and Saul, 1998). The coin's own variance would miss the skew of groups of unequal size.
fn variance_bound(bias: f64) -> f64 {
    if bias == 0.5 { 0.25 } else { (0.5 - bias) / libm::log((1.0 - bias) / bias) }
}

/// Branch and bound over the values in order: each is taken or left.
struct Count<'a> {
    values: &'a [f64],
    /// The sum of the values before each index.
    totals: [f64; MOST_COUNTED + 1],
    steps_left: u32,
}

impl Count<'_> {
    /// The share of the subsets of `values[from..]` that reach `sum`.
    fn share(&mut self, from: usize, size: Option<usize>, sum: f64) -> Option<f64> {
        let end = self.values.len();
        let least = self.totals[end] - self.totals[end - size.unwrap_or(0)];
        let most = self.totals[size.map_or(end, |size| from + size)] - self.totals[from];
        if sum <= least {
            return Some(1.0);
        }
        if sum > most || sum.is_nan() || !most.is_finite() {
            return Some(0.0);
        }
        self.steps_left = self.steps_left.checked_sub(1)?;
        let chance = size.map_or(0.5, |size| size as f64 / (end - from) as f64);
        let taken = self.share(from + 1, size.map(|size| size - 1), sum - self.values[from])?;
        let left = self.share(from + 1, size, sum)?;
        Some(chance * taken + (1.0 - chance) * left)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::base::seed::Rng;

    #[test]
    fn clean_separations_have_the_least_p_values() {
        assert!((independent(&[-13.0; 5], &[-500.0; 5]) - 2.0 / 252.0).abs() < 1e-15);
        assert!((independent(&[1.0, 2.0], &[3.0, 4.0, 9.0]) - 2.0 / 10.0).abs() < 1e-15);
        assert_eq!(paired(&[0.0, -1.0, -2.0, -0.1, -7.0, -1.0, -1.0, 0.0]), 2.0 / 64.0);
        assert_eq!([paired(&[0.0; 9]), independent(&[0.1 + 0.2; 9], &[0.3; 9])], [1.0; 2]);
    }

    /// `table[size][sum]` is the number of subsets of whole values with that size and sum.
    fn subsets_by_size_and_sum(values: &[usize]) -> Vec<Vec<f64>> {
        let total: usize = values.iter().sum();
        let mut table = vec![vec![0.0; total + 1]; values.len() + 1];
        table[0][0] = 1.0;
        for (index, &value) in values.iter().enumerate() {
            for size in (0..=index).rev() {
                for sum in 0..=total - value {
                    table[size + 1][sum + value] += table[size][sum];
                }
            }
        }
        table
    }

    #[test]
    fn counts_are_exact_and_the_approximation_errs_on_the_safe_side() {
        let mut rng = Rng::seed_from_u64(1);
        for round in 0..120 {
            let count = rng.random_range(6..50);
            let mut draw = || match round % 4 {
                0 => rng.random_range(1..20),
                1 => 1 + usize::from(rng.random_bool(0.2)),
                2 => rng.random_range(1..3) + 20 * usize::from(rng.random_bool(0.3)),
                _ => (1.0 / rng.random_range(0.02..1.0)) as usize,
            };
            let values: Vec<usize> = (0..count).map(|_| draw()).collect();
            let table = subsets_by_size_and_sum(&values);
            for size in [None, Some(count / 2), Some(rng.random_range(2..count - 1))] {
                let rows = size.map_or(&table[..], |size| &table[size..=size]);
                let all: f64 = rows.iter().flatten().sum();
                let subsets = Subsets::new(values.iter().map(|&v| v as f64).collect(), size);
                let mut exact = 0.0;
                for sum in (0..table[0].len()).rev() {
                    let here = rows.iter().map(|row| row[sum]).sum::<f64>() / all;
                    exact += here;
                    if here == 0.0 {
                        continue;
                    }
                    if let Some(counted) = subsets.counted(sum as f64, 200) {
                        assert!((counted / exact - 1.0).abs() < 1e-9, "{values:?} {size:?} {sum}");
                    }
                    let approximated = subsets.approximated(sum as f64);
                    assert!(
                        approximated > 0.025 || approximated >= exact,
                        "{values:?} {size:?} {sum}: {approximated} for {exact}"
                    );
                }
            }
        }
    }
}
