//! REINFORCE (Williams, 1992; Sutton and Barto, sections 13.3 and 13.4): Monte Carlo policy gradient.
//! After each episode, for each of its steps, with the return G that followed:
//!
//! ```text
//! δ = G − v̂(S, w)      w ← w + α_w δ ∇v̂(S, w)      θ ← θ + α δ ∇ln π(A | S, θ)
//! ```
//!
//! Without a baseline, v̂ is 0. With one, a truncated episode's returns bootstrap from it. The book's
//! factor γᵗ is left out, as is usual, so that late steps are learned from too.

use std::ops::Range;

use super::actor::{self, Actor, Softmax, kl_estimate, normalize};
use super::buffer::{Buffer, View};
use super::critic::Critic;
use super::design::{self, Design, read_size, with_network};
use super::mlp::{Optimizer, Pass};
use crate::base::error::Result;
use crate::base::settings::{Key, Settings};
use crate::learn::entry::LearnerEntry;
use crate::learn::episode::Episode;
use crate::learn::learner::Learner;
use crate::policy::task::Task;
use crate::policy::tensor::Tensors;

pub(super) struct Reinforce {
    batch_size: usize,
    baseline_alpha: f64,
    entropy_coefficient: f32,
    normalizes_advantages: bool,

    trajectory: Buffer,
    baseline: Option<Critic>,
    optimizer: Optimizer,

    s: View,
    next_s: View,
    pi: Softmax,
    pass: Pass,
    /// G, by step of the episode.
    returns: Vec<f32>,
    /// δ, by step of a batch.
    advantages: Vec<f32>,
}

impl Learner for Reinforce {
    type Policy = Actor;

    fn learn_episode(&mut self, actor: &mut Actor, episode: &mut Episode<'_>) -> Result<()> {
        self.play(actor, episode)?;
        let steps = self.trajectory.len();

        let last = self.trajectory.get(steps - 1);
        let mut g = self.baseline.as_mut().map_or(0.0, |v| v.value(last.next_observation));
        self.returns.resize(steps, 0.0);
        for t in (0..steps).rev() {
            let sample = self.trajectory.get(t);
            g = sample.reward + sample.gamma * g;
            self.returns[t] = g;
        }

        for batch in batches(steps, self.batch_size) {
            self.advantages.clear();
            self.advantages.resize(batch.len(), 0.0);
            if let Some(baseline) = &mut self.baseline {
                baseline.write_values(&self.trajectory, batch.clone(), &mut self.advantages)?;
                let alpha = self.baseline_alpha;
                let value_loss =
                    baseline.fit(&self.trajectory, &self.returns, batch.clone(), 1.0, alpha)?;
                episode.log("value_loss", value_loss);
            }
            for (advantage, g) in self.advantages.iter_mut().zip(&self.returns[batch.clone()]) {
                *advantage = g - *advantage;
            }
            if self.normalizes_advantages {
                normalize(&mut self.advantages);
            }
            self.fit_actor(actor, batch, episode)?;
        }
        self.log_kl(actor, episode);
        Ok(())
    }

    fn save(&self) -> Result<Tensors> {
        let mut tensors = self.optimizer.save("optimizer", self.trajectory.save());
        if let Some(baseline) = &self.baseline {
            tensors = baseline.save(tensors);
        }
        Ok(tensors)
    }

    fn load(&mut self, _: &mut Actor, tensors: &Tensors) -> Result<()> {
        self.trajectory.load(tensors)?;
        if let Some(baseline) = &mut self.baseline {
            baseline.load(tensors)?;
        }
        self.optimizer.load("optimizer", tensors)
    }
}

impl Reinforce {
    fn play(&mut self, actor: &Actor, episode: &mut Episode<'_>) -> Result<()> {
        self.trajectory.clear();
        self.s.look(episode.state(), actor.network.inputs())?;
        loop {
            actor.network.forward(&mut self.pass, [&self.s.observation[..]]);
            self.pi.set(self.pass.output(0), &self.s.mask);
            let (a, log_probability) = self.pi.sample(episode.rng())?;
            let step = episode.step(a)?;
            self.next_s.look_after(step, episode.state(), actor.network.inputs())?;
            self.trajectory.push(&self.s, (a, log_probability), step, &self.next_s);
            if step.terminated || step.truncated {
                return Ok(());
            }
            self.trajectory.check_room()?;
            std::mem::swap(&mut self.s, &mut self.next_s);
        }
    }

    /// One gradient step, on the sum over these steps.
    fn fit_actor(
        &mut self,
        actor: &mut Actor,
        batch: Range<usize>,
        episode: &mut Episode<'_>,
    ) -> Result<()> {
        let Self { trajectory, pass, pi, .. } = self;
        actor.network.forward(pass, batch.clone().map(|t| trajectory.get(t).observation));
        for (row, t) in batch.enumerate() {
            let sample = trajectory.get(t);
            let (logits, gradient) = pass.output_and_gradient(row);
            pi.set(logits, sample.mask);
            let delta = self.advantages[row];
            pi.write_gradient(sample.action, delta, self.entropy_coefficient, gradient);
            episode.log("policy_loss", (-delta * pi.log_probability(sample.action)).into());
            episode.log("entropy", pi.entropy().into());
        }
        self.optimizer.step(&mut actor.network, pass, episode.alpha())
    }

    /// How far the episode's updates have moved the policy.
    fn log_kl(&mut self, actor: &Actor, episode: &mut Episode<'_>) {
        let Self { trajectory, pass, pi, .. } = self;
        for batch in batches(trajectory.len(), self.batch_size) {
            actor.network.forward(pass, batch.clone().map(|t| trajectory.get(t).observation));
            for (row, t) in batch.enumerate() {
                let sample = trajectory.get(t);
                pi.set(pass.output(row), sample.mask);
                let log_ratio = pi.log_probability(sample.action) - sample.log_probability;
                episode.log("kl", kl_estimate(log_ratio, libm::expf(log_ratio)).into());
            }
        }
    }
}

fn batches(steps: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..steps).step_by(size).map(move |start| start..steps.min(start + size))
}

const KEYS: &[Key] = &[
    design::HIDDEN,
    design::ACTIVATION,
    design::OPTIMIZER,
    design::MAX_GRAD_NORM,
    design::REWARD_SCALE,
    Key::new("baseline", "whether returns are measured against a learned state value"),
    Key::new("baseline_alpha", "the baseline's learning rate"),
    Key::new("batch_size", "the most steps whose gradients are summed into one; the book has 1"),
    Key::new("initial_preferences", "a number for each action, added to its first logit"),
    actor::ENTROPY_COEFFICIENT,
    actor::NORMALIZE_ADVANTAGES,
    actor::DETERMINISTIC,
];

pub(super) const DEFAULTS: &str = "alpha = 0.003";

fn read_preferences(settings: &mut Settings, actions: usize) -> Result<Vec<f64>> {
    const KEY: &str = "initial_preferences";
    let preferences: Option<Vec<f64>> = settings.value(KEY, None)?;
    let Some(preferences) = preferences else { return Ok(Vec::new()) };
    if preferences.len() != actions || !preferences.iter().all(|number| number.abs() <= 100.0) {
        let complaint = format!("must be {actions} numbers from -100 to 100, one for each action");
        return Err(settings.error(KEY, complaint));
    }
    Ok(preferences)
}

pub(super) fn build(settings: &mut Settings, task: &Task) -> Result<(Reinforce, Actor)> {
    let mut design = Design::read(settings, task)?;
    let actions = task.action_count();
    let batch_size = read_size(settings, "batch_size", 1024)?;
    design.check_memory(settings, actions, (batch_size, "batch_size"), (0.0, "batch_size"))?;
    let (mut network, optimizer) = design.network(actions, "alpha");
    network.add_to_output_biases(&read_preferences(settings, actions)?);
    let has_baseline = settings.flag("baseline", true)?;
    let reinforce = Reinforce {
        batch_size,
        baseline_alpha: settings.number("baseline_alpha", 0.01, 0.0..=1.0)?,
        entropy_coefficient: settings.number("entropy_coefficient", 0.0, 0.0..=1e3)? as f32,
        normalizes_advantages: settings.flag("normalize_advantages", false)?,
        trajectory: Buffer::as_large_as_allowed(task, design.reward_scale),
        baseline: has_baseline.then(|| Critic::new(&mut design, batch_size, "baseline_alpha")),
        optimizer,
        s: View::of(task),
        next_s: View::of(task),
        pi: Softmax::new(actions),
        pass: network.training_pass(batch_size),
        returns: Vec::new(),
        advantages: Vec::new(),
    };
    Ok((reinforce, Actor { network, is_deterministic: settings.flag("deterministic", false)? }))
}

pub(crate) fn entry() -> LearnerEntry {
    let about = "Monte Carlo policy gradient, with or without a learned baseline";
    let entry = LearnerEntry::new("reinforce", about, KEYS, build);
    let logs = &["policy_loss", "value_loss", "entropy", "kl"];
    with_network(entry.defaults(DEFAULTS).without(&["init", "exploration"]).logs(logs))
}
