//! When work gives up: at a time, if it is optional, or when it is asked to.

use std::borrow::Borrow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::clock::Instant;
use super::error::{Error, ErrorKind, Result};

#[derive(Clone)]
pub(crate) struct Deadline {
    time: Option<(Instant, Duration)>,
    stop: Option<Arc<dyn Borrow<AtomicBool> + Send + Sync>>,
}

impl Deadline {
    pub const NONE: Self = Self { time: None, stop: None };

    /// It has passed for as long as `stop` is set.
    pub fn at_request(stop: Arc<dyn Borrow<AtomicBool> + Send + Sync>) -> Self {
        Self { time: None, stop: Some(stop) }
    }

    pub fn or_after(self, time: Duration) -> Self {
        Self { time: Some((Instant::now(), time)), ..self }
    }

    /// The request alone, for a loop that is too tight to read the clock.
    #[inline]
    pub fn stop_flag(&self) -> &AtomicBool {
        static NEVER: AtomicBool = AtomicBool::new(false);
        self.stop.as_deref().map_or(&NEVER, Borrow::borrow)
    }

    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stop_flag().load(Relaxed)
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        self.check_room_for(Duration::ZERO)
    }

    /// Fails now if `work` would end too late, to spare the wait.
    pub fn check_room_for(&self, work: Duration) -> Result<()> {
        if self.is_stopped() {
            return Err(interrupted());
        }
        match self.time {
            Some((start, time)) if time.saturating_sub(start.elapsed()) <= work => Err(Error::new(
                ErrorKind::OutOfTime,
                format!("it would take over {} s", time.as_secs_f64().ceil()),
            )),
            _ => Ok(()),
        }
    }
}

#[cold]
pub(crate) fn interrupted() -> Error {
    Error::new(ErrorKind::Interrupted, "the work was stopped")
}
