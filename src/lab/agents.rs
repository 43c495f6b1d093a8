//! From an agent's spec to what it is, and to the environment that some agents play in.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Lab;
use super::config::Config;
use super::environment::Environment;
use super::run::policy::SavedPolicy;
use super::run::runs_near;
use crate::agent::play::Player;
use crate::base::error::{Error, Result};
use crate::base::names;
use crate::base::settings::{Key, Settings, Spec};
use crate::search::expectimax::Limits;

/// Far deeper than a search of any size can go, but for one that `prune` cuts short.
const MAX_DEPTH: u64 = 16;
const MAX_MS: f64 = 1e9;

pub(super) const LABEL: Key = Key::new("label", "what results call the agent");

pub(crate) enum AgentKind {
    Random,
    Greedy,
    Heuristic,
    Optimal,
    Expectimax { limits: Limits, value: Option<SavedPolicy> },
    Learned(SavedPolicy),
}

pub(super) struct BuiltIn {
    pub name: &'static str,
    pub about: &'static str,
    pub keys: &'static [Key],
    read: fn(&mut Settings) -> Result<AgentKind>,
}

pub(super) const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        name: "random",
        about: "any legal action",
        keys: &[],
        read: |_| Ok(AgentKind::Random),
    },
    BuiltIn {
        name: "greedy",
        about: "the best immediate reward",
        keys: &[],
        read: |_| Ok(AgentKind::Greedy),
    },
    BuiltIn {
        name: "heuristic",
        about: "the environment's own rule of thumb",
        keys: &[],
        read: |_| Ok(AgentKind::Heuristic),
    },
    BuiltIn {
        name: "expectimax",
        about: "looks ahead over its own moves and chance",
        keys: &[
            Key::new("depth", "its own moves; 1 is no look-ahead; default 2"),
            Key::new(
                "nodes",
                "go as deep as this many states a move allow: deeper on a full board",
            ),
            Key::new("ms", "go as deep as this many milliseconds a move allow"),
            Key::new("prune", "lines less likely than this are not followed; default 0.0001"),
            Key::new("value", "a run whose values replace the written evaluation"),
        ],
        read: |settings| {
            let [has_nodes, has_time] = ["nodes", "ms"].map(|key| settings.layer(key).is_some());
            let depth = if has_nodes || has_time { MAX_DEPTH } else { 2 };
            let limits = Limits {
                depth: settings.count("depth", depth, 1..=MAX_DEPTH)? as usize,
                nodes: has_nodes.then_some(settings.count("nodes", 1, 1..=u64::MAX)?),
                time: has_time.then_some(Duration::from_secs_f64(
                    settings.number("ms", 1.0, 0.0..=MAX_MS)? / 1e3,
                )),
                prune: settings.number("prune", 1e-4, 0.0..=1.0)?,
            };
            let value = settings.path("value")?.map(|run| SavedPolicy::read(&run)).transpose()?;
            Ok(AgentKind::Expectimax { limits, value })
        },
    },
    BuiltIn {
        name: "optimal",
        about: "perfect play, where the states can be listed",
        keys: &[],
        read: |_| Ok(AgentKind::Optimal),
    },
];

/// An agent that someone named.
pub(super) struct Entrant {
    pub label: String,
    kind: AgentKind,
}

/// A sweep goes by the trial that stands for it.
fn label_of(text: &str, policy: &SavedPolicy) -> String {
    if policy.folder == Path::new(text) {
        text.to_owned()
    } else {
        policy.folder.display().to_string()
    }
}

impl Entrant {
    pub fn parse(text: &str) -> Result<Self> {
        let built_in = |name: &str| BUILT_IN.iter().find(|agent| names::same(agent.name, name));
        // A folder's own name may hold a colon.
        if built_in(text).is_none() && Path::new(text).is_dir() {
            let policy = SavedPolicy::read(Path::new(text))?;
            return Ok(Self { label: label_of(text, &policy), kind: AgentKind::Learned(policy) });
        }
        let Spec { name, mut settings } = Spec::parse(text)?;
        let folder = PathBuf::from(&name);
        let kind = if let Some(agent) = built_in(&name) {
            settings.allow(&[agent.keys, &[LABEL]].concat())?;
            (agent.read)(&mut settings)?
        } else if folder.is_dir() {
            settings.allow(&[LABEL])?;
            AgentKind::Learned(SavedPolicy::read(&folder)?)
        } else {
            let known: Vec<&str> = BUILT_IN.iter().map(|agent| agent.name).collect();
            return Err(Error::input(format!("`{name}` is neither an agent nor a run folder"))
                .fix(format!("{}; {}", names::suggestion(&name, &known), runs_near(&folder))));
        };
        Ok(Self { label: settings.text("label")?.unwrap_or_else(|| text.to_owned()), kind })
    }

    pub fn policy(&self) -> Option<&SavedPolicy> {
        match &self.kind {
            AgentKind::Learned(policy) => Some(policy),
            AgentKind::Expectimax { value, .. } => value.as_ref(),
            _ => None,
        }
    }

    pub fn player(&self, environment: &Environment<'_>) -> Result<Box<dyn Player>> {
        self.policy().map_or(Ok(()), |policy| policy.check_fit(environment))?;
        environment.player(&self.kind)
    }
}

impl Lab {
    /// The environment that was `named`, or else the one that all `runs` share, or most of them.
    pub(super) fn environment_for(
        &self,
        runs: &[&Path],
        named: Option<&str>,
        by_majority: bool,
    ) -> Result<Environment<'_>> {
        if let Some(named) = named {
            return self.environment(named);
        }
        let Some(first_run) = runs.first() else {
            let known: Vec<&str> = self.entries.iter().map(|entry| entry.name).collect();
            return Err(Error::input(
                "no environment is named, and no agent is a run that carries one",
            )
            .fix(format!("add --env with one of: {}", known.join(", "))));
        };
        if by_majority {
            let mut all: Vec<_> = runs
                .iter()
                .filter_map(|run| self.environment_of(&Config::read(run).ok()?).ok())
                .collect();
            let votes =
                |&index: &usize| all.iter().filter(|other| other.same_as(&all[index])).count();
            if let Some(index) = (0..all.len()).rev().max_by_key(votes) {
                return Ok(all.swap_remove(index));
            }
        }
        let first = self.environment_of(&Config::read(first_run)?)?;
        for run in &runs[1..] {
            let other = self.environment_of(&Config::read(run)?)?;
            if !first.same_as(&other) {
                let cause = format!(
                    "the runs disagree: {} is on {first}, but {} is on {other}",
                    first_run.display(),
                    run.display()
                );
                return Err(Error::input(cause).fix("name one environment for all with --env"));
            }
        }
        Ok(first)
    }
}
