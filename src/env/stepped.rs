//! Any plain [`Env`] as the type-erased environment. It has no model, and can only be stepped.

use super::any::{Advance, AnyEnv, AnyState, KeyFormat, SoFar};
use super::observed::{Space, UNBOUNDED, joined};
use super::rules::Action;
use super::simulator::{Env, Status, Step, refusal};
use crate::base::canvas::Canvas;
use crate::base::error::{Error, ErrorKind, Result};

/// Up to here a float holds every whole number, so that no two states share a key.
const MAX_EXACT: f64 = (1u64 << 53) as f64;

/// A state that is a list of numbers, always of the same length: a number, or a tuple, an array or a
/// `Vec` of them. A Q-table needs whole numbers.
pub trait Observation {
    /// Appends its numbers.
    fn push_to(&self, numbers: &mut Vec<f64>);
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Observation for $number {
            #[inline]
            fn push_to(&self, numbers: &mut Vec<f64>) {
                numbers.push(*self as f64);
            }
        }
    )*};
}
numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Observation),*> Observation for ($($part,)*) {
            #[inline]
            fn push_to(&self, numbers: &mut Vec<f64>) {
                $(self.$index.push_to(numbers);)*
            }
        }
    )*};
}
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));

impl Observation for bool {
    #[inline]
    fn push_to(&self, numbers: &mut Vec<f64>) {
        numbers.push(f64::from(*self));
    }
}

impl<T: Observation> Observation for [T] {
    #[inline]
    fn push_to(&self, numbers: &mut Vec<f64>) {
        for item in self {
            item.push_to(numbers);
        }
    }
}

impl<T: Observation, const N: usize> Observation for [T; N] {
    #[inline]
    fn push_to(&self, numbers: &mut Vec<f64>) {
        self[..].push_to(numbers);
    }
}

impl<T: Observation> Observation for Vec<T> {
    #[inline]
    fn push_to(&self, numbers: &mut Vec<f64>) {
        self[..].push_to(numbers);
    }
}

/// A number's word in a key; `None` if it is not whole.
#[inline]
pub(crate) fn key_word(number: f64) -> Option<u64> {
    let whole = number as i64;
    (whole as f64 == number && number.abs() < MAX_EXACT).then_some(whole as u64)
}

#[derive(Clone)]
pub(crate) struct Stepped<E> {
    env: E,
    step_limit: u64,
    pub step_reward: f64,
    so_far: SoFar,
    /// The current state.
    numbers: Vec<f64>,
    space: Space,
    /// The legal actions of a state that was set from outside.
    given_mask: Option<Vec<bool>>,
}

impl<E: Env<State: Observation>> Stepped<E> {
    pub fn new(mut env: E) -> Self {
        let mut numbers = Vec::new();
        env.reset(0).push_to(&mut numbers);
        let space = env.observation_space().unwrap_or_else(|| space_like(&numbers));
        Self {
            env,
            step_limit: u64::MAX,
            step_reward: 0.0,
            so_far: BEGUN,
            space,
            numbers,
            given_mask: None,
        }
    }

    pub fn with_step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, ..self }
    }

    fn look(&mut self) {
        self.numbers.clear();
        self.env.state().push_to(&mut self.numbers);
    }

    fn check_state(&self, needs_key: bool) -> Result<()> {
        check_state(&self.numbers, self.width(), needs_key && !self.space.is_real())
    }

    fn width(&self) -> usize {
        self.space.highest.len()
    }
}

/// The first state decides for all how many numbers there are, and whether they are whole.
fn space_like(first: &[f64]) -> Space {
    if first.iter().all(|&number| key_word(number).is_some()) {
        Space::row(vec![i32::MAX; first.len()])
    } else {
        Space::real(vec![UNBOUNDED; first.len()])
    }
}

const BEGUN: SoFar = SoFar { status: Status::Running, steps: 0, total_reward: 0.0 };

fn check_state(numbers: &[f64], width: usize, needs_key: bool) -> Result<()> {
    let (fault, fix) = if numbers.len() != width {
        (format!("has {} numbers, not {width}", numbers.len()), "give every state as many")
    } else if needs_key && numbers.iter().any(|&number| key_word(number).is_none()) {
        let fix = "a Q-table needs discrete states: round each number into a bin. For other \
                   learners, give a `Space::real` in `Env::observation_space`";
        ("has a number that is not whole, or is above 9e15".to_owned(), fix)
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Rules, format!("the state {} {fault}", joined(numbers))).fix(fix))
}

impl<E: Env<State: Observation>> AnyState for Stepped<E> {
    fn action_count(&self) -> usize {
        self.env.action_count()
    }

    fn write_key(&self, key: &mut [u64]) {
        for (word, &number) in key.iter_mut().zip(&self.numbers) {
            *word = key_word(number).unwrap_or_default();
        }
    }

    fn mark_legal(&self, values: &mut [f64]) {
        let mut mark = |action: Action| {
            if let Some(value) = values.get_mut(action) {
                *value = 0.0;
            }
        };
        match &self.given_mask {
            Some(mask) => (0..mask.len()).filter(|&action| mask[action]).for_each(mark),
            None if self.so_far.status == Status::Terminated => {}
            None => self.env.legal_actions().for_each(&mut mark),
        }
    }

    fn hides_legal_actions(&self) -> bool {
        self.so_far.status == Status::Truncated && self.env.legal_actions().next().is_none()
    }

    fn features(&self) -> Vec<f64> {
        let mut features = vec![0.0; self.width()];
        self.write_features(&mut features);
        features
    }

    /// A terminal state may have too few numbers, or too many.
    fn write_features(&self, features: &mut [f64]) {
        for (index, feature) in features.iter_mut().enumerate() {
            *feature = self.numbers.get(index).copied().unwrap_or_default();
        }
    }
}

impl<E: Env<State: Observation> + Clone + Send + Sync + 'static> AnyEnv for Stepped<E> {
    /// A fault in the first state is reported by the first step.
    fn reset(&mut self, seed: u64) {
        self.env.reset(seed);
        self.so_far = BEGUN;
        self.given_mask = None;
        self.look();
    }

    fn advance(&mut self, action: Action, key: &mut [u64]) -> Result<Advance> {
        if self.so_far.status != Status::Running || action >= self.action_count() {
            return Err(refusal(self.so_far.status, action, self.action_count()));
        }
        if self.so_far.steps == 0 {
            self.check_state(!key.is_empty())?;
        }
        let Step { reward, mut status } = self.env.step(action)?;
        if !reward.is_finite() {
            return Err(Error::new(ErrorKind::Rules, format!("a step gave the reward {reward}"))
                .fix("keep every reward finite"));
        }
        let reward = reward + self.step_reward;
        let steps = self.so_far.steps + 1;
        if status == Status::Running && steps >= self.step_limit {
            status = Status::Truncated;
        }
        self.so_far = SoFar { status, steps, total_reward: self.so_far.total_reward + reward };
        self.look();
        if status != Status::Terminated {
            self.check_state(!key.is_empty())?;
            self.write_key(key);
        }
        Ok(Advance { step: Step { reward, status }, has_turn_passed: false })
    }

    fn so_far(&self) -> SoFar {
        self.so_far
    }

    fn fork(&self) -> Box<dyn AnyEnv> {
        Box::new(self.clone())
    }

    fn action_name(&self, action: Action) -> String {
        action.to_string()
    }

    /// Without a picture of its own, a state is shown as its numbers.
    fn render(&self) -> Canvas {
        let picture = self.env.render();
        if picture.to_string().trim().is_empty() {
            Canvas::from_text(&self.position())
        } else {
            picture
        }
    }

    fn key_format(&self) -> Option<KeyFormat> {
        let words = self.width();
        (!self.space.is_real() && words > 0).then_some(KeyFormat { words, bound: None })
    }

    fn space(&self) -> Space {
        self.space.clone()
    }

    fn observe(&self, _: bool, observation: &mut [i32]) {
        for (whole, &number) in observation.iter_mut().zip(&self.numbers) {
            *whole = number as i32;
        }
    }

    fn position(&self) -> String {
        joined(&self.numbers)
    }

    fn set_position(&mut self, _: &str) -> Result<()> {
        Err(Error::input("this environment can only be stepped, so its state cannot be set"))
    }

    fn set_features(&mut self, features: &[f64], mask: Option<&[bool]>) -> Result<()> {
        check_state(features, self.width(), !self.space.is_real()).map_err(|error| {
            Error::input(error.cause()).fix("give an observation of this environment")
        })?;
        self.numbers = features.to_vec();
        self.so_far = BEGUN;
        self.given_mask =
            Some(mask.map_or_else(|| vec![true; self.action_count()], <[bool]>::to_vec));
        Ok(())
    }
}
