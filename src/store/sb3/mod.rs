//! The logs of Stable-Baselines3, read as if a run had written them.

mod monitor;
mod progress;

use std::fs;
use std::path::{Path, PathBuf};

use super::CURVE_FILE;
use super::log::{Layout, Log};
use crate::base::error::Result;
use crate::base::sort::Order;
use crate::base::text::Text;

const MONITOR_FILE: &str = "monitor.csv";
const PROGRESS_FILE: &str = "progress.csv";

/// The files of one training: at least one.
#[derive(Default)]
pub(crate) struct Sb3Files {
    /// One for each copy of the environment.
    monitors: Vec<PathBuf>,
    progress: Option<PathBuf>,
}

impl Sb3Files {
    /// Those in a folder that is no run, or one such file under any name.
    pub fn at(path: &Path) -> Option<Self> {
        let mut files = Self::default();
        if path.is_file() {
            let text = Text::read(path).ok();
            let fits = |layout: &Layout| text.as_ref().is_some_and(|text| layout.fits(text));
            if fits(&progress::LAYOUT) {
                files.progress = Some(path.to_owned());
            } else if fits(&monitor::LAYOUT) {
                files.monitors.push(path.to_owned());
            } else {
                // Reading it will say what is wrong.
                files.add_by_name(path.to_owned());
            }
        } else if !path.join(CURVE_FILE).exists() {
            files = Self::in_folder(path);
        }
        (files.progress.is_some() || !files.monitors.is_empty()).then_some(files)
    }

    fn in_folder(folder: &Path) -> Self {
        let mut files = Self::default();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            // macOS leaves a `._` twin beside each file of an archive.
            if !entry.file_name().to_string_lossy().starts_with("._") {
                files.add_by_name(entry.path());
            }
        }
        files.monitors.order();
        files
    }

    fn add_by_name(&mut self, path: PathBuf) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if name.ends_with(MONITOR_FILE) {
            self.monitors.push(path);
        } else if name == PROGRESS_FILE {
            self.progress = Some(path);
        }
    }

    /// The monitors have every episode, so progress.csv serves only for `columns` that they lack.
    pub fn training(&self, columns: &[String]) -> Result<Log> {
        let Some(progress) = &self.progress else { return monitor::read(&self.monitors) };
        if !self.monitors.is_empty() {
            let log = monitor::read(&self.monitors)?;
            if !log.is_empty() && columns.iter().all(|column| log.gives(column)) {
                return Ok(log);
            }
        }
        progress::training(progress, columns)
    }

    /// `None` if it made none.
    pub fn evaluations(&self) -> Result<Option<Log>> {
        self.progress.as_deref().map_or(Ok(None), progress::evaluations)
    }
}
