//! CSV as people and spreadsheets save it.

use csv::StringRecord;

use super::error::{Error, Place, Result};
use super::names;
use super::text::Text;

pub(crate) struct Sheet {
    pub headers: StringRecord,
    pub header_place: Place,
    /// Each row that is not blank, with where it is written.
    pub rows: Vec<(Place, StringRecord)>,
    decimal_comma: bool,
}

impl Sheet {
    /// The header is the first line with a cell for each of `words`; `usual_header` is for the error if
    /// there is none. What stands above it is a title, and a line that begins with `#` a comment.
    pub fn parse(text: &Text, words: &[&str], usual_header: &str) -> Result<Self> {
        let marks = |line: &str| {
            let count = |&mark: &u8| line.matches(char::from(mark)).count();
            [b'|', b'\t', b';', b','].into_iter().filter(|mark| count(mark) > 0).max_by_key(count)
        };
        let is_comment = |line: &str| line.trim_start().starts_with('#');
        let header = text.content.lines().enumerate().find_map(|(index, line)| {
            let delimiter = marks(line).filter(|_| !is_comment(line))?;
            let has = |word| {
                line.split(char::from(delimiter))
                    .any(|cell| names::same(cell.trim().trim_matches('"'), word))
            };
            words.iter().copied().all(has).then_some((index, delimiter))
        });
        let Some((header_line, delimiter)) = header else {
            return Err(Error::input("no line names the columns")
                .fix(format!("start with the line {usual_header}"))
                .at(text.place(0, None)));
        };
        let lines = text.content.split_inclusive('\n').skip(header_line);
        let body: String = lines.map(|line| if is_comment(line) { "\n" } else { line }).collect();
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(body.as_bytes());
        let unreadable = |error: csv::Error| {
            Error::input(format!("this is not CSV: {error}")).at(text.place(header_line, None))
        };
        let headers = reader.headers().map_err(unreadable)?.clone();
        let mut rows = Vec::new();
        for record in reader.records() {
            let record = record.map_err(unreadable)?;
            // The reader's position is before the blank lines that it skipped.
            let (line, byte) = record.position().map_or((1, 0), |at| (at.line(), at.byte()));
            let blanks = body.as_bytes()[byte as usize..].iter().take_while(|&&b| b == b'\n');
            let place = text.place(header_line + line as usize - 1 + blanks.count(), None);
            if record.iter().all(str::is_empty) || record == headers {
                continue;
            }
            if record.iter().skip(headers.len()).any(|cell| !cell.is_empty()) {
                let (cells, columns) = (record.len(), headers.len());
                return Err(Error::input(format!(
                    "this row has {cells} cells for {columns} columns"
                ))
                .fix("write numbers with a decimal point and no commas")
                .at(place));
            }
            rows.push((place, record));
        }
        // Where commas do not part the cells they are decimal commas. But 1,250 is no sign of
        // them: it may be over a thousand.
        let has_comma = |cell: &str| {
            cell.split_once(',').is_some_and(|(whole, part)| {
                let may_be_thousands = part.len() == 3
                    && matches!(whole.parse::<i16>().map(i16::unsigned_abs), Ok(1..=999));
                !may_be_thousands && format!("{whole}.{part}").parse::<f64>().is_ok()
            })
        };
        let decimal_comma = delimiter != b',' && rows.iter().flat_map(|row| &row.1).any(has_comma);
        Ok(Self { headers, header_place: text.place(header_line, None), rows, decimal_comma })
    }

    /// The first column that goes by one of `spellings`.
    pub fn column(&self, spellings: &[&str]) -> Option<usize> {
        self.headers.iter().position(|header| spellings.iter().any(|s| names::same(s, header)))
    }

    /// A cell with its decimal mark as a point and its minus sign as a hyphen.
    pub fn numeral(&self, cell: &str) -> String {
        let cell = cell.replace('\u{2212}', "-");
        // Among decimal commas a point may mark thousands. As a comma, it is refused.
        let swapped = |mark| match mark {
            ',' => '.',
            '.' => ',',
            other => other,
        };
        if self.decimal_comma { cell.chars().map(swapped).collect() } else { cell }
    }
}
