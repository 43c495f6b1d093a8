//! The classic control tasks, which step as Gymnasium's do.
//!
//! Each leaves its physics to `chance`, though none is random, so that finding the legal actions of a
//! state integrates nothing.

pub(crate) mod acrobot;
pub(crate) mod cartpole;
mod draw;
pub(crate) mod mountain_car;
mod sketch;
#[cfg(test)]
mod tests;
