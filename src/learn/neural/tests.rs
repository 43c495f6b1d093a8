//! The learners' targets and losses against worked examples.

use super::actor::{Softmax, kl_estimate};
use super::buffer::{Buffer, View};
use super::dqn::NStep;
use super::{dqn, ppo, reinforce};
use crate::base::error::{ErrorKind, Result};
use crate::base::settings::Settings;
use crate::env::any::AnyEnv;
use crate::env::observed::Space;
use crate::env::rules::Action;
use crate::env::simulator::{Env, Status, Step};
use crate::env::stepped::Stepped;
use crate::learn::episode::Transition;
use crate::learn::learner::Learner;
use crate::learn::training::Training;
use crate::policy::initial::Initial;
use crate::policy::learned::Policy;
use crate::policy::state::State;
use crate::policy::task::Task;
use crate::testing::settings;

/// By state and action: the reward and the next state, `END`, or `None` if it is illegal.
#[derive(Clone)]
struct Script(&'static [[Option<(f64, usize)>; 2]], usize);

const END: usize = usize::MAX;

impl Env for Script {
    type State = usize;

    fn reset(&mut self, _: u64) -> &usize {
        self.1 = 0;
        &self.1
    }
    fn step(&mut self, action: Action) -> Result<Step> {
        let (reward, next) = self.0[self.1][action].expect("an illegal action is never taken");
        if next == END {
            return Ok(Step::new(reward, Status::Terminated));
        }
        self.1 = next;
        Ok(Step::new(reward, Status::Running))
    }
    fn state(&self) -> &usize {
        &self.1
    }
    fn action_count(&self) -> usize {
        2
    }
    fn legal_actions(&self) -> impl Iterator<Item = Action> {
        (0..2).filter(|&action| self.0[self.1][action].is_some())
    }
    fn observation_space(&self) -> Option<Space> {
        Some(Space::row(vec![self.0.len() as i32 - 1]))
    }
}

type Build<L> = fn(&mut Settings, &Task) -> Result<(L, <L as Learner>::Policy)>;

/// The trained policy's ratings of the first state.
fn train<L: Learner>(
    build: Build<L>,
    script: &'static [[Option<(f64, usize)>; 2]],
    training: Training,
    list: &str,
) -> Result<[f64; 2]> {
    let mut settings = settings(&format!("hidden=[16],{list}"));
    let trained =
        training.max_steps(5).run(&Script(script, 0), |task| build(&mut settings, task))?;
    let mut ratings = [0.0; 2];
    trained.policy.rate(State::of(&Stepped::new(Script(script, 0)), &mut [0]), &mut ratings);
    Ok(ratings)
}

const QUICK_DQN: &str = "learning_starts=0,train_every=1,target_every=20,batch_size=16";

/// 1 at once, or 2 after a step that costs 0.5. Then only one action is legal.
const DETOUR: &[[Option<(f64, usize)>; 2]] =
    &[[Some((1.0, END)), Some((-0.5, 1))], [None, Some((2.0, END))]];

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], expected: [f64; N], tolerance: f64) {
    let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{found:?}, not {expected:?}");
}

#[test]
fn dqn_learns_the_q_values_of_a_worked_example() {
    let training = Training::new(1000).alpha(0.003).gamma(0.9).epsilon(1.0);
    for more in ["double=true", "double=false", "n=3", "reward_scale=0.25"] {
        let q = train(dqn::build, DETOUR, training, &format!("{QUICK_DQN},{more}")).unwrap();
        assert_near(q, [1.0, -0.5 + 0.9 * 2.0], 0.02);
    }
}

#[test]
fn dqn_bootstraps_on_truncation_and_from_legal_actions_alone() {
    // The illegal action's value stays near 0, far above the legal one's.
    let training = Training::new(600).alpha(0.01).gamma(0.8);
    for n in [1, 3] {
        let list = format!("{QUICK_DQN},n={n}");
        let [q, _] = train(dqn::build, &[[Some((-1.0, 0)), None]], training, &list).unwrap();
        assert_near([q], [-5.0], 0.05);
    }
}

#[test]
fn policy_gradients_find_the_best_action_for_their_discount() {
    for (gamma, best) in [(1.0, [0.0, 1.0]), (0.5, [1.0, 0.0])] {
        let training = Training::new(1500).alpha(0.01).gamma(gamma);
        let list = "rollout_steps=16,deterministic=false,entropy_coefficient=0";
        assert_near(train(ppo::build, DETOUR, training, list).unwrap(), best, 0.05);
        for list in ["baseline=true", "baseline=false,max_grad_norm=0"] {
            let training = training.alpha(0.003);
            assert_near(train(reinforce::build, DETOUR, training, list).unwrap(), best, 0.1);
        }
    }
}

#[test]
fn reinforce_follows_the_books_update() {
    // Either action earns 3, so that the one taken gains α G (1 − π), and the other loses as much.
    let training = Training::new(1).alpha(0.1);
    let mut settings = settings("hidden=[],optimizer=sgd,baseline=false,max_grad_norm=0");
    let script = Script(&[[Some((3.0, END)); 2]], 0);
    let trained = training.run(&script, |task| reinforce::build(&mut settings, task)).unwrap();
    let mut pi = [0.0; 2];
    trained.policy.rate(State::of(&Stepped::new(script), &mut [0]), &mut pi);
    assert_near([(pi[0] / pi[1]).ln().abs()], [2.0 * 0.1 * 3.0 * 0.5], 0.04);
}

#[test]
fn a_diverging_network_stops_with_the_key_to_change() {
    let training = Training::new(200).alpha(1.0);
    let unclipped = "optimizer=sgd,max_grad_norm=0,activation=tanh,reward_scale=100";
    let cases = [
        (train(dqn::build, DETOUR, training, &format!("{QUICK_DQN},{unclipped}")), "alpha"),
        (train(ppo::build, DETOUR, training, &format!("rollout_steps=8,{unclipped}")), "alpha"),
        (
            train(
                reinforce::build,
                DETOUR,
                training.alpha(0.0),
                &format!("baseline_alpha=1,{unclipped}"),
            ),
            "baseline_alpha",
        ),
    ];
    for (result, key) in cases {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Diverged);
        assert!(error.to_string().contains(&format!("`learner.{key}`")), "{error}");
    }
}

const GOES_ON: [bool; 2] = [false, false];
const TERMINATES: [bool; 2] = [true, false];
const IS_TRUNCATED: [bool; 2] = [false, true];

/// With γ = ½. Each transition is its reward, how it ends, and the observation that it leads to.
fn buffer(capacity: usize, transitions: &[(f64, [bool; 2], f32)]) -> Buffer {
    let env: &dyn AnyEnv = &Stepped::new(Script(DETOUR, 0));
    let task = Task::new(env, 0, Initial::constant(0.0), 1);
    let mut buffer = Buffer::new(&task, capacity, 1.0);
    for &(reward, [terminated, truncated], observation) in transitions {
        let mut next = View::of(&task);
        next.observation[0] = observation;
        let step = Transition { reward, gamma: 0.5, terminated, truncated };
        buffer.push(&View::of(&task), (0, 0.0), step, &next);
    }
    buffer
}

#[test]
fn gae_matches_a_worked_example_with_truncation_and_termination() {
    // Two environments take turns. V of a next observation is that number, and 99 must not count.
    let rollout = buffer(
        6,
        &[
            (1.0, GOES_ON, 4.0),
            (0.0, GOES_ON, 2.0),
            (2.0, IS_TRUNCATED, 8.0),
            (3.0, TERMINATES, 99.0),
            (1.0, GOES_ON, 6.0),
            (-1.0, TERMINATES, 99.0),
        ],
    );
    let values = [2.0, 3.0, 4.0, 2.0, 1.0, 5.0];
    let mut advantages = Vec::new();
    ppo::gae(&rollout, 2, 0.5, &values, |observation| observation[0], &mut advantages);
    // The TD errors are 1 + 2 − 2, 0 + 1 − 3, 2 + 4 − 4, 3 − 2, 1 + 3 − 1 and −1 − 5.
    assert_eq!(advantages, [1.0 + 2.0 / 4.0, -2.0 + 1.0 / 4.0, 2.0, 1.0, 3.0, -6.0]);
}

#[test]
fn n_step_returns_stop_at_an_episodes_end_and_at_the_newest_transition() {
    // The first has been overwritten.
    let replay = buffer(
        5,
        &[
            (9.0, GOES_ON, 0.0),
            (1.0, GOES_ON, 0.0),
            (2.0, IS_TRUNCATED, 0.0),
            (4.0, GOES_ON, 0.0),
            (8.0, TERMINATES, 0.0),
            (3.0, GOES_ON, 0.0),
        ],
    );
    let from = |first, n| {
        let steps = NStep::from(&replay, first, n);
        (steps.target, steps.gamma, steps.last)
    };
    assert_eq!(from(0, 1), (1.0, 0.5, 0));
    assert_eq!(from(0, 3), (2.0, 0.25, 1));
    assert_eq!(from(2, 3), (8.0, 0.0, 3));
    assert_eq!(from(4, 3), (3.0, 0.5, 4));
}

#[test]
fn the_clipped_objective_gains_nothing_beyond_the_clip_and_keeps_every_loss() {
    for (ratio, advantage, expected) in [
        (1.125, 2.0, (2.25, 2.25)),
        (1.5, 2.0, (2.5, 0.0)),
        (0.5, 2.0, (1.0, 1.0)),
        (0.5, -2.0, (-1.5, 0.0)),
        (1.5, -2.0, (-3.0, -3.0)),
    ] {
        assert_eq!(ppo::clipped_objective(ratio, advantage, 0.25), expected);
    }
}

#[test]
fn the_policy_gradient_matches_finite_differences_under_a_mask() {
    let logits = [0.3, 5.0, -1.0, 0.8];
    let loss = |z: [f64; 4]| {
        let log_total = [z[0], z[2], z[3]].map(f64::exp).iter().sum::<f64>().ln();
        let log_p = [z[0], z[2], z[3]].map(|z| z - log_total);
        let entropy: f64 = log_p.iter().map(|log_p| -log_p.exp() * log_p).sum();
        -1.5 * log_p[1] - 0.4 * entropy
    };
    let expected = [0, 1, 2, 3].map(|action| {
        let [mut above, mut below] = [logits; 2];
        above[action] += 1e-6;
        below[action] -= 1e-6;
        (loss(above) - loss(below)) / 2e-6
    });
    let mut pi = Softmax::new(4);
    pi.set(&logits.map(|z| z as f32), &[0.0, f32::NEG_INFINITY, 0.0, 0.0]);
    let mut gradient = [0.0; 4];
    pi.write_gradient(2, 1.5, 0.4, &mut gradient);
    assert_near(gradient.map(f64::from), expected, 1e-6);
}

#[test]
fn the_kl_estimates_mean_is_the_divergence() {
    let (old, new) = ([0.25f32, 0.75], [0.5f32, 0.5]);
    let share = |a: usize| old[a] * kl_estimate((new[a] / old[a]).ln(), new[a] / old[a]);
    assert_near([f64::from(share(0) + share(1))], [0.25 * 0.5f64.ln() + 0.75 * 1.5f64.ln()], 1e-6);
}
