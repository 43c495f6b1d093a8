//! What a picture of values is made from.

use crate::base::scene::Scene;
use crate::env::state_grid::{Ground, Square};
use crate::policy::maps::{PolicyMap, Rated};

/// One set of values: a run's, an agent's, or those after some sweeps.
pub(crate) struct ValueLayers {
    /// What tells it from the others in its picture, such as `sweep 3`; empty if it is alone.
    pub label: String,
    pub maps: Vec<PolicyMap>,
    /// Whether the numbers are the probabilities of the likeliest actions, for want of values.
    pub are_probabilities: bool,
    /// The squares that its policy most likely visits from the start: a map's number, a row, a column.
    pub path: Vec<[usize; 3]>,
}

impl ValueLayers {
    pub fn new(label: &str, maps: Vec<PolicyMap>) -> Self {
        Self { label: label.to_owned(), maps, are_probabilities: false, path: Vec::new() }
    }

    /// What tells one of its maps from all others.
    pub(super) fn caption(&self, map: &PolicyMap) -> String {
        if self.maps.len() == 1 || map.title.is_empty() {
            self.label.clone()
        } else if self.label.is_empty() {
            map.title.clone()
        } else {
            format!("{}, {}", map.title, self.label)
        }
    }
}

pub(super) fn rated(square: &Square<Rated>) -> Option<&Rated> {
    match square {
        Square::State(rated) => Some(rated),
        Square::Mark(_) => None,
    }
}

pub(super) fn states(map: &PolicyMap) -> impl Iterator<Item = &Rated> {
    map.squares.iter().filter_map(rated)
}

/// The board's drawing, if it has one that covers the map.
pub(super) fn scene_of(map: &PolicyMap) -> Option<&Scene> {
    let Ground::Board(canvas) = &map.ground else { return None };
    let (height, width) = map.squares.dim();
    canvas.scene.as_deref().filter(|scene| scene.rows == (0..height) && scene.columns == (0..width))
}
