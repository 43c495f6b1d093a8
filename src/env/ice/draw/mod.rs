//! The rink in shapes, and as characters: two to a cell, so that cells look square.

pub(super) mod sprites;

use std::ops::Range;

use super::Skater;
use super::map::{Map, Spot, Tile};
use crate::base::canvas::{Canvas, Style, window};
use crate::base::scene::{Piece, Scene};
use crate::base::sprites::{self as shared, GOAL};

const ICE: Style = Style::new([135, 175, 215], [215, 255, 255]);
const SOIL: Style = Style::new([135, 95, 0], [215, 175, 135]);
const ROCK: Style = Style::new([108, 108, 108], [78, 78, 78]);
const SKATER: Style = Style::new([255, 255, 255], [215, 0, 0]).bold();
const PENGUIN: Style = Style::new([255, 255, 255], [0, 0, 135]).bold();
const OPEN_EXIT: Style = Style::new([0, 0, 0], [0, 215, 95]).bold();
const SHUT_EXIT: Style = Style::new([0, 0, 0], [255, 175, 0]).bold();

/// No screen shows more cells a side, and a whole huge map would make each frame slow.
const MAX_SHOWN: usize = 256;

pub(super) fn rink(rows: Range<usize>, columns: Range<usize>) -> Scene {
    Scene::new(rows, columns, shared::ICE, Some(shared::ICE_SEAMS))
}

pub(super) fn draw(map: &Map, skater: Skater) -> Canvas {
    let (skater_row, skater_column) = skater.position();
    let rows = window(skater_row, MAX_SHOWN, map.height());
    let columns = window(skater_column, MAX_SHOWN, map.width());
    let carrying = skater.exit_open && map.penguin.is_some();
    let mut canvas = Canvas::new(2 * columns.len(), rows.len());
    let mut scene = rink(rows.clone(), columns.clone());
    for (y, row) in rows.clone().enumerate() {
        for (x, column) in columns.clone().enumerate() {
            let at = Spot::new(row, column);
            let (text, style, sprite) = match map.tile(at) {
                Tile::Ice if map.penguin == Some(at) && !carrying => {
                    ("P ", PENGUIN, Some(&sprites::PENGUIN))
                }
                Tile::Ice => (". ", ICE, None),
                Tile::Soil => ("~ ", SOIL, Some(&sprites::SOIL)),
                Tile::Rock => ("##", ROCK, Some(&sprites::ROCK)),
                Tile::Exit if skater.exit_open => ("E ", OPEN_EXIT, Some(&GOAL)),
                Tile::Exit => ("E#", SHUT_EXIT, Some(&sprites::SHUT_EXIT)),
            };
            canvas.write(2 * x, y, text, style);
            if let Some(sprite) = sprite {
                scene.place(Piece::new(sprite, row, column));
            }
        }
    }
    let (text, sprite) =
        if carrying { ("@P", &sprites::SKATER_WITH_PENGUIN) } else { ("@ ", &sprites::SKATER) };
    let x = 2 * (skater_column - columns.start);
    let y = skater_row - rows.start;
    canvas.write(x, y, text, SKATER);
    canvas.focus_on(x, y);
    scene.agent = Some(Piece::new(sprite, skater_row, skater_column));
    canvas.with_scene(scene)
}
