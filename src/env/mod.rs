//! One-player environments: the traits, and a module per environment.

pub(crate) mod any;
pub(crate) mod capability;
mod cells;
pub(crate) mod conformance;
pub(crate) mod continuous;
pub(crate) mod control;
mod discount;
pub(crate) mod finite;
pub(crate) mod grid;
pub(crate) mod grid_map;
pub(crate) mod ice;
pub(crate) mod layout;
pub(crate) mod observed;
pub(crate) mod palette;
pub(crate) mod reward;
pub(crate) mod road;
pub(crate) mod rules;
pub(crate) mod short_corridor;
pub(crate) mod simulated;
pub(crate) mod simulator;
pub(crate) mod state_grid;
pub(crate) mod stepped;
pub(crate) mod twenty48;

#[cfg(test)]
mod reading_tests;
