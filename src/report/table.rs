//! Text in aligned columns.

use std::fmt;

use console::{Alignment, measure_text_width, pad_str};

use crate::base::text::{csv_line, printable};

/// How a table is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Aligned columns.
    #[default]
    Text,
    /// A Markdown table.
    Markdown,
    /// CSV.
    Csv,
}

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

    /// A row with `name` in column `name_column`, and `reason` in the last.
    pub fn push_failure(&mut self, name_column: usize, name: &str, reason: &str) {
        let mut row = vec![""; self.column_count().max(name_column + 2) - 1];
        row[name_column] = name;
        self.push(row.into_iter().chain([reason]));
    }

    /// The first row is the header.
    pub fn render(&self, format: Format) -> String {
        let columns = self.column_count();
        let mut rows = self
            .rows
            .iter()
            .map(|row| (0..columns).map(|column| row.get(column).map_or("", String::as_str)));
        let markdown = |cells: &mut dyn Iterator<Item = &str>| {
            let escaped = |c: char| if "|\\<*`".contains(c) { format!("\\{c}") } else { c.into() };
            cells
                .map(|cell| {
                    format!(
                        "| {} ",
                        cell.replace("](", "] (").chars().map(escaped).collect::<String>()
                    )
                })
                .collect::<String>()
                + "|\n"
        };
        match format {
            Format::Text => self.to_string(),
            Format::Csv => rows.map(csv_line).collect(),
            Format::Markdown => {
                let header =
                    rows.next().map(|mut header| markdown(&mut header)).unwrap_or_default();
                let rule = markdown(
                    &mut (0..columns)
                        .map(|column| if column < self.text_columns { "---" } else { "---:" }),
                );
                header + &rule + &rows.map(|mut row| markdown(&mut row)).collect::<String>()
            }
        }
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
        for row in &self.rows {
            let cells = row.iter().enumerate().map(|(column, cell)| {
                let alignment =
                    if column < self.text_columns { Alignment::Left } else { Alignment::Right };
                pad_str(cell, widths[column], alignment, None)
            });
            writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
