//! The built-in environments: what each can do, and defaults with which it learns.

use super::any_problem::AnyProblem;
use super::book::{self, finite};
use super::entry::Entry;
use super::guide;
use super::problem::Problem;
use crate::env::finite::{Finite, cliff, gridworld, lake, table};
use crate::env::ice::{self, Ice, Seeker};
use crate::env::road::{self, Road};
use crate::env::twenty48::{self, Geometry, Twenty48};
use crate::eval::outside::Protocol;

pub(super) fn all() -> Vec<Entry> {
    let entries = [ice(), road(), twenty48(), frozen_lake(), cliff(), taxi(), table()];
    let guides = [
        guide::ICE,
        guide::ROAD,
        guide::TWENTY48,
        guide::LAKE,
        guide::CLIFF,
        guide::TAXI,
        guide::TABLE,
    ];
    entries
        .into_iter()
        .zip(guides)
        .map(|(entry, guide)| entry.guided(guide))
        .chain(book::all())
        .chain(super::control::all())
        .map(with_own_rewards)
        .chain(super::games::all())
        .collect()
}

/// Names the keys that change what a task pays, and not what the task is.
fn with_own_rewards(mut entry: Entry) -> Entry {
    match entry.name {
        "ice" => entry.own_rewards = |_| vec![("exit_reward", 1.0), ("penguin_reward", 0.0)],
        "road" => entry.own_rewards = |_| vec![("crash_reward", 0.0)],
        "grid" => {
            entry.own_rewards = |resolved| {
                let map = resolved.get("name").and_then(toml::Value::as_str).unwrap_or_default();
                vec![("step_reward", gridworld::usual_step_reward(map))]
            };
        }
        _ => {}
    }
    entry
}

fn ice() -> Entry {
    // Nothing here is random, so a value can be taken whole. Optimism drives the skater to
    // every untried move, which chance alone never does in a long maze.
    const DEFAULTS: &str = "
        learner = { alpha = 1.0, gamma = 0.99, init = 1.0 }
        exploration.epsilon = { start = 1.0, end = 0.0, over = 0.8 }
        train.episodes = 2000
        eval.episodes = 10";
    let entry = Entry::new(
        "ice",
        "slide over ice to the exit, perhaps by way of a penguin",
        ice::KEYS,
        |settings| {
            let rules = Ice::from_settings(settings)?;
            let problem = match rules.rewards_the_exit() {
                true => Problem::new(rules).shortest_route(),
                false => Problem::new(rules).listable(),
            };
            Ok(problem
                .tabular(DEFAULTS)
                .ntuple(DEFAULTS)
                .observed()
                .gridded()
                .heuristic(Seeker::new)
                .into())
        },
    );
    Entry {
        name_shown_as: "map",
        palette: Some(&ice::PALETTE),
        ..entry.policy_ignores(&["exit_reward", "penguin_reward"])
    }
}

fn road() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = { start = 0.2, end = 0.005, decay = 'exponential' }, gamma = 0.95, init = 20.0 }
        exploration.epsilon = { start = 0.05, end = 0.0, over = 0.5 }
        train.steps = 20e6";
    Entry::new(
        "road",
        "steer between roadworks that follow a Markov chain",
        road::KEYS,
        |settings| {
            let problem = Problem::new(Road::from_settings(settings)?);
            Ok(problem
                .tabular(DEFAULTS)
                .ntuple(DEFAULTS)
                .listable()
                .observed()
                .evaluation(Road::evaluate)
                .into())
        },
    )
    .policy_ignores(&["table", "crash_reward"])
}

fn twenty48() -> Entry {
    const TABULAR: &str = "
        learner = { alpha = { start = 0.2, end = 0.01, decay = 'exponential' }, gamma = 1.0 }
        exploration.epsilon = { start = 0.5, end = 0.0, over = 0.8 }
        train.episodes = 50000";
    const NTUPLE: &str = "
        learner = { alpha = 0.1, gamma = 1.0 }
        exploration.epsilon = 0.0
        train.episodes = 20000";
    // Few boards come up, so the random tiles alone do not explore: optimism has to.
    const SMALL_BOARD: &str = "
        learner = { alpha = { start = 0.5, end = 0.02, decay = 'exponential' }, gamma = 1.0, init = 500.0 }
        exploration.epsilon = 0.0
        train.episodes = 200000";
    fn problem<G: Geometry>(rules: Twenty48<G>) -> AnyProblem {
        let is_small = rules.size().0 * rules.size().1 <= 6;
        let [tabular, ntuple] = if is_small { [SMALL_BOARD; 2] } else { [TABULAR, NTUPLE] };
        Problem::new(rules)
            .tabular(tabular)
            .ntuple(ntuple)
            .graded()
            .observed()
            .speaking(Protocol::Tournament)
            .evaluation(Twenty48::evaluate)
            .into()
    }
    Entry::new("2048", "slide and merge tiles", twenty48::KEYS, |settings| {
        let any_size = Twenty48::from_settings(settings)?;
        Ok(match (any_size.packed::<4>(), any_size.packed::<3>()) {
            (Some(usual), _) => problem(usual),
            (_, Some(small)) => problem(small),
            _ => problem(any_size),
        })
    })
    .policy_ignores(&["four"])
}

fn textbook(rules: Finite, defaults: &'static str) -> AnyProblem {
    finite(rules, defaults).evaluation(Finite::evaluate).into()
}

fn frozen_lake() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = { start = 0.2, end = 0.002, decay = 'exponential' }, gamma = 0.995, init = 1.0 }
        exploration.epsilon = { start = 0.2, end = 0.0, over = 0.9 }
        train.episodes = 200000
        eval.episodes = 1000";
    let about = "cross slippery ice between holes, as in Gymnasium";
    let entry = Entry::new("frozen-lake", about, lake::KEYS, |settings| {
        Ok(textbook(lake::from_settings(settings)?, DEFAULTS))
    });
    Entry { name_shown_as: "map", ..entry.policy_ignores(&["slippery"]) }
}

fn cliff() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = { start = 0.5, end = 0.05, decay = 'exponential' }, gamma = 1.0 }
        exploration.epsilon = 0.1
        train.episodes = 2000";
    Entry::new(
        "cliff",
        "walk along a cliff to the goal, as in Gymnasium",
        cliff::KEYS,
        |settings| Ok(textbook(cliff::from_settings(settings)?, DEFAULTS)),
    )
    .policy_ignores(&["slippery"])
}

fn taxi() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = 0.5, gamma = 0.99 }
        exploration.epsilon = { start = 0.2, end = 0.0, over = 0.5 }
        train.episodes = 30000
        eval.episodes = 1000";
    Entry::new("taxi", "fetch a passenger and drive them home, as in Gymnasium", &[], |_| {
        Ok(textbook(Finite::taxi(), DEFAULTS))
    })
}

fn table() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = { start = 0.5, end = 0.002, decay = 'exponential' }, gamma = 0.99 }
        exploration.epsilon = { start = 1.0, end = 0.05, over = 0.8 }
        train.episodes = 50000
        eval.episodes = 1000";
    let about = "any finite problem, from its transition table";
    let entry = Entry::new("table", about, table::KEYS, |settings| {
        Ok(finite(table::from_settings(settings)?, DEFAULTS).into())
    });
    Entry { name_shown_as: "file", ..entry.policy_ignores(&["start", "gamma"]) }
}
