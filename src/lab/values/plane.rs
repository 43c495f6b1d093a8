//! A grid of states over an observation of two real numbers, which stands in for a list of all.

use std::sync::Arc;

use ndarray::Array2;

use super::named::action_names;
use crate::base::error::Result;
use crate::base::number;
use crate::env::any::AnyEnv;
use crate::env::capability::highest;
use crate::env::state_grid::{Coordinate, Ground, Square, StateGrid};
use crate::policy::atlas::TableState;
use crate::policy::learned::Policy;
use crate::report::values::Names;

/// The most steps along an axis.
const MAX_STEPS: f64 = 100.0;

/// The states are numbered row by row. The first number runs across, and the second up.
pub(super) struct Plane {
    pub grid: StateGrid<usize>,
    pub names: Arc<Names>,
    states: Vec<TableState>,
}

impl Plane {
    /// `None` unless the observation is two real numbers with bounds. Every action counts as legal.
    pub fn of(env: &dyn AnyEnv) -> Option<Self> {
        let space = env.space();
        let [across, up] = space.bounds().try_into().ok().filter(|_| space.is_real())?;
        let xs = round_points(across)?;
        let mut ys = round_points(up)?;
        ys.reverse();
        let mut states = Vec::new();
        let mut names = Vec::new();
        for (y, y_label) in &ys {
            for (x, x_label) in &xs {
                names.push((states.len(), format!("{x_label},{y_label}")));
                let is_legal = vec![true; env.action_count()];
                states.push(TableState { key: Vec::new(), is_legal, features: vec![*x, *y] });
            }
        }
        let coordinate = |name, points: &[(f64, String)]| Coordinate {
            name,
            labels: points.iter().map(|(_, label)| label.clone()).collect(),
        };
        let square = |(row, column)| Square::State(row * xs.len() + column);
        let grid = StateGrid {
            title: String::new(),
            squares: Array2::from_shape_fn((ys.len(), xs.len()), square),
            ground: Ground::Plane {
                rows: coordinate("feature 1", &ys),
                columns: coordinate("feature 0", &xs),
            },
        };
        let names = Names { states: names, actions: action_names(env), terminals: Vec::new() };
        Some(Self { grid, names: Arc::new(names), states })
    }

    /// State by state, for each action.
    pub fn ratings(&self, policy: &dyn Policy) -> Result<Vec<f64>> {
        let actions = self.names.actions.len();
        let mut ratings = vec![0.0; self.states.len() * actions];
        for (state, ratings) in self.states.iter().zip(ratings.chunks_mut(actions)) {
            policy.rate_legal(state.state(), ratings)?;
        }
        Ok(ratings)
    }

    /// `None` if the policy has no V(s) apart from its ratings.
    pub fn state_values(&self, policy: &dyn Policy) -> Option<Vec<f64>> {
        self.states.iter().map(|state| policy.state_value(state.state())).collect()
    }

    /// In each state, the probability of the likeliest action. `None` unless the policy is stochastic.
    pub fn certainties(&self, policy: &dyn Policy) -> Option<Vec<f64>> {
        let certainty =
            |state: &TableState| Some(highest(&policy.shown_probabilities(state.state())?));
        self.states.iter().map(certainty).collect()
    }
}

/// The multiples of a round step that lie within the bounds, each with its label.
fn round_points([low, high]: [f64; 2]) -> Option<Vec<(f64, String)>> {
    if !(1e-12..1e12).contains(&(high - low)) {
        return None;
    }
    let step = number::round_step((high - low) / MAX_STEPS);
    let decimals = number::decimals_for(step, 1);
    // A bound that was once an `f32` may fall just short of a multiple.
    let first = (low / step - 1e-3).ceil() as i64;
    let last = (high / step + 1e-3).floor() as i64;
    let point = |multiple| {
        let at = multiple as f64 * step;
        (at, format!("{at:.decimals$}"))
    };
    Some((first..=last).map(point).collect())
}
