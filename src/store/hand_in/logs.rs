//! Holding a log against the one that it should be.

use std::path::Path;

use super::fault::{Checked, ensure};
use crate::base::error::Result;
use crate::base::names;
use crate::base::text::Text;
use crate::store::EVAL_FILE;
use crate::store::columns::INTERVAL;
use crate::store::journal::COLUMNS;
use crate::store::log::Log;

/// A log's numbers may have been through a spreadsheet.
const TOLERANCE: f64 = 1e-4;
/// A spreadsheet keeps every digit of a smaller count.
const LARGEST_EXACT_COUNT: f64 = 1e11;

/// Whether two values of a column are equal, for all that a log can show.
pub(crate) fn agree(column: &str, given: f64, expected: f64) -> bool {
    if matches!(column, "episodes" | "steps") && expected < LARGEST_EXACT_COUNT {
        return given == expected;
    }
    (given - expected).abs() <= TOLERANCE * expected.abs().max(1.0)
        || given.is_nan() && expected.is_nan()
}

fn shown(value: f64) -> String {
    if value.is_nan() { "empty".to_owned() } else { value.to_string() }
}

/// curve.csv or eval.csv, as it was handed in.
pub(crate) struct GivenLog {
    pub file: &'static str,
    pub log: Log,
    /// Whether its last line was left out, since a kill may have cut it anywhere.
    pub is_torn: bool,
}

impl GivenLog {
    /// `saved` is the episode up to which an unfinished run's rows are surely whole.
    pub fn read(run: &Path, file: &'static str, saved: Option<u64>) -> Checked<Self> {
        let path = run.join(file);
        ensure!(path.is_file(), "it has no {file}");
        let mut text = Text::read(&path)?;
        let last_line = text.content.rfind('\n').map_or(0, |end| end + 1);
        let episodes = text.content[last_line..].split(',').next().unwrap_or_default().parse();
        let is_torn = saved.is_some_and(|saved| episodes.is_ok_and(|row: u64| row > saved));
        if is_torn {
            text.content.truncate(last_line);
        }
        Ok(Self { file, log: Log::parse(text)?, is_torn })
    }

    /// Checks that it has the usual columns and `more`, in numbers that a run can write, and gives
    /// the names of any others.
    pub fn check_columns(&self, more: &[String]) -> Checked<Vec<&str>> {
        let mut others: Vec<&str> = self.log.column_names().collect();
        for name in COLUMNS.into_iter().chain(more.iter().map(String::as_str)) {
            let index = others.iter().position(|other| names::same(other, name));
            ensure!(index.is_some(), "{} has no column {name}", self.file);
            others.remove(index.unwrap_or_default());
            // Only an update can be missing from a row, and an evaluation makes none.
            if self.file == EVAL_FILE {
                self.log.column(name)?
            } else {
                self.log.with_gaps(name)?
            };
        }
        for name in ["episodes", "steps", "seconds"] {
            let column = self.log.column(name)?;
            let falls = |&row: &usize| column[row] < column[row - 1] - TOLERANCE * column[row];
            let row = (1..column.len()).find(falls);
            ensure!(row.is_none(), "{} has {name} that fall from one row to the next", self.file);
        }
        others.retain(|name| !name.is_empty());
        Ok(others)
    }

    pub fn rows(&self) -> Result<usize> {
        Ok(self.log.column("episodes")?.len())
    }

    /// `None` if it has no rows.
    pub fn last(&self, column: &str) -> Result<Option<f64>> {
        Ok(self.log.column(column)?.last().copied())
    }

    /// Checks that its last row has these values, which `source` gives.
    pub fn check_last(&self, values: &[(&str, f64)], source: &str) -> Checked {
        for &(name, expected) in values {
            let last = self.last(name)?;
            ensure!(last.is_some(), "{} has no rows", self.file);
            let last = last.unwrap_or_default();
            ensure!(
                agree(name, last, expected),
                "{} ends with {name} {last}, but {source} gives {expected}",
                self.file
            );
        }
        Ok(())
    }

    /// Checks the rows that both logs have. Times count only if one training wrote both.
    pub fn check_rows(&self, expected: &Log, with_times: bool, source: &str) -> Checked {
        let episodes = expected.column("episodes")?;
        for name in expected.column_names().filter(|&name| with_times || name != "seconds") {
            if INTERVAL.contains(&name) && !self.log.has(name) {
                continue;
            }
            let pairs = self.log.with_gaps(name)?.into_iter().zip(expected.with_gaps(name)?);
            for ((&given, &expected), episode) in pairs.zip(episodes) {
                ensure!(
                    agree(name, given, expected),
                    "{} has {name} {}, not {}, at episode {episode}, by {source}",
                    self.file,
                    shown(given),
                    shown(expected)
                );
            }
        }
        Ok(())
    }

    /// Checks that it has from `least` to `most` rows.
    pub fn check_length(&self, least: usize, most: usize, source: &str) -> Checked {
        let rows = self.rows()?;
        let expected = rows.clamp(least, most);
        ensure!(rows == expected, "{} has {rows} rows, not {expected}, by {source}", self.file);
        Ok(())
    }
}
