//! A run works on a thread of its own. The caller's thread tells its progress and stops it, and so
//! is heard however long an episode or a search takes.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::options::TrainOptions;
use super::watch::Watch;
use crate::base::clock::Instant;
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::base::machine;
use crate::lab::Lab;
use crate::report::train::Progress;

pub(super) const TICK: Duration = Duration::from_millis(50);
/// How long an episode may take to end by itself, once the run is to stop.
pub(super) const GRACE: Duration = Duration::from_millis(250);
/// That of a main thread, on which a caller's own rules may count.
const STACK_BYTES: usize = 8 << 20;

/// What the run and the caller's thread share.
#[derive(Default)]
pub(crate) struct Supervisor<'a> {
    pub(super) threads: usize,
    pub(super) on_begin: Option<&'a (dyn Fn() + Sync)>,
    pub(super) watch: Option<&'a Watch>,
    /// Set for good once the caller wants the run stopped.
    is_asked: AtomicBool,
    /// Training pauses at the end of its episode.
    pub(super) pause: AtomicBool,
    /// All work gives up at once. It is the deadline of the run's lab.
    halt: Arc<AtomicBool>,
    board: Mutex<Board>,
}

#[derive(Default)]
struct Board {
    progress: Option<Progress>,
    pause_at: Option<Instant>,
    halt_at: Option<Instant>,
}

impl Lab {
    /// Does `work` with a lab that stops when this one does, or when the caller's progress breaks.
    pub(crate) fn supervised<T: Send>(
        &self,
        options: &TrainOptions<'_>,
        work: impl FnOnce(&Lab, &Supervisor<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        let supervisor = Supervisor {
            threads: options.threads.unwrap_or(1),
            on_begin: options.on_begin,
            watch: options.watch,
            ..Supervisor::default()
        };
        let lab = self.until(Deadline::at_request(supervisor.halt.clone()));
        let mut asked_at = None;
        let tick = || {
            if supervisor.report(options) || self.deadline.is_stopped() {
                supervisor.is_asked.store(true, Relaxed);
                asked_at.get_or_insert_with(Instant::now);
            }
            supervisor.raise_flags(asked_at);
        };
        let flags = [&supervisor.is_asked, &supervisor.pause, &supervisor.halt];
        beside(|| work(&lab, &supervisor), tick, &flags)
    }

    /// Does `work` with a lab that stops when this one does, or when `wants_stop` says so.
    pub(crate) fn stoppable<T: Send>(
        &self,
        wants_stop: &dyn Fn() -> bool,
        work: impl FnOnce(&Lab) -> Result<T> + Send,
    ) -> Result<T> {
        let halt = Arc::new(AtomicBool::new(false));
        let lab = self.until(Deadline::at_request(halt.clone()));
        let tick = || {
            if wants_stop() || self.deadline.is_stopped() {
                halt.store(true, Relaxed);
            }
        };
        beside(|| work(&lab), tick, &[&halt])
    }
}

/// Does `work` on another thread, and meanwhile calls `tick` on this one. Should that panic, it raises
/// `stop_flags`, so as not to wait out all of the work.
fn beside<T: Send>(
    work: impl FnOnce() -> Result<T> + Send,
    mut tick: impl FnMut(),
    stop_flags: &[&AtomicBool],
) -> Result<T> {
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
            let _running = running;
            work()
        });
        let worker = worker.map_err(|error| machine::no_threads(1, error))?;
        let _raised = RaisedOnDrop(stop_flags);
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            tick();
        }
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

struct RaisedOnDrop<'a>(&'a [&'a AtomicBool]);

impl Drop for RaisedOnDrop<'_> {
    fn drop(&mut self) {
        for flag in self.0 {
            flag.store(true, Relaxed);
        }
    }
}

impl Supervisor<'_> {
    /// One that raises no flag, for a caller who keeps the stretches short.
    #[cfg(feature = "browser")]
    pub(super) fn absent() -> Self {
        Self { threads: 1, ..Self::default() }
    }

    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells the caller how the run goes, and gives true if they want it stopped.
    fn report(&self, options: &TrainOptions<'_>) -> bool {
        let Some(progress) = self.board().progress.clone() else { return false };
        options.on_progress.is_some_and(|report| report(&progress).is_break())
    }

    fn raise_flags(&self, asked_at: Option<Instant>) {
        let board = self.board();
        let has_come = |time: Option<Instant>| time.is_some_and(|time| time <= Instant::now());
        if has_come(asked_at) || has_come(board.pause_at) {
            self.pause.store(true, Relaxed);
        }
        if has_come(asked_at.map(|asked| asked + GRACE)) || has_come(board.halt_at) {
            self.halt.store(true, Relaxed);
        }
    }

    pub(super) fn is_asked_to_stop(&self) -> bool {
        self.is_asked.load(Relaxed)
    }

    pub(super) fn tell(&self, progress: Progress) {
        self.board().progress = Some(progress);
    }

    /// Does `work`, which is told to pause after `pause` seconds and is halted after `halt`.
    pub(super) fn within<T>(&self, pause: f64, halt: f64, work: impl FnOnce() -> T) -> T {
        let now = Instant::now();
        let after = |seconds| now.checked_add(Duration::try_from_secs_f64(seconds).ok()?);
        self.set_alarms(after(pause), after(halt));
        let result = work();
        self.set_alarms(None, None);
        result
    }

    fn set_alarms(&self, pause_at: Option<Instant>, halt_at: Option<Instant>) {
        let mut board = self.board();
        board.pause_at = pause_at;
        board.halt_at = halt_at;
        if !self.is_asked_to_stop() {
            self.pause.store(false, Relaxed);
            self.halt.store(false, Relaxed);
        }
    }
}
