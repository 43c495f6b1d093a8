//! Ctrl-C, SIGTERM, and the closing of the terminal.

#[cfg(unix)]
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::output::{Done, Failure};

/// SIGHUP, if there is a terminal to lose. Under `nohup` there is none, and it must stay ignored.
fn hang_up() -> Vec<i32> {
    #[cfg(unix)]
    if io::stdout().is_terminal() || io::stderr().is_terminal() {
        return vec![signal_hook::consts::SIGHUP];
    }
    Vec::new()
}

/// For commands that have something to save. A signal ends the process at once, but for the first
/// one after [`defer`](Self::defer), which is only noted.
pub struct Signal {
    /// That of the signal that was noted, or 0.
    number: Arc<AtomicUsize>,
    ends_at_once: Arc<AtomicBool>,
}

impl Signal {
    pub fn watch() -> Self {
        let number = Arc::new(AtomicUsize::new(0));
        let ends_at_once = Arc::new(AtomicBool::new(true));
        for signal in [SIGINT, SIGTERM] {
            // Where a handler cannot be set, the signal keeps its usual effect.
            let _ = flag::register_conditional_shutdown(signal, 128 + signal, ends_at_once.clone())
                .and_then(|_| flag::register_usize(signal, number.clone(), signal as usize))
                .and_then(|_| flag::register(signal, ends_at_once.clone()));
        }
        // A closing window sends this more than once.
        for signal in hang_up() {
            let _ = flag::register_usize(signal, number.clone(), signal as usize);
        }
        Self { number, ends_at_once }
    }

    /// For once there is something to save.
    pub fn defer(&self) {
        if self.flow().is_continue() {
            self.ends_at_once.store(false, Relaxed);
        }
    }

    /// Defers, and gives a flag that the signal will set.
    pub fn deferred_to_flag(&self) -> Arc<AtomicBool> {
        self.defer();
        self.ends_at_once.clone()
    }

    pub fn flow(&self) -> ControlFlow<()> {
        if self.number.load(Relaxed) == 0 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    pub fn exit(&self) -> Done {
        match self.number.load(Relaxed) {
            0 => Ok(()),
            signal => Err(Failure::Reported(128 + signal as u8)),
        }
    }
}

/// For commands with nothing to save: ends the programs that play for us, and gives the terminal
/// back, before the process ends.
pub fn exit_tidily() {
    #[cfg(unix)]
    if let Ok(mut signals) =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up()))
    {
        std::thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                crate::eval::outside::process::end_all();
                crate::tui::screen::restore();
                std::process::exit(128 + signal);
            }
        });
    }
}
