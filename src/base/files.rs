//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::error::{Error, Result};

/// Writes `parts` beside `path`, syncs them, and only then moves them into place.
pub(crate) fn write_whole(path: &Path, parts: &[&[u8]]) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Opened here, since a temporary file would be readable by its owner alone.
        let open = |path: &Path| fs::File::create_new(path);
        let mut file = tempfile::Builder::new().prefix(".partial-").make_in(folder, open)?;
        parts.iter().try_for_each(|part| file.as_file_mut().write_all(part))?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|error| Error::writing(path, error))
}

/// Refuses a picture's path that would hold a PNG under another format's name.
pub(crate) fn check_png_path(path: &Path) -> Result<()> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Ok(());
    }
    Err(Error::input(format!("cannot draw into {}: charts are PNG files", path.display()))
        .fix("end the name in .png"))
}
