//! From an agent's spec to what it is, and to the environment that some agents play in.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Lab;
use super::config::Config;
use super::environment::Environment;
use crate::base::error::{Error, Result};
use crate::base::names;
use crate::base::settings::{Key, Settings, Spec};
use crate::eval::erased::Contestant;
use crate::eval::game::Method;
use crate::eval::outside::{Outsider, Program, Protocol};
use crate::search::expectimax::Limits;
use crate::search::{alphabeta, mcts};
use crate::store::misplaced::runs_near;
use crate::store::policy::SavedPolicy;

/// Far deeper than a search of any size can go, but for one that `prune` cuts short.
const MAX_DEPTH: u64 = 16;
const MAX_PLIES: u64 = 100;
const MAX_MS: f64 = 1e9;

pub(super) const LABEL: Key = Key::new("label", "what results call the agent");

const DEEPENING_TIME: Key = Key::new("ms", "go as deep as this many milliseconds a move allow");
const VALUE: Key = Key::new("value", "a run whose values replace the written evaluation");

pub(crate) enum AgentKind {
    Random,
    Greedy,
    Heuristic,
    Optimal,
    Expectimax { limits: Limits, value: Option<SavedPolicy> },
    Search { method: Method, value: Option<SavedPolicy> },
    Learned(SavedPolicy),
    Outside(Outsider),
}

impl AgentKind {
    /// Whether its spec and a seed decide its moves, and neither a file nor the clock.
    pub fn is_repeatable(&self) -> bool {
        let time = match self {
            Self::Search { method: Method::AlphaBeta(limits), .. } => limits.time,
            Self::Search { method: Method::Mcts(limits), .. } => limits.time,
            Self::Expectimax { limits, .. } => limits.time,
            _ => None,
        };
        time.is_none() && self.policy().is_none() && !matches!(self, Self::Outside(_))
    }

    pub fn policy(&self) -> Option<&SavedPolicy> {
        match self {
            Self::Learned(policy) => Some(policy),
            Self::Expectimax { value, .. } | Self::Search { value, .. } => value.as_ref(),
            _ => None,
        }
    }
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
            DEEPENING_TIME,
            Key::new("prune", "lines less likely than this are not followed; default 0.0001"),
            VALUE,
        ],
        read: read_expectimax,
    },
    BuiltIn {
        name: "alphabeta",
        about: "looks ahead over both sides' moves, in a game",
        keys: &[Key::new("depth", "moves of either side; default 4"), DEEPENING_TIME, VALUE],
        read: read_alphabeta,
    },
    BuiltIn {
        name: "mcts",
        about: "Monte Carlo tree search, in a game",
        keys: &[
            Key::new("sims", "simulations a move; default 1000"),
            Key::new("ms", "simulate for this many milliseconds a move"),
            Key::new("c", "the weight of exploring; default 1.4, or 0.5 with `value`"),
            Key::new("memory_mb", "the most that a tree may take; default 512"),
            Key::new("value", "a run whose values replace the random playouts"),
        ],
        read: read_mcts,
    },
    BuiltIn {
        name: "optimal",
        about: "perfect play, where the problem can be solved",
        keys: &[],
        read: |_| Ok(AgentKind::Optimal),
    },
    BuiltIn {
        name: "program",
        about: "another program, which is not sandboxed",
        keys: &[
            Key::new("cmd", "the program and its arguments, as in [\"python3\",\"bot.py\"]"),
            Key::new("protocol", "json, or for 2048 tournament (its default) or files"),
            Key::new("ms", "the milliseconds that a move may take; default 2000"),
            Key::new(
                "start_ms",
                "what json and files allow on top for an episode's first move; default 10000",
            ),
        ],
        read: read_program,
    },
];

fn read_time(settings: &mut Settings, key: &str) -> Result<Option<Duration>> {
    let given = settings.layer(key).map(|_| settings.number(key, 0.0, 0.0..=MAX_MS)).transpose()?;
    Ok(given.map(|milliseconds| Duration::from_secs_f64(milliseconds / 1e3)))
}

fn read_value(settings: &Settings) -> Result<Option<SavedPolicy>> {
    settings.path("value")?.map(|run| SavedPolicy::read(&run)).transpose()
}

fn read_expectimax(settings: &mut Settings) -> Result<AgentKind> {
    let (has_nodes, time) = (settings.layer("nodes").is_some(), read_time(settings, "ms")?);
    let depth = if has_nodes || time.is_some() { MAX_DEPTH } else { 2 };
    let limits = Limits {
        depth: settings.count("depth", depth, 1..=MAX_DEPTH)? as usize,
        nodes: has_nodes.then_some(settings.count("nodes", 1, 1..=u64::MAX)?),
        time,
        prune: settings.number("prune", 1e-4, 0.0..=1.0)?,
    };
    Ok(AgentKind::Expectimax { limits, value: read_value(settings)? })
}

fn read_alphabeta(settings: &mut Settings) -> Result<AgentKind> {
    let time = read_time(settings, "ms")?;
    let depth =
        settings.count("depth", if time.is_some() { MAX_PLIES } else { 4 }, 1..=MAX_PLIES)? as u8;
    Ok(AgentKind::Search {
        method: Method::AlphaBeta(alphabeta::Limits { depth, time }),
        value: read_value(settings)?,
    })
}

fn read_mcts(settings: &mut Settings) -> Result<AgentKind> {
    let (time, value) = (read_time(settings, "ms")?, read_value(settings)?);
    let limits = mcts::Limits {
        simulations: settings.count(
            "sims",
            if time.is_some() { u64::MAX } else { 1000 },
            1..=u64::MAX,
        )?,
        time,
        exploration: settings.number("c", if value.is_some() { 0.5 } else { 1.4 }, 0.0..=1e6)?
            as f32,
        memory_mb: settings.count("memory_mb", 512, 1..=1 << 17)?,
    };
    Ok(AgentKind::Search { method: Method::Mcts(limits), value })
}

fn read_program(settings: &mut Settings) -> Result<AgentKind> {
    let command: Vec<String> = if settings.is_array("cmd") {
        settings.array("cmd", "a list of words in quotes")?.unwrap_or_default()
    } else {
        settings.text("cmd")?.unwrap_or_default().split_whitespace().map(str::to_owned).collect()
    };
    if command.is_empty() {
        return Err(settings
            .error("cmd", "names no program")
            .fix("write 'program:cmd=[\"python3\",\"bot.py\"]'"));
    }
    if command[0].starts_with('[') {
        return Err(settings
            .error("cmd", "is a list whose words are not in quotes")
            .fix("keep them from the shell: 'program:cmd=[\"python3\",\"bot.py\"]'"));
    }
    let protocols = [
        ("json", Protocol::Json),
        ("tournament", Protocol::Tournament),
        ("files", Protocol::Files),
    ];
    Ok(AgentKind::Outside(Outsider::Program(Program {
        command,
        protocol: settings
            .layer("protocol")
            .map(|_| settings.choice("protocol", &protocols))
            .transpose()?,
        time: read_time(settings, "ms")?.unwrap_or(Duration::from_secs(2)),
        start_time: read_time(settings, "start_ms")?.unwrap_or(Duration::from_secs(10)),
    })))
}

/// An agent that someone named.
pub(crate) struct Entrant {
    pub label: String,
    pub kind: AgentKind,
}

/// A sweep goes by the trial that stands for it.
fn label_of(text: &str, policy: &SavedPolicy) -> String {
    if policy.folder == Path::new(text) {
        text.to_owned()
    } else {
        policy.folder.display().to_string()
    }
}

impl Lab {
    pub(crate) fn entrant(&self, text: &str) -> Result<Entrant> {
        if let Some((name, choose)) = self.agents.iter().find(|agent| agent.0 == text) {
            return Ok(Entrant {
                label: name.clone(),
                kind: AgentKind::Outside(Outsider::Function(choose.clone())),
            });
        }
        let built_in = |name: &str| BUILT_IN.iter().find(|agent| names::same(agent.name, name));
        // A folder's own name may hold a colon.
        if built_in(text).is_none() && Path::new(text).is_dir() {
            let policy = SavedPolicy::read(Path::new(text))?;
            return Ok(Entrant {
                label: label_of(text, &policy),
                kind: AgentKind::Learned(policy),
            });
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
        Ok(Entrant { label: settings.text("label")?.unwrap_or_else(|| text.to_owned()), kind })
    }

    /// An agent, its label, and the environment that was `named` or else its run's own.
    pub(crate) fn place(
        &self,
        agent: &str,
        named: Option<&str>,
    ) -> Result<(Contestant, String, Environment<'_>)> {
        let Entrant { label, kind } = self.entrant(agent)?;
        let run = kind.policy().map(|policy| &*policy.folder);
        let environment = self.environment_for(run.as_slice(), named, false)?;
        Ok((environment.contestant(&kind)?, label, environment))
    }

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
            // Each environment once, with its votes.
            let mut all: Vec<(Environment<'_>, usize)> = Vec::new();
            for run in runs {
                let Ok(own) = Config::read(run).and_then(|config| self.environment_of(&config))
                else {
                    continue;
                };
                match all.iter_mut().find(|(known, _)| known.same_as(&own)) {
                    Some((_, votes)) => *votes += 1,
                    None => all.push((own, 1)),
                }
            }
            if let Some((most_shared, _)) = all.into_iter().rev().max_by_key(|(_, votes)| *votes) {
                return Ok(most_shared);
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
