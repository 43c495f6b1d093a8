//! The interactive screens.

mod dialog;
mod input;
pub(crate) mod life;
pub(crate) mod play;
pub(crate) mod replay;
pub(crate) mod screen;
mod theme;
pub(crate) mod watch;
