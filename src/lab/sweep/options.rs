//! What a caller chooses of a sweep, and how it is told of its progress.

use std::ops::ControlFlow;
use std::path::PathBuf;

/// Called from any thread with the trials that have ended and all there are to do. Breaking stops
/// the sweep, and saves the trials that are under way.
pub type SweepProgress<'a> = &'a (dyn Fn(u64, u64) -> ControlFlow<()> + Sync);

/// How to sweep, apart from what the config says. Start from the default and set what differs.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct SweepOptions<'a> {
    /// The sweep's folder. By default `runs/NAME`, with `-sweep` added unless it ends so.
    pub out: Option<PathBuf>,
    /// `(i, n)`: only the trials whose number leaves `i` when divided by `n`.
    pub shard: Option<(usize, usize)>,
    /// The most trials at once; by default one for each core.
    pub threads: Option<usize>,
    /// Whether only to check the config and report what would be done.
    pub dry_run: bool,
    /// Whether only to write each waiting trial's folder. That holds all that
    /// [`train_trial`](crate::Lab::train_trial) needs, on any machine.
    pub prepare_only: bool,
    /// Told how the sweep goes.
    pub on_progress: Option<SweepProgress<'a>>,
}
