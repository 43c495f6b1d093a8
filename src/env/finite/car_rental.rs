//! Jack's car rental (Sutton and Barto, example 4.2).
//!
//! A state is the cars at each location in the evening, and an afterstate those in the morning.

use ndarray::Array2;

use super::scenery::{CURRENT, MAP_TITLE, Sampler};
use super::{Distributions, Finite, Scenery, Transition, scenes};
use crate::base::canvas::{Canvas, Style};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::{Key, Settings};
use crate::env::discount;
use crate::env::observed::Space;
use crate::env::rules::{Action, Outcome, REWARDS};
use crate::env::state_grid::{Coordinate, Ground, Square, StateGrid};

pub(crate) const KEYS: &[Key] = &[
    Key::new("cars", "the most cars that a location holds; default 20"),
    Key::new("max_move", "the most cars that can be moved in a night; default 5"),
    Key::new("move_cost", "the cost of moving a car; default 2"),
    Key::new("rent", "the reward for each car rented out; default 10"),
    Key::new("requests", "the mean requests in a day at each location; default [3, 4]"),
    Key::new("returns", "the mean returns in a day at each location; default [3, 2]"),
    discount::GAMMA,
    discount::ALIAS,
];

const MAX_MEAN: f64 = 50.0;
/// With any mean that is allowed, a higher count has no chance to speak of.
const MAX_COUNT: usize = 200;

pub(crate) fn from_settings(settings: &mut Settings) -> Result<Finite> {
    let cars = settings.count("cars", 20, 1..=40)?;
    let max_move = settings.count("max_move", cars.min(5), 0..=cars)? as usize;
    let move_cost = settings.number("move_cost", 2.0, REWARDS)?;
    let rent = settings.number("rent", 10.0, REWARDS)?;
    let requests = read_means(settings, "requests", [3.0, 4.0])?;
    let returns = read_means(settings, "returns", [3.0, 2.0])?;
    discount::record(settings, Some(0.9))?;
    Ok(Business { cars: cars as usize, max_move, move_cost, rent, requests, returns }.rules())
}

fn read_means(settings: &mut Settings, key: &str, default: [f64; 2]) -> Result<[f64; 2]> {
    let expected = format!("two numbers from 0 to {MAX_MEAN}, as in {default:?}");
    let means = settings.array::<Vec<f64>>(key, &expected)?.unwrap_or(default.to_vec());
    match means[..] {
        [first, second] if means.iter().all(|mean| (0.0..=MAX_MEAN).contains(mean)) => {
            settings.record(key, means);
            Ok([first, second])
        }
        _ => Err(settings.error(key, format!("must be {expected}"))),
    }
}

/// The Poisson distribution, in which `most` stands for every count from there up.
fn poisson(mean: f64, most: usize) -> Vec<Transition> {
    let mut counts: Vec<Transition> =
        (0..=most).map(|count| Transition::new(0.0, count, 0.0, false)).collect();
    let mut probability = libm::exp(-mean);
    for count in 0..MAX_COUNT {
        counts[count.min(most)].probability += probability;
        probability *= mean / (count + 1) as f64;
    }
    counts
}

#[derive(Clone, Copy)]
struct Business {
    cars: usize,
    max_move: usize,
    move_cost: f64,
    rent: f64,
    requests: [f64; 2],
    returns: [f64; 2],
}

/// One way that a day can go at one location.
#[derive(Clone, Copy, Default)]
struct Day {
    probability: f64,
    /// The mean of the cars rented out, times the probability.
    weighted_rentals: f64,
}

impl Business {
    fn state(&self, [first, second]: [usize; 2]) -> usize {
        first * (self.cars + 1) + second
    }

    fn stock(&self, state: usize) -> [usize; 2] {
        [state / (self.cars + 1), state % (self.cars + 1)]
    }

    /// The cars that go from the first location to the second.
    fn moved(&self, action: Action) -> isize {
        action as isize - self.max_move as isize
    }

    /// The reward and the afterstate, if the cars are there to be moved.
    fn night(&self, state: usize, action: Action) -> Option<(f64, usize)> {
        let [first, second] = self.stock(state);
        let moved = self.moved(action);
        let morning = [first.checked_add_signed(-moved)?, second.checked_add_signed(moved)?];
        let reward = 0.0 - self.move_cost * moved.abs() as f64;
        Some((reward, self.state(morning.map(|cars| cars.min(self.cars)))))
    }

    /// The cars rented out, and those there in the evening.
    fn day(&self, morning: usize, requests: usize, returns: usize) -> (usize, usize) {
        let rented = requests.min(morning);
        (rented, (morning - rented + returns).min(self.cars))
    }

    /// By the cars in the morning and in the evening.
    fn days(&self, location: usize) -> Array2<Day> {
        let mut days = Array2::<Day>::default((self.cars + 1, self.cars + 1));
        let all_returns = poisson(self.returns[location], self.cars);
        for requests in poisson(self.requests[location], self.cars) {
            for returns in &all_returns {
                let probability = requests.probability * returns.probability;
                for morning in 0..=self.cars {
                    let (rented, evening) = self.day(morning, requests.next(), returns.next());
                    days[(morning, evening)].probability += probability;
                    days[(morning, evening)].weighted_rentals += probability * rented as f64;
                }
            }
        }
        days
    }

    fn rules(self) -> Finite {
        let days = [0, 1].map(|location| self.days(location));
        let transition = |morning: usize, evening: usize| {
            let [first, second] =
                [0, 1].map(|at| days[at][(self.stock(morning)[at], self.stock(evening)[at])]);
            let rentals = first.weighted_rentals / first.probability
                + second.weighted_rentals / second.probability;
            Transition::new(
                first.probability * second.probability,
                evening,
                self.rent * rentals,
                false,
            )
        };
        let states = self.state_count();
        let actions = self.action_count();
        let moves = Distributions::new(states, &mut |morning| {
            (0..states).map(|evening| transition(morning, evening)).collect()
        });
        let starts: Vec<(f64, usize)> = (0..states).map(|state| (1.0, state)).collect();
        let shared = (0..states * actions).map(|pair| self.night(pair / actions, pair % actions));
        Finite { shared: shared.collect(), ..Finite::assemble(Box::new(self), &starts, moves) }
    }
}

impl Scenery for Business {
    fn action_count(&self) -> usize {
        2 * self.max_move + 1
    }

    fn action_name(&self, action: Action) -> String {
        self.moved(action).to_string()
    }

    fn state_count(&self) -> usize {
        (self.cars + 1).pow(2)
    }

    fn state_name(&self, state: usize) -> String {
        let [first, second] = self.stock(state);
        format!("{first},{second}")
    }

    fn step_limit(&self) -> u64 {
        100
    }

    fn draw(&self, state: usize) -> Canvas {
        const LABEL: usize = 11;
        let mut canvas = Canvas::new(LABEL + self.cars + 1, 2);
        for (y, (name, cars)) in ["first", "second"].into_iter().zip(self.stock(state)).enumerate()
        {
            canvas.write(
                0,
                y,
                &format!("{name:6} {cars:2} [{}]", " ".repeat(self.cars)),
                Style::PLAIN,
            );
            canvas.write(LABEL, y, &"o".repeat(cars), CURRENT);
        }
        canvas.with_scene(scenes::car_parks(self.stock(state), self.cars))
    }

    fn space(&self) -> Space {
        Space::row(vec![self.cars as i32; 2])
    }

    fn observe(&self, state: usize, observation: &mut [i32]) {
        observation.copy_from_slice(&self.stock(state).map(|cars| cars as i32));
    }

    fn state_of(&self, observation: &[i32]) -> Option<usize> {
        Some(self.state([observation[0] as usize, observation[1] as usize]))
    }

    /// Moves no car.
    fn rule_of_thumb(&self, _: usize) -> Option<Action> {
        Some(self.max_move)
    }

    fn grids(&self, _: usize) -> Vec<StateGrid<usize>> {
        let counts = || (0..=self.cars).map(|cars| cars.to_string());
        let square = |(row, column)| Square::State(self.state([self.cars - row, column]));
        vec![StateGrid {
            title: MAP_TITLE.to_owned(),
            squares: Array2::from_shape_fn((self.cars + 1, self.cars + 1), square),
            ground: Ground::Plane {
                rows: Coordinate {
                    name: "cars at the first location",
                    labels: counts().rev().collect(),
                },
                columns: Coordinate {
                    name: "cars at the second location",
                    labels: counts().collect(),
                },
            },
        }]
    }

    fn sampler(&self) -> Option<Sampler> {
        let business = *self;
        let [requests, returns] = [self.requests, self.returns].map(|means| {
            Distributions::new(2, &mut |location| poisson(means[location], self.cars))
        });
        Some(Box::new(move |morning, rng: &mut Rng| {
            let mut stock = business.stock(morning);
            let mut reward = 0.0;
            for (location, cars) in stock.iter_mut().enumerate() {
                let requests = requests.draw(location, rng).next();
                let returns = returns.draw(location, rng).next();
                let (rented, evening) = business.day(*cars, requests, returns);
                reward += business.rent * rented as f64;
                *cars = evening;
            }
            Outcome { state: business.state(stock), reward, ended: false }
        }))
    }
}
