//! The games' boards in shapes. A side's pieces bear its letter, so that colour is never all that
//! tells them apart.

use super::draw::Naming;
use super::rules::Side;
use crate::base::scene::{Piece, Scene, Travel};
use crate::base::shape::{Point, Rgb, Shape, Sprite};
use crate::base::sprites::{BLANK, BLUE, DISC, GOLD, GROUND, PAPER, TILE, WHITE};

/// Who stands on a column, and a row from the bottom.
type Owner<'a> = &'a dyn Fn(usize, usize) -> Option<Side>;

pub(super) const COLOURS: [Rgb; 2] = [[206, 66, 30], BLUE];
pub(super) const SLATE: Rgb = [58, 72, 98];
const WOOD: Rgb = [232, 200, 144];
const CHEQUERS: [Rgb; 2] = [[200, 172, 134], [240, 226, 200]];
/// Where a board begins that has numbers to its left and letters below.
const INSET: Point = [0.75, 0.25];

pub(super) static LETTERS: [Sprite; 2] = [
    Sprite {
        name: "cross",
        shapes: &[Shape::path("M 28 28 L 72 72 M 72 28 L 28 72").stroked(12.0)],
    },
    Sprite { name: "nought", shapes: &[Shape::circle([50.0, 50.0], 24.0).stroked(12.0)] },
];

static STONES: [Sprite; 2] = [
    Sprite {
        name: "cross-stone",
        shapes: &[
            Shape::circle([50.0, 50.0], 43.0),
            Shape::path("M 35 35 L 65 65 M 65 35 L 35 65").stroked(9.0).coloured(WHITE),
        ],
    },
    Sprite {
        name: "nought-stone",
        shapes: &[
            Shape::circle([50.0, 50.0], 43.0),
            Shape::circle([50.0, 50.0], 20.0).stroked(9.0).coloured(WHITE),
        ],
    },
];

const PAWN: &str = "M 22 90 Q 22 76 34 73 Q 42 62 41 48 L 59 48 Q 58 62 66 73 Q 78 76 78 90 Z";

static PAWNS: [Sprite; 2] = [
    Sprite {
        name: "cross-pawn",
        shapes: &[
            Shape::path(PAWN),
            Shape::circle([50.0, 32.0], 23.0),
            Shape::path("M 41 23 L 59 41 M 59 23 L 41 41").stroked(6.0).coloured(WHITE),
        ],
    },
    Sprite {
        name: "nought-pawn",
        shapes: &[
            Shape::path(PAWN),
            Shape::circle([50.0, 32.0], 23.0),
            Shape::circle([50.0, 32.0], 11.0).stroked(6.0).coloured(WHITE),
        ],
    },
];

pub(super) fn piece(sprites: &'static [Sprite; 2], side: Side, at: Point) -> Piece {
    Piece::at(&sprites[side as usize], at).coloured(COLOURS[side as usize])
}

pub(super) fn stone(side: Side, at: Point) -> Piece {
    piece(&STONES, side, at)
}

fn squares((width, height): (usize, usize)) -> impl Iterator<Item = (usize, usize)> {
    (0..height).rev().flat_map(move |row| (0..width).map(move |column| (column, row)))
}

/// The top left corner of a square.
fn corner(size: (usize, usize), naming: Naming, column: usize, row: usize) -> Point {
    let [left, top] = if naming == Naming::Coordinates { INSET } else { [0.0; 2] };
    [left + column as f32, top + (size.1 - 1 - row) as f32]
}

/// A floor with the squares' spots, and any coordinates in its margins.
fn bare(size: (usize, usize), naming: Naming, floor: Rgb) -> Scene {
    let (width, height) = size;
    let columns = width + usize::from(naming == Naming::Coordinates);
    let rows = height + usize::from(naming != Naming::Numbers);
    let mut scene = Scene::new(0..rows, 0..columns, floor, None);
    let print = (width.max(height) as f32 / 14.0).clamp(0.4, 1.05);
    for (column, row) in squares(size) {
        let name = naming.name(size, column, row);
        let [x, y] = corner(size, naming, column, row);
        if naming == Naming::Columns {
            if row == 0 {
                scene.name_spot(&name, [x, 0.0], [1.0, rows as f32]);
                scene.write(&name, [x, y + 1.0], print.max(0.8));
            }
            continue;
        }
        scene.name_spot(&name, [x, y], [1.0; 2]);
        if naming == Naming::Coordinates && row == 0 {
            scene.write(&name[..1], [x, y + 0.85], print);
        }
        if naming == Naming::Coordinates && column == 0 {
            scene.write(&name[1..], [x - 0.85, y], print);
        }
    }
    scene
}

/// Whether a square's stone is one of `length` or more in a line.
fn is_in_a_line(size: (usize, usize), length: usize, owner: Owner<'_>, at: (usize, usize)) -> bool {
    let side = owner(at.0, at.1);
    let run = |right: isize, up: isize| {
        let is_alike = |steps: &isize| {
            let column = at.0.checked_add_signed(steps * right).filter(|&column| column < size.0);
            let row = at.1.checked_add_signed(steps * up).filter(|&row| row < size.1);
            column.zip(row).is_some_and(|(column, row)| owner(column, row) == side)
        };
        (1..).take_while(is_alike).count()
    };
    let ways = [(1, 0), (0, 1), (1, 1), (1, -1)];
    side.is_some() && ways.iter().any(|&(x, y)| run(x, y) + 1 + run(-x, -y) >= length)
}

/// A rack where stones fall, a Go board where it is large, and otherwise paper.
pub(super) fn in_a_row(
    size: (usize, usize),
    naming: Naming,
    length: usize,
    owner: Owner<'_>,
) -> Scene {
    let is_rack = naming == Naming::Columns;
    let is_paper = !is_rack && size.0.max(size.1) < 7;
    let mut scene = bare(size, naming, if is_rack || is_paper { SLATE } else { WOOD });
    let middle = |column, row| corner(size, naming, column, row).map(|edge| edge + 0.5);
    if !is_rack && !is_paper {
        let across = (0..size.1).map(|row| [middle(0, row), middle(size.0 - 1, row)]);
        let down = (0..size.0).map(|column| [middle(column, 0), middle(column, size.1 - 1)]);
        for ends in across.chain(down) {
            scene.line(&ends, 0.04, [140, 104, 56]);
        }
    }
    let mut stones = Vec::new();
    for (column, row) in squares(size) {
        let at = corner(size, naming, column, row);
        let wins = is_in_a_line(size, length, owner, (column, row));
        if is_paper {
            scene.place(Piece::at(&TILE, at).coloured(if wins { [252, 226, 140] } else { PAPER }));
            if naming == Naming::Numbers && owner(column, row).is_none() {
                let number = Piece::at(&BLANK, at.map(|edge| edge - 0.32)).sized(0.3);
                scene.place(number.labelled(naming.name(size, column, row)));
            }
        } else if wins {
            let halo = if is_rack { GOLD } else { WHITE };
            scene.place(Piece::at(&DISC, at).sized(1.25).coloured(halo));
        } else if is_rack {
            scene.place(Piece::at(&DISC, at).coloured(PAPER));
        }
        stones.extend(owner(column, row).map(|side| match side {
            _ if is_paper => piece(&LETTERS, side, at),
            _ if is_rack => stone(side, at).travelling(Travel::Falls),
            _ => stone(side, at),
        }));
    }
    scene.pieces.append(&mut stones);
    scene
}

pub(super) fn pawns(size: (usize, usize), owner: Owner<'_>) -> Scene {
    let naming = Naming::Coordinates;
    let mut scene = bare(size, naming, SLATE);
    for (column, row) in squares(size) {
        let at = corner(size, naming, column, row);
        scene.place(Piece::at(&GROUND, at).coloured(CHEQUERS[(column + row) % 2]));
        if let Some(side) = owner(column, row) {
            scene.place(piece(&PAWNS, side, at).travelling(Travel::Glides));
        }
    }
    scene
}
