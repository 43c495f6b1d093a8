//! From action values to an action.

use rand::RngExt;

use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::env::capability::{ILLEGAL, highest};
use crate::env::rules::{Action, no_legal_action};

/// How a learner strays from what it believes best.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Exploration {
    /// With this probability, any legal action; otherwise a best one.
    EpsilonGreedy(f64),
}

impl Exploration {
    #[inline]
    pub fn choose(self, values: &[f64], rng: &mut Rng) -> Result<Action> {
        match self {
            Self::EpsilonGreedy(epsilon) if epsilon > 0.0 && rng.random::<f64>() < epsilon => {
                any_legal(values, rng)
            }
            Self::EpsilonGreedy(_) => best(values, rng),
        }
    }
}

/// An action of the highest value. Ties break uniformly: always taking the first would walk a
/// fresh agent into the same corner for ever.
#[inline]
pub(crate) fn best(values: &[f64], rng: &mut Rng) -> Result<Action> {
    let top = highest(values);
    if top == ILLEGAL {
        return Err(no_legal_action());
    }
    uniform_among(values, |value| value == top, rng)
}

#[inline]
pub(crate) fn any_legal(values: &[f64], rng: &mut Rng) -> Result<Action> {
    uniform_among(values, |value| value != ILLEGAL, rng)
}

#[inline]
fn uniform_among(values: &[f64], eligible: impl Fn(f64) -> bool, rng: &mut Rng) -> Result<Action> {
    // No branch depends on the values, which a processor could not predict.
    let (mut count, mut last) = (0u32, 0);
    for (action, &value) in values.iter().enumerate() {
        count += u32::from(eligible(value));
        last = std::hint::select_unpredictable(eligible(value), action, last);
    }
    match count {
        0 => Err(no_legal_action()),
        1 => Ok(last),
        _ => {
            let mut actions = (0..values.len()).filter(|&action| eligible(values[action]));
            Ok(actions.nth(rng.random_range(0..count) as usize).unwrap_or(last))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::SeedableRng;

    fn assert_shares(exploration: Exploration, values: [f64; 4], expected: [f64; 4]) {
        let mut rng = Rng::seed_from_u64(1);
        let mut shares = [0.0; 4];
        for _ in 0..40_000 {
            shares[exploration.choose(&values, &mut rng).unwrap()] += 1.0 / 40_000.0;
        }
        for (found, expected) in shares.into_iter().zip(expected) {
            assert!((found - expected).abs() <= 0.05 * expected, "{shares:?}");
        }
    }

    #[test]
    fn ties_break_uniformly() {
        assert_shares(
            Exploration::EpsilonGreedy(0.0),
            [2.0, 1.0, 2.0, ILLEGAL],
            [0.5, 0.0, 0.5, 0.0],
        );
    }

    #[test]
    fn epsilon_is_spread_over_legal_actions_alone() {
        assert_shares(
            Exploration::EpsilonGreedy(0.6),
            [-5.0, ILLEGAL, -1.0, -9.0],
            [0.2, 0.0, 0.6, 0.2],
        );
    }

    #[test]
    fn no_legal_action_is_an_error() {
        for epsilon in [0.0, 1.0] {
            let mut rng = Rng::seed_from_u64(1);
            assert!(Exploration::EpsilonGreedy(epsilon).choose(&[ILLEGAL; 2], &mut rng).is_err());
        }
    }
}
