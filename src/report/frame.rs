//! A replay's frame as one picture: the board, and beside it each action's value.

use std::fmt;

use crate::base::canvas::{Canvas, Style};
use crate::base::number;
use crate::base::sort::Order;
use crate::env::simulator::Status;
use crate::eval::frame::{ActionValue, Frame, Moment};
use crate::game::draw::GLYPHS;

const GAP: usize = 3;
/// What a cropped board leaves free for the values.
const PANEL_WIDTH: usize = 26;
/// The longest heading but for a forfeit's.
const HEADING_WIDTH: usize = 52;
/// A game's panel is as tall as its board, and at least this.
const LEAST_PANEL_HEIGHT: usize = 11;

/// The agent's and the optimal value of each action. A column that is not known has no heading.
pub(super) struct ActionTable<'a> {
    pub headings: [&'static str; 2],
    /// In characters.
    widths: [usize; 2],
    pub rows: Vec<(&'a ActionValue, [String; 2])>,
    /// Says how many rows were left out.
    pub more: Option<String>,
}

impl Frame {
    /// At most `width` by `height`. A board that is too large is cropped around its focus.
    pub fn picture(&self, width: usize, height: usize) -> Canvas {
        let board = self
            .board
            .cropped(width.saturating_sub(PANEL_WIDTH).max(width / 2), height.saturating_sub(1));
        let (heading, panel) = (
            self.heading(),
            self.panel(board.height().max(LEAST_PANEL_HEIGHT).min(height.saturating_sub(1))),
        );
        let widest = panel.iter().map(|line| line.chars().count()).fold(PANEL_WIDTH, usize::max);
        let full_width =
            (board.width() + GAP + widest).max(HEADING_WIDTH).max(heading.chars().count());
        let mut picture =
            Canvas::new(full_width.min(width), (1 + board.height().max(panel.len())).min(height));
        picture.write(0, 0, &heading, Style::PLAIN);
        picture.paste(&board, 0, 1);
        for (y, line) in panel.iter().enumerate() {
            let style = if line.starts_with('>') { Style::PLAIN.bold() } else { Style::PLAIN };
            picture.write(board.width() + GAP, 1 + y, line, style);
        }
        picture
    }

    pub fn heading(&self) -> String {
        let remark = match (self.moment, self.seats, &self.forfeit) {
            (.., Some(why)) => format!("forfeited: {why}"),
            (Moment::Over(_), Some(seats), _) if self.total_reward != 0.0 => {
                let winner =
                    if self.total_reward > 0.0 { seats.agent } else { seats.agent.other() };
                format!("{} wins", GLYPHS[winner as usize])
            }
            (Moment::Over(_), Some(_), _) => "a draw".to_owned(),
            (Moment::Over(Status::Truncated), ..) => "stopped at the step limit".to_owned(),
            (Moment::Over(_), ..) => "ended".to_owned(),
            (_, Some(seats), _) => {
                let why = if seats.is_opening { ", by a random opening" } else { "" };
                format!("{} to move{why}", GLYPHS[seats.mover as usize])
            }
            _ => String::new(),
        };
        let (step, total) = (number::count(self.step), number::short(self.total_reward));
        let standing = if self.seats.is_some() {
            format!("move {step}")
        } else {
            format!("step {step}   return {total}")
        };
        let mistake = self.mistake().map(|loss| format!("a mistake: {} lost", number::short(loss)));
        [standing, remark]
            .into_iter()
            .chain(mistake)
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("   ")
    }

    /// The actions in their order; or, in a game or if there is no `room` for all, the best of them.
    pub(super) fn table(&self, room: usize) -> ActionTable<'_> {
        let mut shown: Vec<&ActionValue> = self.actions.iter().collect();
        let [values, optima] = [ActionValue::rating, |action: &ActionValue| action.optimal]
            .map(|of| column(&shown, of));
        if self.seats.is_some() || shown.len() > room {
            let merit = |action: &ActionValue| {
                (action.chosen, action.rating().or(action.optimal).unwrap_or(f64::MIN))
            };
            shown.order_by(|a, b| {
                merit(b).partial_cmp(&merit(a)).unwrap_or(std::cmp::Ordering::Equal)
            });
        }
        let hidden =
            if shown.len() > room { shown.split_off(room.saturating_sub(1)).len() } else { 0 };
        let cell = |number: Option<f64>, form: Option<(usize, usize)>| {
            number.zip(form).map(|(number, form)| number::fixed(number, form.1)).unwrap_or_default()
        };
        let rows = shown.into_iter().map(|action| {
            let value =
                if action.legal { cell(action.rating(), values) } else { "illegal".to_owned() };
            (action, [value, cell(action.optimal, optima)])
        });
        let has_probabilities = self.actions.iter().any(|action| action.probability.is_some());
        let own = if has_probabilities { "π(a|s)" } else { "value" };
        ActionTable {
            headings: [values.map_or("", |_| own), optima.map_or("", |_| "optimal")],
            widths: [values, optima].map(|form| form.map_or(0, |form| form.0)),
            rows: rows.collect(),
            more: (hidden > 0).then(|| format!("and {hidden} more")),
        }
    }

    fn panel(&self, height: usize) -> Vec<String> {
        let ActionTable { headings, widths, rows, more } = self.table(height.saturating_sub(1));
        let name_width = rows.iter().map(|row| row.0.name.chars().count()).max().unwrap_or(0);
        let line = |mark: char, name: &str, [value, optimal]: [&str; 2]| {
            let [first, second] = widths;
            format!("{mark} {name:name_width$} {value:>first$}{optimal:>second$}")
                .trim_end()
                .to_owned()
        };
        let mut lines = vec![line(' ', "", headings)];
        for (action, [value, optimal]) in &rows {
            lines.push(line(if action.chosen { '>' } else { ' ' }, &action.name, [value, optimal]));
        }
        lines.extend(more.map(|more| format!("  {more}")));
        lines
    }
}

/// The width and the decimal places for some numbers, if there are any.
fn column(actions: &[&ActionValue], of: fn(&ActionValue) -> Option<f64>) -> Option<(usize, usize)> {
    let numbers = || actions.iter().filter_map(|action| of(action));
    let largest = numbers().map(f64::abs).reduce(f64::max)?;
    let decimals = if numbers().all(|number| number.fract() == 0.0) {
        0
    } else {
        number::decimals_for(largest.max(1.0), 5)
    };
    Some((
        numbers().map(|number| number::fixed(number, decimals).len() + 1).fold(8, usize::max),
        decimals,
    ))
}

/// The whole frame without colour.
impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.picture(usize::MAX, usize::MAX).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_fits_any_window_and_keeps_the_chosen_action() {
        let action = |index: usize| ActionValue {
            name: index.to_string(),
            legal: true,
            value: Some(0.5),
            probability: None,
            optimal: Some(index as f64),
            chosen: index == 70,
        };
        let actions = (0..80).map(action).collect();
        let frame = Frame {
            board: Canvas::new(300, 90),
            step: 1,
            total_reward: 0.0,
            actions,
            moment: Moment::Choosing,
            seats: None,
            forfeit: None,
        };
        for (width, height) in [(80, 24), (20, 3), (1, 1), (0, 0)] {
            let picture = frame.picture(width, height);
            assert!(picture.width() <= width && picture.height() <= height);
        }
        let text = frame.picture(80, 24).to_string();
        assert!(
            ["a mistake: 9 lost", "> 70   0.5000      70", "and 59 more"]
                .iter()
                .all(|part| text.contains(part)),
            "{text}"
        );
    }
}
