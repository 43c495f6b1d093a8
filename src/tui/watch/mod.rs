//! Learning as it happens.

mod bars;
mod controls;
mod heat;
mod layout;
pub(crate) mod solving;
mod table;
pub(crate) mod training;
