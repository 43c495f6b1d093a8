//! Elo ratings from a cross table: the Bradley-Terry model (1952), fitted by Newton's method.

use ndarray::{Array1, Array2};

use super::student::Z;

/// Elo points to a unit of log-odds.
const SCALE: f64 = 400.0 / std::f64::consts::LN_10;
const MAX_ROUNDS: usize = 200;

/// Each entrant's rating and its 95% interval, with the mean rating at 0. `points[[a, b]]` is what
/// `a` scored against `b`: 1 for a win and a half for a draw.
///
/// Every pair is given one more drawn game, so that a clean sweep has a finite rating. The intervals
/// count a draw as half a win and half a loss, and so are on the wide side where draws are common.
pub(crate) fn ratings(points: &Array2<f64>) -> Vec<(f64, [f64; 2])> {
    let count = points.nrows();
    let mut strengths = Array1::<f64>::zeros(count);
    let mut spread = Array2::zeros((count, count));
    for _ in 0..MAX_ROUNDS {
        // The ones pin the mean, which the games leave free.
        let mut surplus = Array1::<f64>::zeros(count);
        let mut information = Array2::ones((count, count));
        for ((a, b), &scored) in points.indexed_iter().filter(|((a, b), _)| a != b) {
            let games = scored + points[[b, a]] + 1.0;
            let chance = 1.0 / (1.0 + libm::exp(strengths[b] - strengths[a]));
            surplus[a] += scored + 0.5 - games * chance;
            information[[a, a]] += games * chance * (1.0 - chance);
            information[[a, b]] -= games * chance * (1.0 - chance);
        }
        spread = inverse(information) - 1.0 / (count * count) as f64;
        let step = spread.dot(&surplus);
        let longest = step.fold(0.0, |longest, part| part.abs().max(longest));
        strengths += &(step / longest.max(1.0));
        if longest < 1e-10 {
            break;
        }
    }
    let rating = |(&strength, &variance): (&f64, &f64)| {
        let rating = SCALE * strength;
        let margin = SCALE * Z * variance.max(0.0).sqrt();
        (rating, [rating - margin, rating + margin])
    };
    strengths.iter().zip(spread.diag()).map(rating).collect()
}

/// The rating of one of two entrants, from its mean score in so many games.
pub(crate) fn of_match(score: f64, games: f64) -> f64 {
    SCALE / 2.0 * libm::log((score * games + 0.5) / ((1.0 - score) * games + 0.5))
}

/// Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix.
fn inverse(mut matrix: Array2<f64>) -> Array2<f64> {
    let mut inverse = Array2::eye(matrix.nrows());
    for pivot in 0..matrix.nrows() {
        let factors = matrix.column(pivot).to_owned();
        for half in [&mut matrix, &mut inverse] {
            let unit = &half.row(pivot) / factors[pivot];
            half.rows_mut()
                .into_iter()
                .zip(&factors)
                .for_each(|(mut row, factor)| row.scaled_add(-factor, &unit));
            half.row_mut(pivot).assign(&unit);
        }
    }
    inverse
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::base::seed::Rng;

    #[test]
    fn two_entrants_follow_the_closed_form() {
        let [(a, [low, high]), (b, _)] = ratings(&array![[0.0, 74.5], [24.5, 0.0]])[..] else {
            panic!()
        };
        let margin = Z * SCALE / (100.0f64 * 0.75 * 0.25).sqrt() / 2.0;
        assert!((a - 200.0 * 3f64.log10()).abs() < 1e-6 && (a + b).abs() < 1e-6);
        assert!((of_match(74.5 / 99.0, 99.0) - a).abs() < 1e-6);
        assert!((high - a - margin).abs() < 1e-6 && (a - low - margin).abs() < 1e-6);
    }

    #[test]
    fn clean_sweeps_are_finite_and_in_order() {
        let table = Array2::from_shape_fn((6, 6), |(a, b)| if a < b { 1e6 } else { 0.0 });
        let all = ratings(&table);
        assert!(all.is_sorted_by(|a, b| a.0 > b.0), "{all:?}");
        assert!(
            all.iter()
                .all(|(rating, [low, high])| low.is_finite() && low < rating && rating < high)
        );
    }

    #[test]
    fn intervals_cover_the_true_ratings() {
        let truth = [-250.0, -50.0, 100.0, 200.0f64];
        let mut rng = Rng::seed_from_u64(1);
        let mut covered = 0;
        for _ in 0..500 {
            let mut table = Array2::zeros((4, 4));
            for (a, b) in (0..4).flat_map(|a| (0..a).flat_map(move |b| [(a, b); 200])) {
                let wins = rng.random_bool(1.0 / (1.0 + 10f64.powf((truth[b] - truth[a]) / 400.0)));
                table[if wins { [a, b] } else { [b, a] }] += 1.0;
            }
            covered += ratings(&table)
                .iter()
                .zip(truth)
                .filter(|((_, [low, high]), it)| (*low..*high).contains(it))
                .count();
        }
        assert!((1860..1940).contains(&covered), "{covered} of 2000");
    }
}
