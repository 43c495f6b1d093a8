//! Ctrl-C, SIGTERM, and the closing of the terminal.

#[cfg(unix)]
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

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

/// For commands that have something to save: the number of the first signal, or 0. A second
/// one ends the process at once.
pub struct Signal(Arc<AtomicUsize>);

impl Signal {
    pub fn watch() -> Self {
        let (number, seen) = (Arc::new(AtomicUsize::new(0)), Arc::default());
        for signal in [SIGINT, SIGTERM] {
            // Where a handler cannot be set, the signal keeps its usual effect.
            let _ = flag::register_conditional_shutdown(signal, 128 + signal, Arc::clone(&seen))
                .and_then(|_| flag::register(signal, Arc::clone(&seen)))
                .and_then(|_| flag::register_usize(signal, Arc::clone(&number), signal as usize));
        }
        // A closing window sends this more than once.
        for signal in hang_up() {
            let _ = flag::register_usize(signal, Arc::clone(&number), signal as usize);
        }
        Self(number)
    }

    pub fn flow(&self) -> ControlFlow<()> {
        if self.0.load(Relaxed) == 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    pub fn exit(&self) -> Done {
        match self.0.load(Relaxed) {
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
                crate::agent::outside::process::end_all();
                crate::tui::screen::restore();
                std::process::exit(128 + signal);
            }
        });
    }
}
