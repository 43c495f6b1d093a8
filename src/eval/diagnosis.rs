//! What is known for sure of a policy, and what holds its run back.

use serde::Serialize;

/// A policy this near the optimum is healthy, however it got there.
pub(crate) const HEALTHY_SHORTFALL: f64 = 0.05;

/// A policy's exact expected return, undiscounted and within the step limit, beside the best that can be done.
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
    #[serde(rename = "time_out_chance")]
    pub truncation_chance: f64,
    /// How many states the policy can reach.
    pub states: usize,
    /// The same by the learner's own measure, if that has a discount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discounted: Option<Discounted>,
    /// In prediction, how far the learned state values are from the policy's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rms_error: Option<f64>,
}

/// A policy's exact discounted return with no step limit, beside the best that can be done.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Discounted {
    /// The learner's discount factor, or if that is 1 the problem's.
    pub gamma: f64,
    /// The policy's expected return.
    pub expected_return: f64,
    /// The best expected return.
    pub optimal_return: f64,
    /// The second less the first.
    pub gap: f64,
    /// Whether it has learned what it was asked to, even if that is not the best for the task.
    #[serde(skip)]
    pub is_near_its_aim: bool,
    /// Whether the problem itself states this discount, so that a gap in it is one in the task.
    #[serde(skip)]
    pub is_the_problems: bool,
}

impl Discounted {
    pub fn is_optimal(&self) -> bool {
        self.gap <= 1e-8 * self.optimal_return.abs() + 1e-10
    }
}

/// How far `value` is below `best`, as a share of that.
pub(crate) fn shortfall(value: f64, best: f64) -> f64 {
    if best - value < 1e-9 { 0.0 } else { (best - value) / best.abs() }
}

impl Exact {
    /// The gap as a share of the optimum; in a maze, the larger of that and of the extra steps.
    pub fn shortfall(&self) -> f64 {
        let detour =
            self.shortest_route.map_or(0.0, |shortest| self.expected_steps / shortest - 1.0);
        shortfall(self.expected_return, self.optimal_return).max(detour)
    }

    /// Whether learning went well, by the task's measure or by the learner's own.
    pub fn is_healthy(&self) -> bool {
        self.shortfall() <= HEALTHY_SHORTFALL
            || self.discounted.as_ref().is_some_and(|own| own.is_near_its_aim)
    }
}

/// The worst that can happen to a game's policy, found by walking every reply: 1, 0 or -1.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct WorstCase {
    /// When it has the first side.
    pub as_first: i8,
    /// When it has the second.
    pub as_second: i8,
}

/// Something that holds a run back.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Finding {
    /// Such as `no-reward`. docs/experiments.md lists them.
    pub kind: &'static str,
    /// What was seen.
    pub message: String,
    /// The config key to change first.
    pub key: &'static str,
    /// How to change it, with the command.
    pub advice: Advice,
}

/// What to change, and the `icelab train` command that tries it.
#[derive(Clone, Debug)]
pub(crate) struct Advice {
    pub why: String,
    /// Whether the same run can go on.
    pub resumes: bool,
    /// Whether its learner or its environment is one that the `icelab` command lacks.
    pub needs_code: bool,
    /// Config keys and their new values.
    pub changes: Vec<(String, String)>,
}

impl Advice {
    /// What to try on the run in the folder `run`.
    pub fn suggestion(&self, run: &str) -> String {
        if !self.needs_code {
            return format!("Try `{}`", self.command(run));
        }
        let changes = self.changes.iter().map(|(key, value)| format!(" with `{key}={value}`"));
        let how = if self.resumes { "resuming it" } else { "training it again" };
        let with = changes.collect::<Vec<_>>().join(" and");
        format!("Try {how}{with}, in the program that trained it")
    }

    fn command(&self, run: &str) -> String {
        let mut command =
            format!("icelab train {}{run}", if self.resumes { "--resume " } else { "" });
        for (key, value) in &self.changes {
            // Double quotes keep braces from every usual shell.
            let quote = if value.contains('{') { "\"" } else { "" };
            command += &format!(" --set {quote}{key}={value}{quote}");
        }
        command
    }
}

/// One text, in which `RUN` stands for the run's folder.
impl Serialize for Advice {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&format!("{}. {}", self.why, self.suggestion("RUN")))
    }
}
