//! The run folder. docs/formats.md specifies its files.

mod archive;
pub(crate) mod checkpoint;
pub(crate) mod columns;
pub(crate) mod config;
mod events;
pub(crate) mod group;
pub(crate) mod hand_in;
pub(crate) mod journal;
pub(crate) mod lock;
pub(crate) mod log;
pub(crate) mod misplaced;
pub(crate) mod npy;
pub(crate) mod outcome;
pub(crate) mod policy;
pub(crate) mod sb3;
pub(crate) mod source;
pub(crate) mod stamp;
pub(crate) mod summary;
pub(crate) mod sweep;
pub(crate) mod writer;

use std::fs;
use std::io::ErrorKind::AlreadyExists;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Place, Result};
use crate::base::files::{self, PARTIAL_PREFIX};
use crate::base::sort::Order;
use crate::base::text::Text;
use lock::{LOCK_FILE, Lock};

/// Of every file of a run or a sweep, and of saved games and scores.
/// Raise it with any change that an older icelab would misread,
/// and add a run of the new version to tests/fixtures.
const FORMAT_VERSION: u32 = 1;

pub(crate) const CONFIG_FILE: &str = "config.toml";
pub(crate) const CURVE_FILE: &str = "curve.csv";
pub(crate) const EVAL_FILE: &str = "eval.csv";
pub(crate) const POLICY_FILE: &str = "policy.safetensors";
pub(crate) const CHECKPOINT_FILE: &str = "checkpoint.safetensors";
pub(crate) const START_FILE: &str = "start.safetensors";
pub(crate) const RESULT_FILE: &str = "result.json";
pub(crate) const PLOT_FILE: &str = "curve.png";
pub(crate) const BEST_FOLDER: &str = "best";

pub(crate) const RUNS_FOLDER: &str = "runs";

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format_version: u32,
    #[serde(flatten)]
    content: T,
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::input(format!("this file is damaged or cut short ({why})"))
        .fix("copy it again, or train the run again from its config.toml")
}

/// Refuses JSON of a newer format before looking at the rest, which may mean something else.
fn check_version(json: &str) -> Result<()> {
    let Versioned::<serde_json::Map<_, _>> { format_version, .. } =
        serde_json::from_str(json).map_err(damaged)?;
    if format_version > FORMAT_VERSION {
        let cause = format!(
            "this file has format version {format_version}, and this icelab reads up to {FORMAT_VERSION}"
        );
        return Err(Error::input(cause).fix("upgrade icelab"));
    }
    Ok(())
}

pub(crate) fn write_json(path: &Path, content: &impl Serialize) -> Result<()> {
    let json = serde_json::to_vec_pretty(&Versioned { format_version: FORMAT_VERSION, content });
    files::write_whole(path, &[&json.map_err(|error| Error::writing(path, error))?, b"\n"])
}

/// `None` if there is no such file.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    if !files::is_file(path) {
        return Ok(None);
    }
    let json = Text::read(path)?.content;
    let content = check_version(&json).and_then(|()| serde_json::from_str(&json).map_err(damaged));
    content.map(Some).map_err(|error| error.at(Place::whole(path.display())))
}

/// Makes a run's folder and locks it: `out`, or else one named after `name`.
pub(crate) fn create(out: Option<&Path>, name: &str) -> Result<(PathBuf, Lock)> {
    let folder =
        out.map_or_else(|| create_named(name), |out| check_unused(out).map(|()| out.to_owned()))?;
    fs::create_dir_all(&folder).map_err(|error| Error::writing(&folder, error))?;
    let lock = Lock::take(&folder)?;
    // Again, since another process may have been quicker.
    check_unused(&folder)?;
    Ok((folder, lock))
}

/// Refuses a folder that holds anything but what a process leaves when it is killed at its start.
pub(crate) fn check_unused(out: &Path) -> Result<()> {
    let is_leftover = |entry: fs::DirEntry| {
        entry
            .file_name()
            .to_str()
            .is_some_and(|name| name == LOCK_FILE || name.starts_with(PARTIAL_PREFIX))
    };
    if !out.exists() || fs::read_dir(out).is_ok_and(|entries| entries.flatten().all(is_leftover)) {
        return Ok(());
    }
    let resume = if out.join(CONFIG_FILE).exists() { ", or go on with it by --resume" } else { "" };
    Err(Error::input(format!(
        "{} exists already, and a run never overwrites anything",
        out.display()
    ))
    .fix(format!("name another folder with --out, or remove that one{resume}")))
}

/// `runs/NAME`, in characters that are valid everywhere and need no quotes in a shell or a spec.
pub(crate) fn named(name: &str) -> PathBuf {
    Path::new(RUNS_FOLDER).join(name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-"))
}

/// Makes `runs/NAME`, or else the first free `runs/NAME-2`, `runs/NAME-3` and so on.
fn create_named(name: &str) -> Result<PathBuf> {
    fs::create_dir_all(RUNS_FOLDER)
        .map_err(|error| Error::writing(Path::new(RUNS_FOLDER), error))?;
    let mut number = 1;
    loop {
        let folder = if number == 1 { named(name) } else { named(&format!("{name}-{number}")) };
        match fs::create_dir(&folder) {
            Ok(()) => return Ok(folder),
            Err(error) if error.kind() == AlreadyExists => number += 1,
            Err(error) => return Err(Error::writing(&folder, error)),
        }
    }
}

pub(crate) fn runs_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut runs: Vec<String> = entries
        .filter(|run| [CURVE_FILE, POLICY_FILE].iter().any(|file| run.join(file).is_file()))
        .map(|run| run.display().to_string())
        .collect();
    runs.order();
    runs
}

/// Removes a run's last policy, and its `best/`.
pub(crate) fn remove_policies(run: &Path) -> Result<()> {
    let best = run.join(BEST_FOLDER);
    for file in [run.join(POLICY_FILE), best.join(POLICY_FILE), best.join(CONFIG_FILE)] {
        files::remove(&file)?;
    }
    let _ = fs::remove_dir(best);
    Ok(())
}
