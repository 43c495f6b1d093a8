//! The road from above: far rows at the top, the car at the bottom.

use super::{Road, Traffic};
use crate::base::canvas::{Canvas, Style};

const ASPHALT: Style = Style::new([188, 188, 188], [58, 58, 58]);
const VERGE: Style = Style::new([255, 255, 255], [0, 135, 0]);
const WORKS: Style = Style::new([0, 0, 0], [255, 175, 0]);
const CAR: Style = Style::new([255, 255, 255], [0, 95, 215]).bold();
const CRASH: Style = Style::new([255, 255, 0], [215, 0, 0]).bold();

/// A lane and the line to its left.
const LANE_WIDTH: usize = 6;

pub(super) fn draw(road: &Road, traffic: &Traffic) -> Canvas {
    let lanes = road.chain.lanes;
    let view = road.view as usize;
    let ahead = (0..road.view).rev().map(|distance| road.row(traffic, distance));
    let mut canvas = Canvas::new(LANE_WIDTH * lanes + 1, view + 1);
    for (y, row) in ahead.chain([traffic.beside.into()]).enumerate() {
        for lane in 0..lanes {
            let has_car = y == view && lane == traffic.lane();
            let x = LANE_WIDTH * lane;
            canvas.write(x, y, ":     ", ASPHALT);
            match (road.chain.is_closed(row, lane), has_car) {
                (true, true) => canvas.write(x + 1, y, "*[X]*", CRASH),
                (true, false) => canvas.write(x + 1, y, "#####", WORKS),
                (false, true) => canvas.write(x + 2, y, "[A]", CAR),
                (false, false) => {}
            }
        }
        canvas.write(0, y, "|", VERGE);
        canvas.write(LANE_WIDTH * lanes, y, "|", VERGE);
    }
    canvas.focus_on(LANE_WIDTH * traffic.lane(), view);
    canvas
}
