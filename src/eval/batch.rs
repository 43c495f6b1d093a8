//! Many episodes of one environment, stepped together behind one dynamic call.

use crate::base::canvas::Canvas;
use crate::base::error::{Error, Result};
use crate::base::seed::Stream;
use crate::env::any::{AnyEnv, AnyState};
use crate::env::rules::Rules;
use crate::env::simulated::{Encoded, Simulated};
use crate::env::simulator::{Env, Simulator, Status};

/// Where a [`Batch`] writes. Each slice has a row for each episode.
pub struct Outputs<'a, N = i32> {
    /// The observations.
    pub observations: &'a mut [N],
    /// For each action, 1 if it is legal in the state and otherwise 0. A truncated episode's last
    /// state keeps its own, and a terminal state has none.
    pub masks: &'a mut [i8],
    /// The step's reward.
    pub rewards: &'a mut [f64],
    /// Whether the rules ended the episode.
    pub terminated: &'a mut [bool],
    /// Whether the step limit did.
    pub truncated: &'a mut [bool],
}

/// Many episodes of one environment. One that has ended begins anew at its next step, which ignores
/// its action and gives no reward. `N` is the type of an observation's numbers, as in a [`Session`](crate::Session).
pub struct Batch<N = i32> {
    episodes: Box<dyn AnyBatch>,
    observe: fn(&dyn AnyBatch, &mut [N]),
}

/// Clones the RNG states too.
impl<N> Clone for Batch<N> {
    fn clone(&self) -> Self {
        Self { episodes: self.episodes.fork(), ..*self }
    }
}

trait AnyBatch: Send + Sync {
    fn fork(&self) -> Box<dyn AnyBatch>;
    fn reset(&mut self, seed: u64);
    fn reset_some(&mut self, seeds: &[Option<u64>]) -> Result<()>;
    fn step(&mut self, actions: &[i64]) -> Result<()>;
    /// Writes all but the observations, whose length it checks.
    fn write(&self, outputs: Outputs<'_, ()>) -> Result<()>;
    fn observe(&self, observations: &mut [i32]);
    fn write_features(&self, features: &mut [f64]);
    fn render(&self) -> Vec<Canvas>;
}

impl Batch {
    pub(crate) fn new<R: Rules>(prototype: Simulated<R>, count: usize) -> Self {
        let width = prototype.space().highest.len();
        let envs = vec![prototype.simulator.clone(); count];
        let mut episodes =
            Episodes { prototype, envs, rewards: vec![0.0; count], width, seed: 0, begun: 0 };
        episodes.reset(0);
        Self { episodes: Box::new(episodes), observe: |episodes, all| episodes.observe(all) }
    }

    pub(crate) fn into_real(self) -> Batch<f64> {
        Batch { episodes: self.episodes, observe: |episodes, all| episodes.write_features(all) }
    }
}

impl<N> Batch<N> {
    fn write(&self, outputs: Outputs<'_, N>) -> Result<()> {
        let Outputs { observations, masks, rewards, terminated, truncated } = outputs;
        let as_long = &mut vec![(); observations.len()];
        self.episodes.write(Outputs {
            observations: as_long,
            masks,
            rewards,
            terminated,
            truncated,
        })?;
        (self.observe)(&*self.episodes, observations);
        Ok(())
    }

    /// Begins all episodes. The seed and the actions decide all that follows.
    pub fn reset(&mut self, seed: u64, outputs: Outputs<'_, N>) -> Result<()> {
        self.episodes.reset(seed);
        self.write(outputs)
    }

    /// Begins anew each episode that is given a seed, as a [`Session`](crate::Session) would with
    /// it. The others stay as they are.
    pub fn reset_some(&mut self, seeds: &[Option<u64>], outputs: Outputs<'_, N>) -> Result<()> {
        self.episodes.reset_some(seeds)?;
        self.write(outputs)
    }

    /// Plays an action in each episode. If any is refused, none is played.
    pub fn step(&mut self, actions: &[i64], outputs: Outputs<'_, N>) -> Result<()> {
        self.episodes.step(actions)?;
        self.write(outputs)
    }

    /// A picture of each episode.
    pub fn render(&self) -> Vec<Canvas> {
        self.episodes.render()
    }
}

struct Episodes<R: Rules> {
    prototype: Simulated<R>,
    envs: Vec<Simulator<R>>,
    rewards: Vec<f64>,
    /// The numbers in an observation.
    width: usize,
    seed: u64,
    begun: u64,
}

impl<R: Rules> Episodes<R> {
    #[inline]
    fn begin(&mut self, index: usize) {
        self.envs[index].reset(Stream::TrainingEpisode.seed(self.seed, self.begun));
        self.rewards[index] = 0.0;
        self.begun += 1;
    }

    fn check_one_for_each(&self, given: usize, what: &str) -> Result<()> {
        let count = self.envs.len();
        if given != count {
            return Err(Error::input(format!("there are {given} {what} for {count} environments"))
                .fix("give one for each"));
        }
        Ok(())
    }
}

impl<R: Rules> AnyBatch for Episodes<R> {
    fn fork(&self) -> Box<dyn AnyBatch> {
        Box::new(Self {
            prototype: self.prototype.clone(),
            envs: self.envs.clone(),
            rewards: self.rewards.clone(),
            ..*self
        })
    }

    fn reset(&mut self, seed: u64) {
        self.seed = seed;
        self.begun = 0;
        for index in 0..self.envs.len() {
            self.begin(index);
        }
    }

    fn reset_some(&mut self, seeds: &[Option<u64>]) -> Result<()> {
        self.check_one_for_each(seeds.len(), "seeds")?;
        for (index, &seed) in seeds.iter().enumerate() {
            if let Some(seed) = seed {
                self.envs[index].reset(seed);
                self.rewards[index] = 0.0;
            }
        }
        Ok(())
    }

    fn step(&mut self, actions: &[i64]) -> Result<()> {
        self.check_one_for_each(actions.len(), "actions")?;
        let rules = self.prototype.simulator.rules();
        let action_count = rules.action_count();
        for (env, &action) in self.envs.iter().zip(actions) {
            if action as u64 >= action_count as u64 && env.status() == Status::Running {
                return Err(crate::env::simulator::no_such_action(action, action_count));
            }
            let is_asked = self.prototype.is_game && env.status() == Status::Running;
            if is_asked && rules.act(env.state(), action as usize).is_none() {
                let game: &dyn AnyEnv =
                    &Simulated { simulator: env.clone(), change: None, ..self.prototype };
                return Err(game.illegal_move(action as usize));
            }
        }
        for (index, &action) in actions.iter().enumerate() {
            match self.envs[index].status() {
                Status::Running => {
                    self.rewards[index] = self.envs[index].step(action as usize)?.reward
                }
                _ => self.begin(index),
            }
        }
        Ok(())
    }

    fn write(&self, outputs: Outputs<'_, ()>) -> Result<()> {
        let Outputs { observations, masks, rewards, terminated, truncated } = outputs;
        let rules = self.prototype.simulator.rules();
        let count = self.envs.len();
        let actions = rules.action_count();
        let lengths =
            [observations.len(), masks.len(), rewards.len(), terminated.len(), truncated.len()];
        if lengths != [self.width, actions, 1, 1, 1].map(|row| row * count) {
            return Err(Error::input("an output has the wrong length")
                .fix("give each a row for every episode"));
        }
        rewards.copy_from_slice(&self.rewards);
        masks.fill(0);
        for (index, env) in self.envs.iter().enumerate() {
            terminated[index] = env.status() == Status::Terminated;
            truncated[index] = env.status() == Status::Truncated;
            if !terminated[index] {
                let mask = &mut masks[index * actions..][..actions];
                rules.each_move(env.state(), |action, _| mask[action] = 1);
            }
        }
        Ok(())
    }

    fn observe(&self, observations: &mut [i32]) {
        for (env, row) in self.envs.iter().zip(observations.chunks_mut(self.width.max(1))) {
            (self.prototype.encoding.observe)(env.rules(), env.state(), false, row);
        }
    }

    fn write_features(&self, features: &mut [f64]) {
        let encoding = &self.prototype.encoding;
        for (env, row) in self.envs.iter().zip(features.chunks_mut(self.width.max(1))) {
            Encoded { rules: env.rules(), state: env.state(), encoding }.write_features(row);
        }
    }

    fn render(&self) -> Vec<Canvas> {
        self.envs.iter().map(Env::render).collect()
    }
}
