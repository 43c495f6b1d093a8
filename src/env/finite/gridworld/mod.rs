//! Gridworlds, as courses and books draw them: walls, exits, noise, wind and jumps.

mod config;
mod draw;
mod map;
mod maps;
mod palette;

use std::collections::VecDeque;

pub(crate) use config::{Gridworld, KEYS, from_settings};
pub(crate) use maps::usual_step_reward;
pub(crate) use palette::PALETTE;

use super::walk::{EAST, Heading, NORTH, SOUTH, WEST};
use super::{Finite, Scenery, Transition};
use crate::base::canvas::Canvas;
use crate::env::rules::Action;
use crate::env::state_grid::StateGrid;
use map::{Map, Tile};

/// A grid has the first four, eight or nine.
const MOVES: [(&str, Heading); 9] = [
    ("up", NORTH),
    ("right", EAST),
    ("down", SOUTH),
    ("left", WEST),
    ("up-right", (-1, 1)),
    ("down-right", (1, 1)),
    ("down-left", (1, -1)),
    ("up-left", (-1, -1)),
    ("stay", (0, 0)),
];

/// Every move in the cell `from` leads to the cell `to`.
#[derive(Clone, Copy)]
struct Jump {
    from: usize,
    to: usize,
    reward: f64,
}

/// All of a grid's rules but its map.
#[derive(Clone)]
struct Laws {
    noise: f64,
    step_reward: f64,
    bump_reward: f64,
    exits_by_action: bool,
    move_count: usize,
    /// For each column, the cells upward.
    wind: Vec<isize>,
    has_gusts: bool,
    /// In the order of their `from`.
    jumps: Vec<Jump>,
}

/// A state is a cell, row by row.
struct World {
    map: Map,
    laws: Laws,
}

impl World {
    fn rules(self) -> Finite {
        let is_marked = self.has_start();
        let is_start = |tile| tile == if is_marked { Tile::Start } else { Tile::Floor };
        let starts: Vec<(f64, usize)> =
            self.map.cells_with(is_start).map(|cell| (1.0, cell)).collect();
        Finite::new(self, starts, Self::transitions)
    }

    fn has_start(&self) -> bool {
        self.map.tiles.contains(&Tile::Start)
    }

    /// A wall has moves too, for an agent on whom the map changes.
    fn transitions(&self, cell: usize, action: Action) -> Vec<Transition> {
        let laws = &self.laws;
        let is_exiting = action == laws.move_count;
        match self.map.tiles[cell] {
            Tile::Exit(reward) if is_exiting => {
                return vec![Transition::certain(cell, reward, true)];
            }
            Tile::Exit(_) if laws.exits_by_action => return Vec::new(),
            _ if is_exiting => return Vec::new(),
            _ => {}
        }
        let (down, right) = MOVES[action].1;
        let headings = [
            (1.0 - laws.noise, (down, right)),
            (laws.noise / 2.0, (-right, down)),
            (laws.noise / 2.0, (right, -down)),
        ];
        let wind = self.wind_at(cell);
        let gusts: &[isize] = if laws.has_gusts && wind != 0 { &[-1, 0, 1] } else { &[0] };
        let mut ways: Vec<Transition> = Vec::with_capacity(headings.len());
        for (probability, heading) in headings.into_iter().filter(|way| way.0 > 0.0) {
            for gust in gusts {
                let (next, reward) = self.landing(cell, heading, wind + gust);
                let way = self.arrival(probability / gusts.len() as f64, next, reward);
                match ways.iter_mut().find(|other| other.outcome() == way.outcome()) {
                    Some(same) => same.probability += way.probability,
                    None => ways.push(way),
                }
            }
        }
        ways
    }

    fn wind_at(&self, cell: usize) -> isize {
        self.laws.wind[cell % self.map.grid.width]
    }

    /// Where a move ends, and what a jump or a bump adds to its reward.
    fn landing(&self, cell: usize, (mut down, right): Heading, mut wind: isize) -> (usize, f64) {
        let jumps = &self.laws.jumps;
        if let Ok(index) = jumps.binary_search_by_key(&cell, |jump| jump.from) {
            return (jumps[index].to, jumps[index].reward);
        }
        // A move against the wind cancels a cell of it, even with the edge behind.
        if down * wind > 0 {
            wind -= down;
            down = 0;
        }
        let (mut next, reward) = match self.neighbour(cell, (down, right)) {
            Some(next) => (next, 0.0),
            None => (cell, self.laws.bump_reward),
        };
        for _ in 0..wind.abs() {
            let Some(blown) = self.neighbour(next, (-wind.signum(), 0)) else { break };
            next = blown;
        }
        (next, reward)
    }

    /// `None` for a wall or the edge.
    fn neighbour(&self, cell: usize, (down, right): Heading) -> Option<usize> {
        let grid = self.map.grid;
        let row = (cell / grid.width).checked_add_signed(down).filter(|&row| row < grid.height)?;
        let column =
            (cell % grid.width).checked_add_signed(right).filter(|&column| column < grid.width)?;
        Some(row * grid.width + column).filter(|&next| self.map.tiles[next] != Tile::Wall)
    }

    fn arrival(&self, probability: f64, next: usize, reward: f64) -> Transition {
        let reward = self.laws.step_reward + reward;
        match self.map.tiles[next] {
            Tile::Exit(prize) if !self.laws.exits_by_action => {
                Transition::new(probability, next, reward + prize, true)
            }
            _ => Transition::new(probability, next, reward, false),
        }
    }

    /// What is in a cell where the agent never has to choose.
    fn mark(&self, cell: usize) -> Option<char> {
        match self.map.tiles[cell] {
            Tile::Wall => Some('#'),
            Tile::Exit(_) if self.laws.exits_by_action => None,
            Tile::Exit(reward) if reward < 0.0 => Some('X'),
            Tile::Exit(_) => Some('G'),
            Tile::Floor | Tile::Start => None,
        }
    }

    /// For each cell, the fewest moves to any of `goals` if there were no noise, or the number of cells.
    fn distances(&self, goals: Vec<usize>) -> Vec<usize> {
        let cells = self.map.tiles.len();
        let mut sources = vec![Vec::new(); cells];
        for cell in self.map.cells_with(Tile::is_floor) {
            for &(_, heading) in &MOVES[..self.laws.move_count] {
                sources[self.landing(cell, heading, self.wind_at(cell)).0].push(cell);
            }
        }
        let mut distances = vec![cells; cells];
        goals.iter().for_each(|&goal| distances[goal] = 0);
        let mut queue = VecDeque::from(goals);
        while let Some(cell) = queue.pop_front() {
            for &source in &sources[cell] {
                if distances[source] == cells {
                    distances[source] = distances[cell] + 1;
                    queue.push_back(source);
                }
            }
        }
        distances
    }
}

impl Scenery for World {
    fn action_count(&self) -> usize {
        self.laws.move_count + usize::from(self.laws.exits_by_action)
    }

    fn action_name(&self, action: Action) -> String {
        MOVES[..self.laws.move_count].get(action).map_or("exit", |known| known.0).to_owned()
    }

    fn state_count(&self) -> usize {
        self.map.tiles.len()
    }

    fn state_name(&self, cell: usize) -> String {
        self.map.grid.cell_name(cell)
    }

    /// With an exit, long enough that a random walk through a small maze is hardly ever cut short.
    fn step_limit(&self) -> u64 {
        let cells = self.map.tiles.len() as u64;
        match self.map.best_exit {
            Some(_) => (400 * cells).min(20_000).max(4 * cells),
            None => cells.max(100),
        }
    }

    fn draw(&self, walker: usize) -> Canvas {
        draw::draw(self, Some(walker))
    }

    fn state_of(&self, observation: &[i32]) -> Option<usize> {
        Some(observation[0] as usize).filter(|&cell| self.mark(cell).is_none())
    }

    /// The best exit's reward, less a little for each move to it. With no exit, the best jump is the goal.
    fn heuristic_values(&self) -> Vec<f64> {
        let best = self.map.best_exit;
        let goals = match best {
            Some(best) => self.map.cells_with(|tile| tile == Tile::Exit(best)).collect(),
            None => {
                let jump = self.laws.jumps.iter().max_by(|a, b| a.reward.total_cmp(&b.reward));
                jump.map(|jump| jump.from).into_iter().collect()
            }
        };
        let cost = (-self.laws.step_reward).max(0.01 / self.map.tiles.len() as f64);
        let value = |(tile, moves): (&Tile, usize)| match *tile {
            Tile::Exit(reward) => reward,
            _ => best.unwrap_or(0.0) - cost * moves as f64,
        };
        self.map.tiles.iter().zip(self.distances(goals)).map(value).collect()
    }

    fn grids(&self, start: usize) -> Vec<StateGrid<usize>> {
        let board = draw::draw(self, self.has_start().then_some(start));
        self.map.grid.on_board(board, &|cell| self.mark(cell))
    }

    fn metric(&self) -> Option<&'static str> {
        self.map.best_exit.map(|_| "success")
    }

    fn achieves(&self, cell: usize) -> bool {
        self.map.best_exit.is_some_and(|best| self.map.tiles[cell] == Tile::Exit(best))
    }
}

#[cfg(test)]
mod tests;
