use std::collections::BTreeMap;

use super::*;
use crate::game::conformance::{self, joined, letters, side_of};
use crate::game::rules::perft;
use crate::game::turns::Turns;

fn naive(text: &str) -> (Turn, BTreeMap<String, String>) {
    let (grid, side) = text.split_once(':').unwrap();
    let rows = letters(grid);
    let mut moves = BTreeMap::new();
    let (own, other, forward, home) =
        if side == "x" { ('x', 'o', -1, rows.len() - 1) } else { ('o', 'x', 1, 0) };
    let name = |x: usize, y: usize| format!("{}{}", (b'a' + x as u8) as char, rows.len() - y);
    for (x, y) in (0..rows.len()).flat_map(|y| (0..rows[0].len()).map(move |x| (x, y))) {
        for aside in
            [-1, 0, 1].into_iter().filter(|_| rows[y][x] == own && !rows[home].contains(&other))
        {
            let (to_x, to_y) = (x.wrapping_add_signed(aside), y.wrapping_add_signed(forward));
            if rows[to_y]
                .get(to_x)
                .is_some_and(|&there| there == '.' || there == other && aside != 0)
            {
                let mut after = rows.clone();
                (after[y][x], after[to_y][to_x]) = ('.', own);
                moves.insert(
                    format!("{}-{}", name(x, y), name(to_x, to_y)),
                    format!("{}:{other}", joined(&after)),
                );
            }
        }
    }
    (if moves.is_empty() { Turn::Won(side_of(other)) } else { Turn::Of(side_of(own)) }, moves)
}

#[test]
fn every_size_conforms() {
    for size in [(3, 4), (8, 8), (5, 5), (10, 6), (3, 10)] {
        conformance::check(&Breakthrough::<u64>::new(size), 6, &naive);
    }
    for size in [(10, 10), (9, 8)] {
        conformance::check(&Breakthrough::<u128>::new(size), 2, &naive);
    }
}

#[test]
fn a_seeded_game_reads_well() {
    insta::assert_snapshot!(conformance::playthrough(&Breakthrough::<u64>::new((8, 8))));
}

#[test]
fn perft_is_as_known() {
    let counts = |side: usize| {
        let rules = Turns::new(Breakthrough::<u64>::new((side, side)));
        [1, 2, 3, 4, 5].map(|depth| perft(&*rules.game, &rules.first_position(), depth))
    };
    assert_eq!(counts(8), [22, 484, 11_132, 256_036, 6_182_818]);
    assert_eq!(counts(6), [16, 256, 4308, 71_478, 1_248_290]);
}

#[test]
fn a_pawn_is_valued_by_its_advance_and_its_neighbours() {
    let game = Breakthrough::<u64>::new((4, 6));
    let points = |text: &str| game.points(&game.read_position(text).unwrap(), Side::First);
    assert_eq!(points("o.../..../..../..../.x../x...:o"), 2 * PAWN + GUARDED + AT_HOME);
    assert_eq!(
        points("o.../.x../..../..../..../....:o"),
        PAWN + ADVANCE[0] + ATTACKED + UNGUARDED_AND_ATTACKED
    );
}
