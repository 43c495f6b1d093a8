//! Notes on what a config gives that can have no effect on its run.

use toml::{Table, Value};

use crate::base::settings::Settings;

/// A key as the user gave it, and as it was resolved.
struct Section<'a> {
    name: &'static str,
    given: Settings,
    resolved: &'a Table,
}

impl Section<'_> {
    fn number(&self, key: &str) -> Option<f64> {
        self.resolved.get(key).and_then(number)
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// `given` is the config without any default, and `resolved` what the run's config.toml will hold.
pub(super) fn notes(given: &Settings, resolved: &Table) -> Vec<String> {
    let empty = Table::new();
    let [learner, exploration, train, eval] =
        ["learner", "exploration", "train", "eval"].map(|name| Section {
            name,
            given: given.table(name).unwrap_or_default(),
            resolved: resolved.get(name).and_then(Value::as_table).unwrap_or(&empty),
        });
    let mut notes = Vec::new();
    let mut unused = |section: &Section<'_>, keys: &[&str], why: &str| {
        for key in keys.iter().filter(|key| section.given.layer(key).is_some()) {
            notes.push(format!("`{}.{key}` has no effect {why}", section.name));
        }
    };
    if learner.number("lambda") == Some(0.0) {
        unused(&learner, &["trace"], "while `learner.lambda` is 0");
    }
    if learner.number("planning_steps") == Some(0.0) {
        unused(&learner, &["threshold"], "while `learner.planning_steps` is 0");
    }
    if learner.resolved.get("stages").and_then(Value::as_array).is_some_and(Vec::is_empty) {
        unused(&learner, &["promote"], "without `learner.stages`");
    }
    let phases = learner.resolved.get("phases").and_then(Value::as_array).into_iter().flatten();
    let phases: Vec<&Table> = phases.filter_map(Value::as_table).collect();
    let has_coherence = |table: &Table| table.get("coherence") == Some(&Value::Boolean(true));
    if learner.resolved.contains_key("coherence")
        && !has_coherence(learner.resolved)
        && !phases.iter().copied().any(has_coherence)
    {
        unused(&learner, &["normalize"], "without `learner.coherence`");
    }
    // The count of the budget that is in the unit of `table`, if a run cannot outlast it.
    let budget_for = |table: &Table| {
        let unit = table.get("per").and_then(Value::as_str).unwrap_or("episode");
        train.number(&format!("{unit}s"))
    };
    if eval.number("episodes") == Some(0.0) {
        unused(&eval, &["every", "per", "vs", "until"], "while `eval.episodes` is 0");
    } else if budget_for(eval.resolved).is_some_and(|budget| eval.number("every") > Some(budget)) {
        unused(&eval, &["every"], "beyond the budget: the run is evaluated only at its end");
    }

    for (index, phase) in phases.into_iter().enumerate() {
        if let Some((from, budget)) = phase.get("from").and_then(number).zip(budget_for(phase))
            && from >= budget
        {
            notes.push(format!(
                "phase {} of `learner.phases` has no effect: it begins at {from}, and the budget is {budget}",
                index + 1
            ));
        }
    }
    for (section, key) in [
        (&learner, "alpha"),
        (&exploration, "epsilon"),
        (&exploration, "temperature"),
        (&exploration, "c"),
    ] {
        let (Ok(schedule), Some(value)) = (section.given.table(key), section.resolved.get(key))
        else {
            continue;
        };
        let name = format!("{}.{key}", section.name);
        let Some(value) = value.as_table() else {
            for key in
                ["end", "over", "factor", "per"].iter().filter(|key| schedule.layer(key).is_some())
            {
                notes.push(format!("`{name}.{key}` has no effect while `decay` is constant"));
            }
            continue;
        };
        if let Some((over, budget)) = value.get("over").and_then(number).zip(budget_for(value))
            && schedule.layer("over").is_some()
            && over > budget.max(2.0)
        {
            notes.push(format!(
                "`{name}` never reaches its `end`: it takes {over}, and the budget is {budget}"
            ));
        }
    }
    notes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::lab::Lab;
    use crate::lab::config::Config;
    use crate::lab::keys::FIXED_SECTIONS;

    const CONFIGS: &[&str] = &[
        "env.kind = 'cliff'\nlearner.kind = 'sarsa'",
        "env.kind = 'cliff'\nlearner.kind = 'double-q'\nlearner.alpha = 0.2\ntrain.steps = 50",
        "env.kind = 'ice'\nlearner.kind = 'prioritized-sweeping'\nexploration.temperature = 2",
        "env.kind = 'table'\nlearner.kind = 'q-learning'\neval.episodes = 0\nlearner.init = 1",
        "env.kind = 'tictactoe'\nlearner.kind = 'q-learning'\nexploration.epsilon = 0.2",
        "env.kind = 'tictactoe'\nlearner.kind = 'td-ntuple'",
        "env.kind = '2048'\nenv.size = '2x2'\nlearner.kind = 'td-ntuple'",
    ];
    /// A value that is in force already is not tried.
    const VALUES: &str = "7 0.37 [8] [[3,4]] ['greedy'] 'greedy' 'curves' 'softmax' 'accumulating' \
        {low=2,high=3} {start=0.9,end=0.7} [{from=0.5,alpha=0.37}] \
        true false 'step' 'steps' 'constant' 'linear' 'exponential'";

    /// Every key but those of `[env]` and `[sweep]`, which are tested where they are read.
    fn keys() -> Vec<String> {
        let sections = FIXED_SECTIONS.into_iter().filter(|section| section.0 != "sweep");
        let mut keys = vec!["seed".to_owned()];
        for (section, own) in sections.chain(
            crate::registry::built_in_learners().into_iter().map(|kind| ("learner", kind.keys)),
        ) {
            keys.extend(own.iter().map(|key| format!("{section}.{}", key.name)));
        }
        for table in
            ["learner.alpha", "exploration.epsilon", "exploration.temperature", "learner.init"]
        {
            for key in ["start", "end", "decay", "over", "factor", "per", "low", "high"] {
                keys.push(format!("{table}.{key}"));
            }
        }
        keys
    }

    fn resolve(config: crate::Result<Config>) -> Option<(Table, Vec<String>)> {
        let lab = Lab::new();
        let experiment = lab.experiment(&config.ok()?).ok()?;
        Some((experiment.resolved, experiment.notes))
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(150))]

        #[test]
        fn one_more_key_changes_a_config_or_is_noted_or_refused(
            config in select(CONFIGS),
            key in select(keys()),
            is_argument: bool,
        ) {
            let before = resolve(Config::parse(config)).unwrap();
            let whole = Value::Table(before.0.clone());
            let in_force = key.split('.').try_fold(&whole, |table, key| table.get(key));
            for value in VALUES.split(' ').filter(|value| value.parse().ok().as_ref() != in_force) {
                let after = resolve(if is_argument {
                    Config::parse(config).unwrap().set(&format!("{key}={value}"))
                } else {
                    Config::parse(&format!("{config}\n{key} = {value}"))
                });
                prop_assert_ne!(after.as_ref(), Some(&before), "{} = {}", key, value);
            }
        }
    }

    #[test]
    fn a_number_that_gives_way_to_a_schedule_is_noted() {
        let config = Config::parse(CONFIGS[1]).unwrap().set("learner.alpha.end=0.01");
        let notes = resolve(config).unwrap().1;
        assert!(notes[0].starts_with("`learner.alpha = 0.2` is not used"), "{notes:?}");
    }
}
