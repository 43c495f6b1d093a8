//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, Read, Seek, Write};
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

/// All of an open file, even if it has been removed since. `path` is for the error.
pub(crate) fn read_again(file: &mut fs::File, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = file.rewind().and_then(|()| file.read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| Error::writing(path, error))
}

/// Whether `path` still names this open file.
pub(crate) fn is_at(file: &fs::File, path: &Path) -> bool {
    #[cfg(unix)]
    let identity = |file: fs::Metadata| {
        use std::os::unix::fs::MetadataExt;
        (file.dev(), file.ino())
    };
    // Elsewhere, nothing can take the place of a file that is open.
    #[cfg(not(unix))]
    let identity = |file: fs::Metadata| file.is_file();
    file.metadata().map(identity).ok() == fs::metadata(path).map(identity).ok()
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::writing(path, error)),
        _ => Ok(()),
    }
}
