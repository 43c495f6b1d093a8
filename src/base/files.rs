//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::error::{Error, Result};

/// What the name of a file begins with until it is whole.
pub(crate) const PARTIAL_PREFIX: &str = ".partial-";

/// Writes `parts` beside `path`, syncs them, and only then moves them into place.
pub(crate) fn write_whole(path: &Path, parts: &[&[u8]]) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Opened here, since a temporary file would be readable by its owner alone.
        let open = |path: &Path| fs::File::create_new(path);
        let mut file = tempfile::Builder::new().prefix(PARTIAL_PREFIX).make_in(folder, open)?;
        parts.iter().try_for_each(|part| file.as_file_mut().write_all(part))?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        // This makes the move itself outlast a power cut. Not every system can open a folder.
        let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    };
    write().map_err(|error| Error::writing(path, error))
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::writing(path, error)),
        _ => Ok(()),
    }
}
