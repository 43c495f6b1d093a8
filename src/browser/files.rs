//! The page's way to the files that the lab reads and writes.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::files;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Request {
    Write {
        path: PathBuf,
    },
    Read {
        path: PathBuf,
    },
    /// All the files below a folder.
    List {
        path: PathBuf,
    },
    /// A folder, with all that it holds.
    Remove {
        path: PathBuf,
    },
}

pub(super) fn respond(request: Request, bytes: &mut Vec<u8>) -> Result<Value> {
    match request {
        Request::Write { path } => files::write_whole(&path, &[&std::mem::take(bytes)])?,
        Request::Read { path } => {
            *bytes = files::read(&path).map_err(|error| Error::reading(&path, &error))?;
        }
        Request::List { path } => return Ok(json!(files::below(&path))),
        Request::Remove { path } => {
            for file in files::below(&path) {
                files::remove(&path.join(file))?;
            }
        }
    }
    Ok(Value::Null)
}
