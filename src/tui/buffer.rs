//! The terminal's cells. Unlike a canvas, they hold wide and combining characters.

use std::io::{self, Write};

use console::measure_text_width;
use crossterm::style::{Attribute, Color, SetAttribute, SetBackgroundColor, SetForegroundColor};
use crossterm::{cursor::MoveTo, queue, terminal};
use ndarray::Array2;

/// A style once the theme has had its say. Colours are places in the terminal's palette.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Look {
    pub ink: Option<u8>,
    pub paper: Option<u8>,
    pub weight: Option<Attribute>,
}

impl Look {
    pub const PLAIN: Self = Self { ink: None, paper: None, weight: None };
    pub const BOLD: Self = Self { weight: Some(Attribute::Bold), ..Self::PLAIN };
    pub const DIM: Self = Self { weight: Some(Attribute::Dim), ..Self::PLAIN };

    fn switch_on(self, out: &mut Vec<u8>) -> io::Result<()> {
        queue!(out, SetAttribute(Attribute::Reset))?;
        if let Some(ink) = self.ink {
            queue!(out, SetForegroundColor(Color::AnsiValue(ink)))?;
        }
        if let Some(paper) = self.paper {
            queue!(out, SetBackgroundColor(Color::AnsiValue(paper)))?;
        }
        self.weight.map_or(Ok(()), |weight| queue!(out, SetAttribute(weight)))
    }
}

#[derive(Clone, PartialEq)]
struct Cell {
    glyph: char,
    /// What combines with the glyph. Apart from it, so that most cells allocate nothing.
    marks: String,
    look: Look,
}

const BLANK: Cell = Cell { glyph: ' ', marks: String::new(), look: Look::PLAIN };
/// The glyph of a cell under the right half of a wide character.
const COVERED: char = '\0';

#[derive(Clone)]
pub(super) struct Buffer(Array2<Cell>);

impl Buffer {
    pub fn new(width: u16, height: u16) -> Self {
        Self(Array2::from_elem((height.into(), width.into()), BLANK))
    }

    /// Writes what fits from column `x` up to column `end`, and gives the column after the text.
    pub fn write(&mut self, mut x: u16, y: u16, end: u16, mut text: &str, look: Look) -> u16 {
        while let Some(glyph) = text.chars().next() {
            let symbol;
            (symbol, text) = text.split_at(first_symbol_length(text));
            let width = measure_text_width(symbol).min(2) as u16;
            if width == 0 || glyph.is_control() {
                continue;
            }
            let (row, column) = (usize::from(y), usize::from(x));
            x = x.saturating_add(width);
            if x > end || usize::from(x) > self.0.ncols() || row >= self.0.nrows() {
                break;
            }
            // Half of a wide character cannot stay.
            if self.0[(row, column)].glyph == COVERED {
                self.0[(row, column - 1)] = BLANK;
            }
            if let Some(next) = self.0.get_mut((row, x.into())).filter(|c| c.glyph == COVERED) {
                *next = BLANK;
            }
            self.0[(row, column)] = Cell { glyph, marks: symbol[glyph.len_utf8()..].into(), look };
            if width == 2 {
                self.0[(row, column + 1)] = Cell { glyph: COVERED, ..BLANK };
            }
        }
        x
    }

    /// Copies what fits of the first `rows` rows of `other`.
    pub fn paste(&mut self, other: &Self, rows: u16) {
        for ((y, x), cell) in other.0.indexed_iter().filter(|((y, _), _)| *y < rows.into()) {
            let symbol = format!("{}{}", cell.glyph, cell.marks);
            self.write(x as u16, y as u16, u16::MAX, &symbol, cell.look);
        }
    }

    /// The bytes that turn a terminal which shows `shown` into one which shows this.
    pub fn changes_from(&self, shown: &Self) -> io::Result<Vec<u8>> {
        let mut out = Vec::new();
        let is_resized = self.0.dim() != shown.0.dim();
        if is_resized {
            queue!(out, terminal::Clear(terminal::ClearType::All))?;
        }
        let (mut cursor, mut look) = (None, Look::PLAIN);
        for ((y, x), cell) in self.0.indexed_iter() {
            let old = if is_resized { &BLANK } else { &shown.0[(y, x)] };
            if cell == old || cell.glyph == COVERED {
                continue;
            }
            if cursor != Some((y, x)) {
                queue!(out, MoveTo(x as u16, y as u16))?;
            }
            if cell.look != look {
                look = cell.look;
                look.switch_on(&mut out)?;
            }
            // Terminals disagree on the width of emoji: wipe both cells, and trust no cursor.
            let is_wide = self.0.get((y, x + 1)).is_some_and(|next| next.glyph == COVERED);
            if is_wide {
                write!(out, "  {}", MoveTo(x as u16, y as u16))?;
            }
            write!(out, "{}{}", cell.glyph, cell.marks)?;
            cursor = (!is_wide && cell.marks.is_empty()).then_some((y, x + 1));
        }
        if look != Look::PLAIN {
            Look::PLAIN.switch_on(&mut out)?;
        }
        Ok(out)
    }
}

/// In bytes: the first character with its accents, or with the emoji that merge into it.
fn first_symbol_length(text: &str) -> usize {
    for (at, next) in text.char_indices().skip(1) {
        let end = at + next.len_utf8();
        let is_merged = || [at, end].map(|end| measure_text_width(&text[..end])) == [2, 2];
        if next.is_control() || measure_text_width(&text[at..end]) > 0 && !is_merged() {
            return at;
        }
    }
    text.len()
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// What a terminal shows after being sent each buffer in turn.
    pub fn seen(buffers: &[&Buffer]) -> Vec<String> {
        let (rows, columns) = buffers[0].0.dim();
        let side = |cells: usize| (cells as u16).try_into().unwrap();
        let mut terminal = vt100::Parser::new(side(rows), side(columns), 0);
        let mut shown = &Buffer::new(0, 0);
        for buffer in buffers {
            terminal.process(&buffer.changes_from(shown).unwrap());
            shown = buffer;
        }
        terminal.screen().rows(0, u16::MAX).map(|row| row.trim_end().to_owned()).collect()
    }

    #[test]
    fn text_keeps_its_columns_and_is_cut_at_the_edge() {
        let mut first = Buffer::new(5, 2);
        first.write(0, 0, 9, "日本語x", Look::BOLD);
        assert_eq!(first.write(0, 1, 9, "e\u{301}\x1b\u{9b}\nb", Look::PLAIN), 2);
        assert_eq!(seen(&[&first]), ["日本", "e\u{301}b"]);
        let mut second = first.clone();
        second.write(1, 0, 9, "ab", Look::PLAIN);
        assert_eq!(seen(&[&first, &second]), [" ab", "e\u{301}b"]);
        for emoji in ["👍🏽", "❤\u{fe0f}", "👩\u{200d}🚀", "🇧🇪"] {
            assert_eq!(second.write(0, 0, 9, emoji, Look::PLAIN), 2, "{emoji}");
        }
    }

    #[test]
    fn only_changes_are_sent() {
        let (blank, mut buffer) = (Buffer::new(5, 2), Buffer::new(5, 2));
        buffer.write(1, 1, 5, "ab", Look::PLAIN);
        assert_eq!(buffer.changes_from(&blank).unwrap(), b"\x1b[2;2Hab");
        assert_eq!(buffer.changes_from(&buffer).unwrap(), b"");
        assert_eq!(buffer.changes_from(&Buffer::new(4, 2)).unwrap(), b"\x1b[2J\x1b[2;2Hab");
    }
}
