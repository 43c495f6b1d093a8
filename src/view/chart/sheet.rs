//! What all charts share: the font, the colours, the heading, and the way to a PNG.
//!
//! Plotters draws jagged lines, so a chart is drawn several times too large and scaled down.

use std::ops::RangeInclusive;
use std::sync::Once;

use ndarray::{Array3, ArrayView3};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::printable;

pub(super) type Area<'a> = DrawingArea<BitMapBackend<'a>, Shift>;
pub(super) type Drawn<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
pub(super) type Pixel = (i32, i32);

const FONT: &str = "sans-serif";
const SIDES: RangeInclusive<u32> = 240..=8000;

pub(super) const INK: RGBColor = RGBColor(34, 34, 34);
pub(super) const SOFT_INK: RGBColor = RGBColor(95, 95, 95);
pub(super) const GRID: RGBColor = RGBColor(228, 228, 228);

/// Okabe and Ito's colours, which readers with any common colour blindness tell apart. Their
/// yellow is left out, being too faint on white.
pub(super) const PALETTE: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// The size and heading of a chart.
pub(crate) struct Page {
    pub title: String,
    /// The small print under the title: the environment and the method.
    pub subtitle: String,
    pub size: (u32, u32),
}

/// Turns lengths into pixels. Lengths are in units of which a page is about 800 wide, so that
/// a chart looks the same at any size.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    scale: f64,
}

impl Page {
    pub fn check_size(size: (u32, u32)) -> Result<()> {
        if SIDES.contains(&size.0) && SIDES.contains(&size.1) {
            return Ok(());
        }
        Err(Error::input(format!("a picture cannot be {}x{} pixels", size.0, size.1)).fix(format!(
            "give each side from {} to {}",
            SIDES.start(),
            SIDES.end()
        )))
    }

    /// Draws the heading, lets `body` draw below it, and encodes the result. `least_height` is
    /// the height in units that the body needs with the heading.
    pub(super) fn render(
        &self,
        least_height: f64,
        body: impl FnOnce(&Area<'_>, Pen) -> Drawn,
    ) -> Result<Vec<u8>> {
        Self::check_size(self.size)?;
        register_font();
        let (width, height) = self.size;
        let zoom = (5000 / width.max(height)).clamp(1, 3);
        let large = (width * zoom, height * zoom);
        let pen =
            Pen { scale: f64::min(f64::from(large.0) / 800.0, f64::from(large.1) / least_height) };
        let mut pixels = vec![255; large.0 as usize * large.1 as usize * 3];
        let draw = |pixels: &mut [u8]| -> Drawn {
            let page = BitMapBackend::with_buffer(pixels, large).into_drawing_area();
            let inside = page.margin(pen.px(14.0), pen.px(10.0), pen.px(16.0), pen.px(14.0));
            let room = inside.dim_in_pixel().0;
            let (title, subtitle) = (pen.font(20.0, INK), pen.font(13.5, SOFT_INK));
            inside.draw_text(
                &shortened(&inside, &self.title, &title, room)?,
                &title,
                (0, pen.px(8.0)),
            )?;
            inside.draw_text(
                &shortened(&inside, &self.subtitle, &subtitle, room)?,
                &subtitle,
                (0, pen.px(30.0)),
            )?;
            body(&inside.margin(pen.px(46.0), 0, 0, 0), pen)
        };
        draw(&mut pixels).and_then(|()| encode(&shrink(&pixels, large, zoom as usize)?)).map_err(
            |error| Error::new(ErrorKind::System, format!("cannot draw the chart: {error}")),
        )
    }
}

impl Pen {
    pub fn px(self, length: f64) -> i32 {
        (length * self.scale).round() as i32
    }

    /// Text that starts at its anchor and is centred on it vertically.
    pub fn font(self, size: f64, colour: RGBColor) -> TextStyle<'static> {
        (FONT, size * self.scale).into_font().color(&colour).pos(Pos::new(HPos::Left, VPos::Center))
    }

    /// Writes text whose digits, rather than its line box, are centred on `y`.
    pub fn write(self, area: &Area<'_>, text: &str, font: &TextStyle<'_>, (x, y): Pixel) -> Drawn {
        Ok(area.draw_text(text, font, (x, y + (0.15 * font.font.get_size()) as i32))?)
    }

    pub fn thin(self, colour: RGBColor) -> ShapeStyle {
        colour.stroke_width(self.px(0.9).max(1) as u32)
    }

    /// A line with round joints. Plotters' own wide lines grow spikes at sharp turns.
    pub fn line(self, area: &Area<'_>, points: &[Pixel], width: f64, colour: RGBColor) -> Drawn {
        let radius = (width * self.scale / 2.0).max(0.5);
        for pair in points.windows(2).filter(|pair| pair[0] != pair[1]) {
            let (across, down) =
                (f64::from(pair[1].0 - pair[0].0), f64::from(pair[1].1 - pair[0].1));
            let stretch = radius / across.hypot(down);
            let (dx, dy) = ((-down * stretch).round() as i32, (across * stretch).round() as i32);
            let corner = |end: usize, side: i32| (pair[end].0 + side * dx, pair[end].1 + side * dy);
            area.draw(&Polygon::new(
                [corner(0, 1), corner(1, 1), corner(1, -1), corner(0, -1)],
                colour.filled(),
            ))?;
        }
        for &point in points {
            area.draw(&Circle::new(point, radius as i32, colour.filled()))?;
        }
        Ok(())
    }

    /// A line of dashes. `pattern` gives the lengths of dash and gap in turn; none is solid.
    pub fn dashed(
        self,
        area: &Area<'_>,
        points: &[Pixel],
        pattern: &[f64],
        width: f64,
        colour: RGBColor,
    ) -> Drawn {
        let (Some(&first), Some(&first_length)) = (points.first(), pattern.first()) else {
            return self.line(area, points, width, colour);
        };
        let (mut piece, mut index, mut left) = (vec![first], 0, first_length * self.scale);
        for pair in points.windows(2) {
            let (across, down) =
                (f64::from(pair[1].0 - pair[0].0), f64::from(pair[1].1 - pair[0].1));
            let length = across.hypot(down);
            while left < length {
                let cut = (
                    pair[0].0 + (across * left / length).round() as i32,
                    pair[0].1 + (down * left / length).round() as i32,
                );
                piece.push(cut);
                if index % 2 == 0 {
                    self.line(area, &piece, width, colour)?;
                }
                (piece, index) = (vec![cut], index + 1);
                left += pattern[index % pattern.len()] * self.scale;
            }
            left -= length;
            piece.push(pair[1]);
        }
        if index % 2 == 0 { self.line(area, &piece, width, colour) } else { Ok(()) }
    }
}

/// `text`, with its middle left out if it is wider than `room` pixels.
pub(super) fn shortened(
    area: &Area<'_>,
    text: &str,
    style: &TextStyle<'_>,
    room: u32,
) -> Drawn<String> {
    let whole: Vec<char> = printable(text).chars().collect();
    let mut text: String = whole.iter().collect();
    let mut kept = whole.len().min(400) / 2;
    while kept > 0 && area.estimate_text_size(&text, style)?.0 > room {
        kept -= 1;
        text = whole[..kept].iter().chain(&['…']).chain(&whole[whole.len() - kept..]).collect();
    }
    Ok(text)
}

fn register_font() {
    static ONCE: Once = Once::new();
    // Should it fail, the first text that is drawn reports the missing font.
    ONCE.call_once(|| {
        drop(plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular()))
    });
}

/// Averages each `zoom` by `zoom` square into one pixel.
fn shrink(pixels: &[u8], (width, height): (u32, u32), zoom: usize) -> Drawn<Array3<u8>> {
    let large = ArrayView3::from_shape((height as usize / zoom, zoom, width as usize * 3), pixels)?;
    let mut small = Vec::with_capacity(pixels.len() / (zoom * zoom));
    let mut sums = ndarray::Array1::<u16>::zeros(width as usize * 3);
    for band in large.outer_iter() {
        sums.fill(0);
        band.outer_iter()
            .for_each(|row| sums.zip_mut_with(&row, |sum, &value| *sum += u16::from(value)));
        for square in sums.as_slice().unwrap_or_default().chunks_exact(3 * zoom) {
            let total = |channel: usize| {
                square.as_chunks::<3>().0.iter().map(|pixel| pixel[channel]).sum::<u16>()
            };
            small.extend([0, 1, 2].map(|channel| (total(channel) / (zoom * zoom) as u16) as u8));
        }
    }
    Ok(Array3::from_shape_vec((height as usize / zoom, width as usize / zoom, 3), small)?)
}

fn encode(image: &Array3<u8>) -> Drawn<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.dim().1 as u32, image.dim().0 as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.as_slice().unwrap_or_default())?;
    writer.finish()?;
    Ok(bytes)
}
