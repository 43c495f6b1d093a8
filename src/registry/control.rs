//! The classic control tasks, whose observations are real numbers.

use super::entry::Entry;
use super::problem::Problem;
use crate::env::control::acrobot::Acrobot;
use crate::env::control::cartpole::CartPole;
use crate::env::control::mountain_car::MountainCar;

pub(super) fn all() -> Vec<Entry> {
    vec![cartpole(), mountain_car(), acrobot()]
}

const DEFAULTS: &str = "train.steps = 100000";

fn cartpole() -> Entry {
    Entry::new("cartpole", "balance a pole on a cart, as in Gymnasium", &[], |_| {
        Ok(Problem::new(CartPole).continuous().with_defaults(DEFAULTS).into())
    })
}

fn mountain_car() -> Entry {
    Entry::new("mountain-car", "rock a weak car out of a valley, as in Gymnasium", &[], |_| {
        Ok(Problem::new(MountainCar).continuous().with_defaults(DEFAULTS).into())
    })
}

fn acrobot() -> Entry {
    Entry::new("acrobot", "swing a double pendulum up, as in Gymnasium", &[], |_| {
        Ok(Problem::new(Acrobot).continuous().with_defaults(DEFAULTS).into())
    })
}
