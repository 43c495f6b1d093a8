//! States as other programs see them: arrays of whole numbers, and one line of text.

use super::rules::Rules;
use crate::base::error::{Error, Result};

/// The form of an observation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Space {
    /// Its dimensions; none if it is a single number.
    pub shape: Vec<usize>,
    /// For each of its numbers, row by row, the largest that it can be. The least is 0.
    pub highest: Vec<i32>,
}

pub(crate) trait Observed: Rules {
    fn space(&self) -> Space;

    /// `as_rival` asks, in a game, for what the other side sees.
    fn observe(&self, state: &Self::State, as_rival: bool, values: &mut [i32]);

    fn write_position(&self, state: &Self::State) -> String {
        let mut values = vec![0; self.space().highest.len()];
        self.observe(state, false, &mut values);
        values.iter().map(i32::to_string).collect::<Vec<_>>().join(",")
    }

    /// With the result, if it is that of a game that is over.
    fn read_position(&self, text: &str) -> Result<(Self::State, Option<f64>)>;
}

/// Reads a position that is written as its observation.
pub(super) fn read_numbers(text: &str, space: &Space) -> Result<Vec<usize>> {
    let numbers: Option<Vec<usize>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    let fits = |numbers: &Vec<usize>| {
        numbers.len() == space.highest.len()
            && numbers.iter().zip(&space.highest).all(|(&number, &most)| number <= most as usize)
    };
    numbers.filter(fits).ok_or_else(|| no_such_position(text))
}

pub(super) fn no_such_position(text: &str) -> Error {
    Error::input(format!("`{text}` is not a position here"))
        .fix("give one as the state's `position` does")
}

/// [`Observed`], for code that also serves rules without it. Those observe nothing.
pub(crate) struct Senses<R: Rules> {
    pub space: fn(&R) -> Space,
    pub observe: fn(&R, &R::State, bool, &mut [i32]),
    pub write_position: fn(&R, &R::State) -> String,
    pub read_position: ReadPosition<R>,
}

type ReadPosition<R> = fn(&R, &str) -> Result<(<R as Rules>::State, Option<f64>)>;

impl<R: Rules> Senses<R> {
    pub const NONE: Self = Self {
        space: |_| Space { shape: vec![0], highest: Vec::new() },
        observe: |_, _, _, _| {},
        write_position: |_, _| String::new(),
        read_position: |_, _| Err(Error::input("this environment has no notation for positions")),
    };

    pub fn all() -> Self
    where
        R: Observed,
    {
        Self {
            space: R::space,
            observe: R::observe,
            write_position: R::write_position,
            read_position: R::read_position,
        }
    }
}

impl<R: Rules> Clone for Senses<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Rules> Copy for Senses<R> {}
