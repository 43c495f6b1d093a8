//! Reading runs that others handed in, whose files may be missing, damaged or edited.

pub(crate) mod fault;
pub(crate) mod folder;
pub(crate) mod listed;
pub(crate) mod logs;
pub(crate) mod origin;

use std::fs;
use std::path::{Path, PathBuf};

use super::log::Log;
use super::outcome::Outcome;
use super::{BEST_FOLDER, CONFIG_FILE, CURVE_FILE};
use crate::learn::schedule::Counts;

/// How far a run trained, by its result or else by its curve.
pub(crate) fn counts_without_policy(run: &Path) -> Option<Counts> {
    if let Ok(Some(outcome)) = Outcome::read(run) {
        return Some(outcome.done);
    }
    let curve = Log::read(&run.join(CURVE_FILE)).ok()?;
    let last = |name| Some(*curve.column(name).ok()?.last()? as u64);
    Some(Counts { episodes: last("episodes")?, steps: last("steps")? })
}

/// The run's own folder, also if it was given by another path or by its `best/`.
pub(crate) fn home_of(run: &Path) -> PathBuf {
    let folder = fs::canonicalize(run).unwrap_or_else(|_| run.to_owned());
    let is_best = folder.ends_with(BEST_FOLDER) && !folder.join(CURVE_FILE).exists();
    match folder.parent() {
        Some(parent) if is_best && parent.join(CONFIG_FILE).is_file() => parent.to_owned(),
        _ => folder,
    }
}
