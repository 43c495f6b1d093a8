//! A world of life. Every reply says how it stands, and which cells live in the area that is in view.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::clock::Instant;
use crate::base::error::Result;
use crate::base::names;
use crate::base::text::Text;
use crate::life::{Area, Overrides, Point, USUAL_SIZE, World};

/// Steps stop after this long, so that a pause is soon heard.
const MAX_STEPPING: Duration = Duration::from_millis(40);

/// In RLE.
const PATTERNS: [(&str, &str); 8] = [
    (
        "glider gun",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$\
         11bo3bo$12b2o!",
    ),
    ("glider", "bo$2bo$3o!"),
    ("spaceship", "bo2bo$o$o3bo$4o!"),
    (
        "pulsar",
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$\
         2b3o3b3o!",
    ),
    ("pentadecathlon", "2bo4bo$2ob4ob2o$2bo4bo!"),
    ("R-pentomino", "b2o$2o$bo!"),
    ("acorn", "bo$3bo$2o2b3o!"),
    ("diehard", "6bo$2o$bo3b3o!"),
];

#[derive(Deserialize)]
pub(super) struct Request {
    /// The corner and the size of what is in view.
    area: [Point; 2],
    #[serde(flatten)]
    command: Command,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Command {
    Look,
    Pattern {
        name: String,
    },
    Open {
        path: PathBuf,
    },
    Save {
        path: PathBuf,
    },
    Set {
        cells: Vec<Point>,
        alive: bool,
    },
    Step {
        count: u64,
    },
    Scatter {
        seed: u64,
    },
    Clear,
    Rule {
        rule: String,
    },
    /// Without a size, no edges.
    Edges {
        size: Option<[i64; 2]>,
        is_torus: bool,
    },
}

#[derive(Default)]
pub(super) struct Life {
    world: Option<World>,
}

impl Life {
    pub fn respond(&mut self, Request { area: [corner, size], command }: Request) -> Result<Value> {
        let world = match &mut self.world {
            Some(world) => world,
            none => none.insert(World::empty(USUAL_SIZE)?),
        };
        let notes = obey(world, command)?;
        let area = Area { corner, size };
        let living = world.living_in(area).flat_map(|[x, y]| [x - corner[0], y - corner[1]]);
        let view = world.view();
        Ok(json!({
            "living": living.collect::<Vec<_>>(),
            "view": [view.corner, view.size],
            "has_edges": [world.has_edges(0), world.has_edges(1)],
            "is_torus": world.is_torus(),
            "rule": world.rule().to_string(),
            "generation": world.generation,
            "summary": world.to_string(),
            "edge_note": world.edge_note(),
            "notes": notes,
            "patterns": (PATTERNS.map(|pattern| pattern.0)),
        }))
    }
}

/// Gives any notes. A command that fails leaves the world as it was.
fn obey(world: &mut World, command: Command) -> Result<Vec<String>> {
    let mut read = |text: Text, overrides: Overrides| {
        World::read(&text, &overrides).map(|(new, notes)| {
            *world = new;
            notes
        })
    };
    match command {
        Command::Pattern { name } => {
            let found = PATTERNS.iter().find(|pattern| names::same(pattern.0, &name));
            let unknown = || names::unknown("pattern", &name, &PATTERNS.map(|pattern| pattern.0));
            return read(Text::new(&name, found.ok_or_else(unknown)?.1), Overrides::default());
        }
        Command::Open { path } => return read(Text::read(&path)?, Overrides::default()),
        Command::Save { path } => return Ok(world.save(&path)?.into_iter().collect()),
        Command::Look => {}
        Command::Set { cells, alive } => {
            let view = world.view();
            let has_edges = [0, 1].map(|axis| world.has_edges(axis));
            let is_within = |cell: &Point| {
                (0..2).all(|axis| !has_edges[axis] || view.along(axis).contains(&cell[axis]))
            };
            for cell in cells.into_iter().filter(is_within) {
                world.set(cell, alive);
            }
        }
        Command::Step { count } => {
            let start = Instant::now();
            for _ in (0..count).take_while(|&done| done == 0 || start.elapsed() < MAX_STEPPING) {
                world.step()?;
            }
        }
        Command::Scatter { seed } => world.scatter(World::USUAL_DENSITY, seed),
        Command::Clear => world.scatter(0.0, 0),
        Command::Rule { rule } => world.set_rule(rule.parse()?)?,
        Command::Edges { size: None, .. } => world.remove_edges()?,
        Command::Edges { size, is_torus } => {
            if size != Some(world.view().size) {
                let overrides = Overrides { size, ..Overrides::default() };
                *world = World::read(&Text::new("the world", world.rle()), &overrides)?.0;
            }
            world.enclose(is_torus)?;
        }
    }
    Ok(Vec::new())
}
