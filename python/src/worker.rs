//! Long work on a thread of its own, since Python sees Ctrl-C only when its main thread asks.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use icelab::Lab;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::raise;

const POLL: Duration = Duration::from_millis(50);

/// How long work may take to stop after Ctrl-C. It is left behind after that, or at a second Ctrl-C.
#[derive(Clone, Copy)]
pub struct Grace(Duration);

impl Grace {
    pub const BRIEF: Self = Self(Duration::from_secs(1));
    pub const UNTIL_SAVED: Self = Self(Duration::MAX);
}

/// What the work and the waiting thread share.
#[derive(Clone)]
pub struct Job {
    is_stopped: &'static AtomicBool,
    /// The first exception of a Python function that the work called.
    raised: Arc<OnceLock<PyErr>>,
}

impl Job {
    fn new() -> Self {
        // One byte for each job, since work that is left behind may read it at any later time.
        Self { is_stopped: Box::leak(Box::default()), raised: Arc::default() }
    }

    pub fn lab(&self) -> Lab {
        Lab::new().stopped_by(self.is_stopped)
    }

    pub fn flow(&self) -> ControlFlow<()> {
        if self.is_stopped.load(Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Calls into Python. An exception stops the work, and is raised when that has ended.
    pub fn call<T>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
        if self.flow().is_break() {
            return None;
        }
        let keep = |error| {
            self.raised.get_or_init(|| error);
            self.is_stopped.store(true, Relaxed);
        };
        Python::try_attach(call)?.map_err(keep).ok()
    }
}

pub fn run<T: Send + 'static>(
    py: Python<'_>,
    grace: Grace,
    work: impl FnOnce(&Job) -> icelab::Result<T> + Send + 'static,
) -> PyResult<T> {
    run_as(py, &Job::new(), grace, work)
}

/// For what a job's lab made earlier, and which therefore heeds that job's request to stop.
fn run_as<T: Send + 'static>(
    py: Python<'_>,
    job: &Job,
    Grace(grace): Grace,
    work: impl FnOnce(&Job) -> icelab::Result<T> + Send + 'static,
) -> PyResult<T> {
    job.is_stopped.store(false, Relaxed);
    let ((sender, mut receiver), shared) = (mpsc::channel(), job.clone());
    std::thread::Builder::new().spawn(move || drop(sender.send(work(&shared))))?;
    let mut interrupt: Option<(PyErr, Instant)> = None;
    loop {
        let receiver = &mut receiver;
        let ended = match py.detach(move || receiver.recv_timeout(POLL)) {
            Ok(result) => Some(result.map_err(raise)),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Err(PyRuntimeError::new_err(
                "icelab has failed; please report what it printed",
            ))),
        };
        interrupt = match (interrupt, py.check_signals()) {
            (None, Ok(())) => None,
            (None, Err(first)) => {
                job.is_stopped.store(true, Relaxed);
                Some((first, Instant::now()))
            }
            (Some(_), Err(second)) => return Err(second),
            (waiting, Ok(())) => waiting,
        };
        if let Some((error, _)) =
            interrupt.take_if(|(_, at)| ended.is_some() || at.elapsed() > grace)
        {
            return Err(error);
        }
        if let Some(result) = ended {
            return job.raised.get().map_or(result, |error| Err(error.clone_ref(py)));
        }
    }
}

/// Where a step runs. Each way costs more than the one before, and is for longer steps.
#[derive(Clone)]
pub enum Runner {
    /// With the GIL held.
    Attached,
    /// With the GIL released.
    Detached,
    /// On a thread, and on a copy, so that Ctrl-C stops a search and leaves the episode as it was.
    Stoppable(Job),
}

impl Runner {
    /// What it takes to ask `agent` for a move. `job` is the one whose lab made the agent.
    pub fn asking(agent: &str, job: &Job) -> Self {
        const SLOW: [&str; 4] = ["alphabeta", "expectimax", "mcts", "program"];
        let kind = agent.split(':').next().unwrap_or_default().to_lowercase();
        let is_slow = SLOW.contains(&kind.replace(['-', '_'], "").as_str());
        if is_slow { Self::Stoppable(job.clone()) } else { Self::Detached }
    }

    pub fn run<S: Clone + Send + 'static, T: Send + 'static>(
        &self,
        py: Python<'_>,
        state: &mut S,
        work: impl FnOnce(&mut S) -> icelab::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        match self {
            Self::Attached => work(state).map_err(raise),
            Self::Detached => py.detach(|| work(state)).map_err(raise),
            Self::Stoppable(job) => {
                let mut copy = state.clone();
                let (result, changed) =
                    run_as(py, job, Grace::BRIEF, move |_| Ok((work(&mut copy)?, copy)))?;
                *state = changed;
                Ok(result)
            }
        }
    }
}
