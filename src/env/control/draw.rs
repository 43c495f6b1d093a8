//! The three tasks from the side.

use std::time::Duration;

use super::sketch::{Place, Sketch};
use crate::base::canvas::Rgb;
use crate::base::sprites::{DARK, GOLD, RED};

const BLUE: Rgb = [40, 118, 204];
const GREEN: Rgb = [0, 150, 110];
const GRASS: Rgb = [196, 224, 176];
const WOOD: Rgb = [204, 132, 48];
const STEEL: Rgb = [120, 128, 142];
const CONCRETE: Rgb = [218, 222, 228];

fn rectangle([left, bottom]: Place, [right, top]: Place) -> [Place; 4] {
    [[left, bottom], [right, bottom], [right, top], [left, top]]
}

/// The pole is drawn at over twice its length, so that a small angle shows.
pub(super) fn cartpole(x: f64, angle: f64, max_position: f64, has_failed: bool) -> Sketch {
    const HALF_WIDTH: f64 = 0.42;
    const HINGE: f64 = 0.5;
    const POLE: f64 = 2.4;
    let mut sketch = Sketch::new([0.0, 1.45], 6.2, Duration::from_millis(20));
    sketch.backdrop(&rectangle([-3.1, -1.0], [3.1, 0.0]), CONCRETE);
    sketch.line(&[[-3.08, -0.03], [3.08, -0.03]], 0.04, STEEL);
    for end in [-1.0, 1.0].map(|side| side * (max_position + HALF_WIDTH + 0.05)) {
        sketch.line(&[[end, 0.03], [end, 0.6]], 0.1, RED);
    }
    sketch.area(&rectangle([x - HALF_WIDTH, 0.16], [x + HALF_WIDTH, HINGE]), BLUE);
    for wheel in [x - 0.25, x + 0.25] {
        sketch.disc([wheel, 0.11], 0.11, DARK);
    }
    let (sin, cos) = libm::sincos(angle);
    let tip = [x + POLE * sin, HINGE + POLE * cos];
    sketch.line(&[[x, HINGE], tip], 0.1, if has_failed { RED } else { WOOD });
    sketch.disc([x, HINGE], 0.07, DARK);
    sketch
}

pub(super) fn mountain_car(x: f64, wall: f64, goal: f64) -> Sketch {
    const WIDTH: f64 = 2.1;
    const LEFT: f64 = -1.38;
    const PIECES: usize = 60;
    let on_hill = |x: f64| [x, 0.45 * libm::sin(3.0 * x)];
    let mut sketch = Sketch::new([LEFT + WIDTH / 2.0, 0.1], WIDTH, Duration::from_millis(30));
    let along = |piece: usize| LEFT + 0.004 + (WIDTH - 0.008) * piece as f64 / PIECES as f64;
    let hill: Vec<Place> = (0..=PIECES).map(|piece| on_hill(along(piece))).collect();
    let [right, left] = [on_hill(LEFT + WIDTH), on_hill(LEFT)];
    let below = [right, [right[0], -1.0], [left[0], -1.0], left];
    sketch.backdrop(&[&hill[..], &below].concat(), GRASS);
    sketch.line(&hill, 0.008, GREEN);

    let foot = on_hill(wall - 0.085);
    sketch.line(&[foot, [foot[0], foot[1] + 0.2]], 0.03, STEEL);
    let [flag_x, flag_y] = on_hill(goal);
    let top = flag_y + 0.27;
    sketch.line(&[[flag_x, flag_y], [flag_x, top]], 0.01, DARK);
    sketch.area(&[[flag_x, top], [flag_x + 0.13, top - 0.045], [flag_x, top - 0.09]], GOLD);

    let [_, y] = on_hill(x);
    let (sin, cos) = libm::sincos(libm::atan(1.35 * libm::cos(3.0 * x)));
    let on_car = |[ahead, up]: Place| [x + ahead * cos - up * sin, y + ahead * sin + up * cos];
    let body = [
        [-0.085, 0.03],
        [0.09, 0.03],
        [0.09, 0.068],
        [0.048, 0.078],
        [0.022, 0.118],
        [-0.05, 0.118],
        [-0.068, 0.078],
        [-0.085, 0.075],
    ];
    for wheel in [-0.048, 0.052] {
        sketch.disc(on_car([wheel, 0.026]), 0.024, DARK);
    }
    sketch.area(&body.map(on_car), RED);
    let window = [[-0.052, 0.08], [0.032, 0.08], [0.015, 0.107], [-0.041, 0.107]];
    sketch.backdrop(&window.map(on_car), [214, 236, 252]);
    sketch
}

pub(super) fn acrobot([joint, tip]: [Place; 2], goal_height: f64, has_swung_up: bool) -> Sketch {
    let mut sketch = Sketch::new([0.0; 2], 6.6, Duration::from_millis(100));
    for left in (0..11).map(|dash| 0.6 * f64::from(dash) - 3.17) {
        sketch.line(&[[left, goal_height], [left + 0.34, goal_height]], 0.03, GREEN);
    }
    sketch.line(&[[0.0; 2], joint], 0.16, BLUE);
    sketch.line(&[joint, tip], 0.16, if has_swung_up { GREEN } else { WOOD });
    sketch.disc([0.0; 2], 0.11, DARK);
    sketch.disc(joint, 0.12, RED);
    sketch
}
