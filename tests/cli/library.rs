//! The public surface, as another crate uses it.

use icelab::{
    Action, Canvas, Entry, Env, EvalOptions, Game, GameProblem, Lab, Outputs, Rng, Side, Status,
    Turn,
};

/// Take one to three from a pile, and the last one wins. A multiple of four is lost.
struct Pile;

impl Game for Pile {
    type Position = (usize, Side);

    fn action_count(&self) -> usize {
        3
    }
    fn action_name(&self, action: Action) -> String {
        (action + 1).to_string()
    }
    fn start(&self, _: &mut Rng) -> Self::Position {
        (21, Side::First)
    }
    fn turn(&self, &(left, side): &Self::Position) -> Turn {
        if left == 0 { Turn::Won(side.other()) } else { Turn::Of(side) }
    }
    fn each_action(&self, position: &Self::Position, visit: impl FnMut(Action)) {
        (0..position.0.min(3)).for_each(visit);
    }
    fn play(&self, &(left, side): &Self::Position, action: Action) -> Self::Position {
        (left - action - 1, side.other())
    }
    fn write_position(&self, position: &Self::Position) -> String {
        position.0.to_string()
    }
    fn read_position(&self, text: &str) -> icelab::Result<Self::Position> {
        Ok((text.parse().map_err(|_| icelab::Error::input("that is no pile"))?, Side::First))
    }
    fn draw(&self, position: &Self::Position) -> Canvas {
        Canvas::from_text(&"|".repeat(position.0))
    }
    fn evaluate(&self, _: &Self::Position) -> f64 {
        0.0
    }
}

#[test]
fn an_outside_game_is_solved_and_searched() {
    let entry =
        Entry::game("pile", "", &[], |settings| Ok(GameProblem::new(Pile, settings, 0)?.into()));
    let lab = Lab::new().with(entry);
    for left in 1..30 {
        let value = lab.solve(&format!("pile:position={left}")).unwrap().optimal_return;
        assert_eq!(value, if left % 4 == 0 { -1.0 } else { 1.0 }, "{left}");
    }
    let mut options = EvalOptions::default();
    (options.env, options.vs, options.episodes) = (Some("pile".into()), Some("optimal".into()), 4);
    let record = lab.evaluate("alphabeta:depth=21", &options).unwrap().record.unwrap();
    assert_eq!(record.score_by_side, [Some(1.0), Some(0.0)]);
}

#[test]
fn an_adviser_leads_a_session_by_the_shortest_route_and_refuses_another() {
    let lab = Lab::new();
    let (mut session, mut adviser) =
        (lab.session("ice", None).unwrap(), lab.adviser("optimal", "ice").unwrap());
    let mut route = Vec::new();
    while session.status() == Status::Running {
        route.push(adviser.choose(&session).unwrap());
        session.step(route[route.len() - 1]).unwrap();
    }
    assert_eq!(route, [0, 1, 2, 1, 0, 3, 0]);
    assert!(adviser.choose(&lab.session("2048", None).unwrap()).is_err());
}

#[test]
fn a_batch_begins_an_ended_episode_anew_at_its_next_step() {
    let mut batch = Lab::new().batch("cliff:max_steps=2", None, 1).unwrap();
    let mut step = |action| {
        let (mut state, mut reward, mut truncated) = ([0], [0.0], [false]);
        let outputs = Outputs {
            observations: &mut state,
            masks: &mut [0; 4],
            rewards: &mut reward,
            terminated: &mut [false],
            truncated: &mut truncated,
        };
        batch.step(&[action], outputs).ok().map(|()| (state[0], reward[0], truncated[0]))
    };
    let expected = [Some((24, -1.0, false)), None, Some((12, -1.0, true)), Some((36, 0.0, false))];
    assert_eq!([0, 4, 0, -1].map(&mut step), expected);
}

#[test]
fn a_truncated_session_has_no_legal_action_but_keeps_its_states_mask() {
    let lab = Lab::new();
    let mut cut_short = lab.session("ice:max_steps=1", None).unwrap();
    let mut going_on = lab.session("ice", None).unwrap();
    assert_eq!(cut_short.step(0).unwrap().status, Status::Truncated);
    going_on.step(0).unwrap();
    let legal: Vec<Action> = going_on.legal_actions().collect();
    let mask: Vec<i8> = (0..4).map(|action| legal.contains(&action).into()).collect();
    assert_eq!(cut_short.action_mask(), mask);
    assert_eq!(cut_short.legal_actions().count(), 0);
}
