//! What a link says is to be learned, and the config that it stands for.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::lab::Lab;
use crate::lab::config::Config;
use crate::lab::presets::{self, PRESETS};
use crate::learn::entry::{Family, LearnerEntry};

/// It has one of a preset, a config's text, an environment's spec and a run's folder.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::browser) struct Setup {
    #[serde(skip_serializing_if = "Option::is_none")]
    preset: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    config: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    env: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) run: Option<String>,
    /// As for `--set`. With `solve.method`, the problem is solved and not learned.
    pub(super) set: Vec<String>,
}

/// The `kind` in one table of a config.
fn kind_in(config: &Config, table: &str) -> Result<Option<String>> {
    config.section(table)?.text("kind")
}

/// Those of one run or one solution, by name.
fn usable_presets() -> impl Iterator<Item = (&'static str, Config)> {
    let loaded = PRESETS.iter().filter_map(|&(name, _)| Some((name, Config::load(name).ok()?)));
    loaded.filter(|(_, config)| config.settings.layer("sweep").is_none())
}

pub(super) fn presets() -> Result<Value> {
    let listed = |(name, config): (&str, Config)| {
        let (env, learner) = (kind_in(&config, "env")?, kind_in(&config, "learner")?);
        Ok(json!({ "name": name, "env": env, "learner": learner }))
    };
    usable_presets().map(listed).collect()
}

impl Setup {
    /// The config's text, before the changes.
    pub(super) fn text(&self, lab: &Lab) -> Result<String> {
        match (&self.preset, &self.config, &self.env, &self.run) {
            (Some(name), None, None, None) => match presets::find(name) {
                Some((_, text)) => Ok(text.to_owned()),
                None => Err(presets::unknown(name)),
            },
            (None, Some(text), None, None) => Ok(text.clone()),
            (None, None, Some(spec), None) => Ok(lab.environment(spec)?.config()),
            _ => Err(Error::input("a link must have one of `preset`, `config`, `env` and `run`")
                .fix("copy the whole link again")),
        }
    }

    pub(super) fn config(&self, lab: &Lab) -> Result<Config> {
        let config = match (&self.run, &self.preset) {
            (Some(run), _) => Config::load(run)?,
            (None, Some(preset)) => self.text(lab).and_then(|_| Config::load(preset))?,
            (None, None) => Config::parse(&self.text(lab)?)?,
        };
        self.set.iter().try_fold(config, |config, change| config.set(change))
    }

    pub(super) fn is_for_solver(&self, lab: &Lab) -> Result<bool> {
        let config = self.config(lab)?;
        let has = |table| config.settings.layer(table).is_some();
        Ok(has("solve") && !has("learner") || self.set.iter().any(|change| is_method(change)))
    }

    /// The same as the command line needs it: with a config for a spec, and with a learner. That is
    /// the one of the environment's preset, or else the first that can.
    pub(super) fn completed(&self, lab: &Lab) -> Result<Self> {
        let mut completed = self.clone();
        let config = self.config(lab)?;
        if self.env.is_some() {
            completed = Self { config: Some(self.text(lab)?), env: None, ..completed };
        }
        if kind_in(&config, "learner")?.is_some() || self.is_for_solver(lab)? {
            return Ok(completed);
        }
        let environment = lab.environment_of(&config)?;
        let able = environment.learner_names();
        let learner_of = |(_, preset): (&str, Config)| {
            let is_alike = kind_in(&preset, "env").ok()?? == environment.entry.name;
            kind_in(&preset, "learner").ok()?.filter(|kind| is_alike && able.contains(&&**kind))
        };
        let (namesake, others): (Vec<_>, Vec<_>) =
            usable_presets().partition(|(name, _)| *name == environment.entry.name);
        let usual = namesake.into_iter().chain(others).find_map(learner_of);
        let kind = usual.as_deref().or(able.first().copied());
        completed.set.extend(kind.map(|kind| format!("learner.kind={kind}")));
        Ok(completed)
    }

    /// Settings carry over between learners of a Q-table, so that they can be compared, and to a solver.
    /// Any other learner gets its preset for this very environment, or else its defaults.
    pub(super) fn with_learner(&self, lab: &Lab, learner: &str) -> Result<Self> {
        let config = self.config(lab)?;
        let is_for_solver = self.is_for_solver(lab)?;
        let mut kept = self.clone();
        kept.set.retain(|change| !is_method(change) && !change.starts_with("solve.policy="));
        let Some(entry) = lab.registry.learner(learner) else {
            return kept.with_solver(lab, learner);
        };
        let old = kind_in(&config, "learner")?.and_then(|kind| lab.registry.learner(&kind));
        let controls = |entry: &LearnerEntry| entry.family == Family::Tabular && !entry.predicts();
        let change = format!("learner.kind={}", entry.name);
        if old.is_some_and(|old| {
            controls(old) && controls(entry) || is_for_solver && old.name == entry.name
        }) {
            let is_shared =
                |key: &str| key != "kind" && entry.all_keys().iter().any(|own| own.name == key);
            kept.set.retain(|change| {
                let key =
                    change.strip_prefix("learner.").and_then(|rest| rest.split(['=', '.']).next());
                key.is_none_or(is_shared)
            });
            kept.set.push(change.clone());
            if !kept.is_for_solver(lab)? && lab.experiment(&kept.config(lab)?).is_ok() {
                return Ok(kept);
            }
        }
        let environment = lab.environment_of(&config)?;
        let fits = |(_, preset): &(&str, Config)| {
            kind_in(preset, "learner").is_ok_and(|kind| kind.as_deref() == Some(entry.name))
                && lab.environment_of(preset).is_ok_and(|own| own.same_as(&environment))
        };
        Ok(match usable_presets().find(fits) {
            Some((name, _)) => Self { preset: Some(name.to_owned()), ..Self::default() },
            None => {
                Self { config: Some(environment.config()), set: vec![change], ..Self::default() }
            }
        })
    }

    /// Policy evaluation is of the random policy.
    fn with_solver(mut self, lab: &Lab, solver: &str) -> Result<Self> {
        let config = self.config(lab)?;
        let mut solve = config.section("solve")?;
        // No change can take a key away.
        if solve.layer("policy").is_some() {
            let gamma = solve.layer("gamma").map(|_| solve.number("gamma", 1.0, 0.0..=1.0));
            let set =
                gamma.transpose()?.iter().map(|gamma| format!("solve.gamma={gamma}")).collect();
            self = Self {
                config: Some(lab.environment_of(&config)?.config()),
                set,
                ..Self::default()
            };
        }
        if solver == "policy-evaluation" {
            self.set
                .extend(["solve.method=value-iteration", "solve.policy=random"].map(str::to_owned));
        } else {
            self.set.push(format!("solve.method={solver}"));
        }
        Ok(self)
    }
}

fn is_method(change: &str) -> bool {
    change.starts_with("solve.method=")
}
