//! curve.csv and eval.csv: written row by row, and read back as an array.

use std::fs::File;
use std::path::{Path, PathBuf};

use ndarray::{Array2, ArrayView1};

use crate::base::error::{Error, Result};
use crate::base::names;
use crate::base::sheet::Sheet;
use crate::base::text::Text;
use crate::lab::trainer::Tally;
use crate::learn::schedule::Counts;

const COLUMNS: [&str; 6] =
    ["episodes", "steps", "seconds", "mean_return", "mean_steps", "truncated"];

pub(in crate::lab) struct LogWriter {
    path: PathBuf,
    writer: csv::Writer<File>,
}

impl LogWriter {
    /// Starts a new file, with a column for each metric and then for each of `extra`.
    pub fn create(path: PathBuf, metrics: &[String], extra: &[&str]) -> Result<Self> {
        let file = File::create_new(&path).map_err(|error| Error::writing(&path, error))?;
        let mut log = Self { path, writer: csv::Writer::from_writer(file) };
        log.write(
            COLUMNS
                .into_iter()
                .chain(metrics.iter().map(String::as_str))
                .chain(extra.iter().copied()),
        )?;
        log.flush()?;
        Ok(log)
    }

    pub fn row(&mut self, done: Counts, seconds: f64, tally: &Tally, extra: &[f64]) -> Result<()> {
        let totals = [done.episodes.to_string(), done.steps.to_string(), format!("{seconds:.6}")];
        let sums = [tally.total_reward, tally.steps as f64, tally.truncated as f64];
        let means = sums
            .into_iter()
            .chain(tally.achieved.iter().map(|&count| count as f64))
            .map(|sum| tally.mean(sum));
        // Seven digits are more than a mean is good for, and keep the file small.
        self.write(
            totals
                .into_iter()
                .chain(means.chain(extra.iter().copied()).map(|value| (value as f32).to_string())),
        )
    }

    pub fn flush(&mut self) -> Result<()> {
        self.writer.flush().map_err(|error| Error::writing(&self.path, error))
    }

    fn write(&mut self, fields: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<()> {
        self.writer.write_record(fields).map_err(|error| Error::writing(&self.path, error))
    }
}

/// A log's numbers, by row and column. A cell that holds no number is NaN.
pub(in crate::lab) struct Log {
    sheet: Sheet,
    values: Array2<f64>,
}

impl Log {
    /// Reads a log, also as a spreadsheet saves it.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(Text::read(path)?)
    }

    fn parse(text: Text) -> Result<Self> {
        let mut sheet = Sheet::parse(&text, &["episodes", "steps"], &COLUMNS.join(","))?;
        // A run that is still going may be in the middle of a row.
        if !text.content.ends_with('\n') {
            sheet.rows.pop_if(|last| last.1.len() < sheet.headers.len());
        }
        let shape = (sheet.rows.len(), sheet.headers.len());
        let values = Array2::from_shape_fn(shape, |(row, column)| {
            let cell = sheet.rows[row].1.get(column).unwrap_or_default();
            sheet.numeral(cell).parse().unwrap_or(f64::NAN)
        });
        Ok(Self { sheet, values })
    }

    pub fn is_empty(&self) -> bool {
        self.sheet.rows.is_empty()
    }

    /// A column that holds nothing but numbers.
    pub fn column(&self, name: &str) -> Result<ArrayView1<'_, f64>> {
        let Some(index) = self.sheet.column(&[name]) else {
            let known: Vec<&str> = self.sheet.headers.iter().collect();
            return Err(names::unknown("column", name, &known).at(self.sheet.header_place.clone()));
        };
        let column = self.values.column(index);
        match column.iter().position(|value| !value.is_finite() || value.abs() > 1e100) {
            None => Ok(column),
            Some(row) => Err(self.fault(
                row,
                format!("`{name}` is not a number here"),
                "write it with a decimal point and no other marks",
            )),
        }
    }

    /// A column that never falls.
    pub fn running_total(&self, name: &str) -> Result<ArrayView1<'_, f64>> {
        let column = self.column(name)?;
        match (1..column.len()).find(|&row| column[row] < column[row - 1]) {
            None => Ok(column),
            Some(row) => Err(self.fault(
                row,
                format!("`{name}` falls here, but it is a running total"),
                "sort the rows by episodes",
            )),
        }
    }

    fn fault(&self, row: usize, cause: String, fix: &str) -> Error {
        Error::input(cause).fix(fix).at(self.sheet.rows[row].0.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn returns(csv: &str) -> Result<Vec<f64>> {
        Ok(Log::parse(Text::new("curve.csv", csv))?.column("mean_return")?.to_vec())
    }

    #[test]
    fn a_log_reads_the_same_after_a_spreadsheet_or_in_mid_write() {
        for csv in [
            "episodes,steps,mean_return\n1,5,0.5\n2,9,1250\n",
            "episodes,steps,mean_return\n1,5,0.5\n2,9,1250\n3,1",
            "My run\n\nEpisodes;Steps;Mean Return;note\n1;5;0,5;low\n;;;\n2;9;1,25E+03;\n",
            "\"episodes\"\t\"steps\"\t\"mean_return\"\n1\t5\t 0.5\n2\t9\t1250",
        ] {
            assert_eq!(returns(csv).unwrap(), [0.5, 1250.0], "{csv}");
        }
    }

    #[test]
    fn a_doubtful_number_is_refused_by_line() {
        for row in ["2,9,0,5", "2,9,\"1,250\"", "2,9,", "2,9,inf"] {
            let error =
                returns(&format!("episodes,steps,mean_return\n1,5,0.5\n{row}\n")).unwrap_err();
            assert!(error.to_string().starts_with("curve.csv:3: "), "{error}");
        }
    }
}
