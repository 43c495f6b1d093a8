//! A learner as configs name it.

use super::aids::TARGET_KEY;
use super::hyperparameters::{self, Hyperparameters, MEMORY_KEY};
use super::learner::{AnyLearner, Learner, Paired};
use super::schedule::Horizon;
use crate::base::error::Result;
use crate::base::settings::{Key, Settings, is_among};
use crate::policy::q_table::QTable;
use crate::policy::sample_counts::SampleCounts;
use crate::policy::task::Task;

/// Learners that need the same of an environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// A Q-table, which needs keys.
    Tabular,
    /// An n-tuple network, which needs cells.
    Ntuple,
    /// A policy of the learner's own, which needs observations.
    OwnPolicy,
}

type Build = dyn Fn(&mut Settings, &Task) -> Result<Box<dyn AnyLearner>> + Send + Sync;

/// A learner's name, its keys, and how to build it from them: see [`Lab::with_learner`](crate::Lab::with_learner).
pub struct LearnerEntry {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    /// Those beyond what the lab reads for it.
    pub(crate) keys: &'static [Key],
    pub(crate) family: Family,
    /// `None` for the n-tuple learner, which is built for each environment.
    pub(crate) build: Option<Box<Build>>,
    /// TOML for `[learner]`, which wins over the environment's defaults.
    pub(crate) defaults: &'static str,
    /// The keys that give saved values their meaning, which a warm start must keep.
    pub(crate) meaning: &'static [&'static str],
    /// Whether the lab reads `init` and `max_memory_mb` for it.
    pub(crate) has_table: bool,
    /// Whether its own policy is a table, which needs keys beside observations.
    pub(crate) needs_keys: bool,
    /// Whether `alpha` may be 1/n.
    pub(crate) can_average: bool,
    pub(crate) largest_alpha: f64,
    /// Whether its keys may ask the lab for [`Aids`](super::aids::Aids).
    pub(crate) is_lent_aids: bool,
    /// Its own columns of curve.csv.
    pub(crate) logs: &'static [&'static str],
    pub(super) unused: &'static [&'static str],
}

impl LearnerEntry {
    /// A learner of a Q-table, which the lab makes and saves. `build` reads `keys` from `[learner]`. The lab
    /// itself reads `alpha`, `gamma`, `init` and `[exploration]`.
    pub fn tabular<L: Learner<Policy = QTable>>(
        name: &'static str,
        about: &'static str,
        keys: &'static [Key],
        build: impl Fn(&mut Settings) -> Result<L> + Send + Sync + 'static,
    ) -> Self {
        let build_both = move |settings: &mut Settings, task: &Task| {
            let learner = build(settings)?;
            let mut q = QTable::new(task)?;
            q.count_beside(learner.bytes_per_value()[0]);
            q.counts = SampleCounts::read(settings);
            if q.counts.is_counting() {
                q.count_beside(3 * size_of::<f64>() as u64);
            }
            Ok((learner, q))
        };
        let entry = Self::new(name, about, keys, build_both);
        Self { family: Family::Tabular, has_table: true, can_average: true, ..entry }
    }

    /// A learner with a [`Policy`](crate::Policy) of its own, for every environment that gives observations.
    /// `build` reads `keys` from `[learner]`, and makes the learner and its untrained policy. The lab itself
    /// reads `alpha`, `gamma` and `[exploration]`.
    pub fn new<L: Learner>(
        name: &'static str,
        about: &'static str,
        keys: &'static [Key],
        build: impl Fn(&mut Settings, &Task) -> Result<(L, L::Policy)> + Send + Sync + 'static,
    ) -> Self {
        let build = move |settings: &mut Settings, task: &Task| {
            let (learner, policy) = build(settings, task)?;
            settings.check_reading(keys, hyperparameters::KEYS)?;
            Ok(Box::new(Paired { learner, policy }) as Box<dyn AnyLearner>)
        };
        Self {
            build: Some(Box::new(build)),
            ..Self::of_family(Family::OwnPolicy, name, about, keys)
        }
    }

    pub(super) fn of_family(
        family: Family,
        name: &'static str,
        about: &'static str,
        keys: &'static [Key],
    ) -> Self {
        Self {
            name,
            about,
            keys,
            family,
            build: None,
            defaults: "",
            meaning: &[],
            has_table: family != Family::OwnPolicy,
            needs_keys: false,
            can_average: false,
            largest_alpha: 1.0,
            is_lent_aids: false,
            logs: &[],
            unused: &[],
        }
    }

    /// Says which of `"alpha"`, `"gamma"` and `"exploration"` it does not take from its
    /// [`Episode`](crate::Episode). The lab then neither reads nor logs those, and its own keys may have
    /// their names. Without `gamma` it cannot play both sides of a game.
    #[must_use]
    pub fn without(self, unused: &'static [&'static str]) -> Self {
        Self { unused, ..self }
    }

    /// TOML for `[learner]`, such as `"alpha = 0.01"`. It wins over the environment's defaults.
    #[must_use]
    pub fn defaults(self, defaults: &'static str) -> Self {
        Self { defaults, ..self }
    }

    /// Gives curve.csv these columns, for [`Episode::log`](crate::Episode::log).
    #[must_use]
    pub fn logs(self, logs: &'static [&'static str]) -> Self {
        Self { logs, ..self }
    }

    /// Whether the lab reads one of its usual keys, or `[exploration]`, for this learner.
    pub(crate) fn takes(&self, key: &str) -> bool {
        match key {
            MEMORY_KEY => self.has_table,
            "init" => self.has_table && !self.unused.contains(&key),
            "alpha" | "gamma" | "exploration" => !self.unused.contains(&key),
            _ => true,
        }
    }

    /// Whether it learns the values of a given policy, and improves none.
    pub(crate) fn predicts(&self) -> bool {
        self.is_lent_aids && is_among(TARGET_KEY, self.keys)
    }

    pub(crate) fn all_keys(&self) -> Vec<Key> {
        let usual = hyperparameters::KEYS.iter().filter(|key| self.takes(key.name));
        usual.filter(|key| !is_among(key.name, self.keys)).chain(self.keys).copied().collect()
    }

    pub(crate) fn read_hyperparameters(
        &self,
        settings: &mut Settings,
        seed: u64,
        horizon: Horizon,
    ) -> Result<Hyperparameters> {
        Hyperparameters::read_those(settings, &|key| self.takes(key), seed, horizon)
    }
}
