//! A canvas's characters as an image.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use ab_glyph::{Font, FontRef, point};
use ndarray::Array2;

use crate::base::canvas::{Canvas, Rgb};

/// The width and the height of a character, in pixels.
const CELL: (usize, usize) = (9, 18);
const FONT_SIZE: f32 = 17.0;
const BASELINE: f32 = 14.0;
/// Few shades of smoothing keep a GIF within its 256 colours.
const SHADES: u16 = 3;
const INK: Rgb = [218, 218, 218];
const PAPER: Rgb = [28, 28, 28];

type Shape = [[u8; CELL.0]; CELL.1];

static SHAPES: LazyLock<Mutex<HashMap<char, Shape>>> = LazyLock::new(Mutex::default);

fn shape_of(glyph: char) -> Shape {
    let font = FontRef::try_from_slice(dejavu::sans_mono::bold()).expect("the font is built in");
    let mut shape = Shape::default();
    if let Some(outline) = font.outline_glyph(
        font.glyph_id(glyph).with_scale_and_position(FONT_SIZE, point(0.0, BASELINE)),
    ) {
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, cover| {
            let [x, y] = [x as f32 + corner.x, y as f32 + corner.y].map(|at| at as isize as usize);
            if let Some(pixel) = shape.get_mut(y).and_then(|row| row.get_mut(x)) {
                *pixel = (cover.min(1.0) * f32::from(SHADES)).round() as u8;
            }
        });
    }
    shape
}

impl Canvas {
    /// The picture as rows of pixels, 9 by 18 to a character. A control task is drawn in shapes, 600 by 400.
    pub fn pixels(&self) -> Array2<Rgb> {
        // Characters can only hint at these.
        if let Some(scene) = self.scene.as_ref().filter(|scene| scene.step_time.is_some()) {
            return super::picture::figures_alone(scene);
        }
        let mut pixels = Array2::from_elem((self.height() * CELL.1, self.width() * CELL.0), PAPER);
        let mut shapes = SHAPES.lock().unwrap_or_else(PoisonError::into_inner);
        for (cell, mut patch) in self.cells.iter().zip(pixels.exact_chunks_mut((CELL.1, CELL.0))) {
            let shape = shapes.entry(cell.glyph).or_insert_with(|| shape_of(cell.glyph));
            let [ink, paper] = [cell.style.ink.unwrap_or(INK), cell.style.paper.unwrap_or(PAPER)]
                .map(|colour| colour.map(u16::from));
            for (pixel, shade) in
                patch.iter_mut().zip(shape.as_flattened().iter().copied().map(u16::from))
            {
                *pixel = [0, 1, 2].map(|part| {
                    ((ink[part] * shade + paper[part] * (SHADES - shade)) / SHADES) as u8
                });
            }
        }
        pixels
    }
}
