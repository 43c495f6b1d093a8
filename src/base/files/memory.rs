//! Files in memory, with the functions of `disk.rs`. A folder exists for as long as it holds a file.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::base::error::{Error, Result};

fn all() -> MutexGuard<'static, BTreeMap<PathBuf, Vec<u8>>> {
    static FILES: Mutex<BTreeMap<PathBuf, Vec<u8>>> = Mutex::new(BTreeMap::new());
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Without `.` and `..`.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => _ = plain.pop(),
            _ => {}
        }
    }
    plain
}

fn with_bytes<T>(path: &Path, work: impl FnOnce(&mut Vec<u8>) -> T) -> io::Result<T> {
    all().get_mut(&plain(path)).map(work).ok_or_else(|| io::ErrorKind::NotFound.into())
}

/// It reads from the start, and writes at the end.
pub(crate) struct File {
    path: PathBuf,
    bytes_read: usize,
}

impl File {
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        with_bytes(path.as_ref(), |_| Self { path: path.as_ref().to_owned(), bytes_read: 0 })
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = |bytes: &mut Vec<u8>| bytes.get(self.bytes_read..).unwrap_or(&[]).read(buffer);
        let count = with_bytes(&self.path, read)??;
        self.bytes_read += count;
        Ok(count)
    }
}

impl Write for File {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        with_bytes(&self.path, |bytes| bytes.write(more))?
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    with_bytes(path.as_ref(), |bytes| bytes.clone())
}

pub(crate) fn is_file(path: &Path) -> bool {
    all().contains_key(&plain(path))
}

pub(crate) fn is_dir(path: &Path) -> bool {
    !path.as_os_str().is_empty() && !below(path).is_empty()
}

pub(crate) fn exists(path: &Path) -> bool {
    is_file(path) || is_dir(path)
}

/// The files in a folder and in its folders, by their paths from it.
pub(crate) fn below(folder: &Path) -> Vec<PathBuf> {
    let folder = plain(folder);
    let within = |path: &PathBuf| path.strip_prefix(&folder).ok().map(Path::to_owned);
    all().keys().filter(|&path| *path != folder).filter_map(within).collect()
}

pub(crate) fn size(file: &File) -> io::Result<u64> {
    with_bytes(&file.path, |bytes| bytes.len() as u64)
}

pub(crate) fn open_to_append(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub(crate) fn write_whole(path: &Path, parts: &[&[u8]]) -> Result<()> {
    // The old one goes first, since memory is short.
    remove(path)?;
    all().insert(plain(path), parts.concat());
    Ok(())
}

pub(crate) fn read_again(file: &mut File, path: &Path) -> Result<Vec<u8>> {
    read(&file.path).map_err(|error| Error::writing(path, error))
}

/// Nobody else can move a file.
pub(crate) fn is_at(_: &File, _: &Path) -> bool {
    true
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    all().remove(&plain(path));
    Ok(())
}
