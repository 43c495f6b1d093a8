//! Text as people save it, and text that is safe to show.

use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

pub(crate) use super::error::printable;
use super::error::{Error, Place, Result};
use super::files;

/// How much of a file, from its first byte beyond ASCII, the slow detector is shown.
const DETECTION_SAMPLE: usize = 1 << 20;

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

    /// Reads UTF-8, UTF-16 with a byte-order mark, or a legacy code page, with any line ends.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path).map_err(|error| Error::reading(path, &error))?;
        let sample = bytes.len().min(Encoding::ascii_valid_up_to(&bytes) + DETECTION_SAMPLE);
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes[..sample], sample == bytes.len());
        // A Western domain makes Windows-1252 the guess where a few letters prove nothing.
        let (content, _, is_damaged) =
            detector.guess(Some(b"fr"), Utf8Detection::Allow).decode(&bytes);
        if is_damaged || content.contains('\0') {
            return Err(Error::input("this is not a text file, or it mixes encodings")
                .fix("save it as plain text in UTF-8")
                .at(Place::whole(path.display())));
        }
        let content = content
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\u{a0}', " ");
        Ok(Self::new(path.display(), without_fence(content)))
    }

    /// The place of a line and column, both counted from 0.
    pub fn place(&self, line: usize, column: Option<usize>) -> Place {
        Place {
            source: self.start.source.clone(),
            line: Some(self.start.line.unwrap_or(1) + line),
            column: column.map(|column| column + 1),
        }
    }
}

/// Blanks the lines of backticks around text that was copied from Markdown.
fn without_fence(content: String) -> String {
    if let Some((above, fenced)) = content.split_once("```")
        && above.trim().is_empty()
        && let Some(fenced) = fenced.trim_end().strip_suffix("```")
        && let Some((_language, inner)) = fenced.split_once('\n')
    {
        return format!("{above}\n{inner}");
    }
    content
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

    fn read(bytes: &[u8]) -> Result<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), bytes).unwrap();
        Ok(Text::read(file.path())?.content)
    }

    #[test]
    fn every_encoding_and_line_end_reads_alike() {
        let units = || "\u{feff}é\r\nb".encode_utf16();
        let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
        for bytes in [&little[..], &big, "\u{feff}é\nb".as_bytes(), b"\xe9\rb"] {
            assert_eq!(read(bytes).unwrap(), "é\nb");
        }
    }

    #[test]
    fn short_western_text_reads_as_windows_1252() {
        let marks =
            "€£¥§°±²µ·½×÷«»¿¡‘’“”–—…•™©\u{a0}".chars().chain('À'..='ÿ').chain("ŒœŠšŽž".chars());
        let mut wrong = Vec::new();
        for mark in marks {
            for pattern in
                ["_", "a,_5\n", "caf_,go\n", "_tat,go\n", "ho_me,1\n", "S _ E\n", "1_000"]
            {
                let text = pattern.replace('_', &mark.to_string());
                let read = read(&encoding_rs::WINDOWS_1252.encode(&text).0).unwrap();
                if read != text.replace('\u{a0}', " ") {
                    wrong.push((text, read));
                }
            }
        }
        assert_eq!(wrong, []);
    }

    #[test]
    fn what_is_not_text_is_refused() {
        for bytes in [&b"PK\x03\x04\0\0"[..], b"\xef\xbb\xbfcaf\xe9", b"\xff\xfea\0b"] {
            assert!(read(bytes).unwrap_err().to_string().contains("not a text file"));
        }
    }

    #[test]
    fn a_markdown_fence_is_dropped_and_lines_keep_their_numbers() {
        assert_eq!(read(b"\n```csv\na,b\n```\n").unwrap(), "\n\na,b\n");
    }

    #[test]
    fn escapes_are_spelled_out() {
        assert_eq!(printable("a\u{1b}[2J"), "a\\u{1b}[2J");
    }
}
