//! Two-player games: the traits, and a module per game.

pub(crate) mod bits;
pub(crate) mod breakthrough;
pub(crate) mod conformance;
pub(crate) mod draw;
pub(crate) mod fish;
pub(crate) mod moves;
pub(crate) mod notation;
pub(crate) mod row;
pub(crate) mod rules;
mod scenes;
mod tuples;
pub(crate) mod turns;
pub(crate) mod ultimate;
