//! The penguin game as learners see it: the 60 tiles, and then some counts.

use super::hexes::{ROWS, TILES, across, all_slides, around, place};
use super::{ALL_FISH, Fish, Floe};
use crate::env::capability::Tuples;
use crate::game::bits::Bits;
use crate::game::rules::{Learnable, Side};
use crate::game::tuples::distinct;

/// A hole, one to three fish, one's own penguin, or the other's.
const TILE_RANGE: usize = 6;
/// How many tiles are left, in eights.
const STAGE: usize = TILES;
/// The leads: in fish, in fish within reach, and in tiles that one move reaches.
const LEADS: [usize; 3] = [TILES + 1, TILES + 2, TILES + 3];
const LARGEST_LEAD: i32 = 23;

impl Learnable for Fish {
    type Key = [u64; 6];

    fn key(&self, floe: &Floe) -> [u64; 6] {
        let rest = floe
            .kept
            .as_flattened()
            .iter()
            .fold(floe.side as u64, |word, &count| word << 8 | u64::from(count));
        [floe.layers[0], floe.layers[1], floe.layers[2], floe.penguins[0], floe.penguins[1], rest]
    }

    fn cell_ranges(&self) -> Vec<usize> {
        [vec![TILE_RANGE; TILES], vec![8], vec![2 * LARGEST_LEAD as usize + 1; 3]].concat()
    }

    #[inline(always)]
    fn read_cells(&self, floe: &Floe, side: Side, cells: &mut [u8]) {
        for (tile, cell) in cells[..TILES].iter_mut().enumerate() {
            *cell = floe.layers.iter().map(|layer| (layer >> tile & 1) as u8).sum();
        }
        let penguins = [side, side.other()].map(|side| floe.penguins[side as usize]);
        for (penguins, value) in penguins.into_iter().zip([4, 5]) {
            penguins.members().for_each(|tile| cells[tile] = value);
        }
        cells[STAGE] = (floe.free().count() / 8) as u8;
        let [own, other] =
            penguins.map(|penguins| all_slides(penguins, floe.free()).count() as i32);
        for (cell, lead) in
            LEADS.into_iter().zip([floe.lead(side), floe.lead_in_reach(side), own - other])
        {
            cells[cell] = (lead.clamp(-LARGEST_LEAD, LARGEST_LEAD) + LARGEST_LEAD) as u8;
        }
    }

    fn named_tuples(&self) -> Vec<(&'static str, Tuples)> {
        // Two tiles that touch, and those that touch both.
        let diamond = |tile: usize, next: usize| {
            (1 << tile | 1 << next | around(1 << tile) & around(1 << next))
                .members()
                .collect::<Vec<_>>()
        };
        let diamonds = (0..TILES)
            .flat_map(|tile| around(1 << tile).members().map(move |next| diamond(tile, next)));
        let level = diamonds.filter(|tiles| {
            tiles.len() == 4 && tiles[1] + 1 == tiles[2] && tiles[0] + 15 == tiles[3]
        });
        let tiles = distinct(level, &self.symmetries());
        let counts: Tuples =
            LEADS.iter().map(|&lead| vec![lead, STAGE]).chain([vec![LEADS[0], LEADS[1]]]).collect();
        vec![
            ("mixed", [tiles.clone(), counts.clone()].concat()),
            ("tiles", tiles),
            ("counts", counts),
        ]
    }

    fn symmetries(&self) -> Vec<Vec<usize>> {
        let mirrored = |cell: usize| {
            (0..TILES)
                .find(|&tile| place(tile).0 == place(cell).0 && across(tile) + across(cell) == 14)
                .unwrap_or(cell)
        };
        vec![(0..=LEADS[2]).collect(), (0..=LEADS[2]).map(mirrored).collect()]
    }

    fn planes(&self) -> (usize, usize, Vec<i32>) {
        (ROWS, 8, vec![3, 1, 1, ALL_FISH as i32, ALL_FISH as i32, TILES as i32, TILES as i32])
    }

    fn observe(&self, floe: &Floe, side: Side, values: &mut [i32]) {
        values.fill(0);
        let (own, other) = (side as usize, side.other() as usize);
        let [[fish, tiles], [their_fish, their_tiles]] =
            [own, other].map(|side| floe.kept[side].map(i32::from));
        for tile in 0..TILES {
            let [ours, theirs] = [own, other].map(|side| floe.penguins[side].has(tile).into());
            values.as_chunks_mut().0[8 * place(tile).0 + place(tile).1] = [
                floe.fish_on(1 << tile) as i32,
                ours,
                theirs,
                fish,
                their_fish,
                tiles,
                their_tiles,
            ];
        }
    }
}
