//! How good a run's policy is, exactly where that can be known, and why it is not better.

mod findings;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::Lab;
use super::config::Config;
use super::environment::Environment;
use super::references::{self, Baseline};
use super::run::log::Log;
use super::run::policy::SavedPolicy;
use super::run::{CURVE_FILE, EVAL_FILE, POLICY_FILE};
use super::sweep::folder::best_trial_or;
use crate::base::canvas::Canvas;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::printable;
use crate::view::number;
pub use findings::Finding;

/// Longer than a plot waits, since here the exact value is what was asked for.
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// A policy's exact worth, beside the best that can be done.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exact {
    /// The policy's expected return.
    pub expected_return: f64,
    /// The best expected return.
    pub optimal_return: f64,
    /// The second less the first.
    pub gap: f64,
    /// The policy's expected steps.
    pub expected_steps: f64,
    /// In a maze, the steps of the shortest route.
    pub shortest_route: Option<f64>,
    /// The chance that an episode runs into the step limit.
    pub time_out_chance: f64,
    /// How many states the policy can reach.
    pub states: usize,
}

/// What is known of a run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The run's folder.
    pub run: PathBuf,
    /// The environment and its settings.
    pub env: String,
    /// Absent where the environment cannot be solved, or the run kept no policy.
    pub exact: Option<Exact>,
    /// What holds the run back; none if it is healthy.
    pub findings: Vec<Finding>,
    /// On a grid, the policy as arrows over its values.
    #[serde(skip)]
    pub maps: Vec<Canvas>,
    /// What is left out, and why.
    pub notes: Vec<String>,
}

fn is_out_of_reach(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::OutOfTime | ErrorKind::TooLarge)
}

impl Lab {
    /// Works out the exact value of a run's policy, and looks for what holds it back.
    pub fn inspect(&self, run: &Path) -> Result<Inspection> {
        let run = best_trial_or(run)?;
        let kept_curves_alone = run.join(CURVE_FILE).is_file() && !run.join(POLICY_FILE).exists();
        let policy = (!kept_curves_alone).then(|| SavedPolicy::read(&run)).transpose()?;
        let environment = self.environment_of(&Config::read(&run)?)?;
        let (mut exact, mut maps, mut notes) = (None, Vec::new(), Vec::new());
        if let Some(policy) = &policy {
            policy.check_fit(&environment)?;
            maps = environment.problem.maps(policy)?;
        }
        if let Some(policy) =
            policy.filter(|_| environment.problem.agent_names().contains(&"optimal"))
        {
            let deadline = Deadline::after(TIME_LIMIT);
            let optimum = references::optimal(&environment, deadline);
            match optimum.and_then(|optimum| Exact::of(&policy, &environment, &optimum, deadline)) {
                Ok(found) => exact = Some(found),
                Err(error) if is_out_of_reach(&error) => {
                    notes.push(format!("there is no exact value: {}", error.cause()))
                }
                Err(error) => return Err(error),
            }
        }
        let findings = find(&run, exact.as_ref())?;
        Ok(Inspection { env: environment.to_string(), run, exact, findings, maps, notes })
    }

    /// As much of that as keeps nobody waiting, given the levels that the run's plot has measured.
    pub(super) fn diagnose_briefly(
        &self,
        run: &Path,
        baselines: &[Baseline],
    ) -> Result<(Option<Exact>, Vec<Finding>)> {
        let exact = baselines.iter().find(|baseline| baseline.agent == "optimal").map(|optimum| {
            let environment = self.environment_of(&Config::read(run)?)?;
            Exact::of(
                &SavedPolicy::read(run)?,
                &environment,
                optimum,
                Deadline::after(references::TIME_LIMIT),
            )
        });
        let exact =
            exact.filter(|exact| !exact.as_ref().is_err_and(is_out_of_reach)).transpose()?;
        find(run, exact.as_ref()).map(|findings| (exact, findings))
    }
}

fn find(run: &Path, exact: Option<&Exact>) -> Result<Vec<Finding>> {
    let read = |file: &str| {
        let log = run.join(file).is_file().then(|| Log::read(&run.join(file))).transpose();
        log.map(|log| log.filter(|log| !log.is_empty()))
    };
    findings::find(read(CURVE_FILE)?.as_ref(), read(EVAL_FILE)?.as_ref(), exact)
}

impl Exact {
    fn of(
        policy: &SavedPolicy,
        environment: &Environment<'_>,
        optimum: &Baseline,
        deadline: Deadline,
    ) -> Result<Self> {
        let worth = environment.problem.worth(policy, environment.step_limit, deadline)?;
        Ok(Self {
            expected_return: worth.expected_return,
            optimal_return: optimum.mean_return,
            gap: optimum.mean_return - worth.expected_return,
            expected_steps: worth.expected_steps,
            shortest_route: optimum.mean_steps,
            time_out_chance: worth.time_out_chance,
            states: worth.states,
        })
    }

    /// The gap as a share of the optimum; in a maze, the larger of that and of the extra steps.
    fn shortfall(&self) -> f64 {
        let detour =
            self.shortest_route.map_or(0.0, |shortest| self.expected_steps / shortest - 1.0);
        let share = if self.gap < 1e-9 { 0.0 } else { self.gap / self.optimal_return.abs() };
        share.max(detour)
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [value, optimum, gap, steps] =
            [self.expected_return, self.optimal_return, self.gap, self.expected_steps]
                .map(number::short);
        write!(f, "The policy's exact value is {value}")?;
        match self.shortest_route {
            Some(_) if self.shortfall() < 1e-9 => {
                write!(f, " in {steps} steps: the shortest route")
            }
            Some(shortest) => write!(f, " in {steps} steps; the shortest route has {shortest}"),
            None if self.shortfall() < 1e-9 => write!(f, ": the optimum"),
            None => write!(f, ": {gap} below the optimum of {optimum}"),
        }
    }
}

impl Inspection {
    /// As it prints, with ANSI colours in the maps if `colour`.
    pub fn text(&self, colour: bool) -> String {
        let mut text = printable(&format!("{} on {}", self.run.display(), self.env)) + "\n";
        self.maps.iter().for_each(|map| text += &format!("\n{}", map.text(colour)));
        self.exact.iter().for_each(|exact| text += &format!("\n{exact}\n"));
        self.findings.iter().for_each(|finding| text += &format!("\n{finding}\n"));
        if self.findings.is_empty() { text + "No findings.\n" } else { text }
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(false))
    }
}
