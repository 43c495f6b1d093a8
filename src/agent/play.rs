//! Playing whole episodes, for evaluation and for replay alike.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::frame::{ActionValue, Frame, Moment};
use super::{Agent, Strategy};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::seed::Stream;
use crate::env::capability::ILLEGAL;
use crate::env::rules::{Action, Rules};
use crate::env::simulator::{Env, Simulator, Status};

/// Metrics are kept as the bits of one word.
pub(crate) const MAX_METRICS: usize = 64;
const STEPS_BETWEEN_CLOCK_READS: u64 = 1024;

/// How one episode went.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Played {
    pub total_reward: f64,
    pub steps: u64,
    pub truncated: bool,
    /// A bit for each metric that was achieved.
    pub achieved: u64,
    pub seconds: f32,
}

/// Which episodes to play, and how.
#[derive(Clone, Copy)]
pub(crate) struct Series<'a> {
    pub stream: Stream,
    pub seed: u64,
    /// The number of the first episode.
    pub first: u64,
    pub episodes: u64,
    pub threads: usize,
    pub deadline: Deadline,
    /// Called after each episode, from any thread.
    pub on_episode: &'a (dyn Fn() + Sync),
}

/// An agent in its environment, with the types of both hidden.
pub(crate) trait Player {
    /// The episodes in the order of their seeds, however many threads played them.
    fn play(&self, series: Series<'_>) -> Result<Vec<Played>>;

    /// Plays one episode frame by frame, until it ends or `show` breaks off.
    fn replay(
        &self,
        episode_seed: u64,
        show: &mut dyn FnMut(&Frame) -> ControlFlow<()>,
    ) -> Result<()>;
}

/// An environment's rules with a step limit.
pub(crate) struct Arena<R> {
    pub rules: Arc<R>,
    pub step_limit: u64,
}

impl<R> Clone for Arena<R> {
    fn clone(&self) -> Self {
        Self { rules: Arc::clone(&self.rules), step_limit: self.step_limit }
    }
}

impl<R: Rules> Arena<R> {
    pub fn simulator(&self) -> Simulator<R> {
        Simulator::new(Arc::clone(&self.rules)).with_step_limit(self.step_limit)
    }

    pub fn player<'a>(&self, strategy: impl Strategy<R> + 'a) -> Box<dyn Player + 'a> {
        Box::new(Seated { arena: self.clone(), strategy: Box::new(strategy) })
    }
}

struct Seated<'a, R: Rules> {
    arena: Arena<R>,
    strategy: Box<dyn Strategy<R> + 'a>,
}

impl<R: Rules> Player for Seated<'_, R> {
    fn play(&self, series: Series<'_>) -> Result<Vec<Played>> {
        let metrics = self.arena.rules.metric_names().len();
        let seat = || (self.arena.simulator(), self.strategy.agent());
        let play = |(env, agent): &mut (Simulator<R>, Box<dyn Agent<R> + '_>), episode: usize| {
            let seed = series.stream.seed(series.seed, series.first + episode as u64);
            let played = play_episode(env, agent.as_mut(), seed, metrics, series.deadline);
            (series.on_episode)();
            played
        };
        let episodes = 0..series.episodes as usize;
        if series.threads == 1 {
            let mut seat = seat();
            return episodes.map(|episode| play(&mut seat, episode)).collect();
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(series.threads).build();
        let pool = pool.map_err(|error| no_threads(series.threads, error))?;
        pool.install(|| episodes.into_par_iter().map_init(seat, play).collect())
    }

    fn replay(
        &self,
        episode_seed: u64,
        show: &mut dyn FnMut(&Frame) -> ControlFlow<()>,
    ) -> Result<()> {
        let rules = &*self.arena.rules;
        let (mut env, mut agent) = (self.arena.simulator(), self.strategy.agent());
        env.reset(episode_seed);
        agent.begin(episode_seed)?;
        let frame = |env: &Simulator<R>, moment| Frame {
            board: env.render(),
            step: env.steps(),
            total_reward: env.total_reward(),
            actions: Vec::new(),
            moment,
        };
        while env.status() == Status::Running {
            let action = agent.act(&env)?;
            let actions = describe_actions(&env, agent.action_values(), action);
            let mut current = Frame { actions, ..frame(&env, Moment::Choosing) };
            let mut flow = show(&current);
            for passing in rules.in_between(env.state(), action) {
                if flow.is_continue() {
                    (current.board, current.moment) = (rules.draw(&passing), Moment::Moving);
                    flow = show(&current);
                }
            }
            if flow.is_break() {
                return Ok(());
            }
            env.step(action)?;
        }
        let _ = show(&frame(&env, Moment::Over(env.status())));
        Ok(())
    }
}

pub(crate) fn no_threads(threads: usize, why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::System, format!("cannot start {threads} threads: {why}"))
        .fix("ask for fewer")
}

fn play_episode<R: Rules>(
    env: &mut Simulator<R>,
    agent: &mut dyn Agent<R>,
    seed: u64,
    metrics: usize,
    deadline: Deadline,
) -> Result<Played> {
    let started = Instant::now();
    env.reset(seed);
    agent.begin(seed)?;
    while env.status() == Status::Running {
        if env.steps().is_multiple_of(STEPS_BETWEEN_CLOCK_READS) {
            deadline.check()?;
        }
        let action = agent.act(env)?;
        env.step(action)?;
    }
    Ok(Played { seconds: started.elapsed().as_secs_f32(), ..Played::of(env, metrics) })
}

impl Played {
    /// The episode that `env` has just finished, untimed.
    #[inline]
    pub fn of<R: Rules>(env: &Simulator<R>, metrics: usize) -> Self {
        Self {
            total_reward: env.total_reward(),
            steps: env.steps(),
            truncated: env.status() == Status::Truncated,
            achieved: (0..metrics)
                .fold(0, |bits, metric| bits | u64::from(env.achieved(metric)) << metric),
            seconds: 0.0,
        }
    }

    pub fn has(&self, metric: usize) -> bool {
        self.achieved >> metric & 1 == 1
    }
}

fn describe_actions<R: Rules>(
    env: &Simulator<R>,
    values: Option<&[f64]>,
    chosen: Action,
) -> Vec<ActionValue> {
    let legal: Vec<Action> = env.legal_actions().collect();
    let describe = |action| ActionValue {
        name: env.rules().action_name(action),
        legal: legal.contains(&action),
        value: values.map(|values| values[action]).filter(|&value| value != ILLEGAL),
        chosen: action == chosen,
    };
    (0..env.action_count()).map(describe).collect()
}
