//! policy.safetensors: the learned arrays, and what they were learned on.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::misplaced::{is_archive, no_policy_in};
use super::sweep::best_trial_or;
use super::{POLICY_FILE, archive};
use crate::base::error::{Error, Result};
use crate::base::settings::{Layer, Settings};
use crate::base::text::Text;
use crate::lab::config::{read_learner_kind, to_toml};
use crate::lab::environment::Environment;
use crate::lab::plan::Experiment;
use crate::learn::schedule::Counts;
use crate::learn::tensor::Tensors;
use crate::learn::{Kind, MEMORY_KEY};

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
}

#[derive(Serialize, Deserialize)]
struct Header {
    rules_version: u32,
    /// See [`Environment::policy_signature`].
    env: toml::Table,
    /// TOML: the seed and `[learner]`.
    settings: String,
    #[serde(flatten)]
    provenance: Provenance,
}

pub(crate) fn save(
    folder: &Path,
    experiment: &Experiment<'_>,
    provenance: Provenance,
    tensors: &Tensors,
) -> Result<()> {
    let mut settings = experiment.identity();
    settings.retain(|key, _| key == "seed" || key == "learner");
    let header = Header {
        rules_version: experiment.environment.entry.rules_version,
        env: experiment.environment.policy_signature(),
        settings: to_toml(&settings),
        provenance,
    };
    archive::write(&folder.join(POLICY_FILE), &header, tensors)
}

/// A policy as read from a run, not yet bound to an environment.
pub(crate) struct SavedPolicy {
    pub folder: PathBuf,
    pub path: PathBuf,
    pub kind: &'static Kind,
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
        let (folder, path) = match source.parent().filter(|_| source.is_file()) {
            Some(folder) => (folder, source.clone()),
            None => (&*source, source.join(POLICY_FILE)),
        };
        if !path.is_file() || is_archive(&path) {
            return Err(no_policy_in(&source));
        }
        let (header, tensors): (Header, _) = archive::read(&path)?;
        let resolved = header.settings.parse::<toml::Table>().ok();
        let resolved_learner = resolved.and_then(|all| all.get("learner")?.as_table().cloned());
        let mut settings =
            Settings::parse(&Text::new(path.display(), header.settings), Layer::File, folder)?;
        let mut learner = settings.table("learner")?;
        // A policy that exists may be played, whatever room it takes.
        learner.fill(&Settings::defaults(&format!("{MEMORY_KEY} = {}", 1 << 24))?);
        Ok(Self {
            kind: read_learner_kind(&mut learner)?,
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
    pub(crate) fn check_fit(&self, environment: &Environment<'_>) -> Result<()> {
        let wanted = environment.policy_signature();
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
            Some(key) => format!("`{key}` = {}, not {}", show(&self.env, key), show(&wanted, key)),
            None if self.rules_version != environment.entry.rules_version => {
                format!(
                    "version {} of the rules, not {}",
                    self.rules_version, environment.entry.rules_version
                )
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
