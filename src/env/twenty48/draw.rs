//! The board as coloured tiles, each as wide as the longest number needs.

use super::line::{self, Merging};
use crate::base::canvas::{Canvas, Rgb, Style};
use crate::base::scene::{Piece, Scene, Travel};
use crate::base::shape::Point;
use crate::base::sprites::TILE;
use crate::env::grid::{LEFT, RIGHT, UP};
use crate::env::rules::Action;

const FRAME: Style = Style::new([138, 138, 138], [138, 138, 138]);
const DARK: Rgb = [48, 48, 48];
const LIGHT: Rgb = [255, 255, 255];

/// By rank; larger tiles share the last.
const TILES: [Style; 14] = [
    Style::new([138, 138, 138], [178, 178, 178]),
    Style::new(DARK, [238, 238, 238]),
    Style::new(DARK, [255, 255, 215]),
    Style::new(DARK, [255, 215, 175]),
    Style::new(DARK, [255, 175, 95]),
    Style::new(DARK, [255, 135, 95]),
    Style::new(LIGHT, [215, 0, 0]),
    Style::new(DARK, [255, 255, 95]),
    Style::new(DARK, [255, 215, 0]),
    Style::new(DARK, [135, 215, 95]),
    Style::new(DARK, [95, 215, 215]),
    Style::new(LIGHT, [0, 95, 215]),
    Style::new(LIGHT, [135, 0, 215]),
    Style::new(LIGHT, [28, 28, 28]),
];

/// The same in shapes, which are not held to a terminal's 256 colours.
const TILE_COLOURS: [Rgb; 14] = [
    [203, 208, 217],
    [248, 246, 240],
    [250, 238, 200],
    [252, 208, 152],
    [250, 174, 104],
    [246, 140, 92],
    [212, 66, 56],
    [250, 228, 110],
    [246, 200, 44],
    [150, 206, 110],
    [96, 200, 204],
    [36, 110, 200],
    [124, 68, 186],
    [38, 46, 62],
];

/// Room for 65536, so that the board seldom changes its size in play.
const MIN_DIGITS: usize = 5;

/// Where a tile comes to rest: it is the last one left when the line up to it has slid.
fn destination(
    ranks: &[u8],
    width: usize,
    merging: Merging,
    cell: usize,
    direction: Action,
) -> Point {
    let (row, column) = (cell / width, cell % width);
    let mut cells: Vec<usize> = match direction {
        LEFT | RIGHT => (row * width..(row + 1) * width).collect(),
        _ => (column..ranks.len()).step_by(width).collect(),
    };
    if !matches!(direction, UP | LEFT) {
        cells.reverse();
    }
    let ahead = cells.iter().take_while(|&&other| other != cell).count();
    let mut slid: Vec<u8> = cells[..=ahead].iter().map(|&cell| ranks[cell]).collect();
    line::slide(&mut slid, merging);
    let rest = cells[slid.iter().rposition(|&rank| rank != 0).unwrap_or(ahead)];
    [(rest % width) as f32, (rest / width) as f32]
}

pub(super) fn draw(tiles: &[u64], ranks: &[u8], width: usize, merging: Merging) -> Canvas {
    let digits = tiles.iter().map(|tile| tile.to_string().len()).fold(MIN_DIGITS, usize::max);
    let pitch = digits + 3;
    let rule = format!("+{}", "-".repeat(pitch - 1)).repeat(width) + "+";
    let mut canvas = Canvas::new(rule.len(), 2 * tiles.len() / width + 1);
    let mut scene = Scene::new(0..tiles.len() / width, 0..width, [172, 179, 192], None);
    canvas.write(0, 0, &rule, FRAME);
    for (row, tiles) in tiles.chunks(width).enumerate() {
        let y = 2 * row + 1;
        canvas.write(0, y, &"|".repeat(rule.len()), FRAME);
        canvas.write(0, y + 1, &rule, FRAME);
        for (column, &tile) in tiles.iter().enumerate() {
            let rank = usize::from(ranks[row * width + column]).min(TILES.len() - 1);
            let label = if tile == 0 { ".".to_owned() } else { tile.to_string() };
            let style = TILES[rank].bold();
            canvas.write(column * pitch + 1, y, &format!(" {label:>digits$} "), style);
            let piece = Piece::new(&TILE, row, column);
            scene.place(piece.clone().coloured(TILE_COLOURS[0]));
            if tile != 0 {
                let ends = std::array::from_fn(|direction| {
                    destination(ranks, width, merging, row * width + column, direction)
                });
                let piece = piece.coloured(TILE_COLOURS[rank]).labelled(label);
                scene.place(piece.travelling(Travel::ByAction(ends)));
            }
        }
    }
    canvas.with_scene(scene)
}
