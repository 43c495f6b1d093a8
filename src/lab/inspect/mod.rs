//! How good a run's policy is, exactly where that can be known, and why it is not better.

mod advice;
mod findings;
mod trend;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::Lab;
use super::baselines;
use super::baselines::Baseline;
use super::config::Config;
use super::environment::Environment;
use crate::base::canvas::Canvas;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::base::number;
use crate::store::log::Log;
use crate::store::policy::SavedPolicy;
use crate::store::sweep::best_trial_or;
use crate::store::{CURVE_FILE, EVAL_FILE, POLICY_FILE};
use advice::Setup;
use findings::Evidence;
pub(crate) use findings::Finding;

/// Longer than a plot waits, since here the exact value is what was asked for.
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// A policy's exact worth, beside the best that can be done.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Exact {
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
pub(crate) struct Inspection {
    /// The run's folder.
    pub run: PathBuf,
    /// The environment and its settings.
    pub env: String,
    /// Absent where the environment cannot be solved, or the run kept no policy.
    pub exact: Option<Exact>,
    /// In a game that is small enough, the worst that can happen to the policy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_case: Option<WorstCase>,
    /// What holds the run back; none if it is healthy.
    pub findings: Vec<Finding>,
    /// On a grid, the policy as arrows over its values.
    #[serde(skip)]
    pub maps: Vec<Canvas>,
    /// What is left out, and why.
    pub notes: Vec<String>,
}

/// The worst that can happen to a game's policy, found by walking every reply: 1, 0 or -1.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct WorstCase {
    /// When it has the first side.
    pub as_first: i8,
    /// When it has the second.
    pub as_second: i8,
}

/// What is known for sure of a policy, and what holds its run back.
#[derive(Default)]
pub(super) struct Diagnosis {
    pub exact: Option<Exact>,
    pub worst_case: Option<WorstCase>,
    pub findings: Vec<Finding>,
    /// Why nothing is known for sure.
    out_of_reach: Option<Error>,
}

impl Lab {
    /// Works out the exact value of a run's policy, and looks for what holds it back.
    pub(crate) fn inspect(&self, run: &Path) -> Result<Inspection> {
        let run = best_trial_or(run)?;
        let kept_curves_alone = run.join(CURVE_FILE).is_file() && !run.join(POLICY_FILE).exists();
        let policy = (!kept_curves_alone).then(|| SavedPolicy::read(&run)).transpose()?;
        let environment = self.environment_of(&Config::read(&run)?)?;
        policy.iter().try_for_each(|policy| policy.check_fit(&environment))?;
        let maps =
            policy.as_ref().map_or(Ok(Vec::new()), |policy| environment.problem.maps(policy))?;
        let Diagnosis { exact, worst_case, findings, out_of_reach } =
            Diagnosis::of(&run, &environment, policy.as_ref(), None, TIME_LIMIT)?;
        let mut notes = environment.notes.clone();
        if let Some(error) = out_of_reach {
            notes.push(format!("there is no exact value: {}", error.cause()));
        }
        if kept_curves_alone {
            notes.push("there is no exact value: it kept no policy".to_owned());
        }
        if !run.join(CURVE_FILE).is_file() {
            notes.push(format!("there can be no findings, since it has no {CURVE_FILE}"));
        }
        Ok(Inspection {
            env: environment.to_string(),
            run,
            exact,
            worst_case,
            findings,
            maps,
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
        let (mut found, deadline) = (Self::default(), environment.deadline().or_after(time));
        let measured = match policy {
            Some(policy) if environment.entry.is_game => (environment
                .problem
                .worst_results(policy, deadline))
            .map(|[as_first, as_second]| {
                found.worst_case = Some(WorstCase { as_first, as_second })
            }),
            Some(policy) if environment.problem.agent_names().contains(&"optimal") => (optimum
                .cloned())
            .map_or_else(|| baselines::optimal(environment, deadline.clone()), Ok)
            .and_then(|optimum| Exact::of(policy, environment, &optimum, deadline))
            .map(|exact| found.exact = Some(exact)),
            _ => Ok(()),
        };
        match measured {
            Err(error) if !error.is_out_of_reach() => return Err(error),
            other => found.out_of_reach = other.err(),
        }
        let read = |file: &str| {
            let log = run.join(file).is_file().then(|| Log::read(&run.join(file))).transpose();
            log.map(|log| log.filter(|log| !log.is_empty()))
        };
        let Some(curve) = read(CURVE_FILE)? else { return Ok(found) };
        let evaluations = read(EVAL_FILE)?;
        let evidence = Evidence {
            setup: Setup::read(&Config::read(run)?, &curve, environment.step_limit)?,
            curve: &curve,
            evaluations: evaluations.as_ref(),
            exact: found.exact.as_ref(),
        };
        found.findings = evidence.findings(environment.entry.is_game)?;
        Ok(found)
    }
}

impl fmt::Display for WorstCase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = [self.as_first, self.as_second].map(|result| match result {
            1 => "always wins",
            0 => "cannot be beaten",
            _ => "can be beaten",
        });
        write!(f, "Against every reply, the policy {first} as X and {second} as O")
    }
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
            time_out_chance: worth.time_out_chance.abs(),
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
        self.worst_case.iter().for_each(|worst| text += &format!("\n{worst}\n"));
        self.findings.iter().for_each(|finding| text += &format!("\n{finding}\n"));
        if self.findings.is_empty() { text + "No findings.\n" } else { text }
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(false))
    }
}
