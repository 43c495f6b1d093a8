//! Only one process writes a run. The system frees the lock however that process ends.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::files::PARTIAL_PREFIX;

pub(super) const LOCK_FILE: &str = ".lock";

pub(in crate::lab) struct Lock {
    _file: File,
}

impl Lock {
    /// Also clears away what a killed process left half written.
    pub fn take(folder: &Path) -> Result<Self> {
        let path = folder.join(LOCK_FILE);
        let file = File::options().create(true).append(true).open(&path);
        let file = file.map_err(|error| Error::writing(&path, error))?;
        // A file system that has no locks is no reason not to train.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::input(format!("another process is writing {}", folder.display()))
                .fix("wait for it to end, or stop it"));
        }
        let entries = [folder, &folder.join(super::BEST_FOLDER)]
            .map(fs::read_dir)
            .into_iter()
            .flatten()
            .flatten();
        for entry in entries
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(PARTIAL_PREFIX))
        {
            let _ = fs::remove_file(entry.path());
        }
        Ok(Self { _file: file })
    }
}
