//! The sprites that several boards share.

use super::shape::{Rgb, Shape, Sprite};

pub(crate) const WHITE: Rgb = [255; 3];
pub(crate) const DARK: Rgb = [38, 46, 62];
pub(crate) const RED: Rgb = [216, 58, 52];
pub(crate) const GOLD: Rgb = [250, 196, 48];
pub(crate) const SKIN: Rgb = [250, 208, 170];
pub(crate) const ICE: Rgb = [226, 242, 251];
pub(crate) const ICE_SEAMS: Rgb = [200, 225, 241];
pub(crate) const BLUE: Rgb = [0, 108, 184];
pub(crate) const PAPER: Rgb = [244, 242, 236];

/// Nothing but the piece's label.
pub(crate) static BLANK: Sprite = Sprite { name: "blank", shapes: &[] };

pub(crate) static DISC: Sprite =
    Sprite { name: "disc", shapes: &[Shape::circle([50.0, 50.0], 42.0)] };

/// A whole square in the piece's colour.
pub(crate) static GROUND: Sprite =
    Sprite { name: "ground", shapes: &[Shape::rectangle([0.0, 0.0], [100.0, 100.0], 0.0)] };

/// A rounded square in the piece's colour, to write a label on.
pub(crate) static TILE: Sprite =
    Sprite { name: "tile", shapes: &[Shape::rectangle([5.0, 5.0], [90.0, 90.0], 9.0)] };

pub(crate) static WALKER: Sprite = Sprite {
    name: "walker",
    shapes: &[
        Shape::circle([50.0, 50.0], 44.0).coloured(WHITE),
        Shape::path("M 44 64 L 40 84 M 56 64 L 60 84").stroked(9.0).coloured(DARK),
        Shape::path("M 29 60 L 40 46 L 60 46 L 71 60").stroked(8.0).coloured(RED),
        Shape::rectangle([37.0, 40.0], [26.0, 29.0], 7.0).coloured(RED),
        Shape::circle([50.0, 28.0], 14.0).coloured(SKIN),
        Shape::path("M 35 27 Q 35 12 50 12 Q 65 12 65 27 Q 52 18 35 27 Z").coloured(DARK),
        Shape::circle([45.0, 30.0], 1.9).coloured(DARK),
        Shape::circle([55.0, 30.0], 1.9).coloured(DARK),
    ],
};

pub(crate) static GOAL: Sprite = Sprite {
    name: "goal",
    shapes: &[
        Shape::rectangle([5.0, 5.0], [90.0, 90.0], 12.0).coloured([0, 150, 110]),
        Shape::path("M 35 22 Q 46 17 55 23 Q 64 29 76 24 L 76 52 Q 64 57 55 51 Q 46 45 35 50 Z")
            .coloured(GOLD),
        Shape::path("M 33 20 L 33 81").stroked(6.0).coloured(WHITE),
    ],
};
