//! Practice for the next largest tile, made from the learner's own games.
//!
//! A new largest tile takes a long chain of merges on a crowded board. A learner that has never made it
//! values all such boards as lost, so it lets the chain fall apart, and never does make it. Here it gets
//! the boards from which it made its largest tile so far, with the larger tiles doubled.

use rand::Rng as _;

use super::{Geometry, Twenty48};
use crate::base::seed::Rng;
use crate::env::rules::Rules;

/// A start lies from this many steps before the merge to 32 times as many.
const NEAREST: usize = 6;
const OCTAVES: usize = 5;
/// Time to clear up after the merge.
const STEPS_AFTER: usize = 100;

fn below(bound: usize, rng: &mut Rng) -> usize {
    (((rng.next_u64() >> 32) * bound as u64) >> 32) as usize
}

pub(super) fn harder_start<G: Geometry>(
    rules: &Twenty48<G>,
    episode: &[G::Board],
    rng: &mut Rng,
) -> Option<(G::Board, u64)> {
    let largest = |board: &G::Board| usize::from(rules.ranks(board).max().unwrap_or(0));
    let top = largest(episode.last()?);
    if top + 1 >= rules.tuple_ranks() {
        return None;
    }
    let merge = episode.partition_point(|board| largest(board) < top);
    let nearest = NEAREST << below(OCTAVES, rng);
    let lead = nearest + below(nearest, rng);
    let board = &episode[merge.checked_sub(lead)?];

    // This leaves a gap in the chain, which play must fill. The higher it is, the longer that takes.
    let gap = 2 + below((top / 2).max(1), rng) as u8;
    let mut doubled = G::EMPTY;
    for (cell, rank) in rules.ranks(board).enumerate() {
        doubled = rules.geometry.place(&doubled, cell, rank + u8::from(rank >= gap));
    }
    let can_move = (0..rules.action_count()).any(|action| rules.act(&doubled, action).is_some());
    can_move.then_some((doubled, (2 * lead + STEPS_AFTER) as u64))
}
