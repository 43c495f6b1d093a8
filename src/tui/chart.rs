//! A curve in braille dots, with the ends of both axes labelled.

use ndarray::Array2;

use super::buffer::{Buffer, Look};
use super::rect::Rect;
use crate::base::canvas::BRAILLE_DOTS;
use crate::base::number;

/// The points go from left to right. Both axes include zero.
pub(super) fn draw(buffer: &mut Buffer, area: Rect, points: &[(f64, f64)], look: Look) {
    if area.width < 2 || area.height < 3 {
        return;
    }
    let heights = || points.iter().map(|point| point.1);
    let (low, high) = (heights().fold(0.0, f64::min), heights().fold(0.0, f64::max));
    let high = if high > low { high } else { low + 1.0 };
    let last = points.last().map_or(1.0, |last| last.0);
    let [low_label, high_label, last_label] = [low, high, last].map(number::short);
    let axis = area.x + (low_label.len().max(high_label.len()) as u16).min(area.width / 3);
    let plot = Rect { height: area.height - 2, ..area }.onward(axis + 1, area.y);

    let mut label = |x, y, end, text: &str| buffer.write(x, y, end, text, Look::PLAIN);
    label(area.x, plot.y, axis, &high_label);
    label(area.x, plot.bottom() - 1, axis, &low_label);
    for y in plot.y..plot.bottom() {
        label(axis, y, plot.x, "│");
    }
    label(axis, plot.bottom(), plot.right(), &format!("└{}", "─".repeat(plot.width.into())));
    label(axis, plot.bottom() + 1, plot.x, "0");
    if last_label.len() as u16 <= plot.width / 2 {
        label(plot.right() - last_label.len() as u16, plot.bottom() + 1, plot.right(), &last_label);
    }

    let (right, bottom) = (2.0 * f64::from(plot.width) - 1.0, 4.0 * f64::from(plot.height) - 1.0);
    let dot = |(x, y): (f64, f64)| [x / last * right, (high - y) / (high - low) * bottom];
    let mut cells = Array2::<u32>::zeros((plot.height.into(), plot.width.into()));
    for (index, &point) in points.iter().enumerate() {
        let [from, to] = [points[index.saturating_sub(1)], point].map(|at| dot(at).map(f64::round));
        let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).max(1.0);
        for step in 0..=steps as usize {
            let share = step as f64 / steps;
            let [x, y] = [0, 1].map(|i| (from[i] + share * (to[i] - from[i])).round() as usize);
            if let Some(cell) = cells.get_mut((y / 4, x / 2)) {
                *cell |= BRAILLE_DOTS[y % 4][x % 2];
            }
        }
    }
    for ((y, x), &dots) in cells.indexed_iter().filter(|(_, dots)| **dots != 0) {
        let glyph = char::from_u32(0x2800 + dots).unwrap_or(' ').to_string();
        buffer.write(plot.x + x as u16, plot.y + y as u16, plot.right(), &glyph, look);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::buffer::tests::seen;

    fn drawn(width: u16, height: u16, points: &[(f64, f64)]) -> Buffer {
        let mut buffer = Buffer::new(width, height);
        draw(&mut buffer, Rect::new(0, 0, width, height), points, Look::PLAIN);
        buffer
    }

    #[test]
    fn points_are_joined_between_labelled_axes() {
        let chart = drawn(9, 4, &[(0.0, -2.0), (7.0, 5.0), (11.0, 5.0)]);
        assert_eq!(seen(&[&chart]), ["5 │  ⡠⠊⠉⠉", "-2│⡠⠊", "  └──────", "  0    11"]);
    }

    #[test]
    fn any_points_fit_any_size() {
        for points in [&[][..], &[(1.0, 0.0)], &[(1.0, f64::MIN), (1e12, f64::MAX)]] {
            for size in 0..64 {
                drawn(size / 8, size % 8, points);
            }
        }
    }
}
