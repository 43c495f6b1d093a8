//! The checks of an environment's observations.

use super::{broken, play, visits};
use crate::base::error::Result;
use crate::env::continuous::Continuous;
use crate::env::observed::{Observed, Space};

/// Checks [`Observed`]: observations fill their space and stay within it, and where `state_of` gives a
/// state, that has the same observation.
pub fn observations<R: Observed>(rules: &R) -> Result<()> {
    let space = rules.space();
    let observe = |state: &R::State| {
        let mut observation = vec![-1; space.highest.len()];
        rules.observe(state, &mut observation);
        observation
    };
    let episodes = play(rules)?;
    for visit in visits(&episodes) {
        let observation = observe(visit.state());
        if !space.contains(&observation) {
            let cause =
                format!("the observation {observation:?} is not from 0 to {:?}", space.highest);
            let fix = "write every number in `observe`, and give its largest value in `space`";
            return Err(visit.locate(rules, broken(cause, fix)));
        }
        let Some(state) = rules.state_of(&observation) else { continue };
        let again = observe(&state);
        if again != observation {
            let cause =
                format!("`state_of` turns {observation:?} into a state that gives {again:?}");
            return Err(visit.locate(rules, broken(cause, "make `state_of` undo `observe`")));
        }
    }
    Ok(())
}

/// Checks [`Continuous`]: observations are finite and within their bounds, and where `state_of` gives a
/// state, that has the same observation, to rounding.
pub fn real_observations<R: Continuous>(rules: &R) -> Result<()> {
    let bounds = rules.bounds();
    if bounds.is_empty() || !bounds.iter().all(|[least, most]| least <= most) {
        let fix = "give a pair for each number, with the least first";
        return Err(broken(format!("the bounds are {bounds:?}"), fix));
    }
    let space = Space::real(bounds.clone());
    let observe = |state: &R::State| {
        let mut observation = vec![f64::NAN; bounds.len()];
        rules.observe(state, &mut observation);
        observation
    };
    let episodes = play(rules)?;
    for visit in visits(&episodes) {
        let observation = observe(visit.state());
        if space.admit(&observation).is_none() {
            let cause = format!("the observation {observation:?} is not within {bounds:?}");
            let fix = "write a finite number for each in `observe`, and give its range in `bounds`";
            return Err(visit.locate(rules, broken(cause, fix)));
        }
        let Some(state) = rules.state_of(&observation) else { continue };
        let again = observe(&state);
        if !again.iter().zip(&observation).all(|(a, b)| (a - b).abs() <= 1e-6 * b.abs().max(1.0)) {
            let cause =
                format!("`state_of` turns {observation:?} into a state that gives {again:?}");
            return Err(visit.locate(rules, broken(cause, "make `state_of` undo `observe`")));
        }
    }
    Ok(())
}
