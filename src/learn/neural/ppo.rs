//! PPO (Schulman et al., 2017), with GAE (Schulman et al., 2016). It steps several environments for a
//! rollout, and then fits the actor π and the critic V to that, in a few epochs of minibatches:
//!
//! ```text
//! δ_t = R_t+1 + γ V(S_t+1) − V(S_t)      Â_t = δ_t + γ λ Â_t+1
//! L_π = −mean [min(r Â, clip(r, 1 − ε, 1 + ε) Â) + c H(π)]      where r = π(A | S) / π_old(A | S)
//! L_V = mean ½ (V(S) − Â − V_old(S))²
//! ```

use rand::seq::SliceRandom;

use super::actor::{self, Actor, Softmax, kl_estimate, moments, normalize};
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

pub(super) struct Ppo {
    envs: usize,
    epochs: usize,
    minibatch_size: usize,
    lambda: f32,
    clip: f32,
    entropy_coefficient: f32,
    normalizes_advantages: bool,

    /// A transition of each environment in turn.
    rollout: Buffer,
    critic: Critic,
    optimizer: Optimizer,

    states: Vec<View>,
    next_s: View,
    pi: Softmax,
    pass: Pass,
    /// Each by transition.
    values: Vec<f32>,
    advantages: Vec<f32>,
    returns: Vec<f32>,
    order: Vec<usize>,
}

impl Learner for Ppo {
    type Policy = Actor;

    /// Environment 0 plays the episode. The others keep step with it, and go on in the next.
    fn learn_episode(&mut self, actor: &mut Actor, episode: &mut Episode<'_>) -> Result<()> {
        self.rollout.end_episode(self.envs);
        let mut is_over = false;
        while !is_over {
            episode.run_parallel(self.envs);
            for (env, s) in self.states.iter_mut().enumerate() {
                s.look(episode.state_in(env), actor.network.inputs())?;
            }
            actor.network.forward(&mut self.pass, self.states.iter().map(|s| &s.observation[..]));
            for (env, s) in self.states.iter().enumerate() {
                self.pi.set(self.pass.output(env), &s.mask);
                let (a, log_probability) = self.pi.sample(episode.rng())?;
                let step = episode.step_in(env, a)?;
                self.next_s.look_after(step, episode.state_in(env), actor.network.inputs())?;
                self.rollout.push(s, (a, log_probability), step, &self.next_s);
                is_over |= env == 0 && (step.terminated || step.truncated);
            }
            if self.rollout.is_full() {
                self.update(actor, episode)?;
                self.rollout.clear();
            }
        }
        Ok(())
    }

    fn save(&self) -> Result<Tensors> {
        Ok(self.optimizer.save("optimizer", self.critic.save(self.rollout.save())))
    }

    fn load(&mut self, _: &mut Actor, tensors: &Tensors) -> Result<()> {
        self.rollout.load(tensors)?;
        self.critic.load(tensors)?;
        self.optimizer.load("optimizer", tensors)
    }
}

impl Ppo {
    fn update(&mut self, actor: &mut Actor, episode: &mut Episode<'_>) -> Result<()> {
        let Self { rollout, critic, values, advantages, returns, .. } = self;
        critic.write_values(rollout, 0..rollout.len(), values)?;
        let value_of = |observation: &[f32]| critic.value(observation);
        gae(rollout, self.envs, self.lambda, values, value_of, advantages);
        returns.clear();
        returns.extend(advantages.iter().zip(&*values).map(|(advantage, value)| advantage + value));
        let (_, unexplained) = moments(advantages.iter().copied());
        let (_, variance) = moments(returns.iter().copied());
        if variance > 0.0 {
            episode.log("explained_variance", 1.0 - unexplained / variance);
        }
        if self.normalizes_advantages {
            normalize(advantages);
        }

        let mut order = std::mem::take(&mut self.order);
        order.clear();
        order.extend(0..self.rollout.len());
        for _ in 0..self.epochs {
            order.shuffle(episode.rng());
            for minibatch in order.chunks(self.minibatch_size) {
                self.fit_actor(actor, minibatch, episode)?;
                let share = 1.0 / minibatch.len() as f32;
                let batch = minibatch.iter().copied();
                let value_loss =
                    self.critic.fit(&self.rollout, &self.returns, batch, share, episode.alpha())?;
                episode.log("value_loss", value_loss);
            }
        }
        self.order = order;
        Ok(())
    }

    fn fit_actor(
        &mut self,
        actor: &mut Actor,
        minibatch: &[usize],
        episode: &mut Episode<'_>,
    ) -> Result<()> {
        let Self { rollout, pass, pi, .. } = self;
        actor.network.forward(pass, minibatch.iter().map(|&index| rollout.get(index).observation));
        let share = 1.0 / minibatch.len() as f32;
        let [mut policy_loss, mut entropy, mut kl, mut clipped] = [0.0; 4];
        for (row, &index) in minibatch.iter().enumerate() {
            let sample = rollout.get(index);
            let (logits, gradient) = pass.output_and_gradient(row);
            pi.set(logits, sample.mask);
            let log_ratio = pi.log_probability(sample.action) - sample.log_probability;
            let ratio = libm::expf(log_ratio);
            let (objective, slope) = clipped_objective(ratio, self.advantages[index], self.clip);
            let bonus = self.entropy_coefficient * share;
            pi.write_gradient(sample.action, slope * share, bonus, gradient);

            policy_loss -= objective;
            entropy += pi.entropy();
            kl += kl_estimate(log_ratio, ratio);
            clipped += f32::from((ratio - 1.0).abs() > self.clip);
        }
        episode.log("policy_loss", (policy_loss * share).into());
        episode.log("entropy", (entropy * share).into());
        episode.log("kl", (kl * share).into());
        episode.log("clip_fraction", (clipped * share).into());
        self.optimizer.step(&mut actor.network, pass, episode.alpha())
    }
}

/// Gives `advantages` Â of each transition. Where a truncation or the rollout's end cuts an episode
/// short, the sum stops, and bootstraps from the value of the state that was reached.
pub(super) fn gae(
    rollout: &Buffer,
    envs: usize,
    lambda: f32,
    values: &[f32],
    mut value_of: impl FnMut(&[f32]) -> f32,
    advantages: &mut Vec<f32>,
) {
    advantages.resize(rollout.len(), 0.0);
    for index in (0..rollout.len()).rev() {
        let sample = rollout.get(index);
        let next = index + envs;
        let (next_value, next_advantage) = if !sample.is_last && next < rollout.len() {
            (values[next], advantages[next])
        } else {
            (value_of(sample.next_observation), 0.0)
        };
        let td_error = sample.reward + sample.gamma * next_value - values[index];
        advantages[index] = td_error + sample.gamma * lambda * next_advantage;
    }
}

/// min(r Â, clip(r) Â), and its derivative with respect to ln π(A | S).
pub(super) fn clipped_objective(ratio: f32, advantage: f32, clip: f32) -> (f32, f32) {
    let unclipped = ratio * advantage;
    let clipped = ratio.clamp(1.0 - clip, 1.0 + clip) * advantage;
    if clipped < unclipped { (clipped, 0.0) } else { (unclipped, unclipped) }
}

const KEYS: &[Key] = &[
    design::HIDDEN,
    design::ACTIVATION,
    design::OPTIMIZER,
    design::MAX_GRAD_NORM,
    design::REWARD_SCALE,
    Key::new("envs", "the environments that are stepped side by side"),
    Key::new("rollout_steps", "the steps of each environment from one update to the next"),
    Key::new("epochs", "how often an update goes through its rollout"),
    Key::new("minibatches", "the gradient steps of each epoch"),
    Key::new("lambda", "GAE's λ, from 0 for TD errors to 1 for Monte Carlo returns"),
    Key::new("clip", "ε: how far from 1 the probability ratio still gains"),
    actor::ENTROPY_COEFFICIENT,
    actor::NORMALIZE_ADVANTAGES,
    actor::DETERMINISTIC,
];

pub(super) const DEFAULTS: &str = "alpha = 0.001";

const LOGS: &[&str] =
    &["policy_loss", "value_loss", "entropy", "kl", "clip_fraction", "explained_variance"];

pub(super) fn build(settings: &mut Settings, task: &Task) -> Result<(Ppo, Actor)> {
    let mut design = Design::read(settings, task)?;
    let actions = task.action_count();
    let envs = settings.count("envs", 4, 1..=1024)? as usize;
    let size = envs.saturating_mul(read_size(settings, "rollout_steps", 128)?);
    let minibatches = read_size(settings, "minibatches", 4)?;
    if !size.is_multiple_of(minibatches) {
        return Err(settings
            .error("minibatches", format!("must divide the {size} steps of a rollout evenly"))
            .fix("a rollout has `learner.envs` times `learner.rollout_steps` steps"));
    }
    let minibatch_size = size / minibatches;
    let rows = minibatch_size.max(envs);
    let rollout = Buffer::new(task, size, design.reward_scale);
    let experience = (rollout.bytes(size as f64), "rollout_steps");
    design.check_memory(settings, actions, (rows, "rollout_steps"), experience)?;
    let (network, optimizer) = design.network(actions, "alpha");
    let ppo = Ppo {
        envs,
        epochs: settings.count("epochs", 4, 1..=1000)? as usize,
        minibatch_size,
        lambda: settings.number("lambda", 0.95, 0.0..=1.0)? as f32,
        clip: settings.number("clip", 0.2, 1e-6..=1e6)? as f32,
        entropy_coefficient: settings.number("entropy_coefficient", 0.01, 0.0..=1e3)? as f32,
        normalizes_advantages: settings.flag("normalize_advantages", true)?,
        rollout,
        critic: Critic::new(&mut design, minibatch_size, "alpha"),
        optimizer,
        states: vec![View::of(task); envs],
        next_s: View::of(task),
        pi: Softmax::new(actions),
        pass: network.training_pass(rows),
        values: Vec::new(),
        advantages: Vec::new(),
        returns: Vec::new(),
        order: Vec::new(),
    };
    Ok((ppo, Actor { network, is_deterministic: settings.flag("deterministic", true)? }))
}

pub(crate) fn entry() -> LearnerEntry {
    let about = "proximal policy optimization: an actor and a critic, with GAE and clipping";
    let entry = LearnerEntry::new("ppo", about, KEYS, build);
    with_network(entry.defaults(DEFAULTS).without(&["init", "exploration"]).logs(LOGS))
}
