//! A grid in an editor.

use ndarray::Array2;

use super::draw::{bare, exit, start, wall};
use super::map::{self, Map};
use crate::base::error::Result;
use crate::base::notes::Notes;
use crate::base::scene::Scene;
use crate::base::settings::Settings;
use crate::base::text::Text;
use crate::env::palette::{Palette, Tool};

pub(crate) static PALETTE: Palette = Palette {
    tools: &[
        Tool::new("floor", ".", false),
        Tool::new("wall", "#", false),
        Tool::new("start", "S", false),
        Tool::new("goal", "1", false),
        Tool::new("pit", "-1", false),
    ],
    number: Some("exit"),
    separator: " ",
    uncertain_keys: &["noise", "gusts", "later_layout", "change_at"],
    read,
    draw,
};

fn read(text: &Text, settings: &mut Settings) -> Result<Array2<String>> {
    let mut notes = Notes::default();
    let Map { grid, tiles, .. } = Map::read_unchecked(text, &map::legend(settings)?, &mut notes)?;
    settings.note_all(notes);
    let cell = |(row, column): (usize, usize)| tiles[row * grid.width + column].to_string();
    Ok(Array2::from_shape_fn((grid.height, grid.width), cell))
}

fn draw(cells: &Array2<String>) -> Scene {
    let mut scene = bare(0..cells.nrows(), 0..cells.ncols());
    for ((row, column), cell) in cells.indexed_iter() {
        scene.pieces.extend(match cell.as_str() {
            "#" => Some(wall(row, column)),
            "S" => Some(start(row, column)),
            other => other.parse().ok().map(|reward| exit(reward, row, column)),
        });
    }
    scene
}
