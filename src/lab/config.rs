//! A config as the user gave it: a file or a preset, and the changes made on top.

use std::path::Path;

use super::keys::{TOP_KEYS, check_keys};
use super::presets;
use crate::base::error::{Error, Place, Result};
use crate::base::files;
use crate::base::settings::{Layer, Settings};
use crate::base::text::Text;
use crate::store::group::best_trial_or;
use crate::store::{CONFIG_FILE, CURVE_FILE, POLICY_FILE};

pub(super) const UNNAMED: &str = "run";

/// What to train. Its keys are checked when a [`Lab`](crate::Lab) uses it.
#[derive(Clone, Debug)]
pub struct Config {
    /// Names the run's folder.
    pub(crate) name: String,
    pub(crate) settings: Settings,
    /// Whether it is a run's own, which gives every key whether or not it has an effect.
    pub(crate) is_resolved: bool,
}

impl Config {
    /// Loads a preset by its name, or else a file, or the config of a run folder or of a sweep's best trial.
    pub fn load(source: &str) -> Result<Self> {
        if let Some((name, text)) = presets::find(source) {
            return Self::from_text(
                name,
                &Text::new(format!("preset {name}"), text),
                Path::new(""),
            );
        }
        let path = Path::new(source);
        if !files::exists(path) {
            return Err(Error::input(format!("`{source}` is neither a preset nor a file"))
                .fix(presets::suggestion(path)));
        }
        Self::read(&best_trial_or(path)?)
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

    /// Reads a file, or the config in a run's folder.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let file = if files::is_dir(path) { path.join(CONFIG_FILE) } else { path.to_owned() };
        let folder = file.parent().unwrap_or(Path::new(""));
        let name = if file.ends_with(CONFIG_FILE) { folder.file_name() } else { file.file_stem() };
        let name = name.map_or(UNNAMED.into(), |name| name.to_string_lossy());
        let is_resolved = file.ends_with(CONFIG_FILE)
            && [CURVE_FILE, POLICY_FILE].iter().any(|file| files::exists(&folder.join(file)));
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
