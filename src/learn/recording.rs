//! A training episode with its updates, which can be played forward and back after the fact. The
//! learner is never held up in mid-episode, so watching needs no thread and changes nothing.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::episode::Rates;
use super::learner::AnyLearner;
use super::recorder::{RecordedStep, Recorder};
use super::update_rule::UpdateRule;
use crate::env::any::AnyEnv;
use crate::env::simulator::Status;
use crate::policy::atlas::{Atlas, TableState};
use crate::policy::journal::{Journal, Update};
use crate::policy::learned::Policy;
use crate::policy::q_table::QTable;
use crate::policy::state::State;
use crate::policy::state_values::StateValues;

/// Its states are numbered: those of the atlas first, and then others that the episode met or updated.
pub(crate) struct Recording {
    pub atlas: Arc<Atlas>,
    pub rule: UpdateRule,
    /// Those of the episode, and the counts before it.
    pub rates: Rates,
    /// Whether a state has one value, V(s), in place of a Q-value for each action.
    pub is_prediction: bool,
    /// The steps at the episode's end that there was no room for.
    pub steps_left_out: usize,
    start: Box<dyn AnyEnv>,
    steps: Vec<RecordedStep>,
    /// The state at the start and after each step; `None` if it is terminal.
    path: Vec<Option<usize>>,
    /// Each with the number of its step, from 1. Its entry is one of `values`.
    updates: Vec<(usize, Update)>,
    /// The keys of the states beyond the atlas.
    other_keys: Vec<Vec<u64>>,
    /// State by state, as they were after `at` steps.
    values: Vec<f64>,
    width: usize,
    at: usize,
}

/// Whether a learner's policy is a table, whose updates can be recorded.
pub(crate) fn has_table(learner: &dyn AnyLearner) -> bool {
    learner.policy().is_some_and(|policy| rows_of(policy).is_some())
}

/// Has the learner's table note its updates, until a [`Recording`] is made with this recorder.
pub(crate) fn begin(learner: &mut dyn AnyLearner) -> Recorder {
    let recorder = Recorder::default();
    if let Some(journal) = journal_of(learner) {
        *journal = Some(Box::new(recorder.journal()));
    }
    recorder
}

fn rows_of(policy: &dyn Policy) -> Option<&QTable> {
    let policy: &dyn Any = policy;
    policy.downcast_ref().or_else(|| policy.downcast_ref().map(StateValues::rows))
}

fn journal_of(learner: &mut dyn AnyLearner) -> Option<&mut Option<Box<Journal>>> {
    let policy: &mut dyn Any = learner.policy_mut()?;
    if policy.is::<QTable>() {
        return policy.downcast_mut().map(|q: &mut QTable| &mut q.journal);
    }
    policy.downcast_mut().map(|v: &mut StateValues| &mut v.journal)
}

/// Copies the values of states out of a table, and numbers the states as it goes.
struct Excerpt<'a> {
    policy: &'a dyn Policy,
    atlas: &'a Atlas,
    width: usize,
    values: Vec<f64>,
    others: FxHashMap<Vec<u64>, usize>,
    other_keys: Vec<Vec<u64>>,
}

impl Excerpt<'_> {
    fn push(&mut self, state: State<'_>) {
        if let Some(value) = self.policy.state_value(state) {
            return self.values.push(value);
        }
        let first = self.values.len();
        self.values.resize(first + self.width, 0.0);
        self.policy.rate(state, &mut self.values[first..]);
    }

    fn number(&mut self, state: State<'_>) -> usize {
        if let Some(s) = self.atlas.find(state.key).or(self.others.get(state.key).copied()) {
            return s;
        }
        let s = self.values.len() / self.width;
        self.others.insert(state.key.to_vec(), s);
        self.other_keys.push(state.key.to_vec());
        self.push(state);
        s
    }

    /// Where an entry of the table is among the `values`.
    fn entry(&mut self, rows: &QTable, entry: usize) -> usize {
        // A state that has a row is asked for nothing but its key.
        let state = State { inner: &TableState::default(), key: rows.key(entry / self.width) };
        self.number(state) * self.width + entry % self.width
    }
}

impl Recording {
    /// Of the episode that the learner has just played, at its start; `None` without a table. If the
    /// recorder has seen no step, it holds the values as they are, and `env`.
    pub fn new(
        recorder: Recorder,
        learner: &mut dyn AnyLearner,
        env: &dyn AnyEnv,
        rates: Rates,
        atlas: &Arc<Atlas>,
    ) -> Option<Self> {
        let journal = journal_of(learner)?.take().map_or_else(|| recorder.journal(), |kept| *kept);
        let policy = learner.policy()?;
        let rows = rows_of(policy)?;
        let is_prediction = (policy as &dyn Any).is::<StateValues>();
        let width = if is_prediction { 1 } else { env.action_count() };
        let steps_taken = recorder.steps_taken();
        let Recorder { start, mut steps, .. } = recorder;
        let start = start.unwrap_or_else(|| env.fork());
        if let Some(step) = journal.full_at {
            steps.truncate(step.saturating_sub(1));
        }

        let others = FxHashMap::default();
        let mut excerpt =
            Excerpt { policy, atlas, width, values: Vec::new(), others, other_keys: Vec::new() };
        atlas.states.iter().for_each(|state| excerpt.push(state.state()));
        let mut key = env.blank_key();
        let mut path = Vec::new();
        for env in [&start].into_iter().chain(steps.iter().map(|step| &step.env)) {
            let has_values = env.status() != Status::Terminated;
            path.push(has_values.then(|| excerpt.number(State::of(env.state(), &mut key))));
        }
        for (&entry, &value) in &journal.values_when_full {
            let entry = excerpt.entry(rows, entry);
            excerpt.values[entry] = value;
        }
        let mut updates = journal.updates;
        // What a learner does before its first step is part of the start.
        updates.retain(|&(step, _)| step > 0);
        for (_, update) in updates.iter_mut().rev() {
            update.entry = excerpt.entry(rows, update.entry);
            excerpt.values[update.entry] = update.old;
        }
        Some(Self {
            atlas: atlas.clone(),
            rule: learner.update_rule(),
            rates,
            is_prediction,
            steps_left_out: steps_taken - steps.len(),
            start,
            steps,
            path,
            updates,
            other_keys: excerpt.other_keys,
            values: excerpt.values,
            width,
            at: 0,
        })
    }

    /// The steps that can be played.
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Those that have been.
    pub fn at(&self) -> usize {
        self.at
    }

    /// Plays forward or back until `step` steps have been taken, or all.
    pub fn go_to(&mut self, step: usize) {
        let step = step.min(self.steps.len());
        let between = self.updates_of(self.at.min(step) + 1..self.at.max(step) + 1);
        if step > self.at {
            for (_, update) in &self.updates[between] {
                self.values[update.entry] = update.new;
            }
        } else {
            for (_, update) in self.updates[between].iter().rev() {
                self.values[update.entry] = update.old;
            }
        }
        self.at = step;
    }

    fn updates_of(&self, steps: Range<usize>) -> Range<usize> {
        let first_of = |step| self.updates.partition_point(|update| update.0 < step);
        first_of(steps.start)..first_of(steps.end)
    }

    /// The environment after so many steps.
    pub fn env_at(&self, step: usize) -> &(dyn AnyEnv + 'static) {
        step.checked_sub(1).map_or(&*self.start, |last| &*self.steps[last].env)
    }

    pub fn env(&self) -> &(dyn AnyEnv + 'static) {
        self.env_at(self.at)
    }

    /// The states so far, of which the last is the current one; `None` for a terminal state.
    pub fn path(&self) -> &[Option<usize>] {
        &self.path[..=self.at]
    }

    pub fn last_step(&self) -> Option<&RecordedStep> {
        self.steps.get(self.at.checked_sub(1)?)
    }

    /// Those that followed the last step, in order.
    pub fn last_updates(&self) -> Vec<Update> {
        let updates = &self.updates[self.updates_of(self.at..self.at + 1)];
        updates.iter().map(|&(_, update)| update).collect()
    }

    /// Q(s, ·), with minus infinity for illegal actions; or V(s) alone.
    pub fn values(&self, s: usize) -> &[f64] {
        &self.values[s * self.width..][..self.width]
    }

    /// The state of an update's entry, and its action if it has one.
    pub fn subject(&self, entry: usize) -> (usize, Option<usize>) {
        (entry / self.width, (!self.is_prediction).then_some(entry % self.width))
    }

    pub fn state_name(&self, s: usize) -> String {
        let key = match self.atlas.states.get(s) {
            Some(state) => &state.key,
            None => &self.other_keys[s - self.atlas.states.len()],
        };
        let visit = || self.path.iter().position(|&visited| visited == Some(s));
        let position = || visit().map(|step| self.env_at(step).position());
        let name = self.atlas.name(key).or_else(position).filter(|name| !name.is_empty());
        name.unwrap_or_else(|| {
            format!("key {}", key.iter().map(u64::to_string).collect::<Vec<_>>().join(","))
        })
    }
}
