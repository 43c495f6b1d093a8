//! What all charts share: the font, the colours, the heading, and the way to a file.
//!
//! Plotters draws jagged lines, so a chart is drawn several times too large and scaled down.

use std::sync::Once;

use ndarray::{Array3, ArrayView3};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub(super) use super::page::Page;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::printable;

pub(super) type Area<B> = DrawingArea<B, Shift>;
pub(super) type Drawn<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
pub(super) type Pixel = (i32, i32);

const FONT: &str = "sans-serif";

pub(crate) const INK: RGBColor = RGBColor(34, 34, 34);
pub(crate) const SOFT_INK: RGBColor = RGBColor(95, 95, 95);
pub(crate) const GRID: RGBColor = RGBColor(228, 228, 228);

/// Okabe and Ito's colours, which readers with any common colour blindness tell apart. Their
/// yellow is left out, being too faint on white.
pub(crate) const PALETTE: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// Turns lengths into pixels. Lengths are in units of which a page is about 800 wide, so that
/// a chart looks the same at any size.
#[derive(Clone, Copy)]
pub(crate) struct Pen {
    scale: f64,
    /// Whether the backend can draw a wide line well by itself.
    is_vector: bool,
}

pub(crate) trait Backend: DrawingBackend<ErrorType: 'static> {}

impl<B: DrawingBackend<ErrorType: 'static>> Backend for B {}

pub(crate) trait Chart {
    fn page(&self) -> &Page;

    /// The height in units that it needs, with the heading.
    fn least_height(&self) -> f64;

    /// Draws all that is below the heading.
    fn draw(&self, area: &Area<impl Backend>, pen: Pen) -> Drawn;
}

fn draw_page(chart: &impl Chart, page: &Area<impl Backend>, is_vector: bool) -> Drawn {
    let (width, height) = page.dim_in_pixel();
    let pen = Pen {
        scale: f64::min(f64::from(width) / 800.0, f64::from(height) / chart.least_height()),
        is_vector,
    };
    let inside = page.margin(pen.px(14.0), pen.px(10.0), pen.px(16.0), pen.px(14.0));
    let Page { title, subtitle, .. } = chart.page();
    for (text, font, y) in
        [(title, pen.font(20.0, INK), 8.0), (subtitle, pen.font(13.5, SOFT_INK), 30.0)]
    {
        inside.draw_text(
            &shortened(&inside, text, &font, inside.dim_in_pixel().0)?,
            &font,
            (0, pen.px(y)),
        )?;
    }
    chart.draw(&inside.margin(pen.px(46.0), 0, 0, 0), pen)
}

/// The bytes of a PNG or an SVG file.
pub(super) fn render(chart: &impl Chart, is_svg: bool) -> Result<Vec<u8>> {
    let (width, height) = chart.page().size;
    Page::check_size((width, height))?;
    register_font();
    let zoom = (5000 / width.max(height)).clamp(1, 3);
    let large = (width * zoom, height * zoom);
    let png = || {
        let mut pixels = vec![255; large.0 as usize * large.1 as usize * 3];
        draw_page(
            chart,
            &BitMapBackend::with_buffer(&mut pixels, large).into_drawing_area(),
            false,
        )?;
        encode(&shrink(&pixels, large, zoom as usize)?)
    };
    let svg = || -> Drawn<Vec<u8>> {
        let mut text = String::new();
        let page = SVGBackend::with_string(&mut text, large).into_drawing_area();
        page.fill(&WHITE)?;
        draw_page(chart, &page, true)?;
        page.present()?;
        drop(page);
        let size = |(width, height)| format!("width=\"{width}\" height=\"{height}\"");
        let shown = size((width, height)) + " stroke-linejoin=\"round\" stroke-linecap=\"round\"";
        Ok(text.replacen(&size(large), &shown, 1).into_bytes())
    };
    if is_svg { svg() } else { png() }
        .map_err(|error| Error::new(ErrorKind::System, format!("cannot draw the chart: {error}")))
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
    pub fn write(
        self,
        area: &Area<impl Backend>,
        text: &str,
        font: &TextStyle<'_>,
        (x, y): Pixel,
    ) -> Drawn {
        Ok(area.draw_text(
            text,
            font,
            (x, y + if self.is_vector { 0 } else { (0.15 * font.font.get_size()) as i32 }),
        )?)
    }

    pub fn thin(self, colour: RGBColor) -> ShapeStyle {
        colour.stroke_width(self.px(0.9).max(1) as u32)
    }

    /// A line with round joints. Plotters' own wide lines grow spikes at sharp turns.
    pub fn line(
        self,
        area: &Area<impl Backend>,
        points: &[Pixel],
        width: f64,
        colour: RGBColor,
    ) -> Drawn {
        let radius = (width * self.scale / 2.0).max(0.5);
        if self.is_vector {
            return Ok(area.draw(&PathElement::new(
                points,
                colour.stroke_width((2.0 * radius).round() as u32),
            ))?);
        }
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
        area: &Area<impl Backend>,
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
    area: &Area<impl Backend>,
    text: &str,
    style: &TextStyle<'_>,
    room: u32,
) -> Drawn<String> {
    // A font that cannot be measured is reported when the text is drawn.
    Ok(elided(text, &|text| area.estimate_text_size(text, style).is_ok_and(|size| size.0 > room)))
}

/// `text`, with as little of its middle left out as makes it fit.
pub(crate) fn elided(text: &str, is_too_wide: &dyn Fn(&str) -> bool) -> String {
    let whole: Vec<char> = printable(text).chars().collect();
    let mut text: String = whole.iter().collect();
    let mut kept = whole.len().min(400) / 2;
    while kept > 0 && is_too_wide(&text) {
        kept -= 1;
        text = whole[..kept].iter().chain(&['…']).chain(&whole[whole.len() - kept..]).collect();
    }
    text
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
    let area = (zoom * zoom) as u16;
    let means: Vec<u8> = (0..=255 * area).map(|total| (total / area) as u8).collect();
    for band in large.outer_iter() {
        sums.fill(0);
        for row in band.outer_iter() {
            // No sum overflows, and a check for it would keep this loop from being vectorized.
            sums.zip_mut_with(&row, |sum, &value| *sum = sum.wrapping_add(value.into()));
        }
        for square in sums.as_slice().unwrap_or_default().as_chunks::<3>().0.chunks_exact(zoom) {
            let mut totals = [0; 3];
            for pixel in square {
                totals = [totals[0] + pixel[0], totals[1] + pixel[1], totals[2] + pixel[2]];
            }
            small.extend_from_slice(&totals.map(|total| means[usize::from(total)]));
        }
    }
    Ok(Array3::from_shape_vec((height as usize / zoom, width as usize / zoom, 3), small)?)
}

fn encode(image: &Array3<u8>) -> Drawn<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.dim().1 as u32, image.dim().0 as u32);
    encoder.set_color(png::ColorType::Rgb);
    // The usual level takes as long as all of the drawing.
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.as_slice().unwrap_or_default())?;
    writer.finish()?;
    Ok(bytes)
}
