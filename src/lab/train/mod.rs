//! A training run, from its config to a finished folder.

mod evaluating;
mod folder;
#[cfg(feature = "browser")]
pub(crate) mod live;
#[cfg(not(target_family = "wasm"))]
pub(super) mod on_disk;
pub(crate) mod options;
mod running;
mod showing;
pub(super) mod supervisor;
mod timetable;
pub(crate) mod watch;

#[cfg(test)]
mod recording_tests;
