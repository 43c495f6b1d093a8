//! An episode as a learner plays it.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::aids::{Aids, StepObserver};
use super::cutoff::Cutoff;
use super::recorder::Recorder;
use super::schedule::Counts;
use crate::base::deadline::interrupted;
use crate::base::error::{Error, Result};
use crate::base::seed::{Rng, Stream};
use crate::env::any::{Advance, AnyEnv};
use crate::env::rules::Action;
use crate::env::simulator::Status;
use crate::policy::agent::Strategy;
use crate::policy::explore::{Exploration, diverged, draw_by_weight};
use crate::policy::learned::draw;
use crate::policy::state::State;

const LENT: &str = "a run lends its episodes the aids that its config asks for";

/// The hyperparameters for one episode, as the schedules give them.
#[derive(Clone, Copy)]
pub(crate) struct Rates {
    pub alpha: f64,
    pub gamma: f64,
    pub exploration: Exploration,
    /// What came before the episode.
    pub done: Counts,
}

/// One episode, which a [`Learner`](crate::Learner) plays to its end. It also holds the learning rate,
/// the behaviour policy and the RNG for that episode.
pub struct Episode<'a> {
    pub(super) env: &'a mut dyn AnyEnv,
    /// The current state's; empty once that is terminal.
    key: &'a mut [u64],
    pub(super) rates: Rates,
    pub(super) rng: Rng,
    pub(super) cutoff: Cutoff<'a>,
    aids: Option<&'a mut Aids>,
    observer: Option<&'a mut dyn StepObserver>,
    recorder: Option<&'a mut Recorder>,
    /// After how many of its steps the rules change.
    rule_change: Option<u64>,
    /// Whether there is an observer, a recorder or a change of rules, so that a step tests for all at once.
    is_attended: bool,
}

/// What a step of an [`Episode`] gave.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Transition {
    /// R.
    pub reward: f64,
    /// The discount factor for all that follows this step. In self-play it is negative where the turn
    /// has passed, since the next state's value is then the opponent's.
    pub gamma: f64,
    /// Whether the next state is terminal, so that its value is 0.
    pub terminated: bool,
    /// Whether the step limit ended the episode. A TD learner still bootstraps from the next state.
    pub truncated: bool,
}

impl<'a> Episode<'a> {
    /// Begins the episode that follows `rates.done` in the run of this seed. Its randomness depends on
    /// its number alone, so nothing that happens between episodes can change what is learned.
    #[inline]
    pub(crate) fn begin(
        env: &'a mut dyn AnyEnv,
        key: &'a mut [u64],
        run_seed: u64,
        rates: Rates,
        cutoff: Cutoff<'a>,
    ) -> Self {
        let seed = Stream::TrainingEpisode.seed(run_seed, rates.done.episodes);
        let rule_change = env.follow_training(rates.done.steps);
        env.reset(seed);
        env.write_key(key);
        let rng = Stream::Choices.rng(seed);
        let is_attended = rule_change.is_some();
        Self {
            env,
            key,
            rates,
            rng,
            cutoff,
            aids: None,
            observer: None,
            recorder: None,
            rule_change,
            is_attended,
        }
    }

    #[inline]
    pub(crate) fn lend(&mut self, aids: &'a mut Aids) {
        self.aids = Some(aids);
    }

    #[inline]
    pub(crate) fn report_to(&mut self, observer: &'a mut dyn StepObserver) {
        self.observer = Some(observer);
        self.is_attended = true;
    }

    #[inline]
    pub(crate) fn record_to(&mut self, recorder: &'a mut Recorder) {
        self.recorder = Some(recorder);
        self.is_attended = true;
    }

    #[inline(never)]
    fn advance_attended(&mut self, action: Action) -> Result<Advance> {
        if self.rule_change.take_if(|steps| *steps <= self.cutoff.steps).is_some() {
            self.env.follow_training(self.rates.done.steps + self.cutoff.steps);
        }
        if let Some(observer) = &mut self.observer {
            observer.observe(self.key, action);
        }
        let Some(recorder) = &mut self.recorder else { return self.env.advance(action, self.key) };
        recorder.before_step(self.env);
        let advance = self.env.advance(action, self.key)?;
        recorder.after_step(action, advance.step.reward, self.env);
        Ok(advance)
    }

    /// Takes what a learner has made of it, and gives its cutoff.
    #[inline]
    pub(crate) fn end(self, learned: Result<()>) -> Result<Cutoff<'a>> {
        if self.cutoff.is_cut {
            return Ok(self.cutoff);
        }
        learned?;
        if !self.cutoff.has_ended {
            return Err(Error::input("the learner returned before its episode had ended")
                .fix("step until `terminated` or `truncated`"));
        }
        Ok(self.cutoff)
    }

    /// The current state.
    #[inline(always)]
    pub fn state(&self) -> State<'_> {
        State { inner: self.env, key: self.key }
    }

    /// Takes an action. It also fails when the run is to stop in mid-episode, so pass its error on.
    #[inline(always)]
    pub fn step(&mut self, action: Action) -> Result<Transition> {
        let advance = if self.is_attended {
            std::hint::cold_path();
            self.advance_attended(action)
        } else {
            self.env.advance(action, self.key)
        };
        let advance =
            advance.map_err(|error| if self.cutoff.has_ended { is_over() } else { error })?;
        if self.cutoff.cuts_step() {
            return Err(interrupted());
        }
        let status = advance.step.status;
        self.cutoff.has_ended = status != Status::Running;
        if status == Status::Terminated {
            self.key = &mut [];
        }
        Ok(self.transition(advance))
    }

    #[inline(always)]
    fn transition(&self, advance: Advance) -> Transition {
        let gamma = self.rates.gamma;
        Transition {
            reward: advance.step.reward,
            gamma: if advance.has_turn_passed { -gamma } else { gamma },
            terminated: advance.step.status == Status::Terminated,
            truncated: advance.step.status == Status::Truncated,
        }
    }

    /// Sees that `count` environments are running. Number 0 is the episode's own. The others begin a new
    /// episode here if theirs has ended, and otherwise go on from where the last episode left them. Their
    /// steps count toward the budget, and their returns are not logged.
    pub fn run_parallel(&mut self, count: usize) {
        let steps = self.rates.done.steps + self.cutoff.steps;
        self.aids.as_mut().expect(LENT).parallel.run(count.saturating_sub(1), self.env, steps);
    }

    /// The current state of one of the environments of [`run_parallel`](Self::run_parallel).
    ///
    /// # Panics
    /// If there is none of that number.
    pub fn state_in(&self, env: usize) -> State<'_> {
        match env.checked_sub(1) {
            Some(index) => self.aids.as_ref().expect(LENT).parallel.state(index),
            None => self.state(),
        }
    }

    /// Takes an action in one of them. A run stops in mid-episode only at a step of number 0.
    ///
    /// # Panics
    /// If there is none of that number.
    pub fn step_in(&mut self, env: usize, action: Action) -> Result<Transition> {
        let Some(index) = env.checked_sub(1) else { return self.step(action) };
        let advance = self.aids.as_mut().expect(LENT).parallel.advance(index, action)?;
        self.cutoff.steps += 1;
        Ok(self.transition(advance))
    }

    /// Adds a value to a column that the learner's entry [logs](crate::LearnerEntry::logs). Each row of
    /// curve.csv has the mean since the last.
    pub fn log(&mut self, column: &str, value: f64) {
        if let Some(aids) = &mut self.aids {
            aids.diagnostics.add(column, value);
        }
    }

    /// An action of the behaviour policy, which is ε-greedy, softmax or UCB as `[exploration]` says. An
    /// illegal action's value must be minus infinity, as in a Q-table or after [`State::mask`].
    #[inline(always)]
    pub fn explore(&mut self, action_values: &[f64]) -> Result<Action> {
        let action = match self.rates.exploration {
            Exploration::Ucb(c) => self.choose_by_ucb(c, action_values),
            exploration => exploration.sample(action_values, &mut self.rng),
        };
        action.map_err(|error| or_diverged(error, action_values))
    }

    #[inline(never)]
    fn choose_by_ucb(&mut self, c: f64, action_values: &[f64]) -> Result<Action> {
        let ucb = self.aids.as_mut().and_then(|aids| aids.ucb.as_mut()).expect(LENT);
        ucb.choose(c, State { inner: self.env, key: self.key }, action_values, &mut self.rng)
    }

    /// b(a | s): the probability that [`explore`](Self::explore) gives `action`.
    pub(super) fn probability(&self, action_values: &[f64], action: Action) -> f64 {
        self.rates.exploration.probability(action_values, action)
    }

    /// An action by these probabilities, which are those of the legal actions already.
    #[inline]
    pub(super) fn follow(&mut self, probabilities: &[f64]) -> Result<Action> {
        if probabilities.len() == 1 {
            return Ok(0);
        }
        let weights = probabilities.iter().copied().enumerate();
        draw_by_weight(weights.filter(|&(_, probability)| probability > 0.0), self.rng.random())
    }

    /// π(· | s) in the current state, of the agent that `pick` takes from the aids.
    pub(super) fn probabilities_of(
        &self,
        pick: fn(&Aids) -> &Option<Arc<dyn Strategy>>,
    ) -> Result<Vec<f64>> {
        let strategy = self.aids.as_ref().and_then(|aids| pick(aids).as_ref()).expect(LENT);
        let mut agent = strategy.agent();
        agent.begin(0);
        agent.probabilities(self.env)
    }

    /// Moves to a state that is drawn uniformly from all, before the first step.
    pub(super) fn start_anywhere(&mut self) -> Result<()> {
        let start = self.aids.as_ref().and_then(|aids| aids.starts.choose(&mut self.rng));
        self.env.set_features(start.expect(LENT), None)?;
        self.env.write_key(self.key);
        Ok(())
    }

    /// A legal action, drawn in proportion to these probabilities.
    pub fn sample(&mut self, probabilities: &[f64]) -> Result<Action> {
        let given = probabilities.len();
        let actions = self.env.action_count();
        if given != actions {
            return Err(Error::input(format!(
                "there are {given} probabilities for {actions} actions"
            ))
            .fix("give one for each action, legal or not"));
        }
        let mut probabilities = probabilities.to_vec();
        self.state().mask(&mut probabilities);
        draw(&mut probabilities, &mut self.rng)
    }

    /// Σ_a π(a) value(a), where π is the behaviour policy of [`explore`](Self::explore).
    #[inline]
    pub fn expectation(&self, action_values: &[f64]) -> f64 {
        if let Exploration::Ucb(c) = self.rates.exploration {
            let ucb = self.aids.as_ref().and_then(|aids| aids.ucb.as_ref()).expect(LENT);
            return ucb.expectation(c, self.state(), action_values);
        }
        self.rates.exploration.expectation(action_values)
    }

    /// The learning rate α, from `learner.alpha`.
    #[inline(always)]
    pub fn alpha(&self) -> f64 {
        self.rates.alpha
    }

    /// The episode's number in its run, from 0.
    pub fn number(&self) -> u64 {
        self.rates.done.episodes
    }

    /// The source of all of the learner's randomness. It is seeded anew for each episode, so that a
    /// resumed run learns what an unbroken one does.
    #[inline(always)]
    pub fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }
}

#[cold]
fn is_over() -> Error {
    Error::input("the episode is over")
        .fix("return from `learn_episode` once a step is `terminated` or `truncated`")
}

#[cold]
fn or_diverged(error: Error, action_values: &[f64]) -> Error {
    if action_values.iter().any(|value| value.is_nan()) { diverged() } else { error }
}
