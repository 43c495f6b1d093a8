//! The classic control tasks, which step as Gymnasium's do.
//!
//! Each leaves its physics to `chance`, though none is random, so that finding the legal actions of a
//! state integrates nothing.

pub(crate) mod acrobot;
pub(crate) mod cartpole;
pub(crate) mod mountain_car;

use rand::RngExt;

use crate::base::seed::Rng;

fn uniform(rng: &mut Rng, least: f64, most: f64) -> f64 {
    least + (most - least) * rng.random::<f64>()
}
