//! The folder that a run is writing. Should it be removed or renamed, the run moves with its files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::journal::Journal;
use super::lock::Lock;
use super::{
    BEST_FOLDER, CHECKPOINT_FILE, CONFIG_FILE, CURVE_FILE, EVAL_FILE, POLICY_FILE, START_FILE,
};
use crate::base::error::Result;
use crate::base::files::{self, File};

pub(crate) struct RunWriter {
    pub folder: PathBuf,
    pub curve: Journal,
    pub evaluations: Journal,
    /// What the user should know of where the run went.
    pub notes: Vec<String>,
    /// The files that are written whole, by their place in the folder. An open file can still be
    /// read once it is removed.
    held: BTreeMap<PathBuf, File>,
    /// That of the folder which it moved to.
    _lock: Option<Lock>,
}

impl RunWriter {
    /// Begins the logs afresh with these texts, in a folder that the caller has locked.
    pub fn open(folder: &Path, [curve, evaluations]: [&str; 2], tensorboard: bool) -> Result<Self> {
        let mut writer = Self {
            folder: folder.to_owned(),
            curve: Journal::open(folder, CURVE_FILE, curve, tensorboard)?,
            evaluations: Journal::open(folder, EVAL_FILE, evaluations, tensorboard)?,
            notes: Vec::new(),
            held: BTreeMap::new(),
            _lock: None,
        };
        writer.hold_files();
        Ok(writer)
    }

    /// Lets `write` put whole files into the folder, wherever that now is, and again if it goes meanwhile.
    pub fn write(&mut self, write: impl Fn(&Path) -> Result<()>) -> Result<()> {
        self.recover()?;
        loop {
            let written = write(&self.folder);
            self.hold_files();
            if !self.recover()? {
                return written;
            }
        }
    }

    /// Windows lets nobody move a folder with open logs, and replaces no file that is open.
    fn hold_files(&mut self) {
        if cfg!(windows) {
            return;
        }
        let own = [CONFIG_FILE, POLICY_FILE, CHECKPOINT_FILE, START_FILE].map(PathBuf::from);
        let best = [CONFIG_FILE, POLICY_FILE].map(|file| Path::new(BEST_FOLDER).join(file));
        for name in own.into_iter().chain(best) {
            if let Ok(file) = File::open(self.folder.join(&name)) {
                self.held.insert(name, file);
            }
        }
    }

    /// If the folder is no longer where it was, writes all of it again: there if that place is free,
    /// and otherwise beside the other runs. Says whether it had to.
    pub fn recover(&mut self) -> Result<bool> {
        if self.curve.is_in_place() || self.evaluations.is_in_place() {
            return Ok(false);
        }
        let name = self.folder.file_name().unwrap_or_default().to_string_lossy();
        let spare = std::env::temp_dir().join(format!("icelab-{name}-{}", std::process::id()));
        let (folder, lock) = super::create(Some(&self.folder), &name)
            .or_else(|_| super::create(None, &name))
            .or_else(|_| super::create(Some(&spare), &name))?;
        for (name, file) in &mut self.held {
            let path = folder.join(name);
            files::write_whole(&path, &[&files::read_again(file, &path)?])?;
        }
        self.curve.move_to(&folder)?;
        self.evaluations.move_to(&folder)?;
        self.notes.push(format!(
            "{} was removed or renamed during the run, so all of the run is saved anew in {}",
            self.folder.display(),
            fs::canonicalize(&folder).as_ref().unwrap_or(&folder).display()
        ));
        self.folder = folder;
        self._lock = Some(lock);
        self.hold_files();
        Ok(true)
    }
}
