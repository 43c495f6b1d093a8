//! Environments that can only be reset and stepped.

use icelab::learners::QLearning;
use icelab::rand::{RngExt, SeedableRng};
use icelab::{
    Action, AnyProblem, Entry, Env, EvalOptions, Lab, Result, Rng, Status, Step, Training,
};

use crate::runs::{Runs, plain_icelab};

/// A die is rolled up to twice. Action 0 keeps it, and 1 rolls again. Keeping from 4 up gives 4.25.
#[derive(Clone)]
struct Dice {
    /// The pips times `scale`, and whether it is the second roll.
    state: (f64, bool),
    scale: f64,
    rng: Rng,
}

impl Dice {
    fn new(scale: f64) -> Self {
        Self { state: (0.0, false), scale, rng: Rng::seed_from_u64(0) }
    }

    fn roll(&mut self) -> f64 {
        f64::from(self.rng.random_range(1..=6))
    }
}

impl Env for Dice {
    type State = (f64, bool);

    fn reset(&mut self, seed: u64) -> &Self::State {
        self.rng = Rng::seed_from_u64(seed);
        self.state = (self.roll(), false);
        &self.state
    }
    fn step(&mut self, action: Action) -> Result<Step> {
        assert!(action == 0 || !self.state.1, "an illegal action");
        if action == 0 {
            return Ok(Step::new(self.state.0, Status::Terminated));
        }
        self.state = (self.roll() * self.scale, true);
        Ok(Step::new(0.0, Status::Running))
    }
    fn state(&self) -> &Self::State {
        &self.state
    }
    fn action_count(&self) -> usize {
        2
    }
    fn legal_actions(&self) -> impl Iterator<Item = Action> {
        0..if self.state.1 { 1 } else { 2 }
    }
}

fn lab() -> Lab {
    let defaults = "learner = { alpha = 0.01, gamma = 1.0 }\nexploration.epsilon = 0.5";
    let entry =
        Entry::new("dice", "", &[], move |_| Ok(AnyProblem::stepped(Dice::new(1.0), 9, defaults)));
    Lab::new().with(entry)
}

#[test]
fn every_tabular_learner_finds_the_best_policy() {
    for kind in ["q-learning", "sarsa", "expected-sarsa", "double-q", "prioritized-sweeping"] {
        let runs = Runs::new();
        let config = format!("env.kind = 'dice'\nlearner.kind = '{kind}'");
        runs.assert_resumes_exactly(&lab(), &config, 30_000);
        let run = runs.name("whole");
        let mut adviser = lab().adviser(&run, "dice").unwrap();
        let rolls_again =
            [1, 2, 3, 4, 5, 6].map(|pips| adviser.predict(&[pips.into(), 0.0], None).unwrap());
        assert_eq!(rolls_again, [1, 1, 1, 0, 0, 0], "{kind}");
        assert_eq!(adviser.predict(&[1.0, 0.0], Some(&[true, false])).unwrap(), 0);
        let comparison = lab().compare(&[&run, "random"], &EvalOptions::default(), None).unwrap();
        let means = [0, 1].map(|agent| comparison.agents[agent].mean_return);
        assert!((means[0] - 4.25).abs() < 0.15 && (means[1] - 3.5).abs() < 0.15, "{means:?}");
    }
}

#[test]
fn what_needs_a_model_or_the_code_says_so() {
    let runs = Runs::new();
    let run = runs.train(&lab(), "run", "env.kind = 'dice'\nlearner.kind = 'sarsa'").unwrap().run;
    assert!(plain_icelab("eval", &run).unwrap_err().contains("a run holds no code"));
    assert!(lab().solve("dice").unwrap_err().to_string().contains("cannot be solved"));
    assert!(lab().adviser("greedy", "dice").err().unwrap().to_string().contains("no model"));
    let error =
        runs.train(&lab(), "other", "env.kind = 'dice'\nlearner.kind = 'td-ntuple'").unwrap_err();
    assert!(error.to_string().contains("learners that can: q-learning"), "{error}");
}

#[test]
fn a_state_that_is_not_whole_numbers_gets_no_row() {
    let error = Training::new(100).tabular(QLearning, &Dice::new(0.25)).err().unwrap();
    assert!(error.to_string().contains("a Q-table needs discrete states"), "{error}");
}

#[test]
fn a_run_predicts_for_the_observations_of_our_environments() {
    let lab = Lab::new();
    for env in ["ice", "cliff", "road:view=2", "2048:size=2x2"] {
        let mut session = lab.session(env, None).unwrap();
        let mut adviser = lab
            .adviser("expectimax:depth=2", env)
            .or_else(|_| lab.adviser("optimal", env))
            .unwrap();
        session.reset(3);
        for _ in 0..5 {
            let observation: Vec<f64> =
                session.state().iter().map(|&number| number.into()).collect();
            let action = adviser.choose(&session).unwrap();
            assert_eq!(adviser.predict(&observation, None).unwrap(), action, "{env}");
            if session.step(action).unwrap().status != Status::Running {
                break;
            }
        }
        assert!(adviser.predict(&[0.5], None).unwrap_err().to_string().contains("no state here"));
    }
}

#[test]
fn outside_rules_give_observations_or_a_note() {
    let mut session = crate::maze::lab().session("maze", None).unwrap();
    session.step(2).unwrap();
    assert_eq!((session.state(), session.notes()), (&vec![1, 0], &[][..]));
    let bare = Entry::new("bare", "", &[], |_| {
        Ok(icelab::Problem::new(icelab::envs::Twenty48::default()).into())
    });
    assert!(
        Lab::new().with(bare).session("bare", None).unwrap().notes()[0]
            .contains("implement `Observed`")
    );
}
