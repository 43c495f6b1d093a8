//! A board in shapes: sprites placed on a grid of squares.

use std::ops::Range;
use std::time::Duration;

use super::shape::{Point, Rgb, Sprite};

/// A sprite on a board.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Piece {
    pub sprite: &'static Sprite,
    /// Its column and its row on the whole board.
    pub at: Point,
    /// For the shapes that have no colour of their own.
    pub colour: Rgb,
    /// Written across it, in an ink that can be read on `colour`.
    pub label: String,
}

impl Piece {
    pub fn new(sprite: &'static Sprite, row: usize, column: usize) -> Self {
        Self { sprite, at: [column as f32, row as f32], colour: [255; 3], label: String::new() }
    }

    /// Its row and its column.
    pub fn square(&self) -> (usize, usize) {
        (self.at[1] as usize, self.at[0] as usize)
    }

    pub fn coloured(self, colour: Rgb) -> Self {
        Self { colour, ..self }
    }

    pub fn labelled(self, label: String) -> Self {
        Self { label, ..self }
    }
}

/// A line or an area, for what turns or lies between the squares. Its lengths are in squares.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Figure {
    pub points: Vec<Point>,
    /// The width of a round pen that joins the points; `None` fills them.
    pub stroke: Option<f32>,
    pub colour: Rgb,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scene {
    /// The part of the board that is drawn.
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub floor: Rgb,
    /// The colour of the lines between the squares, if there are any.
    pub seams: Option<Rgb>,
    /// On the floor, from the back to the front.
    pub figures: Vec<Figure>,
    /// From the back to the front.
    pub pieces: Vec<Piece>,
    /// In front of them all. An animation moves it smoothly, and keeps it in view.
    pub agent: Option<Piece>,
    /// For how long to show each step, where steps are the instants of a motion.
    pub step_time: Option<Duration>,
}

// No coordinate is ever NaN.
impl Eq for Scene {}

impl Scene {
    pub fn new(rows: Range<usize>, columns: Range<usize>, floor: Rgb, seams: Option<Rgb>) -> Self {
        Self {
            rows,
            columns,
            floor,
            seams,
            figures: Vec::new(),
            pieces: Vec::new(),
            agent: None,
            step_time: None,
        }
    }

    pub fn place(&mut self, piece: Piece) {
        self.pieces.push(piece);
    }
}
