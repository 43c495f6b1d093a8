//! A grid around its walker, in characters with the wind below it, and in shapes.

use std::ops::Range;

use super::World;
use super::map::Tile;
use crate::base::canvas::{Canvas, Style, window};
use crate::base::scene::{Piece, Scene};
use crate::base::shape::{Rgb, Shape, Sprite};
use crate::base::sprites::{self, DISC, GROUND, TILE};

const FLOOR: Style = Style::new([138, 138, 138], [238, 238, 238]);
const WALL: Style = Style::new([108, 108, 108], [78, 78, 78]);
const GAIN: Style = Style::new([0, 0, 0], [0, 215, 95]).bold();
const LOSS: Style = Style::new([0, 0, 0], [255, 135, 135]).bold();
const JUMP: Style = Style::new([0, 0, 135], [175, 215, 255]).bold();
const WALKER: Style = Style::new([255, 255, 255], [215, 0, 0]).bold();

const BREEZE: Rgb = [150, 198, 232];

const fn chevron(data: &'static str) -> Shape {
    Shape::path(data).stroked(8.0).coloured(BREEZE)
}

static UPWARD: [Shape; 3] = [
    chevron("M 26 52 L 50 34 L 74 52"),
    chevron("M 26 74 L 50 56 L 74 74"),
    chevron("M 26 30 L 50 12 L 74 30"),
];
static DOWNWARD: [Shape; 3] = [
    chevron("M 26 48 L 50 66 L 74 48"),
    chevron("M 26 26 L 50 44 L 74 26"),
    chevron("M 26 70 L 50 88 L 74 70"),
];

/// Downward and upward, with a chevron for each cell that it blows.
static WINDS: [[Sprite; 3]; 2] = [
    [
        Sprite { name: "wind-down-1", shapes: DOWNWARD.split_at(1).0 },
        Sprite { name: "wind-down-2", shapes: DOWNWARD.split_at(2).0 },
        Sprite { name: "wind-down-3", shapes: &DOWNWARD },
    ],
    [
        Sprite { name: "wind-up-1", shapes: UPWARD.split_at(1).0 },
        Sprite { name: "wind-up-2", shapes: UPWARD.split_at(2).0 },
        Sprite { name: "wind-up-3", shapes: &UPWARD },
    ],
];

/// No screen shows more cells a side.
const MAX_SHOWN: usize = 128;

/// Without a `walker`, the bare board.
pub(super) fn draw(world: &World, walker: Option<usize>) -> Canvas {
    let grid = world.map.grid;
    let centre = walker.unwrap_or(0);
    let rows = window(centre / grid.width, MAX_SHOWN, grid.height);
    let columns = window(centre % grid.width, MAX_SHOWN, grid.width);
    let cells =
        rows.clone().flat_map(|row| columns.clone().map(move |column| row * grid.width + column));
    let labels: Vec<(usize, String, Style)> = cells.map(|cell| label(world, cell)).collect();
    // Room for a mark of the walker before the widest label.
    let pitch = labels.iter().map(|label| label.1.len() + 2).max().unwrap_or(0);
    let is_windy = world.laws.wind.iter().any(|&wind| wind != 0);

    let mut canvas = Canvas::new(pitch * columns.len(), rows.len() + usize::from(is_windy));
    let mut scene = bare(rows.clone(), columns.clone());
    scene.agent =
        walker.map(|cell| Piece::new(&sprites::WALKER, cell / grid.width, cell % grid.width));
    for (cell, text, style) in labels {
        place_pieces(&mut scene, world, cell, &text);
        let x = pitch * (cell % grid.width - columns.start);
        let y = cell / grid.width - rows.start;
        let (text, style) = match world.map.tiles[cell] {
            Tile::Exit(_) if walker == Some(cell) => (format!("@{text}"), WALKER),
            _ if walker == Some(cell) => ("@".to_owned(), WALKER),
            Tile::Wall => ("#".repeat(pitch), style),
            _ => (text, style),
        };
        canvas.write(x, y, &format!("{text:^pitch$}"), style);
        if walker == Some(cell) {
            canvas.focus_on(x, y);
        }
    }
    for (x, &wind) in world.laws.wind[columns].iter().enumerate() {
        if wind != 0 {
            let text = format!("{}{}", if wind > 0 { '^' } else { 'v' }, wind.abs());
            canvas.write(pitch * x, rows.len(), &format!("{text:^pitch$}"), Style::PLAIN);
        }
    }
    canvas.with_scene(scene)
}

pub(super) fn bare(rows: Range<usize>, columns: Range<usize>) -> Scene {
    Scene::new(rows, columns, [246, 246, 244], Some([222, 224, 228]))
}

pub(super) fn wall(row: usize, column: usize) -> Piece {
    Piece::new(&GROUND, row, column).coloured([146, 153, 166])
}

pub(super) fn start(row: usize, column: usize) -> Piece {
    Piece::new(&DISC, row, column).coloured([214, 218, 226]).labelled("S".to_owned())
}

pub(super) fn exit(reward: f64, row: usize, column: usize) -> Piece {
    let (colour, sign) = match reward {
        0.0 => ([214, 218, 226], ""),
        ..0.0 => ([196, 62, 40], "−"),
        _ => ([0, 140, 110], "+"),
    };
    Piece::new(&TILE, row, column).coloured(colour).labelled(format!("{sign}{}", reward.abs()))
}

/// `label` is what the characters show of the cell.
fn place_pieces(scene: &mut Scene, world: &World, cell: usize, label: &str) {
    let (row, column) = (cell / world.map.grid.width, cell % world.map.grid.width);
    let piece = |sprite| Piece::new(sprite, row, column);
    match world.map.tiles[cell] {
        Tile::Wall => scene.place(wall(row, column)),
        Tile::Exit(0.0) if world.map.best_exit == Some(0.0) => scene.place(piece(&sprites::GOAL)),
        Tile::Exit(reward) => scene.place(exit(reward, row, column)),
        Tile::Floor | Tile::Start => {
            match label {
                "." => {}
                "S" => scene.place(start(row, column)),
                _ => scene.place(piece(&DISC).coloured([186, 218, 250]).labelled(label.to_owned())),
            }
            let wind = world.wind_at(cell);
            if wind != 0 {
                let strength = wind.unsigned_abs();
                let number = if strength > 3 { strength.to_string() } else { String::new() };
                scene.place(
                    piece(&WINDS[usize::from(wind > 0)][strength.min(3) - 1]).labelled(number),
                );
            }
        }
    }
}

/// A jump leads from a capital letter to its small one.
fn label(world: &World, cell: usize) -> (usize, String, Style) {
    let tile = world.map.tiles[cell];
    let mut lettered = world.laws.jumps.iter().zip('A'..='Z');
    let leaving = lettered.clone().find(|(jump, _)| jump.from == cell).map(|pair| pair.1);
    let landing =
        lettered.find(|(jump, _)| jump.to == cell).map(|pair| pair.1.to_ascii_lowercase());
    match (tile, leaving.or(landing)) {
        (Tile::Wall, _) => (cell, tile.to_string(), WALL),
        (Tile::Exit(reward), _) => (cell, tile.to_string(), if reward < 0.0 { LOSS } else { GAIN }),
        (_, Some(letter)) => (cell, letter.to_string(), JUMP),
        _ => (cell, tile.to_string(), FLOOR),
    }
}
