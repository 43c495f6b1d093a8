//! Ultimate tic-tac-toe as learners see it. Cells 0 to 80 are the marks, board by board; 81 to 89
//! say how each board stands.

use super::{Boards, LINES, Ultimate, completions, members, split};
use crate::env::capability::Tuples;
use crate::game::rules::{Learnable, Side};
use crate::game::tuples::{Grid, distinct};

const STANDINGS: usize = 81;
/// Won by either side, or full; or open, with a bit for each side's threat and for being next.
const WAYS_TO_STAND: usize = 11;

impl Learnable for Ultimate {
    type Key = [u64; 3];

    fn key(&self, boards: &Boards) -> [u64; 3] {
        let mut key = [u64::from(boards.allowed), 0, 0];
        for (index, &marks) in boards.marks.as_flattened().iter().enumerate() {
            key[index / 6] = key[index / 6] << 9 | u64::from(marks);
        }
        key
    }

    fn cell_ranges(&self) -> Vec<usize> {
        [vec![3; STANDINGS], vec![WAYS_TO_STAND; 9]].concat()
    }

    #[inline(always)]
    fn read_cells(&self, boards: &Boards, side: Side, cells: &mut [u8]) {
        let sides = [side as usize, side.other() as usize];
        cells[..STANDINGS].fill(0);
        for board in 0..9 {
            let has = |set: u16| set >> board & 1 == 1;
            cells[STANDINGS + board] = if has(boards.closed) {
                8 + sides.iter().position(|&side| has(boards.won[side])).unwrap_or(2) as u8
            } else {
                let mut standing = u8::from(has(boards.allowed));
                for (value, marks) in
                    [1, 2].into_iter().zip(sides.map(|side| boards.marks[side][board]))
                {
                    members(marks).for_each(|cell| cells[9 * board + cell] = value);
                    standing |= u8::from(completions(marks) & boards.empty(board) != 0) << value;
                }
                standing
            };
        }
    }

    fn named_tuples(&self) -> Vec<(&'static str, Tuples)> {
        let large =
            LINES.iter().map(|&line| members(line).map(|board| STANDINGS + board).collect());
        // A small line, and how its board stands.
        let small = |board: usize| {
            LINES.iter().map(move |&line| {
                members(line).map(|cell| 9 * board + cell).chain([STANDINGS + board]).collect()
            })
        };
        let corners = [[0, 1, 3, 4], [0, 2, 4, 6], [0, 1, 2, 4]]
            .map(|boards| boards.map(|board| STANDINGS + board).to_vec());
        vec![(
            "lines",
            distinct(large.chain(corners).chain((0..9).flat_map(small)), &self.symmetries()),
        )]
    }

    fn symmetries(&self) -> Vec<Vec<usize>> {
        let whole = |small: Vec<usize>| {
            let marks = (0..STANDINGS).map(|cell| 9 * small[cell / 9] + small[cell % 9]);
            marks.chain(small.iter().map(|board| STANDINGS + board)).collect()
        };
        Grid { width: 3, height: 3, extra: 0, turns: true }
            .symmetries()
            .into_iter()
            .map(whole)
            .collect()
    }

    fn planes(&self) -> (usize, usize, Vec<i32>) {
        (9, 9, vec![1, 1, 1])
    }

    fn observe(&self, boards: &Boards, side: Side, values: &mut [i32]) {
        for (index, planes) in values.as_chunks_mut().0.iter_mut().enumerate() {
            let at = split(index % 9, index / 9);
            let owner = boards.owner(at);
            *planes =
                [owner == Some(side), owner == Some(side.other()), boards.allowed >> at.0 & 1 == 1]
                    .map(i32::from);
        }
    }
}
