//! The run folder. docs/formats.md specifies its files.

pub(super) mod log;
pub(super) mod policy;

use std::fs;
use std::io::ErrorKind::AlreadyExists;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};

pub(super) const CONFIG_FILE: &str = "config.toml";
pub(super) const CURVE_FILE: &str = "curve.csv";
pub(super) const EVAL_FILE: &str = "eval.csv";
pub(super) const POLICY_FILE: &str = "policy.safetensors";
pub(super) const START_FILE: &str = "start.safetensors";
pub(super) const PLOT_FILE: &str = "curve.png";

const RUNS_FOLDER: &str = "runs";
const MAX_LISTED_RUNS: usize = 12;

/// Makes a run's folder: `out`, or else one named after `name`.
pub(super) fn create(out: Option<&Path>, name: &str) -> Result<PathBuf> {
    out.map_or_else(|| create_named(name), create_at)
}

/// `out` may exist if it is empty.
fn create_at(out: &Path) -> Result<PathBuf> {
    if out.exists() && !fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::input(format!(
            "{} exists already, and a run never overwrites anything",
            out.display()
        ))
        .fix("name another folder with --out, or remove that one"));
    }
    fs::create_dir_all(out).map_err(|error| Error::writing(out, error))?;
    Ok(out.to_owned())
}

/// Makes `runs/NAME`, or else the first free `runs/NAME-2`, `runs/NAME-3` and so on.
fn create_named(name: &str) -> Result<PathBuf> {
    let runs = Path::new(RUNS_FOLDER);
    fs::create_dir_all(runs).map_err(|error| Error::writing(runs, error))?;
    // These characters are valid everywhere and need no quotes in a shell or a spec.
    let name = name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    let mut number = 1;
    loop {
        let folder = runs.join(if number == 1 { name.clone() } else { format!("{name}-{number}") });
        match fs::create_dir(&folder) {
            Ok(()) => return Ok(folder),
            Err(error) if error.kind() == AlreadyExists => number += 1,
            Err(error) => return Err(Error::writing(&folder, error)),
        }
    }
}

/// Names the runs in or beside `path`, or else under `runs/`, for an error's fix.
pub(super) fn runs_near(path: &Path) -> String {
    let runs_in = |folder: &Path| {
        let entries =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut runs: Vec<String> = entries
            .filter(|run| {
                run != path && [CURVE_FILE, POLICY_FILE].iter().any(|file| run.join(file).is_file())
            })
            .map(|run| run.display().to_string())
            .collect();
        runs.sort();
        runs
    };
    let folders = [Some(path), path.parent(), Some(Path::new(RUNS_FOLDER))];
    match folders.into_iter().flatten().map(runs_in).find(|runs| !runs.is_empty()) {
        None => "no runs were found; `icelab train` makes one".to_owned(),
        Some(runs) if runs.len() <= MAX_LISTED_RUNS => format!("runs found: {}", runs.join(", ")),
        Some(runs) => format!(
            "runs found: {} and {} more",
            runs[..MAX_LISTED_RUNS].join(", "),
            runs.len() - MAX_LISTED_RUNS
        ),
    }
}
