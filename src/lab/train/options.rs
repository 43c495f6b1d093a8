//! What a caller chooses of a run, and how it is told of its progress.

use std::ops::ControlFlow;
use std::path::PathBuf;

use crate::eval::frame::Frame;
use crate::report::train::Progress;

/// Told how training goes, about twenty times a second. Breaking stops the run and saves it.
pub type TrainProgress<'a> = &'a dyn Fn(&Progress) -> ControlFlow<()>;

/// Told the same, and may take the next frame, if it is ready, of an episode that the policy plays.
pub(crate) type Watch<'a> = &'a dyn Fn(&Progress, &dyn Fn() -> Option<Frame>);

/// How to train, apart from what the config says. Start from the default and set what differs.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct TrainOptions<'a> {
    /// The run's folder, new or empty. By default a new one under `runs/`.
    pub out: Option<PathBuf>,
    /// One by default. Several share one n-tuple network, and their result cannot be repeated.
    pub threads: Option<usize>,
    /// Told how training goes.
    pub on_progress: Option<TrainProgress<'a>>,
    pub(crate) on_watch: Option<Watch<'a>>,
    /// Told when the run first has something to lose.
    pub(crate) on_begin: Option<&'a (dyn Fn() + Sync)>,
}
