//! What `solve` works out, set up to be done a sweep at a time.

use std::fmt;
use std::sync::Arc;

use super::Lab;
use super::solve_options::{Method, SolveOptions};
use crate::base::error::{Error, Result};
use crate::registry::listed::{Listed, Scope};
use crate::report::values::Names;
use crate::search::stepwise::Stepwise;

pub(crate) enum Algorithm {
    /// Of this agent.
    PolicyEvaluation(String),
    PolicyIteration,
    ValueIteration,
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PolicyEvaluation(agent) => write!(f, "Policy evaluation of {agent}"),
            Self::PolicyIteration => f.write_str("Policy iteration"),
            Self::ValueIteration => f.write_str("Value iteration"),
        }
    }
}

pub(crate) struct Solving {
    pub algorithm: Algorithm,
    /// The environment and the discount factor.
    pub subject: String,
    pub listed: Listed,
    pub names: Arc<Names>,
    pub method: Stepwise,
}

impl Lab {
    /// It ends with the last of `options.sweeps`; without a discount factor, at the step limit.
    pub(crate) fn solve_stepwise(&self, env: &str, options: &SolveOptions) -> Result<Solving> {
        let (environment, options) = self.environment_to_solve(env, options)?;
        if environment.entry.is_game {
            return Err(Error::input("a game is solved by minimax, which has no sweeps to watch")
                .fix("leave --watch out"));
        }
        let deadline = environment.deadline();
        let listed = environment.problem.list(Scope::Shown, &deadline)?;
        let names = environment.names_in(&listed, &deadline)?;
        let pi = environment.policy_in(&listed, options.policy.as_deref(), &deadline)?;
        let gamma = options.gamma.unwrap_or(1.0);
        let last = options.sweeps.iter().map(|count| count.unwrap_or(u64::MAX)).max();
        let mut limit = last.unwrap_or(u64::MAX);
        let (algorithm, method) = if options.method == Some(Method::PolicyIteration) {
            let method = Stepwise::policy_iteration(&listed.mdp, gamma, pi, limit)?;
            (Algorithm::PolicyIteration, method)
        } else {
            if options.gamma.is_none() && limit == u64::MAX {
                limit = environment.step_limit;
            }
            let evaluated = options.policy.filter(|_| pi.is_some());
            let algorithm =
                evaluated.map_or(Algorithm::ValueIteration, Algorithm::PolicyEvaluation);
            let order =
                options.in_place.then(|| names.states.iter().map(|row| row.0 as u32).collect());
            (algorithm, Stepwise::new(&listed.mdp, gamma, pi, order, limit))
        };
        let subject = format!("{}, gamma {gamma}", environment.entry.name);
        Ok(Solving { algorithm, subject, listed, names, method })
    }
}
