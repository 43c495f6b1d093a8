//! The check of an environment's observations.

use super::{broken, play, visits};
use crate::base::error::Result;
use crate::env::observed::Observed;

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
