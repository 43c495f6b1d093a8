//! A linear function of tiles (Sutton and Barto, section 9.4), as action values or as a policy's state values.
//!
//! ```text
//! q̂(s, a) = wᵀ x(s, a)     or     v̂(s) = wᵀ x(s)
//! ```
//!
//! The features x are binary, with a 1 for each tiling, and so are held as the places of their ones.

use super::tiles::{Layout, TileCoder};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::{machine, number};
use crate::env::rules::Action;
use crate::learn::episode::Episode;
use crate::policy::learned::Policy;
use crate::policy::state::State;
use crate::policy::task::Task;
use crate::policy::tensor::{Tensors, misfit};

const WEIGHTS: &str = "weights";
const ACTION_COUNTS: &str = "action_counts";
/// Far beyond any return, and so far within a float that no weight can overflow unseen.
const LARGEST_ERROR: f64 = 1e24;
/// Each action's count where none has been seen, so that all are then equally likely.
const PRIOR_COUNT: f64 = 1e-9;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// q̂, while exploring by it.
    Control,
    /// v̂ of `learner.policy`, while following that.
    Prediction,
}

pub(super) struct Weights {
    /// By tile, and in control within that by action.
    pub w: Vec<f64>,
    goal: Goal,
    coder: TileCoder,
    /// In prediction, how often each action was taken in each tile. The run plays by them.
    action_counts: Vec<f64>,
    /// What the memory limit leaves for a learner that grows.
    pub spare_bytes: u64,
    /// Room for a state's observation, and for its action values.
    observation: Vec<f64>,
    action_values: Vec<f64>,
}

impl Weights {
    /// The learner keeps `bytes_beside` each weight.
    pub fn new(goal: Goal, layout: &Layout, task: &Task, bytes_beside: usize) -> Result<Self> {
        let actions = task.action_count();
        let [outputs, counts] = if goal == Goal::Control { [actions, 0] } else { [1, actions] };
        // Saving makes a copy.
        let bytes_per_tile = 2 * size_of::<f64>() * (outputs + counts) + bytes_beside * outputs;
        let spare_bytes = spare_bytes(layout.tile_count(), bytes_per_tile, task.max_memory_mb)?;
        let coder = TileCoder::new(layout);
        let initial = |weight| task.initial.value([weight as u64]) / coder.tiling_count() as f64;
        Ok(Self {
            w: (0..coder.tile_count * outputs).map(initial).collect(),
            goal,
            action_counts: vec![0.0; coder.tile_count * counts],
            coder,
            spare_bytes,
            observation: vec![0.0; task.feature_count()],
            action_values: vec![0.0; actions],
        })
    }

    /// Room for the features of one state.
    pub fn blank_features(&self) -> Vec<usize> {
        vec![0; self.coder.tiling_count()]
    }

    /// `learner.alpha` over the number of tilings, so that at 1 an update reaches its target.
    pub fn alpha(&self, episode: &Episode<'_>) -> f64 {
        episode.alpha() / self.coder.tiling_count() as f64
    }

    /// Chooses A in the episode's state S, and writes x(S, A), or in prediction x(S).
    #[inline]
    pub fn choose(&mut self, episode: &mut Episode<'_>, x: &mut [usize]) -> Result<Action> {
        episode.state().write_features(&mut self.observation);
        for (place, tile) in x.iter_mut().zip(self.coder.tiles(&mut self.observation)) {
            *place = tile;
        }
        let actions = self.action_values.len();
        if self.goal == Goal::Prediction {
            let a = match actions {
                1 => 0,
                _ => episode.follow(&episode.probabilities_of(|aids| &aids.target)?)?,
            };
            for &tile in &*x {
                self.action_counts[tile * actions + a] += 1.0;
            }
            return Ok(a);
        }
        episode.state().write_mask(&mut self.action_values);
        add_rows(&self.w, x.iter().copied(), &mut self.action_values);
        let a = episode.explore(&self.action_values)?;
        for place in x {
            *place = *place * actions + a;
        }
        Ok(a)
    }

    /// wᵀ x.
    #[inline]
    pub fn value(&self, x: &[usize]) -> f64 {
        x.iter().map(|&i| self.w[i]).sum()
    }

    /// w ← w + change x.
    #[inline]
    pub fn add(&mut self, x: &[usize], change: f64) {
        for &i in x {
            self.w[i] += change;
        }
    }
}

/// Adds to `sums` the row of `table` for each tile.
#[inline]
fn add_rows(table: &[f64], tiles: impl Iterator<Item = usize>, sums: &mut [f64]) {
    let width = sums.len();
    for tile in tiles {
        for (sum, entry) in sums.iter_mut().zip(&table[tile * width..][..width]) {
            *sum += entry;
        }
    }
}

/// Passes a TD error on, unless it shows that the weights are diverging.
#[inline]
pub(super) fn bounded(td_error: f64) -> Result<f64> {
    if td_error.abs() < LARGEST_ERROR { Ok(td_error) } else { Err(diverged()) }
}

#[cold]
fn diverged() -> Error {
    Error::new(ErrorKind::Diverged, "the weights diverged").fix(
        "lower `learner.alpha`; the larger `learner.n` or `learner.lambda`, the lower it must be",
    )
}

/// What is left of the limit, if the tiles fit within it.
fn spare_bytes(tiles: f64, bytes_per_tile: usize, max_memory_mb: u64) -> Result<u64> {
    const MB: f64 = 1_048_576.0;
    let limit_mb = max_memory_mb.min(machine::memory_mb());
    let needed_mb = tiles * bytes_per_tile as f64 / MB;
    if needed_mb <= limit_mb as f64 {
        return Ok(((limit_mb as f64 - needed_mb) * MB) as u64);
    }
    let written = |count: f64| {
        if count < 1e15 { number::count(count.ceil() as u64) } else { "over 10^15".to_owned() }
    };
    let (tiles, needed_mb) = (written(tiles), written(needed_mb));
    let cause = format!("{tiles} tiles would take {needed_mb} MB, and the limit is {limit_mb} MB");
    Err(Error::input(cause).for_want_of_memory().fix(
        "lower `learner.tiles` or `learner.tilings`, tile fewer features together by `learner.groups`, \
         or raise `learner.max_memory_mb`",
    ))
}

impl Policy for Weights {
    fn rate(&self, state: State<'_>, ratings: &mut [f64]) {
        let (table, least) = match self.goal {
            Goal::Control => (&self.w, 0.0),
            Goal::Prediction => (&self.action_counts, PRIOR_COUNT),
        };
        ratings.fill(least);
        add_rows(table, self.coder.tiles(&mut state.features()), ratings);
    }

    fn is_stochastic(&self) -> bool {
        self.goal == Goal::Prediction
    }

    fn state_value(&self, state: State<'_>) -> Option<f64> {
        let value = || self.coder.tiles(&mut state.features()).map(|tile| self.w[tile]).sum();
        (self.goal == Goal::Prediction).then(value)
    }

    fn save(&self) -> Result<Tensors> {
        let tiles = self.coder.tile_count;
        let mut tensors = Tensors::default();
        for (name, table) in [(WEIGHTS, &self.w), (ACTION_COUNTS, &self.action_counts)] {
            if !table.is_empty() {
                tensors = tensors.with_array(name, &[tiles, table.len() / tiles], table.clone());
            }
        }
        Ok(tensors)
    }

    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        for (name, table) in [(WEIGHTS, &mut self.w), (ACTION_COUNTS, &mut self.action_counts)] {
            if table.is_empty() {
                continue;
            }
            let saved = tensors.elements::<f64>(name)?;
            if saved.len() != table.len() || !saved.clone().all(f64::is_finite) {
                return Err(misfit(name));
            }
            table.clear();
            table.extend(saved);
        }
        Ok(())
    }
}
