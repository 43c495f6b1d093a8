use std::collections::BTreeMap;

use super::*;
use crate::game::conformance::{self, joined, letters, side_of};
use crate::game::rules::perft;
use crate::game::turns::Turns;

/// Who has three in a row; `.` if nobody has and a cell is left; otherwise `#`.
fn standing(cell: impl Fn(usize) -> char) -> char {
    let lines =
        [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];
    let winner = ['x', 'o']
        .into_iter()
        .find(|&side| lines.iter().any(|line| line.iter().all(|&at| cell(at) == side)));
    winner.unwrap_or(if (0..9).any(|at| cell(at) == '.') { '.' } else { '#' })
}

fn naive(text: &str) -> (Turn, BTreeMap<String, String>) {
    let (grid, next) = text.split_once(':').unwrap();
    let rows = letters(grid);
    let next = next.parse::<usize>().unwrap();
    let mut moves = BTreeMap::new();
    let at = |board: usize, cell: usize| (board / 3 * 3 + cell / 3, board % 3 * 3 + cell % 3);
    let small = |rows: &[Vec<char>], board: usize| {
        standing(|cell| rows[at(board, cell).0][at(board, cell).1])
    };
    match standing(|board| small(&rows, board)) {
        '.' => {}
        '#' => return (Turn::Drawn, moves),
        winner => return (Turn::Won(side_of(winner)), moves),
    }
    let mover = if grid.matches('x').count() == grid.matches('o').count() { 'x' } else { 'o' };
    for (board, cell) in (0..9).flat_map(|board| (0..9).map(move |cell| (board, cell))) {
        let (y, x) = at(board, cell);
        let mut after = rows.clone();
        if (next == 0 || next == board + 1) && small(&rows, board) == '.' && rows[y][x] == '.' {
            after[y][x] = mover;
            // Where one board alone is open, being sent to it is the same as a free choice.
            let is_free = small(&after, cell) != '.'
                || (0..9).filter(|&board| small(&after, board) == '.').count() == 1;
            moves.insert(
                format!("{}{}", board + 1, cell + 1),
                format!("{}:{}", joined(&after), if is_free { 0 } else { cell + 1 }),
            );
        }
    }
    (Turn::Of(side_of(mover)), moves)
}

#[test]
fn it_conforms() {
    conformance::check(&Ultimate, 30, &naive);
}

#[test]
fn a_seeded_game_reads_well() {
    insta::assert_snapshot!(conformance::playthrough(&Ultimate));
}

#[test]
fn perft_is_as_counted_by_hand() {
    // Nine of the first moves send the reply to their own board, which has 8 cells left.
    let first = Turns::new(Ultimate).first_position();
    assert_eq!([1, 2].map(|depth| perft(&Ultimate, &first, depth)), [81, 72 * 9 + 9 * 8]);
}
