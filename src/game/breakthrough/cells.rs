//! Breakthrough as learners see it: each side from its own home row, so that both share one network.

use super::{Breakthrough, Pawns};
use crate::env::capability::Tuples;
use crate::game::bits::Bits;
use crate::game::rules::{Learnable, Side};
use crate::game::tuples::{Grid, rectangle};

impl<B: Bits> Breakthrough<B> {
    fn grid(&self) -> Grid {
        Grid { width: self.width, height: self.height, extra: 0, turns: false }
    }
}

impl<B: Bits> Learnable for Breakthrough<B> {
    type Key = B::Pair;

    /// Complements mark the second player's turn: they overlap, which two sides' pawns never do.
    #[inline]
    fn key(&self, pawns: &Pawns<B>) -> B::Pair {
        match pawns.side {
            Side::First => pawns.mover.pair(pawns.waiter),
            Side::Second => (!pawns.mover).pair(!pawns.waiter),
        }
    }

    fn cell_ranges(&self) -> Vec<usize> {
        vec![3; self.width * self.height]
    }

    /// The second player sees the board turned half round.
    #[inline(always)]
    fn read_cells(&self, pawns: &Pawns<B>, side: Side, cells: &mut [u8]) {
        let last = self.width * self.height - 1;
        cells[..=last].fill(0);
        for (set, value) in [(pawns.of(side), 1), (pawns.of(side.other()), 2)] {
            set.members()
                .for_each(|at| cells[if side == Side::First { at } else { last - at }] = value);
        }
    }

    fn named_tuples(&self) -> Vec<(&'static str, Tuples)> {
        let placings = |shapes: &[_]| self.grid().placings(shapes, &[]);
        vec![
            ("3x2", placings(&[rectangle(3, 2), rectangle(2, 3)])),
            ("4x2", placings(&[rectangle(self.width.min(4), 2), rectangle(2, 4)])),
        ]
    }

    fn symmetries(&self) -> Vec<Vec<usize>> {
        self.grid().symmetries()
    }

    fn planes(&self) -> (usize, usize, Vec<i32>) {
        (self.height, self.width, vec![1, 1, 1])
    }

    fn observe(&self, pawns: &Pawns<B>, side: Side, values: &mut [i32]) {
        for (cell, planes) in values.as_chunks_mut().0.iter_mut().enumerate() {
            let owner = self.owner(pawns, cell % self.width, self.height - 1 - cell / self.width);
            *planes = [owner == Some(side), owner == Some(side.other()), side == Side::Second]
                .map(i32::from);
        }
    }
}
