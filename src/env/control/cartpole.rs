//! A pole hinged to a cart (Barto, Sutton and Anderson, 1983), without friction: Gymnasium's CartPole-v1.

use std::f64::consts::TAU;

use rand::RngExt;

use super::draw;
use crate::base::canvas::Canvas;
use crate::base::seed::Rng;
use crate::env::continuous::Continuous;
use crate::env::rules::{Action, Move, Outcome, Rules};

const ACTIONS: [&str; 2] = ["left", "right"];
/// The farthest that the cart may go from the middle.
const MAX_POSITION: f64 = 2.4;
const MAX_ANGLE: f64 = 12.0 * TAU / 360.0;
const GRAVITY: f64 = 9.8;
const POLE_MASS: f64 = 0.1;
const TOTAL_MASS: f64 = POLE_MASS + 1.0;
/// From the hinge to the pole's centre of mass.
const HALF_LENGTH: f64 = 0.5;
const FORCE: f64 = 10.0;
const TIME_STEP: f64 = 0.02;

pub(crate) struct CartPole;

/// In metres, radians and seconds, with rightward positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cart {
    pub position: f64,
    pub velocity: f64,
    /// The pole's, from upright.
    pub angle: f64,
    pub angular_velocity: f64,
}

impl Cart {
    fn has_failed(&self) -> bool {
        self.position.abs() > MAX_POSITION || self.angle.abs() > MAX_ANGLE
    }

    /// Pushes the way that the pole is falling. The cart's own terms tip the pole toward the middle, so
    /// that the cart follows.
    pub fn heuristic_action(&self) -> Action {
        let pole = self.angle + 0.3 * self.angular_velocity;
        Action::from(pole + 0.03 * self.position + 0.08 * self.velocity > 0.0)
    }

    /// One step of Euler's method.
    #[inline]
    fn pushed(&self, action: Action) -> Self {
        let Self { position, velocity, angle, angular_velocity } = *self;
        let force = if action == 0 { -FORCE } else { FORCE };
        let (sin, cos) = libm::sincos(angle);
        let moment = POLE_MASS * HALF_LENGTH;
        let drive = (force + moment * (angular_velocity * angular_velocity) * sin) / TOTAL_MASS;
        let inertia = HALF_LENGTH * (4.0 / 3.0 - POLE_MASS * (cos * cos) / TOTAL_MASS);
        let angular_acceleration = (GRAVITY * sin - cos * drive) / inertia;
        let acceleration = drive - moment * angular_acceleration * cos / TOTAL_MASS;
        Self {
            position: position + TIME_STEP * velocity,
            velocity: velocity + TIME_STEP * acceleration,
            angle: angle + TIME_STEP * angular_velocity,
            angular_velocity: angular_velocity + TIME_STEP * angular_acceleration,
        }
    }
}

impl Rules for CartPole {
    type State = Cart;
    type After = (Cart, Action);

    fn action_count(&self) -> usize {
        ACTIONS.len()
    }

    fn action_name(&self, action: Action) -> String {
        ACTIONS[action].to_owned()
    }

    fn default_step_limit(&self) -> u64 {
        500
    }

    fn start(&self, rng: &mut Rng) -> Cart {
        let [position, velocity, angle, angular_velocity] =
            std::array::from_fn(|_| -0.05 + 0.1 * rng.random::<f64>());
        Cart { position, velocity, angle, angular_velocity }
    }

    #[inline]
    fn act(&self, cart: &Cart, action: Action) -> Option<Move<Self>> {
        (!cart.has_failed()).then_some(Move::Continue(1.0, (*cart, action)))
    }

    #[inline]
    fn chance(&self, (cart, action): &Self::After, _: &mut Rng) -> Outcome<Cart> {
        let state = cart.pushed(*action);
        Outcome { state, reward: 0.0, ended: state.has_failed() }
    }

    fn draw(&self, cart: &Cart) -> Canvas {
        let Cart { position, velocity, angle, angular_velocity } = *cart;
        let [degrees, turning] = [angle, angular_velocity].map(f64::to_degrees);
        draw::cartpole(position, angle, MAX_POSITION, cart.has_failed()).finish(&format!(
            "cart {position:+.2} m {velocity:+.2} m/s   pole {degrees:+5.1}° {turning:+4.0}°/s"
        ))
    }

    fn metric_names(&self) -> Vec<String> {
        vec!["success".to_owned()]
    }

    /// The pole is still up at the step limit.
    fn achieved(&self, _: usize, _: &Cart, terminated: bool) -> bool {
        !terminated
    }
}

impl Continuous for CartPole {
    /// Twice the limits, so that the state that ends an episode is within them.
    fn bounds(&self) -> Vec<[f64; 2]> {
        let most = [2.0 * MAX_POSITION, f64::INFINITY, 2.0 * MAX_ANGLE, f64::INFINITY];
        most.map(|most| [-most, most]).to_vec()
    }

    #[inline]
    fn observe(&self, cart: &Cart, observation: &mut [f64]) {
        let Cart { position, velocity, angle, angular_velocity } = *cart;
        observation.copy_from_slice(&[position, velocity, angle, angular_velocity]);
    }

    fn state_of(&self, observation: &[f64]) -> Option<Cart> {
        let &[position, velocity, angle, angular_velocity] = observation else { return None };
        Some(Cart { position, velocity, angle, angular_velocity })
    }
}
