//! A config as the user gave it: a file or a preset, and the changes made on top.

use std::path::Path;

use super::plan::{EVAL_KEYS, TRAIN_KEYS};
use super::{Lab, presets, sweep};
use crate::base::error::{Error, Place, Result};
use crate::base::names;
use crate::base::settings::{Key, Layer, Settings, is_among};
use crate::base::text::Text;
use crate::learn;
use crate::store::{CONFIG_FILE, CURVE_FILE, POLICY_FILE};

const UNNAMED: &str = "run";

const TOP_KEYS: &[Key] = &[
    Key::new("seed", "all randomness of the run comes from it"),
    Key::new("env", ""),
    Key::new("learner", ""),
    Key::new("exploration", ""),
    Key::new("train", ""),
    Key::new("eval", ""),
    Key::new("sweep", ""),
];

/// The tables whose keys are the same for every environment and learner.
pub(crate) const FIXED_SECTIONS: [(&str, &[Key]); 5] = [
    ("learner", learn::KEYS),
    ("exploration", learn::explore_plan::KEYS),
    ("train", TRAIN_KEYS),
    ("eval", EVAL_KEYS),
    ("sweep", sweep::design::KEYS),
];

/// What to train. Its keys are checked when a [`Lab`] uses it.
#[derive(Clone, Debug)]
pub struct Config {
    /// Names the run's folder.
    pub(crate) name: String,
    pub(crate) settings: Settings,
    /// Whether it is a run's own, which gives every key whether or not it has an effect.
    pub(crate) is_resolved: bool,
}

impl Config {
    /// Loads a preset by its name, or else a file, or the config of a run folder.
    pub fn load(source: &str) -> Result<Self> {
        if let Some((name, text)) = presets::find(source) {
            return Self::from_text(
                name,
                &Text::new(format!("preset {name}"), text),
                Path::new(""),
            );
        }
        let path = Path::new(source);
        if !path.exists() {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            return Err(Error::input(format!("`{source}` is neither a preset nor a file"))
                .fix(names::suggestion(&stem, &presets::names())));
        }
        Self::read(path)
    }

    /// Reads a config from TOML text. Paths in it are relative to the working folder.
    pub fn parse(toml: &str) -> Result<Self> {
        Self::from_text(UNNAMED, &Text::new("the config", toml), Path::new(""))
    }

    /// Changes one key as `--set` does: `learner.alpha=0.5`.
    pub fn set(mut self, assignment: &str) -> Result<Self> {
        self.settings.set(assignment, &Place::whole(format!("--set {assignment}")))?;
        Ok(self)
    }

    /// Replaces the whole of `[env]` with that of a spec, a config or a run folder.
    pub fn in_env(mut self, lab: &Lab, env: &str) -> Result<Self> {
        let environment = lab.environment(env)?;
        let table = toml::Value::Table(environment.resolved);
        self.settings.set(&format!("env={table}"), &Place::whole(env))?;
        if self.name == UNNAMED {
            self.name = environment.entry.name.to_owned();
        }
        Ok(self)
    }

    /// Reads a file, or the config in a run's or a sweep's folder.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let path = &crate::store::sweep::best_trial_or(path)?;
        let file = if path.is_dir() { path.join(CONFIG_FILE) } else { path.to_owned() };
        let folder = file.parent().unwrap_or(Path::new(""));
        let name = if file.ends_with(CONFIG_FILE) { folder.file_name() } else { file.file_stem() };
        let name = name.map_or(UNNAMED.into(), |name| name.to_string_lossy());
        let is_resolved = file.ends_with(CONFIG_FILE)
            && [CURVE_FILE, POLICY_FILE].iter().any(|file| folder.join(file).exists());
        Ok(Self { is_resolved, ..Self::from_text(&name, &Text::read(&file)?, folder)? })
    }

    fn from_text(name: &str, text: &Text, folder: &Path) -> Result<Self> {
        let settings = Settings::parse(text, Layer::File, folder)?;
        Ok(Self { name: name.to_owned(), settings, is_resolved: false })
    }

    pub(crate) fn check_top_level(&self) -> Result<()> {
        check_keys(&self.settings, TOP_KEYS)
    }

    pub(crate) fn section(&self, name: &str) -> Result<Settings> {
        self.settings.table(name)
    }
}

/// Refuses unknown keys. One that belongs in another table is told where.
pub(crate) fn check_keys(settings: &Settings, keys: &[Key]) -> Result<()> {
    settings.allow(keys).map_err(|error| {
        let key = settings.first_unknown(keys).unwrap_or_default();
        match FIXED_SECTIONS.iter().find(|section| is_among(key, section.1)) {
            _ if names::same(key, "seed") => {
                error.fix("`seed` belongs at the top, above the first [table]")
            }
            Some((section, _)) if key != "kind" => {
                error.fix(format!("it belongs under [{section}]: `{section}.{key}`"))
            }
            _ => error,
        }
    })
}

/// Reads `kind`, and checks the other keys against those of that kind.
pub(crate) fn read_kind<T: Copy>(
    settings: &mut Settings,
    kinds: &[(&str, T, Vec<Key>)],
) -> Result<T> {
    let every_key: Vec<Key> = kinds.iter().flat_map(|kind| &kind.2).copied().collect();
    let choices: Vec<(&str, usize)> =
        kinds.iter().enumerate().map(|(index, kind)| (kind.0, index)).collect();
    if settings.layer("kind").is_none() {
        let known: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        return Err(settings
            .error("kind", "is missing")
            .fix(format!("set it to one of: {}", known.join(", "))));
    }
    let (_, kind, keys) = &kinds[settings.choice("kind", &choices)?];
    settings.drop_keys_of_replaced_kind(keys, &every_key);
    check_keys(settings, keys)?;
    Ok(*kind)
}

/// The learner that a `[learner]` table names.
pub(crate) fn read_learner_kind(settings: &mut Settings) -> Result<&'static learn::Kind> {
    let kinds: Vec<_> =
        learn::kinds().map(|kind| (kind.name, kind, [learn::KEYS, kind.keys].concat())).collect();
    read_kind(settings, &kinds)
}

/// A resolved config as TOML, with schedules on one line as people write them.
pub(crate) fn to_toml(resolved: &toml::Table) -> String {
    resolved.iter().map(entry_to_toml).collect()
}

/// One key or table of such a config.
pub(crate) fn entry_to_toml(entry: (&String, &toml::Value)) -> String {
    let line = |(key, value): (&String, &toml::Value)| format!("{key} = {value}\n");
    match entry.1.as_table() {
        Some(table) => format!("\n[{}]\n{}", entry.0, table.iter().map(line).collect::<String>()),
        None => line(entry),
    }
}
