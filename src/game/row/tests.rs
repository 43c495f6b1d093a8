use std::collections::{BTreeMap, HashSet};

use super::*;
use crate::game::bits::Wide;
use crate::game::conformance::{self, joined, letters, side_of};
use crate::game::moves::play_moves;
use crate::game::rules::{actions, perft};
use crate::game::turns::Turns;
use crate::testing::settings;

fn shape(list: &str) -> Shape {
    Shape::TICTACTOE.changed_by(&mut settings(list)).unwrap()
}

fn start<B: Bits>(shape: Shape) -> (InARow<B>, Stones<B>) {
    (InARow::new(shape), Turns::new(InARow::new(shape)).first_position())
}

fn naive(shape: Shape, text: &str) -> (Turn, BTreeMap<String, String>) {
    let rows = letters(text);
    let (width, height) = shape.size;
    let at = |x: isize, y: isize| rows.get(y as usize).and_then(|row| row.get(x as usize)).copied();
    let squares = || (0..height as isize).flat_map(|y| (0..width as isize).map(move |x| (x, y)));
    for ((x, y), (right, down)) in
        squares().flat_map(|at| [(1, 0), (0, 1), (1, 1), (1, -1)].map(|way| (at, way)))
    {
        let stone = at(x, y).filter(|&stone| stone != '.');
        if let Some(owner) = stone
            && (0..shape.length as isize).all(|step| at(x + step * right, y + step * down) == stone)
        {
            return (Turn::Won(side_of(owner)), BTreeMap::new());
        }
    }
    let mover = if text.matches('x').count() == text.matches('o').count() { 'x' } else { 'o' };
    let is_open = |&(x, y): &(isize, isize)| {
        at(x, y) == Some('.') && !(shape.gravity && at(x, y + 1) == Some('.'))
    };
    let play = |(x, y): (isize, isize)| {
        let x = x as usize;
        let y = y as usize;
        let mut after = rows.clone();
        after[y][x] = mover;
        let name = match width * height {
            _ if shape.gravity => (x + 1).to_string(),
            ..=9 => (y * width + x + 1).to_string(),
            _ => format!("{}{}", (b'a' + x as u8) as char, height - y),
        };
        (name, joined(&after))
    };
    let moves: BTreeMap<_, _> = squares().filter(is_open).map(play).collect();
    (if moves.is_empty() { Turn::Drawn } else { Turn::Of(side_of(mover)) }, moves)
}

#[test]
fn small_boards_conform() {
    let others = [
        "size=8x7,length=5",
        "size=19x2,length=3,gravity=true",
        "size=3x19,length=10",
        "size=2x2,length=2",
    ];
    for shape in [Shape::TICTACTOE, Shape::CONNECT_FOUR].into_iter().chain(others.map(shape)) {
        conformance::check(&InARow::<u64>::new(shape), 12, &|text| naive(shape, text));
    }
}

#[test]
fn large_boards_conform() {
    for shape in
        [Shape::GOMOKU, shape("size=19x19,length=4"), shape("size=12x9,length=4,gravity=true")]
    {
        conformance::check(&InARow::<Wide>::new(shape), 1, &|text| naive(shape, text));
    }
}

#[test]
fn a_seeded_game_reads_well() {
    let games = [Shape::TICTACTOE, Shape::CONNECT_FOUR]
        .map(|shape| conformance::playthrough(&InARow::<u64>::new(shape)));
    insta::assert_snapshot!(games.join("\n"));
}

#[test]
fn tictactoe_has_its_known_positions_and_games() {
    let (game, first) = start::<u64>(Shape::TICTACTOE);
    let mut positions = HashSet::new();
    let mut results = [0; 3];
    let mut pending = vec![first];
    while let Some(position) = pending.pop() {
        positions.insert(position);
        pending.extend(
            actions(&game, &position).into_iter().map(|action| game.play(&position, action)),
        );
        let turn = game.turn(&position);
        results[(1 - turn.result_for(Side::First)) as usize] += u32::from(turn.mover().is_none());
    }
    assert_eq!((positions.len(), results), (5478, [131_184, 46_080, 77_904]));
}

#[test]
fn connect_four_has_its_known_perft_on_either_kind_of_board() {
    let (narrow, first) = start::<u64>(Shape::CONNECT_FOUR);
    let (wide, wide_first) = start::<Wide>(Shape::CONNECT_FOUR);
    let counts: Vec<u64> = (1..=8).map(|depth| perft(&narrow, &first, depth)).collect();
    assert_eq!(counts, [7, 49, 343, 2401, 16807, 117_649, 823_536, 5_673_234]);
    assert_eq!(perft(&wide, &wide_first, 8), 5_673_234);
}

#[test]
fn a_win_that_fills_the_board_is_a_win() {
    let (game, first) = start::<u64>(Shape::TICTACTOE);
    assert_eq!(
        game.turn(&play_moves(&game, first, "123456879").unwrap().position),
        Turn::Won(Side::First)
    );
    assert_eq!(game.turn(&play_moves(&game, first, "123546879").unwrap().position), Turn::Drawn);
}

#[test]
fn six_in_a_row_wins_gomoku_and_a_taken_square_is_not_read_as_another() {
    let (game, first) = start::<Wide>(Shape::GOMOKU);
    let six = play_moves(&game, first, "a1h8 a2h10 a3h12 a5k3 a6k5 A4").unwrap().position;
    assert_eq!(game.turn(&six), Turn::Won(Side::First));
    assert!(
        play_moves(&game, first, "h10h10")
            .err()
            .unwrap()
            .to_string()
            .contains("move 2, `h10`, is not legal")
    );
}

#[test]
fn positions_that_cannot_arise_are_refused() {
    let game = InARow::<u64>::new(shape("gravity=true"));
    let faults = [
        ("x../.../...", "hangs"),
        (".../.../xx.", "x begins"),
        ("o../oo./xxx", "after the game"),
        ("../../..", "3 rows of 3"),
    ];
    for (text, words) in faults {
        assert!(game.read_position(text).unwrap_err().to_string().contains(words), "{text}");
    }
}

#[test]
fn the_evaluation_counts_open_lines() {
    // The centre lies on four lines and a corner on three, of which they share one.
    let game = InARow::<u64>::new(Shape::TICTACTOE);
    assert_eq!(game.evaluate(&game.read_position("o../.x./...").unwrap()), squashed(3 - 2, 32.0));
    assert_eq!(
        game.evaluate(&game.read_position("ox./.x./...").unwrap()),
        squashed(5 + 2 - 1, 32.0)
    );
}

#[test]
fn crossings_are_where_a_naive_count_finds_them() {
    let (game, _) = start::<u64>(Shape::CONNECT_FOUR);
    let bit = |(x, y): (i32, i32)| game.shape.bit(x as usize, y as usize);
    let mut found = 0;
    for stones in (0..20).flat_map(|seed| conformance::random_game(&game, seed).0) {
        let crosses = |&(x, y): &(i32, i32)| {
            let lacks_two = |(right, up): (i32, i32), back: i32| {
                let line =
                    [0, 1, 2, 3].map(|step| (x + (step - back) * right, y + (step - back) * up));
                let is_open = |&at: &(i32, i32)| {
                    (0..7).contains(&at.0) && (0..6).contains(&at.1) && !stones.waiter.has(bit(at))
                };
                line.iter().all(is_open)
                    && line.iter().filter(|&&at| stones.mover.has(bit(at))).count() == 2
            };
            let ways = [(1, 0), (0, 1), (1, 1), (1, -1)].into_iter();
            ways.filter(|&way| (0..4).any(|back| lacks_two(way, back))).count() >= 2
        };
        let expected =
            u64::of((0..7).flat_map(|x| (0..6).map(move |y| (x, y))).filter(crosses).map(bit));
        assert_eq!(game.lines.crossings(stones.mover, game.board ^ stones.waiter), expected);
        found += expected.count();
    }
    assert!(found > 100);
}
