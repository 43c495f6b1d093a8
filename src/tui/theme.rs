//! Colour themes, and copying a canvas to the screen in one.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use serde::{Deserialize, Serialize};

use crate::base::canvas::{self, Canvas, Cell, Rgb};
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

    pub(super) fn accent(self) -> Style {
        let colour = match self {
            Self::Classic => Color::Indexed(32),
            Self::Night => Color::Indexed(141),
            Self::Contrast => Color::Indexed(208),
            Self::Plain => Color::Reset,
        };
        Style::new().fg(colour).add_modifier(Modifier::BOLD)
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

    fn style(self, cell: &Cell) -> Style {
        let style =
            if cell.style.bold { Style::new().add_modifier(Modifier::BOLD) } else { Style::new() };
        let colours = cell.style.ink.zip(cell.style.paper).filter(|_| self != Self::Plain);
        let Some([ink, paper]) = colours.map(|(ink, paper)| self.colours(ink, paper)) else {
            return style;
        };
        style.fg(Color::Indexed(palette_index(ink))).bg(Color::Indexed(palette_index(paper)))
    }

    /// What does not fit `area` is cut off.
    pub(super) fn paint(self, canvas: &Canvas, area: Rect, buffer: &mut Buffer) {
        let mut last: Option<(canvas::Style, Style)> = None;
        for at in area.intersection(buffer.area).positions() {
            if let Some(cell) =
                canvas.cells.get((usize::from(at.y - area.y), usize::from(at.x - area.x)))
            {
                // Finding the nearest colour is slow, and neighbours are mostly alike.
                let known = last
                    .filter(|known| known.0 == cell.style)
                    .unwrap_or_else(|| (cell.style, self.style(cell)));
                buffer[at].set_char(cell.glyph).set_style(known.1);
                last = Some(known);
            }
        }
    }
}
