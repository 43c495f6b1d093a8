//! curve.csv and eval.csv: written row by row, and read back as an array.

use std::fs::File;
use std::path::{Path, PathBuf};

use ndarray::{Array2, ArrayView1};

use crate::base::error::{Error, Place, Result};
use crate::base::names;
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
    text: Text,
    columns: Vec<String>,
    values: Array2<f64>,
    /// The line of each row, from 0.
    lines: Vec<usize>,
}

impl Log {
    /// Reads a log, also as a spreadsheet saves it.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(Text::read(path)?)
    }

    fn parse(text: Text) -> Result<Self> {
        let is_header = |line: &str| {
            line.to_lowercase().contains("episodes") && line.to_lowercase().contains("steps")
        };
        let Some((header_line, header)) =
            text.content.lines().enumerate().find(|(_, line)| is_header(line))
        else {
            return Err(Error::input("no line names the columns")
                .fix(format!("start the file with {}", COLUMNS.join(",")))
                .at(Place::whole(&text.start.source)));
        };
        let delimiter = [b',', b';', b'\t', b'|']
            .into_iter()
            .max_by_key(|&mark| header.matches(char::from(mark)).count())
            .unwrap_or(b',');
        let body: String = text.content.split_inclusive('\n').skip(header_line).collect();
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(body.as_bytes());
        let unreadable = |error: csv::Error| {
            Error::input(format!("this is not CSV: {error}")).at(Place::whole(&text.start.source))
        };
        let headers = reader.headers().map_err(unreadable)?.clone();
        let mut records = reader.records().collect::<csv::Result<Vec<_>>>().map_err(unreadable)?;
        // A run that is still going may be in the middle of a row.
        if !body.ends_with('\n') && records.last().is_some_and(|last| last.len() < headers.len()) {
            records.pop();
        }
        records.retain(|record| record.iter().any(|cell| !cell.is_empty()) && *record != headers);
        let line_of = |record: &csv::StringRecord| {
            header_line + record.position().map_or(0, |at| at.line() as usize - 1)
        };
        if let Some(long) = records
            .iter()
            .find(|record| record.iter().skip(headers.len()).any(|cell| !cell.is_empty()))
        {
            return Err(Error::input(format!(
                "this row has {} cells for {} columns",
                long.len(),
                headers.len()
            ))
            .fix("write numbers with a decimal point and no commas")
            .at(text.place(line_of(long), None)));
        }
        // Where commas do not part the cells they are decimal commas, unless points are about.
        let decimal_comma =
            delimiter != b',' && !records.iter().flatten().any(|cell| cell.contains('.'));
        let number = |cell: &str| {
            if decimal_comma { cell.replace(',', ".").parse() } else { cell.parse() }.ok()
        };
        let values = Array2::from_shape_fn((records.len(), headers.len()), |(row, column)| {
            records[row].get(column).and_then(number).unwrap_or(f64::NAN)
        });
        let lines = records.iter().map(line_of).collect();
        Ok(Self { columns: headers.iter().map(str::to_owned).collect(), values, lines, text })
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// A column that holds nothing but numbers.
    pub fn column(&self, name: &str) -> Result<ArrayView1<'_, f64>> {
        let Some(index) = self.columns.iter().position(|column| names::same(column, name)) else {
            let known: Vec<&str> = self.columns.iter().map(String::as_str).collect();
            return Err(
                names::unknown("column", name, &known).at(Place::whole(&self.text.start.source))
            );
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
        Error::input(cause).fix(fix).at(self.text.place(self.lines[row], None))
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
