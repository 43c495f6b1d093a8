//! How a person feels their way through a maze, with no route in mind.

use rustc_hash::FxHashMap;

use super::map::{Spot, Tile};
use super::{Ice, Skater};
use crate::env::capability::Rater;
use crate::env::rules::{Move, Rules};

/// Takes the exit if it can, else the penguin, else the least visited stop. Among those it
/// heads for what it needs next, as the crow flies.
#[derive(Clone)]
pub(crate) struct Seeker {
    exits: Vec<Spot>,
    visits: FxHashMap<Skater, u32>,
}

impl Seeker {
    pub fn new(ice: &Ice) -> Self {
        let map = &ice.rink.map;
        let exits = map.spots().filter(|&at| map.tile(at) == Tile::Exit).collect();
        Self { exits, visits: FxHashMap::default() }
    }

    /// From 0 at the far corner to 1 at the target.
    fn nearness(&self, ice: &Ice, skater: Skater) -> f64 {
        let map = &ice.rink.map;
        let targets = if skater.exit_open { &self.exits[..] } else { map.penguin.as_slice() };
        let distance =
            |to: &Spot| to.row.abs_diff(skater.at.row) + to.column.abs_diff(skater.at.column);
        let nearest = targets.iter().map(distance).min().unwrap_or(0);
        1.0 - f64::from(nearest) / (map.width() + map.height()) as f64
    }
}

impl Rater<Ice> for Seeker {
    fn rate(&mut self, ice: &Ice, skater: &Skater, _: u64, values: &mut [f64]) {
        *self.visits.entry(*skater).or_default() += 1;
        ice.each_move(skater, |action, made| {
            values[action] = match made {
                Move::End(..) => 3.0,
                Move::Continue(_, next) if next.exit_open != skater.exit_open => 2.0,
                Move::Continue(_, next) => {
                    self.nearness(ice, next)
                        - f64::from(self.visits.get(&next).copied().unwrap_or(0))
                }
            };
        });
    }

    fn reset(&mut self) {
        self.visits.clear();
    }
}
