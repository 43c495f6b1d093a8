//! Reading curve.csv or eval.csv back as an array.

use std::path::Path;

use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::columns::{self, TOTAL_RETURN};
use super::journal::COLUMNS;
use crate::base::error::{Error, Place, Result};
use crate::base::names;
use crate::base::notes::Notes;
use crate::base::sheet::{COMMENTED_ROW, Sheet};
use crate::base::text::{Text, printable};

/// How tools write a cell that has no value.
const GAPS: [&str; 5] = ["", "nan", "na", "n/a", "#n/a"];
/// Stands for a cell that is neither a number nor a gap.
const UNREADABLE: f64 = f64::INFINITY;

/// A log's numbers, by row and column. A gap, such as the loss of a row with no update, is NaN.
pub(crate) struct Log {
    headers: Vec<String>,
    header_place: Place,
    /// Where each row is written, if it was read from text.
    places: Vec<Place>,
    values: Array2<f64>,
    /// The columns that can have no gaps.
    whole: &'static [&'static str],
    notes: Vec<String>,
}

/// A kind of log file.
pub(super) struct Layout {
    /// The columns by which its header is known.
    pub telling: &'static [&'static str],
    /// Those that any such file has, and that hold no flags.
    pub usual: &'static [&'static str],
}

const OWN_LAYOUT: Layout = Layout { telling: &["episodes", "steps"], usual: &COLUMNS };

impl Layout {
    fn sheet<'t>(&self, text: &'t Text) -> Option<Sheet<'t>> {
        Sheet::find(text, |cells| {
            self.telling.iter().all(|name| cells.iter().any(|cell| names::same(cell, name)))
        })
    }

    pub fn fits(&self, text: &Text) -> bool {
        self.sheet(text).is_some()
    }
}

/// The values that a column has, without its gaps.
pub(crate) struct Series {
    pub values: Array1<f64>,
    rows: Vec<usize>,
}

impl Series {
    /// Another column of the same log, in the same rows.
    pub fn beside(&self, column: ArrayView1<'_, f64>) -> Array1<f64> {
        column.select(Axis(0), &self.rows)
    }
}

impl Log {
    /// Reads a log, also as a spreadsheet saves it.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(Text::read(path)?)
    }

    pub fn of(headers: Vec<String>, values: Array2<f64>, place: Place) -> Self {
        let places = Vec::new();
        Self { headers, header_place: place, places, values, whole: &COLUMNS, notes: Vec::new() }
    }

    /// Of columns that are equally long, and may all have gaps. Of two with one name the first counts.
    pub(super) fn of_columns(
        all: &[(&str, Array1<f64>)],
        place: Place,
        notes: Vec<String>,
    ) -> Self {
        let headers = all.iter().map(|column| column.0.to_owned()).collect();
        let shape = (all[0].1.len(), all.len());
        let values = Array2::from_shape_fn(shape, |(row, column)| all[column].1[row]);
        Self { whole: &[], notes, ..Self::of(headers, values, place) }
    }

    pub fn parse(text: Text) -> Result<Self> {
        Ok(Self { whole: &COLUMNS, ..Self::parse_as(text, &OWN_LAYOUT)? })
    }

    pub(super) fn parse_as(text: Text, layout: &Layout) -> Result<Self> {
        let sheet = layout.sheet(&text).ok_or_else(|| Sheet::no_header(&text, layout.usual))?;
        let (headers, columns, unnamed) = columns_by_name(&sheet.headers);
        if headers.is_empty() {
            return Err(Sheet::no_header(&text, layout.usual));
        }
        let is_usual = |name: &str| layout.usual.iter().any(|usual| names::same(usual, name));
        let may_be_flags: Vec<bool> = headers.iter().map(|name| !is_usual(name)).collect();
        let mut notes = Notes::default();
        let mark = sheet.decimal_mark(&columns.concat(), &mut notes)?;
        // A run that is still going may be in the middle of a row.
        let open_line = text.content.matches('\n').count();
        let mut places = Vec::new();
        let mut values: Vec<f64> = Vec::new();
        sheet.each_record(&mut notes, |record, notes| {
            let place = text.place(record.line, None);
            let is_short = record.cells.len() < sheet.headers.len();
            if record.has_hash && !is_spreadsheet_error(record.cell(0)) {
                if !is_short {
                    notes.add(place, COMMENTED_ROW);
                }
                return Ok(());
            }
            if is_short && record.line == open_line {
                notes.add(place, "the last row is cut short, and is left out");
                return Ok(());
            }
            for (twins, &may_be_flag) in columns.iter().zip(&may_be_flags) {
                let cell = record.agreed(twins, &sheet.headers).map_err(|e| e.at(place.clone()))?;
                values.push(number_in(&mark.numeral(cell), may_be_flag));
            }
            if unnamed.iter().any(|&column| !record.cell(column).is_empty()) {
                notes.add(place.clone(), "a cell under an empty heading is not used");
            }
            let mut latest = values.rchunks(columns.len());
            let is_same = |(a, b): (&f64, &f64)| a == b || a.is_nan() && b.is_nan();
            if let (Some(row), Some(above)) = (latest.next(), latest.next())
                && row.iter().zip(above).all(is_same)
            {
                notes.add(place.clone(), "this row repeats the one above");
            }
            places.push(place);
            Ok(())
        })?;
        let values = Array2::from_shape_vec((places.len(), columns.len()), values)
            .expect("each row has a value for each column");
        for (name, column) in headers.iter().zip(values.columns()) {
            let has_text = column.iter().any(|&value| value == UNREADABLE);
            if has_text && !column.iter().any(|value| value.is_finite()) {
                let note = format!("the column `{name}` holds no numbers, and is not used");
                notes.add(sheet.header_place(), note);
            }
        }
        let notes = notes.into_lines();
        Ok(Self { headers, header_place: sheet.header_place(), places, values, whole: &[], notes })
    }

    /// What the file holds that is not used, or may be a slip.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(super) fn note(&mut self, row: usize, note: &str) {
        self.notes.push(printable(&format!("{}: {note}", self.place(row))));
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

    /// Whether it has a [`series`](Self::series) of this name.
    pub fn gives(&self, name: &str) -> bool {
        self.has(name) || name == TOTAL_RETURN
    }

    /// A column that holds nothing but numbers.
    pub fn column(&self, name: &str) -> Result<ArrayView1<'_, f64>> {
        self.checked(name, false)
    }

    /// A column with NaN for its gaps. Those that every run logs can have none.
    pub fn with_gaps(&self, name: &str) -> Result<ArrayView1<'_, f64>> {
        self.checked(name, !self.whole.iter().any(|whole| names::same(whole, name)))
    }

    fn checked(&self, name: &str, allows_gaps: bool) -> Result<ArrayView1<'_, f64>> {
        let Some(index) = self.column_names().position(|header| names::same(header, name)) else {
            let known: Vec<&str> = self.column_names().collect();
            return Err(columns::unknown(name, &known).at(self.header_place.clone()));
        };
        let column = self.values.column(index);
        let is_bad = |value: &f64| value.abs() > 1e100 || value.is_nan() && !allows_gaps;
        let Some(row) = column.iter().position(is_bad) else { return Ok(column) };
        let fix = if column[row].is_nan() {
            "every row needs one: fill it in, or remove the row"
        } else {
            "write it with a decimal point and no other marks"
        };
        Err(self.fault(row, format!("`{name}` is not a number here"), fix))
    }

    /// Of a column, or of the total return, which follows from two others.
    pub fn series(&self, name: &str) -> Result<Series> {
        let column = if name != TOTAL_RETURN || self.has(name) {
            self.with_gaps(name)?.to_owned()
        } else {
            let mut totals = self.block_sizes()? * self.column("mean_return")?;
            totals.accumulate_axis_inplace(Axis(0), |before, total| *total += before);
            totals
        };
        let rows: Vec<usize> = (0..column.len()).filter(|&row| !column[row].is_nan()).collect();
        Ok(Series { values: column.select(Axis(0), &rows), rows })
    }

    /// The last value of a column; NaN if it has none.
    pub fn last(&self, name: &str) -> Result<f64> {
        Ok(self.series(name)?.values.last().copied().unwrap_or(f64::NAN))
    }

    /// How many episodes each row holds.
    pub fn block_sizes(&self) -> Result<Array1<f64>> {
        let episodes = self.running_total("episodes")?;
        Ok(Array1::from_shape_fn(episodes.len(), |row| {
            episodes[row] - row.checked_sub(1).map_or(0.0, |row| episodes[row])
        }))
    }

    /// The area under a curve, as its mean over the episodes that have a value; NaN if none has.
    pub fn area(&self, name: &str) -> Result<f64> {
        let series = self.series(name)?;
        let sizes = series.beside(self.block_sizes()?.view());
        Ok(if sizes.is_empty() {
            f64::NAN
        } else {
            series.values.dot(&sizes) / sizes.sum().max(1.0)
        })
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
        Error::input(cause).fix(fix).at(self.place(row))
    }

    pub(super) fn place(&self, row: usize) -> Place {
        self.places.get(row).unwrap_or(&self.header_place).clone()
    }
}

/// Such as `#DIV/0!`, which begins as a comment does.
fn is_spreadsheet_error(cell: &str) -> bool {
    let is_one_word = !cell.contains(|c: char| c.is_lowercase() || c.is_whitespace());
    cell == "#N/A" || is_one_word && cell.ends_with(['!', '?'])
}

fn number_in(cell: &str, may_be_flag: bool) -> f64 {
    match cell.parse() {
        Ok(number) => number,
        Err(_) if GAPS.iter().any(|gap| cell.eq_ignore_ascii_case(gap)) => f64::NAN,
        Err(_) if may_be_flag && cell.eq_ignore_ascii_case("true") => 1.0,
        Err(_) if may_be_flag && cell.eq_ignore_ascii_case("false") => 0.0,
        Err(_) => UNREADABLE,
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
    fn gaps_are_left_out_but_for_the_columns_of_every_run() {
        let csv = "episodes,steps,mean_return,loss,kl,value_loss\n\
                   1,5,1,,x,\n2,9,,4,1,\n5,20,1,8,1,\n6,22,1,NA,1,\n";
        let log = Log::parse(Text::new("curve.csv", csv)).unwrap();
        let loss = log.series("loss").unwrap();
        assert_eq!(loss.values.to_vec(), [4.0, 8.0]);
        assert_eq!(loss.beside(log.column("steps").unwrap()).to_vec(), [9.0, 20.0]);
        assert_eq!([log.area("loss").unwrap(), log.last("loss").unwrap()], [7.0, 8.0]);
        assert!(log.area("value_loss").unwrap().is_nan() && log.notes().is_empty());
        for (column, place) in [("kl", "curve.csv:2: "), ("mean_return", "curve.csv:3: ")] {
            let error = log.with_gaps(column).unwrap_err();
            assert!(error.to_string().starts_with(place), "{error}");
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
