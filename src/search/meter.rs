//! How far a long solve or count has come, for those who wait.

use std::time::{Duration, Instant};

/// Told the share of the work that is done and the time left, and at the end a share of 1.
pub(crate) type OnProgress<'a> = &'a (dyn Fn(f64, Duration) + Sync);

/// Work that ends sooner than this tells nobody, and optional work always does.
const QUIET: Duration = Duration::from_millis(2500);
const INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Meter<'a> {
    on_progress: OnProgress<'a>,
    started: Instant,
    next_report: Duration,
}

impl<'a> Meter<'a> {
    pub fn new(on_progress: OnProgress<'a>) -> Self {
        Self { on_progress, started: Instant::now(), next_report: QUIET }
    }

    pub fn tell(&mut self, share_done: f64) {
        let elapsed = self.started.elapsed();
        if elapsed >= self.next_report {
            self.next_report = elapsed + INTERVAL;
            let share = share_done.clamp(1e-9, 0.999);
            (self.on_progress)(share, elapsed.mul_f64(1.0 / share - 1.0));
        }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        if self.next_report > QUIET {
            (self.on_progress)(1.0, Duration::ZERO);
        }
    }
}
