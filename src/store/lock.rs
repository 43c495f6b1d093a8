//! Only one process writes a run. The system frees the lock however that process ends.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::files::PARTIAL_PREFIX;

pub(crate) const LOCK_FILE: &str = ".lock";

pub(crate) struct Lock {
    _file: File,
    /// Why it does not hold, if it does not.
    pub note: Option<String>,
}

impl Lock {
    pub fn take(folder: &Path) -> Result<Self> {
        Self::take_if_free(folder)?.ok_or_else(|| {
            Error::input(format!("another process is writing {}", folder.display()))
                .fix("wait for it to end, or stop it")
        })
    }

    /// Also clears away what a killed process left half written.
    pub fn take_if_free(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(LOCK_FILE);
        // Windows locks no file that is open for appending alone.
        let file = File::options().create(true).write(true).truncate(false).open(&path);
        let file = file.map_err(|error| Error::writing(&path, error))?;
        let note = match file.try_lock() {
            Ok(()) => None,
            Err(TryLockError::WouldBlock) => return Ok(None),
            // A file system that has no locks is no reason not to train.
            Err(TryLockError::Error(error)) => Some(format!(
                "{} cannot be locked ({error}), so nothing keeps another process from writing it",
                folder.display()
            )),
        };
        for folder in [folder, &folder.join(super::BEST_FOLDER)] {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                if entry.file_name().to_string_lossy().starts_with(PARTIAL_PREFIX) {
                    let _ = fs::remove_file(entry.path());
                }
            }
        }
        Ok(Some(Self { _file: file, note }))
    }
}
