//! A bar for each agent, with its 95% interval.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use super::sheet::{Area, Backend, Chart, Drawn, GRID, INK, PALETTE, Page, Pen, shortened};
use crate::base::number;

pub(crate) struct Bar {
    pub mean: f64,
    pub interval: Option<[f64; 2]>,
}

pub(crate) struct BarPanel {
    pub x_label: String,
    /// One for each label of the chart.
    pub bars: Vec<Bar>,
}

pub(crate) struct BarChart {
    pub page: Page,
    pub labels: Vec<String>,
    pub panels: Vec<BarPanel>,
}

impl BarChart {
    /// The height in units that suits this many bars, on a page 800 wide.
    pub fn height_for(bars: usize) -> f64 {
        130.0 + 40.0 * bars as f64
    }
}

impl Chart for BarChart {
    fn page(&self) -> &Page {
        &self.page
    }

    fn least_height(&self) -> f64 {
        Self::height_for(self.labels.len())
    }

    fn draw(&self, area: &Area<impl Backend>, pen: Pen) -> Drawn {
        let font = pen.font(14.5, INK).pos(Pos::new(HPos::Right, VPos::Center));
        let mut labels = Vec::new();
        let mut widest = 0;
        for label in &self.labels {
            let label = shortened(area, label, &font, pen.px(230.0) as u32)?;
            widest = widest.max(area.estimate_text_size(&label, &font)?.0 as i32);
            labels.push(label);
        }
        let panels =
            area.margin(0, 0, widest + pen.px(10.0), 0).split_evenly((1, self.panels.len()));
        let mut rows = Vec::new();
        for (panel, own) in self.panels.iter().zip(&panels) {
            rows = panel.draw(own, pen)?;
        }
        labels
            .iter()
            .zip(rows)
            .try_for_each(|(label, y)| pen.write(area, label, &font, (widest, y)))
    }
}

impl BarPanel {
    /// Gives the height of each bar's middle.
    fn draw(&self, area: &Area<impl Backend>, pen: Pen) -> Drawn<Vec<i32>> {
        let ends = |bar: &Bar| bar.interval.unwrap_or([bar.mean; 2]);
        let count = self.bars.len() as f64;
        let mut chart = ChartBuilder::on(area)
            .margin_top(pen.px(6.0))
            .margin_right(pen.px(58.0))
            .margin_left(pen.px(8.0))
            .x_label_area_size(pen.px(44.0))
            .build_cartesian_2d(
                Axis::padded(self.bars.iter().flat_map(ends)),
                Axis::blank(count),
            )?;
        chart
            .configure_mesh()
            .bold_line_style(pen.thin(GRID))
            .axis_style(pen.thin(INK))
            .set_all_tick_mark_size(pen.px(4.0))
            .label_style(pen.font(14.0, INK))
            .axis_desc_style(pen.font(15.5, INK))
            .x_desc(&self.x_label)
            .draw()?;
        let origin = area.get_base_pixel();
        let mut rows = Vec::new();
        for (index, bar) in self.bars.iter().enumerate() {
            let middle = count - index as f64 - 0.5;
            let pixel = |value: f64, offset: f64| {
                let (x, y) = chart.backend_coord(&(value, middle + offset));
                (x - origin.0, y - origin.1)
            };
            // Black is left out, since the interval is drawn over the bar.
            let colour = PALETTE[index % (PALETTE.len() - 1)];
            area.draw(&Rectangle::new(
                [pixel(bar.mean.min(0.0), 0.3), pixel(bar.mean.max(0.0), -0.3)],
                colour.filled(),
            ))?;
            if let Some([low, high]) = bar.interval {
                for line in [
                    [(low, 0.0), (high, 0.0)],
                    [(low, 0.13), (low, -0.13)],
                    [(high, 0.13), (high, -0.13)],
                ] {
                    pen.line(area, &line.map(|(value, offset)| pixel(value, offset)), 1.3, INK)?;
                }
            }
            let (x, y) = pixel(ends(bar)[1].max(0.0), 0.0);
            pen.write(
                area,
                &number::with_interval(bar.mean, bar.interval).0,
                &pen.font(14.0, INK),
                (x + pen.px(7.0), y),
            )?;
            rows.push(y);
        }
        Ok(rows)
    }
}
