//! States that are rows of real numbers.

use super::observed::{Space, joined, no_such_position};
use super::rules::Rules;
use crate::base::error::Result;

/// A state is a row of real numbers, as [`Observed`](crate::Observed) makes it one of whole numbers.
pub trait Continuous: Rules {
    /// The least and the most that each number can be. Either may be infinite.
    fn bounds(&self) -> Vec<[f64; 2]>;

    /// Writes a state's observation.
    fn observe(&self, state: &Self::State, observation: &mut [f64]);

    /// The state that gives an observation, if there is one. The numbers are finite and within their
    /// bounds, but may have been rounded to `f32`.
    fn state_of(&self, _observation: &[f64]) -> Option<Self::State> {
        None
    }

    /// A state on one line; by default its observation, with commas between the numbers.
    fn write_position(&self, state: &Self::State) -> String {
        let mut observation = vec![0.0; self.bounds().len()];
        self.observe(state, &mut observation);
        joined(&observation)
    }

    /// Reads what [`write_position`](Self::write_position) wrote.
    fn read_position(&self, text: &str) -> Result<Self::State> {
        let state = read_reals(text, self.bounds()).and_then(|numbers| self.state_of(&numbers));
        state.ok_or_else(|| no_such_position(text))
    }
}

/// Numbers with commas between them, each within its bounds.
pub(super) fn read_reals(text: &str, bounds: Vec<[f64; 2]>) -> Option<Vec<f64>> {
    let numbers = text.split(',').map(|number| number.trim().parse().ok());
    Space::real(bounds).admit(&numbers.collect::<Option<Vec<f64>>>()?)
}
