//! The one interface through which commands use any environment or game.

use std::sync::Arc;

use super::agents::BuiltInAgent;
use super::listed::{Listed, Scope};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::base::settings::Settings;
use crate::env::any::{AnyEnv, AnyState};
use crate::eval::batch::Batch;
use crate::eval::objective::Objective;
use crate::eval::outside::Protocol;
use crate::game::rules::Turn;
use crate::learn::entry::Family;
use crate::learn::hyperparameters::Hyperparameters;
use crate::learn::learner::{AnyLearner, Learned};
use crate::policy::agent::Strategy;
use crate::policy::maps::PolicyMap;
use crate::search::evaluation_function::EvaluationFunction;
use crate::search::exact::{Optimum, Request};
use crate::search::expected_return::PolicyValue;

/// Any environment or game, with what the lab may do with it. Make one with `.into()` from a
/// [`Problem`](crate::Problem) or a [`GameProblem`](crate::GameProblem), or with
/// [`stepped`](Self::stepped) from a plain [`Env`](crate::Env).
pub struct AnyProblem(pub(crate) Box<dyn Capabilities>);

/// What a search stands on, in place of the written evaluation.
pub(crate) enum Leaves {
    Learned(Learned),
    Function(EvaluationFunction),
}

/// What perfect play gives the side to move.
pub(crate) struct Proof {
    pub turn: Turn,
    pub result: i8,
    pub best_move: Option<String>,
}

/// The provided methods are those of an environment that can only be stepped.
pub(crate) trait Capabilities: Send + Sync {
    fn default_step_limit(&self) -> u64;

    /// Adds this to the reward of every step, in all that it gives from now on.
    fn set_step_reward(&mut self, step_reward: f64);

    /// TOML in the form of a config; `None` if the family cannot train here.
    fn learner_defaults(&self, family: Family) -> Option<&'static str>;

    /// In a game both sides are played, from its first position.
    fn env(&self, step_limit: u64) -> Box<dyn AnyEnv>;

    /// Where one agent takes every step. A game begins after up to `openings` random moves, and without an
    /// `opponent` both sides are played.
    fn solo(
        &self,
        step_limit: u64,
        _openings: u64,
        _opponent: Option<&Arc<dyn Strategy>>,
    ) -> Result<Box<dyn AnyEnv>> {
        Ok(self.env(step_limit))
    }

    fn batch(
        &self,
        _step_limit: u64,
        _opponent: Option<&Arc<dyn Strategy>>,
        _count: usize,
    ) -> Result<Batch> {
        Err(lacks("rules to step a batch by"))
    }

    /// False where it can only be stepped, so that its space is a claim that nothing has checked.
    fn has_rules(&self) -> bool {
        false
    }

    fn objective(&self) -> Objective {
        Objective::Return
    }

    fn metric_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// The random moves with which a pair of games begins.
    fn openings(&self) -> u64 {
        0
    }

    /// What programs speak unless they are told otherwise.
    fn protocol(&self) -> Protocol {
        Protocol::Json
    }

    /// Refuses a first position in which nobody can move.
    fn check_running(&self) -> Result<()> {
        Ok(())
    }

    /// The built-in agents that need no run.
    fn agent_names(&self) -> Vec<&'static str> {
        vec!["random"]
    }

    /// A built-in agent that needs the rules.
    fn strategy(
        &self,
        _request: Request<'_>,
        _agent: &BuiltInAgent,
        _leaves: Option<Leaves>,
    ) -> Result<Arc<dyn Strategy>> {
        Err(lacks("model of its rules, which that agent needs").fix("use `random` or a run"))
    }

    /// An agent whose values are the optimal ones, wherever it can act.
    fn oracle(&self, request: Request<'_>) -> Result<Arc<dyn Strategy>> {
        self.strategy(request, &BuiltInAgent::Optimal, None)
    }

    fn ntuple_learner(
        &self,
        _hyperparameters: Hyperparameters,
        _settings: &mut Settings,
    ) -> Result<Box<dyn AnyLearner>> {
        Err(lacks("cells for n-tuples"))
    }

    /// Plays what was learned, without exploration.
    fn play(&self, learned: Learned) -> Result<Arc<dyn Strategy>> {
        match learned {
            Learned::Policy { policy, .. } => Ok(Arc::new(policy)),
            Learned::ActionValues(_) => Err(lacks("cells for n-tuples")),
        }
    }

    /// Visits every state, and gives true; or none, if they cannot be listed or are over `limit`.
    fn each_state(
        &self,
        _limit: usize,
        _visit: &mut dyn FnMut(&dyn AnyState) -> Result<()>,
    ) -> Result<bool> {
        Ok(false)
    }

    /// Its MDP, written out.
    fn list(&self, _scope: Scope, _deadline: &Deadline) -> Result<Listed> {
        Err(lacks("list of its states, so it cannot be solved"))
    }

    fn solve(&self, _request: Request<'_>) -> Result<Optimum> {
        Err(lacks("list of its states, so it cannot be solved"))
    }

    fn evaluate_policy(
        &self,
        _learned: Learned,
        _step_limit: u64,
        _deadline: Deadline,
    ) -> Result<PolicyValue> {
        Err(lacks("list of its outcomes"))
    }

    /// The policy's choices and values, if the states lie on a grid.
    fn policy_maps(&self, _learned: &dyn Fn() -> Result<Learned>) -> Result<Vec<PolicyMap>> {
        Ok(Vec::new())
    }

    fn prove(&self, _deadline: Deadline) -> Result<Proof> {
        Err(lacks("second player"))
    }

    fn perft(&self, _depth: u64, _request: Request<'_>) -> Result<u64> {
        Err(lacks("second player"))
    }

    /// In a game, the worst that can happen to the policy from each seat.
    fn worst_results(&self, _learned: Learned, _deadline: Deadline) -> Result<[i8; 2]> {
        Err(lacks("second player"))
    }
}

pub(super) fn lacks(what: &str) -> Error {
    Error::input(format!("this environment has no {what}"))
        .fix("`icelab list` shows what each environment offers")
}
