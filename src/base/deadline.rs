//! When work gives up: at a time, if it is optional, or when it is asked to.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::error::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    time: Option<(Instant, Duration)>,
    stop: Option<&'static AtomicBool>,
}

impl Deadline {
    pub const NONE: Self = Self { time: None, stop: None };

    pub fn at_request(stop: &'static AtomicBool) -> Self {
        Self { time: None, stop: Some(stop) }
    }

    pub fn or_after(self, time: Duration) -> Self {
        Self { time: Some((Instant::now(), time)), ..self }
    }

    #[inline]
    pub fn check(self) -> Result<()> {
        self.check_room_for(Duration::ZERO)
    }

    /// Fails now if `work` would end too late, to spare the wait.
    pub fn check_room_for(self, work: Duration) -> Result<()> {
        if self.stop.is_some_and(|stop| stop.load(Relaxed)) {
            return Err(Error::new(ErrorKind::Interrupted, "the work was stopped"));
        }
        match self.time {
            Some((start, time)) if time.saturating_sub(start.elapsed()) <= work => Err(Error::new(
                ErrorKind::OutOfTime,
                format!("it would take over {} s", time.as_secs()),
            )),
            _ => Ok(()),
        }
    }
}
