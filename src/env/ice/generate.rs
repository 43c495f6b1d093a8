//! Random maps that are solvable by construction.

use ndarray::Array2;
use rand::RngExt;
use rustc_hash::FxHashSet;

use super::map::{Map, Spot, Tile};
use super::rink::Rink;
use crate::base::seed::{Rng, Stream};

/// Most scatterings of rocks make a dull maze, so the best of several is kept.
const ATTEMPTS: usize = 24;
/// Large maps get fewer attempts, so that all of them together cover about this many cells.
const CELL_BUDGET: usize = 2_000_000;

/// A walled map of at least 5 by 5, with about `rocks` of its inside made of rock.
pub(super) fn generate(width: usize, height: usize, rocks: f64, penguin: bool, seed: u64) -> Map {
    let mut rng = Stream::Map.rng(seed);
    let attempts = (CELL_BUDGET / (width * height)).clamp(1, ATTEMPTS);
    let attempt = |_| {
        let mut rink = Rink::new(scatter(width, height, rocks, &mut rng));
        if penguin {
            let mut stops = Vec::new();
            rink.flood(|skater, _| stops.push(skater.at));
            rink.map.penguin = Some(stops[stops.len() / 2]);
        }
        let (exit, moves) = farthest_rock(&rink);
        rink.map.tiles[exit.pair()] = Tile::Exit;
        (rink.map, moves)
    };
    (0..attempts).map(attempt).max_by_key(|&(_, moves)| moves).expect("there is an attempt").0
}

fn scatter(width: usize, height: usize, rocks: f64, rng: &mut Rng) -> Map {
    let mut tiles = Array2::from_shape_fn((height, width), |(row, column)| {
        let border = row == 0 || column == 0 || row == height - 1 || column == width - 1;
        if border || rng.random_bool(rocks) { Tile::Rock } else { Tile::Ice }
    });
    let (row, column) = (rng.random_range(1..height - 1), rng.random_range(1..width - 2));
    // Two cells side by side leave the skater a move, and the penguin a place.
    tiles[(row, column)] = Tile::Ice;
    tiles[(row, column + 1)] = Tile::Ice;
    Map { tiles, start: Spot::new(row, column), penguin: None }
}

/// The rock that takes the most moves to bump into with the exit open, and those moves. Made
/// an exit, it stops earlier slides just as the rock did, so the route to it holds.
fn farthest_rock(rink: &Rink) -> (Spot, usize) {
    let mut bumped = FxHashSet::default();
    let mut farthest = None;
    rink.flood(|skater, moves| {
        for direction in 0..4 {
            let stopped = rink.slide(skater, direction);
            let rock = rink.map.neighbour(stopped.at, direction).expect("the map is walled");
            if stopped.exit_open && bumped.insert(rock) {
                farthest = Some((rock, moves + 1));
            }
        }
    });
    farthest.expect("the penguin stands where a slide stops")
}
