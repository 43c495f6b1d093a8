//! The textbook's problems in shapes.

use crate::base::canvas::window;
use crate::base::scene::{Piece, Scene};
use crate::base::shape::{Rgb, Shape, Sprite};
use crate::base::sprites::{BLANK, BLUE, DARK, DISC, GOLD, PAPER, RED, TILE, WALKER, WHITE};

const STEEL: Rgb = [120, 128, 142];
const PALE: Rgb = [214, 224, 236];
const BAIZE: Rgb = [20, 104, 78];

static SLOT_MACHINE: Sprite = Sprite {
    name: "slot-machine",
    shapes: &[
        Shape::path("M 80 58 L 89 56 L 89 32").stroked(4.0).coloured(STEEL),
        Shape::circle([89.0, 28.0], 6.0).coloured(RED),
        Shape::rectangle([20.0, 10.0], [60.0, 80.0], 10.0).coloured(BLUE),
        Shape::rectangle([27.0, 30.0], [46.0, 40.0], 5.0),
        Shape::path("M 36 20 L 36.5 20 M 50 20 L 50.5 20 M 64 20 L 64.5 20")
            .stroked(7.0)
            .coloured(GOLD),
        Shape::path("M 38 80 L 62 80").stroked(5.0).coloured(DARK),
    ],
};

static CARD: Sprite =
    Sprite { name: "card", shapes: &[Shape::rectangle([14.0, 2.0], [72.0, 96.0], 8.0)] };

static CARD_BACK: Sprite = Sprite {
    name: "card-back",
    shapes: &[
        Shape::rectangle([14.0, 2.0], [72.0, 96.0], 8.0).coloured(WHITE),
        Shape::rectangle([19.0, 7.0], [62.0, 86.0], 5.0).coloured(BLUE),
        Shape::path("M 50 24 L 68 50 L 50 76 L 32 50 Z").stroked(3.0).coloured(WHITE),
    ],
};

static CAR: Sprite = Sprite {
    name: "parked-car",
    shapes: &[
        Shape::rectangle([27.0, 10.0], [46.0, 80.0], 14.0),
        Shape::path(
            "M 33 34 Q 50 27 67 34 L 64 46 L 36 46 Z M 36 69 L 64 69 L 66 77 Q 50 82 34 77 Z",
        )
        .coloured(PALE),
    ],
};

/// A row of states under the walker, of which at most `shown` are in view. An end has no name.
pub(super) fn walk(
    states: usize,
    shown: usize,
    walker: usize,
    name: &dyn Fn(usize) -> Option<String>,
) -> Scene {
    let columns = window(walker, shown, states);
    let mut scene = Scene::new(0..2, columns.clone(), PAPER, None);
    for state in columns {
        scene.place(match name(state) {
            Some(name) => Piece::new(&DISC, 1, state).coloured(PALE).labelled(name),
            None => Piece::new(&TILE, 1, state).coloured(STEEL),
        });
    }
    scene.agent = Some(Piece::at(&WALKER, [walker as f32, 0.1]));
    scene
}

/// An end, B, A and the other end, of which the walker is at `place`.
pub(super) fn fork(place: usize) -> Scene {
    let mut scene = Scene::new(0..2, 0..7, PAPER, None);
    let arrows =
        [(0.9, 1.1, 1.15), (0.9, 1.1, 1.5), (0.9, 1.1, 1.85), (0.9, 3.1, 1.5), (-0.9, 5.9, 1.5)];
    for (length, tip, y) in arrows {
        let barb = tip + length / 6.0;
        scene.line(&[[tip + length * 0.9, y], [tip, y]], 0.05, STEEL);
        scene.line(&[[barb, y - 0.1], [tip, y], [barb, y + 0.1]], 0.05, STEEL);
    }
    for (column, name) in [(2, "B"), (4, "A")] {
        scene.place(Piece::new(&DISC, 1, column).coloured(PALE).labelled(name.to_owned()));
    }
    scene.pieces.extend([0, 6].map(|column| Piece::new(&TILE, 1, column).coloured(STEEL)));
    scene.agent = Some(Piece::at(&WALKER, [2.0 * place as f32, 0.1]));
    scene
}

/// A bar from ruin to the goal, with the capital on a coin at its end.
pub(super) fn capital(capital: usize, goal: usize) -> Scene {
    let mut scene = Scene::new(0..3, 0..8, BAIZE, None);
    let end = 1.0 + 6.0 * capital as f32 / goal as f32;
    scene.line(&[[1.0, 1.3], [7.0, 1.3]], 0.36, [12, 72, 54]);
    scene.line(&[[1.0, 1.3], [end, 1.3]], 0.24, GOLD);
    scene.write("0", [0.5, 1.75], 0.9);
    scene.write(&goal.to_string(), [6.5, 1.75], 0.9);
    let coin = Piece::at(&DISC, [end - 0.5, 0.8]).sized(1.2).coloured(GOLD);
    scene.agent = Some(coin.labelled(capital.to_string()));
    scene
}

pub(super) fn slot_machines(arms: usize) -> Scene {
    let columns = arms.min(if arms > 20 { 10 } else { 5 });
    let mut scene = Scene::new(0..arms.div_ceil(columns), 0..columns, PAPER, None);
    for arm in 0..arms {
        let name = (arm + 1).to_string();
        let machine = Piece::new(&SLOT_MACHINE, arm / columns, arm % columns);
        scene.name_spot(&name, machine.at, [1.0; 2]);
        scene.place(machine);
        let number = Piece::new(&BLANK, arm / columns, arm % columns);
        scene.place(number.sized(0.6).labelled(name));
    }
    scene
}

/// The two locations side by side, each with a bay for every car that it can hold.
pub(super) fn car_parks(stock: [usize; 2], bays: usize) -> Scene {
    let across = bays.isqrt() + 1;
    let rows = bays.div_ceil(across);
    let mut scene = Scene::new(0..rows + 2, 0..2 * across + 2, [84, 90, 102], None);
    for (place, (name, colour)) in [("first", RED), ("second", BLUE)].into_iter().enumerate() {
        let left = 0.5 + (place * (across + 1)) as f32;
        let caption = format!("{name}: {}", stock[place]);
        let size = 0.33 * caption.len() as f32;
        scene.write(&caption, [left + (across - 1) as f32 / 2.0, 0.3], size.min(across as f32));
        for bay in 0..bays {
            let at = [left + (bay % across) as f32, 1.5 + (bay / across) as f32];
            scene.place(Piece::at(&TILE, at).coloured([150, 156, 168]));
            if bay < stock[place] {
                scene.place(Piece::at(&CAR, at).coloured(colour));
            }
        }
    }
    scene
}

/// `dealer` is the card that shows and, once the dealer has played, what the hand came to.
pub(super) fn card_table(dealer: (String, Option<String>), sum: usize, remark: &str) -> Scene {
    let mut scene = Scene::new(0..4, 0..6, BAIZE, None);
    scene.write("dealer", [0.6, 0.6], 1.5);
    scene.place(Piece::at(&CARD, [2.2, 0.6]).sized(1.4).labelled(dealer.0));
    scene.place(match dealer.1 {
        Some(result) => Piece::at(&DISC, [3.7, 0.6]).sized(1.5).coloured(PALE).labelled(result),
        None => Piece::at(&CARD_BACK, [3.4, 0.6]).sized(1.4),
    });
    scene.write("you", [0.6, 2.4], 0.85);
    scene.place(Piece::at(&DISC, [2.2, 2.4]).sized(1.5).coloured(GOLD).labelled(sum.to_string()));
    if !remark.is_empty() {
        let size = (0.18 * remark.len() as f32 + 0.3).min(2.5);
        scene.write(remark, [3.0 + 0.45 * size, 2.4], size);
    }
    scene
}
