//! The lab: from names and files to trained runs, evaluations, comparisons and plots.

pub(crate) mod adviser;
pub(crate) mod agents;
mod atlas;
pub(crate) mod baselines;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod compare;
pub(crate) mod config;
pub(crate) mod environment;
mod equipment;
pub(crate) mod evaluate;
mod exact_curves;
pub(crate) mod experiment;
pub(crate) mod export;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod hand_ins;
pub(crate) mod import;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod inspect;
pub(crate) mod keys;
pub(crate) mod list;
mod opponents;
pub(crate) mod plan;
pub(crate) mod play;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod plot;
mod plot_table;
mod policies;
pub(crate) mod presets;
pub(crate) mod replay;
mod seating;
pub(crate) mod session;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod solve;
pub(crate) mod solve_options;
pub(crate) mod solve_stepwise;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod sweep;
pub(crate) mod train;
mod trainer;
mod unused;
pub(crate) mod values;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod verify;
mod warm_start;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::base::names;
use crate::env::rules::Action;
use crate::eval::situation::Situation;
use crate::learn::entry::LearnerEntry;
use crate::policy::state::State;
use crate::registry::Registry;
use crate::registry::entry::Entry;

/// Training, judging, solving and plotting, as methods. It knows the built-in environments and
/// learners, and any that are added [`with`](Self::with) and [`with_learner`](Self::with_learner).
///
/// Methods take configs, environments and agents by the same text as the command line.
pub struct Lab {
    pub(crate) registry: Registry,
    deadline: Deadline,
    cache: Option<PathBuf>,
    on_solving: Arc<dyn Fn(f64, Duration) + Send + Sync>,
}

impl Lab {
    /// A lab with the built-in environments and learners.
    pub fn new() -> Self {
        let cache = std::env::var_os("ICELAB_CACHE").map(PathBuf::from);
        #[cfg(not(target_family = "wasm"))]
        let cache = cache.or_else(|| Some(dirs::cache_dir()?.join("icelab")));
        Self {
            registry: Registry::built_in(),
            deadline: Deadline::NONE,
            cache,
            on_solving: Arc::new(|_, _| {}),
        }
    }

    /// Keeps large exact solutions in this folder, or nowhere. By default it is the one that the
    /// variable `ICELAB_CACHE` names, or else `icelab` in the platform's cache folder.
    #[must_use]
    pub fn cache_in(self, cache: Option<PathBuf>) -> Self {
        Self { cache, ..self }
    }

    /// Tells `report` how much of a long solve or count is done, from 0 to 1, and the time left.
    #[must_use]
    pub(crate) fn on_solving(self, report: impl Fn(f64, Duration) + Send + Sync + 'static) -> Self {
        Self { on_solving: Arc::new(report), ..self }
    }

    /// Adds an environment. It replaces any of the same name.
    #[must_use]
    pub fn with(mut self, entry: Entry) -> Self {
        self.registry.environments.retain(|known| known.name != entry.name);
        self.registry.environments.push(Arc::new(entry));
        self
    }

    /// Adds a learner, which `learner.kind` then names. It replaces any of the same name.
    #[must_use]
    pub fn with_learner(mut self, entry: LearnerEntry) -> Self {
        self.registry.learners.retain(|known| !names::same(known.name, entry.name));
        self.registry.learners.push(Arc::new(entry));
        self
    }

    /// Adds an evaluation function for searches, as in `alphabeta:depth=4,value=NAME` or
    /// `expectimax:value=NAME`. It estimates the return still to come from a state that is not terminal.
    /// In a game it estimates, on any scale, how well the side to move stands, and a win is above all.
    #[must_use]
    pub fn with_evaluation(
        mut self,
        name: &str,
        evaluate: impl Fn(State<'_>) -> f64 + Send + Sync + 'static,
    ) -> Self {
        self.registry.evaluation_functions.insert(0, (name.to_owned(), Arc::new(evaluate)));
        self
    }

    /// Adds an agent, which goes by `name` wherever an agent is named. Threads call `choose` at
    /// once and in no fixed order, so it should keep no state.
    #[must_use]
    pub fn with_agent(
        mut self,
        name: &str,
        choose: impl Fn(&Situation) -> Result<Action> + Send + Sync + 'static,
    ) -> Self {
        self.registry.agents.insert(0, (name.to_owned(), Arc::new(choose)));
        self
    }

    /// Makes evaluating and solving fail with [`Interrupted`](crate::ErrorKind::Interrupted) soon
    /// after `flag` is set. Training stops as it does through its progress, and saves itself.
    #[must_use]
    pub fn stopped_by(self, flag: &'static AtomicBool) -> Self {
        Self { deadline: Deadline::at_request(Arc::new(flag)), ..self }
    }

    /// The same lab, whose work stops at another deadline.
    fn until(&self, deadline: Deadline) -> Self {
        Self {
            registry: self.registry.clone(),
            deadline,
            cache: self.cache.clone(),
            on_solving: Arc::clone(&self.on_solving),
        }
    }
}

impl Default for Lab {
    fn default() -> Self {
        Self::new()
    }
}
