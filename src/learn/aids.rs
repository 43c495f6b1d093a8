//! What a run lends to each of its episodes, for the learners and the ways to explore that need it.

use std::sync::Arc;

use super::diagnostics::Diagnostics;
use super::parallel_envs::ParallelEnvs;
use super::ucb::Ucb;
use crate::env::rules::Action;
use crate::policy::agent::Strategy;

/// The keys of `[learner]` that decide what the lab lends.
pub(crate) const TARGET_KEY: &str = "policy";
pub(crate) const BEHAVIOUR_KEY: &str = "behaviour";
pub(crate) const SAMPLING_KEY: &str = "importance_sampling";
pub(crate) const EXPLORING_STARTS_KEY: &str = "exploring_starts";

#[derive(Default)]
pub(crate) struct Aids {
    pub ucb: Option<Ucb>,
    /// The policy whose values are predicted.
    pub target: Option<Arc<dyn Strategy>>,
    /// The one that is followed meanwhile, if that is another.
    pub behaviour: Option<Arc<dyn Strategy>>,
    /// For exploring starts, the features of every state.
    pub starts: Arc<[Vec<f64>]>,
    pub parallel: ParallelEnvs,
    pub diagnostics: Diagnostics,
}

/// Is told of each step of training. No learner can ask it anything.
pub(crate) trait StepObserver: Send {
    /// `key` is that of the state in which `action` is about to be taken.
    fn observe(&mut self, key: &[u64], action: Action);
}
