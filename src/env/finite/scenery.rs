//! All that a finite problem has beyond its transitions.

use ndarray::Array2;

use crate::base::canvas::{Canvas, Style};
use crate::base::seed::Rng;
use crate::env::observed::Space;
use crate::env::rules::{Action, Outcome};
use crate::env::state_grid::{Coordinate, Ground, Square, StateGrid};

pub(super) const MAP_TITLE: &str = "The best action and its value";
pub(super) const CURRENT: Style = Style::new([255, 255, 255], [0, 95, 175]).bold();

pub(super) trait Scenery: Send + Sync {
    fn action_count(&self) -> usize;

    fn action_name(&self, action: Action) -> String;

    fn state_count(&self) -> usize;

    fn state_name(&self, state: usize) -> String;

    fn step_limit(&self) -> u64;

    fn draw(&self, state: usize) -> Canvas;

    /// By default, programs see a state's own number.
    fn space(&self) -> Space {
        Space::whole(Vec::new(), vec![self.state_count() as i32 - 1])
    }

    fn observe(&self, state: usize, observation: &mut [i32]) {
        observation[0] = state as i32;
    }

    fn state_of(&self, observation: &[i32]) -> Option<usize> {
        Some(observation[0] as usize)
    }

    /// By state, a heuristic estimate of its value. Empty if there is none.
    fn heuristic_values(&self) -> Vec<f64> {
        Vec::new()
    }

    /// The action of a heuristic that has no values, if there is one.
    fn rule_of_thumb(&self, _state: usize) -> Option<Action> {
        None
    }

    /// Where the states lie. `start` is one that an episode may begin in.
    fn grids(&self, _start: usize) -> Vec<StateGrid<usize>> {
        Vec::new()
    }

    /// The name of what an episode may achieve, if there is such a thing.
    fn metric(&self) -> Option<&'static str> {
        None
    }

    /// Whether an episode that ends in `state` has achieved it.
    fn achieves(&self, _state: usize) -> bool {
        false
    }

    /// Where rewards are random and the transitions hold only their means: what draws the outcomes in play.
    fn sampler(&self) -> Option<Sampler> {
        None
    }
}

/// Draws what follows an afterstate.
pub(super) type Sampler = Box<dyn Fn(usize, &mut Rng) -> Outcome<usize> + Send + Sync>;

/// Some states side by side, as one grid. `name` is what they measure.
pub(super) fn line(
    scenery: &dyn Scenery,
    name: &'static str,
    states: std::ops::Range<usize>,
) -> Vec<StateGrid<usize>> {
    let labels = states.clone().map(|state| scenery.state_name(state)).collect();
    let square = |(_, column)| Square::State(states.start + column);
    vec![StateGrid {
        title: MAP_TITLE.to_owned(),
        squares: Array2::from_shape_fn((1, states.len()), square),
        ground: Ground::Line(Coordinate { name, labels }),
    }]
}
