//! The screen Learn. `web/src/learn/types.ts` has the shapes of its replies.

mod grids;
mod panel;
mod setup;
mod solving;
mod training;

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::eval::baseline::NAMES;
use crate::lab::{Lab, baselines};
use crate::store::policy::SavedPolicy;
use setup::Setup;
use solving::Solver;
use training::Training;

/// Baselines have a worker to themselves, so nobody waits for them.
const BASELINE_TIME: Duration = Duration::from_secs(8);

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Request {
    Presets,
    Complete {
        setup: Setup,
    },
    /// The set-up in which another learner takes on the same environment.
    WithLearner {
        setup: Setup,
        learner: String,
    },
    /// What the lab needs to know of a run's folder in order to list it.
    Identify {
        run: PathBuf,
    },
    Baseline {
        env_config: String,
        agent: String,
    },
    /// If it fails, what was under way is still there.
    Begin {
        setup: Setup,
    },
    #[serde(untagged)]
    Order(Order),
}

/// For the run or the solver that is under way.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Order {
    /// So many steps or sweeps, or else as many as there is time for.
    Advance {
        count: Option<u64>,
        milliseconds: u64,
    },
    /// To the end of an episode, or to an improvement of the policy.
    Skip,
    Back,
    /// Spells out another of the last step's updates.
    NextUpdate,
    Steer {
        setup: Setup,
    },
    Demonstrate {
        frames: usize,
    },
    /// The rows of the two logs that follow those which the page has.
    Logs {
        known: [usize; 2],
    },
    Save,
}

#[derive(Default)]
pub(super) enum Learn {
    #[default]
    Idle,
    Training(Box<Training>),
    Solving(Box<Solver>),
}

impl Learn {
    pub fn respond(&mut self, lab: &'static Lab, request: Request) -> Result<Value> {
        match request {
            Request::Presets => setup::presets(),
            Request::Complete { setup } => Ok(json!(setup.completed(lab)?)),
            Request::WithLearner { setup, learner } => {
                Ok(json!(setup.with_learner(lab, &learner)?))
            }
            Request::Identify { run } => {
                let policy = SavedPolicy::read(&run)?;
                let environment = lab.environment(&run.to_string_lossy())?;
                environment.check_fit(&policy)?;
                Ok(json!({ "config": environment.config(), "kind": environment.entry.name }))
            }
            Request::Baseline { env_config, agent } => {
                let environment = lab.environment_in(&env_config)?;
                let agents: Vec<&str> = NAMES.into_iter().filter(|&name| name == agent).collect();
                let mut notes = Vec::new();
                let found =
                    baselines::measure_some(&environment, &agents, BASELINE_TIME, &mut notes)?;
                Ok(json!({ "baselines": found, "notes": notes }))
            }
            Request::Begin { setup } => self.begin(lab, &setup),
            Request::Order(order) => match self {
                Self::Idle => Err(Error::input("nothing is under way").fix("start again")),
                Self::Training(training) => training.respond(lab, order),
                Self::Solving(solver) => solver.respond(order),
            },
        }
    }

    fn begin(&mut self, lab: &'static Lab, setup: &Setup) -> Result<Value> {
        // Rows still in the old run's buffer would reach the new run's curve, which has the same path.
        if let Self::Training(old) = self {
            old.run.flush_logs()?;
        }
        if setup.is_for_solver(lab)? {
            let (solver, reply) = Solver::begin(lab, setup)?;
            *self = Self::Solving(Box::new(solver));
            return Ok(reply);
        }
        let (training, reply) = Training::begin(lab, setup)?;
        *self = Self::Training(Box::new(training));
        Ok(reply)
    }
}
