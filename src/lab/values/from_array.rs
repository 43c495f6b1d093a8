//! A Q-table as NumPy holds it: indexed by the observation, and then by the action.

use ndarray::{ArrayD, Dimension, IxDyn, indices};

use crate::base::error::{Error, Result};
use crate::env::capability::ILLEGAL;
use crate::env::simulator::Status;
use crate::lab::environment::Environment;

/// No array that fits in memory has rows for more observations.
const MAX_OBSERVATIONS: usize = 1 << 28;

/// Each state's key, and its Q-values. Those of illegal actions and of no state are not looked at.
pub(super) fn rows(
    environment: &Environment<'_>,
    array: &ArrayD<f64>,
) -> Result<(Vec<u64>, Vec<f64>)> {
    let mut env = environment.problem.env(environment.step_limit);
    let actions = env.action_count();
    let given = &array.shape()[..array.ndim().saturating_sub(1)];
    // Where an observation has no sure bound, the array gives it.
    let side = |(axis, &highest): (usize, &i32)| match given.get(axis) {
        Some(&side) if highest == i32::MAX || !environment.problem.has_rules() => side,
        _ => highest as usize + 1,
    };
    let sides: Vec<usize> = env.space().highest.iter().enumerate().map(side).collect();
    let count = sides.iter().try_fold(1_usize, |count, &side| count.checked_mul(side));
    let is_indexed = !sides.is_empty() && !environment.entry.is_game;
    if !is_indexed || count.is_none_or(|count| count > MAX_OBSERVATIONS) {
        let name = environment.entry.name;
        return Err(Error::input(format!("the observations of `{name}` cannot index an array"))
            .fix("import CSV with the columns state,action,value"));
    }
    let misfit = || wrong_shape(array.shape(), &sides, actions);
    // The last number of an observation may be left out if the rest decide it, as on ice without a penguin.
    let axes = (1..=sides.len()).rev().take(2).find(|&axes| {
        given == &sides[..axes] || given == [sides[..axes].iter().product::<usize>()]
    });
    let axes = match axes {
        Some(axes) if array.shape().last() == Some(&actions) => axes,
        None if array.shape().last() == Some(&actions)
            && is_of_the_grid(environment, given, &sides)? =>
        {
            1
        }
        _ => return Err(misfit()),
    };
    let numbers: Vec<f64> = array.iter().copied().collect();
    let per_row: usize = sides[axes..].iter().product();
    let deadline = environment.deadline();
    let mut last_row = None;
    let mut key = env.blank_key();
    let mut keys = Vec::new();
    let mut q = Vec::new();
    for (number, index) in indices(IxDyn(&sides)).into_iter().enumerate() {
        deadline.check()?;
        let features: Vec<f64> = index.slice().iter().map(|&feature| feature as f64).collect();
        if env.set_features(&features, None).is_err() || env.status() != Status::Running {
            continue;
        }
        let row = number / per_row;
        if last_row.replace(row) == Some(row) {
            return Err(misfit());
        }
        env.write_key(&mut key);
        keys.extend(&key);
        for (action, is_legal) in env.state().mask().into_iter().enumerate() {
            let value = numbers[row * actions + action];
            if is_legal && !value.is_finite() {
                let (state, action) = (env.position(), env.action_name(action));
                return Err(Error::input(format!(
                    "the value of `{action}` at observation {state} is {value}"
                ))
                .fix("give every legal action a finite value, as numpy.nan_to_num does"));
            }
            q.push(if is_legal { value } else { ILLEGAL });
        }
    }
    if keys.is_empty() {
        return Err(Error::input("no row of the array stands for a state").fix(
            "implement `Observed::state_of`, or import CSV with the columns state,action,value",
        ));
    }
    Ok((keys, q))
}

/// Whether states that are numbered row by row are given by their row and column.
fn is_of_the_grid(environment: &Environment<'_>, given: &[usize], sides: &[usize]) -> Result<bool> {
    if given.len() != 2 || sides != [given[0] * given[1]] {
        return Ok(false);
    }
    let listed = environment.list_if_possible()?;
    Ok(listed.is_some_and(|listed| listed.grids.iter().any(|grid| grid.squares.shape() == given)))
}

fn wrong_shape(shape: &[usize], sides: &[usize], actions: usize) -> Error {
    let tuple = |sides: &[usize]| {
        format!("({})", sides.iter().map(usize::to_string).collect::<Vec<_>>().join(", "))
    };
    let needed = [sides, &[actions]].concat();
    let cause =
        format!("the array has the shape {}, where {} is needed", tuple(shape), tuple(&needed));
    Error::input(cause).fix(if shape.iter().rev().eq(&needed) {
        "transpose it, so that the actions come last"
    } else {
        "index it by the observation and then by the action, and name the environment that it was learned in"
    })
}
