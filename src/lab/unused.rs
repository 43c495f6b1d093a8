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

    let phases = learner.resolved.get("phases").and_then(Value::as_array).into_iter().flatten();
    for (index, phase) in phases.filter_map(Value::as_table).enumerate() {
        if let Some((from, budget)) = phase.get("from").and_then(number).zip(budget_for(phase))
            && from >= budget
        {
            notes.push(format!(
                "phase {} of `learner.phases` has no effect: it begins at {from}, and the budget is {budget}",
                index + 1
            ));
        }
    }
    for (section, key) in
        [(&learner, "alpha"), (&exploration, "epsilon"), (&exploration, "temperature")]
    {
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
