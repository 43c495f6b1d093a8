//! The exact optimum of an environment.

use super::Lab;
use crate::base::error::Result;
use crate::base::number;
use crate::eval::objective::Objective;
use crate::registry::any_problem::Proof;
use crate::report::solution::{GameSolution, Solution};

impl Lab {
    /// Solves an environment: a spec, a config or a run folder.
    pub fn solve(&self, env: &str) -> Result<Solution> {
        let environment = self.environment(env)?;
        let problem = &environment.problem;
        if environment.entry.is_game {
            let Proof { turn, result: value, best_move } = problem.prove(environment.deadline())?;
            return Ok(Solution {
                env: environment.to_string(),
                optimal_return: value.into(),
                states: None,
                actions: None,
                game: Some(GameSolution { value, best_move, turn }),
                notes: environment.notes.clone(),
            });
        }
        let optimum = problem.solve(environment.request(environment.deadline()))?;
        let mut notes = environment.notes.clone();
        if optimum.is_truncated && !environment.is_step_limit_given {
            notes.push(format!(
                "episodes are truncated at the default of {} steps, and the optimum depends on that: \
                 set `max_steps` for another limit",
                number::count(environment.step_limit)
            ));
        }
        let env = problem.env(environment.step_limit);
        let route = optimum.route.into_iter().flatten().map(|action| env.action_name(action));
        Ok(Solution {
            env: environment.to_string(),
            optimal_return: optimum.expected_return,
            states: Some(optimum.states as u64),
            game: None,
            actions: (problem.objective() == Objective::FewestSteps).then(|| route.collect()),
            notes,
        })
    }

    /// How many sequences of exactly `depth` moves a game has, and the notes on its settings.
    pub(crate) fn perft(&self, game: &str, depth: u64) -> Result<(u64, Vec<String>)> {
        let environment = self.environment(game)?;
        let count =
            environment.problem.perft(depth, environment.request(environment.deadline()))?;
        Ok((count, environment.notes))
    }
}
