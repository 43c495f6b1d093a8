//! State aliasing: states with equal features, which a learner with weights cannot tell apart.

use std::collections::HashSet;

use super::advice::{ADAM_ALPHA, Remedy, Setup, Sign};
use crate::base::error::Result;
use crate::lab::environment::Environment;

/// One-hot features take the square of this in memory.
const MAX_STATES: usize = 1000;

/// False also where the states cannot be listed, or are too many.
pub(super) fn is_in(environment: &Environment<'_>) -> Result<bool> {
    let mut seen = HashSet::new();
    let mut is_aliased = false;
    environment.problem.each_state(MAX_STATES, &mut |state| {
        let features: Vec<u64> = state.features().into_iter().map(f64::to_bits).collect();
        is_aliased |= !seen.insert((features, state.mask()));
        Ok(())
    })?;
    Ok(is_aliased)
}

/// Explains why a policy `loops`. `None` if it is stochastic already.
pub(super) fn explain(loops: &Sign, setup: &Setup) -> Option<Sign> {
    let remedies = match setup.flag("learner.deterministic") {
        Some(false) => return None,
        Some(true) => vec![Remedy::set("learner.deterministic", false, "draw its actions")],
        None => vec![
            Remedy::set("learner.kind", "reinforce", "learn a stochastic policy"),
            Remedy::set("learner.alpha", ADAM_ALPHA, "take steps that suit a network"),
        ],
    };
    let message = format!(
        "{}; some states have the same features, so a deterministic policy acts alike in them",
        loops.message
    );
    Some(Sign { kind: "aliasing", message, remedies })
}
