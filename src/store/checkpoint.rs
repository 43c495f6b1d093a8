//! checkpoint.safetensors: all that going on needs, in one file, so that it is whole or absent.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::log::Log;
use super::{CHECKPOINT_FILE, archive};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::text::Text;
use crate::eval::tally::Tally;
use crate::learn::schedule::Counts;
use crate::policy::tensor::Tensors;

/// Where a run stands between two episodes. No generator lasts that long.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Standing {
    #[serde(flatten)]
    pub done: Counts,
    /// Training time. Evaluation and saving are left out, so that they do not shift a curve.
    pub seconds: f64,
    /// The most threads that have trained at once.
    pub threads: usize,
    /// The episodes since the last row of the curve.
    pub block: Tally,
    #[serde(rename = "pace")]
    pub timetable: Timetable,
    /// Whether its settings were changed while it trained.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steered: bool,
}

/// The counts at which the next row of the curve and the next evaluation are due.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Timetable {
    pub next_log: u64,
    pub next_evaluation: u64,
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// TOML: the settings that decide what is learned and logged.
    identity: String,
    #[serde(flatten)]
    standing: Standing,
}

pub(crate) fn save(
    folder: &Path,
    identity: String,
    standing: &Standing,
    tensors: &Tensors,
) -> Result<()> {
    archive::write(
        &folder.join(CHECKPOINT_FILE),
        &Header { identity, standing: standing.clone() },
        tensors,
    )
}

/// The run's checkpoint if it has one, which must be of this `identity`.
pub(crate) fn load(folder: &Path, identity: &str) -> Result<Option<(Standing, Tensors)>> {
    let path = folder.join(CHECKPOINT_FILE);
    if !files::exists(&path) {
        return Ok(None);
    }
    let (header, tensors): (Header, _) = archive::read(&path)?;
    if let Some((was, is)) = first_difference(&header.identity, identity) {
        return Err(Error::input(format!(
            "{} was trained with `{was}`, but now has `{is}`",
            folder.display()
        ))
        .fix(
            "a resumed run can change only its budget and what it keeps; \
             for anything else, begin a new run with learner.warm_start",
        ));
    }
    Ok(Some((header.standing, tensors)))
}

/// A checkpoint as it is, whatever config lies beside it.
pub(crate) struct Checkpoint {
    /// TOML: the settings that decide what is learned and logged.
    pub identity: String,
    pub standing: Standing,
    pub tensors: Tensors,
}

impl Checkpoint {
    /// `None` if the run has none.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(CHECKPOINT_FILE);
        if !files::exists(&path) {
            return Ok(None);
        }
        let (Header { identity, standing }, tensors) = archive::read(&path)?;
        Ok(Some(Self { identity, standing, tensors }))
    }

    /// Its copy of curve.csv or eval.csv.
    pub fn log(&self, file: &str) -> Result<Log> {
        let bytes = self.tensors.get::<u8>(file)?;
        Log::parse(Text::new(CHECKPOINT_FILE, String::from_utf8_lossy(&bytes)))
    }
}

/// The first lines in which two resolved configs differ.
pub(crate) fn first_difference<'a>(a: &'a str, b: &'a str) -> Option<(&'a str, &'a str)> {
    let lines = |text: &'a str| text.lines().chain(["nothing more"]);
    lines(a).zip(lines(b)).find(|(a, b)| a != b)
}
