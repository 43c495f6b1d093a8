use std::path::PathBuf;

use serde_json::json;

use super::output::{self, Done, Output};
use crate::Error;
use crate::base::text::Text;
use crate::life::{USUAL_SIZE, World};
use crate::tui::{self, screen};

#[derive(clap::Args)]
pub struct Arguments {
    /// Rows of 0 and 1, or RLE [default: an empty world]
    file: Option<PathBuf>,
    /// When a cell is born and when it survives [default: the file's, or B3/S23]
    #[arg(long)]
    rule: Option<String>,
    /// Join opposite edges
    #[arg(long)]
    torus: bool,
    /// The world's size, with the file's pattern in its middle [default: the file's, or 40x21]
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
        let size = self.size.map(|(width, height)| (width as usize, height as usize));
        let mut world = match &self.file {
            Some(file) => World::read(&Text::read(file)?, size)?,
            None => World::empty(size.unwrap_or(USUAL_SIZE))?,
        };
        world.rule = self.rule.map_or(Ok(world.rule), |rule| rule.parse())?;
        world.is_torus |= self.torus;
        self.seed.into_iter().for_each(|seed| world.scatter(World::USUAL_DENSITY, seed));
        match self.steps {
            Some(steps) => output::waiting("stepping", || world.advance(steps)),
            None if screen::is_available() => {
                world = tui::life::show(
                    world,
                    self.file.map_or("world.rle".to_owned(), |file| file.display().to_string()),
                )?
            }
            None => {
                return Err(Error::input("there is no terminal to show the world on")
                    .fix("give --steps N")
                    .into());
            }
        }
        self.out.iter().try_for_each(|out| world.save(out))?;
        let rows = world.rows();
        let result = json!({
            "rule": world.rule.to_string(),
            "torus": world.is_torus,
            "generation": world.generation,
            "population": world.population(),
            "state": world.fate(),
            "since": world.cycle.map(|cycle| cycle.0),
            "period": world.cycle.map(|cycle| cycle.1),
            "rows": rows.lines().collect::<Vec<_>>(),
        });
        // As a comment, so that what is printed can be read again.
        output.either(
            &result,
            &format!(
                "# {world}\n{}",
                if self.steps.is_some() && self.out.is_none() { &rows } else { "" }
            ),
        )
    }
}
