//! A picture of lines and areas, which becomes both a scene and braille dots.

use std::f64::consts::TAU;
use std::time::Duration;

use ndarray::Array2;

use crate::base::canvas::{BRAILLE_DOTS, Canvas, Rgb, Style};
use crate::base::scene::{Figure, Scene};
use crate::base::shape::Point;

/// The scene's columns and rows.
const SQUARES: [usize; 2] = [9, 6];
/// Along a square's side. A character holds 2 by 4.
const DOTS: usize = 12;
const SKY: Rgb = [238, 246, 252];
const CAPTION: Style = Style::new([68, 68, 68], SKY);

/// Rightward, then upward, in the task's own units.
pub(super) type Place = [f64; 2];

pub(super) struct Sketch {
    centre: Place,
    /// Squares to a unit.
    scale: f64,
    scene: Scene,
    /// By character, the bits of its dots and the colour of the last that was set.
    characters: Array2<(u32, Rgb)>,
}

impl Sketch {
    /// Shows `width` units around `centre`, and two thirds as many upward.
    pub fn new(centre: Place, width: f64, step_time: Duration) -> Self {
        let [columns, rows] = SQUARES;
        Self {
            centre,
            scale: columns as f64 / width,
            scene: Scene {
                step_time: Some(step_time),
                ..Scene::new(0..rows, 0..columns, SKY, None)
            },
            characters: Array2::from_elem((rows * DOTS / 4, columns * DOTS / 2), (0, SKY)),
        }
    }

    fn points(&self, places: &[Place]) -> Vec<Point> {
        let [columns, rows] = SQUARES.map(|count| count as f64);
        let point = |&[x, y]: &Place| {
            let x = columns / 2.0 + self.scale * (x - self.centre[0]);
            let y = rows / 2.0 - self.scale * (y - self.centre[1]);
            [x.clamp(0.0, columns) as f32, y.clamp(0.0, rows) as f32]
        };
        places.iter().map(point).collect()
    }

    pub fn line(&mut self, places: &[Place], width: f64, colour: Rgb) {
        let points = self.points(places);
        let width = (width * self.scale) as f32;
        // Any thinner, and it would fall between the dots.
        let reach = width.max(1.05 / DOTS as f32) / 2.0;
        for &[from, to] in points.array_windows() {
            self.set_dots(&[from, to], reach, colour, &|at| is_near(at, from, to, reach));
        }
        self.scene.figures.push(Figure { points, stroke: Some(width), colour });
    }

    pub fn area(&mut self, corners: &[Place], colour: Rgb) {
        let points = self.points(corners);
        self.set_dots(&points, 0.0, colour, &|at| is_inside(at, &points));
        self.scene.figures.push(Figure { points, stroke: None, colour });
    }

    /// An area without dots, which in one colour would hide what stands on it.
    pub fn backdrop(&mut self, corners: &[Place], colour: Rgb) {
        self.scene.figures.push(Figure { points: self.points(corners), stroke: None, colour });
    }

    pub fn disc(&mut self, [x, y]: Place, radius: f64, colour: Rgb) {
        const CORNERS: usize = 20;
        let corners: [Place; CORNERS] = std::array::from_fn(|corner| {
            let (sin, cos) = libm::sincos(TAU * corner as f64 / CORNERS as f64);
            [x + radius * cos, y + radius * sin]
        });
        self.area(&corners, colour);
    }

    /// Sets each dot within `margin` of the box around `points` that `is_covered`.
    fn set_dots(
        &mut self,
        points: &[Point],
        margin: f32,
        colour: Rgb,
        is_covered: &dyn Fn(Point) -> bool,
    ) {
        let [columns, rows] = [0, 1].map(|axis| {
            let along = || points.iter().map(|point| point[axis]);
            let first = (along().fold(f32::MAX, f32::min) - margin) * DOTS as f32;
            let last = (along().fold(0.0, f32::max) + margin) * DOTS as f32;
            first as usize..(last as usize + 1).min(SQUARES[axis] * DOTS)
        });
        for row in rows {
            for column in columns.clone() {
                if is_covered([column, row].map(|dot| (dot as f32 + 0.5) / DOTS as f32)) {
                    let character = &mut self.characters[(row / 4, column / 2)];
                    *character = (character.0 | BRAILLE_DOTS[row % 4][column % 2], colour);
                }
            }
        }
    }

    /// The `caption` gives what a still picture cannot, such as velocities.
    pub fn finish(self, caption: &str) -> Canvas {
        let (height, width) = self.characters.dim();
        let mut canvas = Canvas::new(width, height + 1);
        for ((y, x), &(dots, ink)) in self.characters.indexed_iter() {
            let glyph = char::from_u32(0x2800 + dots).filter(|_| dots != 0).unwrap_or(' ');
            canvas.write(x, y, glyph.encode_utf8(&mut [0; 4]), Style::new(ink, SKY));
        }
        canvas.write(0, height, &format!("{caption:^width$}"), CAPTION);
        canvas.focus_on(width / 2, height * 2 / 3);
        canvas.with_scene(self.scene)
    }
}

/// Whether a point is within `reach` of a segment.
fn is_near(at: Point, from: Point, to: Point, reach: f32) -> bool {
    let [x, y] = [at[0] - from[0], at[1] - from[1]];
    let [along_x, along_y] = [to[0] - from[0], to[1] - from[1]];
    let length_squared = (along_x * along_x + along_y * along_y).max(f32::MIN_POSITIVE);
    let share = ((x * along_x + y * along_y) / length_squared).clamp(0.0, 1.0);
    let [x, y] = [x - share * along_x, y - share * along_y];
    x * x + y * y <= reach * reach
}

/// By the even-odd rule.
fn is_inside([x, y]: Point, corners: &[Point]) -> bool {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    let is_crossed = |(from, to): &(&Point, &Point)| {
        (from[1] > y) != (to[1] > y)
            && x < from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0])
    };
    edges.filter(is_crossed).count() % 2 == 1
}
