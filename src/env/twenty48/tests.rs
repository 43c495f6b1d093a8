use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::base::seed::Rng;
use crate::env::conformance;
use crate::env::grid::{DOWN, LEFT, RIGHT, UP};
use crate::env::simulator::{Env, Simulator, Status};
use crate::testing::{seeded, settings};

fn board<G: Geometry>(rules: &Twenty48<G>, ranks: &[u8]) -> G::Board {
    ranks
        .iter()
        .enumerate()
        .fold(G::EMPTY, |board, (cell, &rank)| rules.geometry.place(&board, cell, rank))
}

fn variant(list: &str) -> Twenty48<AnySize> {
    Twenty48::from_settings(&mut settings(list)).unwrap()
}

/// Slides tile values toward index 0, as the rules are told to a child.
fn naive_line(line: &[u64]) -> (Vec<u64>, u64) {
    let mut tiles: Vec<u64> = line.iter().copied().filter(|&tile| tile > 0).collect();
    let mut index = 0;
    let mut score = 0;
    while index + 1 < tiles.len() {
        if tiles[index] == tiles[index + 1] {
            tiles[index] += tiles.remove(index + 1);
            score += tiles[index];
        }
        index += 1;
    }
    tiles.resize(line.len(), 0);
    (tiles, score)
}

fn naive_slide(tiles: &[u64], (width, height): (usize, usize), action: Action) -> (Vec<u64>, f64) {
    let (lines, length) =
        if action == LEFT || action == RIGHT { (height, width) } else { (width, height) };
    let mut slid = tiles.to_vec();
    let mut score = 0;
    for line in 0..lines {
        let cell = |index: usize| match action {
            LEFT => line * width + index,
            RIGHT => line * width + width - 1 - index,
            UP => index * width + line,
            _ => (height - 1 - index) * width + line,
        };
        let (merged, gained) =
            naive_line(&(0..length).map(|index| tiles[cell(index)]).collect::<Vec<_>>());
        (0..length).for_each(|index| slid[cell(index)] = merged[index]);
        score += gained;
    }
    (slid, score as f64)
}

fn assert_moves_are_naive<G: Geometry>(rules: &Twenty48<G>, ranks: &[u8]) {
    let board = board(rules, ranks);
    let tiles = rules.tiles(&board);
    for action in 0..4 {
        let expected =
            Some(naive_slide(&tiles, rules.size(), action)).filter(|(slid, _)| *slid != tiles);
        let found = rules.act(&board, action).map(|made| match made {
            Move::Continue(score, after) => (rules.tiles(&after), score),
            Move::End(..) => panic!("only a new tile ends a game"),
        });
        assert_eq!(found, expected, "{tiles:?} by action {action}");
    }
}

#[test]
fn conforms() {
    conformance::cells(&*conformance::check(Twenty48::default())).unwrap();
    conformance::cells(&*conformance::check(variant("size=3x3").packed::<3>().unwrap())).unwrap();
    for list in
        ["four=0", "four=1,size=3x2", "merge=fibonacci", "merge=fibonacci,size=2x2,four=0.5"]
    {
        conformance::cells(&*conformance::check(variant(list))).unwrap();
    }
    for (width, height) in [(2, 2), (3, 2), (2, 5), (3, 3), (4, 4), (6, 6)] {
        conformance::cells(&*conformance::check(Twenty48::with_size(width, height).unwrap()))
            .unwrap();
    }
}

#[test]
fn a_seed_keeps_its_meaning() {
    insta::assert_snapshot!(conformance::playthrough(Twenty48::default(), 5));
}

#[test]
fn merges_start_at_the_wall_and_happen_once() {
    let slid = |mut line: [u8; 4]| (line::slide(&mut line, Merging::Double), line);
    assert_eq!(slid([1, 1, 1, 1]), (8, [2, 2, 0, 0]));
    assert_eq!(slid([1, 1, 2, 0]), (4, [2, 2, 0, 0]));
    assert_eq!(slid([1, 1, 1, 0]), (4, [2, 1, 0, 0]));
}

#[test]
fn all_65536_rows_match_the_naive_model() {
    let rules = Twenty48::default();
    for row in 0..1 << 16 {
        assert_moves_are_naive(&rules, &[0, 4, 8, 12].map(|shift| (row >> shift) as u8 & 15));
    }
}

#[test]
fn tiles_grow_past_32768_and_only_tuples_clamp() {
    let rules = Twenty48::default();
    let (after, score) = rules.geometry.slide(&board(&rules, &[15, 15, 16, 16]), LEFT);
    assert_eq!((&rules.tiles(&after)[..4], score), (&[65536, 131072, 0, 0][..], 196_608.0));
    let mut cells = [0; 16];
    rules.read_cells(&after, &mut cells);
    assert_eq!(cells[..3], [15, 15, 0]);
    assert_eq!((rules.geometry.empty_count(&after), rules.geometry.empty_cell(&after, 0)), (14, 2));
    let picture = rules.draw(&after).to_string();
    assert!(picture.contains("|  65536 | 131072 |      . |"), "{picture}");
    assert!(picture.lines().all(|line| line.len() == picture.find('\n').unwrap()));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_board_moves_as_the_naive_model(
        width in 2usize..=6,
        height in 2usize..=6,
        ranks in prop::collection::vec(prop::sample::select(&[0u8, 0, 0, 1, 1, 2, 2, 3, 14, 15, 16, 17][..]), 36),
        cap in 3u8..18,
    ) {
        let ranks: Vec<u8> = ranks.into_iter().map(|rank| rank.min(cap)).collect();
        assert_moves_are_naive(&Twenty48::with_size(width, height).unwrap(), &ranks[..width * height]);
        let packed = Twenty48::default();
        let general = Twenty48::with_size(4, 4).unwrap();
        assert_moves_are_naive(&packed, &ranks[..16]);
        let small = variant("size=3").packed::<3>().unwrap();
        let small_general = variant("size=3");
        assert_moves_are_naive(&small, &ranks[..9]);
        let low: Vec<u8> = ranks[..9].iter().map(|rank| rank % 11).collect();
        prop_assert_eq!(small.encode(&board(&small, &low)), small_general.encode(&board(&small_general, &low)));
        prop_assert_eq!(packed.evaluate(&board(&packed, &ranks[..16])), general.evaluate(&board(&general, &ranks[..16])));
    }
}

#[test]
fn each_move_adds_one_tile_and_both_boards_play_the_same_game() {
    let mut env = Simulator::new(Twenty48::default());
    let mut twin = Simulator::new(Twenty48::with_size(4, 4).unwrap());
    let mut rng = Rng::seed_from_u64(0);
    let mut full_boards = 0;
    let mut idle_moves = 0;
    for seed in 0..50 {
        env.reset(seed);
        twin.reset(seed);
        assert_eq!(env.rules().tiles(env.state()).iter().filter(|&&tile| tile > 0).count(), 2);
        while env.status() == Status::Running {
            let before = env.rules().tiles(env.state());
            let action = rng.random_range(0..4);
            let (slid, score) = naive_slide(&before, (4, 4), action);
            let step = env.step(action).unwrap();
            let after = env.rules().tiles(env.state());
            let new: Vec<_> = slid.iter().zip(&after).filter(|(old, new)| old != new).collect();
            if slid == before {
                assert!(new.is_empty(), "a move that changes nothing spawns nothing");
                idle_moves += 1;
            } else {
                assert!(matches!(new[..], [(0, 2 | 4)]), "{new:?}");
                full_boards += usize::from(!before.contains(&0));
            }
            let is_stuck = [UP, RIGHT, DOWN, LEFT]
                .iter()
                .all(|&way| naive_slide(&after, (4, 4), way).0 == after);
            assert_eq!((step.reward, step.status == Status::Terminated), (score, is_stuck));
            assert_eq!(
                (twin.step(action).unwrap(), twin.rules().tiles(twin.state())),
                (step, after)
            );
        }
    }
    assert!(full_boards > 50 && idle_moves > 50);
}

#[test]
fn new_tiles_are_uniform_and_one_in_ten_is_a_four() {
    let rules = Twenty48::default();
    let mut rng = Rng::seed_from_u64(1);
    let after = board(&rules, &[5, 0, 5, 0, 0, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 0]);
    let mut counts = [[0.0f64; 2]; 16];
    for _ in 0..200_000 {
        let tiles = rules.tiles(&rules.chance(&after, &mut rng).state);
        let cell = tiles.iter().position(|&tile| tile == 2 || tile == 4).unwrap();
        counts[cell][usize::from(tiles[cell] == 4)] += 1.0;
    }
    for cell in [1, 3, 4, 15] {
        assert!(
            (counts[cell][0] - 45_000.0).abs() < 800.0 && (counts[cell][1] - 5000.0).abs() < 300.0
        );
    }
}

#[test]
fn default_tuples_see_every_cell_of_every_size() {
    for size in (2..=6).flat_map(|width| (2..=6).map(move |height| (width, height))) {
        let (tuples, symmetries) = (tuples::named(size, 16).remove(0).1, tuples::symmetries(size));
        let seen = symmetries
            .iter()
            .flat_map(|symmetry| tuples.iter().flatten().map(|&cell| symmetry[cell]));
        assert_eq!(seen.collect::<std::collections::HashSet<_>>().len(), size.0 * size.1);
    }
}

#[test]
fn fibonacci_tiles_merge_with_their_neighbours_in_the_sequence() {
    let rules = variant("merge=fibonacci");
    for (ranks, tiles, score) in [
        ([1, 1, 1, 2], [2, 3, 0, 0], 5.0),
        ([2, 2, 3, 0], [2, 5, 0, 0], 5.0),
        ([0, 6, 5, 7], [21, 21, 0, 0], 21.0),
        ([4, 0, 4, 2], [5, 5, 2, 0], 0.0),
    ] {
        let (after, gained) = rules.geometry.slide(&board(&rules, &ranks), LEFT);
        assert_eq!((&rules.tiles(&after)[..4], gained), (&tiles[..], score));
    }
}

#[test]
fn a_harder_start_is_a_board_from_before_the_largest_tile_with_its_large_tiles_doubled() {
    let rules = Twenty48::default();
    let chain = [10, 9, 8, 7, 1, 2];
    let mut episode = vec![board(&rules, &[3]); 50];
    episode.extend([board(&rules, &chain); 200]);
    episode.extend([board(&rules, &[11]); 300]);
    let mut rng = Rng::seed_from_u64(1);
    let mut starts = std::collections::BTreeSet::new();
    for _ in 0..200 {
        let (start, steps) = curriculum::harder_start(&rules, &episode, &mut rng).unwrap();
        assert!((112..500).contains(&steps));
        starts.insert(rules.ranks(&start).take(6).collect::<Vec<_>>());
    }
    assert_eq!(Vec::from_iter(starts), [[11, 10, 9, 8, 1, 2], [11, 10, 9, 8, 1, 3]]);

    let too_short = &episode[248..];
    assert!(curriculum::harder_start(&rules, too_short, &mut rng).is_none());
    episode.push(board(&rules, &[15]));
    assert!(curriculum::harder_start(&rules, &episode, &mut rng).is_none(), "tuples end at 32768");
}
