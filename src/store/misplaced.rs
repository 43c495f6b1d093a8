//! What to say of a path that should be a run's folder, and is an archive or holds the run deeper down.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use super::sweep::MANIFEST_FILE;
use super::{CURVE_FILE, POLICY_FILE, RUNS_FOLDER, runs_in};
use crate::base::error::Error;
use crate::base::sort::Order;

const ARCHIVE_EXTENSIONS: [&str; 8] = ["zip", "tar", "gz", "tgz", "xz", "bz2", "7z", "rar"];
const MAX_LISTED_RUNS: usize = 12;
/// A wrong path may be a whole disk.
const MAX_ENTRIES: usize = 5000;

pub(super) fn is_archive(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ARCHIVE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && path.is_file()
}

/// The runs and the sweeps below a folder that is no run itself; or else the archives,
/// which it may be itself.
fn found_below(folder: &Path) -> Vec<PathBuf> {
    if is_archive(folder) {
        return vec![folder.to_owned()];
    }
    if folder.join(CURVE_FILE).exists() {
        return Vec::new();
    }
    let mut runs = Vec::new();
    let mut archives = Vec::new();
    let mut waiting = VecDeque::from([folder.to_owned()]);
    let mut entries_left = MAX_ENTRIES;
    while let Some(next) = waiting.pop_front() {
        for entry in fs::read_dir(next).into_iter().flatten().flatten().take(entries_left) {
            entries_left -= 1;
            let path = entry.path();
            if [CURVE_FILE, POLICY_FILE, MANIFEST_FILE].iter().any(|file| path.join(file).is_file())
            {
                runs.push(path);
            } else if is_archive(&path) {
                archives.push(path);
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                waiting.push_back(path);
            }
        }
    }
    let mut found = if runs.is_empty() { archives } else { runs };
    found.order();
    found
}

/// Why `path` gives no policy.
pub(crate) fn no_policy_in(path: &Path) -> Error {
    let below = found_below(path);
    let why = if is_archive(path) {
        "is an archive, not a run's folder".to_owned()
    } else if path.is_file() {
        "is a file, not a run's folder".to_owned()
    } else if !path.exists() {
        format!("does not exist, so it has no {POLICY_FILE}")
    } else if below.is_empty() {
        format!("has no {POLICY_FILE}: it is not a run that kept a policy")
    } else {
        format!("has no {POLICY_FILE} of its own: the run is nested inside it, so give that folder")
    };
    Error::input(format!("{} {why}", path.display())).fix(suggestion(path, &below))
}

/// Names the runs in or beside `path`, or else under `runs/`, for an error's fix.
pub(crate) fn runs_near(path: &Path) -> String {
    suggestion(path, &found_below(path))
}

fn suggestion(path: &Path, below: &[PathBuf]) -> String {
    if let Some(archive) = below.first().filter(|found| is_archive(found)) {
        return format!(
            "unpack the archive {}, and give the run's folder from it",
            archive.display()
        );
    }
    let mut runs: Vec<String> = below.iter().map(|run| run.display().to_string()).collect();
    for folder in [Some(path), path.parent(), Some(Path::new(RUNS_FOLDER))].into_iter().flatten() {
        if runs.is_empty() {
            runs = runs_in(folder);
            runs.retain(|run| Path::new(run) != path);
        }
    }
    match runs.len() {
        0 => "no runs were found; `icelab train` makes one".to_owned(),
        1..=MAX_LISTED_RUNS => format!("runs found: {}", runs.join(", ")),
        count => {
            let listed = runs[..MAX_LISTED_RUNS].join(", ");
            format!("runs found: {listed} and {} more", count - MAX_LISTED_RUNS)
        }
    }
}
