//! Pictures and text, from plain data.

pub(crate) mod ansi;
pub(crate) mod chart;
pub(crate) mod frame;
pub(crate) mod heat;
pub(crate) mod pixels;
pub(crate) mod table;
