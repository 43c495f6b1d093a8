//! How many more layers backward induction is sure to need, so that a hopeless solve ends early.

/// A large problem whose changing states are the same for this many layers will not settle.
const STEADY_IF_LARGE: u64 = 20;
const LARGE: usize = 5000;
/// A small one may settle at any time, and costs little to wait for.
const STEADY_IF_SMALL: u64 = 100_000;
/// Values are taken to be spreading once they have done so for this many layers.
const SPREADING: u64 = 32;

/// How a layer's values differ from those of the layer before.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    pub states: usize,
    pub largest: f64,
}

pub(super) struct Forecast {
    /// The most steps that it takes to reach a state from the start.
    depth: u64,
    last: Change,
    steady_layers: u64,
    /// The states that changed in the last layer whose number was a power of two.
    earlier_states: usize,
}

impl Forecast {
    pub fn new(depth: u64) -> Self {
        Self { depth, last: Change::default(), steady_layers: 0, earlier_states: 0 }
    }

    /// Values that grow with every further step, as on an endless road, need all layers up to the step
    /// limit. Values that are still spreading from a goal need enough to cross the problem.
    pub fn layers_ahead(&mut self, done: u64, change: Change) -> u64 {
        let is_large = change.states > LARGE;
        let is_steady = change.states == self.last.states
            && (is_large || change.largest >= self.last.largest * (1.0 - 1e-9));
        self.steady_layers = if is_steady { self.steady_layers + 1 } else { 0 };
        self.last = change;
        if self.steady_layers >= if is_large { STEADY_IF_LARGE } else { STEADY_IF_SMALL } {
            return u64::MAX;
        }
        if !done.is_power_of_two() {
            return 0;
        }
        let is_spreading = done >= SPREADING && change.states > self.earlier_states;
        self.earlier_states = change.states;
        if is_spreading { self.depth.saturating_sub(done) } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first forecast that is not 0, and its layer.
    fn first_forecast(change: impl Fn(u64) -> (u64, f64)) -> Option<(u64, u64)> {
        let mut forecast = Forecast::new(2000);
        (1..200_000).find_map(|done| {
            let (states, largest) = change(done);
            let ahead = forecast.layers_ahead(done, Change { states: states as usize, largest });
            (ahead > 0).then_some((done, ahead))
        })
    }

    #[test]
    fn spreading_and_endless_values_are_foreseen_and_settling_ones_left_alone() {
        assert_eq!(first_forecast(|done| (done * done, 0.1)), Some((32, 1968)));
        assert_eq!(first_forecast(|_| (1, 1.0)), Some((100_001, u64::MAX)));
        assert_eq!(first_forecast(|done| (1, 0.99999f64.powi(done as i32))), None);
        assert_eq!(first_forecast(|done| (300_000 - done, 1.0)), None);
    }
}
