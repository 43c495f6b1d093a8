//! result.json, which marks a run as finished.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{RESULT_FILE, read_json, write_json};
use crate::base::error::Result;
use crate::learn::schedule::Counts;

#[derive(Serialize, Deserialize)]
pub(crate) struct Outcome {
    #[serde(flatten)]
    pub done: Counts,
    pub seconds: f64,
    pub threads: usize,
    /// The mean return and the mean steps of the last evaluation.
    pub score: Option<[f64; 2]>,
}

impl Outcome {
    /// `None` if the run is not finished.
    pub fn read(run: &Path) -> Result<Option<Self>> {
        read_json(&run.join(RESULT_FILE))
    }

    pub fn write(&self, run: &Path) -> Result<()> {
        write_json(&run.join(RESULT_FILE), self)
    }
}

pub(crate) fn is_finished(run: &Path) -> bool {
    run.join(RESULT_FILE).is_file()
}
