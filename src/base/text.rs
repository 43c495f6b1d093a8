//! Text as people save it, and text that is safe to show.

use std::fs;
use std::path::Path;

use super::error::{Error, Place, Result};

/// Text that knows where it came from, so that errors can point into it.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub content: String,
    /// The place of the first line. It has no line number if the text was an argument.
    pub start: Place,
}

impl Text {
    pub fn new(source: impl std::fmt::Display, content: impl Into<String>) -> Self {
        Self { content: content.into(), start: Place::line(source, 1) }
    }

    /// Reads UTF-8, UTF-16 or Latin-1, with any line ends.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).map_err(|error| Error::reading(path, &error))?;
        let content = decode(&bytes);
        if content.contains('\0') {
            return Err(Error::input("this is not a text file")
                .fix("save it as plain text in UTF-8")
                .at(Place::whole(path.display())));
        }
        Ok(Self::new(path.display(), content))
    }

    /// The place of a line and column, both counted from 0.
    pub fn place(&self, line: usize, column: Option<usize>) -> Place {
        Place {
            source: self.start.source.clone(),
            line: Some(self.start.line.unwrap_or(1) + line),
            column: column.map(|column| column + 1),
        }
    }

    /// The place of the line that holds a byte offset.
    pub fn place_of_byte(&self, offset: usize) -> Place {
        let before = self.content.bytes().take(offset);
        self.place(before.filter(|&byte| byte == b'\n').count(), None)
    }
}

fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xff, 0xfe, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(bytes, u16::from_be_bytes),
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(_) => bytes.iter().copied().map(char::from).collect(),
        },
    };
    text.trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ")
}

/// Spells out control characters, so that a name cannot send escapes to a terminal.
pub(crate) fn printable(text: &str) -> String {
    let spell = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}

/// Breaks a line at spaces into lines of at most `width`, but for words that are longer.
pub(crate) fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_inclusive(' ') {
        match lines.last_mut().filter(|line| {
            line.is_empty() || line.chars().count() + word.trim_end().chars().count() <= width
        }) {
            Some(line) => *line += word,
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

/// A line of CSV. Text that a spreadsheet would run as a formula gets an apostrophe before it.
pub(crate) fn csv_line(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cell = |text: &str| {
        let is_formula =
            text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
        quoted_for_csv(&format!("{}{}", if is_formula { "'" } else { "" }, printable(text)))
    };
    cells.into_iter().map(|text| cell(text.as_ref())).collect::<Vec<_>>().join(",") + "\n"
}

/// In quotes if it might be taken for several cells, or for a comment.
pub(crate) fn quoted_for_csv(text: &str) -> String {
    if text.contains([',', ';', '"', '#', '\n', '\r']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_end_reads_alike() {
        let units = || "\u{feff}é\r\nb".encode_utf16();
        let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
        for bytes in [&little[..], &big, "\u{feff}é\nb".as_bytes(), b"\xe9\rb"] {
            assert_eq!(decode(bytes), "é\nb");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(1000))]

        #[test]
        fn any_bytes_decode_to_plain_line_ends(mark in 0usize..3, bytes: Vec<u8>) {
            let mark: &[u8] = [&[][..], &[0xff, 0xfe], &[0xfe, 0xff]][mark];
            assert!(!decode(&[mark, &bytes].concat()).contains('\r'));
        }
    }

    #[test]
    fn escapes_are_spelled_out() {
        assert_eq!(printable("a\u{1b}[2J"), "a\\u{1b}[2J");
    }
}
