//! What a learner is told of an environment before it begins.

use super::initial::Initial;
use crate::env::any::{AnyEnv, KeyFormat};
use crate::env::observed::Space;

/// The sizes that a policy must fit, and the run's seed.
#[derive(Clone)]
pub struct Task {
    pub(crate) action_count: usize,
    pub(crate) space: Space,
    pub(crate) key_format: Option<KeyFormat>,
    pub(crate) seed: u64,
    /// What a Q-table begins with.
    pub(crate) initial: Initial,
    /// The most that a Q-table may come to take.
    pub(crate) max_memory_mb: u64,
}

impl Task {
    pub(crate) fn new(env: &dyn AnyEnv, seed: u64, initial: Initial, max_memory_mb: u64) -> Self {
        Self {
            action_count: env.action_count(),
            space: env.space(),
            key_format: env.key_format(),
            seed,
            initial,
            max_memory_mb,
        }
    }

    /// How many actions there are, legal or not.
    pub fn action_count(&self) -> usize {
        self.action_count
    }

    /// How many numbers [`State::features`](crate::State::features) gives.
    pub fn feature_count(&self) -> usize {
        self.space.highest.len()
    }

    /// Their shape and their bounds.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The run's seed, for first weights.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}
