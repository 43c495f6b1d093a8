//! The floe in shapes, above what each side has kept.

use super::Floe;
use super::hexes::{self, TILES, across, place};
use super::show::owner;
use crate::base::scene::{Piece, Scene, Travel};
use crate::base::shape::{Point, Rgb, Shape, Sprite};
use crate::base::sprites::{BLANK, DARK, GOLD, WHITE};
use crate::game::rules::Side;
use crate::game::scenes;

const SEA: Rgb = [22, 62, 104];
/// By the number of fish, from 1.
const ICE: [Rgb; 3] = [[238, 246, 252], [200, 232, 246], [252, 232, 170]];
/// How far apart the rows of hexagons of width 1 lie.
const PITCH: f32 = 0.866;

static HEXAGON: Sprite = Sprite {
    name: "hexagon",
    shapes: &[Shape::path("M 50 -4 L 97 23 L 97 77 L 50 104 L 3 77 L 3 23 Z")],
};

static FISH: Sprite = Sprite {
    name: "fish",
    shapes: &[
        Shape::path("M 6 50 Q 36 14 72 45 L 94 28 L 94 72 L 72 55 Q 36 86 6 50 Z"),
        Shape::circle([25.0, 47.0], 4.5).coloured(WHITE),
    ],
};

/// By the number of fish, how far each lies from the middle of its tile.
const SHOALS: [&[Point]; 3] = [
    &[[0.0, -0.04]],
    &[[-0.05, -0.16], [0.05, 0.08]],
    &[[0.0, -0.22], [-0.21, 0.04], [0.21, 0.04]],
];

const fn penguin(letter: Shape) -> [Shape; 9] {
    [
        Shape::path("M 32 92 L 44 92 M 56 92 L 68 92").stroked(8.0).coloured(GOLD),
        Shape::path("M 28 40 Q 10 54 10 72 L 30 62 Z M 72 40 Q 90 54 90 72 L 70 62 Z"),
        Shape::ellipse([50.0, 60.0], [29.0, 31.0]),
        Shape::circle([50.0, 26.0], 22.0),
        Shape::ellipse([50.0, 26.0], [15.0, 10.0]).coloured(WHITE),
        Shape::path("M 43 24 L 43 25 M 57 24 L 57 25").stroked(6.0).coloured(DARK),
        Shape::path("M 42 31 L 58 31 L 50 41 Z").coloured(GOLD),
        Shape::circle([50.0, 66.0], 21.0).coloured(WHITE),
        letter,
    ]
}

static PENGUINS: [Sprite; 2] = [
    Sprite {
        name: "cross-penguin",
        shapes: &penguin(Shape::path("M 41 57 L 59 75 M 59 57 L 41 75").stroked(7.0)),
    },
    Sprite {
        name: "nought-penguin",
        shapes: &penguin(Shape::circle([50.0, 66.0], 11.0).stroked(7.0)),
    },
];

pub(super) fn draw(floe: &Floe) -> Scene {
    let mut scene = Scene::new(0..9, 0..9, SEA, None);
    let mut penguins = Vec::new();
    for tile in 0..TILES {
        let at @ [x, y] = [0.5 + across(tile) as f32 / 2.0, 0.45 + PITCH * place(tile).0 as f32];
        let name = hexes::name(tile);
        scene.name_spot(&name, at, [1.0; 2]);
        let Some(index) = (floe.fish_on(1 << tile) as usize).checked_sub(1) else { continue };
        scene.place(Piece::at(&HEXAGON, at).coloured(ICE[index]));
        for [right, down] in SHOALS[index] {
            scene
                .place(Piece::at(&FISH, [x + right, y + down]).sized(0.4).coloured([70, 104, 140]));
        }
        scene.place(Piece::at(&BLANK, [x, y + 0.32]).sized(0.42).labelled(name));
        let penguin = owner(floe, tile).map(|side| scenes::piece(&PENGUINS, side, at));
        penguins.extend(penguin.map(|penguin| penguin.travelling(Travel::Glides)));
    }
    for side in Side::BOTH {
        let [fish, tiles] = floe.kept[side as usize];
        let [x, y] = [0.6 + 4.2 * side as usize as f32, 7.8];
        scene.place(scenes::stone(side, [x, y]).sized(0.8));
        for (offset, count, sprite) in [(0.9, fish, &FISH), (2.2, tiles, &HEXAGON)] {
            scene.write(&count.to_string(), [x + offset, y], 0.95);
            scene.place(Piece::at(sprite, [x + offset + 0.6, y]).sized(0.45).coloured(ICE[1]));
        }
    }
    scene.pieces.append(&mut penguins);
    scene
}
