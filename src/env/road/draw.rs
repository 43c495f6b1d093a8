//! The road from above: far rows at the top, the car at the bottom.

use super::{Road, Traffic};
use crate::base::canvas::{Canvas, Style};
use crate::base::scene::{Piece, Scene, Travel};
use crate::base::shape::{Shape, Sprite};
use crate::base::sprites::{DARK, GOLD, RED, WHITE};

const ASPHALT: Style = Style::new([188, 188, 188], [58, 58, 58]);
const VERGE: Style = Style::new([255, 255, 255], [0, 135, 0]);
const WORKS: Style = Style::new([0, 0, 0], [255, 175, 0]);
const CAR: Style = Style::new([255, 255, 255], [0, 95, 215]).bold();
const CRASH: Style = Style::new([255, 255, 0], [215, 0, 0]).bold();

/// On the left edge of its square.
static LANE_LINE: Sprite = Sprite {
    name: "lane-line",
    shapes: &[Shape::rectangle([-2.0, 25.0], [4.0, 50.0], 0.0).coloured([226, 228, 232])],
};

static GRASS: Sprite = Sprite {
    name: "verge",
    shapes: &[
        Shape::rectangle([0.0, 0.0], [100.0, 100.0], 0.0).coloured([226, 228, 232]),
        Shape::rectangle([6.0, 0.0], [88.0, 100.0], 0.0).coloured([150, 196, 116]),
        Shape::path("M 26 28 L 30 38 L 35 27 M 62 70 L 66 80 L 71 69")
            .stroked(3.0)
            .coloured([112, 164, 84]),
    ],
};

static BARRIER: Sprite = Sprite {
    name: "roadworks",
    shapes: &[
        Shape::path("M 25 34 L 25 82 M 17 82 L 33 82 M 75 34 L 75 82 M 67 82 L 83 82").stroked(6.0).coloured([196, 200, 208]),
        Shape::rectangle([8.0, 36.0], [84.0, 28.0], 3.0).coloured(WHITE),
        Shape::path("M 11 64 L 23 36 L 36 36 L 24 64 Z M 37 64 L 49 36 L 62 36 L 50 64 Z M 63 64 L 75 36 L 88 36 L 76 64 Z").coloured([240, 120, 24]),
        Shape::circle([25.0, 25.0], 7.5).coloured(GOLD),
        Shape::circle([75.0, 25.0], 7.5).coloured(GOLD),
    ],
};

/// The car, and then the flash of a crash.
static WRECK: [Shape; 8] = [
    Shape::path("M 27 24 L 27 34 M 73 24 L 73 34 M 27 68 L 27 78 M 73 68 L 73 78").stroked(8.0).coloured(DARK),
    Shape::rectangle([27.0, 6.0], [46.0, 88.0], 15.0).coloured([64, 150, 236]),
    Shape::path("M 32 33 Q 50 25 68 33 L 65 46 L 35 46 Z M 35 71 L 65 71 L 67 80 Q 50 85 33 80 Z").coloured([214, 236, 252]),
    Shape::rectangle([35.0, 48.0], [30.0, 21.0], 3.0).coloured([40, 118, 204]),
    Shape::path("M 34 13 L 40 10 M 66 13 L 60 10").stroked(5.0).coloured([255, 240, 170]),
    Shape::path("M 35 90 L 41 92 M 65 90 L 59 92").stroked(4.0).coloured(RED),
    Shape::path("M 50 0 L 59 15 L 80 5 L 73 24 L 92 33 L 72 39 L 77 58 L 58 47 L 48 64 L 40 46 L 20 55 L 28 37 L 8 28 L 29 22 L 23 4 L 42 14 Z").coloured(RED),
    Shape::path("M 50 14 L 56 24 L 68 20 L 63 31 L 69 42 L 56 38 L 49 49 L 44 38 L 31 41 L 38 31 L 33 19 L 45 23 Z").coloured(GOLD),
];
static WHOLE_CAR: Sprite = Sprite { name: "car", shapes: WRECK.split_at(6).0 };
static CRASHED_CAR: Sprite = Sprite { name: "crash", shapes: &WRECK };

/// A lane and the line to its left.
const LANE_WIDTH: usize = 6;

pub(super) fn draw(road: &Road, traffic: &Traffic) -> Canvas {
    let lanes = road.chain.lanes;
    let view = road.view as usize;
    let ahead = (0..road.view).rev().map(|distance| road.row(traffic, distance));
    let mut canvas = Canvas::new(LANE_WIDTH * lanes + 1, view + 1);
    // A column of verge lies on each side.
    let mut scene = Scene::new(0..view + 1, 0..lanes + 2, [84, 90, 102], None);
    for (y, row) in ahead.chain([traffic.beside.into()]).enumerate() {
        for lane in 0..lanes {
            let has_car = y == view && lane == traffic.lane();
            let x = LANE_WIDTH * lane;
            canvas.write(x, y, ":     ", ASPHALT);
            let is_closed = road.chain.is_closed(row, lane);
            if lane > 0 {
                scene.place(Piece::new(&LANE_LINE, y, lane + 1));
            }
            if is_closed {
                scene.place(Piece::new(&BARRIER, y, lane + 1).travelling(Travel::Scrolls));
            }
            if has_car {
                scene.agent = Some(Piece::new(
                    if is_closed { &CRASHED_CAR } else { &WHOLE_CAR },
                    y,
                    lane + 1,
                ));
            }
            match (is_closed, has_car) {
                (true, true) => canvas.write(x + 1, y, "*[X]*", CRASH),
                (true, false) => canvas.write(x + 1, y, "#####", WORKS),
                (false, true) => canvas.write(x + 2, y, "[A]", CAR),
                (false, false) => {}
            }
        }
        scene.pieces.extend([0, lanes + 1].map(|column| Piece::new(&GRASS, y, column)));
        canvas.write(0, y, "|", VERGE);
        canvas.write(LANE_WIDTH * lanes, y, "|", VERGE);
    }
    canvas.focus_on(LANE_WIDTH * traffic.lane(), view);
    canvas.with_scene(scene)
}
