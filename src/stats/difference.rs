//! Whether two agents differ: one test, which gives both the p-value and the interval.
//!
//! A difference is real only if two tests find it. The permutation test keeps equal agents from
//! being told apart, whatever their distribution. Student's t allows for agents with one mean and
//! unequal spreads, and gives the interval.

use super::interval::between;
use super::moments::{Moments, hull};
use super::permutation;
use super::student::Student;

/// The most that the chance of any false verdict may be.
pub(crate) const LEVEL: f64 = 0.05;

/// One agent's mean less another's. Its interval leaves out 0 just when its p-value is under
/// [`LEVEL`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub mean: f64,
    /// Absent without any spread.
    pub ci95: Option<[f64; 2]>,
    pub p_value: f64,
}

/// `a` less `b`, or 0 if they differ only as one sum does when it is added up in another order.
pub(crate) fn gap(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= 1e-12 * a.abs() { 0.0 } else { a - b }
}

impl Difference {
    pub const NONE: Self = Self { mean: 0.0, ci95: None, p_value: 1.0 };

    /// From the differences on the same episodes. No results lay more than `width` apart.
    pub fn paired(gaps: &[f64], width: f64) -> Self {
        let moments = Moments::of(gaps);
        Self::new(moments.mean, Student::ends(&moments, None), width, || permutation::paired(gaps))
    }

    /// The same where no gap can be more than `width`, so that even equal gaps have an interval.
    pub fn bounded(gaps: &[f64], width: f64) -> Self {
        let moments = Moments::of(gaps);
        let ends = Student::ends(&moments, Some([-width, width]));
        Self::new(moments.mean, ends, width, || permutation::paired(gaps))
    }

    /// From the scores of two settings' seeds.
    pub fn independent(a: &[f64], b: &[f64], width: f64) -> Self {
        let ours = Moments::of(a);
        let theirs = Moments::of(b);
        let mean = gap(ours.mean, theirs.mean);
        if a.len() < 2 || b.len() < 2 {
            return Self { mean, ..Self::NONE };
        }
        let ends = less(Student::ends(&ours, None), Student::ends(&theirs, None));
        Self::new(mean, ends, width, || permutation::independent(a, b))
    }

    /// From the scores of a setting's seeds, and the episodes of one fixed policy, which is as a
    /// setting whose seeds all score alike. It may have missed by chance whatever either has `seen`.
    pub fn against_fixed(scores: &[f64], episodes: &Moments, seen: [f64; 2]) -> Self {
        let ours = Moments::of(scores);
        let mean = gap(ours.mean, episodes.mean);
        if scores.len() < 2 {
            return Self { mean, ..Self::NONE };
        }
        let ends = less(Student::ends(&ours, None), Student::ends(episodes, Some(seen)));
        let alike = vec![episodes.mean; scores.len()];
        Self::new(mean, ends, seen[1] - seen[0], || permutation::independent(scores, &alike))
    }

    fn new(mean: f64, ends: [Student; 2], width: f64, permuted: impl FnOnce() -> f64) -> Self {
        let nearer_zero = ends[usize::from(mean < 0.0)];
        let mut p_value = if nearer_zero.mean * mean > 0.0 { nearer_zero.p_value() } else { 1.0 };
        if p_value < LEVEL {
            p_value = p_value.max(permuted());
        }
        let ci95 = ends.iter().any(|end| end.variance > 0.0).then(|| {
            let [low, high] = between(ends);
            hull([low.max(-width), high.min(width)], [mean; 2])
        });
        let difference = Self { mean, ci95, p_value };
        if p_value < LEVEL { difference } else { difference.undecided() }
    }

    /// With an interval that reaches 0, as that of a difference which is not significant must.
    pub fn undecided(self) -> Self {
        Self { ci95: self.ci95.map(|interval| hull(interval, [0.0; 2])), ..self }
    }

    /// The same for the other agent.
    pub fn reversed(self) -> Self {
        // Subtracting from 0 makes no negative zero.
        let ci95 = self.ci95.map(|[low, high]| [0.0 - high, 0.0 - low]);
        Self { mean: 0.0 - self.mean, ci95, ..self }
    }
}

fn less(a: [Student; 2], b: [Student; 2]) -> [Student; 2] {
    [a[0].less(b[1]), a[1].less(b[0])]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_differences_need_six_pairs() {
        for test in [Difference::paired, Difference::bounded] {
            let is_real = |gap, count| test(&vec![gap; count], 1.0).p_value < LEVEL;
            assert!(is_real(1.0, 6) && is_real(-1.0, 6));
            assert!(!is_real(1.0, 5) && !is_real(0.0, 1000));
        }
    }

    #[test]
    fn rounding_is_no_difference() {
        assert_eq!([gap(0.1 + 0.2, 0.3), gap(1.0, 1.0 - 0.5f64.powi(30))], [0.0, 0.5f64.powi(30)]);
    }
}
