//! A Gymnasium environment without a table, as an `Env`. `_stepped.Pool` lends its copies.

use std::collections::HashMap;
use std::sync::Arc;

use icelab::{Action, AnyProblem, Entry, Env, Error, Key, Result, Settings, Space, Status, Step};
use pyo3::intern;
use pyo3::prelude::*;

use crate::worker::Job;

/// They identify an environment, and never make one.
const KEYS: &[Key] = &[
    Key::new("id", "its Gymnasium id, or else the name of its class"),
    Key::new("kwargs", "the arguments that it was made with"),
    Key::new("wrappers", "its wrappers, the outermost first"),
    Key::new("spaces", "its observation and action spaces"),
    Key::new("rollout", "a checksum of some seeded steps"),
];

const DEFAULTS: &str = "
    learner = { alpha = { start = 0.5, end = 0.002, decay = 'exponential' }, gamma = 0.99 }
    exploration.epsilon = { start = 1.0, end = 0.05, over = 0.8 }
    train.episodes = 50000
    eval.episodes = 100";
/// Episodes may then be long, and a function approximator is slow.
const REAL_VALUED_DEFAULTS: &str = "
    train.episodes = 1000
    eval.episodes = 20";

/// The attributes of a `_stepped.Pool`.
#[derive(FromPyObject)]
struct Pool {
    bounds: Vec<[f64; 2]>,
    is_discrete: bool,
    is_categorical: bool,
    action_count: usize,
    max_steps: u64,
    lend: Py<PyAny>,
}

/// `open` gives the pool of the environment that the keys identify.
pub fn entry(open: Py<PyAny>, job: Job) -> Entry {
    let build = move |settings: &mut Settings| {
        let mut identity = HashMap::new();
        for key in KEYS {
            if let Some(text) = settings.value::<Option<String>>(key.name, None)? {
                identity.insert(key.name, text);
            }
        }
        let pool: Pool = job.call_even_if_stopped(|py| open.call1(py, (identity,))?.extract(py))?;
        let defaults = if pool.is_discrete { DEFAULTS } else { REAL_VALUED_DEFAULTS };
        let max_steps = pool.max_steps;
        Ok(AnyProblem::stepped(Gymnasium::prototype(pool, job.clone()), max_steps, defaults))
    };
    Entry::new("gymnasium", "an environment that Python steps", KEYS, build)
}

struct Gymnasium {
    pool: Arc<Pool>,
    job: Job,
    /// A `_stepped.Loan`, from the first reset on. It goes back to the pool when it is dropped.
    loan: Option<Py<PyAny>>,
    is_prototype: bool,
    numbers: Vec<f64>,
    legal: Vec<Action>,
}

impl Gymnasium {
    /// The lab's first reset of this does nothing, so that a run also opens where its environment is
    /// not at hand.
    fn prototype(pool: Pool, job: Job) -> Self {
        let numbers = vec![0.0; pool.bounds.len()];
        let legal = (0..pool.action_count).collect();
        Self { pool: Arc::new(pool), job, loan: None, is_prototype: true, numbers, legal }
    }

    fn try_reset(&mut self, py: Python<'_>, seed: u64) -> PyResult<()> {
        let loan = match self.loan.take() {
            Some(loan) => loan,
            None => self.pool.lend.call0(py)?,
        };
        (self.numbers, self.legal) =
            loan.call_method1(py, intern!(py, "reset"), (seed,))?.extract(py)?;
        self.loan = Some(loan);
        Ok(())
    }
}

/// A clone has no episode until it is reset.
impl Clone for Gymnasium {
    fn clone(&self) -> Self {
        Self {
            pool: self.pool.clone(),
            job: self.job.clone(),
            loan: None,
            is_prototype: false,
            numbers: self.numbers.clone(),
            legal: self.legal.clone(),
        }
    }
}

impl Env for Gymnasium {
    type State = Vec<f64>;

    fn reset(&mut self, seed: u64) -> &Vec<f64> {
        if !std::mem::take(&mut self.is_prototype) {
            // A failure leaves no loan, so that the next step fails. The job keeps its exception.
            let _ = self.job.clone().call_even_if_stopped(|py| self.try_reset(py, seed));
        }
        &self.numbers
    }

    fn step(&mut self, action: Action) -> Result<Step> {
        let loan =
            self.loan.as_ref().ok_or_else(|| Error::input("the environment was not reset"))?;
        let (seen, reward, terminated, truncated) = self.job.call_even_if_stopped(|py| {
            loan.call_method1(py, intern!(py, "step"), (action,))?.extract(py)
        })?;
        (self.numbers, self.legal) = seen;
        let status = match (terminated, truncated) {
            (true, _) => Status::Terminated,
            (false, true) => Status::Truncated,
            (false, false) => Status::Running,
        };
        Ok(Step::new(reward, status))
    }

    fn state(&self) -> &Vec<f64> {
        &self.numbers
    }

    fn action_count(&self) -> usize {
        self.pool.action_count
    }

    fn legal_actions(&self) -> impl Iterator<Item = Action> {
        self.legal.iter().copied()
    }

    fn observation_space(&self) -> Option<Space> {
        let Pool { bounds, is_discrete, is_categorical, .. } = &*self.pool;
        Some(match (is_categorical, is_discrete) {
            (true, _) => Space::row(bounds.iter().map(|&[_, most]| most as i32).collect()),
            (false, true) => Space::quantities(bounds.clone()),
            (false, false) => Space::real(bounds.clone()),
        })
    }
}
