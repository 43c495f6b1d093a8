//! Colour themes, and copying a canvas to the screen in one.

use serde::{Deserialize, Serialize};

use super::buffer::{Buffer, Look};
use super::rect::Rect;
use crate::base::canvas::{Canvas, Rgb, Style};
use crate::report::ansi::palette_index;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Theme {
    #[default]
    Classic,
    /// Pale surfaces turn dark.
    Night,
    /// Red and green, which many people cannot tell apart, turn orange and blue.
    Contrast,
    /// The terminal's own two colours.
    Plain,
}

impl Theme {
    const ALL: [Self; 4] = [Self::Classic, Self::Night, Self::Contrast, Self::Plain];

    pub fn turned(self, by: isize) -> Self {
        Self::ALL[(self as isize + by).rem_euclid(Self::ALL.len() as isize) as usize]
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(super) fn accent(self) -> Look {
        let ink = match self {
            Self::Classic => Some(32),
            Self::Night => Some(141),
            Self::Contrast => Some(208),
            Self::Plain => None,
        };
        Look { ink, ..Look::BOLD }
    }

    fn colours(self, ink: Rgb, paper: Rgb) -> [Rgb; 2] {
        match self {
            Self::Night if paper.iter().map(|&part| u16::from(part)).sum::<u16>() > 520 => {
                let dimmed = paper.map(|part| (part.saturating_sub(130)) / 2 + 10);
                [if ink == paper { dimmed } else { ink.map(|part| 250 - part / 2) }, dimmed]
            }
            Self::Contrast => [ink, paper].map(|colour| match colour {
                [150..=255, 0..=60, 0..=60] => [215, 95, 0],
                [0..=60, 130..=255, 0..=110] => [0, 175, 255],
                [red, green, blue]
                    if colour == ink && ink != paper && red == green && green == blue =>
                {
                    [if red < 150 { 0 } else { 255 }; 3]
                }
                other => other,
            }),
            _ => [ink, paper],
        }
    }

    fn look(self, style: Style) -> Look {
        let look = if style.bold { Look::BOLD } else { Look::PLAIN };
        let colours = style.ink.zip(style.paper).filter(|_| self != Self::Plain);
        let Some([ink, paper]) = colours.map(|(ink, paper)| self.colours(ink, paper)) else {
            return look;
        };
        Look { ink: Some(palette_index(ink)), paper: Some(palette_index(paper)), ..look }
    }

    /// What does not fit `area` is cut off.
    pub(super) fn paint(self, canvas: &Canvas, area: Rect, buffer: &mut Buffer) {
        let (mut style, mut look) = (Style::PLAIN, Look::PLAIN);
        for (y, row) in (area.y..area.bottom()).zip(canvas.cells.rows()) {
            let mut free = area.x;
            for (x, cell) in (area.x..area.right()).zip(row) {
                // Finding the nearest colour is slow, and neighbours are mostly alike.
                if cell.style != style {
                    (style, look) = (cell.style, self.look(cell.style));
                }
                // A wide character hides the next cell, so that the others keep their columns.
                if x >= free {
                    let mut bytes = [0; 4];
                    free = buffer.write(x, y, u16::MAX, cell.glyph.encode_utf8(&mut bytes), look);
                }
            }
        }
    }
}
