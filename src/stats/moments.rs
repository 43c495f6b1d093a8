//! What is kept of any number of samples, in constant memory.

/// The count, mean, spread and extremes of some samples.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    pub count: u64,
    pub mean: f64,
    /// The lowest sample and the highest.
    pub range: [f64; 2],
    /// The sum of the squared distances from the mean.
    squares: f64,
}

impl Default for Moments {
    fn default() -> Self {
        Self { count: 0, mean: 0.0, range: NO_RANGE, squares: 0.0 }
    }
}

impl Moments {
    pub fn of(samples: &[f64]) -> Self {
        let range = range_of(samples.iter().copied());
        let mean = match samples {
            [] => 0.0,
            // Their sum could be rounded.
            _ if range[0] == range[1] => range[0],
            _ => samples.iter().sum::<f64>() / samples.len() as f64,
        };
        let squares = samples.iter().map(|sample| (sample - mean) * (sample - mean)).sum();
        Self { count: samples.len() as u64, mean, range, squares }
    }

    /// Welford's update.
    pub fn add(&mut self, sample: f64) {
        let distance = sample - self.mean;
        self.count += 1;
        self.mean += distance / self.count as f64;
        self.squares += distance * (sample - self.mean);
        self.range = hull(self.range, [sample; 2]);
    }

    /// The sample variance; 0 for a single sample.
    pub fn variance(&self) -> f64 {
        if self.count > 1 { self.squares / (self.count - 1) as f64 } else { 0.0 }
    }
}

const NO_RANGE: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];

/// The lowest of some values and the highest.
pub(crate) fn range_of(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold(NO_RANGE, |range, value| hull(range, [value; 2]))
}

/// The smallest range that holds both.
pub(crate) fn hull(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// A running sum in eight lanes. Saved runs hold means that were summed in just this order, and
/// they must repeat to the last bit.
#[derive(Clone, Default)]
pub(crate) struct Sum {
    lanes: [f64; 8],
    waiting: [f64; 8],
    count: u64,
}

impl Sum {
    pub fn add(&mut self, value: f64) {
        self.waiting[(self.count % 8) as usize] = value;
        self.count += 1;
        if self.count.is_multiple_of(8) {
            for (lane, value) in self.lanes.iter_mut().zip(self.waiting) {
                *lane += value;
            }
        }
    }

    pub fn mean(&self) -> f64 {
        let mut total = 0.0;
        for lane in 0..4 {
            total += self.lanes[lane] + self.lanes[lane + 4];
        }
        for value in &self.waiting[..(self.count % 8) as usize] {
            total += value;
        }
        total / self.count as f64
    }
}

#[cfg(test)]
mod tests {
    use ndarray::aview1;

    use super::*;

    #[test]
    fn running_figures_are_those_of_the_whole_array() {
        let samples: Vec<f64> = (1..60).map(|n| 1e3 / f64::from(n) - 0.1).collect();
        let mut moments = Moments::default();
        let mut sum = Sum::default();
        for (index, &sample) in samples.iter().enumerate() {
            moments.add(sample);
            sum.add(sample);
            assert_eq!(Some(sum.mean()), aview1(&samples[..=index]).mean());
        }
        for found in [moments, Moments::of(&samples)] {
            assert!((found.variance() / aview1(&samples).var(1.0) - 1.0).abs() < 1e-12);
            assert_eq!(found.range, [samples[58], samples[0]]);
        }
    }
}
