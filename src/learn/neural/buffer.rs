//! Experience as a network reads it: a replay buffer, a rollout or an episode.

use super::mlp::{Inputs, Optimizer};
use crate::base::error::{Error, ErrorKind, Result};
use crate::env::rules::Action;
use crate::learn::episode::Transition;
use crate::policy::state::State;
use crate::policy::task::Task;
use crate::policy::tensor::{Tensors, misfit};

/// Early estimates may overshoot what is possible, but not so many times over.
const DIVERGED: f64 = 100.0;

/// A state as numbers.
#[derive(Clone)]
pub(super) struct View {
    pub observation: Vec<f32>,
    /// 0 for a legal action, and minus infinity for the rest.
    pub mask: Vec<f32>,
    wide: Vec<f64>,
}

impl View {
    pub fn new(features: usize, actions: usize) -> Self {
        let wide = vec![0.0; features.max(actions)];
        Self { observation: vec![0.0; features], mask: vec![0.0; actions], wide }
    }

    pub fn of(task: &Task) -> Self {
        Self::new(task.feature_count(), task.action_count())
    }

    pub fn look_unchecked(&mut self, state: State<'_>) {
        state.write_features(&mut self.wide[..self.observation.len()]);
        narrow(&self.wide, &mut self.observation);
        state.write_mask(&mut self.wide[..self.mask.len()]);
        narrow(&self.wide, &mut self.mask);
    }

    pub fn look(&mut self, state: State<'_>, inputs: &Inputs) -> Result<()> {
        self.look_unchecked(state);
        if inputs.accepts(&self.observation) {
            return Ok(());
        }
        let cause = format!("the observation {:?} is outside its space", state.features());
        Err(Error::new(ErrorKind::Rules, cause)
            .fix("keep every number finite, and whole ones within their declared bounds"))
    }

    /// Looks at the state that a step led to. Nothing reads a terminal one.
    pub fn look_after(
        &mut self,
        step: Transition,
        state: State<'_>,
        inputs: &Inputs,
    ) -> Result<()> {
        if !step.terminated {
            return self.look(state, inputs);
        }
        self.observation.fill(0.0);
        self.mask.fill(0.0);
        Ok(())
    }
}

fn narrow(wide: &[f64], narrow: &mut [f32]) {
    for (narrow, &wide) in narrow.iter_mut().zip(wide) {
        *narrow = wide as f32;
    }
}

/// One stored transition.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub observation: &'a [f32],
    pub mask: &'a [f32],
    pub action: Action,
    /// ln π(A | S) when the action was taken.
    pub log_probability: f32,
    /// After `reward_scale`.
    pub reward: f32,
    /// The discount factor, or 0 where the next state is terminal. After a truncation it stays.
    pub gamma: f32,
    pub next_observation: &'a [f32],
    pub next_mask: &'a [f32],
    /// Whether its episode ended here, in any way.
    pub is_last: bool,
}

/// The numbers of a row after its two views: action, log-probability, reward, γ, and whether it is last.
const SCALARS: usize = 5;

/// The latest transitions, each in one row. Memory is taken as they come.
pub(super) struct Buffer {
    rows: Vec<f32>,
    features: usize,
    width: usize,
    capacity: usize,
    len: usize,
    /// The row of the oldest.
    start: usize,
    reward_scale: f64,
    /// Over the whole run: the transitions, and the largest size of a reward and of γ.
    added: u64,
    largest: [f64; 2],
}

impl Buffer {
    pub fn new(task: &Task, capacity: usize, reward_scale: f64) -> Self {
        Self {
            rows: Vec::new(),
            features: task.feature_count(),
            width: 2 * (task.feature_count() + task.action_count()) + SCALARS,
            capacity,
            len: 0,
            start: 0,
            reward_scale,
            added: 0,
            largest: [0.0; 2],
        }
    }

    /// For one episode, of any length that `learner.max_memory_mb` allows.
    pub fn as_large_as_allowed(task: &Task, reward_scale: f64) -> Self {
        let buffer = Self::new(task, 0, reward_scale);
        // A growing vector may hold twice its length.
        let capacity = (task.max_memory_mb << 20) as f64 / buffer.bytes(2.0);
        Self { capacity: (capacity as usize).max(1), ..buffer }
    }

    /// Fails where one more transition would take the place of an episode's first.
    pub fn check_room(&self) -> Result<()> {
        if !self.is_full() {
            return Ok(());
        }
        let cause = format!("an episode of {} steps has filled the learner's memory", self.len);
        Err(Error::new(ErrorKind::MemoryLimit, cause)
            .fix("lower `env.max_steps`, or raise `learner.max_memory_mb`"))
    }

    /// What so many transitions take, with what a learner works out for each.
    pub fn bytes(&self, transitions: f64) -> f64 {
        transitions * ((self.width + 4) * size_of::<f32>()) as f64
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_full(&self) -> bool {
        self.len == self.capacity
    }

    /// The transitions of the whole run.
    pub fn added(&self) -> u64 {
        self.added
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.len = 0;
        self.start = 0;
    }

    /// Once it is full, this takes the place of the oldest.
    pub fn push(&mut self, view: &View, action: (Action, f32), step: Transition, next: &View) {
        if self.is_full() {
            self.start = (self.start + 1) % self.capacity;
        } else {
            self.len += 1;
            self.rows.resize(self.len * self.width, 0.0);
        }
        let (action, log_probability) = action;
        let reward = step.reward * self.reward_scale;
        let gamma = if step.terminated { 0.0 } else { step.gamma as f32 };
        let is_last = f32::from(step.terminated || step.truncated);
        let scalars = [action as f32, log_probability, reward as f32, gamma, is_last];
        let mut at = self.offset(self.len - 1);
        for part in [&view.observation, &view.mask, &next.observation, &next.mask, &scalars[..]] {
            self.rows[at..][..part.len()].copy_from_slice(part);
            at += part.len();
        }
        self.added += 1;
        self.largest = [self.largest[0].max(reward.abs()), self.largest[1].max(step.gamma.abs())];
    }

    /// Makes the transition so far from the end the last of its episode, since a run may have been
    /// stopped in mid-episode.
    pub fn end_episode(&mut self, from_end: usize) {
        if let Some(index) = self.len.checked_sub(from_end) {
            let end = self.offset(index) + self.width;
            self.rows[end - 1] = 1.0;
        }
    }

    #[inline]
    fn offset(&self, index: usize) -> usize {
        let row = self.start + index;
        self.width * if row < self.capacity { row } else { row - self.capacity }
    }

    /// By age, from the oldest.
    #[inline]
    pub fn get(&self, index: usize) -> Sample<'_> {
        let row = &self.rows[self.offset(index)..][..self.width];
        let (views, scalars) = row.split_last_chunk::<SCALARS>().expect("a row ends in them");
        let [action, log_probability, reward, gamma, is_last] = *scalars;
        let (view, next) = views.split_at(views.len() / 2);
        let (observation, mask) = view.split_at(self.features);
        let (next_observation, next_mask) = next.split_at(self.features);
        Sample {
            observation,
            mask,
            action: action as Action,
            log_probability,
            reward,
            gamma,
            next_observation,
            next_mask,
            is_last: is_last != 0.0,
        }
    }

    /// Under Adam and clipping, diverging values grow too slowly ever to overflow. So this stops at one
    /// that is far beyond any return that the rewards so far could add up to.
    pub fn check_value(&self, value: f32, optimizer: &Optimizer) -> Result<()> {
        let [reward, gamma] = self.largest;
        let bound = reward.max(1.0) * (1.0 / (1.0 - gamma)).min(self.added as f64);
        if f64::from(value.abs()) <= DIVERGED * bound {
            return Ok(());
        }
        let sign = format!("it gives values of {value:.1e}, and no return can pass {bound:.0}");
        Err(optimizer.diverged(&sign))
    }

    pub fn save(&self) -> Tensors {
        let (newer, older) = self.rows.split_at(self.start * self.width);
        Tensors::default()
            .with_array("buffer", &[self.len, self.width], [older, newer].concat())
            .with_array("buffer.added", &[], vec![self.added])
            .with_array("buffer.largest", &[2], self.largest.to_vec())
    }

    pub fn load(&mut self, tensors: &Tensors) -> Result<()> {
        self.rows = tensors.get("buffer")?;
        self.len = self.rows.len() / self.width;
        self.start = 0;
        self.added = tensors.scalar("buffer.added")?;
        let largest = tensors.get("buffer.largest")?.try_into();
        self.largest = largest.map_err(|_| misfit("buffer.largest"))?;
        let fits = self.rows.len() == self.len * self.width && self.len <= self.capacity;
        let is_action = |sample: Sample<'_>| sample.action < sample.mask.len();
        if !fits || !(0..self.len).all(|index| is_action(self.get(index))) {
            return Err(misfit("buffer"));
        }
        Ok(())
    }
}
