//! DQN (Mnih et al., 2015): Q-learning with a network, a replay buffer and a target network Q⁻. Each
//! update is a gradient step on a batch that is drawn from the buffer:
//!
//! ```text
//! L = mean (Q(S, A) − y)²      y = R + γ Q⁻(S′, argmax_a Q⁻(S′, a))
//! ```
//!
//! Double DQN (van Hasselt, Guez and Silver, 2016) takes the argmax over Q instead, against maximization
//! bias. With `n` above 1, R is the discounted sum of n rewards, and S′ the state after them.

use rand::RngExt;

use super::buffer::{Buffer, View};
use super::design::{self, Design, read_size, with_network};
use super::mlp::{Mlp, Optimizer, Pass};
use crate::base::error::Result;
use crate::base::settings::{Key, Settings};
use crate::learn::entry::LearnerEntry;
use crate::learn::episode::Episode;
use crate::learn::learner::Learner;
use crate::policy::learned::Policy;
use crate::policy::state::State;
use crate::policy::task::Task;
use crate::policy::tensor::Tensors;

pub(super) struct Dqn {
    batch_size: usize,
    learning_starts: u64,
    train_every: u64,
    gradient_steps: usize,
    target_every: u64,
    is_double: bool,
    n: usize,

    replay: Buffer,
    target: Mlp,
    optimizer: Optimizer,

    s: View,
    next_s: View,
    q_values: Vec<f64>,
    batch: Vec<NStep>,
    pass: Pass,
    target_pass: Pass,
}

impl Learner for Dqn {
    type Policy = QNetwork;

    fn learn_episode(&mut self, q: &mut QNetwork, episode: &mut Episode<'_>) -> Result<()> {
        self.replay.end_episode(1);
        self.s.look(episode.state(), q.network.inputs())?;
        loop {
            if self.replay.added().is_multiple_of(self.target_every) {
                self.target.assign(&q.network);
            }
            q.write_values(&self.s, &mut self.pass, &mut self.q_values);
            let a = episode.explore(&self.q_values)?;
            let step = episode.step(a)?;
            self.next_s.look_after(step, episode.state(), q.network.inputs())?;
            self.replay.push(&self.s, (a, 0.0), step, &self.next_s);

            let steps = self.replay.added();
            if steps >= self.learning_starts && steps.is_multiple_of(self.train_every) {
                for _ in 0..self.gradient_steps {
                    self.update(q, episode)?;
                }
            }
            if step.terminated || step.truncated {
                return Ok(());
            }
            std::mem::swap(&mut self.s, &mut self.next_s);
        }
    }

    fn save(&self) -> Result<Tensors> {
        Ok(self.optimizer.save("optimizer", self.target.save("target.", self.replay.save())))
    }

    fn load(&mut self, _: &mut QNetwork, tensors: &Tensors) -> Result<()> {
        self.replay.load(tensors)?;
        self.target.load("target.", tensors)?;
        self.optimizer.load("optimizer", tensors)
    }
}

impl Dqn {
    fn update(&mut self, q: &mut QNetwork, episode: &mut Episode<'_>) -> Result<()> {
        let Self { replay, batch, pass, target_pass, .. } = self;
        batch.clear();
        for _ in 0..self.batch_size {
            let first = episode.rng().random_range(0..replay.len() as u32) as usize;
            batch.push(NStep::from(replay, first, self.n));
        }

        let next_observations = batch.iter().map(|steps| replay.get(steps.last).next_observation);
        self.target.forward(target_pass, next_observations.clone());
        if self.is_double {
            q.network.forward(pass, next_observations);
        }
        for (row, steps) in batch.iter_mut().enumerate() {
            let next_values = target_pass.output(row);
            let choosing = if self.is_double { pass.output(row) } else { next_values };
            let next_a = argmax(choosing, replay.get(steps.last).next_mask);
            steps.target += steps.gamma * next_values[next_a];
        }

        q.network.forward(pass, batch.iter().map(|steps| replay.get(steps.first).observation));
        let share = 1.0 / self.batch_size as f32;
        let mut loss = 0.0;
        let mut mean_q = 0.0;
        for (row, steps) in batch.iter().enumerate() {
            let a = replay.get(steps.first).action;
            let (values, gradient) = pass.output_and_gradient(row);
            let td_error = steps.target - values[a];
            gradient[a] = -2.0 * td_error * share;
            loss += td_error * td_error * share;
            mean_q += values[a] * share;
        }
        replay.check_value(mean_q, &self.optimizer)?;
        episode.log("td_loss", loss.into());
        episode.log("mean_q", f64::from(mean_q) / q.reward_scale);
        self.optimizer.step(&mut q.network, pass, episode.alpha())
    }
}

/// Up to n stored transitions in a row, within one episode.
pub(super) struct NStep {
    first: usize,
    pub last: usize,
    /// Their discounted rewards, and then the TD target.
    pub target: f32,
    /// The discount of the value that follows them.
    pub gamma: f32,
}

impl NStep {
    pub fn from(replay: &Buffer, first: usize, n: usize) -> Self {
        let mut steps = Self { first, last: first, target: 0.0, gamma: 1.0 };
        for index in (first..replay.len()).take(n) {
            let sample = replay.get(index);
            steps.last = index;
            steps.target += steps.gamma * sample.reward;
            steps.gamma *= sample.gamma;
            if sample.is_last {
                break;
            }
        }
        steps
    }
}

fn argmax(values: &[f32], mask: &[f32]) -> usize {
    let mut best = 0;
    for action in 1..values.len() {
        if values[action] + mask[action] > values[best] + mask[best] {
            best = action;
        }
    }
    best
}

/// Q(s, ·), as the outputs of a network that has learned from scaled rewards.
pub(super) struct QNetwork {
    network: Mlp,
    reward_scale: f64,
}

impl QNetwork {
    fn write_values(&self, view: &View, pass: &mut Pass, values: &mut [f64]) {
        self.network.forward(pass, [&view.observation[..]]);
        for ((value, output), mask) in values.iter_mut().zip(pass.output(0)).zip(&view.mask) {
            *value = f64::from(output + mask) / self.reward_scale;
        }
    }
}

impl Policy for QNetwork {
    fn rate(&self, state: State<'_>, values: &mut [f64]) {
        let mut view = View::new(self.network.inputs().features(), values.len());
        view.look_unchecked(state);
        self.write_values(&view, &mut self.network.forward_pass(1), values);
    }

    fn save(&self) -> Result<Tensors> {
        Ok(self.network.save("", Tensors::default()))
    }

    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        self.network.load("", tensors)
    }
}

const KEYS: &[Key] = &[
    design::HIDDEN,
    design::ACTIVATION,
    design::OPTIMIZER,
    design::MAX_GRAD_NORM,
    design::REWARD_SCALE,
    Key::new("buffer_size", "the transitions that the replay buffer keeps"),
    Key::new("batch_size", "the transitions of each gradient step"),
    Key::new("learning_starts", "the steps before the first update"),
    Key::new("train_every", "the steps from one update to the next"),
    Key::new("gradient_steps", "the gradient steps of each update"),
    Key::new("target_every", "the steps from one copy into the target network to the next"),
    Key::new("double", "whether it is double DQN"),
    Key::new("n", "the rewards of each TD target"),
];

pub(super) const DEFAULTS: &str = "alpha = 0.001\nactivation = 'relu'\nmax_grad_norm = 10.0";

pub(super) fn build(settings: &mut Settings, task: &Task) -> Result<(Dqn, QNetwork)> {
    let mut design = Design::read(settings, task)?;
    let actions = task.action_count();
    let buffer_size = read_size(settings, "buffer_size", 100_000)?;
    let batch_size = read_size(settings, "batch_size", 64)?;
    let replay = Buffer::new(task, buffer_size, design.reward_scale);
    let experience = (replay.bytes(buffer_size as f64), "buffer_size");
    design.check_memory(settings, actions, (batch_size, "batch_size"), experience)?;
    let (network, optimizer) = design.network(actions, "alpha");
    let dqn = Dqn {
        batch_size,
        learning_starts: settings.count("learning_starts", 1000, 0..=u64::MAX)?,
        train_every: settings.count("train_every", 4, 1..=u64::MAX)?,
        gradient_steps: settings.count("gradient_steps", 1, 1..=10_000)? as usize,
        target_every: settings.count("target_every", 500, 1..=u64::MAX)?,
        is_double: settings.flag("double", true)?,
        n: settings.count("n", 1, 1..=1000)? as usize,
        replay,
        target: design.network(actions, "alpha").0,
        optimizer,
        s: View::of(task),
        next_s: View::of(task),
        q_values: vec![0.0; actions],
        batch: Vec::new(),
        pass: network.training_pass(batch_size),
        target_pass: network.forward_pass(batch_size),
    };
    Ok((dqn, QNetwork { network, reward_scale: design.reward_scale }))
}

pub(crate) fn entry() -> LearnerEntry {
    let about = "Q-learning with a neural network, a replay buffer and a target network";
    let entry = LearnerEntry::new("dqn", about, KEYS, build);
    with_network(entry.defaults(DEFAULTS).without(&["init"]).logs(&["td_loss", "mean_q"]))
}
