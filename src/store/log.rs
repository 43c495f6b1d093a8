//! Reading curve.csv or eval.csv back as an array.

use std::path::Path;

use ndarray::{Array1, Array2, ArrayView1};

use super::columns::{self, TOTAL_RETURN};
use super::journal::COLUMNS;
use crate::base::error::{Error, Place, Result};
use crate::base::names;
use crate::base::notes::Notes;
use crate::base::sheet::{COMMENTED_ROW, Sheet};
use crate::base::text::Text;

/// A log's numbers, by row and column. A cell that holds no number is NaN.
pub(crate) struct Log {
    headers: Vec<String>,
    header_place: Place,
    /// Where each row is written, if it was read from text.
    places: Vec<Place>,
    values: Array2<f64>,
    notes: Vec<String>,
}

impl Log {
    /// Reads a log, also as a spreadsheet saves it.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(Text::read(path)?)
    }

    pub fn of(headers: Vec<String>, values: Array2<f64>, place: Place) -> Self {
        Self { headers, header_place: place, places: Vec::new(), values, notes: Vec::new() }
    }

    pub fn parse(text: Text) -> Result<Self> {
        let is_header = |cells: &[&str]| {
            COLUMNS[..2].iter().all(|name| cells.iter().any(|cell| names::same(cell, name)))
        };
        let sheet = Sheet::find(&text, is_header);
        let sheet = sheet.ok_or_else(|| Sheet::no_header(&text, &COLUMNS))?;
        let (headers, columns, unnamed) = columns_by_name(&sheet.headers);
        if headers.is_empty() {
            return Err(Sheet::no_header(&text, &COLUMNS));
        }
        let mut notes = Notes::default();
        let mark = sheet.decimal_mark(&columns.concat(), &mut notes)?;
        // A run that is still going may be in the middle of a row.
        let open_line = text.content.matches('\n').count();
        let mut places = Vec::new();
        let mut values: Vec<f64> = Vec::new();
        sheet.each_record(&mut notes, |record, notes| {
            let place = text.place(record.line, None);
            let is_short = record.cells.len() < sheet.headers.len();
            if record.has_hash {
                if !is_short {
                    notes.add(place, COMMENTED_ROW);
                }
                return Ok(());
            }
            if is_short && record.line == open_line {
                notes.add(place, "the last row is cut short, and is left out");
                return Ok(());
            }
            for twins in &columns {
                let cell = record.agreed(twins, &sheet.headers).map_err(|e| e.at(place.clone()))?;
                values.push(mark.numeral(cell).parse().unwrap_or(f64::NAN));
            }
            if unnamed.iter().any(|&column| !record.cell(column).is_empty()) {
                notes.add(place.clone(), "a cell under an empty heading is not used");
            }
            let mut latest = values.rchunks(columns.len());
            if latest.next() == latest.next() {
                notes.add(place.clone(), "this row repeats the one above");
            }
            places.push(place);
            Ok(())
        })?;
        let values = Array2::from_shape_vec((places.len(), columns.len()), values)
            .expect("each row has a value for each column");
        for (name, column) in headers.iter().zip(values.columns()) {
            if !column.is_empty() && column.iter().all(|value| value.is_nan()) {
                let note = format!("the column `{name}` holds no numbers, and is not used");
                notes.add(sheet.header_place(), note);
            }
        }
        let notes = notes.into_lines();
        Ok(Self { headers, header_place: sheet.header_place(), places, values, notes })
    }

    /// What the file holds that is not used, or may be a slip.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub fn is_empty(&self) -> bool {
        self.values.nrows() == 0
    }

    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.headers.iter().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.column_names().any(|header| names::same(header, name))
    }

    /// A column that holds nothing but numbers.
    pub fn column(&self, name: &str) -> Result<ArrayView1<'_, f64>> {
        let Some(index) = self.column_names().position(|header| names::same(header, name)) else {
            let known: Vec<&str> = self.column_names().collect();
            return Err(columns::unknown(name, &known).at(self.header_place.clone()));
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

    /// A column, or the total return, which follows from two others.
    pub fn measure(&self, name: &str) -> Result<Array1<f64>> {
        if name != TOTAL_RETURN || self.has(name) {
            return Ok(self.column(name)?.to_owned());
        }
        let mut totals = self.block_sizes()? * self.column("mean_return")?;
        for row in 1..totals.len() {
            totals[row] += totals[row - 1];
        }
        Ok(totals)
    }

    /// How many episodes each row holds.
    pub fn block_sizes(&self) -> Result<Array1<f64>> {
        let episodes = self.running_total("episodes")?;
        Ok(Array1::from_shape_fn(episodes.len(), |row| {
            episodes[row] - row.checked_sub(1).map_or(0.0, |row| episodes[row])
        }))
    }

    /// The area under a curve, as its mean over all episodes.
    pub fn area(&self, name: &str) -> Result<f64> {
        let sizes = self.block_sizes()?;
        Ok(self.measure(name)?.dot(&sizes) / sizes.sum().max(1.0))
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
        Error::input(cause).fix(fix).at(self.places.get(row).unwrap_or(&self.header_place).clone())
    }
}

/// Each name, the columns that go by it, and the columns that have none.
fn columns_by_name(all: &[String]) -> (Vec<String>, Vec<Vec<usize>>, Vec<usize>) {
    let mut headers: Vec<String> = Vec::new();
    let mut columns: Vec<Vec<usize>> = Vec::new();
    let mut unnamed = Vec::new();
    for (column, header) in all.iter().enumerate() {
        if header.is_empty() {
            unnamed.push(column);
        } else if let Some(twin) = headers.iter().position(|known| names::same(known, header)) {
            columns[twin].push(column);
        } else {
            headers.push(header.clone());
            columns.push(vec![column]);
        }
    }
    (headers, columns, unnamed)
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

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(1000))]

        #[test]
        fn any_text_is_a_log_or_an_error(text in r#"(episodes[,;]steps[,;]mean_return\n)?([0-9,;.\n"\t #e-]|\PC){0,40}"#) {
            if let Ok(returns) = returns(&text) {
                assert!(returns.iter().all(|value| value.is_finite()));
            }
        }
    }

    #[test]
    fn what_a_log_does_not_use_is_noted_or_refused() {
        let said = |csv: &str| match Log::parse(Text::new("curve.csv", csv)) {
            Ok(log) => log.notes().join("\n"),
            Err(error) => format!("refused: {error}"),
        };
        assert_eq!(said("# a run\nepisodes,steps,y\n1,5,0\n# later\n2,9,0\n"), "");
        for (csv, words) in [
            ("My run\nepisodes,steps,y\n1,5,0\n", "curve.csv:1: this line is above the header"),
            (
                "episodes,steps,y\n#1,5,0\n#2,9,0\n",
                "curve.csv:2 (and 1 more): this line looks like",
            ),
            ("episodes,steps,y\n1,5,0\n2,9", "curve.csv:3: the last row is cut short"),
            ("episodes,steps,y\n1,5,0\n1,5,0\n", "curve.csv:3: this row repeats"),
            ("episodes,steps,\n1,5,0\n", "curve.csv:2: a cell under an empty heading"),
            ("episodes,steps,by\n1,5,me\n", "curve.csv:1: the column `by` holds no numbers"),
            ("episodes;steps;y\n1;5;1.250\n", "curve.csv:2: the point in `1.250`"),
            ("episodes,steps,y,Y\n1,5,0,0\n2,9,0,7\n", "refused: curve.csv:3: two columns"),
            ("1,5,0\nepisodes,steps,y\n2,9,0\n", "refused: curve.csv:1: this row stands above"),
            ("episodes,steps,y\n1,5,\"0\n2,9,0\n", "refused: curve.csv:2: a quote mark"),
        ] {
            assert!(said(csv).starts_with(words), "{}", said(csv));
        }
    }

    #[test]
    fn a_point_among_decimal_commas_is_refused_by_line() {
        let error = returns("episodes;steps;mean_return\n1;5;0,5\n2;9;1.250\n").unwrap_err();
        assert!(error.to_string().starts_with("curve.csv:3: "), "{error}");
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
