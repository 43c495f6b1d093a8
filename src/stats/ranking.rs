//! Multiple comparisons, of which some would look significant by chance alone.

use crate::base::sort::Order;

/// Holm's method (1979): the p-values adjusted for their number. The chance that any of those under
/// 5% is a false positive, the family-wise error rate, is then at most 5%.
pub(crate) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.order_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![1.0; order.len()];
    let mut highest: f64 = 0.0;
    for (rank, &index) in order.iter().enumerate() {
        highest = highest.max(p_values[index] * (order.len() - rank) as f64);
        adjusted[index] = highest.min(1.0);
    }
    adjusted
}

/// Numbers the tie groups of entrants in order of merit, from 1. A group ends at the first entrant
/// whom its leader `beats`.
pub(crate) fn tie_groups(order: &[usize], beats: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut leader = None;
    let mut group = 0;
    let group_of = |&entrant: &usize| {
        if leader.is_none_or(|leader| beats(leader, entrant)) {
            (leader, group) = (Some(entrant), group + 1);
        }
        group
    };
    order.iter().map(group_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holm_stops_at_the_first_that_fails() {
        // 4 x 0.005 and 3 x 0.01 pass, 2 x 0.03 fails, and so 0.04 fails with it.
        assert_eq!(holm(&[0.01, 0.04, 0.03, 0.005]), [0.03, 0.06, 0.06, 0.02]);
    }

    #[test]
    fn a_group_holds_those_that_its_leader_does_not_beat() {
        let scores = [10, 9, 8, 7, 1];
        assert_eq!(tie_groups(&[0, 1, 2, 3, 4], |a, b| scores[a] - scores[b] > 1), [1, 1, 2, 2, 3]);
    }
}
