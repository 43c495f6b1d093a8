//! Ctrl-C and SIGTERM, for commands that have something to save.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::output::{Done, Failure};

/// The number of the first signal, or 0. A second one ends the process at once.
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
