//! The built-in games, and defaults with which they learn.

use super::any_problem::AnyProblem;
use super::entry::Entry;
use super::game_problem::GameProblem;
use super::guide;
use crate::base::error::Result;
use crate::base::settings::Settings;
use crate::game::bits::Wide;
use crate::game::breakthrough::{self, Breakthrough};
use crate::game::fish::Fish;
use crate::game::row::{self, InARow, Shape};
use crate::game::rules::Learnable;
use crate::game::ultimate::Ultimate;

// Nothing is random in self-play, so a value can be taken whole; and Q-learning values the best
// play however much it explores.
const TABULAR: &str = "
    learner = { alpha = 1.0, gamma = 0.99 }
    exploration.epsilon = 0.7
    train.episodes = 500000";
const NTUPLE: &str = "
    learner = { alpha = 2.0, gamma = 1.0, lambda = 0.7, coherence = true, output = 'tanh' }
    exploration.epsilon = 0.1
    train.episodes = 20000";

fn problem(game: impl Learnable, settings: &mut Settings, openings: u64) -> Result<AnyProblem> {
    Ok(GameProblem::new(game, settings, openings)?.learnable(TABULAR, NTUPLE).into())
}

pub(super) fn all() -> Vec<Entry> {
    vec![
        in_a_row("tictactoe", "three in a row on 3x3", Shape::TICTACTOE).guided(guide::TICTACTOE),
        in_a_row("connect-four", "four in a row on 7x6, where stones fall", Shape::CONNECT_FOUR)
            .guided(guide::CONNECT_FOUR),
        in_a_row("gomoku", "five or more in a row on 15x15", Shape::GOMOKU).guided(guide::GOMOKU),
        Entry::game(
            "ultimate",
            "nine tic-tac-toes, where each move names the next board",
            &[],
            |settings| problem(Ultimate, settings, 2),
        )
        .guided(guide::ULTIMATE),
        Entry::game("breakthrough", "race a pawn to the far row", breakthrough::KEYS, |settings| {
            match breakthrough::read_size(settings)? {
                (width, height) if height < 6 => {
                    problem(Breakthrough::<u64>::new((width, height)), settings, 1)
                }
                (width, height) if width * height <= 64 => {
                    problem(Breakthrough::<u64>::new((width, height)), settings, 4)
                }
                size => problem(Breakthrough::<u128>::new(size), settings, 4),
            }
        })
        .guided(guide::BREAKTHROUGH),
        // Each floe is shuffled anew, which is variety enough.
        Entry::game(
            "fish",
            "slide penguins over hexagons of ice, and gather fish",
            &[],
            |settings| problem(Fish::new(), settings, 0),
        )
        .guided(guide::FISH),
    ]
}

fn in_a_row(name: &'static str, about: &'static str, usual: Shape) -> Entry {
    Entry::game(name, about, row::KEYS, move |settings| match usual.changed_by(settings)? {
        shape if shape.fits::<u64>() => {
            problem(InARow::<u64>::new(shape), settings, shape.openings())
        }
        shape => problem(InARow::<Wide>::new(shape), settings, shape.openings()),
    })
}
