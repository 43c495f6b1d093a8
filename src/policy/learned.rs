//! What a learner learns, and how that plays.

use std::any::Any;

use rand::RngExt;

use super::explore::{Best, diverged, draw_by_weight};
use super::state::State;
use super::tensor::Tensors;
use crate::base::error::{Error, Result};
use crate::base::seed::Rng;
use crate::env::capability::ILLEGAL;
use crate::env::rules::Action;

/// What a [`Learner`](crate::Learner) learns: action values, of which play takes the highest, or
/// probabilities, from which it draws. A [`QTable`](crate::QTable) is one.
///
/// It owns all that playing needs, and depends on the state alone.
pub trait Policy: Any + Send + Sync {
    /// Writes each action's value or, if the policy [is stochastic](Self::is_stochastic), its
    /// probability. What it writes for an illegal action is not used.
    fn rate(&self, state: State<'_>, ratings: &mut [f64]);

    /// Its parameters, for the run's policy file.
    fn save(&self) -> Result<Tensors>;

    /// Takes back what [`save`](Self::save) gave.
    fn load(&mut self, tensors: &Tensors) -> Result<()>;

    /// Whether its ratings are probabilities. Those of the legal actions are scaled to sum to 1.
    fn is_stochastic(&self) -> bool {
        false
    }

    /// The probabilities that replays and pictures show of a stochastic policy. Override it where play
    /// hides them, as by always taking the likeliest action.
    fn show(&self, state: State<'_>, probabilities: &mut [f64]) {
        self.rate(state, probabilities);
    }

    /// V(s), if it estimates that apart from its ratings, as a prediction or a critic does.
    fn state_value(&self, _state: State<'_>) -> Option<f64> {
        None
    }

    /// Draws an action of a stochastic policy. Override it only where a draw costs much less than
    /// all the probabilities.
    fn sample(&self, state: State<'_>, rng: &mut Rng) -> Result<Action> {
        let mut probabilities = vec![ILLEGAL; state.inner.action_count()];
        self.rate(state, &mut probabilities);
        state.mask(&mut probabilities);
        draw(&mut probabilities, rng)
    }
}

/// An action by its probability, which is minus infinity if it is illegal.
pub(crate) fn draw(probabilities: &mut [f64], rng: &mut Rng) -> Result<Action> {
    normalize(probabilities)?;
    let weights = probabilities.iter().copied().enumerate();
    draw_by_weight(weights.filter(|&(_, probability)| probability > 0.0), rng.random())
}

impl dyn Policy {
    /// Its ratings of the legal actions, with minus infinity for the rest.
    pub(crate) fn rate_legal(&self, state: State<'_>, ratings: &mut [f64]) -> Result<()> {
        ratings.fill(ILLEGAL);
        self.rate(state, ratings);
        state.mask(ratings);
        if self.is_stochastic() {
            return normalize(ratings);
        }
        if ratings.iter().any(|&value| value.is_nan() || value == f64::INFINITY) {
            return Err(diverged());
        }
        if Best::of(ratings).value == ILLEGAL && !state.legal_actions().is_empty() {
            return Err(Error::input("the policy gave no legal action a value")
                .fix("write every action's value in `Policy::rate`"));
        }
        Ok(())
    }

    /// What it [shows](Policy::show), with minus infinity for illegal actions; `None` unless it is stochastic.
    pub(crate) fn shown_probabilities(&self, state: State<'_>) -> Option<Vec<f64>> {
        if !self.is_stochastic() {
            return None;
        }
        let mut probabilities = vec![ILLEGAL; state.inner.action_count()];
        self.show(state, &mut probabilities);
        state.mask(&mut probabilities);
        normalize(&mut probabilities).ok()?;
        Some(probabilities)
    }
}

/// Scales the probabilities of the legal actions to sum to 1.
fn normalize(probabilities: &mut [f64]) -> Result<()> {
    let legal = || probabilities.iter().filter(|&&probability| probability != ILLEGAL);
    let total: f64 = legal().sum();
    if !total.is_finite() {
        return Err(diverged());
    }
    if total <= 0.0 || legal().any(|&probability| probability < 0.0) {
        return Err(Error::input(
            "the policy's probabilities for the legal actions are negative, or all 0",
        )
        .fix("give some legal action a probability above 0, and none one below"));
    }
    for probability in probabilities {
        *probability /= total;
    }
    Ok(())
}
