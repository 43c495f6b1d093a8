//! A canvas in a terminal's colours.

use crate::base::canvas::{Canvas, Cell, Rgb};

impl Canvas {
    /// A line for each row, with ANSI colours if `colour`.
    pub(crate) fn text(&self, colour: bool) -> String {
        if colour {
            self.cells.rows().into_iter().map(|row| painted(&row.to_vec()) + "\n").collect()
        } else {
            self.to_string()
        }
    }
}

fn painted(cells: &[Cell]) -> String {
    let paint = |run: &[Cell]| {
        let wanted = run[0].style;
        let mut style = console::Style::new().force_styling(true);
        if let Some(ink) = wanted.ink {
            style = style.color256(palette_index(ink));
        }
        if let Some(paper) = wanted.paper {
            style = style.on_color256(palette_index(paper));
        }
        if wanted.bold {
            style = style.bold();
        }
        style.apply_to(run.iter().map(|cell| cell.glyph).collect::<String>()).to_string()
    };
    cells.chunk_by(|a, b| a.style == b.style).map(paint).collect()
}

/// The nearest of the 240 fixed terminal colours. Not every terminal has 24-bit colour.
pub(crate) fn palette_index(colour: Rgb) -> u8 {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let entry = |index: u8| match index - 16 {
        cube @ ..216 => [cube / 36, cube / 6 % 6, cube % 6].map(|level| LEVELS[usize::from(level)]),
        grey => [8 + 10 * (grey - 216); 3],
    };
    let distance = |&index: &u8| {
        entry(index).iter().zip(colour).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
    };
    (16..=255).min_by_key(distance).unwrap_or(16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_map_to_the_xterm_palette() {
        assert_eq!(
            [[255, 0, 0], [0, 95, 215], [78, 78, 78], [250, 250, 250]].map(palette_index),
            [196, 26, 239, 231]
        );
    }
}
