//! A canvas as an image, and a series of them as a GIF.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;

use ab_glyph::{Font, FontRef, point};
use ndarray::{Array2, s};

use crate::base::canvas::{Canvas, Rgb};
use crate::base::error::{Error, Result};
use crate::base::files;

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
    /// The picture as rows of pixels, 9 by 18 to a character.
    pub fn pixels(&self) -> Array2<Rgb> {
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

/// A GIF that loops. Each frame holds only the rectangle that changed.
pub(crate) struct Animation {
    encoder: gif::Encoder<Vec<u8>>,
    /// In characters.
    size: (usize, usize),
    last: Option<Array2<Rgb>>,
}

impl Animation {
    /// `size` is in characters, and no larger than a screen.
    pub fn new(size: (usize, usize)) -> Self {
        let (width, height) = ((size.0 * CELL.0) as u16, (size.1 * CELL.1) as u16);
        let mut encoder =
            gif::Encoder::new(Vec::new(), width, height, &[]).expect("memory takes any write");
        encoder.set_repeat(gif::Repeat::Infinite).expect("memory takes any write");
        Self { encoder, size, last: None }
    }

    pub fn add(&mut self, picture: &Canvas, shown_for: Duration) {
        let mut page = Canvas::new(self.size.0, self.size.1);
        page.paste(picture, 1, 0);
        let pixels = page.pixels();
        let is_new = |&(at, pixel): &((usize, usize), &Rgb)| {
            self.last.as_ref().is_none_or(|last| last[at] != *pixel)
        };
        let corners = pixels.indexed_iter().filter(is_new).map(|((y, x), _)| (y, y, x, x));
        let (top, bottom, left, right) =
            corners.reduce(|a, b| (a.0, b.1, a.2.min(b.2), a.3.max(b.3))).unwrap_or_default();
        let changed: Vec<u8> =
            pixels.slice(s![top..=bottom, left..=right]).iter().flatten().copied().collect();
        let mut frame = gif::Frame::from_rgb_speed(
            (right + 1 - left) as u16,
            (bottom + 1 - top) as u16,
            &changed,
            10,
        );
        // Viewers slow down anything under two hundredths of a second.
        (frame.top, frame.left, frame.delay) =
            (top as u16, left as u16, (shown_for.as_millis() / 10).clamp(2, 60_000) as u16);
        frame.dispose = gif::DisposalMethod::Keep;
        self.encoder.write_frame(&frame).expect("memory takes any write");
        self.last = Some(pixels);
    }

    pub fn save(self, path: &Path) -> Result<()> {
        files::write_whole(
            path,
            &[&self.encoder.into_inner().map_err(|error| Error::writing(path, error))?],
        )
    }
}
