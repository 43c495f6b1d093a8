//! Learners, and the exploration and schedules that drive them.

pub(crate) mod cutoff;
pub(crate) mod explore;
pub(crate) mod explore_plan;
pub(crate) mod initial;
pub(crate) mod ntuple;
pub(crate) mod schedule;
pub(crate) mod tabular;
pub(crate) mod tensor;
pub(crate) mod trainer;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::machine;
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use crate::env::capability::Policy;
use crate::env::rules::Rules;
use crate::env::simulator::{Env, Simulator};
use cutoff::Cutoff;
use explore::Exploration;
use initial::Initial;
pub(crate) use ntuple::raw::at_full_speed;
use schedule::{Counts, Horizon};
use tensor::Tensors;

/// The keys that every learner takes.
pub(crate) const KEYS: &[Key] = &[
    Key::new("kind", "which learner"),
    Key::new("alpha", "the step size, from 0 to 1: a number or a schedule"),
    Key::new("gamma", "the discount, from 0 to 1"),
    Key::new(
        "init",
        "the value of what was never tried: a number, or { low, high } for random values",
    ),
    Key::new("warm_start", "a run whose policy to go on from"),
    Key::new(MEMORY_KEY, "the most that the learned values may take; default: half the machine's"),
];

pub(crate) const MEMORY_KEY: &str = "max_memory_mb";

/// Learners that need the same of an environment, and share its defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Tabular,
    Ntuple,
}

/// A learner as configs name it.
pub(crate) struct Kind {
    pub name: &'static str,
    pub about: &'static str,
    pub family: Family,
    /// Those beyond [`KEYS`].
    pub keys: &'static [Key],
    /// TOML for `[learner]`, which wins over the environment's defaults.
    pub defaults: &'static str,
    /// The keys that give saved values their meaning, which a warm start must keep.
    pub meaning: &'static [&'static str],
}

pub(crate) fn kinds() -> impl Iterator<Item = &'static Kind> {
    tabular::kinds().chain([&ntuple::KIND])
}

/// Makes a learner of one family for some rules, reading the keys of its kind.
pub(crate) type Build<R> = fn(&R, &Kind, Basics, &mut Settings) -> Result<Box<dyn Learner<R>>>;

/// What the schedules say for one episode.
#[derive(Clone, Copy)]
pub(crate) struct Rates {
    pub alpha: f64,
    pub exploration: Exploration,
    pub done: Counts,
}

/// Something that improves a policy from experience.
pub(crate) trait Learner<R: Rules>: Policy<R> {
    /// Plays the episode that `env` was just reset to, and learns from it. It tells `cutoff` of every
    /// step before it learns from that.
    fn learn_episode(
        &mut self,
        env: &mut Simulator<R>,
        rates: Rates,
        rng: &mut Rng,
        cutoff: &mut Cutoff<'_>,
    ) -> Result<()>;

    /// The step size that it uses at these rates.
    fn alpha(&self, rates: Rates) -> f64 {
        rates.alpha
    }

    /// A learner for another thread, which shares this one's values; `None` if there can be none.
    fn colleague(&self, _rules: &R) -> Option<Box<dyn Learner<R>>> {
        None
    }

    /// All that playing needs.
    fn save(&self) -> Tensors;

    /// Takes over what a learner with the same settings saved.
    fn load(&mut self, tensors: &Tensors) -> Result<()>;

    /// What going on with training needs beyond that.
    fn save_progress(&self) -> Tensors;

    /// Follows [`load`](Self::load).
    fn load_progress(&mut self, tensors: &Tensors) -> Result<()>;

    /// The most memory that it can come to take.
    fn most_bytes(&self) -> u64;
}

/// The settings that every learner has, apart from its schedules.
#[derive(Clone, Copy)]
pub(crate) struct Basics {
    pub gamma: f64,
    pub initial: Initial,
    pub max_memory_mb: u64,
    /// The limit for a table that could grow without end. It is lower where trials share memory.
    pub max_growth_mb: u64,
    pub horizon: Horizon,
}

impl Basics {
    pub fn read(settings: &mut Settings, seed: u64, horizon: Horizon) -> Result<Self> {
        // The default depends on the machine, and so stays out of the resolved config.
        let given = settings
            .layer(MEMORY_KEY)
            .map(|_| settings.count(MEMORY_KEY, 1, 1..=1 << 24))
            .transpose()?;
        let max_memory_mb = given.unwrap_or_else(machine::memory_share_mb);
        Ok(Self {
            horizon,
            gamma: settings.number("gamma", 0.99, 0.0..=1.0)?,
            initial: Initial::read(settings, seed)?,
            max_memory_mb,
            max_growth_mb: max_memory_mb,
        })
    }
}

/// What the next state's value is multiplied by. Where the turn has passed, it is the other side's.
#[inline(always)]
fn discount<R: Rules>(gamma: f64, was_rivals_turn: bool, env: &Simulator<R>) -> f64 {
    if env.rules().is_rivals_turn(env.state()) == was_rivals_turn { gamma } else { -gamma }
}

#[cold]
fn diverged() -> Error {
    Error::new(ErrorKind::Diverged, "a learned value became infinite or NaN")
        .fix("lower `learner.alpha` or `learner.gamma`, or bring `learner.init` nearer to the real returns")
}

/// A step above 1 overshoots its target, unless tanh takes most of it away again.
pub(crate) fn largest_alpha(learner: &Settings) -> Result<f64> {
    Ok(if ntuple::is_squashed(&mut learner.clone())? { 16.0 } else { 1.0 })
}

#[cfg(test)]
mod tests;
