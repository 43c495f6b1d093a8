//! What checking some runs showed.

use std::path::PathBuf;

use serde::Serialize;

use super::table::{Format, Table};
use crate::eval::hand_in::HandIn;
use crate::report::hand_ins;

/// What checking a folder showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Sameness {
    /// Its files are what its config gives.
    Same,
    /// They are not, or they contradict each other.
    Different,
    /// They agree with each other, but no training repeats them.
    Unverifiable,
    /// The folder cannot be read.
    Broken,
}

/// One run's result.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Verified {
    /// The run's folder.
    pub run: PathBuf,
    /// What checking it showed.
    pub result: Sameness,
    /// What was compared and what was not, or what is wrong.
    pub reason: String,
    /// Its learner, its budget and its marks.
    #[serde(flatten)]
    pub hand_in: HandIn,
}

/// The results of some runs.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Verification {
    /// In the order given, with a sweep's trials in its place.
    pub runs: Vec<Verified>,
}

impl Verification {
    /// Whether no run is different or broken, nor, if `strict`, unverifiable.
    pub fn passed(&self, strict: bool) -> bool {
        self.runs.iter().all(|run| match run.result {
            Sameness::Same => true,
            Sameness::Unverifiable => !strict,
            Sameness::Different | Sameness::Broken => false,
        })
    }

    /// A row for each run. CSV has all that is known of it; for reading, only marks are added.
    pub fn table(&self, format: Format) -> String {
        let is_csv = format == Format::Csv;
        let columns = if is_csv { 3 + hand_ins::COLUMNS.len() } else { 3 };
        let mut table = Table::new(columns);
        table.push(["run", "result", "reason"].iter().chain(&hand_ins::COLUMNS).take(columns));
        for Verified { run, result, reason, hand_in } in &self.runs {
            let own =
                [run.display().to_string(), format!("{result:?}").to_lowercase(), reason.clone()];
            table.push(own.iter().chain(&hand_ins::cells(hand_in)).take(columns));
        }
        if is_csv {
            return table.render(format);
        }
        let runs = self.runs.iter().map(|run| (run.run.display(), &run.hand_in));
        table.render(format) + &hand_ins::list_marks(runs)
    }
}
