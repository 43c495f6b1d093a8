//! The Gym-like interface, and the wrapper that gives it to any [`Rules`].

use std::sync::Arc;

use rand::SeedableRng;

use super::observed::Space;
use super::rules::{Action, Move, Outcome, Rules};
use crate::base::canvas::Canvas;
use crate::base::error::{Error, Result};
use crate::base::seed::Rng;

/// Where an episode stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It goes on.
    Running,
    /// The rules ended it: nothing more can be earned.
    Terminated,
    /// The step limit cut it short: the last state still has a value.
    Truncated,
}

/// What one step gave.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The reward of the move and of chance together.
    pub reward: f64,
    /// Where the episode stands now.
    pub status: Status,
}

impl Step {
    /// What an [`Env`] of your own gives back from its `step`.
    pub fn new(reward: f64, status: Status) -> Self {
        Self { reward, status }
    }
}

/// A headless environment in the manner of Gym: reset it with a seed, then step it.
///
/// A learner can train on any `Env` whose state is an [`Observation`](crate::Observation).
pub trait Env {
    /// What the agent sees.
    type State;

    /// Starts an episode. The seed and the actions decide all that follows.
    fn reset(&mut self, seed: u64) -> &Self::State;

    /// Plays an action. It is an error if the action is out of range or the episode is over.
    fn step(&mut self, action: Action) -> Result<Step>;

    /// The current state.
    fn state(&self) -> &Self::State;

    /// How many actions there are, legal or not.
    fn action_count(&self) -> usize;

    /// The actions that are legal now, in order; none once the episode is over. By default every
    /// action is legal.
    fn legal_actions(&self) -> impl Iterator<Item = Action> {
        0..self.action_count()
    }

    /// The form of its states: networks and tile coding go by their bounds, and by whether they are real.
    /// With `None`, the default, nothing bounds them, and they count as whole if the first state's are.
    fn observation_space(&self) -> Option<Space> {
        None
    }

    /// A picture of the current state; by default an empty one.
    fn render(&self) -> Canvas {
        Canvas::from_text("")
    }
}

/// Runs episodes of some [`Rules`]: it holds the state, the generator and the step limit.
pub struct Simulator<R: Rules> {
    rules: Arc<R>,
    step_limit: u64,
    /// Added to every step, on top of what the rules give.
    step_reward: f64,
    rng: Rng,
    state: R::State,
    status: Status,
    steps: u64,
    total_reward: f64,
}

impl<R: Rules> Simulator<R> {
    /// A simulator with the rules' own step limit, as after `reset(0)`.
    pub fn new(rules: impl Into<Arc<R>>) -> Self {
        let rules = rules.into();
        let mut rng = Rng::seed_from_u64(0);
        let state = rules.start(&mut rng);
        let step_limit = rules.default_step_limit();
        let status = Status::Running;
        Self {
            rules,
            step_limit,
            step_reward: 0.0,
            rng,
            state,
            status,
            steps: 0,
            total_reward: 0.0,
        }
    }

    /// Cuts episodes short after `steps` steps, and at least one.
    #[must_use]
    pub fn with_step_limit(self, steps: u64) -> Self {
        Self { step_limit: steps, ..self }
    }

    pub(crate) fn with_step_reward(self, step_reward: f64) -> Self {
        Self { step_reward, ..self }
    }

    /// The rules being played.
    pub fn rules(&self) -> &R {
        &self.rules
    }

    /// Where the episode stands.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The steps taken in this episode.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The undiscounted sum of this episode's rewards.
    pub fn total_reward(&self) -> f64 {
        self.total_reward
    }

    /// Another episode, which is in `state` after `steps` steps.
    pub(crate) fn branch(&self, state: R::State, steps: u64, seed: u64) -> Self {
        let (rules, rng) = (Arc::clone(&self.rules), Rng::seed_from_u64(seed));
        Self { rules, rng, state, steps, status: Status::Running, total_reward: 0.0, ..*self }
    }

    /// Goes on from `state`, as from a start that has earned `total_reward`.
    pub(crate) fn jump_to(&mut self, state: R::State, total_reward: f64) {
        (self.state, self.steps, self.total_reward) = (state, 0, total_reward);
        self.status = Status::Terminated;
        self.rules.each_move(&self.state, |_, _| self.status = Status::Running);
    }

    pub(crate) fn set_rules(&mut self, rules: &Arc<R>) {
        self.rules = Arc::clone(rules);
    }

    pub(crate) fn steps_left(&self) -> u64 {
        self.step_limit.saturating_sub(self.steps)
    }

    /// Whether the episode that has just stopped achieved a metric.
    pub(crate) fn achieved(&self, metric: usize) -> bool {
        self.rules.achieved(metric, &self.state, self.status == Status::Terminated)
    }

    /// Completes a move from the current state, for a caller that has worked it out already.
    /// The step's reward is chance's part alone.
    #[inline(always)]
    pub(crate) fn complete(&mut self, made: &Move<R>) -> Step {
        let outcome = match made {
            Move::Continue(_, after) => self.rules.chance(after, &mut self.rng),
            Move::End(_, state) => Outcome { state: state.clone(), reward: 0.0, ended: true },
        };
        let reward = made.reward() + self.step_reward + outcome.reward;
        self.total_reward +=
            if self.rules.is_opponents_turn(&self.state) { -reward } else { reward };
        self.state = outcome.state;
        Step { reward: outcome.reward, status: self.count_step(outcome.ended) }
    }

    /// As [`Env::step`]. If `is_strict`, an illegal action gives `None` and changes nothing.
    #[inline(always)]
    pub(crate) fn try_step(&mut self, action: Action, is_strict: bool) -> Result<Option<Step>> {
        if self.status != Status::Running || action >= self.action_count() {
            return Err(refusal(self.status, action, self.action_count()));
        }
        let made = match self.rules.act(&self.state, action) {
            None if is_strict => return Ok(None),
            None => self.fallback_move(),
            made => made,
        };
        let Some(made) = made else {
            self.total_reward += self.step_reward;
            return Ok(Some(Step { reward: self.step_reward, status: self.count_step(false) }));
        };
        let step = self.complete(&made);
        Ok(Some(Step { reward: made.reward() + self.step_reward + step.reward, ..step }))
    }

    #[inline]
    fn count_step(&mut self, ended: bool) -> Status {
        self.steps += 1;
        // An ending on the last allowed step is an ending.
        if ended {
            self.status = Status::Terminated;
        } else if self.steps >= self.step_limit {
            self.status = Status::Truncated;
        }
        self.status
    }

    #[cold]
    fn fallback_move(&self) -> Option<Move<R>> {
        self.rules.act(&self.state, self.rules.fallback_action()?)
    }
}

/// Why a step cannot be taken.
#[cold]
pub(super) fn refusal(status: Status, action: Action, action_count: usize) -> Error {
    if status == Status::Running {
        no_such_action(action, action_count)
    } else {
        Error::input("the episode is over").fix("call reset before the next step")
    }
}

#[cold]
pub(crate) fn no_such_action(action: impl std::fmt::Display, count: usize) -> Error {
    Error::input(format!("there is no action {action}"))
        .fix(format!("actions are numbered from 0 to {}", count.saturating_sub(1)))
}

/// Clones the RNG state too.
impl<R: Rules> Clone for Simulator<R> {
    fn clone(&self) -> Self {
        Self {
            rules: Arc::clone(&self.rules),
            rng: self.rng.clone(),
            state: self.state.clone(),
            ..*self
        }
    }
}

impl<R: Rules> Env for Simulator<R> {
    type State = R::State;

    #[inline]
    fn reset(&mut self, seed: u64) -> &R::State {
        self.rng = Rng::seed_from_u64(seed);
        self.state = self.rules.start(&mut self.rng);
        (self.status, self.steps, self.total_reward) = (Status::Running, 0, 0.0);
        &self.state
    }

    #[inline(always)]
    fn step(&mut self, action: Action) -> Result<Step> {
        Ok(self.try_step(action, false)?.expect("only a strict step is refused"))
    }

    #[inline]
    fn state(&self) -> &R::State {
        &self.state
    }

    #[inline]
    fn action_count(&self) -> usize {
        self.rules.action_count()
    }

    fn legal_actions(&self) -> impl Iterator<Item = Action> {
        let mut legal = Vec::new();
        if self.status == Status::Running {
            self.rules.each_move(&self.state, |action, _| legal.push(action));
        }
        legal.sort_unstable();
        legal.into_iter()
    }

    fn render(&self) -> Canvas {
        self.rules.draw(&self.state)
    }
}
