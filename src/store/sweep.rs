//! A sweep's folder: sweep.json, and a run for each trial in SETTING/seed-N.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::checkpoint::first_difference;
use super::outcome::{Outcome, is_finished};
use crate::base::error::{Error, Place, Result};
use crate::eval::objective::Objective;

pub(crate) const MANIFEST_FILE: &str = "sweep.json";
const MAX_FOLDER_NAME: usize = 40;

#[derive(Serialize, Deserialize, PartialEq)]
pub(crate) struct Manifest {
    pub seeds: Vec<u64>,
    pub objective: Objective,
    pub settings: Vec<Described>,
}

#[derive(Serialize, Deserialize, PartialEq)]
pub(crate) struct Described {
    pub name: String,
    pub folder: String,
    /// The swept keys and their values, with a variant's name under `variant`.
    pub values: toml::Table,
    /// TOML: every setting but the seed.
    pub config: String,
}

pub(super) fn trial_name(seed: u64) -> String {
    format!("seed-{seed}")
}

/// A value as people would type it.
pub(crate) fn plain(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The last part of a dotted key.
pub(crate) fn short_name(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}

/// Names some keys and values in few words.
pub(crate) fn label(values: &toml::Table) -> String {
    let part = |(key, value): (&String, &toml::Value)| {
        let short = short_name(key);
        let is_shared = values.keys().filter(|other| short_name(other) == short).count() > 1;
        match short {
            "variant" | "kind" => plain(value),
            _ => format!("{}={}", if is_shared { key } else { short }, plain(value)),
        }
    };
    values.iter().map(part).collect::<Vec<_>>().join(", ")
}

impl Described {
    /// The setting numbered `index`, from 0, as yet without its config.
    pub fn new(index: usize, values: toml::Table) -> Self {
        let name = if values.is_empty() { "base".to_owned() } else { label(&values) };
        let words = name
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
            .filter(|word| !word.is_empty());
        let folder: String = format!("{}-{}", index + 1, words.collect::<Vec<_>>().join("-"))
            .chars()
            .take(MAX_FOLDER_NAME)
            .collect();
        Self {
            name,
            folder: folder.trim_end_matches(['.', '-']).to_owned(),
            values,
            config: String::new(),
        }
    }

    pub fn trial(&self, sweep: &Path, seed: u64) -> PathBuf {
        sweep.join(&self.folder).join(trial_name(seed))
    }
}

impl Manifest {
    pub fn read(sweep: &Path) -> Result<Option<Self>> {
        let path = sweep.join(MANIFEST_FILE);
        let Some(manifest) = super::read_json::<Self>(&path)? else { return Ok(None) };
        let is_plain =
            |folder: &str| Path::new(folder).file_name().is_some_and(|name| name == folder);
        let damage = if !manifest.settings.iter().all(|setting| is_plain(&setting.folder)) {
            "a setting's folder is not a plain name"
        } else if BTreeSet::from_iter(&manifest.seeds).len() < manifest.seeds.len() {
            "a seed is listed twice, so that its trials would count twice"
        } else {
            return Ok(Some(manifest));
        };
        Err(Error::input(damage).fix("copy the sweep again").at(Place::whole(path.display())))
    }

    pub fn write(&self, sweep: &Path) -> Result<()> {
        super::write_json(&sweep.join(MANIFEST_FILE), self)
    }

    /// That of the sweep at `path` or above it, cut down to the setting at `path`; and its folder.
    pub fn around(path: &Path) -> Result<Option<(Self, &Path)>> {
        if let Some(manifest) = Self::read(path)? {
            return Ok(Some((manifest, path)));
        }
        let Some((sweep, name)) = path.parent().zip(path.file_name()) else { return Ok(None) };
        let Some(mut manifest) = Self::read(sweep)? else { return Ok(None) };
        manifest.settings.retain(|setting| *name == *setting.folder);
        Ok((!manifest.settings.is_empty()).then_some((manifest, sweep)))
    }
}

/// Whether `path` is a sweep, or one setting of a sweep.
pub(crate) fn is_sweep(path: &Path) -> bool {
    !matches!(Manifest::around(path), Ok(None))
}

/// Runs that differ only in their seed.
pub(crate) struct Group {
    /// The setting's name; `None` for a run that is not part of a sweep.
    pub name: Option<String>,
    pub values: toml::Table,
    /// The finished trials.
    pub runs: Vec<PathBuf>,
    pub unfinished: usize,
}

impl Group {
    pub fn of_run(run: &Path) -> Self {
        Self { name: None, values: toml::Table::new(), runs: vec![run.to_owned()], unfinished: 0 }
    }

    /// The mean over its runs of their last evaluations' return and steps.
    pub fn last_score(&self) -> Result<[f64; 2]> {
        let mut mean = [0.0; 2];
        for run in &self.runs {
            let score = last_score(run)?;
            mean = [0, 1].map(|part| mean[part] + score[part] / self.runs.len() as f64);
        }
        Ok(mean)
    }

    /// A sweep's settings, of which at least one has a finished trial; or else `path` as one run.
    pub fn all_in(path: &Path) -> Result<Vec<Self>> {
        let Some((manifest, sweep)) = Manifest::around(path)? else {
            return Ok(vec![Self::of_run(path)]);
        };
        let group = |setting: Described| {
            let trials = manifest.seeds.iter().map(|&seed| setting.trial(sweep, seed));
            let runs: Vec<PathBuf> = trials.filter(|trial| is_finished(trial)).collect();
            Self {
                name: Some(setting.name),
                values: setting.values,
                unfinished: manifest.seeds.len() - runs.len(),
                runs,
            }
        };
        let groups: Vec<Self> = manifest.settings.into_iter().map(group).collect();
        if groups.iter().all(|group| group.runs.is_empty()) {
            return Err(Error::input(format!(
                "the sweep {} has no finished trial",
                path.display()
            ))
            .fix("run `icelab sweep` again to finish it"));
        }
        Ok(groups)
    }

    /// The groups in all of `paths` that have a finished trial, with a note for what is left out.
    /// Where several paths are given, a setting's name says which it is from.
    pub fn gather(paths: &[&Path], notes: &mut Vec<String>) -> Result<Vec<Self>> {
        let sweeps = paths.iter().filter(|path| is_sweep(path)).count();
        let mut all = Vec::new();
        for path in paths {
            let mut groups = Self::all_in(path)?;
            let unfinished: usize = groups.iter().map(|group| group.unfinished).sum();
            if unfinished > 0 {
                notes.push(format!("{} has trials that failed or have not finished, which are left out: {unfinished}", path.display()));
            }
            for name in
                groups.iter_mut().filter_map(|group| group.name.as_mut()).filter(|_| sweeps > 1)
            {
                *name = format!("{}: {name}", path.file_name().unwrap_or_default().display());
            }
            all.extend(groups.into_iter().filter(|group| !group.runs.is_empty()));
        }
        Ok(all)
    }
}

/// A run that has no evaluation comes last.
fn last_score(run: &Path) -> Result<[f64; 2]> {
    Ok(Outcome::read(run)?.and_then(|outcome| outcome.score).unwrap_or([f64::MIN, 0.0]))
}

/// Where one run is wanted, a sweep stands for its trial with the best last evaluation.
pub(crate) fn best_trial_or(path: &Path) -> Result<PathBuf> {
    let Some((Manifest { objective, .. }, _)) = Manifest::around(path)? else {
        return Ok(path.to_owned());
    };
    let mut best: Option<([f64; 2], PathBuf)> = None;
    for trial in Group::all_in(path)?.into_iter().flat_map(|group| group.runs) {
        let score = last_score(&trial)?;
        if best.as_ref().is_none_or(|best| objective.order(score, best.0).is_gt()) {
            best = Some((score, trial));
        }
    }
    Ok(best.map_or(path.to_owned(), |best| best.1))
}

/// Refuses a folder that holds anything but this sweep, perhaps with fewer seeds. Says whether the
/// manifest has yet to be written.
pub(crate) fn check_folder(sweep: &Path, manifest: &Manifest) -> Result<bool> {
    let Some(old) = Manifest::read(sweep)? else {
        // Another shard may have begun just now.
        return super::check_unused(sweep)
            .or_else(|error| Manifest::read(sweep)?.map(drop).ok_or(error))
            .map(|()| true);
    };
    let changed = old
        .settings
        .iter()
        .zip(&manifest.settings)
        .find_map(|(old, new)| first_difference(&old.config, &new.config));
    let change = match changed {
        Some((was, is)) => format!("`{was}` is now `{is}`"),
        None if old.settings != manifest.settings => "its settings differ".to_owned(),
        None if old.seeds.iter().any(|seed| manifest.seeds.binary_search(seed).is_err()) => {
            "some of its seeds are gone".to_owned()
        }
        None => return Ok(old != *manifest),
    };
    Err(Error::input(format!("{} holds a sweep of another config: {change}", sweep.display()))
        .fix("name another folder with --out; only more seeds can be added to this one"))
}
