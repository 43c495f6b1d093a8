//! The built-in agents, and their keys.

use std::time::Duration;

use crate::base::error::Result;
use crate::base::names;
use crate::base::settings::{Key, Settings};
use crate::eval::game::Method;
use crate::eval::outside::{Program, Protocol};
use crate::search::expectimax::Limits;
use crate::search::{alphabeta, mcts};

/// Far deeper than a search of any size can go, but for one that `prune` cuts short.
const MAX_DEPTH: u64 = 16;
const MAX_PLIES: u64 = 100;
const MAX_MS: f64 = 1e9;

pub(crate) const LABEL: Key = Key::new("label", "what results call the agent");

const DEEPENING_TIME: Key = Key::new("ms", "go as deep as this many milliseconds a move allow");
const VALUE: Key = Key::new("value", "a run whose values replace the written evaluation");

pub(crate) enum BuiltInAgent {
    Random,
    Greedy,
    Heuristic,
    Optimal,
    Expectimax(Limits),
    Search(Method),
    Program(Program),
}

impl BuiltInAgent {
    pub fn goes_by_the_clock(&self) -> bool {
        match self {
            Self::Search(Method::AlphaBeta(limits)) => limits.time.is_some(),
            Self::Search(Method::Mcts(limits)) => limits.time.is_some(),
            Self::Expectimax(limits) => limits.time.is_some(),
            _ => false,
        }
    }
}

pub(crate) fn find(name: &str) -> Option<&'static AgentEntry> {
    let name = if names::same(name, "minimax") { "alphabeta" } else { name };
    BUILT_IN.iter().find(|agent| names::same(agent.name, name))
}

pub(crate) struct AgentEntry {
    pub name: &'static str,
    pub about: &'static str,
    pub keys: &'static [Key],
    pub read: fn(&mut Settings) -> Result<BuiltInAgent>,
}

pub(crate) const BUILT_IN: &[AgentEntry] = &[
    AgentEntry {
        name: "random",
        about: "any legal action",
        keys: &[],
        read: |_| Ok(BuiltInAgent::Random),
    },
    AgentEntry {
        name: "greedy",
        about: "the best immediate reward",
        keys: &[],
        read: |_| Ok(BuiltInAgent::Greedy),
    },
    AgentEntry {
        name: "heuristic",
        about: "the environment's own rule of thumb",
        keys: &[],
        read: |_| Ok(BuiltInAgent::Heuristic),
    },
    AgentEntry {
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
    AgentEntry {
        name: "alphabeta",
        about: "minimax with alpha-beta pruning, in a game; also called minimax",
        keys: &[Key::new("depth", "moves of either side; default 4"), DEEPENING_TIME, VALUE],
        read: read_alphabeta,
    },
    AgentEntry {
        name: "mcts",
        about: "Monte Carlo tree search, in a game",
        keys: &[
            Key::new("sims", "simulations a move; default 1000"),
            Key::new("ms", "simulate for this many milliseconds a move"),
            Key::new("c", "the exploration constant of UCT; default 1.4, or 0.5 with `value`"),
            Key::new("memory_mb", "the most that a tree may take; default 512"),
            Key::new("value", "a run whose values replace the random rollouts"),
        ],
        read: read_mcts,
    },
    AgentEntry {
        name: "optimal",
        about: "perfect play, where the problem can be solved",
        keys: &[],
        read: |_| Ok(BuiltInAgent::Optimal),
    },
    AgentEntry {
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

fn read_expectimax(settings: &mut Settings) -> Result<BuiltInAgent> {
    let has_nodes = settings.layer("nodes").is_some();
    let time = read_time(settings, "ms")?;
    let depth = if has_nodes || time.is_some() { MAX_DEPTH } else { 2 };
    let limits = Limits {
        depth: settings.count("depth", depth, 1..=MAX_DEPTH)? as usize,
        nodes: has_nodes.then_some(settings.count("nodes", 1, 1..=u64::MAX)?),
        time,
        prune: settings.number("prune", 1e-4, 0.0..=1.0)?,
    };
    Ok(BuiltInAgent::Expectimax(limits))
}

fn read_alphabeta(settings: &mut Settings) -> Result<BuiltInAgent> {
    let time = read_time(settings, "ms")?;
    let depth =
        settings.count("depth", if time.is_some() { MAX_PLIES } else { 4 }, 1..=MAX_PLIES)? as u8;
    Ok(BuiltInAgent::Search(Method::AlphaBeta(alphabeta::Limits { depth, time })))
}

fn read_mcts(settings: &mut Settings) -> Result<BuiltInAgent> {
    let time = read_time(settings, "ms")?;
    let has_value = settings.layer("value").is_some();
    let limits = mcts::Limits {
        simulations: settings.count(
            "sims",
            if time.is_some() { u64::MAX } else { 1000 },
            1..=u64::MAX,
        )?,
        time,
        exploration: settings.number("c", if has_value { 0.5 } else { 1.4 }, 0.0..=1e6)? as f32,
        memory_mb: settings.count("memory_mb", 512, 1..=1 << 17)?,
    };
    Ok(BuiltInAgent::Search(Method::Mcts(limits)))
}

fn read_program(settings: &mut Settings) -> Result<BuiltInAgent> {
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
    Ok(BuiltInAgent::Program(Program {
        command,
        protocol: settings
            .layer("protocol")
            .map(|_| settings.choice("protocol", &protocols))
            .transpose()?,
        time: read_time(settings, "ms")?.unwrap_or(Duration::from_secs(2)),
        start_time: read_time(settings, "start_ms")?.unwrap_or(Duration::from_secs(10)),
    }))
}
