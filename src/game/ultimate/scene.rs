//! The nine boards in shapes. Those that may be played in are lit, and a won one bears a large letter.

use super::Boards;
use crate::base::scene::{Piece, Scene};
use crate::base::shape::{Point, Rgb};
use crate::base::sprites::{BLANK, PAPER, TILE};
use crate::game::rules::Side;
use crate::game::scenes::{self, COLOURS, LETTERS, SLATE};

const UNLIT: Rgb = [176, 184, 198];
/// Round each small board.
const GAP: f32 = 0.25;

fn corner(board: usize, cell: usize) -> Point {
    let along = |board: usize, cell: usize| GAP + (3.0 + GAP) * board as f32 + cell as f32;
    [along(board % 3, cell % 3), along(board / 3, cell / 3)]
}

pub(super) fn draw(boards: &Boards, is_running: bool) -> Scene {
    let mut scene = Scene::new(0..10, 0..10, SLATE, None);
    for board in 0..9 {
        let is_lit = is_running && boards.allowed >> board & 1 == 1;
        let winner =
            Side::BOTH.into_iter().find(|&side| boards.won[side as usize] >> board & 1 == 1);
        if let Some(side) = winner {
            let middle = corner(board, 4);
            scene.place(Piece::at(&TILE, middle).sized(3.2).coloured(COLOURS[side as usize]));
            scene.place(scenes::piece(&LETTERS, side, middle).sized(3.0).coloured(PAPER));
            continue;
        }
        for cell in 0..9 {
            let at = corner(board, cell);
            let name = format!("{}{}", board + 1, cell + 1);
            scene.name_spot(&name, at, [1.0; 2]);
            scene.place(Piece::at(&TILE, at).coloured(if is_lit { PAPER } else { UNLIT }));
            if let Some(side) = boards.owner((board, cell)) {
                scene.place(scenes::piece(&LETTERS, side, at));
            } else if is_lit {
                scene
                    .place(Piece::at(&BLANK, at.map(|edge| edge - 0.22)).sized(0.5).labelled(name));
            }
        }
    }
    scene
}
