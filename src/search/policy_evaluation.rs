//! The exact worth of a policy: where the probability of being flows, step by step.

use super::graph::{Lists, Numbering, too_large};
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::env::capability::{ILLEGAL, Listable, Policy, highest};
use crate::env::rules::{Move, no_legal_action};

const MAX_STATES: usize = 3_000_000;
/// About ten seconds of work.
const MAX_FLOWS: usize = 3_000_000_000;
/// Less probability than this cannot change a printed digit.
const NEGLIGIBLE: f64 = 1e-15;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Worth {
    pub expected_return: f64,
    pub expected_steps: f64,
    pub time_out_chance: f64,
    /// How many states the policy can reach.
    pub states: usize,
}

/// Ties break uniformly, as in play. The policy must not depend on the steps left.
pub(crate) fn worth<R: Listable>(
    rules: &R,
    policy: &dyn Policy<R>,
    step_limit: u64,
    deadline: Deadline,
) -> Result<Worth> {
    let (mut states, mut here) = (Numbering::new(), Vec::new());
    rules.each_start(|probability, start| here.push((states.number(start), probability)));
    let (mut rater, mut values) = (policy.rater(), vec![ILLEGAL; rules.action_count()]);
    let (mut rewards, mut onward) = (Vec::new(), Lists::new());
    while let Some(state) = states.values.get(rewards.len()).cloned() {
        values.fill(ILLEGAL);
        rater.rate(rules, &state, step_limit, &mut values);
        let best =
            Some(highest(&values)).filter(|&best| best != ILLEGAL).ok_or_else(no_legal_action)?;
        let (share, mut reward) =
            (1.0 / values.iter().filter(|&&value| value == best).count() as f64, 0.0);
        rules.each_move(&state, |action, made| {
            if values[action] != best {
                return;
            }
            reward += share * made.reward();
            let Move::Continue(_, after) = made else { return };
            rules.each_outcome(&after, |probability, outcome| {
                reward += share * probability * outcome.reward;
                if !outcome.ended {
                    onward.push((states.number(outcome.state), share * probability));
                }
            });
        });
        onward.end_list();
        rewards.push(reward);
        if rewards.len() % 4096 == 0 {
            deadline.check()?;
            if states.values.len() > MAX_STATES {
                return Err(too_large(format!("the policy reaches over {MAX_STATES} states")));
            }
        }
    }

    let mut worth = Worth {
        expected_return: 0.0,
        expected_steps: 0.0,
        time_out_chance: 1.0,
        states: rewards.len(),
    };
    let (mut arriving, mut reached, mut flows) = (vec![0.0; rewards.len()], Vec::new(), 0);
    for _ in 0..step_limit {
        for (state, mass) in here.drain(..) {
            worth.expected_return += mass * rewards[state as usize];
            worth.expected_steps += mass;
            for &(next, probability) in onward.get(state as usize) {
                if arriving[next as usize] == 0.0 {
                    reached.push(next);
                }
                arriving[next as usize] += mass * probability;
            }
            flows += onward.get(state as usize).len();
        }
        here.extend(
            reached.drain(..).map(|state| (state, std::mem::take(&mut arriving[state as usize]))),
        );
        // Numbers too small to be normal are very slow to work with.
        here.retain(|&(_, mass)| mass > 1e-100);
        worth.time_out_chance = here.iter().map(|&(_, mass)| mass).sum();
        if worth.time_out_chance < NEGLIGIBLE {
            break;
        }
        deadline.check()?;
        // Each step has a cost of its own.
        flows += 20;
        if flows > MAX_FLOWS {
            return Err(too_large(
                "following the policy over all of `max_steps` would take minutes".into(),
            ));
        }
    }
    Ok(worth)
}
