//! Python's tests step these against Gymnasium's own.

use std::fmt::Debug;

use super::acrobot::{Acrobot, Links};
use super::cartpole::{Cart, CartPole};
use super::mountain_car::{Car, MountainCar};
use crate::env::conformance::{self, playthrough};
use crate::env::continuous::Continuous;
use crate::env::rules::Action;
use crate::env::simulator::{Env, Simulator, Status};

fn conforms<R: Continuous<State: PartialEq + Debug>>(rules: R) {
    conformance::rules(&rules).unwrap();
    conformance::observed::real_observations(&rules).unwrap();
    let mut env = Simulator::new(rules);
    env.step(0).unwrap();
    let rules = env.rules();
    assert_eq!(&rules.read_position(&rules.write_position(env.state())).unwrap(), env.state());
    for bad in ["", "0", "0,0,0", "0,x", "NaN,0", "0,0,0,inf", "9,0", "9,0,0,0"] {
        assert!(rules.read_position(bad).is_err(), "{bad}");
    }
}

#[test]
fn all_three_conform() {
    conforms(CartPole);
    conforms(MountainCar);
    conforms(Acrobot);
}

#[test]
fn a_seed_keeps_its_meaning() {
    fn after_ten_steps<R: Continuous>(rules: R) -> String {
        let mut env = Simulator::new(rules);
        for step in 0..10 {
            env.step(step % 2).unwrap();
        }
        env.rules().write_position(env.state()) + "\n"
    }
    let positions =
        [after_ten_steps(CartPole), after_ten_steps(MountainCar), after_ten_steps(Acrobot)];
    let pictures = [playthrough(CartPole, 1), playthrough(MountainCar, 1), playthrough(Acrobot, 1)];
    insta::assert_snapshot!([positions, pictures].concat().concat());
}

fn stepped<R: Continuous>(rules: R, state: R::State, action: Action) -> (R::State, f64, Status) {
    let mut env = Simulator::new(rules);
    env.jump_to(state, 0.0);
    let step = env.step(action).unwrap();
    (env.state().clone(), step.reward, step.status)
}

#[test]
fn the_wall_stops_the_car_and_the_flag_ends_its_episode() {
    let (car, ..) = stepped(MountainCar, Car { position: -1.19, velocity: -0.05 }, 0);
    assert_eq!(car, Car { position: -1.2, velocity: 0.0 });
    let (_, reward, status) = stepped(MountainCar, Car { position: 0.49, velocity: 0.02 }, 1);
    assert_eq!((reward, status), (-1.0, Status::Terminated));
}

#[test]
fn a_push_changes_the_momentum_of_cart_and_pole_by_its_impulse() {
    let still = Cart { position: 0.0, velocity: 0.0, angle: 0.0, angular_velocity: 0.0 };
    let (cart, reward, _) = stepped(CartPole, still, 1);
    let momentum = 1.0 * cart.velocity + 0.1 * (cart.velocity + 0.5 * cart.angular_velocity);
    assert!((momentum - 10.0 * 0.02).abs() < 1e-12 && cart.angular_velocity < 0.0);
    assert_eq!(reward, 1.0);
}

#[test]
fn a_coasting_acrobot_keeps_its_energy() {
    let energy = |links: &Links| {
        let [angle1, angle2, speed1, speed2] = links.motion;
        let lower = speed1 + speed2;
        let upper_centre = 0.25 * speed1 * speed1;
        let lower_centre =
            speed1 * speed1 + 0.25 * lower * lower + speed1 * lower * libm::cos(angle2);
        let heights = -1.5 * libm::cos(angle1) - 0.5 * libm::cos(angle1 + angle2);
        0.5 * (upper_centre + lower_centre + speed1 * speed1 + lower * lower) + 9.8 * heights
    };
    let mut links = Links::new([0.9, -0.7, 0.5, 1.0]);
    for _ in 0..20 {
        let next = stepped(Acrobot, links, 1).0;
        assert!((energy(&next) - energy(&links)).abs() < 0.1, "{links:?}");
        assert_ne!(next, links);
        links = next;
    }
}
