//! What is known for sure of a policy, and what holds its run back.

use serde::Serialize;

/// A policy's exact expected return, beside the best that can be done.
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
}

impl Exact {
    /// The gap as a share of the optimum; in a maze, the larger of that and of the extra steps.
    pub fn shortfall(&self) -> f64 {
        let detour =
            self.shortest_route.map_or(0.0, |shortest| self.expected_steps / shortest - 1.0);
        let share = if self.gap < 1e-9 { 0.0 } else { self.gap / self.optimal_return.abs() };
        share.max(detour)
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
    /// `too-short`, `no-reward`, `epsilon-spent`, `loops`, `time-outs`, `still-improving` or `stuck`.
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
