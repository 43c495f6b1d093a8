//! A replay's frame as lines of text: the board, and beside it each action's value.

use std::fmt;

use super::number;
use crate::agent::frame::{ActionValue, Frame, Moment};
use crate::base::canvas::{Canvas, Cell, Rgb};
use crate::base::text::printable;
use crate::env::simulator::Status;

const GAP: &str = "   ";
/// What a cropped board leaves free for the values.
const PANEL_WIDTH: usize = 26;

impl Frame {
    /// The frame for a terminal of `width` by `height`, with ANSI colours if `colour`. A board
    /// that is too large is cropped around its focus.
    pub fn lines(&self, width: usize, height: usize, colour: bool) -> Vec<String> {
        let board = self
            .board
            .cropped(width.saturating_sub(PANEL_WIDTH).max(width / 2), height.saturating_sub(1));
        let mut lines = self.compose(&board, colour);
        lines.truncate(height);
        lines.iter().map(|line| console::truncate_str(line, width, "").into_owned()).collect()
    }

    fn compose(&self, board: &Canvas, colour: bool) -> Vec<String> {
        let panel = action_lines(&self.actions);
        let line = |y: usize| {
            let left = match (y < board.height(), colour) {
                (false, _) => " ".repeat(board.width()),
                (true, false) => board.cells.row(y).iter().map(|cell| cell.glyph).collect(),
                (true, true) => painted(&board.cells.row(y).to_vec()),
            };
            format!("{left}{GAP}{}", panel.get(y).map_or("", String::as_str)).trim_end().to_owned()
        };
        std::iter::once(self.heading())
            .chain((0..board.height().max(panel.len())).map(line))
            .collect()
    }

    fn heading(&self) -> String {
        let ending = match self.moment {
            Moment::Over(Status::Truncated) => "   stopped at the step limit",
            Moment::Over(_) => "   ended",
            Moment::Choosing | Moment::Moving => "",
        };
        format!(
            "step {}   return {}{ending}",
            number::count(self.step),
            number::short(self.total_reward)
        )
    }
}

/// The whole frame without colour.
impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.compose(&self.board, false).iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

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

fn action_lines(actions: &[ActionValue]) -> Vec<String> {
    let values = || actions.iter().filter_map(|action| action.value);
    let largest = values().fold(0.0, |largest, value| value.abs().max(largest));
    let decimals = if values().all(|value| value.fract() == 0.0) {
        0
    } else {
        number::decimals_for(largest, 5)
    };
    let name_width = actions.iter().map(|action| action.name.chars().count()).max().unwrap_or(0);
    let line = |action: &ActionValue| {
        let value = match action.value {
            Some(value) => number::fixed(value, decimals),
            None => if action.legal { "" } else { "illegal" }.to_owned(),
        };
        format!(
            "{} {:name_width$} {value:>10}",
            if action.chosen { '>' } else { ' ' },
            printable(&action.name)
        )
    };
    actions.iter().map(line).collect()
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
fn palette_index(colour: Rgb) -> u8 {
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

    #[test]
    fn a_frame_fits_any_window() {
        let action = ActionValue { name: "up".into(), legal: true, value: Some(0.5), chosen: true };
        let frame = Frame {
            board: Canvas::new(300, 90),
            step: 1,
            total_reward: 0.0,
            actions: vec![action; 4],
            moment: Moment::Choosing,
        };
        for (width, height) in [(80, 24), (20, 3), (1, 1), (0, 0)] {
            let lines = frame.lines(width, height, true);
            assert!(
                lines.len() <= height
                    && lines.iter().all(|line| console::measure_text_width(line) <= width)
            );
        }
        assert!(frame.lines(80, 24, false)[1].ends_with("> up    0.50000"));
    }
}
