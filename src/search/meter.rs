//! How far a long solve or count has come, for those who wait.

use std::time::Duration;

use crate::base::clock::Instant;

/// Told the share of the work that is done and the time left, and at the end a share of 1.
pub(crate) type OnProgress<'a> = &'a (dyn Fn(f64, Duration) + Sync);

/// Work that ends sooner than this tells nobody, and optional work always does.
const QUIET: Duration = Duration::from_millis(2500);
const LEAST_SAMPLE: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Meter<'a> {
    on_progress: OnProgress<'a>,
    next_report: Instant,
    /// When it was first told, and the share then. What came before says nothing of the pace.
    first: Option<(Instant, f64)>,
    has_reported: bool,
}

impl<'a> Meter<'a> {
    pub fn new(on_progress: OnProgress<'a>) -> Self {
        Self { on_progress, next_report: Instant::now() + QUIET, first: None, has_reported: false }
    }

    pub fn tell(&mut self, share_done: f64) {
        let now = Instant::now();
        let (since, share_then) = *self.first.get_or_insert((now, share_done));
        if now >= self.next_report.max(since + LEAST_SAMPLE) {
            self.next_report = now + INTERVAL;
            self.has_reported = true;
            let share = share_done.min(0.999);
            (self.on_progress)(
                share,
                (now - since).mul_f64((1.0 - share) / (share - share_then).max(1e-9)),
            );
        }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        if self.has_reported {
            (self.on_progress)(1.0, Duration::ZERO);
        }
    }
}
