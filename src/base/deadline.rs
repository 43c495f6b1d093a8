//! A time by which optional work gives up.

use std::time::{Duration, Instant};

use super::error::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub(crate) struct Deadline(Option<(Instant, Duration)>);

impl Deadline {
    pub const NONE: Self = Self(None);

    pub fn after(time: Duration) -> Self {
        Self(Some((Instant::now(), time)))
    }

    pub fn check(self) -> Result<()> {
        self.check_room_for(Duration::ZERO)
    }

    /// Fails now if `work` would end too late, to spare the wait.
    pub fn check_room_for(self, work: Duration) -> Result<()> {
        match self.0 {
            Some((start, time)) if time.saturating_sub(start.elapsed()) <= work => Err(Error::new(
                ErrorKind::OutOfTime,
                format!("it would take over {} s", time.as_secs()),
            )),
            _ => Ok(()),
        }
    }
}
