//! Where an environment's states lie and what they are called, by their keys.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::learned::Policy;
use super::maps::PolicyMap;
use super::state::State;
use super::tensor::Tensors;
use crate::base::error::Result;
use crate::env::any::AnyState;
use crate::env::state_grid::{Ground, Square, StateGrid};

/// All that a policy may ask of a state, kept apart from its environment.
#[derive(Default)]
pub(crate) struct TableState {
    pub key: Vec<u64>,
    /// By action.
    pub is_legal: Vec<bool>,
    /// Empty where only a table will ask.
    pub features: Vec<f64>,
}

impl TableState {
    pub fn state(&self) -> State<'_> {
        State { inner: self, key: &self.key }
    }
}

impl AnyState for TableState {
    fn action_count(&self) -> usize {
        self.is_legal.len()
    }

    fn write_key(&self, key: &mut [u64]) {
        key.copy_from_slice(&self.key);
    }

    fn mark_legal(&self, values: &mut [f64]) {
        for (value, _) in values.iter_mut().zip(&self.is_legal).filter(|(_, legal)| **legal) {
            *value = 0.0;
        }
    }

    fn features(&self) -> Vec<f64> {
        self.features.clone()
    }

    fn write_features(&self, features: &mut [f64]) {
        for (written, &feature) in features.iter_mut().zip(&self.features) {
            *written = feature;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Place {
    pub grid: usize,
    pub row: usize,
    pub column: usize,
}

/// The states that lie on grids are numbered from 0.
#[derive(Default)]
pub(crate) struct Atlas {
    pub grids: Vec<StateGrid<usize>>,
    pub states: Vec<TableState>,
    /// By state.
    pub places: Vec<Place>,
    numbers: FxHashMap<Vec<u64>, usize>,
    /// Those that the environment gives its states.
    pub names: FxHashMap<Vec<u64>, String>,
}

impl Atlas {
    /// `draw` lays a policy out on the environment's grids. A table needs no `features`, and any other policy does.
    pub fn new(
        features: bool,
        draw: &dyn Fn(Arc<dyn Policy>) -> Result<Vec<PolicyMap>>,
    ) -> Result<Self> {
        let numbering = Arc::new(Numbering { features, states: Mutex::default() });
        let maps = draw(numbering.clone())?;
        let states =
            std::mem::take(&mut *numbering.states.lock().unwrap_or_else(PoisonError::into_inner));
        let number = |map: &PolicyMap| map.map(|rated| Square::State(rated.value as usize));
        let grids: Vec<StateGrid<usize>> = maps.iter().map(number).collect();
        let mut places = vec![Place { grid: 0, row: 0, column: 0 }; states.len()];
        let mut numbers = FxHashMap::default();
        for (grid, layer) in grids.iter().enumerate() {
            for ((row, column), square) in layer.squares.indexed_iter() {
                if let Square::State(s) = *square {
                    places[s] = Place { grid, row, column };
                    numbers.insert(states[s].key.clone(), s);
                }
            }
        }
        Ok(Self { grids, states, places, numbers, names: FxHashMap::default() })
    }

    pub fn find(&self, key: &[u64]) -> Option<usize> {
        self.numbers.get(key).copied()
    }

    /// The environment's name for a state, or else its place.
    pub fn name(&self, key: &[u64]) -> Option<String> {
        if let Some(name) = self.names.get(key) {
            return Some(name.clone());
        }
        let Place { grid, row, column } = self.places[self.find(key)?];
        Some(match &self.grids[grid].ground {
            Ground::Board(_) => format!("{row},{column}"),
            Ground::Line(line) => line.labels[column].clone(),
            Ground::Plane { rows, columns } => {
                format!("{},{}", rows.labels[row], columns.labels[column])
            }
        })
    }
}

/// A policy that keeps each state that it is asked about, and gives the state's number as its value.
/// Its map is thus a map of numbers, for which no code is compiled for each environment.
struct Numbering {
    features: bool,
    states: Mutex<Vec<TableState>>,
}

impl Policy for Numbering {
    fn rate(&self, state: State<'_>, ratings: &mut [f64]) {
        let mut states = self.states.lock().unwrap_or_else(PoisonError::into_inner);
        ratings.fill(states.len() as f64);
        states.push(TableState {
            key: state.key.to_vec(),
            is_legal: state.inner.mask(),
            features: if self.features { state.features() } else { Vec::new() },
        });
    }

    fn save(&self) -> Result<Tensors> {
        Ok(Tensors::default())
    }

    fn load(&mut self, _: &Tensors) -> Result<()> {
        Ok(())
    }
}
