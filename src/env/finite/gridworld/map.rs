//! A grid's map, from its text and back.

use std::fmt;

use crate::base::error::{Error, Place, Result};
use crate::base::notes::Notes;
use crate::base::settings::{LEGEND, Settings};
use crate::base::text::Text;
use crate::env::cells::Alphabet;
use crate::env::finite::walk::Grid;
use crate::env::grid_map::GridMap;
use crate::env::rules::REWARDS;

const HELP: &str = "write . for floor, # for a wall, S for a start and a number for an exit with \
                    that reward, parted by spaces or commas";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tile {
    Floor,
    Start,
    Wall,
    /// With its reward.
    Exit(f64),
}

impl Tile {
    pub fn is_floor(self) -> bool {
        matches!(self, Self::Floor | Self::Start)
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Floor => f.write_str("."),
            Self::Start => f.write_str("S"),
            Self::Wall => f.write_str("#"),
            Self::Exit(reward) => write!(f, "{reward}"),
        }
    }
}

pub(super) struct Map {
    pub grid: Grid,
    /// Row by row.
    pub tiles: Vec<Tile>,
    /// The highest reward of any exit, if there is one.
    pub best_exit: Option<f64>,
    /// Where it is written.
    pub place: Place,
}

impl Map {
    pub fn read(text: &Text, legend: &[(char, Tile)], notes: &mut Notes) -> Result<Self> {
        let map = Self::read_unchecked(text, legend, notes)?;
        if !map.tiles.iter().any(|tile| tile.is_floor()) {
            let fix = format!("{HELP}. If a digit is floor, set env.legend = {{ 0 = \"floor\" }}");
            return Err(Error::input("the map has no floor").fix(fix).at(map.place));
        }
        Ok(map)
    }

    /// It may have no floor.
    pub fn read_unchecked(text: &Text, legend: &[(char, Tile)], notes: &mut Notes) -> Result<Self> {
        let alphabet = Alphabet {
            usual: |symbol| match symbol {
                '.' => Some(Tile::Floor),
                '#' => Some(Tile::Wall),
                'S' | 's' => Some(Tile::Start),
                _ => None,
            },
            // Adding 0 makes -0 and 0 one reward.
            number: Some(|reward| Tile::Exit(reward + 0.0)),
            legend,
            empty: "floor",
            is_legend_a_setting: true,
            help: HELP,
            max_side: GridMap::MAX_SIDE,
        };
        let mut tiles = Vec::new();
        let extent = alphabet.read(text, notes, |cell, tile| {
            if matches!(tile, Tile::Exit(reward) if !REWARDS.contains(&reward)) {
                return Err(Error::input("this exit's reward is too large")
                    .fix(format!("keep it within ±{:e}", REWARDS.end()))
                    .at(cell.place(text)));
            }
            tiles.push(tile);
            Ok(())
        })?;
        if !tiles.contains(&Tile::Floor)
            && tiles.iter().filter(|&&tile| tile == Tile::Exit(0.0)).count() > 2
        {
            notes.add(extent.place.clone(), "every 0 is an exit, and no cell is `.`; if 0 is floor, set env.legend = { 0 = \"floor\" }");
        }
        let grid = Grid { width: extent.width, height: extent.height };
        let reward = |tile: &Tile| if let Tile::Exit(reward) = *tile { Some(reward) } else { None };
        let best_exit = tiles.iter().filter_map(reward).reduce(f64::max);
        Ok(Self { grid, tiles, best_exit, place: extent.place })
    }

    pub fn cells_with(&self, is_wanted: impl Fn(Tile) -> bool) -> impl Iterator<Item = usize> {
        (0..self.tiles.len()).filter(move |&cell| is_wanted(self.tiles[cell]))
    }
}

/// One spelling for each map, for a run's config.
impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in self.tiles.chunks(self.grid.width) {
            for (column, tile) in row.iter().enumerate() {
                tile.fmt(f)?;
                f.write_str(if column + 1 < row.len() { " " } else { "\n" })?;
            }
        }
        Ok(())
    }
}

/// A character of the legend stands for a tile by its name, or for an exit by its reward.
pub(super) fn legend(settings: &Settings) -> Result<Vec<(char, Tile)>> {
    const NAMED: [(&str, Tile); 3] =
        [("floor", Tile::Floor), ("wall", Tile::Wall), ("start", Tile::Start)];
    const FIX: &str = "give each character floor, wall, start or an exit's reward, as in legend.X=wall,legend.G=1";
    if !settings.is_table(LEGEND) {
        return settings.legend(&NAMED).map_err(|error| error.fix(FIX));
    }
    let table = settings.table(LEGEND)?;
    let mut reader = table.clone();
    let mut legend = Vec::new();
    for key in table.keys() {
        let symbol = key.parse().map_err(|_| table.error(key, "is not one character").fix(FIX))?;
        let tile = match reader.number(key, 0.0, f64::MIN..=f64::MAX) {
            Ok(reward) => Tile::Exit(reward + 0.0),
            Err(_) => reader.choice(key, &NAMED).map_err(|error| error.fix(FIX))?,
        };
        legend.push((symbol, tile));
    }
    Ok(legend)
}
