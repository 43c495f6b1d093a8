//! An environment from outside the crate that reads a map, gives observations, passes the conformance
//! suite, and has the whole `icelab` command:
//!
//! `cargo run --release --example maze -- train cliff --set env.kind=maze --set env.map=maze.txt`

use std::process::ExitCode;

use icelab::ndarray::Array2;
use icelab::{Action, Canvas, Keyed, Move, Observed, Outcome, Rng, Rules, Space, Style};
use icelab::{Entry, GridMap, Key, Lab, Problem, Result, Settings, conformance};

/// A row and a column.
type Cell = (usize, usize);

const MAPS: &[(&str, &str)] = &[("small", "S.#.\n..#G\n....")];

struct Maze {
    cells: Array2<char>,
    start: Cell,
}

impl Maze {
    fn read(settings: &mut Settings) -> Result<Self> {
        let map = GridMap::read(settings, MAPS, "SG.#")?;
        let mut starts = map.cells().indexed_iter().filter(|(_, symbol)| **symbol == 'S');
        match (starts.next(), starts.next()) {
            (Some((start, _)), None) => Ok(Self { cells: map.cells().clone(), start }),
            (_, Some((second, _))) => Err(map.error_at(second, "this is a second start")),
            (None, _) => Err(map.error("the map has no start").fix("put an S on it")),
        }
    }
}

impl Rules for Maze {
    type State = Cell;
    type After = Cell;

    fn action_count(&self) -> usize {
        4
    }
    fn action_name(&self, action: Action) -> String {
        ["up", "right", "down", "left"][action].to_owned()
    }
    fn default_step_limit(&self) -> u64 {
        1000
    }
    fn start(&self, _: &mut Rng) -> Cell {
        self.start
    }
    fn act(&self, &(row, column): &Cell, action: Action) -> Option<Move<Self>> {
        let (down, right) = [(-1, 0), (0, 1), (1, 0), (0, -1)][action];
        let next = (row.wrapping_add_signed(down), column.wrapping_add_signed(right));
        Some(match self.cells.get(next) {
            Some('G') => Move::End(-1.0, next),
            Some('#') | None => Move::Continue(-1.0, (row, column)),
            Some(_) => Move::Continue(-1.0, next),
        })
    }
    fn chance(&self, after: &Cell, _: &mut Rng) -> Outcome<Cell> {
        Outcome::running(*after)
    }
    fn draw(&self, &(row, column): &Cell) -> Canvas {
        let rows = self.cells.outer_iter().map(|row| String::from_iter(row) + "\n");
        let mut canvas = Canvas::from_text(&rows.collect::<String>());
        canvas.write(column, row, "@", Style::PLAIN.bold());
        canvas
    }
}

impl Keyed for Maze {
    type Key = [u64; 2];

    fn key(&self, &(row, column): &Cell) -> [u64; 2] {
        [row as u64, column as u64]
    }
}

impl Observed for Maze {
    fn space(&self) -> Space {
        Space::row(vec![self.cells.nrows() as i32 - 1, self.cells.ncols() as i32 - 1])
    }
    fn observe(&self, &(row, column): &Cell, observation: &mut [i32]) {
        observation.copy_from_slice(&[row as i32, column as i32]);
    }
}

pub(crate) fn lab() -> Lab {
    const KEYS: &[Key] = &[GridMap::MAP_KEY, GridMap::LAYOUT_KEY, GridMap::NAME_KEY];
    Lab::new().with(Entry::new("maze", "find the way to G", KEYS, |settings| {
        let maze = Maze::read(settings)?;
        // In a crate of your own, these belong in a test.
        conformance::rules(&maze)?;
        conformance::keys(&maze)?;
        conformance::observations(&maze)?;
        Ok(Problem::new(maze).tabular("train.episodes = 500").observed().into())
    }))
}

pub(crate) fn main() -> ExitCode {
    icelab::command_line(lab(), std::env::args_os()).into()
}
