//! What `solve` is asked: by its caller, by a config's `[solve]` table, and by the problem itself.

use std::path::{Path, PathBuf};

use super::config::Config;
use super::environment::Environment;
use super::{Lab, presets};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::names;
use crate::base::settings::{Key, Settings};

const KEYS: &[Key] = &[
    Key::new("gamma", "the discount factor; with one, there is no step limit"),
    Key::new("policy", "the agent to evaluate, or the first policy of policy iteration"),
    Key::new("method", "value-iteration (the default) or policy-iteration"),
    Key::new("sweeps", "after how many sweeps to show the values, such as [0, 1, 10, \"all\"]"),
    Key::new("in_place", "whether those sweeps use each new value at once; default false"),
    Key::new("values", "whether to give every state's value; default false"),
    Key::new("out", "the name of a CSV, PNG or SVG file for the values, beside the config"),
    Key::new("title", "the picture's heading"),
];
const METHODS: [(&str, Method); 2] =
    [("value-iteration", Method::ValueIteration), ("policy-iteration", Method::PolicyIteration)];
const SWEEPS: &str = "whole numbers or `all`, as in 0,1,2,10,all";

/// A method of dynamic programming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Method {
    /// Sweeps of the Bellman optimality equation.
    ValueIteration,
    /// Evaluation and improvement in turn.
    PolicyIteration,
}

/// What to solve for. Start from the default and set what differs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SolveOptions {
    /// The discount factor, from 0 to 1. With one there is no step limit. By default it is the problem's
    /// own, if that states one.
    pub gamma: Option<f64>,
    /// An agent to evaluate exactly; or, in policy iteration, the first policy.
    pub policy: Option<String>,
    /// Value iteration by default.
    pub method: Option<Method>,
    /// After how many sweeps from 0, or improvements of the policy, to take the values. `None` stands
    /// for the end, which is all that an empty list gives.
    pub sweeps: Vec<Option<u64>>,
    /// Whether those sweeps use each new value at once, in the order of the states.
    pub in_place: bool,
    /// Whether to give every state's value.
    pub values: bool,
    /// A CSV, PNG or SVG file for the values.
    pub out: Option<PathBuf>,
    /// The picture's heading.
    pub title: Option<String>,
    /// Changes to the config, each as for [`Config::set`].
    pub changes: Vec<String>,
}

/// One item of `--sweeps`.
pub(crate) fn parse_sweeps(text: &str) -> std::result::Result<Option<u64>, String> {
    if names::same(text, "all") {
        return Ok(None);
    }
    text.trim().parse().map(Some).map_err(|_| format!("give {SWEEPS}"))
}

impl SolveOptions {
    pub(super) fn read(mut table: Settings) -> Result<Self> {
        table.allow(KEYS)?;
        let has = |key| table.layer(key).is_some();
        let (has_gamma, has_method) = (has("gamma"), has("method"));
        let beside = table.path("policy")?.filter(|run| run.is_dir());
        Ok(Self {
            gamma: has_gamma.then(|| table.number("gamma", 1.0, 0.0..=1.0)).transpose()?,
            policy: beside.map(|run| run.display().to_string()).or(table.text("policy")?),
            method: has_method.then(|| table.choice("method", &METHODS)).transpose()?,
            sweeps: read_sweeps(&table)?,
            in_place: table.flag("in_place", false)?,
            values: table.flag("values", false)?,
            out: table.own_file("out")?.and(table.path("out")?),
            title: table.text("title")?,
            changes: Vec::new(),
        })
    }

    fn or(self, other: Self) -> Self {
        Self {
            gamma: self.gamma.or(other.gamma),
            policy: self.policy.or(other.policy),
            method: self.method.or(other.method),
            sweeps: if self.sweeps.is_empty() { other.sweeps } else { self.sweeps },
            in_place: self.in_place || other.in_place,
            values: self.values || other.values,
            out: self.out.or(other.out),
            title: self.title.or(other.title),
            changes: Vec::new(),
        }
    }
}

fn read_sweeps(table: &Settings) -> Result<Vec<Option<u64>>> {
    let items: Vec<String> = if table.is_array("sweeps") {
        let items = table.array::<Vec<toml::Value>>("sweeps", SWEEPS)?.unwrap_or_default();
        items
            .iter()
            .map(|item| item.as_str().map_or_else(|| item.to_string(), str::to_owned))
            .collect()
    } else {
        table.text("sweeps")?.iter().flat_map(|list| list.split(',')).map(str::to_owned).collect()
    };
    let parse = |item: &String| {
        parse_sweeps(item)
            .map_err(|fix| table.error("sweeps", format!("cannot hold `{item}`")).fix(fix))
    };
    items.iter().map(parse).collect()
}

impl Lab {
    /// The config that stands for an environment; `None` if `text` is a spec.
    pub(super) fn config_named(&self, text: &str) -> Result<Option<Config>> {
        let name = text.split(':').next().unwrap_or_default();
        let is_spec =
            self.registry.environment_names().iter().any(|known| names::same(known, name));
        let is_config =
            !is_spec && (presets::find(text).is_some() || files::exists(Path::new(text)));
        is_config.then(|| Config::load(text)).transpose()
    }

    /// The environment that `text` names, and the `given` options with those of its config and its own discount.
    pub(crate) fn environment_to_solve(
        &self,
        text: &str,
        given: &SolveOptions,
    ) -> Result<(Environment<'_>, SolveOptions)> {
        if let Some(gamma) = given.gamma.filter(|gamma| !(0.0..=1.0).contains(gamma)) {
            return Err(Error::input(format!("the discount factor cannot be {gamma}"))
                .fix("give a gamma from 0 to 1, such as 0.9"));
        }
        let mut options = given.clone();
        let mut environment = match self.config_named(text)? {
            Some(config) => {
                let config =
                    given.changes.iter().try_fold(config, |config, change| config.set(change))?;
                let mut own = SolveOptions::read(config.section("solve")?)?;
                // The first policy of policy iteration goes with that method.
                if own.method == Some(Method::PolicyIteration)
                    && given.method == Some(Method::ValueIteration)
                {
                    own.policy = None;
                }
                options = options.or(own);
                self.environment_of(&config)?
            }
            None if given.changes.is_empty() => self.environment(text)?,
            None => {
                return Err(Error::input("--set changes a config or a preset, and this is a spec")
                    .fix("give a spec its keys after a colon, as in gambler:heads=0.55"));
            }
        };
        environment.check_states_are_discrete()?;
        options.gamma = options.gamma.or(environment.discount());
        environment.notes.extend(unused(given, &options).map(str::to_owned));
        Ok((environment, options))
    }
}

impl Environment<'_> {
    fn check_states_are_discrete(&self) -> Result<()> {
        if self.is_listable() || !self.problem.env(self.step_limit).space().is_real() {
            return Ok(());
        }
        let name = self.entry.name;
        Err(Error::input(format!(
            "the states of `{name}` are real numbers, so they cannot be listed or solved"
        ))
        .fix(format!("train one of these on it: {}", self.learner_names().join(", "))))
    }
}

/// A note for each of the `given` options that has no effect.
fn unused(given: &SolveOptions, options: &SolveOptions) -> impl Iterator<Item = &'static str> {
    let iterates_policies = options.method == Some(Method::PolicyIteration);
    let counts_sweeps = !iterates_policies && options.sweeps.iter().any(Option::is_some);
    let notes = [
        (
            given.in_place && !counts_sweeps,
            "--in-place has no effect without --sweeps, or in policy iteration",
        ),
        (
            iterates_policies && options.gamma.is_none(),
            "policy iteration has no step limit: value iteration solves the same problem with --gamma 1",
        ),
        (given.title.is_some() && options.out.is_none(), "--title has no effect without a picture"),
        (
            given.method == Some(Method::ValueIteration) && options.policy.is_some(),
            "--method has no effect: the agent that --policy names is evaluated",
        ),
    ];
    notes.into_iter().filter_map(|(applies, note)| applies.then_some(note))
}
