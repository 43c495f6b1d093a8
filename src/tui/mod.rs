//! The interactive screens.

mod buffer;
mod chart;
mod dialog;
mod input;
pub(crate) mod life;
pub(crate) mod play;
mod rect;
pub(crate) mod replay;
pub(crate) mod screen;
mod theme;
pub(crate) mod watch;
