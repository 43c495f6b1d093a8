//! Pictures and text, from plain data.

pub(crate) mod ansi;
pub(crate) mod chart;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod compare;
mod evaluation;
pub(crate) mod frame;
mod hand_ins;
pub(crate) mod heat;
pub(crate) mod inspection;
pub(crate) mod listing;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod picture;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod pixels;
pub(crate) mod plot;
pub(crate) mod solution;
pub(crate) mod spelling;
pub(crate) mod sweep;
pub(crate) mod table;
pub(crate) mod train;
pub(crate) mod values;
pub(crate) mod verification;
