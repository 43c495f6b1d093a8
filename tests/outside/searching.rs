//! Searches over someone's evaluation function.

use icelab::{Env, EvalOptions, Lab, State};

/// For each square of tic-tac-toe, 1 for the side to move and -1 for the other.
fn squares(state: State<'_>) -> Vec<f64> {
    let features = state.features();
    features.chunks(features.len() / 9).map(|planes| planes[0] - planes[1]).collect()
}

#[test]
fn alphabeta_takes_the_square_that_the_function_likes_from_either_side_and_at_any_scale() {
    for (square, scale) in [(0, 1e-3), (5, 1.0), (7, 1e6)] {
        let lab =
            Lab::new().with_evaluation("mine", move |state| scale * (5.0 + squares(state)[square]));
        let mut session = lab.session("tictactoe", None).unwrap();
        let action_of = |square| {
            let takes_it = |&action: &usize| {
                let mut session = session.clone();
                session.step(action).unwrap();
                session.state().chunks(session.state().len() / 9).nth(square).unwrap()[1] == 1
            };
            (0..9).find(takes_it).unwrap()
        };
        let (liked, centre) = (action_of(square), action_of(4));
        for first_move in [None, Some(centre)] {
            if let Some(action) = first_move {
                session.step(action).unwrap();
            }
            for agent in ["alphabeta:depth=1,value=mine", "minimax:depth=2,value=mine"] {
                let mut adviser = lab.adviser(agent, "tictactoe").unwrap();
                assert_eq!(adviser.choose(&session).unwrap(), liked, "{agent} at {scale}");
            }
        }
    }
}

#[test]
fn a_win_is_above_every_estimate() {
    let lab = Lab::new().with_evaluation("wild", |state| -1e300 * squares(state)[4]);
    let mut options = EvalOptions::default();
    options.env = Some("tictactoe".into());
    options.vs = Some("optimal".into());
    options.episodes = 20;
    let record = lab.evaluate("alphabeta:depth=9,value=wild", &options).unwrap().record.unwrap();
    assert_eq!(record.losses, 0);
}

#[test]
fn expectimax_over_the_true_values_is_optimal() {
    // On the cliff a state's value is minus its distance to the goal, which from the start is round the cliff.
    let lab = Lab::new().with_evaluation("distance", |state| match state.features()[0] as i32 {
        36 => -13.0,
        cell => f64::from(cell / 12 + cell % 12 - 14),
    });
    let mut options = EvalOptions::default();
    options.env = Some("cliff".into());
    options.episodes = 3;
    for agent in ["expectimax:depth=1,value=distance", "expectimax:depth=3,value=distance"] {
        assert_eq!(lab.evaluate(agent, &options).unwrap().mean_return, -13.0);
    }
    let lab = lab.with_evaluation("distance", |_| f64::NAN);
    let error = lab.evaluate("expectimax:value=distance", &options).unwrap_err();
    assert!(error.to_string().contains("`distance` gave infinity or NaN"), "{error}");
}
