//! Lays out heat maps and policies side by side, with one key for them all.

use super::board::{self, Board};
use super::colour::INK;
use super::drawing::{Anchor, Drawing, Type};
use super::heat::{Numbers, Placement};
use super::layers::{ValueLayers, states};
use super::scale::{Actions, KEY_HEIGHT, LABEL_SIZE, Span};
use super::{page, path, plane};
use crate::base::shape::Point;
use crate::env::state_grid::Ground;
use crate::policy::maps::PolicyMap;
use crate::report::chart::Page;

const CAPTION_HEIGHT: f32 = 22.0;
const GAP: Point = [24.0, 14.0];
const MAX_SQUARE: f32 = 92.0;
const KEY_WIDTH: f32 = 300.0;
const LEAST_KEY_WIDTH: f32 = 200.0;
/// Width over height, where the page leaves it open.
const USUAL_ASPECT: f32 = 1.35;

struct Panel<'a> {
    set: &'a ValueLayers,
    /// Which of its maps.
    number: usize,
    /// Whether it shows a plane's policy, and not values.
    is_policy: bool,
}

impl Panel<'_> {
    fn content(&self) -> &'static str {
        if self.is_policy {
            "actions"
        } else if self.set.are_probabilities {
            "probability of the likeliest action"
        } else {
            "values"
        }
    }
}

/// The sizes that all panels share.
struct Layout {
    side: f32,
    /// From a panel's corner to its map's.
    inset: Point,
    panel: Point,
}

impl Layout {
    fn new(maps: &[&PolicyMap], panels: usize, has_captions: bool) -> Self {
        let columns = maps.iter().map(|map| map.squares.ncols()).fold(1, usize::max) as f32;
        let rows = maps.iter().map(|map| map.squares.nrows()).fold(1, usize::max) as f32;
        let mut margins = [0.0f32; 2];
        for map in maps {
            if let Ground::Plane { rows, .. } = &map.ground {
                margins = [margins[0].max(plane::left_margin(rows)), plane::BOTTOM_MARGIN];
            }
        }
        let room = match panels {
            1 if margins[0] > 0.0 => [420.0, 420.0],
            1 => [768.0, 668.0],
            2 if margins[0] == 0.0 => [616.0, 560.0],
            2..=4 => [400.0, 310.0],
            _ => [330.0, 212.0],
        };
        let side = (room[0] / columns).min(room[1] / rows).min(MAX_SQUARE);
        // An even side is a whole number of pixels at the usual scale.
        let side = if side > 8.0 { 2.0 * (side / 2.0).floor() } else { side };
        let width = (margins[0] + side * columns).max(120.0);
        let caption = if has_captions { CAPTION_HEIGHT } else { 0.0 };
        let panel = [width, caption + side * rows + margins[1]];
        Self { side, inset: [margins[0].ceil(), caption], panel }
    }

    fn size(&self, columns: usize, rows: usize) -> Point {
        [
            (self.panel[0] + GAP[0]) * columns as f32 - GAP[0],
            (self.panel[1] + GAP[1]) * rows as f32 + KEY_HEIGHT,
        ]
    }
}

/// Panels that stay together, one below another: those of a set, if there are several sets.
fn stacks(sets: &[ValueLayers]) -> Vec<Vec<Panel<'_>>> {
    let mut stacks = Vec::new();
    for set in sets {
        let mut panels = Vec::new();
        for (number, map) in set.maps.iter().enumerate() {
            panels.push(Panel { set, number, is_policy: false });
            if matches!(map.ground, Ground::Plane { .. })
                && states(map).any(|state| !state.actions.is_empty())
            {
                panels.push(Panel { set, number, is_policy: true });
            }
        }
        if sets.len() == 1 {
            stacks.extend(panels.into_iter().map(|panel| vec![panel]));
        } else {
            stacks.push(panels);
        }
    }
    stacks
}

pub(super) fn draw(sets: &[ValueLayers], page: &Page) -> Drawing {
    let maps: Vec<&PolicyMap> = sets.iter().flat_map(|set| &set.maps).collect();
    let stacks = stacks(sets);
    let panels = || stacks.iter().flatten();
    let policies = panels().filter(|panel| panel.is_policy);
    let policies: Vec<&PolicyMap> = policies.map(|panel| &panel.set.maps[panel.number]).collect();
    let actions = Actions::of(&policies);
    let span = Span::of(&mut maps.iter().flat_map(|map| states(map)).map(|state| state.value));
    let count = panels().count();
    let layout = Layout::new(&maps, count, count > 1 || !sets[0].label.is_empty());
    let numbers = Numbers::fitting(&maps, span, layout.side);

    let depth = stacks.iter().map(Vec::len).fold(1, usize::max);
    let size_with = |columns: usize| layout.size(columns, depth * stacks.len().div_ceil(columns));
    let aspect = page::aspect(page).unwrap_or(USUAL_ASPECT);
    let page_width = |columns: &usize| {
        let [width, height] = page::size_for(page, size_with(*columns));
        let holes = stacks.len().next_multiple_of(*columns) - stacks.len();
        width.max(height * aspect) * (1.0 + 0.05 * holes as f32)
    };
    let columns =
        (1..=stacks.len()).min_by(|a, b| page_width(a).total_cmp(&page_width(b))).unwrap_or(1);
    let has_path = sets.iter().any(|set| !set.path.is_empty());
    let path_room = if has_path { GAP[0] + board::PATH_KEY_WIDTH } else { 0.0 };
    let key_count = if policies.is_empty() { 1.0 } else { 2.0 };
    let [width, height] = size_with(columns);
    let width =
        width.max(layout.inset[0] + key_count * (LEAST_KEY_WIDTH + GAP[0]) - GAP[0] + path_room);
    let (mut drawing, [left, top]) = page::begin(page, [width, height]);

    for (index, stack) in stacks.iter().enumerate() {
        for (level, panel) in stack.iter().enumerate() {
            let x = left + (layout.panel[0] + GAP[0]) * (index % columns) as f32;
            let y = top + (layout.panel[1] + GAP[1]) * (depth * (index / columns) + level) as f32;
            let corner = [x + layout.inset[0], y + layout.inset[1]];
            let place = Placement { corner, side: layout.side };
            let map = &panel.set.maps[panel.number];
            let mut caption = panel.set.caption(map);
            if let Ground::Plane { rows, columns } = &map.ground {
                if panel.is_policy {
                    plane::draw_policy(&mut drawing, map, place, &actions);
                } else {
                    plane::draw_values(&mut drawing, map, place, span, numbers);
                }
                plane::draw_axes(&mut drawing, map, place, rows, columns);
                if !policies.is_empty() {
                    caption += if caption.is_empty() { "" } else { ": " };
                    caption += panel.content();
                }
            } else {
                let paths = path::stretches(panel.set, panel.number);
                Board { map, paths, span, numbers, place }.draw(&mut drawing);
            }
            let room = (width / columns as f32 - layout.inset[0]).max(layout.panel[0] / 2.0);
            let style = Type::new(LABEL_SIZE, INK, Anchor::Start);
            drawing.text_within(room, [corner[0], y + 9.0], &caption, style);
        }
    }

    let key_pitch = (width + GAP[0]) / key_count;
    let key_width = (key_pitch - GAP[0] - layout.inset[0] - path_room).min(KEY_WIDTH);
    let [x, y] = [left + layout.inset[0], top + height - KEY_HEIGHT];
    let name = if sets.iter().all(|set| set.are_probabilities) { "probability" } else { "value" };
    span.draw_key(&mut drawing, name, [x, y], key_width);
    if has_path {
        board::draw_path_key(&mut drawing, [x + key_width + GAP[0], y + KEY_HEIGHT / 2.0]);
    }
    if !policies.is_empty() {
        let offset = key_pitch.min(2.0 * (layout.panel[0] + GAP[0]));
        actions.draw_key(&mut drawing, [x + offset, y], key_width);
    }
    drawing
}
