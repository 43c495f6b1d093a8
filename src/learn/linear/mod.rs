//! Linear function approximation over tiles. Each algorithm serves both entries, since SARSA is TD prediction
//! over the features of a state and an action.

mod eligibility;
mod layout;
mod n_step;
mod sarsa_lambda;
#[cfg(test)]
mod tests;
mod tiles;
mod true_online;
mod weights;

use super::aids::TARGET_KEY;
use super::entry::LearnerEntry;
use super::learner::Learner;
use super::prediction::{POLICY_KEY, record_policy};
use super::traces;
use super::trajectory::read_n;
use crate::base::error::Result;
use crate::base::settings::{Key, Settings};
use crate::policy::task::Task;
use eligibility::Trace;
use n_step::NStep;
use sarsa_lambda::SarsaLambda;
use true_online::TrueOnline;
use weights::{Goal, Weights};

type Linear = Box<dyn Learner<Policy = Weights>>;

#[derive(Clone, Copy)]
enum TraceKind {
    Replacing,
    Accumulating,
    Dutch,
}

const INFINITE: &str = "inf";
const N_KEY: Key =
    Key::new("n", "the steps of an n-step return; default 1, and \"inf\" is gradient Monte Carlo");
const LAMBDA_KEY: Key = traces::KEYS[0];
/// Those of a prediction. Control has all but the first.
const MEANING: &[&str] = &[TARGET_KEY, "tilings", "tiles", "bounds", "groups"];

pub(crate) fn sarsa_entry() -> LearnerEntry {
    const KEYS: &[Key] = {
        let [tilings, tiles, bounds, groups] = layout::KEYS;
        let trace = Key::new("trace", "replacing (the default), accumulating or true-online");
        &[tilings, tiles, bounds, groups, N_KEY, LAMBDA_KEY, trace]
    };
    let about = "SARSA over tile coding: n-step, with traces, or true online";
    LearnerEntry { meaning: &MEANING[1..], ..entry("linear-sarsa", about, KEYS, Goal::Control) }
        .defaults("alpha = { start = 0.3, end = 0.01, decay = 'exponential' }")
}

pub(crate) fn prediction_entry() -> LearnerEntry {
    const KEYS: &[Key] = {
        let [tilings, tiles, bounds, groups] = layout::KEYS;
        let trace = Key::new("trace", "accumulating (the default), replacing or true-online");
        &[POLICY_KEY, tilings, tiles, bounds, groups, N_KEY, LAMBDA_KEY, trace]
    };
    let about = "predicts an agent's state values over tiles, by TD or gradient Monte Carlo";
    let entry = entry("linear-prediction", about, KEYS, Goal::Prediction);
    LearnerEntry { meaning: MEANING, is_lent_aids: true, ..entry.without(&["exploration"]) }
}

fn entry(
    name: &'static str,
    about: &'static str,
    keys: &'static [Key],
    goal: Goal,
) -> LearnerEntry {
    let entry =
        LearnerEntry::new(name, about, keys, move |settings, task| build(goal, settings, task));
    // Tiles share their updates, and so bear a step that overshoots. From 2 on it would grow the error.
    LearnerEntry { has_table: true, largest_alpha: 2.0, ..entry }
}

fn build(goal: Goal, settings: &mut Settings, task: &Task) -> Result<(Linear, Weights)> {
    let mut kinds = [
        ("replacing", TraceKind::Replacing),
        ("accumulating", TraceKind::Accumulating),
        ("true-online", TraceKind::Dutch),
    ];
    if goal == Goal::Prediction {
        record_policy(settings)?;
        // Each has the default of its tabular form.
        kinds.swap(0, 1);
    }
    let layout = layout::read(settings, task.space())?;
    let lambda = settings.number("lambda", 0.0, 0.0..=1.0)?;
    let kind = settings.choice("trace", &kinds)?;
    let n = read_n_or_infinity(settings, lambda)?;
    let bytes_beside = if lambda > 0.0 { Trace::BYTES_PER_WEIGHT } else { 0 };
    let w = Weights::new(goal, &layout, task, bytes_beside)?;
    let learner: Linear = match kind {
        _ if lambda == 0.0 => Box::new(NStep::new(n, &w)),
        TraceKind::Replacing => Box::new(SarsaLambda::new(lambda, false, &w)),
        TraceKind::Accumulating => Box::new(SarsaLambda::new(lambda, true, &w)),
        TraceKind::Dutch => Box::new(TrueOnline::new(lambda, &w)),
    };
    Ok((learner, w))
}

fn read_n_or_infinity(settings: &mut Settings, lambda: f64) -> Result<usize> {
    let is_infinite = settings.clone().number("n", 1.0, f64::INFINITY..=f64::INFINITY);
    if !is_infinite.is_ok_and(f64::is_infinite) {
        return read_n(settings);
    }
    if lambda > 0.0 {
        return Err(settings
            .error("n", "cannot be infinite while `learner.lambda` is above 0")
            .fix("choose Monte Carlo or eligibility traces"));
    }
    settings.record("n", INFINITE);
    Ok(usize::MAX)
}
