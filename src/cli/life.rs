use std::path::PathBuf;

use serde_json::json;

use super::output::{self, Done, Output};
use crate::Error;
use crate::base::text::Text;
use crate::life::{Overrides, USUAL_SIZE, World};
use crate::tui::{self, screen};

#[derive(clap::Args)]
pub struct Arguments {
    /// RLE, plaintext (.cells), Life 1.05 or 1.06, or rows of 0 and 1 [default: an empty world]
    file: Option<PathBuf>,
    /// When a cell is born and when it survives [default: the file's, or B3/S23]
    #[arg(long)]
    rule: Option<String>,
    /// Join opposite edges
    #[arg(long)]
    torus: bool,
    /// The size of a world with edges, with the file's pattern in its middle [default: as the file says, or 40x21]
    #[arg(long, value_name = "WxH", value_parser = super::parse_size)]
    size: Option<(u32, u32)>,
    /// Begin with cells scattered by this seed
    #[arg(long, value_name = "N", value_parser = super::parse_count, conflicts_with = "file")]
    seed: Option<u64>,
    /// Take this many steps without a screen, and print the world
    #[arg(long, value_name = "N", value_parser = super::parse_count)]
    steps: Option<u64>,
    /// Save the world at the end; as RLE if the name ends in .rle
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, output: Output) -> Done {
        let (mut world, mut notes) = self.first_world()?;
        match self.steps {
            Some(steps) => {
                let bar = output::progress_bar(steps, "stepping [{wide_bar}] {eta} left");
                world.advance(steps, |done| bar.set_position(done))?;
            }
            None if screen::is_available() => {
                let file = self.file.unwrap_or("world.rle".into()).display().to_string();
                world = tui::life::show(world, file, &notes)?;
            }
            None => {
                return Err(Error::input("there is no terminal to show the world on")
                    .fix("give --steps N")
                    .into());
            }
        }
        notes.extend(world.edge_note().map(|note| note + ", beyond which no cell is born"));
        if let Some(out) = &self.out {
            notes.extend(world.save(out)?);
        }
        let prints_rows = self.steps.is_some() && self.out.is_none();
        let rows = match world.rows() {
            Ok(rows) => Some(rows),
            Err(error) => {
                notes.extend((prints_rows || output.json).then(|| error.in_one_line()));
                None
            }
        };
        output::notes(&notes);
        let result = json!({
            "rule": world.rule().to_string(),
            "torus": world.is_torus(),
            "generation": world.generation,
            "population": world.population(),
            "state": world.fate(),
            "since": world.cycle().map(|cycle| cycle.0),
            "period": world.cycle().map(|cycle| cycle.1),
            "rows": rows.as_ref().map(|rows| rows.lines().collect::<Vec<_>>()),
            "bounded": world.is_bounded(),
            "notes": notes,
        });
        // As a comment, so that what is printed can be read again.
        let rows = rows.filter(|_| prints_rows).unwrap_or_default();
        output.either(&result, &format!("# {world}\n{rows}"))
    }

    fn first_world(&self) -> crate::Result<(World, Vec<String>)> {
        let overrides = Overrides {
            size: self.size.map(|(width, height)| [width.into(), height.into()]),
            rule: self.rule.as_deref().map(str::parse).transpose()?,
            is_torus: self.torus,
        };
        if let Some(file) = &self.file {
            return World::read(&Text::read(file)?, &overrides);
        }
        let mut world = World::empty(overrides.size.unwrap_or(USUAL_SIZE))?;
        world.set_rule(overrides.rule.unwrap_or_default())?;
        world.enclose(self.torus)?;
        if let Some(seed) = self.seed {
            world.scatter(World::USUAL_DENSITY, seed);
        }
        Ok((world, Vec::new()))
    }
}
