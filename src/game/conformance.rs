//! The checks that every game passes, whatever its rules.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;

use rand::{RngExt, SeedableRng};

use super::moves::play_record;
use super::rules::{
    Game, Learnable, Side, Turn, actions, can_win_by_trying, playout_by_listing, random_action,
};
use crate::base::seed::Rng;

/// Rules written the slow and obvious way, over positions as text: whose turn it is, and by the
/// name of each move the position after it.
pub(crate) type Naive<'a> = &'a dyn Fn(&str) -> (Turn, BTreeMap<String, String>);

/// The positions of a random game, and the names of its moves.
pub(crate) fn random_game<G: Game>(game: &G, seed: u64) -> (Vec<G::Position>, Vec<String>) {
    let mut rng = Rng::seed_from_u64(seed);
    let (mut positions, mut names) = (vec![game.start(&mut rng)], Vec::new());
    while let Some(last) = positions.last().filter(|last| game.turn(last).mover().is_some()) {
        let action = random_action(game, last, &mut rng);
        names.push(game.action_name(action));
        positions.push(game.play(last, action));
    }
    (positions, names)
}

pub(crate) fn check<G: Learnable<Position: Debug>>(game: &G, games: u64, naive: Naive<'_>) {
    let names: HashSet<String> =
        (0..game.action_count()).map(|action| game.action_name(action)).collect();
    assert_eq!(names.len(), game.action_count());
    let mut all = Vec::new();
    for seed in 0..games {
        let (positions, names) = random_game(game, seed);
        assert_eq!(
            play_record(game, positions[0], &names.join(" ")).unwrap().position,
            positions[names.len()]
        );
        assert!(
            play_record(game, positions[0], &format!("{} {}", names.join(","), names[0])).is_err()
        );
        all.extend(positions);
    }
    for position in &all {
        moves_agree_with(naive, game, position);
        learners_see_what_is_promised(game, position);
    }
    positions_are_told_apart(game, &all);
    tuples_are_sound(game);
    slips_in_a_position_do_no_harm(game, &all);
    all.iter()
        .step_by(all.len().div_ceil(4))
        .for_each(|position| playouts_are_uniform(game, position));
}

/// A seeded game as text, for a snapshot that a person can check; and then checksums of all that gives
/// a saved policy its meaning, which must never change.
pub(crate) fn playthrough(game: &impl Learnable) -> String {
    let (positions, names) = random_game(game, 2);
    let show = |position| {
        format!(
            "{}\n{:?}\n{}",
            game.write_position(position),
            game.turn(position),
            game.draw(position)
        )
    };
    let checksum = |what: &dyn Debug| crc32c::crc32c(format!("{what:?}").as_bytes());
    let seen = |position| {
        let mut cells = vec![0; game.cell_ranges().len()];
        game.read_cells(position, Side::First, &mut cells);
        (game.key(position).as_ref().to_vec(), cells)
    };
    let actions: Vec<String> =
        (0..game.action_count()).map(|action| game.action_name(action)).collect();
    let states: Vec<_> = positions.iter().map(seen).collect();
    let mut meaning =
        vec![("states", checksum(&(states, actions, game.cell_ranges(), game.symmetries())))];
    meaning.extend(game.named_tuples().iter().map(|(name, tuples)| (*name, checksum(tuples))));
    format!(
        "{}\n\n{}\n{}\n{meaning:x?}\n",
        names.join(" "),
        show(&positions[names.len() / 2]),
        show(&positions[names.len()])
    )
}

fn moves_agree_with<G: Game<Position: Debug>>(naive: Naive<'_>, game: &G, position: &G::Position) {
    let (text, legal, picture) =
        (game.write_position(position), actions(game, position), game.draw(position));
    assert!(!text.contains([' ', ',']));
    assert_eq!(game.read_position(&text).unwrap(), *position);
    let after = |&action: &usize| {
        (game.action_name(action), game.write_position(&game.play(position, action)))
    };
    let moves: BTreeMap<String, String> = legal.iter().map(after).collect();
    assert_eq!((game.turn(position), moves.clone()), naive(&text), "{text}");
    assert_eq!(
        (moves.len(), legal.is_empty()),
        (legal.len(), game.turn(position).mover().is_none())
    );
    let is_drawn = |name: &str| picture.squares.iter().any(|square| square.name == name);
    assert!(moves.keys().flat_map(|name| name.split('-')).all(is_drawn));
    assert!(picture.width() <= 60 && picture.height() <= 20);
    if !legal.is_empty() {
        assert_eq!(game.can_win(position), can_win_by_trying(game, position), "{text}");
        assert!(game.evaluate(position).abs() < 1.0);
    }
}

fn learners_see_what_is_promised<G: Learnable>(game: &G, position: &G::Position) {
    let (ranges, (rows, columns, planes)) = (game.cell_ranges(), game.planes());
    for side in Side::BOTH {
        let (mut cells, mut values) =
            (vec![255; ranges.len()], vec![-1; rows * columns * planes.len()]);
        game.read_cells(position, side, &mut cells);
        game.observe(position, side, &mut values);
        assert!(cells.iter().zip(&ranges).all(|(&cell, &range)| usize::from(cell) < range));
        assert!(
            values
                .iter()
                .zip(planes.iter().cycle())
                .all(|(value, &most)| (0..=most).contains(value))
        );
    }
}

fn positions_are_told_apart<G: Learnable<Position: Debug>>(game: &G, positions: &[G::Position]) {
    let (mut by_key, mut by_sight) = (HashMap::new(), HashMap::new());
    for position in positions {
        let (Turn::Of(side), (rows, columns, planes)) = (game.turn(position), game.planes()) else {
            continue;
        };
        let mut values = vec![0; rows * columns * planes.len()];
        game.observe(position, side, &mut values);
        assert_eq!(*by_key.entry(game.key(position)).or_insert(position), position);
        assert_eq!(*by_sight.entry(values).or_insert(position), position);
    }
}

fn tuples_are_sound(game: &impl Learnable) {
    let (ranges, symmetries) = (game.cell_ranges(), game.symmetries());
    assert!(symmetries.contains(&(0..ranges.len()).collect()));
    for (a, b) in symmetries.iter().flat_map(|a| symmetries.iter().map(move |b| (a, b))) {
        assert!(symmetries.contains(&a.iter().map(|&cell| b[cell]).collect()));
        assert!(a.iter().zip(&ranges).all(|(&image, &range)| ranges[image] == range));
    }
    for (name, tuples) in game.named_tuples() {
        let is_sound = |tuple: &Vec<usize>| {
            tuple.iter().filter(|&&cell| cell < ranges.len()).collect::<HashSet<_>>().len()
                == tuple.len()
        };
        assert!(!tuples.is_empty() && tuples.iter().all(is_sound), "{name}");
    }
}

/// Whatever is accepted can be played to its end.
fn slips_in_a_position_do_no_harm<G: Game>(game: &G, positions: &[G::Position]) {
    let (mut rng, letters): (_, Vec<char>) =
        (Rng::seed_from_u64(3), "xo./:0139-é".chars().collect());
    for position in positions.iter().cycle().take(3000) {
        let mut text: Vec<char> = game.write_position(position).chars().collect();
        let [a, b] = [(); 2].map(|()| rng.random_range(0..text.len()));
        match rng.random_range(0..4) {
            0 => text.swap(a, b),
            1 => text.truncate(a),
            2 => text.insert(a, letters[b % letters.len()]),
            _ => text[a] = letters[b % letters.len()],
        }
        if let Ok(read) = game.read_position(&text.iter().collect::<String>()) {
            assert!(
                game.playout(&read, &mut rng).mover().is_none()
                    && playout_by_listing(game, &read, &mut rng).mover().is_none()
            );
        }
    }
}

fn playouts_are_uniform<G: Game>(game: &G, position: &G::Position) {
    let (games, mut rng) =
        (if game.action_count() > 200 { 600 } else { 4000 }, Rng::seed_from_u64(4));
    let results = (0..games)
        .map(|_| [game.playout(position, &mut rng), playout_by_listing(game, position, &mut rng)]);
    let gap: i32 = results
        .map(|[fast, plain]| {
            i32::from(fast.result_for(Side::First) - plain.result_for(Side::First))
        })
        .sum();
    assert!(f64::from(gap).abs() < 4.0 * (2.0 * f64::from(games)).sqrt(), "{gap} in {games} games");
}

/// A grid's rows as letters, for the naive rules.
pub(crate) fn letters(grid: &str) -> Vec<Vec<char>> {
    grid.split('/').map(|row| row.chars().collect()).collect()
}

pub(crate) fn joined(rows: &[Vec<char>]) -> String {
    rows.iter().map(String::from_iter).collect::<Vec<_>>().join("/")
}

pub(crate) fn side_of(letter: char) -> Side {
    if letter == 'x' { Side::First } else { Side::Second }
}
