//! The searches for two players, against plain minimax.

use std::fmt::Debug;

use rand::SeedableRng;

use super::alphabeta::{self, AlphaBeta, terminal_value};
use super::leaf_evaluator::LeafEvaluator;
use super::mcts::{self, Mcts};
use super::proof::{Prover, worst_results};
use crate::base::deadline::Deadline;
use crate::base::error::ErrorKind;
use crate::base::seed::Rng;
use crate::env::capability::{ILLEGAL, Rater, highest};
use crate::game::bits::Wide;
use crate::game::breakthrough::Breakthrough;
use crate::game::conformance::random_game;
use crate::game::fish::Fish;
use crate::game::row::{InARow, Shape};
use crate::game::rules::{Game, Side, Turn, actions};
use crate::game::turns::{Seated, Turns};
use crate::game::ultimate::Ultimate;
use crate::testing::settings;

/// The first player's value.
fn minimax<G: Game>(game: &G, position: &G::Position, depth: u8) -> f64 {
    match game.turn(position) {
        Turn::Of(_) if depth == 0 => game.evaluate(position),
        Turn::Of(side) => side.sign() * highest(&minimax_values(game, position, depth)),
        ending => terminal_value(ending, Side::First, depth),
    }
}

fn minimax_values<G: Game>(game: &G, position: &G::Position, depth: u8) -> Vec<f64> {
    let sign = game.turn(position).mover().unwrap().sign();
    actions(game, position)
        .into_iter()
        .map(|action| sign * minimax(game, &game.play(position, action), depth - 1))
        .collect()
}

fn legal_values<G: Game>(
    game: &G,
    position: &G::Position,
    rate: impl FnOnce(&mut [f64]),
) -> Vec<f64> {
    let mut values = vec![ILLEGAL; game.action_count()];
    rate(&mut values);
    actions(game, position).into_iter().map(|action| values[action]).collect()
}

/// Stands in for a learned policy, with the game's own evaluation.
struct Written;

impl<G: Game> Rater<Turns<G>> for Written {
    fn rate(&mut self, rules: &Turns<G>, state: &Seated<G::Position>, _: u64, values: &mut [f64]) {
        let rated = actions(&*rules.game, &state.position).into_iter().zip(minimax_values(
            &*rules.game,
            &state.position,
            1,
        ));
        rated.for_each(|(action, value)| values[action] = value);
    }
}

fn alphabeta_is_minimax<G: Game<Position: Debug>>(game: G, depth: u8, games: u64) {
    let rules = Turns::new(game);
    let game = &*rules.game;
    let limits = alphabeta::Limits { depth, time: None };
    let mut plain = AlphaBeta::new(limits, None, Deadline::NONE);
    let mut evaluated =
        AlphaBeta::new(limits, Some(LeafEvaluator::new(Box::new(Written))), Deadline::NONE);
    for (positions, names) in (0..games).map(|seed| random_game(game, seed)) {
        for position in positions[..names.len()].iter().rev().step_by(names.len().div_ceil(6)) {
            let expected = minimax_values(game, position, depth);
            let best = highest(&expected);
            for (search, in_full) in [(0, true), (0, false), (1, false)] {
                let search = if search == 0 { &mut plain } else { &mut evaluated };
                let found = legal_values(game, position, |values| {
                    search.rate(&rules, position, in_full, values).unwrap()
                });
                let top = highest(&found);
                // A search that has proved the result stops there, and so counts its plies from less deep.
                assert!(
                    if best.abs() < 1.0 { top == best } else { (top - best).abs() < 1e-6 },
                    "{position:?}"
                );
                assert!(
                    found
                        .iter()
                        .zip(&expected)
                        .all(|(&found, &expected)| (found == top) == (expected == best)),
                    "{position:?}"
                );
                assert!(!in_full || best.abs() >= 1.0 || found == expected, "{position:?}");
            }
        }
    }
}

fn in_a_row(list: &str) -> InARow<u64> {
    InARow::new(Shape::CONNECT_FOUR.changed_by(&mut settings(list)).unwrap())
}

#[test]
fn alphabeta_equals_minimax_in_every_game() {
    alphabeta_is_minimax(InARow::<u64>::new(Shape::TICTACTOE), 7, 10);
    alphabeta_is_minimax(in_a_row(""), 5, 10);
    alphabeta_is_minimax(InARow::<Wide>::new(Shape::GOMOKU), 2, 1);
    alphabeta_is_minimax(Ultimate, 4, 6);
    alphabeta_is_minimax(Breakthrough::<u64>::new((5, 6)), 4, 6);
    alphabeta_is_minimax(Breakthrough::<u128>::new((10, 10)), 3, 1);
    alphabeta_is_minimax(Fish::new(), 3, 6);
}

fn tree<'a, G: Game>(
    simulations: u64,
    memory_mb: u64,
    evaluator: Option<LeafEvaluator<'a, G>>,
) -> Mcts<'a, G> {
    Mcts::new(
        mcts::Limits { simulations, time: None, exploration: 1.4, memory_mb },
        evaluator,
        Deadline::NONE,
    )
}

/// `from_end` says how many moves before a random game's end the positions lie.
fn endgames_are_played_perfectly<G: Game<Position: Debug>>(
    game: G,
    from_end: usize,
    is_small: impl Fn(&G, &G::Position) -> bool,
) {
    let rules = Turns::new(game);
    let mut rng = Rng::seed_from_u64(1);
    let mut checked = 0;
    let game = &*rules.game;
    let mut prover = Prover::new(Deadline::NONE);
    for (positions, names) in (0..400).map(|seed| random_game(game, seed)) {
        let position = &positions[names.len().saturating_sub(from_end)];
        if checked < 25 && is_small(game, position) {
            let expected: Vec<f64> =
                minimax_values(game, position, 100).into_iter().map(f64::round).collect();
            assert_eq!(
                legal_values(game, position, |values| prover.rate(game, position, values).unwrap()),
                expected
            );
            let (result, best) =
                prover.solve(game, position, game.turn(position).mover().unwrap()).unwrap();
            let searched = [None, Some(LeafEvaluator::new(Box::new(Written)))].map(|evaluator| {
                tree(100_000, 64, evaluator)
                    .choose(&rules, position, &mut rng, &mut vec![ILLEGAL; game.action_count()])
                    .unwrap()
            });
            for action in searched.into_iter().chain([best]) {
                let index =
                    actions(game, position).iter().position(|&legal| legal == action).unwrap();
                assert_eq!(
                    [expected[index], result.into()],
                    [highest(&expected); 2],
                    "{position:?}"
                );
            }
            checked += 1;
        }
    }
    assert!(checked >= 10, "{checked}");
}

#[test]
fn the_solver_and_mcts_play_endgames_as_minimax_does() {
    fn empty<G: Game>(game: &G, position: &G::Position) -> usize {
        game.write_position(position).matches('.').count()
    }
    endgames_are_played_perfectly(InARow::<u64>::new(Shape::TICTACTOE), 5, |_, _| true);
    endgames_are_played_perfectly(in_a_row("size=5x4"), 6, |game, position| {
        empty(game, position) <= 9
    });
    endgames_are_played_perfectly(Breakthrough::<u64>::new((3, 4)), 3, |game, position| {
        empty(game, position) >= 5
    });
    endgames_are_played_perfectly(Ultimate, 5, |game, position| empty(game, position) <= 18);
    endgames_are_played_perfectly(Fish::new(), 5, |game, position| empty(game, position) >= 48);
}

fn solved<G: Game>(game: G) -> crate::Result<i8> {
    let rules = Turns::new(game);
    Ok(Prover::new(Deadline::NONE).solve(&*rules.game, &rules.first_position(), Side::First)?.0)
}

#[test]
fn small_games_have_their_known_values() {
    assert_eq!(solved(InARow::<u64>::new(Shape::TICTACTOE)).unwrap(), 0);
    assert_eq!(
        ["4x4", "5x4", "6x4"].map(|size| solved(in_a_row(&format!("size={size}"))).unwrap()),
        [0, 0, -1]
    );
    assert_eq!(solved(Breakthrough::<u64>::new((4, 4))).unwrap(), -1);
}

#[test]
fn large_games_are_refused() {
    let refusals = [
        solved(in_a_row("")),
        solved(InARow::<Wide>::new(Shape::GOMOKU)),
        solved(Ultimate),
        solved(Fish::new()),
    ];
    assert!(
        refusals.iter().all(|refusal| refusal
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::TooLarge))
    );
}

#[test]
fn mcts_keeps_its_tree_and_stays_within_its_memory() {
    let rules = Turns::new(in_a_row(""));
    let mut rng = Rng::seed_from_u64(1);
    let mut values = [ILLEGAL; 7];
    let mut search = tree(200_000, 1, None);
    let first = rules.first_position();
    let action = search.choose(&rules, &first, &mut rng, &mut values).unwrap();
    assert_eq!(action, 3, "the middle column is the only one that wins");
    assert!(matches!(search.size(), (400_000..=524_288, 200_000)), "{:?}", search.size());
    search.choose(
        &rules,
        &rules.game.play(&rules.game.play(&first, action), 3),
        &mut rng,
        &mut values,
    );
    assert!(matches!(search.size(), (..=524_288, 210_000..)), "{:?}", search.size());
    search.forget();
    search.choose(&rules, &first, &mut rng, &mut values);
    assert_eq!(search.size().1, 200_000);
}

#[test]
fn walking_every_reply_finds_how_a_policy_can_lose() {
    struct Perfect;
    impl Rater<Turns<InARow<u64>>> for Perfect {
        fn rate(
            &mut self,
            rules: &Turns<InARow<u64>>,
            state: &Seated<<InARow<u64> as Game>::Position>,
            _: u64,
            values: &mut [f64],
        ) {
            Prover::new(Deadline::NONE).rate(&*rules.game, &state.position, values).unwrap();
        }
    }
    let rules = Turns::new(InARow::<u64>::new(Shape::TICTACTOE));
    assert_eq!(worst_results(&rules, &mut Perfect, false, Deadline::NONE).unwrap(), [0, 0]);
    assert_eq!(worst_results(&rules, &mut Written, false, Deadline::NONE).unwrap()[1], -1);
}
