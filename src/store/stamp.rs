//! What a run's curve.png says, in a text chunk, of the run that it shows.

use std::fs;
use std::path::Path;

use png::text_metadata::{EncodableTextChunk, TEXtChunk};
use serde::{Deserialize, Serialize};

use super::PLOT_FILE;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::learn::schedule::Counts;

const KEYWORD: &str = "icelab";
/// A PNG's signature and header chunk, which the stamp follows.
const HEAD_LENGTH: usize = 33;
/// A chunk's length, type and checksum.
const CHUNK_FRAME: usize = 12;

/// The settings and the counts decide the logs, and unlike those they survive a spreadsheet.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    /// The checksum of the settings that decide what is learned and logged.
    pub settings: u32,
    #[serde(flatten)]
    pub done: Counts,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    #[serde(flatten)]
    stamp: Stamp,
    /// The checksum of all that follows the chunk.
    picture: u32,
}

impl Stamp {
    pub fn checksum(identity: &str) -> u32 {
        crc32c::crc32c(identity.as_bytes())
    }

    /// Puts it into a run's picture, which has just been drawn.
    pub fn put(self, run: &Path) -> Result<()> {
        let path = run.join(PLOT_FILE);
        let bytes = fs::read(&path).map_err(|error| Error::writing(&path, error))?;
        let (head, picture) = bytes.split_at(HEAD_LENGTH.min(bytes.len()));
        let sealed = Sealed { stamp: self, picture: crc32c::crc32c(picture) };
        let text = serde_json::to_string(&sealed).map_err(|error| Error::writing(&path, error))?;
        let mut chunk = Vec::new();
        let encoded = TEXtChunk::new(KEYWORD, text).encode(&mut chunk);
        encoded.map_err(|error| Error::writing(&path, error))?;
        files::write_whole(&path, &[head, &chunk, picture])
    }

    /// `None` if the run's picture has no stamp, or was changed since it got one.
    pub fn read(run: &Path) -> Option<Self> {
        let bytes = fs::read(run.join(PLOT_FILE)).ok()?;
        let rest = bytes.get(HEAD_LENGTH..)?;
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let (chunk, picture) = rest.split_at_checked(length.checked_add(CHUNK_FRAME)?)?;
        let text = chunk[4..chunk.len() - 4].strip_prefix(format!("tEXt{KEYWORD}\0").as_bytes())?;
        let sealed: Sealed = serde_json::from_slice(text).ok()?;
        (sealed.picture == crc32c::crc32c(picture)).then_some(sealed.stamp)
    }
}
