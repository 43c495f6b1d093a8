//! States as learners and other programs see them: arrays of whole numbers, and one line of text.

use super::rules::Rules;
use crate::base::error::{Error, Result};

/// The form of an observation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Space {
    /// Its dimensions; none if it is a single number.
    pub shape: Vec<usize>,
    /// For each of its numbers, row by row, the largest that it can be. The least is 0. Where the
    /// bounds are not known, as in a plain [`Env`](crate::Env), this is `i32::MAX`.
    pub highest: Vec<i32>,
}

impl Space {
    /// A row of numbers, each from 0 to its `highest`.
    pub fn row(highest: Vec<i32>) -> Self {
        Self { shape: vec![highest.len()], highest }
    }

    /// A grid of numbers, each from 0 to `highest`.
    pub fn grid(rows: usize, columns: usize, highest: i32) -> Self {
        Self { shape: vec![rows, columns], highest: vec![highest; rows * columns] }
    }

    pub(crate) fn contains(&self, observation: &[i32]) -> bool {
        let mut pairs = observation.iter().zip(&self.highest);
        observation.len() == self.highest.len()
            && pairs.all(|(number, &most)| (0..=most).contains(number))
    }
}

/// A state is an array of whole numbers, for learners with features, for Python and for other programs.
pub trait Observed: Rules {
    /// The form of every observation.
    fn space(&self) -> Space;

    /// Writes a state's observation, row by row.
    fn observe(&self, state: &Self::State, observation: &mut [i32]);

    /// The state that gives an observation of the space, if there is one. Other programs need it to
    /// set the state.
    fn state_of(&self, _observation: &[i32]) -> Option<Self::State> {
        None
    }

    /// A state on one line; by default its observation, with commas between the numbers.
    fn write_position(&self, state: &Self::State) -> String {
        let mut observation = self.space().highest;
        self.observe(state, &mut observation);
        joined(&observation)
    }

    /// Reads what [`write_position`](Self::write_position) wrote.
    fn read_position(&self, text: &str) -> Result<Self::State> {
        let state = read_numbers(text, &self.space()).and_then(|numbers| self.state_of(&numbers));
        state.ok_or_else(|| no_such_position(text))
    }
}

pub(super) fn joined<T: ToString>(numbers: &[T]) -> String {
    numbers.iter().map(T::to_string).collect::<Vec<_>>().join(",")
}

fn read_numbers(text: &str, space: &Space) -> Option<Vec<i32>> {
    let numbers = text.split(',').map(|number| number.trim().parse().ok());
    numbers.collect::<Option<Vec<i32>>>().filter(|numbers| space.contains(numbers))
}

fn no_such_position(text: &str) -> Error {
    Error::input(format!("`{text}` is not a position here"))
        .fix("give one as the state's `position` does")
}
