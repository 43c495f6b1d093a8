//! Training in memory, on any Gym-like environment.

use std::sync::atomic::AtomicBool;

use super::aids::Aids;
use super::cutoff::Cutoff;
use super::episode::{Episode, Rates};
use super::hyperparameters::{UNLIMITED_MB, USUAL_ALPHA, USUAL_GAMMA};
use super::learner::Learner;
use super::parallel_envs::ParallelEnvs;
use super::schedule::Counts;
use crate::base::error::{Error, Result};
use crate::env::any::AnyEnv;
use crate::env::simulator::Env;
use crate::env::stepped::{Observation, Stepped};
use crate::policy::explore::Exploration;
use crate::policy::initial::Initial;
use crate::policy::q_table::QTable;
use crate::policy::task::Task;

/// How to train in memory: no file, clock, thread or terminal is used. It learns what a run of the
/// [`Lab`](crate::Lab) with the same seed and hyperparameters does.
///
/// ```
/// use icelab::learners::QLearning;
/// use icelab::{Env, Simulator, Training, envs::Ice};
///
/// let mut env = Simulator::new(Ice::from_layout("S..#\n#...\n..#E")?);
/// let trained = Training::new(500).alpha(1.0).init(1.0).tabular(QLearning, &env)?;
///
/// println!("Q(start, ·) = {:?}", trained.policy.values(env.reset(0)));
/// assert_eq!(trained.returns.last(), Some(&1.0));
/// # Ok::<(), icelab::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Training {
    episodes: u64,
    alpha: f64,
    gamma: f64,
    epsilon: f64,
    init: f64,
    max_steps: u64,
    seed: u64,
}

/// A learned policy, and its learning curve.
#[non_exhaustive]
pub struct Trained<P> {
    /// What was learned.
    pub policy: P,
    /// The undiscounted return of each training episode.
    pub returns: Vec<f64>,
    /// The steps of each.
    pub steps: Vec<u64>,
}

impl Training {
    /// For this many episodes.
    pub fn new(episodes: u64) -> Self {
        Self {
            episodes,
            alpha: USUAL_ALPHA,
            gamma: USUAL_GAMMA,
            epsilon: 0.1,
            init: 0.0,
            max_steps: u64::MAX,
            seed: 0,
        }
    }

    /// The learning rate; 0.1 by default.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// The discount factor; 0.99 by default.
    pub fn gamma(self, gamma: f64) -> Self {
        Self { gamma, ..self }
    }

    /// The ε of the ε-greedy behaviour policy; 0.1 by default.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    /// A Q-table's initial value; 0 by default.
    pub fn init(self, init: f64) -> Self {
        Self { init, ..self }
    }

    /// Truncates episodes after this many steps. By default only the environment does.
    pub fn max_steps(self, max_steps: u64) -> Self {
        Self { max_steps, ..self }
    }

    /// All randomness comes from it; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Trains a Q-table on a copy of `env`.
    pub fn tabular<L, E>(&self, learner: L, env: &E) -> Result<Trained<QTable>>
    where
        L: Learner<Policy = QTable>,
        E: Env<State: Observation> + Clone + Send + Sync + 'static,
    {
        self.run(env, |task| Ok((learner, QTable::new(task)?)))
    }

    /// Trains any learner on a copy of `env`. `build` makes it and its untrained policy.
    pub fn run<L, E>(
        &self,
        env: &E,
        build: impl FnOnce(&Task) -> Result<(L, L::Policy)>,
    ) -> Result<Trained<L::Policy>>
    where
        L: Learner,
        E: Env<State: Observation> + Clone + Send + Sync + 'static,
    {
        self.check()?;
        let env: &mut dyn AnyEnv = &mut Stepped::new(env.clone()).with_step_limit(self.max_steps);
        let task = Task::new(env, self.seed, Initial::constant(self.init), UNLIMITED_MB);
        let (mut learner, policy) = build(&task)?;
        let mut trained = Trained { policy, returns: Vec::new(), steps: Vec::new() };
        let mut key = env.blank_key();
        let never = AtomicBool::new(false);
        let exploration = Exploration::EpsilonGreedy(self.epsilon);
        let mut aids = Aids { parallel: ParallelEnvs::new(self.seed), ..Aids::default() };
        let mut done = Counts::default();
        while done.episodes < self.episodes {
            let rates = Rates { alpha: self.alpha, gamma: self.gamma, exploration, done };
            let cutoff = Cutoff::new(&never, None);
            let mut episode = Episode::begin(env, &mut key, self.seed, rates, cutoff);
            episode.lend(&mut aids);
            let learned = learner.learn_episode(&mut trained.policy, &mut episode);
            done.steps += episode.end(learned)?.steps;
            trained.returns.push(env.total_reward());
            trained.steps.push(env.steps());
            done.episodes += 1;
        }
        Ok(trained)
    }

    fn check(&self) -> Result<()> {
        for (name, rate) in
            [("alpha", self.alpha), ("gamma", self.gamma), ("epsilon", self.epsilon)]
        {
            if !(0.0..=1.0).contains(&rate) {
                return Err(Error::input(format!("`{name}` must be from 0 to 1, not {rate}")));
            }
        }
        if !self.init.is_finite() {
            return Err(Error::input(format!("`init` must be finite, not {}", self.init)));
        }
        Ok(())
    }
}
