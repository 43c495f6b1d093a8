//! Long work on a thread of its own, since Python sees Ctrl-C only when its main thread asks.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use icelab::{Error, Lab};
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
    raised: Arc<Mutex<Option<PyErr>>>,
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
        self.call_even_if_stopped(call).ok()
    }

    /// As [`call`](Self::call), for what it takes to end an episode and to save a run.
    pub fn call_even_if_stopped<T>(
        &self,
        call: impl FnOnce(Python<'_>) -> PyResult<T>,
    ) -> icelab::Result<T> {
        match Python::try_attach(call) {
            Some(Ok(value)) => return Ok(value),
            Some(Err(error)) => {
                self.raised().get_or_insert(error);
            }
            None => {}
        }
        self.is_stopped.store(true, Relaxed);
        Err(Error::input("Python raised an exception"))
    }

    fn raised(&self) -> MutexGuard<'_, Option<PyErr>> {
        self.raised.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin(&self) {
        self.is_stopped.store(false, Relaxed);
        let _earlier = self.raised().take();
    }

    /// The caller's own exception wins over what the lab made of it.
    fn outcome<T>(&self, py: Python<'_>, result: icelab::Result<T>) -> PyResult<T> {
        let Some(exception) = self.raised().take() else { return result.map_err(raise) };
        let message = result.err().map(|error| error.to_string()).unwrap_or_default();
        if let Some((_, folder)) = message.split_once(" saved in ") {
            let note = format!("icelab has kept the run in {folder}");
            exception.value(py).call_method1("add_note", (note,))?;
        }
        Err(exception)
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
    job.begin();
    let ((sender, mut receiver), shared) = (mpsc::channel(), job.clone());
    std::thread::Builder::new().spawn(move || drop(sender.send(work(&shared))))?;
    let mut interrupt: Option<(PyErr, Instant)> = None;
    loop {
        let receiver = &mut receiver;
        let ended = match py.detach(move || receiver.recv_timeout(POLL)) {
            Ok(result) => Some(job.outcome(py, result)),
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
            return result;
        }
    }
}

/// Where a step runs. Each way costs more than the one before, and is for longer steps.
#[derive(Clone)]
pub enum Runner {
    /// With the GIL held.
    Attached,
    /// With the GIL released.
    Detached(Job),
    /// On a thread, and on a copy, so that Ctrl-C stops a search and leaves the episode as it was.
    Stoppable(Job),
}

impl Runner {
    /// What it takes to ask `agent` for a move. `job` is the one whose lab made the agent.
    pub fn asking(agent: &str, job: &Job) -> Self {
        const SLOW: [&str; 5] = ["alphabeta", "minimax", "expectimax", "mcts", "program"];
        let kind = agent.split(':').next().unwrap_or_default().to_lowercase();
        let is_slow = SLOW.contains(&kind.replace(['-', '_'], "").as_str());
        if is_slow { Self::Stoppable(job.clone()) } else { Self::Detached(job.clone()) }
    }

    pub fn run<S: Clone + Send + 'static, T: Send + 'static>(
        &self,
        py: Python<'_>,
        state: &mut S,
        work: impl FnOnce(&mut S) -> icelab::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        match self {
            Self::Attached => work(state).map_err(raise),
            Self::Detached(job) => {
                job.begin();
                job.outcome(py, py.detach(|| work(state)))
            }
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
