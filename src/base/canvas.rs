//! The grid of styled characters that a board draws itself into.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use ndarray::{Array2, s};

use super::scene::Scene;
pub use super::shape::Rgb;

/// The bit of each dot in a braille character, by row and column.
pub(crate) const BRAILLE_DOTS: [[u32; 2]; 4] = [[1, 8], [2, 16], [4, 32], [64, 128]];

/// How a character looks. The default is the terminal's own colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub(crate) ink: Option<Rgb>,
    pub(crate) paper: Option<Rgb>,
    pub(crate) bold: bool,
}

impl Style {
    /// The terminal's own colours.
    pub const PLAIN: Self = Self { ink: None, paper: None, bold: false };

    /// Characters of colour `ink` on a background of colour `paper`.
    pub const fn new(ink: Rgb, paper: Rgb) -> Self {
        Self { ink: Some(ink), paper: Some(paper), bold: false }
    }

    /// The same style in bold.
    #[must_use]
    pub const fn bold(self) -> Self {
        Self { bold: true, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell {
    pub glyph: char,
    pub style: Style,
}

/// A picture of a state. Its characters alone must tell the state, since pipes get no colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canvas {
    pub(crate) cells: Array2<Cell>,
    focus: (usize, usize),
    pub(crate) squares: Vec<Square>,
    /// The same picture in shapes, if the board has one.
    pub(crate) scene: Option<Box<Scene>>,
}

/// A part of a board that can be pointed at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Square {
    pub name: String,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Canvas {
    /// A blank canvas.
    pub fn new(width: usize, height: usize) -> Self {
        let blank = Cell { glyph: ' ', style: Style::PLAIN };
        Self {
            cells: Array2::from_elem((height, width), blank),
            focus: (0, 0),
            squares: Vec::new(),
            scene: None,
        }
    }

    /// A canvas that holds `text`, without colour.
    pub fn from_text(text: &str) -> Self {
        let width = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        let mut canvas = Self::new(width, text.lines().count());
        for (y, line) in text.lines().enumerate() {
            canvas.write(0, y, line, Style::PLAIN);
        }
        canvas
    }

    /// Writes `text` rightward from column `x` of row `y`. What does not fit is cut off.
    pub fn write(&mut self, x: usize, y: usize, text: &str, style: Style) {
        for (offset, glyph) in text.chars().enumerate() {
            if let Some(cell) = self.cells.get_mut((y, x + offset)) {
                *cell = Cell { glyph: if glyph.is_control() { '?' } else { glyph }, style };
            }
        }
    }

    /// Marks the spot that stays in view when the canvas is larger than the screen.
    pub fn focus_on(&mut self, x: usize, y: usize) {
        self.focus = (x, y);
    }

    /// Names a part of a game's board, so that the mouse and the arrow keys can pick the moves that
    /// name it. `x` and `y` are its top left corner.
    pub fn name_square(&mut self, name: &str, x: usize, y: usize, width: usize, height: usize) {
        self.squares.push(Square {
            name: name.to_owned(),
            columns: x..x + width,
            rows: y..y + height,
        });
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.cells.ncols()
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.cells.nrows()
    }

    /// For how long to show each step, where steps are the instants of a motion.
    #[doc(hidden)]
    pub fn step_time(&self) -> Option<Duration> {
        self.scene.as_ref()?.step_time
    }

    pub(crate) fn with_scene(self, scene: Scene) -> Self {
        Self { scene: Some(Box::new(scene)), ..self }
    }

    pub(crate) fn square(&self, name: &str) -> Option<&Square> {
        self.squares.iter().find(|square| square.name == name)
    }

    /// Copies another canvas to column `x` of row `y`. What does not fit is cut off.
    pub(crate) fn paste(&mut self, other: &Self, x: usize, y: usize) {
        for ((row, column), cell) in other.cells.indexed_iter() {
            if let Some(own) = self.cells.get_mut((y + row, x + column)) {
                *own = *cell;
            }
        }
    }

    /// The characters around the focus that fit `width` by `height`.
    pub(crate) fn cropped(&self, width: usize, height: usize) -> Self {
        let columns = window(self.focus.0, width, self.width());
        let rows = window(self.focus.1, height, self.height());
        let focus = (self.focus.0 - columns.start, self.focus.1 - rows.start);
        let within = |part: &Range<usize>, shown: &Range<usize>| {
            let [start, end] =
                [part.start, part.end].map(|at| at.clamp(shown.start, shown.end) - shown.start);
            start..end
        };
        let square = |square: &Square| Square {
            name: square.name.clone(),
            columns: within(&square.columns, &columns),
            rows: within(&square.rows, &rows),
        };
        let squares = self.squares.iter().map(square).collect();
        Self { cells: self.cells.slice(s![rows, columns]).to_owned(), focus, squares, scene: None }
    }
}

/// At most `size` positions out of `total`, as nearly centred on `centre` as the ends allow.
pub(crate) fn window(centre: usize, size: usize, total: usize) -> Range<usize> {
    let size = size.min(total);
    let start = centre.saturating_sub(size / 2).min(total - size);
    start..start + size
}

/// The characters alone, a line per row.
impl fmt::Display for Canvas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in self.cells.rows() {
            let line: String = row.iter().map(|cell| cell.glyph).collect();
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cropping_keeps_the_focus_in_view() {
        let mut canvas = Canvas::from_text("abcde\nfghij\nklmno");
        canvas.focus_on(4, 2);
        assert_eq!(canvas.cropped(2, 2).to_string(), "ij\nno\n");
        assert_eq!(canvas.cropped(80, 24), canvas);
    }
}
