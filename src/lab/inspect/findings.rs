//! Why a run is not learning, read from its logs.

use std::fmt;

use ndarray::{ArrayView1, Axis};
use serde::Serialize;

use super::Exact;
use crate::base::error::Result;
use crate::lab::run::log::Log;
use crate::stats::interval::Estimate;
use crate::view::number;

/// A policy this near the optimum is healthy, however it got there.
const HEALTHY_SHORTFALL: f64 = 0.05;
/// Improving means gaining this share of the level, or of all that was gained, in the last quarter.
const LEAST_GAIN: f64 = 0.03;

/// Something that holds a run back.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Finding {
    /// `no-reward`, `epsilon-spent`, `loops`, `time-outs`, `still-improving` or `stuck`.
    pub kind: &'static str,
    /// What was seen.
    pub message: String,
    /// The config key to change first.
    pub key: &'static str,
    /// How to change it.
    pub advice: &'static str,
}

impl Finding {
    fn still_improving(message: String) -> Self {
        let advice = "go on with `icelab train --resume RUN` and a larger budget";
        Self { kind: "still-improving", message, key: "train.episodes", advice }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "finding: {}\n  change `{}`: {}", self.message, self.key, self.advice)
    }
}

/// The values of a column in the rows that end within these shares of the run's steps.
fn stretch(log: &Log, column: &str, from: f64, to: f64) -> Result<Vec<f64>> {
    let steps = log.running_total("steps")?;
    let within = |&row: &usize| (from..=to).contains(&(steps[row] / steps[steps.len() - 1]));
    Ok(log
        .column(column)?
        .select(Axis(0), &(0..steps.len()).filter(within).collect::<Vec<_>>())
        .to_vec())
}

fn mean(values: &[f64]) -> f64 {
    ArrayView1::from(values).mean().unwrap_or(0.0)
}

/// The return of self-play says nothing, so a game goes by its evaluations alone.
pub(super) fn find_in_game(evaluations: Option<&Log>) -> Result<Vec<Finding>> {
    let Some(log) = evaluations else { return Ok(Vec::new()) };
    let (before, last) =
        (stretch(log, "mean_return", 0.35, 0.7)?, stretch(log, "mean_return", 0.7, 1.0)?);
    let gain = Estimate::of_difference(&last, &before);
    let [before, last] =
        [before, last].map(|returns| number::percent((mean(&returns) + 1.0) / 2.0));
    let message = format!("the score was still rising at the end, from {before} to {last}");
    let is_rising = gain.ci95.is_some() && gain.p_value < 0.01 && gain.mean > LEAST_GAIN;
    Ok(is_rising.then(|| Finding::still_improving(message)).into_iter().collect())
}

pub(super) fn find(
    curve: Option<&Log>,
    evaluations: Option<&Log>,
    exact: Option<&Exact>,
) -> Result<Vec<Finding>> {
    let Some(curve) =
        curve.filter(|_| exact.is_none_or(|exact| exact.shortfall() > HEALTHY_SHORTFALL))
    else {
        return Ok(Vec::new());
    };
    let mut findings = Vec::new();
    let mut add =
        |kind, key, message: String, advice| findings.push(Finding { kind, message, key, advice });
    let (episodes, successes) = (curve.running_total("episodes")?, curve.column("success").ok());
    // Where every step costs, the reward that matters is the one for success.
    let first_reward = successes
        .map_or_else(|| curve.column("mean_return"), Ok)?
        .iter()
        .position(|&earned| earned != 0.0);
    if first_reward.is_none() {
        let what = if successes.is_some() { "reached the goal" } else { "earned any reward" };
        let message = format!("no training episode {what}, so there was nothing to learn from");
        add(
            "no-reward",
            "learner.init",
            message,
            "above the best return, it makes every untried action get tried",
        );
    }
    if let Ok(epsilon) = curve.column("epsilon") {
        let spent = epsilon.iter().position(|&now| now < 0.1 * epsilon[0]);
        if let Some(spent) = spent.filter(|&spent| first_reward.is_none_or(|first| first > spent)) {
            let message = format!(
                "epsilon was spent by episode {}, before any reward was seen",
                number::count(episodes[spent] as u64)
            );
            add(
                "epsilon-spent",
                "exploration.epsilon",
                message,
                "let it fall more slowly, with a larger `over` or `end`",
            );
        }
    }

    // On an endless road, reaching the step limit is the aim.
    let wants_an_end =
        successes.is_some() || mean(&stretch(curve, "mean_return", 0.75, 1.0)?) <= 0.0;
    let loops = match (exact, evaluations) {
        (Some(exact), _) => {
            let is_lost = exact.time_out_chance > 0.5 || exact.shortest_route.is_some();
            is_lost && exact.expected_steps > exact.states as f64
        }
        (_, Some(evaluations)) => mean(&stretch(evaluations, "truncated", 1.0, 1.0)?) > 0.99,
        _ => false,
    };
    if wants_an_end && loops && first_reward.is_some() {
        let message = "without exploration the policy goes round in circles".to_owned();
        add(
            "loops",
            "learner.gamma",
            message,
            "below 1, it makes a detour cost something; if it is, train for longer",
        );
    }
    let timed_out = mean(&stretch(curve, "truncated", 0.75, 1.0)?);
    if wants_an_end && timed_out > 0.5 {
        let message = format!(
            "{} of the last training episodes ran into the step limit",
            number::percent(timed_out)
        );
        add(
            "time-outs",
            "env.max_steps",
            message,
            "raise it, so that an episode has time to find the end",
        );
    }

    let [first, before, last] = [(0.0, 0.1), (0.5, 0.75), (0.75, 1.0)]
        .map(|(from, to)| stretch(curve, "mean_return", from, to));
    let (first, before, last) = (mean(&first?), before?, last?);
    let gain =
        (before.len() > 1 && last.len() > 1).then(|| Estimate::of_difference(&last, &before));
    let scale = mean(&last).abs().min(mean(&last) - first);
    // The training return also rises for no better reason than that exploration fades.
    let evaluated =
        |from, to| evaluations.map(|log| stretch(log, "mean_return", from, to)).transpose();
    let policy_improved = match (evaluated(0.4, 0.75)?, evaluated(0.8, 1.0)?) {
        (Some(before), Some(last)) if !before.is_empty() => mean(&last) > mean(&before),
        _ => true,
    };
    if policy_improved
        && gain.is_some_and(|gain| gain.p_value < 0.01 && gain.mean > LEAST_GAIN * scale.abs())
    {
        let [before, last] = [before, last].map(|returns| number::short(mean(&returns)));
        let message = format!("the return was still rising at the end, from {before} to {last}");
        findings.push(Finding::still_improving(message));
    }
    if exact.is_some() && findings.is_empty() {
        findings.push(Finding {
            kind: "stuck",
            message: "the policy is well short of the best, and no longer improving".to_owned(),
            key: "learner.alpha",
            advice: "let it fall over a longer run; or explore more, or bring `learner.gamma` nearer to 1",
        });
    }
    Ok(findings)
}
