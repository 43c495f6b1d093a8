//! The minimax value of a game: alpha-beta to the very end, over the three results alone.

use rustc_hash::FxHashMap;

use super::transposition::TranspositionTable;
use crate::base::cpu::at_full_speed;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::sort::Order;
use crate::env::capability::{ILLEGAL, Rater, highest};
use crate::env::rules::{Action, Rules};
use crate::game::rules::{Game, Side, Turn, actions};
use crate::game::turns::{Seated, Turns};

const TABLE_MB: usize = 1024;
/// In moves tried: about a minute of work, for a game that may be small enough.
const PATIENT: u64 = 1_500_000_000;
/// Enough to find a short win on any board, in a moment.
const BRIEF: u64 = 500_000;
const MOVES_BETWEEN_CLOCK_READS: u64 = 1 << 20;
/// The most positions that a policy is followed through.
const MAX_FOLLOWED: usize = 2_000_000;

pub(crate) fn too_large() -> Error {
    Error::new(ErrorKind::TooLarge, "the game is too large to solve from this position").fix(
        "use a smaller `size`, a later position with `moves=`, or the agents alphabeta and mcts",
    )
}

pub(crate) struct Prover<G: Game> {
    /// The least and the most that the side to move can get.
    transpositions: TranspositionTable<G::Position, (i8, i8)>,
    /// For each position under way, those after it that are yet to be tried, by urgency.
    pending: Vec<(i32, G::Position)>,
    tried: u64,
    next_check: u64,
    limit: u64,
    deadline: Deadline,
}

impl<G: Game> Prover<G> {
    pub fn new(deadline: Deadline) -> Self {
        Self {
            transpositions: TranspositionTable::new(TABLE_MB),
            pending: Vec::new(),
            tried: 0,
            next_check: 0,
            limit: u64::MAX,
            deadline,
        }
    }

    /// Gives up after trying this many more moves.
    pub fn allow(&mut self, moves: u64) {
        (self.limit, self.next_check) = (self.tried.saturating_add(moves), 0);
    }

    /// The result for the side to move, and a move that gets it.
    pub fn solve(&mut self, game: &G, position: &G::Position, side: Side) -> Result<(i8, Action)> {
        self.allow(if game.is_small(position) { PATIENT } else { BRIEF });
        let mut moves = actions(game, position);
        moves.order_by_key(|&action| {
            let after = game.play(position, action);
            (-immediate_result(game, &after, side), -game.urgency(position, action))
        });
        let mut best = (-1, moves[0]);
        for action in moves {
            if best.0 < 1 {
                let result =
                    self.result_for(game, &game.play(position, action), side, best.0, 1)?;
                best = if result > best.0 { (result, action) } else { best };
            }
        }
        Ok(best)
    }

    /// Writes every legal move's result.
    pub fn rate(&mut self, game: &G, position: &G::Position, values: &mut [f64]) -> Result<()> {
        let Turn::Of(side) = game.turn(position) else { return Ok(()) };
        for action in actions(game, position) {
            values[action] =
                self.result_for(game, &game.play(position, action), side, -1, 1)?.into();
        }
        Ok(())
    }

    /// Exact if it lies between `alpha` and `beta`, and otherwise a bound.
    #[inline(always)]
    fn result_for(
        &mut self,
        game: &G,
        position: &G::Position,
        side: Side,
        alpha: i8,
        beta: i8,
    ) -> Result<i8> {
        Ok(match game.turn(position) {
            Turn::Of(mover) if game.can_win(position) => Turn::Won(mover).result_for(side),
            Turn::Of(mover) if mover == side => self.search(game, position, mover, alpha, beta)?,
            Turn::Of(mover) => -self.search(game, position, mover, -beta, -alpha)?,
            ending => ending.result_for(side),
        })
    }

    /// For a position in which no move wins at once.
    fn search(
        &mut self,
        game: &G,
        position: &G::Position,
        side: Side,
        alpha: i8,
        beta: i8,
    ) -> Result<i8> {
        at_full_speed(
            #[inline(always)]
            || {
                let (least, most) = self.transpositions.get(position).unwrap_or((-1, 1));
                let (alpha, beta) = (alpha.max(least), beta.min(most));
                if alpha >= beta {
                    return Ok(if least >= beta { least } else { most });
                }
                if self.tried >= self.next_check {
                    self.check()?;
                }
                let first = self.pending.len();
                let mut best = -1;
                self.list(game, position, side);
                while self.pending.len() > first && best < beta {
                    let most_urgent =
                        (first..self.pending.len()).max_by_key(|&index| self.pending[index].0);
                    let (_, after) = self.pending.swap_remove(most_urgent.unwrap_or(first));
                    best = best.max(match game.turn(&after) {
                        Turn::Of(mover) if mover != side => {
                            -self.search(game, &after, mover, -beta, -alpha.max(best))?
                        }
                        _ => self.result_for(game, &after, side, alpha.max(best), beta)?,
                    });
                }
                self.pending.truncate(first);
                let bounds = (
                    if best > alpha { best } else { least },
                    if best < beta { best } else { most },
                );
                self.transpositions.put(*position, bounds);
                Ok(best)
            },
        )
    }

    /// Queues the moves that do not lose at once.
    #[inline(always)]
    fn list(&mut self, game: &G, position: &G::Position, side: Side) {
        game.each_action(
            position,
            #[inline(always)]
            |action| {
                let after = game.play(position, action);
                self.tried += 1;
                if game.turn(&after) != Turn::Of(side.other()) || !game.can_win(&after) {
                    self.pending.push((game.urgency(position, action), after));
                }
            },
        );
    }

    #[cold]
    fn check(&mut self) -> Result<()> {
        self.next_check = (self.tried + MOVES_BETWEEN_CLOCK_READS).min(self.limit);
        let checked =
            if self.tried >= self.limit { Err(too_large()) } else { self.deadline.check() };
        checked.inspect_err(|_| self.pending.clear())
    }
}

/// 1 if a move has won, -1 if it lets the other side win at once, and otherwise 0. Among moves of
/// equal result, people expect the highest.
pub(crate) fn immediate_result<G: Game>(game: &G, after: &G::Position, side: Side) -> i8 {
    match game.turn(after) {
        Turn::Of(mover) if mover != side && game.can_win(after) => -1,
        turn => turn.result_for(side),
    }
}

/// The worst result that a policy can get from each seat: against every reply, and however its ties
/// are broken. The ratings of a stochastic policy are probabilities, and it may take any action that has one.
pub(crate) fn worst_results<G: Game>(
    rules: &Turns<G>,
    rater: &mut dyn Rater<Turns<G>>,
    is_stochastic: bool,
    deadline: Deadline,
) -> Result<[i8; 2]> {
    if !rules.game.is_small(&rules.first_position()) {
        return Err(too_large());
    }
    let mut walk = |seat| {
        Walk { rules, rater, is_stochastic, seat, deadline: &deadline, known: FxHashMap::default() }
            .worst(&rules.first_position())
    };
    Ok([walk(Side::First)?, walk(Side::Second)?])
}

struct Walk<'a, G: Game> {
    rules: &'a Turns<G>,
    rater: &'a mut dyn Rater<Turns<G>>,
    is_stochastic: bool,
    seat: Side,
    deadline: &'a Deadline,
    known: FxHashMap<G::Position, i8>,
}

impl<G: Game> Walk<'_, G> {
    fn worst(&mut self, position: &G::Position) -> Result<i8> {
        let game = &*self.rules.game;
        let turn = self.rules.game.turn(position);
        let Turn::Of(mover) = turn else { return Ok(turn.result_for(self.seat)) };
        if let Some(&known) = self.known.get(position) {
            return Ok(known);
        }
        if self.known.len() >= MAX_FOLLOWED {
            return Err(too_large());
        }
        self.deadline.check()?;
        let mut moves = actions(game, position);
        let mut worst = 1;
        if mover == self.seat {
            let mut values = vec![ILLEGAL; self.rules.action_count()];
            self.rater.rate(self.rules, &Seated::first(*position), u64::MAX, &mut values);
            let best = highest(&values);
            moves.retain(|&action| {
                values[action] == best || self.is_stochastic && values[action] > 0.0
            });
        }
        for action in moves {
            if worst > -1 {
                worst = worst.min(self.worst(&game.play(position, action))?);
            }
        }
        self.known.insert(*position, worst);
        Ok(worst)
    }
}
