//! A double pendulum with a motor at its middle joint (Sutton, 1996): Gymnasium's Acrobot-v1.

use std::f64::consts::{PI, TAU};

use rand::RngExt;

use super::draw;
use crate::base::canvas::Canvas;
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::env::continuous::{Continuous, read_reals};
use crate::env::observed::{joined, no_such_position};
use crate::env::rules::{Action, Move, Outcome, Rules};

/// The way that the motor turns the lower link, while that hangs down.
const ACTIONS: [&str; 3] = ["left", "coast", "right"];
/// Above the pivot, in links.
const GOAL_HEIGHT: f64 = 1.0;
const MAX_SPEEDS: [f64; 2] = [4.0 * PI, 9.0 * PI];
const GRAVITY: f64 = 9.8;
const TIME_STEP: f64 = 0.2;

pub(crate) struct Acrobot;

/// θ₁ from hanging down, θ₂ from in line with the first link, and their velocities; anticlockwise.
type Motion = [f64; 4];

/// The cosine and the sine of θ₁, then those of θ₂.
type Directions = [f64; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Links {
    pub motion: Motion,
    /// Kept, since the observation, the goal and the next step all need them.
    directions: Directions,
}

#[inline]
fn directions(motion: &Motion) -> Directions {
    let (sin1, cos1) = libm::sincos(motion[0]);
    let (sin2, cos2) = libm::sincos(motion[1]);
    [cos1, sin1, cos2, sin2]
}

/// The equations of motion, where each link has length, mass and moment of inertia 1, and its centre of
/// mass halfway along.
#[inline]
fn derivative(motion: &Motion, [cos1, sin1, cos2, sin2]: Directions, torque: f64) -> Motion {
    let [_, _, speed1, speed2] = *motion;
    let d1 = 3.5 + cos2;
    let d2 = 1.25 + 0.5 * cos2;
    let phi2 = 0.5 * GRAVITY * (sin1 * cos2 + cos1 * sin2);
    let phi1 = 1.5 * GRAVITY * sin1 + phi2 - (0.5 * speed2 + speed1) * speed2 * sin2;
    let coupling = d2 / d1;
    let acceleration2 =
        (torque + coupling * phi1 - 0.5 * speed1 * speed1 * sin2 - phi2) / (1.25 - coupling * d2);
    [speed1, speed2, -(d2 * acceleration2 + phi1) / d1, acceleration2]
}

/// The same angle, from -π to π.
fn wrapped(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { libm::remainder(angle, TAU) }
}

impl Links {
    pub(super) fn new(motion: Motion) -> Self {
        Self { motion, directions: directions(&motion) }
    }

    /// Where the middle joint and the tip are: rightward and upward from the pivot.
    fn ends(&self) -> [[f64; 2]; 2] {
        let [cos1, sin1, cos2, sin2] = self.directions;
        let tip = [sin1 + (sin1 * cos2 + cos1 * sin2), -cos1 - (cos1 * cos2 - sin1 * sin2)];
        [[sin1, -cos1], tip]
    }

    #[inline]
    fn has_swung_up(&self) -> bool {
        self.ends()[1][1] > GOAL_HEIGHT
    }

    /// Turns with the middle joint, which adds energy, and against the upper link, which that swings higher.
    pub fn heuristic_action(&self) -> Action {
        let [_, _, speed1, speed2] = self.motion;
        if speed2 > speed1 { 2 } else { 0 }
    }

    /// One step of the classical Runge-Kutta method.
    fn driven(&self, action: Action) -> Self {
        let torque = action as f64 - 1.0;
        let slope_after = |time: f64, slope: &Motion| {
            let motion = std::array::from_fn(|i| self.motion[i] + time * slope[i]);
            derivative(&motion, directions(&motion), torque)
        };
        let k1 = derivative(&self.motion, self.directions, torque);
        let k2 = slope_after(TIME_STEP / 2.0, &k1);
        let k3 = slope_after(TIME_STEP / 2.0, &k2);
        let k4 = slope_after(TIME_STEP, &k3);
        let [angle1, angle2, speed1, speed2] = std::array::from_fn(|i| {
            self.motion[i] + TIME_STEP / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i])
        });
        let [most1, most2] = MAX_SPEEDS;
        let (speed1, speed2) = (speed1.clamp(-most1, most1), speed2.clamp(-most2, most2));
        Self::new([wrapped(angle1), wrapped(angle2), speed1, speed2])
    }
}

impl Rules for Acrobot {
    type State = Links;
    type After = (Links, Action);

    fn action_count(&self) -> usize {
        ACTIONS.len()
    }

    fn action_name(&self, action: Action) -> String {
        ACTIONS[action].to_owned()
    }

    fn default_step_limit(&self) -> u64 {
        500
    }

    fn start(&self, rng: &mut Rng) -> Links {
        Links::new(std::array::from_fn(|_| -0.1 + 0.2 * rng.random::<f64>()))
    }

    #[inline]
    fn act(&self, links: &Links, action: Action) -> Option<Move<Self>> {
        (!links.has_swung_up()).then_some(Move::Continue(0.0, (*links, action)))
    }

    /// The step that reaches the goal costs nothing.
    #[inline]
    fn chance(&self, (links, action): &Self::After, _: &mut Rng) -> Outcome<Links> {
        let state = links.driven(*action);
        let ended = state.has_swung_up();
        Outcome { state, reward: if ended { 0.0 } else { -1.0 }, ended }
    }

    fn draw(&self, links: &Links) -> Canvas {
        let [angle1, angle2, speed1, speed2] = links.motion.map(f64::to_degrees);
        draw::acrobot(links.ends(), GOAL_HEIGHT, links.has_swung_up()).finish(&format!(
            "upper {angle1:+4.0}° {speed1:+4.0}°/s   lower {angle2:+4.0}° {speed2:+5.0}°/s"
        ))
    }

    fn metric_names(&self) -> Vec<String> {
        vec!["success".to_owned()]
    }

    fn achieved(&self, _: usize, _: &Links, terminated: bool) -> bool {
        terminated
    }
}

impl Continuous for Acrobot {
    fn bounds(&self) -> Vec<[f64; 2]> {
        [1.0, 1.0, 1.0, 1.0, MAX_SPEEDS[0], MAX_SPEEDS[1]].map(|most| [-most, most]).to_vec()
    }

    #[inline]
    fn observe(&self, links: &Links, observation: &mut [f64]) {
        observation[..4].copy_from_slice(&links.directions);
        observation[4..].copy_from_slice(&links.motion[2..]);
    }

    fn state_of(&self, observation: &[f64]) -> Option<Links> {
        let &[cos1, sin1, cos2, sin2, speed1, speed2] = observation else { return None };
        let angle = |cos: f64, sin: f64| {
            ((cos * cos + sin * sin - 1.0).abs() < 1e-3).then(|| libm::atan2(sin, cos))
        };
        let motion = [angle(cos1, sin1)?, angle(cos2, sin2)?, speed1, speed2];
        Some(Links { motion, directions: [cos1, sin1, cos2, sin2] })
    }

    /// The two angles and their velocities.
    fn write_position(&self, links: &Links) -> String {
        joined(&links.motion)
    }

    fn read_position(&self, text: &str) -> Result<Links> {
        let bounds = [PI, PI, MAX_SPEEDS[0], MAX_SPEEDS[1]].map(|most| [-most, most]);
        let motion = read_reals(text, bounds.to_vec()).and_then(|numbers| numbers.try_into().ok());
        motion.map(Links::new).ok_or_else(|| no_such_position(text))
    }
}
