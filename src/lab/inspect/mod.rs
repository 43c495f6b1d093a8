//! How good a run's policy is, exactly where that can be known, and why it is not better.

mod advice;
mod aliasing;
mod discounted;
mod findings;
mod networks;
mod remedies;
mod shaping;
mod trend;

use std::path::Path;
use std::time::Duration;

use super::config::Config;
use super::environment::Environment;
use super::{Lab, baselines};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::eval::baseline::Baseline;
use crate::eval::diagnosis::{Exact, Finding, WorstCase};
use crate::learn::entry::LearnerEntry;
use crate::registry::Registry;
use crate::report::inspection::Inspection;
use crate::store::columns::RMS_ERROR;
use crate::store::group::best_trial_or;
use crate::store::log::Log;
use crate::store::policy::SavedPolicy;
use crate::store::{CURVE_FILE, EVAL_FILE, POLICY_FILE};
use advice::{Model, Setup};
use discounted::OtherAim;
use findings::Symptoms;
use shaping::Shaping;

/// Longer than a plot waits, since here the exact value is what was asked for.
const TIME_LIMIT: Duration = Duration::from_secs(20);

const VERDICT_ON_REWARDS: &str = "verdict on the shaped rewards, and so no finding";

/// What is known for sure of a policy, and what holds its run back.
#[derive(Default)]
pub(super) struct Diagnosis {
    pub exact: Option<Exact>,
    pub worst_case: Option<WorstCase>,
    pub findings: Vec<Finding>,
    other_aim: Option<OtherAim>,
    /// What was worked on last, and why it was not found.
    sought: &'static str,
    out_of_reach: Option<Error>,
}

impl Lab {
    /// Works out the exact value of a run's policy, and looks for what holds it back.
    pub(crate) fn inspect(&self, run: &Path) -> Result<Inspection> {
        let run = best_trial_or(run)?;
        let kept_curves_alone = run.join(CURVE_FILE).is_file() && !run.join(POLICY_FILE).exists();
        let policy = (!kept_curves_alone).then(|| SavedPolicy::read(&run)).transpose()?;
        let environment = self.environment_of(&Config::read(&run)?)?;
        let mut maps = Vec::new();
        if let Some(policy) = &policy {
            environment.check_fit(policy)?;
            maps = environment.policy_maps(policy)?;
        }
        let Diagnosis { exact, worst_case, findings, out_of_reach, sought, .. } =
            Diagnosis::of(&run, &environment, policy.as_ref(), None, TIME_LIMIT)?;
        let mut notes = environment.notes.clone();
        if let Some(error) = out_of_reach {
            notes.push(format!("there is no {sought}: {}", error.cause()));
        }
        if kept_curves_alone {
            notes.push("there is no exact value: it kept no policy".to_owned());
        }
        if !run.join(CURVE_FILE).is_file() {
            notes.push(format!("there can be no findings, since it has no {CURVE_FILE}"));
        } else if findings.is_empty() && Log::read(&run.join(CURVE_FILE))?.is_empty() {
            notes.push(format!("there can be no findings, since its {CURVE_FILE} has no rows"));
        }
        Ok(Inspection {
            env: environment.to_string(),
            run,
            exact,
            worst_case,
            findings,
            maps,
            values: None,
            notes,
        })
    }
}

impl Diagnosis {
    /// As much as can be found in `time`, given the levels that the run's plot has measured.
    pub fn brief(
        run: &Path,
        environment: &Environment<'_>,
        baselines: &[Baseline],
        time: Duration,
    ) -> Result<Self> {
        let optimum = baselines.iter().find(|baseline| baseline.agent == "optimal");
        let policy = (optimum.is_some() || environment.entry.is_game)
            .then(|| SavedPolicy::read(run))
            .transpose()?;
        Self::of(run, environment, policy.as_ref(), optimum, time)
    }

    fn of(
        run: &Path,
        environment: &Environment<'_>,
        policy: Option<&SavedPolicy>,
        optimum: Option<&Baseline>,
        time: Duration,
    ) -> Result<Self> {
        let mut found = Self::default();
        let deadline = environment.deadline().or_after(time);
        let measured = match policy {
            Some(policy) => found.measure(policy, environment, optimum, deadline),
            None => Ok(()),
        };
        match measured {
            Err(error) if !error.is_out_of_reach() => return Err(error),
            other => found.out_of_reach = other.err(),
        }
        // What looks like a fault of learning may be just what the rewards ask for.
        if found.sought == VERDICT_ON_REWARDS {
            return Ok(found);
        }
        let read = |file: &str| {
            let log = run.join(file).is_file().then(|| Log::read(&run.join(file))).transpose();
            log.map(|log| log.filter(|log| !log.is_empty()))
        };
        let Some(curve) = read(CURVE_FILE)? else { return Ok(found) };
        let evaluations = read(EVAL_FILE)?;
        let setup = Setup::read(&Config::read(run)?, &curve, environment.step_limit)?;
        let needs_baselines = setup.model != Model::Table && found.exact.is_none();
        let baselines = if needs_baselines { baselines::rough(environment)? } else { Vec::new() };
        let may_be_aliased = setup.model != Model::Table
            && found.exact.as_ref().is_some_and(|exact| !exact.is_healthy());
        let symptoms = Symptoms {
            setup,
            is_aliased: may_be_aliased && aliasing::is_in(environment)?,
            baselines: &baselines,
            curve: &curve,
            evaluations: evaluations.as_ref(),
            exact: found.exact.as_ref(),
        };
        let built_in = Registry::built_in();
        // A predictor's policy was given, so its return is no fault of the learner's.
        if built_in.learner(&symptoms.setup.learner).is_some_and(LearnerEntry::predicts) {
            if let Some(exact) = &mut found.exact {
                exact.rms_error =
                    curve.column(RMS_ERROR).ok().and_then(|errors| errors.last().copied());
            }
            return Ok(found);
        }
        found.findings = symptoms.findings(environment.entry.is_game, found.other_aim.take())?;
        let needs_code = built_in.learner(&symptoms.setup.learner).is_none()
            || !built_in.environment_names().contains(&environment.entry.name);
        for finding in &mut found.findings {
            finding.advice.needs_code = needs_code;
        }
        Ok(found)
    }

    /// Finds a game's worst case, or else the exact value if the environment can be solved.
    fn measure(
        &mut self,
        policy: &SavedPolicy,
        environment: &Environment<'_>,
        optimum: Option<&Baseline>,
        deadline: Deadline,
    ) -> Result<()> {
        self.sought = "exact value";
        if environment.entry.is_game {
            let [as_first, as_second] = environment.worst_results(policy, deadline)?;
            self.worst_case = Some(WorstCase { as_first, as_second });
        } else if environment.is_listable() {
            let optimum = match optimum.filter(|known| known.gamma.is_none()) {
                Some(known) => known.clone(),
                None => baselines::optimal(environment, deadline.clone())?,
            };
            let exact =
                self.exact.insert(exact_value(policy, environment, &optimum, deadline.clone())?);
            self.sought = VERDICT_ON_REWARDS;
            let shaping = shaping::judge(policy, environment, &deadline)?;
            let may_blame_discount = matches!(shaping, Shaping::NoCause);
            if let Shaping::Misleads(other_aim) = shaping {
                self.other_aim = Some(other_aim);
            }
            self.sought = "discounted value";
            if let Some((own, other_aim)) =
                discounted::judge(policy, environment, exact, may_blame_discount, &deadline)?
            {
                exact.discounted = Some(own);
                self.other_aim = self.other_aim.take().or(other_aim);
            }
        }
        Ok(())
    }
}

fn exact_value(
    policy: &SavedPolicy,
    environment: &Environment<'_>,
    optimum: &Baseline,
    deadline: Deadline,
) -> Result<Exact> {
    let value = environment.evaluate_policy(policy, deadline)?;
    Ok(Exact {
        expected_return: value.expected_return,
        optimal_return: optimum.mean_return,
        gap: optimum.mean_return - value.expected_return,
        expected_steps: value.expected_steps,
        shortest_route: optimum.mean_steps,
        truncation_chance: value.truncation_chance.abs(),
        states: value.states,
        discounted: None,
        rms_error: None,
    })
}
