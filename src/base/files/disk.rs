//! The files of an operating system.

use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use super::PARTIAL_PREFIX;
use crate::base::error::{Error, Result};

pub(crate) use fs::{File, read};

pub(crate) fn is_file(path: &Path) -> bool {
    path.is_file()
}

pub(crate) fn is_dir(path: &Path) -> bool {
    path.is_dir()
}

pub(crate) fn exists(path: &Path) -> bool {
    path.exists()
}

pub(crate) fn size(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.len())
}

pub(crate) fn open_to_append(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).open(path)
}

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

/// The files in a folder and in its folders, by their paths from it.
#[cfg(feature = "browser")]
pub(crate) fn below(folder: &Path) -> Vec<std::path::PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = std::path::PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            files.extend(below(&entry.path()).iter().map(|file| name.join(file)));
        } else {
            files.push(name);
        }
    }
    files
}
