//! Text in aligned columns.

use std::fmt;

use console::{Alignment, measure_text_width, pad_str};

use crate::base::text::printable;

/// Rows of text. The first `text_columns` are aligned left, and the rest, being numbers, right.
pub(crate) struct Table {
    rows: Vec<Vec<String>>,
    text_columns: usize,
}

impl Table {
    pub fn new(text_columns: usize) -> Self {
        Self { rows: Vec::new(), text_columns }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push(row.into_iter().map(|cell| printable(cell.as_ref())).collect());
    }

    /// The same cells with rows as columns.
    pub fn transposed(&self) -> Self {
        let column = |index: usize| {
            self.rows.iter().map(|row| row.get(index).cloned().unwrap_or_default()).collect()
        };
        Self { rows: (0..self.column_count()).map(column).collect(), text_columns: 1 }
    }

    /// The width of the longest line.
    pub fn width(&self) -> usize {
        self.to_string().lines().map(measure_text_width).max().unwrap_or(0)
    }

    fn column_count(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.rows
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell| measure_text_width(cell))
                .max()
        };
        let widths: Vec<usize> = (0..self.column_count()).filter_map(width).collect();
        self.rows.iter().try_for_each(|row| {
            let cells = row.iter().enumerate().map(|(column, cell)| {
                let alignment =
                    if column < self.text_columns { Alignment::Left } else { Alignment::Right };
                pad_str(cell, widths[column], alignment, None)
            });
            writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())
        })
    }
}
