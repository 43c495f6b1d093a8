//! The keys of `[learner]` that the lab reads on a learner's behalf.

use super::schedule::Horizon;
use crate::base::error::Result;
use crate::base::machine;
use crate::base::settings::{Key, Layer, Settings};
use crate::policy::initial::Initial;

pub(crate) const KEYS: &[Key] = &[
    Key::new("kind", "which learner"),
    Key::new(
        "alpha",
        "the learning rate (also `learning_rate`), from 0 to 1: a number, a schedule, or \"1/n\" for sample averages",
    ),
    Key::new("gamma", "the discount factor (also `discount`), from 0 to 1"),
    Key::new(
        "init",
        "the initial value of every action: a number, or { low, high } for random values",
    ),
    Key::new("warm_start", "a run whose policy to go on from"),
    Key::new(MEMORY_KEY, "the most that the learned values may take; default: half the machine's"),
];

pub(crate) const MEMORY_KEY: &str = "max_memory_mb";
pub(crate) const USUAL_ALPHA: f64 = 0.1;
pub(crate) const USUAL_GAMMA: f64 = 0.99;
/// More than any machine has.
pub(crate) const UNLIMITED_MB: u64 = 1 << 24;

/// Those that stay the same throughout a run.
#[derive(Clone, Copy)]
pub(crate) struct Hyperparameters {
    pub gamma: f64,
    pub initial: Initial,
    pub max_memory_mb: u64,
    /// The limit for a table that could grow without end. It is lower where trials share memory.
    pub max_growth_mb: u64,
    pub horizon: Horizon,
    /// The latest layer that sets anything of the environment.
    pub env_layer: Option<Layer>,
}

impl Hyperparameters {
    pub fn read(settings: &mut Settings, seed: u64, horizon: Horizon) -> Result<Self> {
        Self::read_those(settings, &|_| true, seed, horizon)
    }

    /// Reads only the keys that the learner `takes`.
    pub fn read_those(
        settings: &mut Settings,
        takes: &dyn Fn(&str) -> bool,
        seed: u64,
        horizon: Horizon,
    ) -> Result<Self> {
        // The default depends on the machine, and so stays out of the resolved config.
        let max_memory_mb = match settings.layer(MEMORY_KEY) {
            Some(_) if takes(MEMORY_KEY) => settings.count(MEMORY_KEY, 1, 1..=UNLIMITED_MB)?,
            _ => machine::memory_share_mb(),
        };
        let gamma =
            if takes("gamma") { settings.number("gamma", USUAL_GAMMA, 0.0..=1.0)? } else { 1.0 };
        let initial =
            if takes("init") { Initial::read(settings, seed)? } else { Initial::constant(0.0) };
        Ok(Self {
            gamma,
            initial,
            max_memory_mb,
            max_growth_mb: max_memory_mb,
            horizon,
            env_layer: None,
        })
    }
}

pub(super) fn is_squashed(settings: &mut Settings) -> Result<bool> {
    Ok(settings.layer("output").is_some()
        && settings.choice("output", &[("linear", false), ("tanh", true)])?)
}

/// A learning rate above 1 overshoots its TD target, unless tanh takes most of the step away again.
pub(crate) fn largest_alpha(learner: &Settings) -> Result<f64> {
    Ok(if is_squashed(&mut learner.clone())? { 16.0 } else { 1.0 })
}
