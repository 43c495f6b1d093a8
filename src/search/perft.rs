//! Counting a game's sequences of moves, unless that is hopeless.

use super::meter::Meter;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::seed::Stream;
use crate::game::rules::{Game, actions, perft, random_action};

/// Days of work, at the fastest game's rate.
const MAX_MOVES: f64 = 1e14;
const PROBES: usize = 200;
/// The count is split into parts of about this many moves, between which it reports.
const PART: f64 = 1e7;

pub(crate) fn count<G: Game>(
    game: &G,
    position: &G::Position,
    depth: u64,
    deadline: &Deadline,
    meter: Meter<'_>,
) -> Result<u64> {
    let moves = estimate(game, position, depth);
    if moves > MAX_MOVES {
        let cause = format!("that count would list some {moves:.0e} moves, and take days at least");
        let within_reach = (1..depth).take_while(|&depth| estimate(game, position, depth) < 3e9);
        let fix = format!("lower --depth: {} takes seconds", within_reach.last().unwrap_or(1));
        return Err(Error::new(ErrorKind::TooLarge, cause).fix(fix));
    }
    Count { game, deadline, meter, moves, share_done: 0.0 }.part(position, depth, 1.0)
}

/// The moves that a count lists, by Knuth's estimator (1975): along a random line, each
/// position stands for the product of the numbers of moves before it.
fn estimate<G: Game>(game: &G, start: &G::Position, depth: u64) -> f64 {
    let mut rng = Stream::Choices.rng(0);
    let mut total = 0.0;
    for _ in 0..PROBES {
        let mut position = *start;
        let mut weight = 1.0f64;
        for _ in 0..depth {
            if game.turn(&position).mover().is_none() {
                break;
            }
            weight = (weight * actions(game, &position).len() as f64).min(1e300);
            total += weight;
            position = game.play(&position, random_action(game, &position, &mut rng));
        }
    }
    total / PROBES as f64
}

struct Count<'a, G> {
    game: &'a G,
    deadline: &'a Deadline,
    meter: Meter<'a>,
    moves: f64,
    share_done: f64,
}

impl<G: Game> Count<'_, G> {
    /// The sequences from a position that stands for `share` of the work.
    fn part(&mut self, position: &G::Position, depth: u64, share: f64) -> Result<u64> {
        let is_over = self.game.turn(position).mover().is_none();
        if is_over || depth == 0 || share * self.moves <= PART {
            self.deadline.check()?;
            self.meter.tell(self.share_done);
            self.share_done += share;
            return Ok(perft(self.game, position, depth));
        }
        let choices = actions(self.game, position);
        let mut count = 0;
        for &action in &choices {
            let after = self.game.play(position, action);
            count += self.part(&after, depth - 1, share / choices.len() as f64)?;
        }
        Ok(count)
    }
}
