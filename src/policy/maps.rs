//! A policy's choices and values, laid out on an environment's grid.

use ndarray::Array2;

use super::action_values::ActionValues;
use crate::env::capability::{Gridded, ILLEGAL, Square, highest};

/// A title, and for each square the best action, unless there are several, and its value.
pub(crate) type PolicyMap = (&'static str, Array2<Square<(Option<String>, f64)>>);

/// None for a stochastic policy, whose probabilities would be misread as values.
pub(crate) fn of<R: Gridded>(rules: &R, policy: &dyn ActionValues<R>) -> Vec<PolicyMap> {
    if policy.is_stochastic() {
        return Vec::new();
    }
    let mut rater = policy.rater();
    let mut choice = |square: &Square<R::State>| match square {
        Square::Mark(mark) => Square::Mark(*mark),
        Square::State(state) => {
            let mut values = vec![ILLEGAL; rules.action_count()];
            rater.rate(rules, state, u64::MAX, &mut values);
            best_of(&values, &|action| rules.action_name(action))
        }
    };
    rules.grids().iter().map(|(title, squares)| (*title, squares.map(&mut choice))).collect()
}

fn best_of(values: &[f64], name: &dyn Fn(usize) -> String) -> Square<(Option<String>, f64)> {
    let best = highest(values);
    let actions: Vec<usize> = (0..values.len()).filter(|&action| values[action] == best).collect();
    match actions[..] {
        _ if best == ILLEGAL => Square::Mark('x'),
        [action] => Square::State((Some(name(action)), best)),
        _ => Square::State((None, best)),
    }
}
