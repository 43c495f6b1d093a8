//! Summing the logs of many trials into one setting's summary.

use std::borrow::Cow;

use ndarray::{Array2, ArrayView2};

use crate::learn::schedule::Counts;
use crate::store::columns::is_running;
use crate::store::summary::SettingSummary;

/// Under a budget of steps no two trials share their rows, so each is read off at this many even steps.
const STEP_ROWS: u64 = 1000;
const EPISODES: usize = 0;
const STEPS: usize = 1;

pub(super) struct Sums {
    columns: Vec<String>,
    budget: Counts,
    seeds: Vec<u64>,
    /// Row by row, as far as all trials reach.
    sums: Vec<f64>,
    squares: Vec<f64>,
    /// Trial by trial.
    area: Vec<f64>,
    last: Vec<f64>,
}

impl Sums {
    pub fn new(columns: Vec<String>, budget: Counts) -> Self {
        let [sums, squares, area, last] = Default::default();
        Self { columns, budget, seeds: Vec::new(), sums, squares, area, last }
    }

    pub fn add(&mut self, seed: u64, log: ArrayView2<'_, f64>) {
        let width = self.columns.len();
        let log = log.to_slice().expect("a log is row by row");
        let mut area = vec![0.0; width];
        let mut episodes = 0.0;
        for row in log.chunks_exact(width) {
            let block = row[EPISODES] - episodes;
            for (sum, value) in area.iter_mut().zip(row) {
                *sum += block * value;
            }
            episodes = row[EPISODES];
        }
        area.iter_mut().for_each(|sum| *sum /= episodes);
        let mut log = Cow::from(log);
        for (column, area) in area.iter_mut().enumerate().filter(|(_, area)| area.is_nan()) {
            *area = fill_gaps(log.to_mut(), width, column);
        }
        let log = &*log;
        self.area.extend(area);
        self.last.extend(&log[log.len() - width..]);

        let resampled = (self.budget.episodes == u64::MAX).then(|| self.at_even_steps(log));
        let log = resampled.as_deref().unwrap_or(log);
        self.reach(log.len());
        for ((sum, square), value) in self.sums.iter_mut().zip(&mut self.squares).zip(log) {
            *sum += value;
            *square += value * value;
        }
        self.seeds.push(seed);
    }

    /// Makes room for the first log, or drops the rows that a later one lacks.
    fn reach(&mut self, length: usize) {
        let length = if self.seeds.is_empty() { length } else { length.min(self.sums.len()) };
        self.sums.resize(length, 0.0);
        self.squares.resize(length, 0.0);
    }

    /// A running count is that of the last row to have ended, and a mean that of the row under way.
    fn at_even_steps(&self, log: &[f64]) -> Vec<f64> {
        let rows: Vec<&[f64]> = log.chunks_exact(self.columns.len()).collect();
        let are_running: Vec<bool> = self.columns.iter().map(|column| is_running(column)).collect();
        let count = self.budget.steps.min(STEP_ROWS);
        let mut resampled = Vec::new();
        for point in 1..=count {
            let steps = (point as f64 * self.budget.steps as f64 / count as f64).round();
            let ended = rows.partition_point(|row| row[STEPS] <= steps).checked_sub(1);
            let under_way = rows.partition_point(|row| row[STEPS] < steps).min(rows.len() - 1);
            resampled.extend(are_running.iter().enumerate().map(
                |(column, is_running)| match ended {
                    _ if column == STEPS => steps,
                    _ if !is_running => rows[under_way][column],
                    Some(ended) => rows[ended][column],
                    None => 0.0,
                },
            ));
        }
        resampled
    }

    pub fn merge(&mut self, later: Self) {
        if later.seeds.is_empty() {
            return;
        }
        self.reach(later.sums.len());
        for (own, more) in [(&mut self.sums, later.sums), (&mut self.squares, later.squares)] {
            for (sum, more) in own.iter_mut().zip(more) {
                *sum += more;
            }
        }
        self.seeds.extend(later.seeds);
        self.area.extend(later.area);
        self.last.extend(later.last);
    }

    pub fn into_summary(self) -> SettingSummary {
        let Self { columns, seeds, sums, squares, area, last, .. } = self;
        let count = seeds.len() as f64;
        let table = |numbers: Vec<f64>| {
            let shape = (numbers.len() / columns.len(), columns.len());
            Array2::from_shape_vec(shape, numbers).expect("each row has every column")
        };
        let deviation = |(sum, square): (&f64, f64)| {
            // Unlike `max`, this keeps a gap.
            let squares = (square - sum * sum / count).clamp(0.0, f64::INFINITY);
            (squares / (count - 1.0).max(1.0)).sqrt()
        };
        SettingSummary {
            mean: table(sums.iter().map(|sum| sum / count).collect()),
            deviation: table(sums.iter().zip(squares).map(deviation).collect()),
            area: table(area),
            last: table(last),
            columns,
            seeds,
        }
    }
}

/// Trials update in different rows, so each gap takes the value before it, and a mean is always of
/// all trials. Gaps before the first value stay. Gives the mean over the episodes that had a value.
fn fill_gaps(log: &mut [f64], width: usize, column: usize) -> f64 {
    let mut latest = f64::NAN;
    let mut episodes = 0.0;
    let mut sum = 0.0;
    let mut weight = 0.0;
    for row in log.chunks_exact_mut(width) {
        if !row[column].is_nan() {
            latest = row[column];
            sum += (row[EPISODES] - episodes) * latest;
            weight += row[EPISODES] - episodes;
        }
        row[column] = latest;
        episodes = row[EPISODES];
    }
    sum / weight
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_gap_takes_the_value_before_it_and_adds_no_area() {
        const GAP: f64 = f64::NAN;
        let columns = ["episodes", "steps", "loss"].map(str::to_owned).to_vec();
        let mut sums = Sums::new(columns, Counts { episodes: 5, steps: u64::MAX });
        sums.add(1, array![[1.0, 3.0, GAP], [2.0, 6.0, 4.0], [5.0, 9.0, 8.0]].view());
        sums.add(2, array![[1.0, 3.0, 1.0], [2.0, 6.0, 2.0], [5.0, 9.0, GAP]].view());
        let SettingSummary { mean, deviation, area, last, .. } = sums.into_summary();
        assert!(mean[[0, 2]].is_nan() && deviation[[0, 2]].is_nan());
        assert_eq!([mean[[1, 2]], mean[[2, 2]]], [3.0, 5.0]);
        assert_eq!(area.column(2), array![7.0, 1.5]);
        assert_eq!(last.column(2), array![8.0, 2.0]);
    }
}
