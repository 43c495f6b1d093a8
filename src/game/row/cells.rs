//! k in a row as learners see it: the board's cells, then which side has just moved, and then a
//! summary of the threats that is the same wherever on the board they lie. Under gravity the board
//! follows once more, with what each empty cell means to the two sides.

use std::ops::Range;

use super::{InARow, MAX_SIDE, Stones};
use crate::env::capability::Tuples;
use crate::game::bits::Bits;
use crate::game::rules::{Learnable, Side};
use crate::game::tuples::{Grid, lines, rectangle};

/// The most cells of a line that a tuple holds.
const LONGEST_LINE: usize = 6;
const LONGEST_ANNOTATED_LINE: usize = 4;
/// With the side, that is as many cells as the vector path takes.
const WALK_LENGTH: usize = 7;
/// On a larger board, tuples of its cells are too slow to be the default.
const MOST_PATTERNED: usize = 81;

/// Under gravity: the four most pressing columns, and how many moves the other side can safely make.
const COLUMN_RANGES: [usize; 5] = [38, 38, 38, 38, 4];
/// Otherwise, for each side: its threats, and its open lines that lack two, three and four stones.
const COUNT_RANGES: [usize; 8] = [3, 12, 24, 24, 3, 12, 24, 24];
const ANNOTATED_RANGE: usize = 23;

impl<B: Bits> InARow<B> {
    fn summary_ranges(&self) -> &'static [usize] {
        if self.shape.gravity { &COLUMN_RANGES } else { &COUNT_RANGES }
    }

    fn grid(&self) -> Grid {
        let (width, height) = self.shape.size;
        Grid { width, height, extra: 1 + self.summary_ranges().len(), turns: !self.shape.gravity }
    }

    /// A threat is an empty cell that would complete a line.
    #[inline(always)]
    fn threats(&self, stones: &Stones<B>, side: Side) -> B {
        self.lines.completions(stones.of(side)) & self.empty(stones)
    }

    /// A column goes by its lowest threat: how near, on an odd or an even row, whose, and whether
    /// another lies right above it. One without goes by whether its room is odd.
    #[inline(always)]
    fn summarise_columns(&self, stones: &Stones<B>, [own, other]: [B; 2], summary: &mut [u8]) {
        let empty = self.empty(stones);
        let stacked = own & own.down(1) | other & other.down(1);
        let mut codes = [0; MAX_SIDE];
        for (code, (index, &column)) in codes.iter_mut().zip(self.targets.iter().enumerate()) {
            let threats = (own | other) & column;
            *code = if threats.any() {
                let at = threats.first();
                let nearness = 2 - (at - (empty & column).first()).min(2);
                let row = at - self.shape.bit(index, 0);
                let owners = usize::from(own.has(at)) + 2 * usize::from(other.has(at)) - 1;
                (2 + ((nearness * 2 + row % 2) * 3 + owners) * 2 + usize::from(stacked.has(at)))
                    as u8
            } else {
                (empty & column).count() as u8 % 2
            };
        }
        let mut pressing = [0; 4];
        for &code in &codes[..self.targets.len()] {
            pressing
                .iter_mut()
                .fold(code, |code, kept| code.min(std::mem::replace(kept, code.max(*kept))));
        }
        summary[..4].copy_from_slice(&pressing);
        summary[4] = (self.playable(stones) & !own.down(1)).count().min(3) as u8;
    }

    /// Where the board's second copy begins among the cells, and ends.
    #[inline(always)]
    fn annotated(&self) -> Range<usize> {
        let first = self.shape.cells() + 1 + self.summary_ranges().len();
        first..first + if self.shape.gravity { self.shape.cells() } else { 0 }
    }

    /// An empty cell is playable, just above that, or higher; and it is a threat or else a crossing,
    /// for either side, for both or for none. That makes 21 values, and the stones are the next two.
    #[inline(always)]
    fn annotate(&self, stones: &Stones<B>, side: Side, threats: [B; 2], cells: &mut [u8]) {
        let empty = self.empty(stones);
        let playable = self.playable(stones);
        let sides = [side, side.other()];
        let crossings = sides.map(|side| {
            let open = self.board ^ stones.of(side.other());
            self.lines.crossings(stones.of(side), open) & empty & !(threats[0] | threats[1])
        });
        cells.fill(0);
        for (set, value) in [
            (playable, 1),
            (playable.up(1) & empty, 2),
            (crossings[0] | threats[0], 3),
            (crossings[1] | threats[1], 6),
            (threats[0] | threats[1], 9),
            (stones.of(side), 21),
            (stones.of(side.other()), 22),
        ] {
            set.members().for_each(|bit| cells[usize::from(self.cell_at[bit])] += value);
        }
    }

    #[inline(never)]
    fn count_lines(&self, stones: &Stones<B>, side: Side, summary: &mut [u8]) {
        for (side, cells) in [side, side.other()].into_iter().zip(summary.as_chunks_mut().0) {
            let open = self.lines.open_lines(stones.of(side), self.board ^ stones.of(side.other()));
            let lacking = |count: usize| open[self.shape.length.saturating_sub(count).max(1)];
            let counts =
                [self.threats(stones, side).count(), lacking(2), lacking(3) / 2, lacking(4) / 8];
            *cells =
                [0, 1, 2, 3].map(|index| counts[index].min(COUNT_RANGES[index] as u32 - 1) as u8);
        }
    }

    fn summary_tuples(&self) -> Tuples {
        let tuples: &[&[usize]] = if self.shape.gravity {
            &[
                &[0, 1, 2, 3],
                &[0, 1, 2, 5],
                &[0, 1, 5],
                &[0, 1],
                &[0, 3, 4],
                &[0, 1, 2],
                &[1, 2],
                &[1],
            ]
        } else {
            &[
                &[1, 5],
                &[1, 5, 2, 6],
                &[1, 5, 2],
                &[1, 5, 6],
                &[2, 6, 3],
                &[2, 6, 7],
                &[3, 7],
                &[4, 8],
            ]
        };
        tuples
            .iter()
            .map(|tuple| tuple.iter().map(|cell| self.shape.cells() + cell).collect())
            .collect()
    }
}

impl<B: Bits> Learnable for InARow<B> {
    type Key = B::Pair;

    #[inline]
    fn key(&self, stones: &Stones<B>) -> B::Pair {
        stones.mover.pair(stones.waiter)
    }

    /// A cell is empty, one's own or the other's; under gravity also empty and playable.
    fn cell_ranges(&self) -> Vec<usize> {
        let board = vec![if self.shape.gravity { 4 } else { 3 }; self.shape.cells()];
        [&board[..], &[2], self.summary_ranges(), &vec![ANNOTATED_RANGE; self.annotated().len()]]
            .concat()
    }

    #[inline(always)]
    fn read_cells(&self, stones: &Stones<B>, side: Side, cells: &mut [u8]) {
        let playable = if self.shape.gravity { self.playable(stones) } else { B::NONE };
        let (board, rest) = cells.split_at_mut(self.shape.cells());
        board.fill(0);
        for (set, value) in [(stones.of(side), 1), (stones.of(side.other()), 2), (playable, 3)] {
            set.members().for_each(|bit| board[usize::from(self.cell_at[bit])] = value);
        }
        rest[0] = side as u8;
        if self.shape.gravity {
            let threats = [self.threats(stones, side), self.threats(stones, side.other())];
            self.summarise_columns(stones, threats, &mut rest[1..]);
            self.annotate(stones, side, threats, &mut cells[self.annotated()]);
        } else {
            self.count_lines(stones, side, &mut rest[1..=COUNT_RANGES.len()]);
        }
    }

    fn named_tuples(&self) -> Vec<(&'static str, Tuples)> {
        let grid = self.grid();
        let side = [self.shape.cells()];
        let straight = grid.placings(&lines(self.shape.length.min(LONGEST_LINE)), &side);
        let blocks = [rectangle(grid.width.min(3), 2), rectangle(2, grid.height.min(3))];
        let in_annotated = |mut tuple: Vec<usize>| {
            tuple.iter_mut().for_each(|cell| *cell += self.annotated().start);
            [&tuple[..], &side].concat()
        };
        let short = grid.placings(&lines(self.shape.length.min(LONGEST_ANNOTATED_LINE)), &[]);
        let forks = short.into_iter().filter(|_| self.shape.gravity).map(in_annotated).collect();
        let mut sets = vec![
            (
                "mixed",
                [self.summary_tuples(), straight.clone(), grid.placings(&blocks, &side)].concat(),
            ),
            ("threats", self.summary_tuples()),
            ("lines", straight),
            ("walks", grid.walks(WALK_LENGTH, &side)),
            ("forks", forks),
        ];
        sets.swap(0, usize::from(self.shape.cells() > MOST_PATTERNED && !self.shape.gravity));
        sets.retain(|set| !set.1.is_empty());
        sets
    }

    fn symmetries(&self) -> Vec<Vec<usize>> {
        let annotated = self.annotated();
        let extended = |symmetry: Vec<usize>| {
            let again = symmetry[..annotated.len()].iter().map(|cell| annotated.start + cell);
            symmetry.iter().copied().chain(again).collect()
        };
        self.grid().symmetries().into_iter().map(extended).collect()
    }

    fn planes(&self) -> (usize, usize, Vec<i32>) {
        (self.shape.size.1, self.shape.size.0, vec![1, 1])
    }

    fn observe(&self, stones: &Stones<B>, side: Side, values: &mut [i32]) {
        values.fill(0);
        for (plane, owner) in [side, side.other()].into_iter().enumerate() {
            stones
                .of(owner)
                .members()
                .for_each(|bit| values[2 * usize::from(self.cell_at[bit]) + plane] = 1);
        }
    }
}
