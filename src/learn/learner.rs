//! What a learner is, and the one form in which the lab holds any.

use std::any::Any;
use std::sync::Arc;

use super::episode::{Episode, Rates};
use super::update_rule::UpdateRule;
use super::{diagnostics, parallel_envs};
use crate::base::error::{Error, Result};
use crate::policy::agent::{Agent, Strategy};
use crate::policy::learned::Policy;
use crate::policy::q_table::QTable;
use crate::policy::tabulated;
use crate::policy::tensor::Tensors;

/// An algorithm that improves a policy from experience. It knows no environment, and so trains on all
/// that suit its policy.
///
/// [`Training`](crate::Training) runs one in memory. A [`LearnerEntry`](crate::LearnerEntry) gives it
/// configs, run folders, sweeps and comparisons.
pub trait Learner: Send + Sync + 'static {
    /// What it learns: a [`QTable`], or a [`Policy`] of its own.
    type Policy: Policy;

    /// Plays an episode until it is terminated or truncated, and learns from it.
    fn learn_episode(&mut self, policy: &mut Self::Policy, episode: &mut Episode<'_>)
    -> Result<()>;

    /// What it keeps from one episode to the next beside the policy, for a checkpoint.
    fn save(&self) -> Result<Tensors> {
        Ok(Tensors::default())
    }

    /// Takes back what [`save`](Self::save) gave. The policy has been loaded by then.
    fn load(&mut self, _policy: &mut Self::Policy, _tensors: &Tensors) -> Result<()> {
        Ok(())
    }

    /// The bytes that it keeps beside each Q-value, and those that it may reserve as it goes.
    #[doc(hidden)]
    fn bytes_per_value(&self) -> [u64; 2] {
        [0, 0]
    }

    /// What its updates are made of.
    #[doc(hidden)]
    fn update_rule(&self) -> UpdateRule {
        UpdateRule::Unknown
    }
}

impl<P: Policy> Learner for Box<dyn Learner<Policy = P>> {
    type Policy = P;

    fn learn_episode(&mut self, policy: &mut P, episode: &mut Episode<'_>) -> Result<()> {
        (**self).learn_episode(policy, episode)
    }

    fn save(&self) -> Result<Tensors> {
        (**self).save()
    }

    fn load(&mut self, policy: &mut P, tensors: &Tensors) -> Result<()> {
        (**self).load(policy, tensors)
    }

    fn bytes_per_value(&self) -> [u64; 2] {
        (**self).bytes_per_value()
    }

    fn update_rule(&self) -> UpdateRule {
        (**self).update_rule()
    }
}

/// What a learner has learned, apart from the learner.
pub(crate) enum Learned {
    Policy {
        policy: Arc<dyn Policy>,
        gamma: f64,
    },
    /// A `Box<dyn ActionValues<R>>`, for the rules that it was made for.
    ActionValues(Box<dyn Any>),
}

/// A learner together with its policy. As a strategy it plays that policy, without exploration.
pub(crate) trait AnyLearner: Strategy {
    fn learn_episode(&mut self, episode: &mut Episode<'_>) -> Result<()>;

    /// The learning rate that it uses at these rates.
    fn alpha(&self, rates: Rates) -> f64 {
        rates.alpha
    }

    /// A learner for another thread, which shares this one's weights without locks (Hogwild); `None`
    /// if there can be none.
    fn hogwild_worker(&self) -> Option<Box<dyn AnyLearner>> {
        None
    }

    /// `None` if what it learns depends on the rules.
    fn policy(&self) -> Option<&dyn Policy> {
        None
    }

    fn policy_mut(&mut self) -> Option<&mut dyn Policy> {
        None
    }

    fn update_rule(&self) -> UpdateRule {
        UpdateRule::Unknown
    }

    fn save_policy(&self) -> Result<Tensors>;

    /// Takes over what a learner with the same settings saved.
    fn load_policy(&mut self, tensors: &Tensors) -> Result<()>;

    /// What a checkpoint needs beyond the policy.
    fn save_progress(&self) -> Result<Tensors>;

    /// Follows [`load_policy`](Self::load_policy).
    fn load_progress(&mut self, tensors: &Tensors) -> Result<()>;

    /// The most memory that it can come to take, as far as that is known.
    fn most_bytes(&self) -> u64;

    fn into_learned(self: Box<Self>, gamma: f64) -> Learned;
}

/// A checkpoint holds a learner's arrays beside the policy's, a table of the policy, and the logs.
const LEARNER_PREFIX: &str = "learner.";

fn is_taken(name: &str) -> bool {
    name.starts_with(LEARNER_PREFIX)
        || name.starts_with(tabulated::PREFIX)
        || name.starts_with(parallel_envs::PREFIX)
        || name == diagnostics::ARRAY
        || name.ends_with(".csv")
}

fn refuse_names(tensors: Tensors, is_taken: impl Fn(&str) -> bool) -> Result<Tensors> {
    match tensors.0.keys().find(|name| is_taken(name)) {
        Some(name) => Err(Error::input(format!("a run's files already use the name `{name}`"))
            .fix("give that array another name")),
        None => Ok(tensors),
    }
}

pub(super) struct Paired<L: Learner> {
    pub learner: L,
    pub policy: L::Policy,
}

impl<L: Learner> Paired<L> {
    fn table(&self) -> Option<&QTable> {
        (&self.policy as &dyn Any).downcast_ref()
    }
}

impl<L: Learner> Strategy for Paired<L> {
    fn agent(&self) -> Box<dyn Agent + '_> {
        (&self.policy as &dyn Policy).agent()
    }
}

/// Beside a Q-table a learner's arrays have no prefix, as in the first release.
impl<L: Learner> AnyLearner for Paired<L> {
    fn learn_episode(&mut self, episode: &mut Episode<'_>) -> Result<()> {
        self.learner.learn_episode(&mut self.policy, episode)
    }

    fn policy(&self) -> Option<&dyn Policy> {
        Some(&self.policy)
    }

    fn policy_mut(&mut self) -> Option<&mut dyn Policy> {
        Some(&mut self.policy)
    }

    fn update_rule(&self) -> UpdateRule {
        self.learner.update_rule()
    }

    fn save_policy(&self) -> Result<Tensors> {
        refuse_names(self.policy.save()?, is_taken)
    }

    fn load_policy(&mut self, tensors: &Tensors) -> Result<()> {
        if self.table().is_some() {
            return self.policy.load(tensors);
        }
        self.policy.load(&tensors.renamed(&|name| (!is_taken(name)).then(|| name.to_owned())))
    }

    fn save_progress(&self) -> Result<Tensors> {
        let tensors = self.learner.save()?;
        if self.table().is_some() {
            return refuse_names(tensors, |name| is_taken(name) || QTable::ARRAYS.contains(&name));
        }
        Ok(tensors.renamed(&|name| Some(format!("{LEARNER_PREFIX}{name}"))))
    }

    fn load_progress(&mut self, tensors: &Tensors) -> Result<()> {
        if self.table().is_some() {
            return self.learner.load(&mut self.policy, tensors);
        }
        let own = tensors.renamed(&|name| name.strip_prefix(LEARNER_PREFIX).map(str::to_owned));
        self.learner.load(&mut self.policy, &own)
    }

    fn most_bytes(&self) -> u64 {
        self.table().map_or(0, |q| q.most_bytes(self.learner.bytes_per_value()[1]))
    }

    fn into_learned(self: Box<Self>, gamma: f64) -> Learned {
        Learned::Policy { policy: Arc::new(self.policy), gamma }
    }
}
