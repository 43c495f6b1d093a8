//! What is seen on the rink.

use crate::base::shape::{Rgb, Shape, Sprite};
use crate::base::sprites::{DARK, GOLD, RED, SKIN, WHITE};

const BEAK: Rgb = [245, 150, 30];
const BLADE: Rgb = [120, 135, 155];
const SHADOW: Rgb = [190, 214, 232];

pub(crate) static ROCK: Sprite = Sprite {
    name: "rock",
    shapes: &[
        Shape::ellipse([50.0, 84.0], [46.0, 9.0]).coloured(SHADOW),
        Shape::path("M 7 76 L 14 40 L 36 14 L 66 12 L 87 38 L 94 76 L 78 88 L 22 88 Z")
            .coloured([128, 137, 151]),
        Shape::path("M 66 12 L 87 38 L 94 76 L 78 88 L 56 88 L 66 52 Z").coloured([100, 109, 124]),
        Shape::path("M 14 40 L 36 14 L 66 12 L 79 28 L 64 38 L 50 30 L 36 42 L 26 36 Z")
            .coloured([172, 181, 194]),
    ],
};

pub(crate) static SOIL: Sprite = Sprite {
    name: "soil",
    shapes: &[
        Shape::rectangle([4.0, 4.0], [92.0, 92.0], 16.0).coloured([214, 181, 138]),
        Shape::path("M 20 30 L 32 28 M 58 22 L 70 25 M 40 52 L 54 50 M 72 56 L 80 58 M 20 72 L 30 75 M 54 79 L 66 77")
            .stroked(5.0)
            .coloured([168, 128, 84]),
    ],
};

pub(crate) static SHUT_EXIT: Sprite = Sprite {
    name: "shut-exit",
    shapes: &[
        Shape::rectangle([5.0, 5.0], [90.0, 90.0], 12.0).coloured([240, 170, 40]),
        Shape::path("M 37 48 L 37 36 Q 37 22 50 22 Q 63 22 63 36 L 63 48")
            .stroked(7.0)
            .coloured(DARK),
        Shape::rectangle([27.0, 45.0], [46.0, 35.0], 6.0).coloured(DARK),
        Shape::path("M 50 58 L 50 68").stroked(7.0).coloured(GOLD),
    ],
};

pub(crate) static PENGUIN: Sprite = Sprite {
    name: "penguin",
    shapes: &[
        Shape::ellipse([38.0, 89.0], [11.0, 5.0]).coloured(BEAK),
        Shape::ellipse([62.0, 89.0], [11.0, 5.0]).coloured(BEAK),
        Shape::path("M 30 42 Q 14 54 13 70 Q 24 68 30 60 Z M 70 42 Q 86 54 87 70 Q 76 68 70 60 Z")
            .coloured(DARK),
        Shape::ellipse([50.0, 60.0], [27.0, 29.0]).coloured(DARK),
        Shape::circle([50.0, 30.0], 22.0).coloured(DARK),
        Shape::ellipse([50.0, 64.0], [19.0, 22.0]).coloured(WHITE),
        Shape::ellipse([42.0, 33.0], [9.0, 12.0]).coloured(WHITE),
        Shape::ellipse([58.0, 33.0], [9.0, 12.0]).coloured(WHITE),
        Shape::circle([42.0, 30.0], 3.2).coloured(DARK),
        Shape::circle([58.0, 30.0], 3.2).coloured(DARK),
        Shape::path("M 42 38 Q 50 33 58 38 L 50 47 Z").coloured(BEAK),
    ],
};

/// The skater, and then the penguin under one arm.
static CARRYING: [Shape; 18] = [
    Shape::path("M 26 93 L 46 93 M 54 93 L 74 93").stroked(3.5).coloured(BLADE),
    Shape::path("M 44 66 L 39 86 L 33 86 M 56 66 L 61 86 L 67 86").stroked(9.0).coloured(DARK),
    Shape::path("M 20 58 L 38 49 L 62 49 L 80 58").stroked(9.0).coloured(RED),
    Shape::rectangle([35.0, 43.0], [30.0, 29.0], 8.0).coloured(RED),
    Shape::circle([50.0, 30.0], 15.0).coloured(SKIN),
    Shape::path("M 39 45 Q 50 50 61 45 M 43 47 L 41 59").stroked(6.0).coloured(GOLD),
    Shape::path("M 35 24 Q 36 9 50 9 Q 64 9 65 24 Z").coloured(RED),
    Shape::path("M 36 23 L 64 23").stroked(5.5).coloured(GOLD),
    Shape::circle([50.0, 8.0], 5.0).coloured(GOLD),
    Shape::circle([44.5, 32.0], 2.1).coloured(DARK),
    Shape::circle([55.5, 32.0], 2.1).coloured(DARK),
    Shape::ellipse([79.0, 63.0], [16.0, 19.0]).coloured(DARK),
    Shape::circle([79.0, 43.0], 12.5).coloured(DARK),
    Shape::ellipse([79.0, 65.0], [11.0, 14.0]).coloured(WHITE),
    Shape::ellipse([79.0, 45.0], [9.5, 7.5]).coloured(WHITE),
    Shape::path("M 74.5 43 L 74.5 43.5 M 83.5 43 L 83.5 43.5").stroked(3.6).coloured(DARK),
    Shape::path("M 74 47 L 84 47 L 79 54 Z").coloured(BEAK),
    Shape::path("M 69 82 L 75 82 M 83 82 L 89 82").stroked(5.0).coloured(BEAK),
];

pub(crate) static SKATER: Sprite = Sprite { name: "skater", shapes: CARRYING.split_at(11).0 };
pub(crate) static SKATER_WITH_PENGUIN: Sprite =
    Sprite { name: "skater-with-penguin", shapes: &CARRYING };
