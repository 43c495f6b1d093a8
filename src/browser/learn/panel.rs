//! What the side of the screen offers: the learners, the sliders and every other key.

use serde_json::{Value, json};

use crate::base::settings::Key;
use crate::lab::environment::Environment;
use crate::lab::experiment::Experiment;
use crate::lab::keys::{FIXED_SECTIONS, TOP_KEYS};
use crate::learn::schedule::Counts;

pub(super) fn environment(environment: &Environment<'_>) -> Value {
    json!({
        "kind": environment.entry.name,
        "config": environment.config(),
        // Curves can be compared for as long as this stays the same.
        "world": environment.policy_signature().to_string(),
        "learners": environment.learner_names(),
        "can_solve": environment.is_listable(),
        "is_game": environment.entry.is_game,
    })
}

pub(super) fn dial(key: &str, value: f64, is_scheduled: bool) -> Value {
    json!({ "key": key, "value": value, "is_scheduled": is_scheduled })
}

/// The rates as they are after `done`, the discount factor and the rewards.
pub(super) fn dials(experiment: &Experiment<'_>, done: Counts) -> Vec<Value> {
    let mut dials = Vec::new();
    for (name, value) in experiment.scheduled(done) {
        let table = if name == "alpha" { "learner" } else { "exploration" };
        let given = experiment.resolved.get(table).and_then(|table| table.get(name));
        let mut dial =
            dial(&format!("{table}.{name}"), value, given.is_some_and(toml::Value::is_table));
        dial["is_of_table"] = experiment.learner.has_table.into();
        dials.push(dial);
    }
    if experiment.learner.takes("gamma") {
        dials.push(dial("learner.gamma", experiment.plan.gamma, false));
    }
    dials.extend(rewards(&experiment.environment));
    dials
}

pub(super) fn rewards(Environment { entry, resolved, .. }: &Environment<'_>) -> Vec<Value> {
    let usual = entry.usual_rewards(resolved);
    let reward = |key: Key| {
        let usual = usual.iter().find(|usual| usual.0 == key.name).map(|usual| usual.1);
        let given = resolved.get(key.name).and_then(toml::Value::as_float);
        let value = given.or(usual).filter(|_| key.name.ends_with("_reward"))?;
        Some(dial(&format!("env.{}", key.name), value, false))
    };
    entry.all_keys().into_iter().filter_map(reward).collect()
}

/// Each with its value, if it has one, as `--set` takes it.
pub(super) fn keys(table: &str, keys: &[Key], values: Option<&toml::Table>) -> Vec<Value> {
    let described = |key: &Key| {
        let value = values.and_then(|values| values.get(key.name));
        let value =
            value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        json!({ "table": table, "name": key.name, "about": key.about, "value": value })
    };
    keys.iter().filter(|key| key.name != "kind" && !key.about.is_empty()).map(described).collect()
}

pub(super) fn env_keys(environment: &Environment<'_>) -> Vec<Value> {
    keys("env", &environment.entry.all_keys(), Some(&environment.resolved))
}

pub(super) fn all_keys(experiment: &Experiment<'_>) -> Vec<Value> {
    let Experiment { resolved, learner, environment, .. } = experiment;
    let table = |name: &str| resolved.get(name).and_then(toml::Value::as_table);
    let mut all = keys("", TOP_KEYS, Some(resolved));
    all.extend(env_keys(environment));
    all.extend(keys("learner", &learner.all_keys(), table("learner")));
    for (name, known) in FIXED_SECTIONS {
        if !["learner", "plot"].contains(&name) && table(name).is_some() {
            all.extend(keys(name, known, table(name)));
        }
    }
    all
}
