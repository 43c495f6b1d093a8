//! The floe: 60 hexagons in 8 rows of 7 and 8 in turn, numbered row by row from the top.

use crate::game::bits::Bits;
use crate::game::notation::square_name;

pub(super) const TILES: usize = 60;
pub(super) const ROWS: usize = 8;
pub(super) const ALL: u64 = (1 << TILES) - 1;

/// How much a tile's number rises with a step right, down to the left, and down to the right.
const STEPS: [usize; 3] = [1, 7, 8];

/// A tile's row, and its place in that row.
pub(super) const fn place(tile: usize) -> (usize, usize) {
    let (pair, rest) = (tile / 15, tile % 15);
    if rest < 7 { (2 * pair, rest) } else { (2 * pair + 1, rest - 7) }
}

/// How far a tile is from the left edge, in half tiles.
pub(super) const fn across(tile: usize) -> usize {
    let (row, index) = place(tile);
    2 * index + (row + 1) % 2
}

pub(super) fn name(tile: usize) -> String {
    square_name(place(tile).1, place(tile).0)
}

/// By step, the tiles from which it stays on the floe.
const CAN_STEP: [u64; 3] = {
    let mut sets = [0; 3];
    let mut index = 0;
    while index < 3 * TILES {
        let (tile, way) = (index / 3, index % 3);
        let to = tile + STEPS[way];
        let is_next = to < TILES && across(to) + 1 == across(tile) + [3, 0, 2][way];
        sets[way] |= (is_next as u64) << tile;
        index += 1;
    }
    sets
};

/// By tile, the tiles along each line from it: three ways on, then the same three back.
static RAYS: [[u64; 6]; TILES] = {
    let mut rays = [[0; 6]; TILES];
    let mut index = 0;
    while index < 3 * TILES {
        let (from, way) = (index / 3, index % 3);
        let mut to = from;
        while CAN_STEP[way] >> to & 1 == 1 {
            to += STEPS[way];
            rays[from][way] |= 1 << to;
            rays[to][way + 3] |= 1 << from;
        }
        index += 1;
    }
    rays
};

/// The tiles that touch any of a set.
#[inline(always)]
pub(super) fn around(set: u64) -> u64 {
    let step =
        |way: usize| (set & CAN_STEP[way]) << STEPS[way] | (set >> STEPS[way]) & CAN_STEP[way];
    step(0) | step(1) | step(2)
}

/// Where a penguin can slide to over the `free` tiles.
#[inline(always)]
pub(super) fn slides(from: usize, free: u64) -> u64 {
    let mut reached = 0;
    for way in 0..3 {
        let (on, back) = (RAYS[from][way], RAYS[from][way + 3]);
        let (first_stop, last_stop) = (on & !free, back & !free);
        reached |= on & !first_stop & first_stop.wrapping_sub(1);
        reached |= back & !u64::MAX.down(last_stop.leading_zeros() as usize);
    }
    reached
}

#[inline(always)]
pub(super) fn all_slides(penguins: u64, free: u64) -> u64 {
    penguins.members().fold(0, |all, from| all | slides(from, free))
}
