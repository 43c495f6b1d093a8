//! The checks that every environment passes, whatever its rules.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::capability::{Cells, Keyed, Listable};
use super::rules::{Move, Rules};
use super::simulator::{Env, Simulator, Status};
use crate::base::seed::Rng;

const STEP_LIMIT: u64 = 200;

/// Checks the rules, the keys and the listed outcomes.
pub(crate) fn check<R: Keyed + Listable<State: Debug>>(rules: R) -> Arc<R> {
    let rules = Arc::new(rules);
    episodes_follow_their_seed(&rules);
    bad_steps_are_errors(&rules);
    let states = visited(&rules);
    keys_tell_states_apart(&*rules, &states);
    moves_and_pictures_are_consistent(&*rules, &states);
    chance_is_as_listed(&*rules, &states);
    rules
}

pub(crate) fn check_cells<R: Cells>(rules: &Arc<R>) {
    let ranges = rules.cell_ranges();
    for after in afterstates(&**rules, &visited(rules)) {
        let mut cells = vec![255; ranges.len()];
        rules.read_cells(&after, &mut cells);
        assert!(cells.iter().zip(&ranges).all(|(&cell, &range)| usize::from(cell) < range));
    }
    let identity: Vec<usize> = (0..ranges.len()).collect();
    let symmetries: HashSet<Vec<usize>> = rules.symmetries().into_iter().collect();
    assert!(symmetries.contains(&identity) && symmetries.len() == rules.symmetries().len());
    for (a, b) in symmetries.iter().flat_map(|a| symmetries.iter().map(move |b| (a, b))) {
        assert!(symmetries.contains(&a.iter().map(|&cell| b[cell]).collect::<Vec<_>>()));
    }
    for (name, tuples) in rules.named_tuples() {
        assert!(!tuples.is_empty(), "{name}");
        assert!(tuples.iter().flatten().all(|&cell| cell < ranges.len()), "{name}");
    }
}

/// The first steps of a seeded episode as text, for a snapshot that pins what a seed means.
pub(crate) fn playthrough<R: Rules>(rules: R, steps: u64) -> String {
    let mut env = Simulator::new(rules).with_step_limit(steps);
    let mut rng = Rng::seed_from_u64(5);
    env.reset(2);
    let mut text = env.render().to_string();
    while env.status() == Status::Running {
        let action = random_action(&env, &mut rng);
        let step = env.step(action).unwrap();
        let name = env.rules().action_name(action);
        text += &format!("\n{name}: reward {}, {:?}\n{}", step.reward, step.status, env.render());
    }
    text
}

pub(crate) fn random_action(env: &impl Env, rng: &mut Rng) -> usize {
    let legal: Vec<usize> = env.legal_actions().collect();
    legal[rng.random_range(0..legal.len())]
}

/// The states of a random episode in which it was still running.
fn episode<R: Rules>(env: &mut Simulator<R>, seed: u64) -> Vec<R::State> {
    let (mut rng, mut states, mut total) = (Rng::seed_from_u64(!seed), Vec::new(), 0.0);
    env.reset(seed);
    while env.status() == Status::Running {
        states.push(env.state().clone());
        total += env.step(random_action(env, &mut rng)).unwrap().reward;
    }
    assert_eq!((total, states.len() as u64), (env.total_reward(), env.steps()));
    assert!(env.steps() <= STEP_LIMIT && total.is_finite());
    assert!(env.status() == Status::Terminated || env.steps() == STEP_LIMIT);
    states
}

fn simulator<R: Rules>(rules: &Arc<R>) -> Simulator<R> {
    Simulator::new(Arc::clone(rules)).with_step_limit(STEP_LIMIT)
}

fn visited<R: Rules>(rules: &Arc<R>) -> Vec<R::State> {
    (0..30).flat_map(|seed| episode(&mut simulator(rules), seed)).collect()
}

fn afterstates<R: Rules>(rules: &R, states: &[R::State]) -> Vec<R::After> {
    let mut afters = Vec::new();
    for state in states {
        rules.each_move(state, |_, made| {
            if let Move::Continue(_, after) = made {
                afters.push(after);
            }
        });
    }
    afters
}

fn episodes_follow_their_seed<R: Listable<State: Debug>>(rules: &Arc<R>) {
    let mut used = simulator(rules);
    for seed in 0..10 {
        assert_eq!(episode(&mut used, seed), episode(&mut simulator(rules), seed));
    }
}

fn bad_steps_are_errors<R: Rules>(rules: &Arc<R>) {
    let mut env = simulator(rules);
    assert!(env.step(rules.action_count()).is_err() && env.step(usize::MAX).is_err());
    assert_eq!(env.steps(), 0);
    episode(&mut env, 0);
    assert_eq!(env.legal_actions().count(), 0);
    assert!(env.step(0).unwrap_err().to_string().contains("reset"));
}

fn keys_tell_states_apart<R: Keyed + Listable<State: Debug>>(rules: &R, states: &[R::State]) {
    let (mut by_key, mut by_state) = (HashMap::new(), HashMap::new());
    for state in states {
        let key = rules.key(state);
        assert_eq!(*by_key.entry(key).or_insert(state), state);
        assert!(*by_state.entry(state).or_insert(key) == key);
        if let Some(bound) = rules.key_bound() {
            assert!(key.as_ref()[0] < bound && key.as_ref()[1..].iter().all(|&word| word == 0));
        }
    }
    assert!(by_key.len() as f64 <= rules.state_estimate());
}

fn moves_and_pictures_are_consistent<R: Listable<State: Debug>>(rules: &R, states: &[R::State]) {
    let names: HashSet<String> = (0..rules.action_count()).map(|a| rules.action_name(a)).collect();
    assert_eq!(names.len(), rules.action_count());
    let mut pictures = HashMap::new();
    for state in states.iter().take(300) {
        let mut listed = Vec::new();
        rules.each_move(state, |action, made| listed.push((action, made.reward())));
        let acted =
            (0..rules.action_count()).filter_map(|a| Some((a, rules.act(state, a)?.reward())));
        assert_eq!(listed, acted.collect::<Vec<_>>());
        assert_eq!(
            *pictures.entry(rules.draw(state).to_string()).or_insert(state),
            state,
            "a pipe shows no colour"
        );
    }
}

fn chance_is_as_listed<R: Listable<State: Debug>>(rules: &R, states: &[R::State]) {
    let mut starts = Vec::new();
    rules.each_start(|probability, state| starts.push((probability, state)));
    assert_same_law(starts, |rng| rules.start(rng));
    let afters = afterstates(rules, states);
    for after in afters.iter().step_by(afters.len().div_ceil(12)) {
        let mut listed = Vec::new();
        rules.each_outcome(after, |probability, o| {
            listed.push((probability, (o.state, o.reward.to_bits(), o.ended)))
        });
        assert_same_law(listed, |rng| {
            let outcome = rules.chance(after, rng);
            (outcome.state, outcome.reward.to_bits(), outcome.ended)
        });
    }
}

fn assert_same_law<T: Eq + std::hash::Hash + Debug>(
    listed: Vec<(f64, T)>,
    draw: impl Fn(&mut Rng) -> T,
) {
    const DRAWS: f64 = 20_000.0;
    assert!((listed.iter().map(|entry| entry.0).sum::<f64>() - 1.0).abs() < 1e-9);
    let mut law: HashMap<T, (f64, f64)> = HashMap::new();
    for (probability, value) in listed {
        assert!(probability > 0.0);
        law.entry(value).or_default().0 += probability * DRAWS;
    }
    let mut rng = Rng::seed_from_u64(9);
    for _ in 0..DRAWS as usize {
        law.get_mut(&draw(&mut rng)).expect("every drawn outcome is listed").1 += 1.0;
    }
    for (value, (expected, seen)) in law {
        assert!(
            (seen - expected).abs() < 5.0 * expected.sqrt() + 3.0,
            "{value:?}: {seen}, not {expected}"
        );
    }
}
