//! Pictures of boards, and of values over them.

mod animation;
mod board;
mod colour;
mod drawing;
mod flatten;
mod font;
mod gif;
mod heat;
mod layers;
mod line;
mod maps;
mod page;
mod palette;
mod path;
mod plane;
mod raster;
mod scale;
mod stage;
mod svg;
#[cfg(test)]
mod tests;

pub(crate) use animation::Animation;
pub(crate) use layers::ValueLayers;
pub(crate) use stage::figures_alone;

use super::chart::{Page, Picture};
use std::mem::discriminant;

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::env::state_grid::Ground;
use crate::policy::maps::PolicyMap;
use drawing::Drawing;

/// Pixels to a unit, where the page has no size of its own.
const USUAL_SCALE: f32 = 1.5;
/// A picture of very many maps shrinks to this many pixels a side.
const MAX_SIDE: f32 = 8000.0;

/// Draws every map of every set on one page. A `page.size` of (0, 0) lets the maps decide it.
pub(crate) fn write_values(sets: &[ValueLayers], page: &Page, picture: &Picture) -> Result<()> {
    let (drawing, scale) = draw_values(sets, page)?;
    let bytes = if picture.is_svg {
        svg::render(&drawing, scale).into_bytes()
    } else {
        raster::png(&raster::render(&drawing, scale))
    };
    files::write_whole(&picture.path, &[&bytes])
}

/// With the number of pixels to its unit.
fn draw_values(sets: &[ValueLayers], page: &Page) -> Result<(Drawing, f32)> {
    if page.size != (0, 0) {
        Page::check_size(page.size)?;
    }
    let maps = || sets.iter().flat_map(|set| &set.maps);
    let Some(first) = maps().next().filter(|_| maps().all(|map| !map.squares.is_empty())) else {
        return Err(Error::input("these states do not lie on a board, a line or a plane")
            .fix("write their values to a file that ends in .csv"));
    };
    let is_alike = |map: &PolicyMap| match (&first.ground, &map.ground) {
        (Ground::Line(own), Ground::Line(other)) => own.labels == other.labels,
        (own, other) => discriminant(own) == discriminant(other),
    };
    if !maps().all(is_alike) {
        return Err(Error::input(
            "these values lie on different ground, and cannot share a picture",
        )
        .fix("draw each by itself"));
    }
    let drawing = match &first.ground {
        Ground::Line(coordinate) => line::draw(sets, coordinate, page),
        _ => maps::draw(sets, page),
    };
    let scale = match page.size {
        (0, 0) => USUAL_SCALE.min(MAX_SIDE / drawing.size[0].max(drawing.size[1])),
        (width, _) => width as f32 / drawing.size[0],
    };
    Ok((drawing, scale))
}
