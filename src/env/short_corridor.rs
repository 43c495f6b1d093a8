//! A corridor whose squares all look alike, and where the second swaps left and right (Sutton and Barto,
//! example 13.1). Only a stochastic policy gets through it.

use super::capability::Listable;
use super::observed::{Observed, Space, no_such_position};
use super::rules::{Action, Move, Outcome, Rules};
use crate::base::canvas::{Canvas, Style};
use crate::base::error::Result;
use crate::base::scene::{Piece, Scene};
use crate::base::seed::Rng;
use crate::base::sprites::{self, WALKER};

const ACTIONS: [&str; 2] = ["left", "right"];
const RIGHT: Action = 1;
const SWITCHED: usize = 1;
const GOAL: usize = 3;

const FLOOR: Style = Style::new([88, 88, 88], [238, 238, 238]);
const WALKING: Style = Style::new([255, 255, 255], [0, 95, 175]).bold();

/// A state is the number of a square, from 0 at the left.
pub(crate) struct ShortCorridor;

impl Rules for ShortCorridor {
    type State = usize;
    type After = usize;

    fn action_count(&self) -> usize {
        ACTIONS.len()
    }

    fn action_name(&self, action: Action) -> String {
        ACTIONS[action].to_owned()
    }

    /// Long enough not to matter to the book's ε-greedy policies, which take 44 and 82 steps on average.
    fn default_step_limit(&self) -> u64 {
        1000
    }

    fn start(&self, _: &mut Rng) -> usize {
        0
    }

    #[inline]
    fn act(&self, &square: &usize, action: Action) -> Option<Move<Self>> {
        let goes_right = (action == RIGHT) != (square == SWITCHED);
        let next = if goes_right { square + 1 } else { square.saturating_sub(1) };
        (square != GOAL).then_some(if next == GOAL {
            Move::End(-1.0, next)
        } else {
            Move::Continue(-1.0, next)
        })
    }

    #[inline]
    fn chance(&self, &square: &usize, _: &mut Rng) -> Outcome<usize> {
        Outcome::running(square)
    }

    fn draw(&self, &square: &usize) -> Canvas {
        let mut canvas = Canvas::new(4 * GOAL + 5, 1);
        canvas.write(0, 0, "| S | ~ |   | G |", FLOOR);
        canvas.write(4 * square + 1, 0, " @ ", WALKING);
        let mut scene = Scene::new(0..1, 0..GOAL + 1, sprites::PAPER, Some([214, 210, 200]));
        scene.place(Piece::new(&sprites::TILE, 0, SWITCHED).coloured(sprites::GOLD));
        scene.place(Piece::new(&sprites::GOAL, 0, GOAL));
        scene.agent = Some(Piece::new(&WALKER, 0, square));
        canvas.with_scene(scene)
    }

    fn metric_names(&self) -> Vec<String> {
        vec!["success".to_owned()]
    }

    fn achieved(&self, _: usize, _: &usize, terminated: bool) -> bool {
        terminated
    }
}

impl Listable for ShortCorridor {
    fn each_start(&self, mut visit: impl FnMut(f64, usize)) {
        visit(1.0, 0);
    }

    fn each_outcome(&self, &square: &usize, mut visit: impl FnMut(f64, Outcome<usize>)) {
        visit(1.0, Outcome::running(square));
    }

    fn state_estimate(&self) -> f64 {
        GOAL as f64
    }
}

impl Observed for ShortCorridor {
    fn space(&self) -> Space {
        Space::whole(Vec::new(), vec![0])
    }

    fn observe(&self, _: &usize, observation: &mut [i32]) {
        observation[0] = 0;
    }

    /// Any square would do, for an agent that sees only the observation.
    fn state_of(&self, _: &[i32]) -> Option<usize> {
        Some(0)
    }

    fn write_position(&self, square: &usize) -> String {
        square.to_string()
    }

    fn read_position(&self, text: &str) -> Result<usize> {
        let square = text.trim().parse().ok().filter(|&square| square <= GOAL);
        square.ok_or_else(|| no_such_position(text))
    }
}

#[cfg(test)]
mod tests {
    use crate::env::conformance;

    #[test]
    fn it_conforms() {
        conformance::rules(&super::ShortCorridor).unwrap();
        conformance::listed_outcomes(&super::ShortCorridor).unwrap();
        conformance::observed::observations(&super::ShortCorridor).unwrap();
    }
}
