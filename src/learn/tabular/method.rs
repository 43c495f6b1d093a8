//! What a tabular learner is: an update rule with its loop, and a name for configs.

use super::episode::Episode;
use super::q_table::QTable;
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use crate::learn::tensor::Tensors;
use crate::learn::{Family, Kind, Rates};

/// It knows no environment, and so is compiled once for all of them.
pub(super) trait Method: Send + Sync + 'static {
    fn learn_episode(
        &mut self,
        q: &mut QTable,
        episode: &mut dyn Episode,
        rates: Rates,
        rng: &mut Rng,
    ) -> Result<()>;

    /// What it keeps beside each Q-value.
    fn bytes_per_value(&self) -> usize {
        0
    }

    /// What it may also come to keep for each Q-value, and reserves as it goes.
    fn likely_extra_bytes(&self) -> u64 {
        0
    }

    /// What a checkpoint needs beside the Q-table.
    fn save(&self) -> Tensors {
        Tensors::default()
    }

    fn load(&mut self, _q: &mut QTable, _tensors: &Tensors) -> Result<()> {
        Ok(())
    }
}

type Read = fn(&mut Settings) -> Result<Box<dyn Method>>;

pub(super) struct TabularKind {
    pub kind: Kind,
    /// Makes the learner from its keys.
    pub read: Read,
}

impl TabularKind {
    pub const fn new(
        name: &'static str,
        about: &'static str,
        keys: &'static [Key],
        read: Read,
    ) -> Self {
        let kind = Kind { name, about, family: Family::Tabular, keys, defaults: "", meaning: &[] };
        Self { kind, read }
    }

    /// TOML for `[learner]`, which wins over the environment's defaults.
    pub const fn with_defaults(mut self, defaults: &'static str) -> Self {
        self.kind.defaults = defaults;
        self
    }
}
