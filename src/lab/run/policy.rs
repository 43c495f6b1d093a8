//! policy.safetensors: the learned arrays, what they were learned on, and a checksum.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use safetensors::SafeTensors;
use safetensors::tensor::{Metadata, TensorInfo};
use serde::{Deserialize, Serialize};

use super::{POLICY_FILE, runs_near};
use crate::base::error::{Error, Place, Result};
use crate::base::files;
use crate::base::settings::{Layer, Settings};
use crate::base::text::Text;
use crate::lab::config::{read_learner_kind, to_toml};
use crate::lab::environment::Environment;
use crate::lab::plan::Experiment;
use crate::learn::Kind;
use crate::learn::schedule::Counts;
use crate::learn::tensor::{Tensor, Tensors};

const FORMAT_VERSION: u32 = 1;
/// The one metadata key. With several, their order and so the file's bytes would vary.
const METADATA_KEY: &str = "icelab";

#[derive(Serialize, Deserialize)]
struct Header {
    format_version: u32,
    rules_version: u32,
    /// See [`Environment::policy_signature`].
    env: toml::Table,
    /// TOML: the seed and `[learner]`.
    settings: String,
    episodes: u64,
    steps: u64,
    /// How many trained it: 0 if it was imported. Only a run on 1 can be repeated.
    threads: usize,
    checksum: u32,
}

impl Header {
    /// CRC-32C of this header with a checksum of 0, then of each array's name and bytes.
    fn checksum_with(&self, tensors: &Tensors) -> u32 {
        let header =
            Self { checksum: 0, env: self.env.clone(), settings: self.settings.clone(), ..*self }
                .to_json();
        let arrays = tensors.0.iter().flat_map(|(name, tensor)| [name.as_bytes(), tensor.bytes()]);
        arrays.fold(crc32c::crc32c(header.as_bytes()), crc32c::crc32c_append)
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a header is plain data")
    }
}

pub(in crate::lab) fn save(
    folder: &Path,
    experiment: &Experiment<'_>,
    done: Counts,
    threads: usize,
) -> Result<()> {
    let path = folder.join(POLICY_FILE);
    let tensors = experiment.trainer.save();
    let mut settings = experiment.resolved.clone();
    settings.retain(|key, _| key == "seed" || key == "learner");
    let mut header = Header {
        format_version: FORMAT_VERSION,
        rules_version: experiment.environment.entry.rules_version,
        env: experiment.environment.policy_signature(),
        settings: to_toml(&settings),
        episodes: done.episodes,
        steps: done.steps,
        threads,
        checksum: 0,
    };
    header.checksum = header.checksum_with(&tensors);

    // The crate's own writers either copy every array or do not sync, so it only lays out the index.
    let mut end = 0;
    let infos = tensors.0.iter().map(|(name, tensor)| {
        let start = end;
        end += tensor.bytes().len();
        (
            name.clone(),
            TensorInfo {
                dtype: tensor.dtype,
                shape: tensor.shape.clone(),
                data_offsets: (start, end),
            },
        )
    });
    let metadata = HashMap::from([(METADATA_KEY.to_owned(), header.to_json())]);
    let index = Metadata::new(Some(metadata), infos.collect())
        .map_err(|error| Error::writing(&path, error))?;
    let mut index = serde_json::to_vec(&index).map_err(|error| Error::writing(&path, error))?;
    index.resize(index.len().next_multiple_of(8), b' ');
    let length = (index.len() as u64).to_le_bytes();
    let parts: Vec<&[u8]> =
        [&length[..], &index].into_iter().chain(tensors.0.values().map(Tensor::bytes)).collect();
    files::write_whole(&path, &parts)
}

/// A policy as read from a run, not yet bound to an environment.
pub(crate) struct SavedPolicy {
    pub folder: PathBuf,
    pub path: PathBuf,
    pub kind: &'static Kind,
    pub learner: Settings,
    pub resolved_learner: toml::Table,
    pub seed: u64,
    pub tensors: Tensors,
    rules_version: u32,
    env: toml::Table,
}

impl SavedPolicy {
    /// From a run's folder, or from a policy file itself.
    pub fn read(source: &Path) -> Result<Self> {
        let (folder, path) = match source.parent().filter(|_| source.is_file()) {
            Some(folder) => (folder, source.to_owned()),
            None => (source, source.join(POLICY_FILE)),
        };
        if !path.is_file() {
            return Err(Error::input(format!(
                "{} is not a finished run: it has no {POLICY_FILE}",
                folder.display()
            ))
            .fix(runs_near(folder)));
        }
        let bytes = fs::read(&path).map_err(|error| Error::reading(&path, &error))?;
        let (header, tensors) =
            decode(&bytes).map_err(|error| error.at(Place::whole(path.display())))?;
        let resolved = header.settings.parse::<toml::Table>().ok();
        let resolved_learner = resolved.and_then(|all| all.get("learner")?.as_table().cloned());
        let mut settings =
            Settings::parse(&Text::new(path.display(), header.settings), Layer::File, folder)?;
        let mut learner = settings.table("learner")?;
        Ok(Self {
            kind: read_learner_kind(&mut learner)?,
            seed: settings.count("seed", 0, 0..=u64::MAX)?,
            folder: folder.to_owned(),
            path,
            learner,
            resolved_learner: resolved_learner.unwrap_or_default(),
            tensors,
            rules_version: header.rules_version,
            env: header.env,
        })
    }

    /// Refuses an environment in which this policy's states or actions would mean something else.
    pub(in crate::lab) fn check_fit(&self, environment: &Environment<'_>) -> Result<()> {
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

fn decode(bytes: &[u8]) -> Result<(Header, Tensors)> {
    #[derive(Deserialize)]
    struct Version {
        format_version: u32,
    }
    let damaged = |why: &dyn std::fmt::Display| {
        Error::input(format!("this policy file is damaged or cut short ({why})"))
            .fix("copy it again, or train the run again from its config.toml")
    };
    let (_, index) = SafeTensors::read_metadata(bytes).map_err(|error| damaged(&error))?;
    let json = index.metadata().as_ref().and_then(|metadata| metadata.get(METADATA_KEY));
    let json = json.ok_or_else(|| {
        Error::input("this file was not written by icelab")
            .fix("give a folder that `icelab train` made")
    })?;
    let Version { format_version } = serde_json::from_str(json).map_err(|error| damaged(&error))?;
    if format_version > FORMAT_VERSION {
        let cause = format!(
            "this policy has format version {format_version}, and this icelab reads up to {FORMAT_VERSION}"
        );
        return Err(Error::input(cause).fix("upgrade icelab"));
    }
    let header: Header = serde_json::from_str(json).map_err(|error| damaged(&error))?;
    let arrays = SafeTensors::deserialize(bytes).map_err(|error| damaged(&error))?;
    let tensors = arrays.iter().fold(Tensors::default(), |tensors, (name, array)| {
        tensors.with(name, Tensor::from_bytes(array.dtype(), array.shape(), array.data().to_vec()))
    });
    if header.checksum != header.checksum_with(&tensors) {
        return Err(damaged(&"its checksum is wrong"));
    }
    Ok((header, tensors))
}
