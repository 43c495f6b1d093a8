//! Values or a policy over two coordinates, with labelled axes.

use super::colour::{self, INK, SOFT_INK};
use super::drawing::{Anchor, Drawing, Type};
use super::font;
use super::heat::{LEAST_PRINT, Numbers, Placement, mark_colour};
use super::scale::{Actions, LABEL_SIZE, Span, TICK_SIZE, spaced, widest};
use crate::env::state_grid::{Coordinate, Square};
use crate::policy::maps::{PolicyMap, Rated};

/// The room that the x axis takes.
pub(super) const BOTTOM_MARGIN: f32 = 36.0;
/// Smaller squares are not worth a shape each.
const LEAST_SIDE: f32 = 5.0;
const MAX_LABEL_WIDTH: f32 = 90.0;

/// The room that the y axis takes.
pub(super) fn left_margin(rows: &Coordinate) -> f32 {
    widest(&rows.labels).min(MAX_LABEL_WIDTH) + 27.0
}

pub(super) fn draw_values(
    drawing: &mut Drawing,
    map: &PolicyMap,
    place: Placement,
    span: Span,
    numbers: Option<Numbers>,
) {
    if place.side < LEAST_SIDE {
        return place.draw_image(drawing, map, &|state| span.colour(state.value));
    }
    for (square, content) in map.squares.indexed_iter() {
        let paper = match content {
            Square::State(state) => span.colour(state.value),
            Square::Mark(mark) => mark_colour(*mark),
        };
        drawing.block(place.at(square, [0.0; 2]), [place.side; 2], paper);
        if let (Square::State(state), Some(numbers)) = (content, numbers) {
            numbers.draw(drawing, place.at(square, [0.5; 2]), state.value, paper);
        }
    }
}

/// Actions that tie share their square in stripes, or leave it blank if it is too small for that.
pub(super) fn draw_policy(
    drawing: &mut Drawing,
    map: &PolicyMap,
    place: Placement,
    actions: &Actions<'_>,
) {
    let colour_of = |name: &String| actions.colour(actions.index(name));
    if place.side < LEAST_SIDE {
        let only = |state: &Rated| match &state.actions[..] {
            [name] => colour_of(name),
            _ => mark_colour(' '),
        };
        return place.draw_image(drawing, map, &only);
    }
    let names = actions.names.iter().map(|name| font::width(&actions.written(name), 1.0));
    let size = (0.82 * place.side / names.fold(1.0, f32::max)).min(TICK_SIZE);
    // Seams let the squares of one colour be counted.
    let seam = if place.side > 16.0 { 0.7 } else { 0.0 };
    drawing.block(place.corner, place.size(map), mark_colour(' '));
    for (square, content) in map.squares.indexed_iter() {
        let Square::State(Rated { actions: best, .. }) = content else { continue };
        let share = 1.0 / best.len() as f32;
        for (index, name) in best.iter().enumerate() {
            let corner = place.at(square, [share * index as f32, 0.0]);
            let size = [share * place.side - seam, place.side - seam];
            drawing.block(
                corner.map(|edge| edge + seam / 2.0),
                size.map(|side| side.max(0.0)),
                colour_of(name),
            );
        }
        if let [name] = &best[..]
            && actions.numbers.is_some()
            && size >= LEAST_PRINT
        {
            let style = Type::new(size, colour::ink_on(colour_of(name)), Anchor::Middle);
            drawing.text(place.at(square, [0.5; 2]), &actions.written(name), style);
        }
    }
}

pub(super) fn draw_axes(
    drawing: &mut Drawing,
    map: &PolicyMap,
    place: Placement,
    rows: &Coordinate,
    columns: &Coordinate,
) {
    let [left, top] = place.corner;
    let [width, height] = place.size(map);
    drawing.border(place.corner, [width, height], SOFT_INK);
    for (row, label) in spaced(&rows.labels, place.side, TICK_SIZE + 5.0) {
        let [_, y] = place.at((row, 0), [0.5; 2]);
        drawing.rule([left - 3.0, y], [left, y], SOFT_INK);
        let style = Type::new(TICK_SIZE, SOFT_INK, Anchor::End);
        drawing.text_within(MAX_LABEL_WIDTH, [left - 6.0, y], label, style);
    }
    let style = Type { is_turned: true, ..Type::new(LABEL_SIZE, INK, Anchor::Middle) };
    let at = [left - left_margin(rows) + 7.0, top + height / 2.0];
    drawing.text_within(height + BOTTOM_MARGIN, at, rows.name, style);
    draw_x_axis(drawing, columns, Placement { corner: [left, top + height], ..place });
}

/// Below the squares that `place` would put in a row.
pub(super) fn draw_x_axis(drawing: &mut Drawing, columns: &Coordinate, place: Placement) {
    let [left, top] = place.corner;
    let room = (widest(&columns.labels) + 4.0).min(MAX_LABEL_WIDTH);
    for (column, label) in spaced(&columns.labels, place.side, room) {
        let [x, _] = place.at((0, column), [0.5; 2]);
        drawing.rule([x, top], [x, top + 3.0], SOFT_INK);
        let style = Type::new(TICK_SIZE, SOFT_INK, Anchor::Middle);
        drawing.text_within(MAX_LABEL_WIDTH, [x, top + 11.0], label, style);
    }
    let middle = left + place.side * columns.labels.len() as f32 / 2.0;
    drawing.text([middle, top + 28.0], columns.name, Type::new(LABEL_SIZE, INK, Anchor::Middle));
}
