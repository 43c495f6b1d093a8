//! The catalog turns an environment's name into its types, once, at the edge.

mod built_in;
pub(crate) mod problem;

pub(super) use built_in::built_in;

use crate::base::error::Result;
use crate::base::settings::{Key, Settings};
use problem::AnyProblem;

type Build = dyn Fn(&mut Settings) -> Result<AnyProblem> + Send + Sync;

/// An environment's name, its keys, and how to build it from them.
pub struct Entry {
    pub(super) name: &'static str,
    pub(super) about: &'static str,
    pub(super) keys: &'static [Key],
    pub(super) build: Box<Build>,
    pub(super) rules_version: u32,
    /// Keys that may differ between where a policy was trained and where it plays.
    pub(super) policy_ignores: &'static [&'static str],
    /// The key under which results show `name`, the name of data that was written out.
    pub(super) name_shown_as: &'static str,
}

impl Entry {
    /// `build` reads `keys` from the settings. The lab itself reads `kind` and `max_steps`.
    pub fn new(
        name: &'static str,
        about: &'static str,
        keys: &'static [Key],
        build: impl Fn(&mut Settings) -> Result<AnyProblem> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            about,
            keys,
            build: Box::new(build),
            rules_version: 1,
            policy_ignores: &[],
            name_shown_as: "name",
        }
    }

    /// Raise this from 1 when a change of rules or keys makes older policies meaningless. They
    /// are then refused.
    #[must_use]
    pub fn rules_version(self, rules_version: u32) -> Self {
        Self { rules_version, ..self }
    }

    /// Lets a policy play where these keys differ from its training, because states and actions
    /// keep their meaning. Any other difference but `max_steps` is refused.
    #[must_use]
    pub fn policy_ignores(self, policy_ignores: &'static [&'static str]) -> Self {
        Self { policy_ignores, ..self }
    }

    pub(super) fn all_keys(&self) -> Vec<Key> {
        let kind = Key::new("kind", "which environment");
        let limit = Key::new("max_steps", "the step limit of an episode");
        [&[kind], self.keys, &[limit]].concat()
    }
}
