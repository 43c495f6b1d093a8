//! A whole picture as a list of things to draw, which `svg` and `raster` render alike.

use ndarray::Array2;

use super::{colour, font};
use crate::base::canvas::Rgb;
use crate::base::scene::{Figure, Piece, Scene};
use crate::base::shape::{Point, Shape, Sprite};
use crate::report::chart::sheet::elided;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// How a text is set. Its digits are centred on the height that it is written at.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Type {
    pub size: f32,
    pub colour: Rgb,
    pub anchor: Anchor,
    pub is_bold: bool,
    /// Whether it reads upward, as beside a y axis.
    pub is_turned: bool,
}

impl Type {
    pub const fn new(size: f32, colour: Rgb, anchor: Anchor) -> Self {
        Self { size, colour, anchor, is_bold: false, is_turned: false }
    }
}

#[derive(PartialEq)]
pub(super) enum Item {
    /// A rectangle whose edges lie between pixels, so that neighbours leave no seam.
    Block {
        corner: Point,
        size: Point,
        colour: Rgb,
    },
    Shape(Shape),
    Polygon {
        points: Vec<Point>,
        colour: Rgb,
    },
    Line {
        points: Vec<Point>,
        width: f32,
        colour: Rgb,
    },
    Text {
        at: Point,
        text: String,
        style: Type,
    },
    Sprite {
        sprite: &'static Sprite,
        corner: Point,
        side: f32,
        colour: Rgb,
    },
    Image {
        corner: Point,
        size: Point,
        pixels: Array2<Rgb>,
    },
}

/// On white. Lengths are in the charts' units, of which a page is about 800 wide.
#[derive(PartialEq)]
pub(super) struct Drawing {
    pub size: Point,
    /// From the back to the front.
    pub items: Vec<Item>,
}

impl Drawing {
    pub fn new(size: Point) -> Self {
        Self { size, items: Vec::new() }
    }

    pub fn block(&mut self, corner: Point, size: Point, colour: Rgb) {
        self.items.push(Item::Block { corner, size, colour });
    }

    /// A thin line, level or upright, from `from` rightward or downward.
    pub fn rule(&mut self, from: Point, to: Point, colour: Rgb) {
        const WIDTH: f32 = 0.7;
        let size = [to[0] - from[0] + WIDTH, to[1] - from[1] + WIDTH];
        self.block([from[0] - WIDTH / 2.0, from[1] - WIDTH / 2.0], size, colour);
    }

    pub fn border(&mut self, [left, top]: Point, size: Point, colour: Rgb) {
        let [right, bottom] = [left + size[0], top + size[1]];
        self.rule([left, top], [right, top], colour);
        self.rule([left, bottom], [right, bottom], colour);
        self.rule([left, top], [left, bottom], colour);
        self.rule([right, top], [right, bottom], colour);
    }

    pub fn shape(&mut self, shape: Shape) {
        self.items.push(Item::Shape(shape));
    }

    pub fn polygon(&mut self, points: Vec<Point>, colour: Rgb) {
        if !points.is_empty() {
            self.items.push(Item::Polygon { points, colour });
        }
    }

    pub fn line(&mut self, points: Vec<Point>, width: f32, colour: Rgb) {
        self.items.push(Item::Line { points, width, colour });
    }

    pub fn text(&mut self, at: Point, text: &str, style: Type) {
        self.text_within(f32::MAX, at, text, style);
    }

    /// Leaves out the middle of a text that is wider than `room`.
    pub fn text_within(&mut self, room: f32, at: Point, text: &str, style: Type) {
        if !text.is_empty() {
            let text = elided(text, &|text| font::width(text, style.size) > room);
            self.items.push(Item::Text { at, text, style });
        }
    }

    pub fn piece(&mut self, piece: &Piece, corner: Point, side: f32) {
        self.items.push(Item::Sprite { sprite: piece.sprite, corner, side, colour: piece.colour });
        if !piece.label.is_empty() {
            let fitting = 0.72 / (font::BOLD_WIDTH * font::width(&piece.label, 1.0));
            let style =
                Type::new(side * fitting.min(0.42), colour::ink_on(piece.colour), Anchor::Middle);
            let middle = corner.map(|edge| edge + side / 2.0);
            self.text(middle, &piece.label, Type { is_bold: true, ..style });
        }
    }

    pub fn figures(&mut self, scene: &Scene, [left, top]: Point, side: f32) {
        for Figure { points, stroke, colour } in &scene.figures {
            let points = points.iter().map(|[x, y]| [left + side * x, top + side * y]).collect();
            match stroke {
                Some(width) => self.line(points, side * width, *colour),
                None => self.polygon(points, *colour),
            }
        }
    }

    /// A scene's floor and seams, with squares of this `side`.
    pub fn floor(&mut self, scene: &Scene, [left, top]: Point, side: f32) {
        let size = [scene.columns.len(), scene.rows.len()].map(|count| side * count as f32);
        self.block([left, top], size, scene.floor);
        let Some(colour) = scene.seams else { return };
        for x in (0..=scene.columns.len()).map(|column| left + side * column as f32) {
            self.rule([x, top], [x, top + size[1]], colour);
        }
        for y in (0..=scene.rows.len()).map(|row| top + side * row as f32) {
            self.rule([left, y], [left + size[0], y], colour);
        }
    }
}
