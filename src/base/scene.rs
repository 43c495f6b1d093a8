//! A board in shapes: sprites placed on a grid of squares.

use std::ops::Range;
use std::time::Duration;

use super::shape::{Point, Rgb, Sprite};
use super::sprites::BLANK;

/// How a piece gets from one picture to the next, for an animation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Travel {
    /// It appears and disappears where it stands.
    None,
    /// To wherever one like it appears when it has left.
    Glides,
    /// It comes from above the board.
    Falls,
    /// One row down with each step.
    Scrolls,
    /// To the place that is listed for the action taken.
    ByAction([Point; 4]),
}

/// A sprite on a board.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Piece {
    pub sprite: &'static Sprite,
    /// The column and the row of its top left corner, on the whole board.
    pub at: Point,
    /// Its side, in squares.
    pub size: f32,
    /// For the shapes that have no colour of their own.
    pub colour: Rgb,
    /// Written across it, in an ink that can be read on `colour`.
    pub label: String,
    pub travel: Travel,
}

impl Piece {
    pub fn new(sprite: &'static Sprite, row: usize, column: usize) -> Self {
        Self::at(sprite, [column as f32, row as f32])
    }

    pub fn at(sprite: &'static Sprite, at: Point) -> Self {
        Self { sprite, at, size: 1.0, colour: [255; 3], label: String::new(), travel: Travel::None }
    }

    /// Larger or smaller, about its centre.
    pub fn sized(self, size: f32) -> Self {
        Self { at: self.at.map(|edge| edge + (self.size - size) / 2.0), size, ..self }
    }

    pub fn travelling(self, travel: Travel) -> Self {
        Self { travel, ..self }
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

/// A part of a scene that can be pointed at. A move's name is one spot's, or two joined by `-`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spot {
    pub name: String,
    /// Its top left corner.
    pub at: Point,
    pub size: Point,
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
    pub spots: Vec<Spot>,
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
            spots: Vec::new(),
            step_time: None,
        }
    }

    pub fn place(&mut self, piece: Piece) {
        self.pieces.push(piece);
    }

    /// Writes on the floor, as a piece of this `size` in the square at `at` would be labelled.
    pub fn write(&mut self, text: &str, at: Point, size: f32) {
        self.place(Piece::at(&BLANK, at).sized(size).coloured(self.floor).labelled(text.into()));
    }

    pub fn line(&mut self, points: &[Point], width: f32, colour: Rgb) {
        self.figures.push(Figure { points: points.to_vec(), stroke: Some(width), colour });
    }

    pub fn name_spot(&mut self, name: &str, at: Point, size: Point) {
        self.spots.push(Spot { name: name.to_owned(), at, size });
    }
}
