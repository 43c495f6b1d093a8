//! The classic control tasks, whose observations are real numbers.

use super::any_problem::AnyProblem;
use super::entry::Entry;
use super::guide::Guide;
use super::problem::Problem;
use crate::env::capability::ByChoice;
use crate::env::continuous::Continuous;
use crate::env::control::acrobot::{Acrobot, Links};
use crate::env::control::cartpole::{Cart, CartPole};
use crate::env::control::mountain_car::{Car, MountainCar};
use crate::env::rules::Action;

pub(super) fn all() -> Vec<Entry> {
    vec![cartpole(), mountain_car(), acrobot()]
}

fn problem<R: Continuous>(rules: R, heuristic: fn(&R::State) -> Action) -> AnyProblem {
    Problem::new(rules)
        .continuous()
        .with_defaults("train.steps = 100000")
        .heuristic(move |_| ByChoice(heuristic))
        .into()
}

fn cartpole() -> Entry {
    const GUIDE: Guide = Guide::new(
        "heuristic",
        &[],
        "Push the cart left or right to keep the pole up. Each push is a fiftieth of a second, and earns \
         1. It is over when the pole leans more than 12°, or the cart reaches a post.",
    );
    Entry::new("cartpole", "balance a pole on a cart, as in Gymnasium", &[], |_| {
        Ok(problem(CartPole, Cart::heuristic_action))
    })
    .guided(GUIDE)
}

fn mountain_car() -> Entry {
    const GUIDE: Guide = Guide::new(
        "heuristic",
        &["max_steps=1000"],
        "Drive to the flag. The engine is too weak for the slope, so rock to and fro. Hold left or right \
         to drive, and down to coast. Each step costs 1.",
    );
    Entry::new("mountain-car", "rock a weak car out of a valley, as in Gymnasium", &[], |_| {
        Ok(problem(MountainCar, Car::heuristic_action))
    })
    .guided(GUIDE)
}

fn acrobot() -> Entry {
    const GUIDE: Guide = Guide::new(
        "heuristic",
        &[],
        "Swing the tip above the line. Only the middle joint has a motor: left turns the lower link \
         clockwise, right anticlockwise, and down coasts. Each step costs 1.",
    );
    Entry::new("acrobot", "swing a double pendulum up, as in Gymnasium", &[], |_| {
        Ok(problem(Acrobot, Links::heuristic_action))
    })
    .guided(GUIDE)
}
