//! CSV as people and spreadsheets save it.

use std::borrow::Cow;
use std::io::Cursor;

use csv::StringRecord;

use super::error::{Error, Place, Result};
use super::notes::Notes;
use super::text::Text;

/// No title and header take more bytes, and a large file without a header is refused at once.
const MAX_HEAD: usize = 1 << 20;

pub(crate) struct Sheet<'t> {
    text: &'t Text,
    pub headers: Vec<String>,
    delimiter: u8,
    header_line: usize,
    /// All that follows the header.
    body: &'t str,
}

#[derive(Default)]
pub(crate) struct Record {
    /// Counted from 0.
    pub line: usize,
    pub cells: StringRecord,
    /// Whether it begins with a `#` outside quotes, as a comment does but also a name may.
    pub has_hash: bool,
}

impl Record {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    /// The cell under any of `columns`, which all stand for one thing and so must agree.
    pub fn agreed(&self, columns: &[usize], headers: &[String]) -> Result<&str> {
        let Some((&first, others)) = columns.split_first() else { return Ok("") };
        for &other in others {
            if !self.cell(other).is_empty() && self.cell(other) != self.cell(first) {
                return Err(Error::input(format!(
                    "two columns, `{}` and `{}`, stand for the same thing and differ in this row",
                    headers[first], headers[other]
                ))
                .fix("remove one of the two"));
            }
        }
        Ok(self.cell(first))
    }
}

impl<'t> Sheet<'t> {
    /// The header is the first line whose cells satisfy `is_header`. It may be a comment, as NumPy
    /// writes it, if no other line will do.
    pub fn find(text: &'t Text, is_header: impl Fn(&[&str]) -> bool) -> Option<Self> {
        let mut commented = None;
        let mut end = 0;
        for (index, line) in text.content.split_inclusive('\n').enumerate() {
            end += line.len();
            if end > MAX_HEAD {
                break;
            }
            let uncommented = line.trim_start().strip_prefix('#');
            let line = uncommented.unwrap_or(line);
            let count = |&mark: &u8| line.matches(char::from(mark)).count();
            let marks = [b'|', b'\t', b';', b','].into_iter().filter(|mark| count(mark) > 0);
            let Some(delimiter) = marks.max_by_key(count) else { continue };
            if !is_header(&split(line, delimiter)) {
                continue;
            }
            let cells = reader(line, delimiter).records().next()?.ok()?;
            let headers = cells.iter().map(|cell| cell.trim().to_owned()).collect();
            let body = &text.content[end..];
            let sheet = Self { text, headers, delimiter, header_line: index, body };
            if uncommented.is_none() {
                return Some(sheet);
            }
            commented = Some(sheet);
        }
        commented
    }

    /// The error for a text in which [`find`](Self::find) finds nothing.
    pub fn no_header(text: &Text, usual_header: &[&str]) -> Error {
        Error::input("no line names the columns")
            .fix(format!(
                "start with the line {}, and part all cells by commas, semicolons or tabs",
                usual_header.join(",")
            ))
            .at(text.place(0, None))
    }

    pub fn header_place(&self) -> Place {
        self.text.place(self.header_line, None)
    }

    /// Visits each row below the header that is not blank. Comments are among them, since only
    /// the caller can tell one from a row.
    pub fn each_record(
        &self,
        notes: &mut Notes,
        mut visit: impl FnMut(&Record, &mut Notes) -> Result<()>,
    ) -> Result<()> {
        self.check_title(notes)?;
        let unreadable = |error: csv::Error| {
            Error::input(format!("this is not CSV: {error}")).at(self.header_place())
        };
        let mut reader = reader(self.body, self.delimiter);
        let mut record = Record::default();
        let mut start = 0;
        let mut line = self.header_line + 1;
        while reader.read_record(&mut record.cells).map_err(unreadable)? {
            let mut end = reader.position().byte() as usize;
            let written = self.body[start..end].trim_start_matches(['\n', '\r']);
            record.line = line + line_ends(&self.body[start..end - written.len()]);
            record.has_hash = written.trim_start().starts_with('#');
            let (first, rest) = written.split_once('\n').unwrap_or((written, ""));
            let runs_on = !rest.trim().is_empty();
            if record.has_hash && (runs_on || first.matches('"').count() % 2 == 1) {
                // A quote mark in a comment opens no cell.
                record.cells = split(first, self.delimiter).into_iter().collect();
                end -= written.len() - first.len();
                let mut position = csv::Position::new();
                position.set_byte(end as u64);
                reader.seek(position).map_err(unreadable)?;
            } else if runs_on {
                self.check_quotes(&record, written, end == self.body.len(), notes)?;
            }
            line += line_ends(&self.body[start..end]);
            start = end;
            if self.has_content(&record)? {
                visit(&record, notes)?;
            }
        }
        Ok(())
    }

    fn check_title(&self, notes: &mut Notes) -> Result<()> {
        let numbers = |line: &str| -> Vec<bool> {
            let is_number = |cell: &str| cell.replace(',', ".").parse::<f64>().is_ok();
            split(line, self.delimiter).into_iter().map(is_number).collect()
        };
        let first_row = self.body.lines().map(numbers).find(|row| row.contains(&true));
        for (index, line) in self.text.content.lines().take(self.header_line).enumerate() {
            let place = self.text.place(index, None);
            let cells = split(line, self.delimiter);
            let is_like_a_row = first_row == Some(numbers(line.trim_start_matches([' ', '#'])));
            if cells[0].starts_with('#') {
                if is_like_a_row {
                    notes.add(place, COMMENTED_ROW);
                }
            } else if is_like_a_row {
                return Err(Error::input("this row stands above the line that names the columns")
                    .fix("move that line to the top, or put `# ` before a title")
                    .at(place));
            } else if cells.iter().any(|cell| !cell.is_empty() && *cell != "sep=") {
                notes.add(place, "this line is above the header, so it is taken for a title");
            }
        }
        Ok(())
    }

    /// A stray quote mark makes one cell of all the rows up to the next.
    fn check_quotes(
        &self,
        record: &Record,
        written: &str,
        is_last: bool,
        notes: &mut Notes,
    ) -> Result<()> {
        let place = self.text.place(record.line, None);
        if is_last && written.matches('"').count() % 2 == 1 {
            return Err(Error::input("a quote mark in this row is never closed")
                .fix("close it, or remove it")
                .at(place));
        }
        let mut within = record.cells.iter().flat_map(|cell| cell.lines().skip(1));
        if within.any(|line| split(line, self.delimiter).len() >= 3) {
            notes.add(place, "a quoted cell runs on over lines that look like rows");
        }
        Ok(())
    }

    /// Whether it is more than blanks, a rule as Markdown draws it, or the header again.
    fn has_content(&self, record: &Record) -> Result<bool> {
        let cells = || record.cells.iter().map(str::trim);
        let filler: &[char] = if self.delimiter == b'|' { &['-', ':'] } else { &[] };
        // Files that were joined keep their byte-order marks.
        let is_header = cells().map(|cell| cell.trim_start_matches('\u{feff}')).eq(&self.headers);
        if is_header || cells().all(|cell| cell.trim_matches(filler).is_empty()) {
            return Ok(false);
        }
        if !record.has_hash && cells().skip(self.headers.len()).any(|cell| !cell.is_empty()) {
            return Err(Error::input(format!(
                "this row has {} cells for {} columns",
                record.cells.len(),
                self.headers.len()
            ))
            .fix("write numbers with a decimal point and no commas, and name every column")
            .at(self.text.place(record.line, None)));
        }
        Ok(true)
    }

    /// How the numbers in `columns` are written. `1,250` and `1.250` are no sign of either mark,
    /// since they may be over a thousand.
    pub fn decimal_mark(&self, columns: &[usize], notes: &mut Notes) -> Result<DecimalMark> {
        if self.delimiter == b',' && !self.body.contains('"') {
            return Ok(DecimalMark::Point);
        }
        let mut has_comma = false;
        let mut has_point = false;
        let mut ambiguous = None;
        self.each_record(&mut Notes::default(), |record, _| {
            for &column in columns.iter().filter(|_| !record.has_hash) {
                let cell = DecimalMark::Point.numeral(record.cell(column));
                let Some((whole, part)) = cell.trim_end_matches(['%', ' ']).split_once([',', '.'])
                else {
                    continue;
                };
                if part.len() == 3 && matches!(whole.parse().map(i16::unsigned_abs), Ok(1..=999)) {
                    ambiguous.get_or_insert((record.line, cell.to_string()));
                } else if format!("{whole}.{part}").parse::<f64>().is_ok() {
                    has_comma |= cell.contains(',');
                    has_point |= cell.contains('.');
                }
            }
            Ok(())
        })?;
        // Semicolons come from the countries where a point marks thousands.
        if let Some((line, cell)) = ambiguous
            && self.delimiter == b';'
            && !(has_comma || has_point)
        {
            let note =
                format!("the point in `{cell}` is read as a decimal point, not as thousands");
            notes.add(self.text.place(line, None), note);
        }
        Ok(if has_comma { DecimalMark::Comma } else { DecimalMark::Point })
    }
}

pub(crate) const COMMENTED_ROW: &str = "this line looks like a row, but is taken for a comment";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// A cell with its decimal mark as a point and its minus sign as a hyphen.
    pub fn numeral(self, cell: &str) -> Cow<'_, str> {
        if self == Self::Point && cell.is_ascii() {
            return cell.into();
        }
        let plain = |mark| match (self, mark) {
            (_, '\u{2212}' | '\u{2013}') => '-',
            (Self::Comma, ',') => '.',
            // Among decimal commas a point may mark thousands. As a comma, it is refused.
            (Self::Comma, '.') => ',',
            _ => mark,
        };
        cell.chars().map(plain).collect()
    }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<Cursor<&str>> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(Cursor::new(text))
}

/// The cells of a line that need not be CSV.
fn split(line: &str, delimiter: u8) -> Vec<&str> {
    line.split(char::from(delimiter)).map(|cell| cell.trim().trim_matches('"')).collect()
}

fn line_ends(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b'\n').count()
}
