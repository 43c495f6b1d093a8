//! An environment as configs name it.

use super::any_problem::AnyProblem;
use super::contest;
use super::guide::Guide;
use crate::base::error::Result;
use crate::base::settings::{Key, Settings, is_among};
use crate::env::palette::Palette;
use crate::env::reward;

type Build = dyn Fn(&mut Settings) -> Result<AnyProblem> + Send + Sync;

/// An environment's name, its keys, and how to build it from them.
pub struct Entry {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) keys: &'static [Key],
    pub(crate) build: Box<Build>,
    pub(crate) rules_version: u32,
    /// Keys that may differ between where a policy was trained and where it plays.
    pub(crate) policy_ignores: &'static [&'static str],
    /// The key under which results show `name`, the name of data that was written out.
    pub(crate) name_shown_as: &'static str,
    pub(crate) is_game: bool,
    /// Whether its key `seed` is by default the seed of the run.
    pub(crate) draws_from_run_seed: bool,
    pub(crate) guide: Guide,
    /// Where its map can be drawn in an editor.
    #[cfg_attr(not(feature = "browser"), allow(dead_code))]
    pub(crate) palette: Option<&'static Palette>,
    /// Those of its own keys that shape the rewards, each with its usual value, given its resolved settings.
    pub(super) own_rewards: fn(&toml::Table) -> Vec<(&'static str, f64)>,
}

impl Entry {
    /// `build` reads `keys` from the settings. The lab itself reads `kind` and `max_steps`, and
    /// `step_reward` unless it is among `keys`.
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
            is_game: false,
            draws_from_run_seed: false,
            guide: Guide::new("greedy", &[], about),
            palette: None,
            own_rewards: |_| Vec::new(),
        }
    }

    /// As [`new`](Self::new), for a `build` that gives a [`GameProblem`](crate::GameProblem).
    pub fn game(
        name: &'static str,
        about: &'static str,
        keys: &'static [Key],
        build: impl Fn(&mut Settings) -> Result<AnyProblem> + Send + Sync + 'static,
    ) -> Self {
        Self {
            is_game: true,
            guide: Guide::new("mcts", &[], about),
            ..Self::new(name, about, keys, build)
        }
    }

    /// Raise this from 1 when a change of rules or keys makes older policies meaningless. They
    /// are then refused.
    #[must_use]
    pub fn rules_version(self, rules_version: u32) -> Self {
        Self { rules_version, ..self }
    }

    /// Lets a policy play where these keys differ from its training, because states and actions
    /// keep their meaning. Any other difference but `max_steps` and the lab's `step_reward` is refused.
    #[must_use]
    pub fn policy_ignores(self, policy_ignores: &'static [&'static str]) -> Self {
        Self { policy_ignores, ..self }
    }

    pub(super) fn guided(self, guide: Guide) -> Self {
        Self { guide, ..self }
    }

    pub(crate) fn players(&self) -> usize {
        1 + usize::from(self.is_game)
    }

    /// A strong agent that keeps nobody waiting.
    pub(crate) fn expert(&self) -> String {
        format!("{}{}", self.guide.expert, if self.is_game { ":ms=500" } else { "" })
    }

    pub(crate) fn leaves_step_reward_to_lab(&self) -> bool {
        !self.is_game && !is_among(reward::STEP.name, self.keys)
    }

    /// The keys that shape the rewards, each with its usual value under `resolved` settings.
    pub(crate) fn usual_rewards(&self, resolved: &toml::Table) -> Vec<(&'static str, f64)> {
        let mut rewards = (self.own_rewards)(resolved);
        rewards.extend(self.leaves_step_reward_to_lab().then_some((reward::STEP.name, 0.0)));
        rewards
    }

    /// Those of them that the settings change.
    pub(crate) fn shaped_rewards(&self, resolved: &toml::Table) -> Vec<(&'static str, f64)> {
        let mut rewards = self.usual_rewards(resolved);
        let given = |key: &str| resolved.get(key).and_then(toml::Value::as_float);
        rewards.retain(|&(key, usual)| given(key).is_some_and(|given| given != usual));
        rewards
    }

    pub(crate) fn all_keys(&self) -> Vec<Key> {
        let kind = Key::new("kind", "which environment");
        let limit = Key::new("max_steps", "the step limit of an episode");
        [
            &[kind][..],
            self.keys,
            if self.is_game { contest::KEYS } else { std::slice::from_ref(&limit) },
            if self.leaves_step_reward_to_lab() { &[reward::STEP] } else { &[] },
        ]
        .concat()
    }

    /// Whether a key gives a policy's states and actions their meaning.
    pub(crate) fn matters_to_policy(&self, key: &str) -> bool {
        let says_where_to_begin = self.is_game && is_among(key, contest::KEYS);
        !(says_where_to_begin
            || ["name", "max_steps"].contains(&key)
            || key == reward::STEP.name && self.leaves_step_reward_to_lab()
            || self.policy_ignores.contains(&key))
    }
}
