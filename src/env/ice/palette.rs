//! The rink in an editor.

use ndarray::Array2;

use super::draw::{rink, sprites};
use super::read::{MARKS, read_unchecked};
use crate::base::error::Result;
use crate::base::notes::Notes;
use crate::base::scene::{Piece, Scene};
use crate::base::settings::Settings;
use crate::base::sprites::GOAL;
use crate::base::text::Text;
use crate::env::palette::{Palette, Tool};

pub(crate) static PALETTE: Palette = Palette {
    tools: &[
        Tool::new("ice", ".", false),
        Tool::new("rock", "#", false),
        Tool::new("ground", "~", false),
        Tool::new("start", "S", true),
        Tool::new("penguin", "P", true),
        Tool::new("exit", "E", false),
    ],
    number: None,
    separator: "",
    uncertain_keys: &[],
    read,
    draw,
};

fn read(text: &Text, settings: &mut Settings) -> Result<Array2<String>> {
    let mut notes = Notes::default();
    let (tiles, marks, _) = read_unchecked(text, &settings.legend(&MARKS)?, &mut notes)?;
    settings.note_all(notes);
    let mut cells = tiles.map(|tile| tile.letter().to_string());
    for (mark, letter) in [(marks.start, "S"), (marks.penguin, "P")] {
        if let Some(cell) = mark {
            cells[(cell.row, cell.column)] = letter.to_owned();
        }
    }
    Ok(cells)
}

fn draw(cells: &Array2<String>) -> Scene {
    let mut scene = rink(0..cells.nrows(), 0..cells.ncols());
    for ((row, column), cell) in cells.indexed_iter() {
        let sprite = match cell.as_str() {
            "#" => &sprites::ROCK,
            "~" => &sprites::SOIL,
            "S" => &sprites::SKATER,
            "P" => &sprites::PENGUIN,
            "E" => &GOAL,
            _ => continue,
        };
        scene.place(Piece::new(sprite, row, column));
    }
    scene
}
