//! A reinforcement-learning lab for small games.
//!
//! [`Lab`] trains, evaluates, compares, solves and plots. It prints nothing and returns typed errors.
//!
//! ```
//! use icelab::{Config, EvalOptions, Lab, TrainOptions};
//!
//! # let scratch = tempfile::tempdir().unwrap();
//! let lab = Lab::new();
//! let mut options = TrainOptions::default();
//! # options.out = Some(scratch.path().join("run"));
//! let report = lab.train(&Config::load("ice-penguin")?.set("seed=7")?, &options)?;
//!
//! let evaluation = lab.evaluate(&report.run.to_string_lossy(), &EvalOptions::default())?;
//! assert_eq!(evaluation.mean_steps, 8.0);
//! # Ok::<(), icelab::Error>(())
//! ```
//!
//! An environment can also be stepped directly, through the Gym-like [`Env`]:
//!
//! ```
//! use icelab::envs::Twenty48;
//! use icelab::{Env, Simulator, Status};
//!
//! let mut env = Simulator::new(Twenty48::default());
//! env.reset(1);
//! while env.status() == Status::Running {
//!     let action = env.legal_actions().next().expect("a running game has a move");
//!     env.step(action)?;
//! }
//! println!("{}score {}", env.render(), env.total_reward());
//! # Ok::<(), icelab::Error>(())
//! ```
//!
//! To add a learner, implement [`Learner`]. [`Training`] runs it in memory on any [`Env`], and a
//! [`LearnerEntry`] gives it to the lab. `docs/writing-a-learner.md` shows both.
//!
//! To add an environment, implement [`Rules`] and the capabilities it has ([`Keyed`],
//! [`Listable`], [`Observed`] or [`Continuous`], [`Cells`]), and give the lab an [`Entry`] that builds its
//! [`Problem`]. `examples/windy.rs` does so in under 100 lines. A two-player game implements [`Game`] and
//! [`Learnable`], and its entry builds a [`GameProblem`]. [`command_line`] runs the whole `icelab`
//! command over such a lab.

// A browser has the page alone, which leaves much unused. Other targets report what is dead.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

// A layer imports only from those before it.
mod base;

mod stats;

mod env;

mod game;

mod life;

mod policy;

mod search;

mod learn;

mod eval;

mod registry;

mod store;

mod report;

mod lab;

#[cfg(feature = "browser")]
mod browser;

#[cfg(not(target_family = "wasm"))]
mod tui;

#[cfg(not(target_family = "wasm"))]
mod cli;

#[cfg(test)]
mod testing;

#[cfg(doctest)]
#[doc = include_str!("../docs/writing-a-learner.md")]
struct WritingALearner;

/// The version of `ndarray` that [`Canvas::pixels`] gives an array of.
pub use ndarray;
/// The version of `rand` that [`Rng`] comes from.
pub use rand;

pub use base::canvas::{Canvas, Rgb, Style};
pub use base::error::{Error, ErrorKind, Result};
pub use base::seed::Rng;
pub use base::settings::{Key, Settings};
#[cfg(feature = "browser")]
#[doc(hidden)]
pub use browser::respond_to_page;
#[cfg(not(target_family = "wasm"))]
pub use cli::command_line;
pub use env::capability::{Cells, Keyed, Listable, Rater, Tuples};
pub use env::continuous::Continuous;
pub use env::grid_map::GridMap;
pub use env::observed::{Observed, Space};
pub use env::rules::{Action, Move, Outcome, Rules};
pub use env::simulator::{Env, Simulator, Status, Step};
pub use env::stepped::Observation;
pub use eval::baseline::Baseline;
pub use eval::batch::{Batch, Outputs};
pub use eval::compare::pair::Pair;
pub use eval::compare::{Comparison, Rank};
pub use eval::evaluation::OverSeeds;
pub use eval::evaluation::{Evaluation, Failure};
pub use eval::record::{Forfeit, Record};
pub use eval::situation::Situation;
pub use game::rules::{Game, Learnable, Side, Turn};
pub use lab::Lab;
pub use lab::adviser::Adviser;
pub use lab::config::Config;
pub use lab::evaluate::{EvalOptions, EvalProgress};
pub use lab::export::ExportedTable;
pub use lab::session::Session;
pub use lab::solve_options::{Method, SolveOptions};
#[cfg(not(target_family = "wasm"))]
pub use lab::sweep::options::{SweepOptions, SweepProgress};
pub use lab::train::options::{TrainOptions, TrainProgress};
#[cfg(not(target_family = "wasm"))]
pub use lab::values::import::ImportedTable;
#[cfg(not(target_family = "wasm"))]
pub use lab::values::run::RunValues;
pub use learn::entry::LearnerEntry;
pub use learn::episode::{Episode, Transition};
pub use learn::learner::Learner;
pub use learn::training::{Trained, Training};
pub use policy::learned::Policy;
pub use policy::q_table::QTable;
pub use policy::state::State;
pub use policy::task::Task;
pub use policy::tensor::{Element, Tensors};
pub use registry::any_problem::AnyProblem;
pub use registry::entry::Entry;
pub use registry::game_problem::GameProblem;
pub use registry::problem::Problem;
pub use report::listing::{Listed, Listing};
pub use report::plot::{Plot, PlotOptions, XAxis};
pub use report::solution::{GameSolution, Solution, Swept};
pub use report::sweep::{SweepReport, Trial, TrialStatus};
pub use report::train::{Progress, Stop, TrainReport};
pub use report::values::ValueTable;
pub use stats::interval::Verdict;
pub use store::source::Source;

/// Checks that an environment or a game keeps the contracts of its traits, as the built-in ones do.
///
/// Call the function for each trait that you implement, from a test. Each plays random episodes
/// from fixed seeds, so it gives the same answer every time, and it sees only the states that
/// those reach. An error is of the kind [`ErrorKind::Rules`], and says what is broken, in which
/// state, and how to mend it.
///
/// ```
/// use icelab::conformance;
///
/// let rules = icelab::envs::Ice::from_layout("S.#\n..E")?;
/// conformance::rules(&rules)?;
/// conformance::keys(&rules)?;
/// conformance::listed_outcomes(&rules)?;
/// # Ok::<(), icelab::Error>(())
/// ```
pub mod conformance {
    pub use crate::env::conformance::observed::{observations, real_observations};
    pub use crate::env::conformance::{cells, keys, listed_outcomes, rules};
    pub use crate::game::conformance::{game, learnable};
}

/// The built-in learners of a Q-table, for [`Training`].
pub mod learners {
    pub use crate::learn::double_q::DoubleQ;
    pub use crate::learn::expected_sarsa::ExpectedSarsa;
    pub use crate::learn::q_learning::QLearning;
    pub use crate::learn::sarsa::Sarsa;
}

/// The rules of the built-in environments, for use with a [`Simulator`].
pub mod envs {
    pub use crate::env::finite::Finite;
    pub use crate::env::ice::{Ice, Skater};
    pub use crate::env::road::{Road, Traffic};
    pub use crate::env::twenty48::{AnySize, Packed, Twenty48};
}
