//! Reading curve.csv or eval.csv back as an array.

use std::path::Path;

use ndarray::{Array2, ArrayView1};

use super::journal::COLUMNS;
use crate::base::error::{Error, Result};
use crate::base::names;
use crate::base::sheet::Sheet;
use crate::base::text::Text;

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

    pub fn parse(text: Text) -> Result<Self> {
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

    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.sheet.headers.iter()
    }

    /// A column that holds nothing but numbers.
    pub fn column(&self, name: &str) -> Result<ArrayView1<'_, f64>> {
        let Some(index) = self.sheet.column(&[name]) else {
            let known: Vec<&str> = self.column_names().collect();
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
