//! Smoothing for learning curves.

use ndarray::{Array1, ArrayView1};

/// Smooths `values` at ascending `positions` by fitting a line to the points within a window of
/// `width` around each (local linear regression; Cleveland, 1979).
///
/// A moving average would bend the ends of a rising curve, and an exponential one would drag
/// it toward its first point. `weights` say how many samples stand behind each value.
pub(crate) fn smooth(
    positions: ArrayView1<'_, f64>,
    values: ArrayView1<'_, f64>,
    weights: ArrayView1<'_, f64>,
    width: f64,
) -> Array1<f64> {
    let reach = width / 2.0;
    Array1::from_shape_fn(values.len(), |centre| {
        let offset = |index: usize| positions[index] - positions[centre];
        let near = |index: &usize| offset(*index).abs() < reach;
        let before = (0..centre).rev().take_while(near);
        let after = (centre..values.len()).take_while(near);
        let [mut w, mut wx, mut wxx, mut wy, mut wxy] = [0.0; 5];
        let (mut low, mut high) = (values[centre], values[centre]);
        for index in before.chain(after) {
            let (x, y) = (offset(index) / reach, values[index]);
            let weight = weights[index] * (1.0 - x.abs().powi(3)).powi(3);
            [w, wx, wxx] = [w + weight, wx + weight * x, wxx + weight * x * x];
            [wy, wxy] = [wy + weight * y, wxy + weight * x * y];
            (low, high) = (low.min(y), high.max(y));
        }
        let determinant = w * wxx - wx * wx;
        let fitted = (wxx * wy - wx * wxy) / determinant;
        // A fitted line can leave the data's range, and show a success rate above 1.
        if determinant > 1e-9 * w * w { fitted.clamp(low, high) } else { values[centre] }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn smoothed(values: &Array1<f64>, width: f64) -> Array1<f64> {
        let positions = Array1::range(0.0, values.len() as f64, 1.0);
        smooth(positions.view(), values.view(), Array1::ones(values.len()).view(), width)
    }

    #[test]
    fn constants_and_lines_stay_as_they_are_up_to_both_ends() {
        let constant = Array1::from_elem(50, 0.3);
        assert_eq!(smoothed(&constant, 20.0), constant);
        let line = Array1::linspace(5.0, 100.0, 50);
        assert!((smoothed(&line, 20.0) - &line).iter().all(|error| error.abs() < 1e-9));
    }

    #[test]
    fn the_first_point_pulls_no_harder_than_the_last() {
        let mut values = Array1::zeros(41);
        (values[0], values[40]) = (100.0, 100.0);
        let curve = smoothed(&values, 10.0);
        assert!((0..41).all(|index| (curve[index] - curve[40 - index]).abs() < 1e-9));
        assert_eq!(curve[5], 0.0);
    }

    #[test]
    fn noise_is_evened_out_unless_the_window_holds_one_point() {
        let noisy = Array1::from_shape_fn(100, |index| (index % 2) as f64);
        assert!((smoothed(&noisy, 30.0)[50] - 0.5).abs() < 0.01);
        assert_eq!(smoothed(&noisy, 1.0), noisy);
        assert_eq!(smoothed(&noisy, 0.0), noisy);
    }
}
