//! Any [`Rules`] as the type-erased environment.

use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;

use super::any::{Advance, AnyEnv, AnyState, KeyFormat, SoFar};
use super::capability::Keyed;
use super::continuous::Continuous;
use super::observed::{Observed, Space, joined};
use super::rules::{Action, Move, Rules};
use super::simulator::{Env, Simulator, Status};
use crate::base::canvas::Canvas;
use crate::base::error::{Error, Result};

/// The capabilities that turn a state into numbers and text, for code that also serves rules without them.
pub(crate) struct Encoding<R: Rules> {
    pub key_format: Option<KeyFormat>,
    pub write_key: fn(&R, &R::State, &mut [u64]),
    pub space: fn(&R) -> Space,
    /// The flag asks, in a game, for what the opponent sees.
    pub observe: fn(&R, &R::State, bool, &mut [i32]),
    pub state_of: fn(&R, &[i32]) -> Option<R::State>,
    /// Where observations are real numbers, these stand in for `observe` and `state_of`.
    pub real: Option<RealEncoding<R>>,
    pub write_position: fn(&R, &R::State) -> String,
    pub read_position: ReadPosition<R>,
}

type RealEncoding<R> =
    (fn(&R, &<R as Rules>::State, &mut [f64]), fn(&R, &[f64]) -> Option<<R as Rules>::State>);

/// Gives the state and, for a game that is over, its result.
type ReadPosition<R> = fn(&R, &str) -> Result<(<R as Rules>::State, f64)>;

impl<R: Rules> Encoding<R> {
    pub const NONE: Self = Self {
        key_format: None,
        write_key: |_, _, _| {},
        space: |_| Space::row(Vec::new()),
        observe: |_, _, _, _| {},
        state_of: |_, _| None,
        real: None,
        write_position: |_, _| String::new(),
        read_position: |_, _| Err(Error::input("this environment has no notation for positions")),
    };

    pub fn keyed(self, rules: &R) -> Self
    where
        R: Keyed,
    {
        let words = size_of::<R::Key>() / size_of::<u64>();
        Self {
            key_format: Some(KeyFormat { words, bound: rules.key_bound() }),
            write_key: |rules, state, key| key.copy_from_slice(rules.key(state).as_ref()),
            ..self
        }
    }

    pub fn observed(self) -> Self
    where
        R: Observed,
    {
        Self {
            space: R::space,
            observe: |rules, state, _, observation| rules.observe(state, observation),
            state_of: R::state_of,
            real: None,
            write_position: R::write_position,
            read_position: |rules, text| Ok((rules.read_position(text)?, 0.0)),
            ..self
        }
    }

    pub fn continuous(self) -> Self
    where
        R: Continuous,
    {
        Self {
            space: |rules| Space::real(rules.bounds()),
            real: Some((R::observe, R::state_of)),
            write_position: R::write_position,
            read_position: |rules, text| Ok((rules.read_position(text)?, 0.0)),
            ..self
        }
    }
}

impl<R: Rules> Clone for Encoding<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Rules> Copy for Encoding<R> {}

/// A state that no episode need be in, such as one that a search has reached.
pub(crate) struct Encoded<'a, R: Rules> {
    pub rules: &'a R,
    pub state: &'a R::State,
    pub encoding: &'a Encoding<R>,
}

impl<R: Rules> AnyState for Encoded<'_, R> {
    fn action_count(&self) -> usize {
        self.rules.action_count()
    }

    fn write_key(&self, key: &mut [u64]) {
        (self.encoding.write_key)(self.rules, self.state, key);
    }

    fn mark_legal(&self, values: &mut [f64]) {
        mark_legal(self.rules, self.state, values);
    }

    fn features(&self) -> Vec<f64> {
        let mut features = vec![0.0; (self.encoding.space)(self.rules).highest.len()];
        self.write_features(&mut features);
        features
    }

    #[inline]
    fn write_features(&self, features: &mut [f64]) {
        let Self { rules, state, encoding } = *self;
        match encoding.real {
            Some((observe, _)) => observe(rules, state, features),
            None => widen(features, &|whole| {
                (encoding.observe)(rules, state, rules.is_opponents_turn(state), whole);
            }),
        }
    }
}

/// Writes as real numbers the whole ones that `observe` writes.
#[inline(never)]
fn widen(features: &mut [f64], observe: &dyn Fn(&mut [i32])) {
    thread_local!(static SCRATCH: Cell<Vec<i32>> = const { Cell::new(Vec::new()) });
    let mut whole = SCRATCH.take();
    whole.resize(features.len(), 0);
    observe(&mut whole);
    for (feature, &number) in features.iter_mut().zip(&whole) {
        *feature = number.into();
    }
    SCRATCH.set(whole);
}

#[inline(never)]
fn mark_legal<R: Rules>(rules: &R, state: &R::State, values: &mut [f64]) {
    rules.each_move(state, |action, _| values[action] = 0.0);
}

/// Rules that give way to others after some steps of training, as when a maze's walls move.
pub(crate) struct RuleChange<R> {
    pub earlier: Arc<R>,
    pub later: Arc<R>,
    pub steps: u64,
}

pub(crate) struct Simulated<R: Rules> {
    pub simulator: Simulator<R>,
    pub encoding: Encoding<R>,
    pub is_game: bool,
    pub change: Option<Arc<RuleChange<R>>>,
}

impl<R: Rules> Clone for Simulated<R> {
    fn clone(&self) -> Self {
        Self { simulator: self.simulator.clone(), change: self.change.clone(), ..*self }
    }
}

const OWN_RULES: &str = "an agent or a learner stays with the rules that it was made for";

impl dyn AnyEnv {
    /// For what needs the rules themselves, and was made for these.
    #[inline]
    pub fn simulator<R: Rules>(&self) -> &Simulator<R> {
        &(self as &dyn Any).downcast_ref::<Simulated<R>>().expect(OWN_RULES).simulator
    }

    #[inline]
    pub fn simulator_mut<R: Rules>(&mut self) -> &mut Simulator<R> {
        &mut (self as &mut dyn Any).downcast_mut::<Simulated<R>>().expect(OWN_RULES).simulator
    }
}

impl<R: Rules> Simulated<R> {
    fn rules(&self) -> &R {
        self.simulator.rules()
    }

    fn state(&self) -> &R::State {
        self.simulator.state()
    }

    fn encoded(&self) -> Encoded<'_, R> {
        Encoded { rules: self.rules(), state: self.state(), encoding: &self.encoding }
    }
}

impl<R: Rules> AnyState for Simulated<R> {
    fn action_count(&self) -> usize {
        self.rules().action_count()
    }

    #[inline]
    fn write_key(&self, key: &mut [u64]) {
        (self.encoding.write_key)(self.rules(), self.state(), key);
    }

    fn mark_legal(&self, values: &mut [f64]) {
        if self.simulator.status() != Status::Terminated {
            mark_legal(self.rules(), self.state(), values);
        }
    }

    fn features(&self) -> Vec<f64> {
        self.encoded().features()
    }

    fn write_features(&self, features: &mut [f64]) {
        self.encoded().write_features(features);
    }
}

impl<R: Rules> AnyEnv for Simulated<R> {
    fn reset(&mut self, seed: u64) {
        self.simulator.reset(seed);
    }

    fn advance(&mut self, action: Action, key: &mut [u64]) -> Result<Advance> {
        let was_opponents_turn = self.is_opponents_turn();
        let Some(step) = self.simulator.try_step(action, self.is_game)? else {
            return Err((self as &dyn AnyEnv).illegal_move(action));
        };
        if !key.is_empty() && step.status != Status::Terminated {
            self.write_key(key);
        }
        Ok(Advance { step, has_turn_passed: self.is_opponents_turn() != was_opponents_turn })
    }

    fn follow_training(&mut self, steps: u64) -> Option<u64> {
        let change = self.change.as_ref()?;
        let is_early = steps < change.steps;
        self.simulator.set_rules(if is_early { &change.earlier } else { &change.later });
        is_early.then(|| change.steps - steps)
    }

    fn so_far(&self) -> SoFar {
        let env = &self.simulator;
        SoFar { status: env.status(), steps: env.steps(), total_reward: env.total_reward() }
    }

    fn fork(&self) -> Box<dyn AnyEnv> {
        Box::new(self.clone())
    }

    fn action_name(&self, action: Action) -> String {
        self.rules().action_name(action)
    }

    fn render(&self) -> Canvas {
        self.simulator.render()
    }

    fn key_format(&self) -> Option<KeyFormat> {
        self.encoding.key_format
    }

    fn space(&self) -> Space {
        (self.encoding.space)(self.rules())
    }

    fn observe(&self, as_opponent: bool, observation: &mut [i32]) {
        (self.encoding.observe)(self.rules(), self.state(), as_opponent, observation);
    }

    fn position(&self) -> String {
        (self.encoding.write_position)(self.rules(), self.state())
    }

    fn set_position(&mut self, text: &str) -> Result<()> {
        let (state, result) = (self.encoding.read_position)(self.rules(), text)?;
        self.simulator.jump_to(state, result);
        Ok(())
    }

    /// The rules know the legal actions, and need no mask.
    fn set_features(&mut self, features: &[f64], _: Option<&[bool]>) -> Result<()> {
        let (rules, space) = (self.rules(), self.space());
        let state = match self.encoding.real {
            Some((_, state_of)) => space.admit(features).and_then(|real| state_of(rules, &real)),
            None => whole_numbers(features, &space)
                .and_then(|whole| (self.encoding.state_of)(rules, &whole)),
        };
        self.simulator.jump_to(state.ok_or_else(|| no_such_state(features, self.is_game))?, 0.0);
        Ok(())
    }

    fn is_game(&self) -> bool {
        self.is_game
    }

    #[inline]
    fn is_opponents_turn(&self) -> bool {
        self.rules().is_opponents_turn(self.state())
    }

    fn achieved(&self, metrics: usize) -> u64 {
        (0..metrics)
            .fold(0, |bits, metric| bits | u64::from(self.simulator.achieved(metric)) << metric)
    }

    fn continuing_actions(&self) -> Vec<Action> {
        let mut actions = Vec::new();
        self.rules().each_move(self.state(), |action, made| {
            if matches!(made, Move::Continue(..)) {
                actions.push(action);
            }
        });
        actions
    }

    fn in_between(&self, action: Action) -> Vec<Canvas> {
        let states = self.rules().in_between(self.state(), action);
        states.iter().map(|state| self.rules().draw(state)).collect()
    }
}

fn whole_numbers(features: &[f64], space: &Space) -> Option<Vec<i32>> {
    let numbers: Vec<i32> = features.iter().map(|&feature| feature as i32).collect();
    let are_whole = features.iter().all(|feature| feature.fract() == 0.0);
    (are_whole && space.contains(&numbers)).then_some(numbers)
}

fn no_such_state(features: &[f64], is_game: bool) -> Error {
    if is_game {
        return Error::input("a game's position cannot be set from its observation")
            .fix("ask the agent about a game that icelab is stepping");
    }
    Error::input(format!("no state here has the observation {}", joined(features)))
        .fix("give an observation of the environment that the run was trained in")
}
