//! A run's files, as they were handed in.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::fault::{Checked, ensure};
use super::logs::GivenLog;
use crate::base::error::{Error, Result};
use crate::base::sort::Order;
use crate::learn::schedule::Counts;
use crate::policy::tensor::Tensors;
use crate::store::checkpoint::Checkpoint;
use crate::store::log::Log;
use crate::store::misplaced::no_policy_in;
use crate::store::outcome::Outcome;
use crate::store::policy::SavedPolicy;
use crate::store::{BEST_FOLDER, CHECKPOINT_FILE, CURVE_FILE, EVAL_FILE, POLICY_FILE, RESULT_FILE};

pub(crate) const BEST_POLICY: &str = "best/policy.safetensors";

/// A hash of each learned array by name, so that no network stays in memory beside the next.
pub(crate) type Digests = BTreeMap<String, u64>;

pub(crate) fn digests(tensors: Tensors) -> Digests {
    let mut digests = Digests::new();
    for (name, tensor) in tensors.0 {
        let mut hasher = DefaultHasher::new();
        (&tensor.shape, tensor.bytes()).hash(&mut hasher);
        digests.insert(name, hasher.finish());
    }
    digests.retain(|name, _| name != CURVE_FILE && name != EVAL_FILE);
    digests
}

pub(crate) struct HashedPolicy {
    /// Without its arrays.
    pub saved: SavedPolicy,
    pub arrays: Digests,
}

impl HashedPolicy {
    /// `None` if the folder has none.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        if !folder.join(POLICY_FILE).exists() {
            return Ok(None);
        }
        let mut saved = SavedPolicy::read(folder)?;
        let arrays = digests(std::mem::take(&mut saved.tensors));
        Ok(Some(Self { saved, arrays }))
    }

    pub fn done(&self) -> Counts {
        self.saved.provenance.done
    }
}

pub(crate) struct SavedState {
    /// Without its arrays.
    pub checkpoint: Checkpoint,
    pub arrays: Digests,
    pub logs: [Log; 2],
}

pub(crate) struct Folder {
    pub path: PathBuf,
    /// How far its policy, or else its result, says that it came.
    pub done: Counts,
    pub threads: usize,
    pub outcome: Option<Outcome>,
    pub policy: Option<HashedPolicy>,
    pub best: Option<HashedPolicy>,
    pub state: Option<SavedState>,
    /// curve.csv and eval.csv. An imported network has none, nor has a run's `best/`.
    pub logs: Option<[GivenLog; 2]>,
    /// What its config keeps, and it lacks. Nothing else depends on these.
    pub missing: Vec<&'static str>,
    /// What it holds, and nothing vouches for.
    pub unchecked: Vec<String>,
}

impl Folder {
    pub fn read(path: &Path) -> Checked<Self> {
        let outcome = Outcome::read(path)?;
        let policy = HashedPolicy::read(path)?;
        let (done, threads) = match (&policy, &outcome) {
            (Some(policy), _) => (policy.done(), policy.saved.provenance.threads),
            (None, Some(outcome)) => (outcome.done, outcome.threads),
            (None, None) => return Err(nothing_to_verify(path).into()),
        };
        let is_snapshot = threads == 0 || policy.iter().any(|p| p.saved.provenance.score.is_some());
        let is_whole_run = [RESULT_FILE, CURVE_FILE, EVAL_FILE, CHECKPOINT_FILE]
            .iter()
            .any(|file| path.join(file).exists());
        ensure!(
            !(is_snapshot && is_whole_run),
            "it has a training's files, but is said to be {}",
            if threads == 0 { "imported" } else { "a best/ by its policy" }
        );
        let mut logs = None;
        if !is_snapshot {
            let saved = outcome.is_none().then_some(done.episodes);
            let curve = GivenLog::read(path, CURVE_FILE, saved)?;
            logs = Some([curve, GivenLog::read(path, EVAL_FILE, saved)?]);
        }
        let mut state = None;
        if let Some(mut checkpoint) = Checkpoint::read(path)? {
            let logs = [checkpoint.log(CURVE_FILE)?, checkpoint.log(EVAL_FILE)?];
            let arrays = digests(std::mem::take(&mut checkpoint.tensors));
            state = Some(SavedState { checkpoint, arrays, logs });
        }
        Ok(Self {
            path: path.to_owned(),
            done,
            threads,
            outcome,
            policy,
            best: HashedPolicy::read(&path.join(BEST_FOLDER))?,
            state,
            logs,
            missing: Vec::new(),
            unchecked: Vec::new(),
        })
    }

    /// Whether it is a run's `best/`.
    pub fn is_best(&self) -> bool {
        self.logs.is_none() && self.threads > 0
    }

    pub fn is_steered(&self) -> bool {
        self.policy.as_ref().is_some_and(|policy| policy.saved.provenance.steered)
    }

    pub fn is_cut_short(&self) -> bool {
        self.policy.as_ref().is_some_and(|policy| policy.saved.provenance.cut_short)
    }

    /// Why no training gives it again, as far as its own files tell.
    pub fn obstacle(&self) -> Option<String> {
        match self.threads {
            0 => Some("it was imported".to_owned()),
            2.. => Some(format!("it was trained on {} threads", self.threads)),
            _ if self.is_steered() => Some("its settings were changed as it trained".to_owned()),
            _ if self.is_cut_short() => Some("it stopped at its memory limit".to_owned()),
            _ if self.done.episodes == 0 => Some("it stopped before its first episode".to_owned()),
            _ => None,
        }
    }

    /// What a reader must know beside the result.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.outcome.is_none() && self.logs.is_some() {
            remarks.push(format!("unfinished: it has no {RESULT_FILE}"));
        }
        if self.policy.is_none() {
            remarks.push("it kept no policy".to_owned());
        }
        if !self.missing.is_empty() {
            remarks.push(format!("missing: {}", self.missing.join(", ")));
        }
        if !self.unchecked.is_empty() {
            remarks.push(format!("not checked: {}", self.unchecked.join(", ")));
        }
        remarks
    }
}

/// The names in a folder that are not `known`, in order, with a slash after those of folders.
pub(crate) fn other_files(folder: &Path, known: &[impl AsRef<str>]) -> Vec<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if !known.iter().any(|known| known.as_ref() == name) {
            names.push(if entry.path().is_dir() { name + "/" } else { name });
        }
    }
    names.order();
    names
}

fn nothing_to_verify(path: &Path) -> Error {
    if !path.join(CURVE_FILE).is_file() {
        return no_policy_in(path);
    }
    Error::input(format!("{} has neither {POLICY_FILE} nor {RESULT_FILE}", path.display()))
        .fix("if it was killed before it saved anything, finish it with `icelab train --resume`")
}
