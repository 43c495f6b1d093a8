//! Alpha-beta (Knuth and Moore, 1975), with iterative deepening and a transposition table. At any
//! depth it gives the value that plain minimax gives. It is written in the negamax form.

use std::time::Duration;

use super::leaf_evaluator::LeafEvaluator;
use super::transposition::TranspositionTable;
use crate::base::clock::Instant;
use crate::base::cpu::at_full_speed;
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::base::sort::Order;
use crate::env::capability::{ILLEGAL, highest};
use crate::env::rules::Action;
use crate::game::rules::{Game, Side, Turn, actions};
use crate::game::turns::Turns;

const TABLE_MB: usize = 64;
const POSITIONS_BETWEEN_CLOCK_READS: u32 = 64;
/// What a result gains for each ply that was left unused, so that a quick win beats a slow one.
const QUICK_WIN_BONUS: f64 = 1.0 / (1u64 << 30) as f64;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// In plies.
    pub depth: u8,
    pub time: Option<Duration>,
}

/// What a search of some depth found for the side to move.
#[derive(Clone, Copy)]
struct Found {
    depth: u8,
    least: f64,
    most: f64,
    best: u16,
}

pub(crate) struct AlphaBeta<'a, G: Game> {
    limits: Limits,
    evaluator: Option<LeafEvaluator<'a, G>>,
    transpositions: TranspositionTable<G::Position, Found>,
    /// The history heuristic: by action, how often it has cut a search short, deep searches counting for more.
    history: Vec<u32>,
    /// For each position under way, the moves that are yet to be tried, by urgency.
    pending: Vec<(i64, Action)>,
    stop_at: Option<Instant>,
    until_clock: u32,
    deadline: Deadline,
}

/// The value of a game that ended with `depth` plies to spare.
#[inline(always)]
pub(super) fn terminal_value(ending: Turn, side: Side, depth: u8) -> f64 {
    f64::from(ending.result_for(side)) * (1.0 + QUICK_WIN_BONUS * f64::from(depth))
}

impl<'a, G: Game> AlphaBeta<'a, G> {
    /// Without an evaluator, the game's own evaluation function gives the leaves their values.
    pub fn new(
        limits: Limits,
        evaluator: Option<LeafEvaluator<'a, G>>,
        deadline: Deadline,
    ) -> Self {
        let transpositions = TranspositionTable::new(TABLE_MB);
        let history = Vec::new();
        let pending = Vec::new();
        Self {
            limits,
            evaluator,
            transpositions,
            history,
            pending,
            stop_at: None,
            until_clock: 0,
            deadline,
        }
    }

    /// Writes each legal move's value. Those below the best are only upper bounds, unless `in_full`.
    pub fn rate(
        &mut self,
        rules: &Turns<G>,
        position: &G::Position,
        in_full: bool,
        values: &mut [f64],
    ) -> Result<()> {
        let game = &*rules.game;
        let started = Instant::now();
        let Turn::Of(side) = game.turn(position) else { return Ok(()) };
        self.transpositions.clear();
        self.pending.clear();
        self.history.clear();
        self.history.resize(values.len(), 0);
        if let Some(evaluator) = &mut self.evaluator {
            values.copy_from_slice(evaluator.rate(rules, position));
        }
        let mut moves: Vec<(Action, f64)> =
            actions(game, position).into_iter().map(|action| (action, 0.0)).collect();
        for depth in 1 + u8::from(self.evaluator.is_some())..=self.limits.depth {
            // The first depth always ends, so that there is a move.
            self.stop_at = self.limits.time.filter(|_| depth > 1).map(|time| started + time);

            moves.order_by(|a, b| values[b.0].total_cmp(&values[a.0]));
            let mut best = ILLEGAL;
            for (action, value) in &mut moves {
                // Just below the best, so that a tie is known for one.
                let alpha = if in_full { ILLEGAL } else { best.next_down() };
                let after = game.play(position, *action);
                let Some(found) =
                    self.value_for(rules, &after, side, depth - 1, alpha, f64::INFINITY)
                else {
                    return self.deadline.check();
                };
                (*value, best) = (found, best.max(found));
            }
            moves.iter().for_each(|&(action, value)| values[action] = value);
            if highest(values).abs() >= 1.0 {
                break;
            }
        }
        Ok(())
    }

    /// For `side`: exact between `alpha` and `beta`, and otherwise a bound. `None` if time is up.
    #[inline(always)]
    fn value_for(
        &mut self,
        rules: &Turns<G>,
        position: &G::Position,
        side: Side,
        depth: u8,
        alpha: f64,
        beta: f64,
    ) -> Option<f64> {
        Some(match rules.game.turn(position) {
            Turn::Of(_) if depth == 0 => side.sign() * rules.game.evaluate(position),
            Turn::Of(mover) if mover == side => {
                self.search(rules, position, mover, depth, alpha, beta)?
            }
            Turn::Of(mover) => -self.search(rules, position, mover, depth, -beta, -alpha)?,
            ending => terminal_value(ending, side, depth),
        })
    }

    fn search(
        &mut self,
        rules: &Turns<G>,
        position: &G::Position,
        side: Side,
        depth: u8,
        alpha: f64,
        beta: f64,
    ) -> Option<f64> {
        at_full_speed(
            #[inline(always)]
            || {
                let game = &*rules.game;
                if game.can_win(position) {
                    return Some(terminal_value(Turn::Won(side), side, depth - 1));
                }
                self.check_clock()?;
                // A deeper result would be better, but would make a value depend on the order of search.
                let found = self.transpositions.get(position);
                match found.filter(|found| found.depth == depth) {
                    Some(Found { least, most, .. }) if least >= beta || least == most => {
                        return Some(least);
                    }
                    Some(Found { most, .. }) if most <= alpha => return Some(most),
                    _ => {}
                }
                let first = self.pending.len();
                let mut best = (ILLEGAL, 0);
                match &mut self.evaluator {
                    // A learned policy rates all moves at once, which makes the last ply.
                    Some(evaluator) if depth == 1 => {
                        let value = highest(evaluator.rate(rules, position));
                        self.transpositions.put(
                            *position,
                            Found { depth, least: value, most: value, best: u16::MAX },
                        );
                        return Some(value);
                    }
                    Some(evaluator) => {
                        let values = evaluator.rate(rules, position);
                        game.each_action(position, |action| {
                            self.pending.push(((values[action] * 1e9) as i64, action))
                        });
                    }
                    None => game.each_action(position, |action| {
                        let urgency = if depth > 1 { game.urgency(position, action) } else { 0 };
                        self.pending.push((
                            (i64::from(urgency) << 8) + i64::from(self.history[action]),
                            action,
                        ));
                    }),
                }
                let was_best = |entry: &&mut (i64, Action)| {
                    found.is_some_and(|found| usize::from(found.best) == entry.1)
                };
                if let Some(entry) = self.pending[first..].iter_mut().find(was_best) {
                    entry.0 = i64::MAX;
                }
                while self.pending.len() > first && best.0 < beta {
                    let most_urgent =
                        (first..self.pending.len()).max_by_key(|&index| self.pending[index].0);
                    let (_, action) = self.pending.swap_remove(most_urgent.unwrap_or(first));
                    let value = self.value_for(
                        rules,
                        &game.play(position, action),
                        side,
                        depth - 1,
                        alpha.max(best.0),
                        beta,
                    )?;
                    best = if value > best.0 { (value, action) } else { best };
                }
                self.pending.truncate(first);
                let (value, action) = best;
                if value >= beta {
                    self.history[action] =
                        self.history[action].saturating_add(u32::from(depth).pow(2));
                }
                let (least, most) = (
                    if value > alpha { value } else { ILLEGAL },
                    if value < beta { value } else { f64::INFINITY },
                );
                self.transpositions
                    .put(*position, Found { depth, least, most, best: action as u16 });
                Some(value)
            },
        )
    }

    #[inline(always)]
    fn check_clock(&mut self) -> Option<()> {
        self.until_clock = self.until_clock.checked_sub(1).unwrap_or(POSITIONS_BETWEEN_CLOCK_READS);
        let is_up = self.until_clock == 0
            && (self.deadline.is_stopped()
                || self.stop_at.is_some_and(|stop| Instant::now() >= stop));
        (!is_up).then_some(())
    }
}
