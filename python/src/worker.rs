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
    Grace(grace): Grace,
    work: impl FnOnce(&Job) -> icelab::Result<T> + Send + 'static,
) -> PyResult<T> {
    // One byte for each call, since work that is left behind may read it at any later time.
    let job = Job { is_stopped: Box::leak(Box::default()), raised: Arc::default() };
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
