//! The ice slider: the skater slides until something is in the way, and must reach the exit.

mod config;
mod draw;
mod generate;
mod heuristic;
mod map;
mod palette;
mod read;
mod rink;

pub(crate) use config::KEYS;
pub(crate) use heuristic::Seeker;
pub(crate) use palette::PALETTE;

use super::capability::{Cells, Keyed, Listable, Tuples};
use super::grid::DIRECTION_NAMES;
use super::observed::{Observed, Space};
use super::rules::{Action, Move, Outcome, Rules};
use super::state_grid::{Gridded, Ground, MAX_GRID_SIDE, Square, StateGrid};
use super::stepped::Observation;
use crate::base::canvas::Canvas;
use crate::base::seed::Rng;
use map::{Spot, Tile};
use rink::Rink;

/// The ice slider's rules, on one map.
pub struct Ice {
    rink: Rink,
    /// How many states play can reach.
    states: usize,
    exit_reward: f64,
    penguin_reward: f64,
}

/// Where the skater stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Skater {
    at: Spot,
    /// True once the penguin is carried, and from the start if there is none.
    exit_open: bool,
}

impl Skater {
    /// The row and the column, from 0.
    pub fn position(&self) -> (usize, usize) {
        (self.at.row.into(), self.at.column.into())
    }

    /// Whether the exit is open: the penguin is carried, or there is none.
    pub fn exit_open(&self) -> bool {
        self.exit_open
    }
}

impl Ice {
    /// Whether no other ending, and no endless wandering, returns more than reaching the exit.
    pub(crate) fn rewards_the_exit(&self) -> bool {
        self.exit_reward >= 0.0 && self.exit_reward + self.penguin_reward >= 0.0
    }

    /// Cells hold a byte, so on a larger map the row and the column take two each.
    fn is_wide(&self) -> bool {
        self.rink.map.width().max(self.rink.map.height()) > 256
    }
}

impl Rules for Ice {
    type State = Skater;
    type After = Skater;

    #[inline]
    fn action_count(&self) -> usize {
        DIRECTION_NAMES.len()
    }

    fn action_name(&self, action: Action) -> String {
        DIRECTION_NAMES[action].to_owned()
    }

    fn default_step_limit(&self) -> u64 {
        self.rink.map.tiles.len().max(100) as u64
    }

    #[inline]
    fn start(&self, _: &mut Rng) -> Skater {
        self.rink.first()
    }

    #[inline(always)]
    fn act(&self, skater: &Skater, action: Action) -> Option<Move<Self>> {
        let stopped = self.rink.slide(*skater, action);
        let reward = if stopped.exit_open == skater.exit_open { 0.0 } else { self.penguin_reward };
        match self.rink.open_exit_ahead(*skater, stopped, action) {
            Some(exit) => {
                Some(Move::End(reward + self.exit_reward, Skater { at: exit, ..stopped }))
            }
            None => (stopped.at != skater.at).then_some(Move::Continue(reward, stopped)),
        }
    }

    #[inline]
    fn chance(&self, after: &Skater, _: &mut Rng) -> Outcome<Skater> {
        Outcome::running(*after)
    }

    fn draw(&self, skater: &Skater) -> Canvas {
        draw::draw(&self.rink.map, *skater)
    }

    fn in_between(&self, skater: &Skater, action: Action) -> Vec<Skater> {
        let map = &self.rink.map;
        let stop = self.rink.slide(*skater, action).at;
        let glide = |from: &Skater| {
            let at = map.neighbour(from.at, action).filter(|_| from.at != stop)?;
            Some(Skater { at, exit_open: from.exit_open || map.penguin == Some(at) })
        };
        std::iter::successors(glide(skater), glide).collect()
    }

    fn metric_names(&self) -> Vec<String> {
        vec!["success".to_owned()]
    }

    fn achieved(&self, _: usize, _: &Skater, terminated: bool) -> bool {
        terminated
    }
}

impl Keyed for Ice {
    type Key = [u64; 1];

    #[inline]
    fn key(&self, skater: &Skater) -> [u64; 1] {
        [self.rink.state_index(*skater) as u64]
    }

    fn key_bound(&self) -> Option<u64> {
        Some(2 * self.rink.map.tiles.len() as u64)
    }
}

impl Listable for Ice {
    fn each_start(&self, mut visit: impl FnMut(f64, Skater)) {
        visit(1.0, self.rink.first());
    }

    fn each_outcome(&self, after: &Skater, mut visit: impl FnMut(f64, Outcome<Skater>)) {
        visit(1.0, Outcome::running(*after));
    }

    fn state_estimate(&self) -> f64 {
        self.states as f64
    }

    fn state_name(&self, skater: &Skater) -> Option<String> {
        let (row, column) = skater.position();
        let is_carrying = skater.exit_open && self.rink.map.penguin.is_some();
        Some(format!("{row},{column}{}", if is_carrying { " with penguin" } else { "" }))
    }
}

impl Cells for Ice {
    fn cell_ranges(&self) -> Vec<usize> {
        let (rows, columns) = self.rink.map.tiles.dim();
        let mut ranges = vec![rows.min(256), columns.min(256), 2];
        if self.is_wide() {
            ranges.extend([rows.div_ceil(256), columns.div_ceil(256)]);
        }
        ranges
    }

    #[inline]
    fn read_cells(&self, skater: &Skater, cells: &mut [u8]) {
        let [row_low, row_high] = skater.at.row.to_le_bytes();
        let [column_low, column_high] = skater.at.column.to_le_bytes();
        cells[..3].copy_from_slice(&[row_low, column_low, skater.exit_open.into()]);
        if self.is_wide() {
            cells[3..5].copy_from_slice(&[row_high, column_high]);
        }
    }

    fn named_tuples(&self) -> Vec<(&'static str, Tuples)> {
        vec![("whole", vec![(0..self.cell_ranges().len()).collect()])]
    }
}

impl Gridded for Ice {
    fn grids(&self) -> Vec<StateGrid<Skater>> {
        let map = &self.rink.map;
        let layers: &[_] = match map.penguin {
            _ if map.width().max(map.height()) > MAX_GRID_SIDE => &[],
            Some(_) => &[("Before the penguin", false), ("With the penguin", true)],
            None => &[("Where a slide can stop", true)],
        };
        let grid = |&(title, exit_open): &(&'static str, bool)| {
            let mut squares = map.tiles.map(|tile| match tile {
                Tile::Ice => Square::Mark('.'),
                Tile::Soil => Square::Mark('~'),
                Tile::Rock => Square::Mark('#'),
                Tile::Exit => Square::Mark('E'),
            });
            map.penguin.filter(|_| !exit_open).inspect(|at| squares[at.pair()] = Square::Mark('P'));
            self.rink.each_state(|skater| {
                if skater.exit_open == exit_open {
                    squares[skater.position()] = Square::State(skater);
                }
            });
            let mut board = Canvas::from_text("");
            self.each_start(|_, start| board = self.draw(&Skater { exit_open, ..start }));
            StateGrid { title: title.to_owned(), squares, ground: Ground::Board(board) }
        };
        layers.iter().map(grid).collect()
    }
}

/// The row, the column, and whether the exit is open.
impl Observed for Ice {
    fn space(&self) -> Space {
        Space::row(vec![self.rink.map.height() as i32 - 1, self.rink.map.width() as i32 - 1, 1])
    }

    fn observe(&self, skater: &Skater, values: &mut [i32]) {
        values.copy_from_slice(&[
            skater.at.row.into(),
            skater.at.column.into(),
            skater.exit_open.into(),
        ]);
    }

    fn state_of(&self, observation: &[i32]) -> Option<Skater> {
        let &[row, column, exit_open] = observation else { return None };
        let at = Spot::new(row as usize, column as usize);
        let skater = Skater { at, exit_open: exit_open == 1 };
        let can_be = matches!(self.rink.map.tile(at), Tile::Ice | Tile::Soil)
            && (skater.exit_open || self.rink.map.penguin.is_some());
        can_be.then_some(skater)
    }
}

impl Observation for Skater {
    fn push_to(&self, numbers: &mut Vec<f64>) {
        (self.position(), self.exit_open).push_to(numbers);
    }
}

#[cfg(test)]
mod tests;
