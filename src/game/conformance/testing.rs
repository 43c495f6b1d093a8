//! What the built-in games' tests add to the public checks.

use std::collections::BTreeMap;
use std::fmt::Debug;

use rand::SeedableRng;

use crate::base::seed::Rng;
use crate::game::moves::play_record;
use crate::game::rules::{Game, Learnable, Side, Turn, actions, random_action};

/// Rules written the slow and obvious way, over positions as text: whose turn it is, and by the
/// name of each move the position after it.
pub(crate) type Naive<'a> = &'a dyn Fn(&str) -> (Turn, BTreeMap<String, String>);

/// The positions of a random game, and the names of its moves.
pub(crate) fn random_game<G: Game>(game: &G, seed: u64) -> (Vec<G::Position>, Vec<String>) {
    let mut rng = Rng::seed_from_u64(seed);
    let mut positions = vec![game.start(&mut rng)];
    let mut names = Vec::new();
    while let Some(last) = positions.last().filter(|last| game.turn(last).mover().is_some()) {
        let action = random_action(game, last, &mut rng);
        names.push(game.action_name(action));
        positions.push(game.play(last, action));
    }
    (positions, names)
}

/// Runs the public checks, and compares `games` random games with the naive rules.
pub(crate) fn check<G: Learnable>(game: &G, games: u64, naive: Naive<'_>) {
    super::game(game).unwrap();
    super::learnable(game).unwrap();
    for seed in 0..games {
        let (positions, names) = random_game(game, seed);
        let past_the_end = format!("{} {}", names.join(","), names[0]);
        assert!(play_record(game, positions[0], &past_the_end).is_err());
        for position in &positions {
            moves_agree_with(naive, game, position);
            super::check_position(game, position).unwrap();
            let picture = game.draw(position);
            assert!(picture.width() <= 60 && picture.height() <= 20);
        }
    }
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

fn moves_agree_with<G: Game>(naive: Naive<'_>, game: &G, position: &G::Position) {
    let text = game.write_position(position);
    let after =
        |action| (game.action_name(action), game.write_position(&game.play(position, action)));
    let moves: BTreeMap<String, String> = actions(game, position).into_iter().map(after).collect();
    assert_eq!((game.turn(position), moves), naive(&text), "{text}");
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
