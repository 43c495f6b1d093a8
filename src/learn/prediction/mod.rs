//! Prediction: learning V of a given policy. Here is what its learners share, and their two entries.

mod monte_carlo;
mod n_step_td;
mod td0;
mod td_lambda;
mod visit;

use super::aids::{BEHAVIOUR_KEY, SAMPLING_KEY, TARGET_KEY};
use super::entry::LearnerEntry;
use super::learner::Learner;
use super::trajectory::{N_KEY, Sampling, Trajectory, VISITS_KEY, read_n};
use crate::base::error::Result;
use crate::base::settings::{Key, Settings};
use crate::policy::sample_counts::SampleCounts;
use crate::policy::state_values::StateValues;
use crate::policy::task::Task;
use monte_carlo::MonteCarloPrediction;
use n_step_td::NStepTd;
use td_lambda::TdLambda;
use td0::Td0;

type Predictor = Box<dyn Learner<Policy = StateValues>>;

pub(super) const POLICY_KEY: Key =
    Key::new(TARGET_KEY, "the agent whose values are predicted; default random");

/// The lab lends the episodes the agent that is recorded.
pub(super) fn record_policy(settings: &mut Settings) -> Result<()> {
    let policy = settings.text(TARGET_KEY)?.unwrap_or_else(|| "random".to_owned());
    settings.record(TARGET_KEY, policy);
    Ok(())
}

pub(crate) fn td_entry() -> LearnerEntry {
    const KEYS: &[Key] = &[
        POLICY_KEY,
        N_KEY,
        Key::new(
            "lambda",
            "how far back eligibility traces reach, from 0 (none, the default) to 1",
        ),
        Key::new("trace", "accumulating (the default) or replacing: what a second visit does"),
    ];
    let about = "predicts an agent's state values by TD(0), n-step TD or TD(λ)";
    entry("td-prediction", about, KEYS, |settings| {
        let n = read_n(settings)?;
        let lambda = settings.number("lambda", 0.0, 0.0..=1.0)?;
        let accumulates =
            settings.choice("trace", &[("accumulating", true), ("replacing", false)])?;
        if lambda > 0.0 {
            super::traces::check_step_size(settings)?;
            return Ok(Box::new(TdLambda { lambda, accumulates }));
        }
        Ok(if n > 1 { Box::new(NStepTd { n }) } else { Box::new(Td0) })
    })
}

pub(crate) fn monte_carlo_entry() -> LearnerEntry {
    const KEYS: &[Key] = &[
        POLICY_KEY,
        VISITS_KEY,
        Key::new(
            "lambda",
            "for the offline λ-return algorithm, which by default learns from every visit; default 1",
        ),
        Key::new(BEHAVIOUR_KEY, "to learn off-policy, the agent that plays"),
        Key::new(SAMPLING_KEY, "off-policy: weighted (the default) or ordinary"),
    ];
    const SAMPLINGS: [(&str, Sampling); 2] =
        [("weighted", Sampling::Weighted), ("ordinary", Sampling::Ordinary)];
    let about = "predicts an agent's state values from whole returns, on-policy or off-policy";
    let entry = entry("monte-carlo-prediction", about, KEYS, |settings| {
        if settings.layer("lambda").is_some() {
            settings.fill(&Settings::defaults("visits = 'every'")?);
        }
        let lambda = settings.number("lambda", 1.0, 0.0..=1.0)?;
        let mut sampling: Option<Sampling> = None;
        if let Some(behaviour) = settings.text(BEHAVIOUR_KEY)? {
            settings.record(BEHAVIOUR_KEY, behaviour);
            sampling
                .insert(settings.choice(SAMPLING_KEY, &SAMPLINGS)?)
                .check_step_size(settings)?;
        } else if settings.layer(SAMPLING_KEY).is_some() {
            return Err(settings
                .error(SAMPLING_KEY, "needs an agent that plays in place of `learner.policy`")
                .fix("name one, as in learner.behaviour = \"random\""));
        }
        if sampling.is_some() && lambda < 1.0 {
            return Err(settings
                .error("lambda", "must be 1 off-policy, where whole returns are weighted")
                .fix("leave out `lambda` or `behaviour`"));
        }
        let trajectory = Trajectory::read(settings)?;
        Ok(Box::new(MonteCarloPrediction { trajectory, lambda, sampling, behaviour: Vec::new() }))
    });
    entry.defaults("alpha = '1/n'")
}

fn entry(
    name: &'static str,
    about: &'static str,
    keys: &'static [Key],
    read: fn(&mut Settings) -> Result<Predictor>,
) -> LearnerEntry {
    let build = move |settings: &mut Settings, task: &Task| {
        record_policy(settings)?;
        Ok((read(settings)?, StateValues::new(task, SampleCounts::read(settings))?))
    };
    let entry = LearnerEntry::new(name, about, keys, build).without(&["exploration"]);
    LearnerEntry {
        has_table: true,
        needs_keys: true,
        can_average: true,
        is_lent_aids: true,
        meaning: &[TARGET_KEY],
        ..entry
    }
}
