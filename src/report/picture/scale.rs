//! From values and actions to places and colours, with the keys that explain them.

use ndarray::Array2;

use super::colour::{self, DIVERGING, GRID, INK, SOFT_INK, VIRIDIS};
use super::drawing::{Anchor, Drawing, Item, Type};
use super::font;
use super::layers::states;
use crate::base::canvas::Rgb;
use crate::base::number::{self, round_step};
use crate::base::shape::Point;
use crate::base::sort::Order;
use crate::policy::maps::PolicyMap;

pub(super) const TICK_SIZE: f32 = 11.0;
pub(super) const LABEL_SIZE: f32 = 12.5;
/// The height of a key, with its name and its numbers.
pub(super) const KEY_HEIGHT: f32 = 50.0;
const BAR_TOP: f32 = 19.0;
const BAR_HEIGHT: f32 = 12.0;
/// Few enough for a palette, and too many to tell apart.
const SHADES: usize = 100;
/// The colour of a value that is not a number.
const UNKNOWN: Rgb = [200; 3];

/// A range of numbers, never empty.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    /// Of the finite values.
    pub fn of(values: &mut dyn Iterator<Item = f64>) -> Self {
        let mut low = f64::MAX;
        let mut high = f64::MIN;
        for value in values.filter(|value| value.is_finite()) {
            // The width of the span must be finite too.
            let value = value.clamp(-1e300, 1e300);
            low = low.min(value);
            high = high.max(value);
        }
        if low > high {
            return Self { low: 0.0, high: 1.0 };
        }
        if high - low > 1e-9 * high.abs().max(1e-3) {
            return Self { low, high };
        }
        let air = high.abs().max(1.0) / 2.0;
        Self { low: low - air, high: high + air }
    }

    pub fn padded(self, share: f64) -> Self {
        let air = share * (self.high - self.low);
        Self { low: self.low - air, high: self.high + air }
    }

    /// From 0 to 1.
    pub fn share(self, value: f64) -> f32 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0) as f32
    }

    /// At most about `most` round numbers, no closer than `least_step`, and how each is written.
    pub fn ticks(self, most: f32, least_step: f64) -> Vec<(f64, String)> {
        let step = round_step((self.high - self.low) / f64::from(most)).max(least_step);
        let first = (self.low / step - 1e-9).ceil() as i64;
        let last = (self.high / step + 1e-9).floor() as i64;
        let decimals = number::decimals_for(step, 1);
        let tick = |index: i64| (index as f64 * step, written(index as f64 * step, decimals));
        (first..=last).map(tick).collect()
    }

    pub fn colour(self, value: f64) -> Rgb {
        if value.is_nan() {
            UNKNOWN
        } else {
            shade((self.share(value) * (SHADES - 1) as f32).round() as usize)
        }
    }

    pub fn draw_key(self, drawing: &mut Drawing, name: &str, [left, top]: Point, width: f32) {
        drawing.text([left, top + 7.0], name, Type::new(LABEL_SIZE, INK, Anchor::Start));
        let pixels = Array2::from_shape_fn((1, SHADES), |(_, index)| shade(index));
        let corner = [left, top + BAR_TOP];
        drawing.items.push(Item::Image { corner, size: [width, BAR_HEIGHT], pixels });
        let widths = self.ticks(6.0, 0.0).into_iter().map(|tick| font::width(&tick.1, TICK_SIZE));
        let pitch = widths.fold(24.0, f32::max) + 12.0;
        let bottom = corner[1] + BAR_HEIGHT;
        for (value, text) in self.ticks((width / pitch).clamp(2.0, 7.5), 0.0) {
            let x = left + width * self.share(value);
            drawing.rule([x, bottom], [x, bottom + 3.0], SOFT_INK);
            drawing.text([x, bottom + 11.0], &text, Type::new(TICK_SIZE, SOFT_INK, Anchor::Middle));
        }
    }
}

fn shade(index: usize) -> Rgb {
    colour::along(&VIRIDIS, index as f32 / (SHADES - 1) as f32)
}

/// With a true minus sign, which stays legible in small print.
pub(super) fn written(value: f64, decimals: usize) -> String {
    let text = match value.abs() {
        size if size.is_nan() => "?".to_owned(),
        f64::INFINITY => if value < 0.0 { "-∞" } else { "∞" }.to_owned(),
        1e9.. => format!("{value:.1e}"),
        _ => number::fixed(value, decimals),
    };
    text.replace('-', "−")
}

/// The actions that some maps hold.
pub(super) struct Actions<'a> {
    /// By size if they are numbers, or else by name.
    pub names: Vec<&'a str>,
    /// One for each name, if all are numbers.
    pub numbers: Option<Vec<f64>>,
}

impl<'a> Actions<'a> {
    pub fn of(maps: &[&'a PolicyMap]) -> Self {
        let mut names: Vec<&str> = Vec::new();
        for name in maps.iter().flat_map(|map| states(map)).flat_map(|state| &state.actions) {
            if let Err(place) = names.binary_search(&name.as_str()) {
                names.insert(place, name);
            }
        }
        let number = |name: &&str| name.parse().ok().filter(|number: &f64| number.is_finite());
        if names.iter().all(|name| number(name).is_some()) {
            names.order_by(|a, b| number(a).unwrap_or(0.0).total_cmp(&number(b).unwrap_or(0.0)));
        }
        Self { numbers: names.iter().map(number).collect(), names }
    }

    pub fn index(&self, name: &str) -> usize {
        self.names.iter().position(|own| *own == name).unwrap_or(0)
    }

    pub fn colour(&self, index: usize) -> Rgb {
        let Some(numbers) = &self.numbers else {
            const SOFT: [Rgb; 2] = [[240, 178, 84], [72, 140, 196]];
            return match self.names.len() {
                ..=2 => SOFT[index],
                count => colour::category(index, count),
            };
        };
        let largest = numbers.iter().fold(f64::MIN_POSITIVE, |most, number| number.abs().max(most));
        colour::along(&DIVERGING, (0.5 + 0.5 * numbers[index] / largest) as f32)
    }

    pub fn draw_key(&self, drawing: &mut Drawing, [left, top]: Point, room: f32) {
        drawing.text([left, top + 7.0], "action", Type::new(LABEL_SIZE, INK, Anchor::Start));
        let widest = self.names.iter().map(|name| font::width(name, TICK_SIZE)).fold(0.0, f32::max);
        let pitch = (room / self.names.len() as f32).min(widest + 24.0);
        let stride = if self.numbers.is_some() { ((widest + 5.0) / pitch).ceil() } else { 1.0 };
        for (index, name) in self.names.iter().enumerate() {
            let x = left + pitch * index as f32;
            drawing.block([x, top + BAR_TOP], [pitch, BAR_HEIGHT], self.colour(index));
            if index.is_multiple_of(stride as usize) {
                let at = [x + pitch / 2.0, top + BAR_TOP + BAR_HEIGHT + 11.0];
                let style = Type::new(TICK_SIZE, SOFT_INK, Anchor::Middle);
                drawing.text_within(pitch * stride - 2.0, at, &self.written(name), style);
            }
        }
        drawing.border([left, top + BAR_TOP], [pitch * self.names.len() as f32, BAR_HEIGHT], GRID);
    }

    pub fn written(&self, name: &str) -> String {
        if self.numbers.is_some() { name.replace('-', "−") } else { name.to_owned() }
    }
}

/// Which of an axis's labels to write, if each has `pitch` to itself and needs `room`.
pub(super) fn spaced(labels: &[String], pitch: f32, room: f32) -> Vec<(usize, &str)> {
    // Once some are left out, the rest may as well have air between them.
    let stride = if room <= pitch { 1 } else { round_step(f64::from(1.5 * room / pitch)) as usize };
    let is_round =
        |label: &String| label.parse().is_ok_and(|whole: i64| whole % stride as i64 == 0);
    let first = labels.iter().take(stride).position(is_round).unwrap_or(0);
    labels.iter().map(String::as_str).enumerate().skip(first).step_by(stride).collect()
}

pub(super) fn widest(labels: &[String]) -> f32 {
    labels.iter().map(|label| font::width(label, TICK_SIZE)).fold(0.0, f32::max)
}
