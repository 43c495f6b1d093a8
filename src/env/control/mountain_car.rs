//! An underpowered car in a valley (Moore, 1990; Sutton and Barto, example 10.1): Gymnasium's
//! MountainCar-v0.

use rand::RngExt;

use super::draw;
use crate::base::canvas::Canvas;
use crate::base::seed::Rng;
use crate::env::continuous::Continuous;
use crate::env::rules::{Action, Move, Outcome, Rules};

const ACTIONS: [&str; 3] = ["left", "coast", "right"];
const WALL: f64 = -1.2;
const GOAL: f64 = 0.5;
const FAR_END: f64 = 0.6;
const MAX_SPEED: f64 = 0.07;
const ENGINE: f64 = 0.001;
const GRAVITY: f64 = 0.0025;

pub(crate) struct MountainCar;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Car {
    pub position: f64,
    pub velocity: f64,
}

impl Car {
    fn has_arrived(&self) -> bool {
        self.position >= GOAL && self.velocity >= 0.0
    }

    /// Drives the way that it is rolling, but no higher up the left slope than it needs.
    pub fn heuristic_action(&self) -> Action {
        let turning_point = if self.velocity == 0.0 { -0.48 } else { -0.9 };
        if self.velocity > 0.0 || self.position < turning_point { 2 } else { 0 }
    }

    #[inline]
    fn driven(&self, action: Action) -> Self {
        let throttle = action as f64 - 1.0;
        let acceleration = throttle * ENGINE - GRAVITY * libm::cos(3.0 * self.position);
        let velocity = (self.velocity + acceleration).clamp(-MAX_SPEED, MAX_SPEED);
        let position = (self.position + velocity).clamp(WALL, FAR_END);
        let is_stopped = position == WALL && velocity < 0.0;
        Self { position, velocity: if is_stopped { 0.0 } else { velocity } }
    }
}

impl Rules for MountainCar {
    type State = Car;
    type After = (Car, Action);

    fn action_count(&self) -> usize {
        ACTIONS.len()
    }

    fn action_name(&self, action: Action) -> String {
        ACTIONS[action].to_owned()
    }

    fn default_step_limit(&self) -> u64 {
        200
    }

    fn start(&self, rng: &mut Rng) -> Car {
        Car { position: -0.6 + 0.2 * rng.random::<f64>(), velocity: 0.0 }
    }

    #[inline]
    fn act(&self, car: &Car, action: Action) -> Option<Move<Self>> {
        (!car.has_arrived()).then_some(Move::Continue(-1.0, (*car, action)))
    }

    #[inline]
    fn chance(&self, (car, action): &Self::After, _: &mut Rng) -> Outcome<Car> {
        let state = car.driven(*action);
        Outcome { state, reward: 0.0, ended: state.has_arrived() }
    }

    fn draw(&self, car: &Car) -> Canvas {
        let Car { position, velocity } = *car;
        draw::mountain_car(position, WALL, GOAL)
            .finish(&format!("position {position:+.3}   velocity {velocity:+.4}"))
    }

    fn metric_names(&self) -> Vec<String> {
        vec!["success".to_owned()]
    }

    fn achieved(&self, _: usize, _: &Car, terminated: bool) -> bool {
        terminated
    }
}

impl Continuous for MountainCar {
    fn bounds(&self) -> Vec<[f64; 2]> {
        vec![[WALL, FAR_END], [-MAX_SPEED, MAX_SPEED]]
    }

    #[inline]
    fn observe(&self, car: &Car, observation: &mut [f64]) {
        observation.copy_from_slice(&[car.position, car.velocity]);
    }

    fn state_of(&self, observation: &[f64]) -> Option<Car> {
        let &[position, velocity] = observation else { return None };
        Some(Car { position, velocity })
    }
}
