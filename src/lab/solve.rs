//! The exact optimum of an environment.

use std::fmt;

use serde::Serialize;

use super::Lab;
use super::catalog::problem::Objective;
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::view::number;

/// The best that can be done.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// The environment and its settings.
    pub env: String,
    /// The best expected return, undiscounted, within the step limit.
    pub optimal_return: f64,
    /// How many states play can reach before it ends. In 2048, how many boards it can reach, final
    /// ones included, where turned and mirrored boards count as one.
    pub states: u64,
    /// In a maze, a shortest route; empty if none fits the step limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actions: Option<Vec<String>>,
}

impl Lab {
    /// Solves an environment: a spec, a config or a run folder.
    pub fn solve(&self, env: &str) -> Result<Solution> {
        let environment = self.environment(env)?;
        let problem = &environment.problem;
        let optimum = problem.solve(environment.request(Deadline::NONE))?;
        let route = optimum.route.into_iter().flatten().map(|action| problem.action_name(action));
        Ok(Solution {
            env: environment.to_string(),
            optimal_return: optimum.expected_return,
            states: optimum.states as u64,
            actions: (problem.objective() == Objective::FewestSteps).then(|| route.collect()),
        })
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.env, number::counted(self.states, "state"))?;
        writeln!(f, "optimal return: {:.6}", self.optimal_return)?;
        match self.actions.as_deref() {
            None => Ok(()),
            Some([]) => writeln!(f, "no route fits the step limit: raise `max_steps`"),
            Some(route) => writeln!(
                f,
                "shortest route: {}\n{}",
                number::counted(route.len() as u64, "move"),
                route.join(" ")
            ),
        }
    }
}
