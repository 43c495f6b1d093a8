//! States as learners and other programs see them: arrays of numbers, and one line of text.

use super::rules::Rules;
use crate::base::error::{Error, Result};

pub(crate) const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// The form of an observation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Space {
    /// Its dimensions; none if it is a single number.
    pub shape: Vec<usize>,
    /// For each of its numbers, row by row, the largest that it can be. The least is 0. Where the
    /// bounds are not known, as in a plain [`Env`](crate::Env), or the numbers are real, this is `i32::MAX`.
    pub highest: Vec<i32>,
    /// The bounds that `highest` cannot state, as bits, which unlike floats are `Eq`.
    bounds: Vec<[u64; 2]>,
    is_real: bool,
}

impl Space {
    /// A row of numbers, each from 0 to its `highest`.
    pub fn row(highest: Vec<i32>) -> Self {
        Self::whole(vec![highest.len()], highest)
    }

    /// A grid of numbers, each from 0 to `highest`.
    pub fn grid(rows: usize, columns: usize, highest: i32) -> Self {
        Self::whole(vec![rows, columns], vec![highest; rows * columns])
    }

    /// A row of real numbers, each from the first of its `bounds` to the second. Either may be infinite.
    pub fn real(bounds: Vec<[f64; 2]>) -> Self {
        Self { is_real: true, ..Self::quantities(bounds) }
    }

    /// As [`real`](Self::real), for whole numbers that measure something, and name no category.
    #[doc(hidden)]
    pub fn quantities(bounds: Vec<[f64; 2]>) -> Self {
        let unknown = Self::row(vec![i32::MAX; bounds.len()]);
        Self { bounds: bounds.into_iter().map(|pair| pair.map(f64::to_bits)).collect(), ..unknown }
    }

    pub(crate) fn whole(shape: Vec<usize>, highest: Vec<i32>) -> Self {
        Self { shape, highest, bounds: Vec::new(), is_real: false }
    }

    /// Whether its numbers are real ones, and not whole.
    pub fn is_real(&self) -> bool {
        self.is_real
    }

    /// For each of its numbers, the least and the most that it can be; infinite where that is not known.
    pub fn bounds(&self) -> Vec<[f64; 2]> {
        if !self.bounds.is_empty() {
            return self.bounds.iter().map(|pair| pair.map(f64::from_bits)).collect();
        }
        let bounds = |&most: &i32| if most == i32::MAX { UNBOUNDED } else { [0.0, most.into()] };
        self.highest.iter().map(bounds).collect()
    }

    /// The numbers, if they are finite and within its bounds. One that rounding to `f32` has taken past a
    /// bound is put back on it.
    pub(crate) fn admit(&self, numbers: &[f64]) -> Option<Vec<f64>> {
        let admit = |(&number, [least, most]): (&f64, [f64; 2])| {
            let within = number.max(least).min(most);
            let slack = within.abs() * f64::from(f32::EPSILON);
            (number.is_finite() && (number - within).abs() <= slack).then_some(within)
        };
        let fits = numbers.len() == self.highest.len();
        fits.then(|| numbers.iter().zip(self.bounds()).map(admit).collect())?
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

pub(super) fn no_such_position(text: &str) -> Error {
    Error::input(format!("`{text}` is not a position here"))
        .fix("give one as the state's `position` does")
}
