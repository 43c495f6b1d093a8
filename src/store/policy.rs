//! policy.safetensors: the learned arrays, and what they were learned on.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::group::best_trial_or;
use super::misplaced::{is_archive, no_policy_in};
use super::{POLICY_FILE, archive};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::settings::{Layer, Settings};
use crate::base::text::Text;
use crate::learn::entry::Family;
use crate::learn::hyperparameters::{MEMORY_KEY, UNLIMITED_MB};
use crate::learn::ntuple;
use crate::learn::schedule::Counts;
use crate::policy::tensor::Tensors;

/// How a policy came about.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Provenance {
    #[serde(flatten)]
    pub done: Counts,
    /// The most threads that trained it: 0 if it was imported. Only a run on 1 can be repeated.
    pub threads: usize,
    /// Whether it was saved in the middle of an episode, at the memory limit.
    pub cut_short: bool,
    /// In a run's best policy, the mean return and the mean steps of its evaluation.
    pub score: Option<[f64; 2]>,
    /// Whether its settings were changed while it trained, so that no config repeats it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steered: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub rules_version: u32,
    /// The settings that give the policy's states and actions their meaning.
    pub env: toml::Table,
    /// TOML: the seed and `[learner]`.
    pub settings: String,
    #[serde(flatten)]
    pub provenance: Provenance,
    /// Whether the arrays are those of a policy of the learner's own, and no Q-table or n-tuple network.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub own_policy: bool,
}

pub(crate) fn save(folder: &Path, header: &Header, tensors: &Tensors) -> Result<()> {
    archive::write(&folder.join(POLICY_FILE), header, tensors)
}

/// A policy as read from a run, not yet bound to an environment.
pub(crate) struct SavedPolicy {
    pub folder: PathBuf,
    pub path: PathBuf,
    /// The learner's name, which this program need not know.
    pub kind: String,
    pub family: Family,
    pub learner: Settings,
    pub resolved_learner: toml::Table,
    pub seed: u64,
    pub provenance: Provenance,
    pub tensors: Tensors,
    rules_version: u32,
    env: toml::Table,
}

impl SavedPolicy {
    /// From a run's folder, a sweep's, or a policy file itself.
    pub fn read(source: &Path) -> Result<Self> {
        let source = best_trial_or(source)?;
        let (folder, path) = match source.parent().filter(|_| files::is_file(&source)) {
            Some(folder) => (folder, source.clone()),
            None => (&*source, source.join(POLICY_FILE)),
        };
        if !files::is_file(&path) || is_archive(&path) {
            return Err(no_policy_in(&source));
        }
        let (header, tensors): (Header, _) = archive::read(&path)?;
        let resolved = header.settings.parse::<toml::Table>().ok();
        let resolved_learner = resolved.and_then(|all| all.get("learner")?.as_table().cloned());
        let mut settings =
            Settings::parse(&Text::new(path.display(), header.settings), Layer::File, folder)?;
        let mut learner = settings.table("learner")?;
        // A policy that exists may be played, whatever room it takes.
        learner.fill(&Settings::defaults(&format!("{MEMORY_KEY} = {UNLIMITED_MB}"))?);
        let kind = learner.text("kind")?.unwrap_or_default();
        let family = match kind.as_str() {
            _ if header.own_policy => Family::OwnPolicy,
            ntuple::NAME => Family::Ntuple,
            _ => Family::Tabular,
        };
        Ok(Self {
            kind,
            family,
            seed: settings.count("seed", 0, 0..=u64::MAX)?,
            folder: folder.to_owned(),
            path,
            learner,
            resolved_learner: resolved_learner.unwrap_or_default(),
            provenance: header.provenance,
            tensors,
            rules_version: header.rules_version,
            env: header.env,
        })
    }

    /// Refuses an environment in which this policy's states or actions would mean something else.
    /// `wanted` and `rules_version` are what a [`Header`] would say of it.
    pub fn check_fit(
        &self,
        environment: &dyn Display,
        wanted: &toml::Table,
        rules_version: u32,
    ) -> Result<()> {
        let show = |table: &toml::Table, key: &str| {
            table.get(key).and_then(toml::Value::as_str).unwrap_or("the default").to_owned()
        };
        let reason = match self
            .env
            .keys()
            .chain(wanted.keys())
            .find(|&key| self.env.get(key) != wanted.get(key))
        {
            Some(key) if show(&self.env, key).starts_with('#') => format!("another `{key}`"),
            Some(key) => format!("`{key}` = {}, not {}", show(&self.env, key), show(wanted, key)),
            None if self.rules_version != rules_version => {
                format!("version {} of the rules, not {}", self.rules_version, rules_version)
            }
            None => return Ok(()),
        };
        Err(Error::input(format!(
            "the policy in {} does not fit {environment}: it was trained with {reason}",
            self.folder.display()
        ))
        .fix("play it in its own environment, or train a run in this one"))
    }
}
