//! The keys that every learner with a network has.

use super::mlp::{Activation, Architecture, Inputs, Mlp, Optimizer, Rule};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::seed::{Rng, Stream};
use crate::base::settings::{Key, Settings};
use crate::learn::entry::LearnerEntry;
use crate::policy::task::Task;

pub(super) const HIDDEN: Key =
    Key::new("hidden", "the units of each hidden layer, such as [64, 64]; [] for a linear model");
pub(super) const ACTIVATION: Key = Key::new("activation", "tanh or relu");
pub(super) const OPTIMIZER: Key = Key::new("optimizer", "adam or sgd");
pub(super) const MAX_GRAD_NORM: Key =
    Key::new("max_grad_norm", "a network's gradient is clipped to this norm; 0 for no clipping");
pub(super) const REWARD_SCALE: Key =
    Key::new("reward_scale", "what rewards are multiplied by for learning, to keep values small");

/// No count of rows or units is beyond this, so that no product of two overflows.
pub(super) const MAX_COUNT: u64 = i32::MAX as u64;

pub(super) struct Design {
    architecture: Architecture,
    rule: Rule,
    max_grad_norm: f64,
    pub reward_scale: f64,
    rng: Rng,
    max_memory_mb: u64,
}

impl Design {
    pub fn read(settings: &mut Settings, task: &Task) -> Result<Self> {
        let expected = "a list of layer sizes, such as [64, 64]";
        let hidden: Vec<u32> = settings.array(HIDDEN.name, expected)?.unwrap_or(vec![64, 64]);
        if hidden.contains(&0) {
            return Err(settings
                .error(HIDDEN.name, "cannot have a layer of 0 units")
                .fix("leave that layer out; [] is a linear model"));
        }
        settings.record(HIDDEN.name, hidden.clone());
        let activations = [("tanh", Activation::Tanh), ("relu", Activation::Relu)];
        Ok(Self {
            architecture: Architecture {
                inputs: Inputs::of(task.space()),
                hidden: hidden.into_iter().map(|units| units as usize).collect(),
                activation: settings.choice(ACTIVATION.name, &activations)?,
            },
            rule: settings.choice(OPTIMIZER.name, &[("adam", Rule::Adam), ("sgd", Rule::Sgd)])?,
            max_grad_norm: settings.number(MAX_GRAD_NORM.name, 0.5, 0.0..=1e9)?,
            reward_scale: settings.number(REWARD_SCALE.name, 1.0, 1e-9..=1e9)?,
            rng: Stream::InitialValues.rng(task.seed()),
            max_memory_mb: task.max_memory_mb,
        })
    }

    /// Refuses two networks, trained on batches of `rows`, that would not fit beside the learner's
    /// experience. Each size comes with the key that sets it.
    pub fn check_memory(
        &self,
        settings: &Settings,
        outputs: usize,
        (rows, rows_key): (usize, &str),
        (experience_bytes, experience_key): (f64, &str),
    ) -> Result<()> {
        let network_bytes = 2.0 * self.architecture.bytes(outputs, 0);
        let batch_bytes = 2.0 * self.architecture.bytes(outputs, rows) - network_bytes;
        // A checkpoint makes a copy of both.
        let megabytes = (2.0 * (network_bytes + experience_bytes) + batch_bytes) / 1_048_576.0;
        if megabytes <= self.max_memory_mb as f64 {
            return Ok(());
        }
        let key = if network_bytes >= batch_bytes.max(experience_bytes) {
            HIDDEN.name
        } else if batch_bytes >= experience_bytes {
            rows_key
        } else {
            experience_key
        };
        let limit = self.max_memory_mb;
        let cause =
            format!("the learner would take {megabytes:.0} MB, over its limit of {limit} MB");
        Err(Error::new(ErrorKind::Input, cause)
            .fix(format!("lower `learner.{key}`, or raise `learner.max_memory_mb`"))
            .at(settings.place(key))
            .for_want_of_memory())
    }

    /// An untrained network, and its optimizer, whose learning rate `key` sets.
    pub fn network(&mut self, outputs: usize, key: &'static str) -> (Mlp, Optimizer) {
        let network = Mlp::new(&self.architecture, outputs, &mut self.rng);
        let optimizer = Optimizer::new(&network, self.rule, self.max_grad_norm, key);
        (network, optimizer)
    }
}

/// What the lab must know of any learner with a network.
pub(super) fn with_network(entry: LearnerEntry) -> LearnerEntry {
    LearnerEntry { has_table: true, meaning: &["hidden", "activation", "reward_scale"], ..entry }
}

pub(super) fn read_size(settings: &mut Settings, key: &str, default: u64) -> Result<usize> {
    Ok(settings.count(key, default, 1..=MAX_COUNT)? as usize)
}
