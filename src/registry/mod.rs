//! Environments, learners and agents by name. Here a name is turned into its types, once, at the edge.

pub(crate) mod agents;
pub(crate) mod any_problem;
mod beginning;
mod book;
pub(crate) mod contest;
mod control;
pub(crate) mod entry;
mod environments;
pub(crate) mod game_problem;
mod games;
pub(crate) mod guide;
pub(crate) mod listed;
pub(crate) mod problem;
mod simulated;
mod stepped;

use std::sync::Arc;

use crate::base::names;
use crate::eval::outside::Choose;
use crate::learn::entry::LearnerEntry;
use crate::learn::{
    double_q, dyna_q, expected_sarsa, gradient_bandit, linear, monte_carlo, neural, ntuple,
    prediction, prioritized_sweeping, q_learning, sarsa,
};
use crate::search::evaluation_function::EvaluationFunction;
use entry::Entry;

pub(crate) fn built_in_learners() -> Vec<LearnerEntry> {
    vec![
        q_learning::entry(),
        sarsa::entry(),
        expected_sarsa::entry(),
        double_q::entry(),
        prioritized_sweeping::entry(),
        dyna_q::entry(),
        monte_carlo::entry(),
        ntuple::entry(),
        gradient_bandit::entry(),
        prediction::td_entry(),
        prediction::monte_carlo_entry(),
        linear::sarsa_entry(),
        linear::prediction_entry(),
        neural::reinforce::entry(),
        neural::dqn::entry(),
        neural::ppo::entry(),
    ]
}

/// What is built in, and what the caller has added.
#[derive(Clone)]
pub(crate) struct Registry {
    pub environments: Vec<Arc<Entry>>,
    pub learners: Vec<Arc<LearnerEntry>>,
    /// The caller's own, the latest first. The built-in ones are in [`agents`].
    pub agents: Vec<(String, Choose)>,
    pub evaluation_functions: Vec<(String, EvaluationFunction)>,
}

impl Registry {
    pub fn built_in() -> Self {
        Self {
            environments: environments::all().into_iter().map(Arc::new).collect(),
            learners: built_in_learners().into_iter().map(Arc::new).collect(),
            agents: Vec::new(),
            evaluation_functions: Vec::new(),
        }
    }

    pub fn learner(&self, name: &str) -> Option<&LearnerEntry> {
        self.learners.iter().map(|entry| &**entry).find(|entry| names::same(entry.name, name))
    }

    pub fn environment_names(&self) -> Vec<&'static str> {
        self.environments.iter().map(|entry| entry.name).collect()
    }
}
