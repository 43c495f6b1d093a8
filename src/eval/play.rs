//! Playing whole episodes, for evaluation and for replay alike.
//!
//! Games come in pairs that share a random opening. The agent has the first side in the first of
//! each, and the second side in the other.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rand::seq::IndexedRandom;

use super::frame::{Frame, Moment, Seats};
use crate::base::clock::Instant;
use crate::base::deadline::{Deadline, interrupted};
use crate::base::error::{ErrorKind, Result};
use crate::base::parallel;
use crate::base::seed::{Stream, mix};
use crate::env::any::AnyEnv;
use crate::env::rules::Action;
use crate::env::simulator::Status;
use crate::game::rules::Side;
use crate::game::turns::RESULTS;
use crate::policy::agent::{Agent, Strategy};

/// Metrics are kept as the bits of one word.
pub(crate) const MAX_METRICS: usize = 64;
const STEPS_BETWEEN_CLOCK_READS: u64 = 64;

/// How one episode went, for the agent.
#[derive(Clone, Debug, Default)]
pub(crate) struct Played {
    pub total_reward: f64,
    pub steps: u64,
    pub truncated: bool,
    /// A bit for each metric that was achieved.
    pub achieved: u64,
    /// The time that the agent took and the moves that it made, and the same for its opponent.
    pub thinking: [(f32, u32); 2],
    /// A hash of the moves, to tell games apart.
    pub line: u64,
    /// Whether it was the opponent that forfeited, and why.
    pub forfeit: Option<Box<(bool, String)>>,
}

/// Which episodes to play, and how.
#[derive(Clone)]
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

pub(crate) type Show<'a> = &'a mut dyn FnMut(&Frame) -> ControlFlow<()>;

/// An agent in its environment, and in a game its opponent.
pub(crate) struct Player<'a> {
    pub env: Box<dyn AnyEnv>,
    /// The agent's, and in a game its opponent's.
    pub strategies: Vec<Arc<dyn Strategy + 'a>>,
    /// The random moves with which a pair of games begins.
    pub openings: u64,
    pub metrics: usize,
}

/// What one thread plays with.
struct Worker<'a> {
    player: &'a Player<'a>,
    env: Box<dyn AnyEnv>,
    agents: Vec<Box<dyn Agent + 'a>>,
}

/// Told each move before it is made, with the agent that chose it unless chance did.
type Watch<'a> = &'a mut dyn FnMut(&dyn AnyEnv, Action, Option<&dyn Agent>) -> ControlFlow<()>;

impl Player<'_> {
    fn worker(&self) -> Worker<'_> {
        let agents = self.strategies.iter().map(|strategy| strategy.agent()).collect();
        Worker { player: self, env: self.env.fork(), agents }
    }

    /// The episodes in the order of their seeds, however many threads played them.
    pub fn play(&self, series: Series<'_>) -> Result<Vec<Played>> {
        let mut all = vec![Played::default(); series.episodes as usize];
        parallel::for_chunks(series.threads, &mut all, usize::MAX, &|first, chunk| {
            let mut worker = self.worker();
            for (episode, played) in (series.first + first as u64..).zip(chunk) {
                *played = worker.play(&series, episode, None)?;
                (series.on_episode)();
            }
            Ok(())
        })?;
        Ok(all)
    }

    /// Plays one evaluation episode frame by frame, until it ends or `show` breaks off. Wherever
    /// the `oracle` can act, its values are shown as the optimal ones.
    pub fn replay(
        &self,
        seed: u64,
        episode: u64,
        oracle: Option<&Arc<dyn Strategy>>,
        show: Show<'_>,
    ) -> Result<()> {
        let mut worker = self.worker();
        let mut oracle = oracle.map(|oracle| oracle.agent());
        for agent in &mut worker.agents {
            agent.explain();
        }
        let agent_side = self.env.is_game().then_some(Side::BOTH[episode as usize % 2]);
        let mut flow = ControlFlow::Continue(());
        let mut watch = |env: &dyn AnyEnv, action: Action, agent: Option<&dyn Agent>| {
            let oracle = oracle.as_mut().filter(|_| agent.is_some());
            let optimal =
                oracle.and_then(|oracle| oracle.act(env).ok().and(oracle.action_values()));
            let seats = agent_side.map(|side| Seats::of(env, side, agent.is_none()));
            let mut current = Frame { seats, ..Frame::choosing(env, action, agent, optimal) };
            flow = show(&current);
            for board in env.in_between(action) {
                flow?;
                current.board = board;
                current.moment = Moment::Moving;
                flow = show(&current);
            }
            flow
        };
        let series = Series {
            stream: Stream::EvaluationEpisode,
            seed,
            first: 0,
            episodes: 1,
            threads: 1,
            deadline: Deadline::NONE,
            on_episode: &|| {},
        };
        let played = worker.play(&series, episode, Some(&mut watch))?;
        if flow.is_continue() {
            let _ = show(&Frame {
                total_reward: played.total_reward,
                seats: agent_side.map(|side| Seats::of(&*worker.env, side, false)),
                forfeit: played.forfeit.map(|forfeit| forfeit.1),
                ..Frame::last(&*worker.env)
            });
        }
        Ok(())
    }
}

impl Worker<'_> {
    fn play(
        &mut self,
        series: &Series<'_>,
        episode: u64,
        mut watch: Option<Watch<'_>>,
    ) -> Result<Played> {
        let started = Instant::now();
        let is_game = self.agents.len() > 1;
        let is_second = is_game && episode % 2 == 1;
        let seed = series.stream.seed(series.seed, if is_game { episode / 2 } else { episode });
        self.env.reset(seed);
        for (index, agent) in self.agents.iter_mut().enumerate() {
            let seat = 2 * (episode % 2) + index as u64;
            agent.begin(if is_game { Stream::Choices.seed(seed, seat) } else { seed });
        }
        let stop = series.deadline.stop_flag();
        let mut rng = Stream::Opening.rng(seed);
        let mut played = Played::default();
        for step in 0u64.. {
            if step.is_multiple_of(STEPS_BETWEEN_CLOCK_READS) {
                series.deadline.check()?;
            }
            let seat = usize::from(is_game && self.env.is_opponents_turn() != is_second);
            let mut opening = None;
            if step < self.player.openings {
                opening = self.env.continuing_actions().choose(&mut rng).copied();
            }
            let action = match opening.map_or_else(|| self.ask(seat, &mut played), Ok) {
                Err(error) if error.kind() == ErrorKind::Forfeit => {
                    played.forfeit = Some(Box::new((seat == 1, error.cause().to_owned())));
                    break;
                }
                action => action?,
            };
            // A search that was stopped has given any move.
            if stop.load(Relaxed) {
                return Err(interrupted());
            }
            let agent = opening.is_none().then_some(&*self.agents[seat]);
            if watch.as_mut().is_some_and(|watch| watch(&*self.env, action, agent).is_break()) {
                break;
            }
            played.line = mix(played.line ^ action as u64);
            if self.env.step(action)?.status != Status::Running {
                break;
            }
        }
        for agent in &mut self.agents {
            agent.end();
        }
        let Played { thinking, line, forfeit, .. } = played;
        let played =
            Played { thinking, line, forfeit, ..Played::of(&*self.env, self.player.metrics) };
        Ok(match played.forfeit.as_deref() {
            _ if !is_game => {
                let moves = u32::try_from(played.steps).unwrap_or(u32::MAX);
                Played { thinking: [(started.elapsed().as_secs_f32(), moves), (0.0, 0)], ..played }
            }
            Some(&(by_opponent, _)) => played.with_result(if by_opponent { 1.0 } else { -1.0 }),
            None if is_second => played.with_result(-self.env.total_reward()),
            None => played,
        })
    }

    /// Alone, an agent is timed by the episode, since the clock costs more than a quick move.
    #[inline]
    fn ask(&mut self, seat: usize, played: &mut Played) -> Result<Action> {
        let started = (self.agents.len() > 1).then(Instant::now);
        let action = self.agents[seat].act(&*self.env);
        if let Some(started) = started {
            let (seconds, moves) = played.thinking[seat];
            played.thinking[seat] = (seconds + started.elapsed().as_secs_f32(), moves + 1);
        }
        action
    }
}

impl Played {
    /// The episode that `env` has just finished, untimed.
    #[inline]
    pub fn of(env: &dyn AnyEnv, metrics: usize) -> Self {
        let so_far = env.so_far();
        Self {
            total_reward: so_far.total_reward,
            steps: so_far.steps,
            truncated: so_far.status == Status::Truncated,
            achieved: if metrics == 0 { 0 } else { env.achieved(metrics) },
            ..Self::default()
        }
    }

    fn with_result(self, result: f64) -> Self {
        let metric = RESULTS.iter().position(|known| f64::from(known.1) == result).unwrap_or(0);
        // Adding 0 turns the draw's -0 into 0.
        Self { total_reward: result + 0.0, achieved: 1 << metric, ..self }
    }

    /// The same game for the opponent.
    pub fn for_rival(&self) -> Self {
        let forfeit =
            self.forfeit.as_deref().map(|(by_opponent, why)| Box::new((!by_opponent, why.clone())));
        Self { thinking: [self.thinking[1], self.thinking[0]], forfeit, ..*self }
            .with_result(-self.total_reward)
    }

    pub fn has(&self, metric: usize) -> bool {
        self.achieved >> metric & 1 == 1
    }
}
