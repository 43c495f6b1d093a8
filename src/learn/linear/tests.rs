//! Tiles against their geometry, and the learners against the tabular ones and the forward view.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rand::{RngExt, SeedableRng};

use super::layout;
use super::tiles::TileCoder;
use crate::base::error::{ErrorKind, Result};
use crate::base::seed::Rng;
use crate::base::settings::Settings;
use crate::env::any::AnyEnv;
use crate::env::finite::gambler;
use crate::env::observed::Space;
use crate::env::rules::Action;
use crate::env::simulator::{Env, Simulator, Status, Step};
use crate::env::stepped::Stepped;
use crate::learn::aids::Aids;
use crate::learn::cutoff::Cutoff;
use crate::learn::episode::{Episode, Rates};
use crate::learn::learner::AnyLearner;
use crate::learn::schedule::Counts;
use crate::policy::agent::Random;
use crate::policy::atlas::TableState;
use crate::policy::explore::Exploration;
use crate::policy::initial::Initial;
use crate::policy::task::Task;
use crate::registry::built_in_learners;

const GAMMA: f64 = 0.9;

fn keys(list: &str) -> Settings {
    Settings::defaults(&list.replace("; ", "\n")).unwrap()
}

fn coder(space: &Space, list: &str) -> TileCoder {
    TileCoder::new(&layout::read(&mut keys(list), space).unwrap())
}

fn tiles(coder: &TileCoder, point: &[f64]) -> Vec<usize> {
    coder.tiles(&mut point.to_vec()).collect()
}

fn shared(coder: &TileCoder, a: &[f64], b: &[f64]) -> usize {
    tiles(coder, a).into_iter().zip(tiles(coder, b)).filter(|(a, b)| a == b).count()
}

#[test]
fn tilings_are_offset_by_one_and_three_units() {
    let coder = coder(&Space::real(vec![[0.0, 2.0], [10.0, 30.0]]), "tilings = 4; tiles = 2");
    // In tiles the point is at (0.6, 0.3), and the offsets are (0, 0), (¼, ¾), (½, ½) and (¾, ¼).
    assert_eq!(tiles(&coder, &[0.6, 13.0]), [0, 9 + 1, 18 + 3, 27 + 3]);
    assert_eq!(tiles(&coder, &[2.0, 30.0]), [4, 17, 26, 35]);
    assert_eq!(tiles(&coder, &[1e300, -7.0]), tiles(&coder, &[2.0, 10.0]));
    assert_eq!(coder.tile_count, 36);
}

#[test]
fn states_share_tiles_in_proportion_to_their_nearness_along_each_feature() {
    let coder = coder(&Space::real(vec![[0.0, 8.0]; 3]), "tilings = 16");
    let mut rng = Rng::seed_from_u64(1);
    for _ in 0..300 {
        let point = [(); 3].map(|()| rng.random_range(0.0..6.0));
        let sixteenths = rng.random_range(0..=16);
        let mut other = point;
        other[rng.random_range(0..3)] += sixteenths as f64 / 16.0;
        assert_eq!(shared(&coder, &point, &other), 16 - sixteenths);
    }
}

#[test]
fn aggregation_puts_as_many_whole_numbers_in_each_group() {
    let coder = coder(&Space::row(vec![1001]), "tilings = 1; tiles = 10; bounds = [[1, 1000]]");
    for state in 1..=1000 {
        assert_eq!(tiles(&coder, &[state as f64]), [(state - 1) / 100]);
    }
}

#[test]
fn by_default_few_features_are_tiled_together_and_many_in_pairs_or_alone() {
    for (space, tilings, tile_count) in [
        (Space::row(vec![31, 10, 1]), 1, 32 * 11 * 2),
        (Space::grid(4, 4, 17), 120, 120 * 18 * 18),
        (Space::row(vec![1; 100]), 100, 200),
        (Space::real(vec![[-1.0, 1.0]; 4]), 8, 8 * 9 * 9 * 9 * 9),
        (Space::real(vec![[-1.0, 1.0]; 6]), 15 * 8, 15 * 8 * 9 * 9),
    ] {
        let coder = coder(&space, "");
        assert_eq!([coder.tiling_count(), coder.tile_count], [tilings, tile_count]);
    }
    // Of the 10 triples of 5 features, 4 leave out the last.
    let triples = coder(&Space::row(vec![2; 5]), "groups = 3");
    assert_eq!(shared(&triples, &[0.0; 5], &[0.0, 0.0, 0.0, 0.0, 1.0]), 4);
}

/// Goes through its steps whatever is done. Each is a state, its one legal action and the reward for that.
#[derive(Clone)]
struct Script {
    steps: Vec<([f64; 2], Action, f64)>,
    time: usize,
}

impl Env for Script {
    type State = [f64; 2];

    fn reset(&mut self, _: u64) -> &[f64; 2] {
        self.time = 0;
        self.state()
    }
    fn step(&mut self, action: Action) -> Result<Step> {
        let (_, legal, reward) = self.steps[self.time];
        assert_eq!(action, legal);
        if self.time + 1 == self.steps.len() {
            return Ok(Step::new(reward, Status::Terminated));
        }
        self.time += 1;
        Ok(Step::new(reward, Status::Running))
    }
    fn state(&self) -> &[f64; 2] {
        &self.steps[self.time].0
    }
    fn action_count(&self) -> usize {
        2
    }
    fn legal_actions(&self) -> impl Iterator<Item = Action> {
        [self.steps[self.time].1].into_iter()
    }
}

fn script(steps: &[([f64; 2], Action, f64)]) -> Stepped<Script> {
    Stepped::new(Script { steps: steps.to_vec(), time: 0 })
}

fn train(
    kind: &str,
    list: &str,
    env: &mut dyn AnyEnv,
    episodes: u64,
    alpha: f64,
) -> Result<Box<dyn AnyLearner>> {
    let entry = built_in_learners().into_iter().find(|entry| entry.name == kind).unwrap();
    let task = Task::new(env, 1, Initial::constant(0.5), 1);
    let mut learner = entry.build.unwrap()(&mut keys(list), &task)?;
    let mut aids = Aids { target: Some(Arc::new(Random)), ..Aids::default() };
    let mut key = env.blank_key();
    let never = AtomicBool::new(false);
    for episodes in 0..episodes {
        let exploration = Exploration::EpsilonGreedy(0.3);
        let rates = Rates { alpha, gamma: GAMMA, exploration, done: Counts { episodes, steps: 0 } };
        let mut episode = Episode::begin(env, &mut key, 1, rates, Cutoff::new(&never, None));
        episode.lend(&mut aids);
        let learned = learner.learn_episode(&mut episode);
        episode.end(learned)?;
    }
    Ok(learner)
}

fn weights(learner: &dyn AnyLearner) -> Vec<f64> {
    learner.save_policy().unwrap().get("weights").unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let is_close = |(a, b): (&f64, &f64)| a == b || (a - b).abs() <= tolerance;
    assert!(found.iter().zip(expected).all(is_close), "{found:?}, not {expected:?}");
}

/// The gambler has illegal actions and comes back to states, and many of its episodes are truncated here.
#[test]
fn with_a_tile_for_each_state_they_learn_what_the_tabular_learners_do() {
    let simulator = Simulator::new(gambler::from_settings(&mut keys("goal = 12")).unwrap());
    let env: &mut dyn AnyEnv = &mut Stepped::new(simulator.clone()).with_step_limit(5);
    let mut pairs =
        vec![("linear-prediction", "n = inf", "monte-carlo-prediction", "visits = 'every'")];
    for list in [
        "n = 1",
        "n = 3",
        "lambda = 0.8",
        "lambda = 0.8; trace = 'accumulating'",
        "lambda = 0.8; trace = 'replacing'",
    ] {
        pairs.push(("linear-sarsa", list, "sarsa", list));
        pairs.push(("linear-prediction", list, "td-prediction", list));
    }
    for (linear, list, tabular, tabular_list) in pairs {
        let linear = train(linear, &format!("{list}; bounds = [[0, 12]]"), env, 300, 0.2).unwrap();
        let tabular = train(tabular, tabular_list, env, 300, 0.2).unwrap();
        let [found, expected] = [linear, tabular].map(|learner| {
            let policy = learner.policy().unwrap();
            let mut values = Vec::new();
            for capital in 1..12 {
                let placed = simulator.branch(capital, 0, 0);
                let mut is_legal = vec![false; placed.action_count()];
                placed.legal_actions().for_each(|action| is_legal[action] = true);
                let mut ratings = vec![0.0; is_legal.len()];
                let features = vec![capital as f64];
                let placed = TableState { key: vec![capital as u64], is_legal, features };
                let state = placed.state();
                policy.rate_legal(state, &mut ratings).unwrap();
                values.extend(policy.state_value(state).map_or(ratings, |value| vec![value]));
            }
            values
        });
        assert!(expected.iter().filter(|value| value.is_finite() && **value != 0.5).count() > 8);
        assert_close(&found, &expected, 1e-12);
    }
}

/// Two tilings of [0, 2]. The states 0.2 and 0.7 share tile 0, and have tiles 3 and 4 to themselves. Every
/// weight begins at 0.25, and each tiling's step size is 0.25.
#[test]
fn updates_match_worked_examples() {
    let layout = "tilings = 2; tiles = 2; bounds = [[0, 2], [0, 0]]; groups = [[0]]";
    let steps = [([0.2, 0.0], 1, 1.0), ([0.7, 0.0], 1, 2.0)];
    for (list, expected) in [
        // δ = 1 + 0.45 − 0.5 = 0.95, and then 2 − 0.7375 = 1.2625.
        ("n = 1", [0.803125, 0.4875, 0.565625]),
        // G = 2.8 with an error of 2.3, and then 2 − 1.075 = 0.925.
        ("n = 2", [1.05625, 0.825, 0.48125]),
        ("n = inf", [1.05625, 0.825, 0.48125]),
        // The TD errors of n = 1. At the second, the traces are 1 or 1.45, 0.45 and 1.
        ("lambda = 0.5; trace = 'replacing'", [0.803125, 0.62953125, 0.565625]),
        ("lambda = 0.5; trace = 'accumulating'", [0.94515625, 0.62953125, 0.565625]),
    ] {
        for (kind, actions) in [("linear-prediction", 1), ("linear-sarsa", 2)] {
            let learner = train(kind, &format!("{layout}; {list}"), &mut script(&steps), 1, 0.5);
            let mut all = vec![0.25; 6 * actions];
            for (tile, weight) in [0, 3, 4].into_iter().zip(expected) {
                all[(tile + 1) * actions - 1] = weight;
            }
            assert_close(&weights(&*learner.unwrap()), &all, 1e-12);
        }
    }
}

/// Sutton and Barto, section 12.4: at each horizon h, all updates are made again from the episode's first
/// weights, toward λ-returns truncated at h. `xs` has one more than `rewards` if the episode is truncated.
fn online_lambda_return(
    first: Vec<f64>,
    xs: &[Vec<usize>],
    rewards: &[f64],
    alpha: f64,
    lambda: f64,
) -> Vec<f64> {
    let value = |w: &[f64], t: usize| xs.get(t).map_or(0.0, |x| x.iter().map(|&i| w[i]).sum());
    let mut by_horizon = vec![first];
    for h in 1..=rewards.len() {
        let mut w = by_horizon[0].clone();
        for t in 0..h {
            let mut target = 0.0;
            let mut rewarded = 0.0;
            for n in 1..=h - t {
                rewarded += GAMMA.powi(n as i32 - 1) * rewards[t + n - 1];
                let g = rewarded + GAMMA.powi(n as i32) * value(&by_horizon[t + n - 1], t + n);
                let share = if t + n < h { 1.0 - lambda } else { 1.0 };
                target += share * lambda.powi(n as i32 - 1) * g;
            }
            let error = target - value(&w, t);
            for &i in &xs[t] {
                w[i] += alpha * error;
            }
        }
        by_horizon.push(w);
    }
    by_horizon.pop().unwrap()
}

#[test]
fn true_online_equals_the_online_lambda_return_algorithm() {
    let layout = "tilings = 4; tiles = 2; bounds = [[0, 1.5], [0, 1.5]]";
    let coder = coder(&Space::real(vec![[0.0, 1.5]; 2]), layout);
    let mut rng = Rng::seed_from_u64(2);
    let mut draw = |_| (rng.random(), rng.random_range(0..2), rng.random_range(-1.0..1.0));
    let steps: Vec<([f64; 2], Action, f64)> = (0..40).map(&mut draw).collect();
    // At λ = 0.3 traces grow faint, and are dropped.
    for (lambda, length, tolerance) in [(0.9, 40, 1e-12), (1.0, 25, 1e-12), (0.3, 40, 1e-5)] {
        for (kind, actions) in [("linear-prediction", 1), ("linear-sarsa", 2)] {
            let x = |(state, action, _): &([f64; 2], Action, f64)| {
                tiles(&coder, state).iter().map(|tile| tile * actions + action % actions).collect()
            };
            let xs: Vec<Vec<usize>> = steps.iter().map(x).collect();
            let rewards: Vec<f64> = steps[..length].iter().map(|step| step.2).collect();
            let mut expected = vec![0.5 / 4.0; coder.tile_count * actions];
            for _ in 0..3 {
                expected = online_lambda_return(expected, &xs, &rewards, 0.6 / 4.0, lambda);
            }
            let list = format!("{layout}; lambda = {lambda}; trace = 'true-online'");
            let mut env = script(&steps).with_step_limit(length as u64);
            let learner = train(kind, &list, &mut env, 3, 0.6).unwrap();
            assert_close(&weights(&*learner), &expected, tolerance);
        }
    }
}

#[test]
fn divergence_and_want_of_memory_stop_with_the_key_to_change() {
    let mut env = script(&[0.2, 0.2, 1.2].map(|at| ([at; 2], 0, 1.0)).repeat(7000));
    for (list, kind, key) in [
        ("lambda = 1; trace = 'accumulating'", ErrorKind::Diverged, "learner.alpha"),
        ("n = inf", ErrorKind::MemoryLimit, "learner.n"),
        ("tiles = 100", ErrorKind::Input, "learner.max_memory_mb"),
        ("tiles = 2e9; tilings = 1000", ErrorKind::Input, "learner.tiles"),
    ] {
        let list = format!("bounds = [[0, 1.5], [0, 1.5]]; {list}");
        let error = train("linear-sarsa", &list, &mut env, 1, 2.0).err().expect(&list);
        assert!(error.kind() == kind && error.to_string().contains(key), "{list}: {error}");
    }
}

#[test]
fn a_layout_that_cannot_be_is_refused() {
    let space = Space::real(vec![[0.0, 1.0]; 40]);
    let unbounded = Space::real(vec![[-2.5, 2.5], [0.0, f64::INFINITY]]);
    for (space, list, words) in [
        (&unbounded, "", "[[-2.5, 2.5], [LOW, HIGH]]"),
        (&unbounded, "bounds = [[0, 1]]", "of which there are 2"),
        (&unbounded, "bounds = [0, 1]", "of which there are 2"),
        (&unbounded, "bounds = [[0, 1], [0, 1, 2]]", "of which there are 2"),
        (&unbounded, "bounds = [[0, 1], [1, 0]]", "low before high, for feature 1"),
        (&unbounded, "bounds = [[0, nan], [0, 1]]", "finite"),
        (&space, "tiles = 0", "from 1"),
        (&space, "tiles = [3, 3]", "of which there are 40"),
        (&space, "groups = []", "is empty"),
        (&space, "groups = [[0, 40]]", "names feature 40"),
        (&space, "groups = [[1, 1]]", "twice"),
        (&space, "groups = 41", "from 1 to 40"),
        (&space, "groups = 20", "tilings"),
        (&space, "groups = 3; tilings = 100", "tilings"),
    ] {
        let error = layout::read(&mut keys(list), space).err().expect(list).to_string();
        assert!(error.contains(words), "{list}: {error}");
    }
}
