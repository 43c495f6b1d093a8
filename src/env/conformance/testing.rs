//! What the built-in environments' tests add to the public checks.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::{SAMPLE, STEP_LIMIT, Visit, play, visits};
use crate::base::seed::Rng;
use crate::env::capability::{Keyed, Listable};
use crate::env::observed::Observed;
use crate::env::rules::Rules;
use crate::env::simulator::{Env, Simulator, Status};

/// Checks the rules, the keys, the observations and the listed outcomes, and that pictures tell states apart.
pub(crate) fn check<R: Keyed + Observed + Listable<State: Debug>>(rules: R) -> Arc<R> {
    super::rules(&rules).unwrap();
    super::keys(&rules).unwrap();
    super::observed::observations(&rules).unwrap();
    super::listed_outcomes(&rules).unwrap();

    let episodes = play(&rules).unwrap();
    let visits = visits(&episodes);
    let states: HashSet<_> = visits.iter().map(Visit::state).collect();
    assert!(states.len() as f64 <= rules.state_estimate());
    let mut pictures = HashMap::new();
    for state in episodes.iter().flat_map(|episode| &episode.states).take(SAMPLE) {
        let first = *pictures.entry(rules.draw(state).to_string()).or_insert(state);
        assert_eq!(first, state, "a pipe shows no colour");
    }

    // One simulator plays them all, as the checks' messages say that it would.
    let rules = Arc::new(rules);
    let mut env = Simulator::<R>::new(Arc::clone(&rules)).with_step_limit(STEP_LIMIT as u64);
    assert!(env.step(rules.action_count()).is_err() && env.step(usize::MAX).is_err());
    assert_eq!(env.steps(), 0);
    for episode in &episodes {
        env.reset(episode.seed);
        for (state, &action) in episode.states.iter().zip(&episode.actions) {
            assert_eq!(env.state(), state);
            env.step(action).unwrap();
        }
        assert_eq!(env.total_reward(), episode.rewards.iter().sum::<f64>());
        assert_eq!(env.steps(), episode.states.len() as u64);
        assert!(env.status() == Status::Terminated || env.steps() == STEP_LIMIT as u64);
        assert_eq!(env.legal_actions().count(), 0);
        assert!(env.step(0).unwrap_err().to_string().contains("reset"));
    }
    rules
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

fn random_action(env: &impl Env, rng: &mut Rng) -> usize {
    let legal: Vec<usize> = env.legal_actions().collect();
    legal[rng.random_range(0..legal.len())]
}
