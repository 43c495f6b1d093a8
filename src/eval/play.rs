//! Playing whole episodes, for evaluation and for replay alike.
//!
//! Games come in pairs that share a random opening. The agent has the first side in the first of
//! each, and the second side in the other.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::arena::Arena;
use super::erased::Contestant;
use super::frame::{Frame, Moment, Seats};
use super::{Agent, Strategy};
use crate::base::deadline::{Deadline, interrupted};
use crate::base::error::{ErrorKind, Result};
use crate::base::machine;
use crate::base::seed::{Stream, mix};
use crate::env::rules::{Action, Move, Rules};
use crate::env::simulator::{Env, Simulator, Status};
use crate::game::rules::Side;
use crate::game::turns::RESULTS;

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
    /// The time that the agent took and the moves that it made, and the same for its rival.
    pub thinking: [(f32, u32); 2],
    /// A hash of the moves, to tell games apart.
    pub line: u64,
    /// Whether it was the rival that forfeited, and why.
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

/// An agent in its environment, with the types of both hidden.
pub(crate) trait Player: Send + Sync {
    /// The episodes in the order of their seeds, however many threads played them.
    fn play(&self, series: Series<'_>) -> Result<Vec<Played>>;

    /// Plays one evaluation episode frame by frame, until it ends or `show` breaks off. Wherever
    /// the `oracle` can act, its values are shown as the optimal ones.
    fn replay(
        &self,
        seed: u64,
        episode: u64,
        oracle: Option<&Contestant>,
        show: Show<'_>,
    ) -> Result<()>;
}

impl<R: Rules> Arena<R> {
    /// A game needs a `rival`.
    pub fn player<'a>(
        &self,
        strategy: Arc<dyn Strategy<R> + 'a>,
        rival: Option<&Contestant>,
    ) -> Box<dyn Player + 'a> {
        let mut strategies = vec![strategy];
        if let Some(rival) = rival {
            strategies.push(rival.strategy());
        }
        Box::new(Seated { arena: self.clone(), strategies })
    }
}

struct Seated<'a, R: Rules> {
    arena: Arena<R>,
    /// The agent's, and in a game its rival's.
    strategies: Vec<Arc<dyn Strategy<R> + 'a>>,
}

/// What one thread plays with.
struct Table<'a, R: Rules> {
    env: Simulator<R>,
    agents: Vec<Box<dyn Agent<R> + 'a>>,
    openings: u64,
    metrics: usize,
}

/// Told each move before it is made, with the agent that chose it unless chance did.
type Watch<'a, R> =
    &'a mut dyn FnMut(&Simulator<R>, Action, Option<&dyn Agent<R>>) -> ControlFlow<()>;

impl<R: Rules> Seated<'_, R> {
    fn table(&self) -> Table<'_, R> {
        Table {
            env: self.arena.simulator(),
            agents: self.strategies.iter().map(|strategy| strategy.agent()).collect(),
            openings: self.arena.openings.unwrap_or(0),
            metrics: self.arena.rules.metric_names().len(),
        }
    }
}

/// Plays the episode of a number.
type PlayEpisode<'a> = Box<dyn FnMut(u64) -> Result<Played> + 'a>;

/// `set_up` is called on each thread. It hides the types, so that rayon is compiled once for all rules.
fn play_all<'a>(
    series: &Series<'_>,
    set_up: &(dyn Fn() -> PlayEpisode<'a> + Sync),
) -> Result<Vec<Played>> {
    let play = |play_episode: &mut PlayEpisode<'a>, index: usize| {
        let played = play_episode(series.first + index as u64);
        (series.on_episode)();
        played
    };
    let episodes = 0..series.episodes as usize;
    if series.threads == 1 {
        let mut play_episode = set_up();
        return episodes.map(|index| play(&mut play_episode, index)).collect();
    }
    let pool = machine::thread_pool(series.threads)?;
    pool.install(|| episodes.into_par_iter().map_init(set_up, play).collect())
}

impl<R: Rules> Player for Seated<'_, R> {
    fn play(&self, series: Series<'_>) -> Result<Vec<Played>> {
        play_all(&series, &|| {
            let mut table = self.table();
            let series = &series;
            Box::new(move |episode| table.play(series, episode, None))
        })
    }

    fn replay(
        &self,
        seed: u64,
        episode: u64,
        oracle: Option<&Contestant>,
        show: Show<'_>,
    ) -> Result<()> {
        let (mut table, oracle) = (self.table(), oracle.map(Contestant::strategy::<R>));
        let mut oracle = oracle.as_ref().map(|oracle| oracle.agent());
        table.agents.iter_mut().for_each(|agent| agent.explain());
        let agent_side = self.arena.is_game().then_some(Side::BOTH[episode as usize % 2]);
        let mut flow = ControlFlow::Continue(());
        let mut watch = |env: &Simulator<R>, action: Action, agent: Option<&dyn Agent<R>>| {
            let oracle = oracle.as_mut().filter(|_| agent.is_some());
            let optimal =
                oracle.and_then(|oracle| oracle.act(env).ok().and(oracle.action_values()));
            let seats = agent_side.map(|side| Seats::of(env, side, agent.is_none()));
            let values = agent.and_then(Agent::action_values);
            let mut current =
                Frame { seats, ..Frame::choosing(env, action, values, optimal, seats.is_some()) };
            flow = show(&current);
            for passing in env.rules().in_between(env.state(), action) {
                flow?;
                (current.board, current.moment) = (env.rules().draw(&passing), Moment::Moving);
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
        let played = table.play(&series, episode, Some(&mut watch))?;
        if flow.is_continue() {
            let _ = show(&Frame {
                total_reward: played.total_reward,
                seats: agent_side.map(|side| Seats::of(&table.env, side, false)),
                forfeit: played.forfeit.map(|forfeit| forfeit.1),
                ..Frame::last(&table.env)
            });
        }
        Ok(())
    }
}

impl<R: Rules> Table<'_, R> {
    fn play(
        &mut self,
        series: &Series<'_>,
        episode: u64,
        mut watch: Option<Watch<'_, R>>,
    ) -> Result<Played> {
        let (started, sides) = (Instant::now(), self.agents.len() as u64);
        let (seed, is_second) =
            (series.stream.seed(series.seed, episode / sides), episode % sides == 1);
        let (mut rng, mut played) = (Stream::Opening.rng(seed), Played::default());
        self.env.reset(seed);
        for (index, agent) in self.agents.iter_mut().enumerate() {
            agent.begin(if sides == 1 {
                seed
            } else {
                Stream::Choices.seed(seed, 2 * (episode % 2) + index as u64)
            })?;
        }
        let stop = series.deadline.stop_flag();
        while self.env.status() == Status::Running {
            if self.env.steps().is_multiple_of(STEPS_BETWEEN_CLOCK_READS) {
                series.deadline.check()?;
            }
            let seat = usize::from(self.env.rules().is_rivals_turn(self.env.state()) != is_second);
            let opening = (self.env.steps() < self.openings)
                .then(|| self.moves_that_go_on().choose(&mut rng).copied())
                .flatten();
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
            if watch.as_mut().is_some_and(|watch| watch(&self.env, action, agent).is_break()) {
                break;
            }
            played.line = mix(played.line ^ action as u64);
            self.env.step(action)?;
        }
        self.agents.iter_mut().for_each(|agent| agent.end());
        let Played { thinking, line, forfeit, .. } = played;
        let played = Played { thinking, line, forfeit, ..Played::of(&self.env, self.metrics) };
        Ok(match played.forfeit.as_deref() {
            _ if sides == 1 => {
                let moves = u32::try_from(played.steps).unwrap_or(u32::MAX);
                Played { thinking: [(started.elapsed().as_secs_f32(), moves), (0.0, 0)], ..played }
            }
            Some(&(by_rival, _)) => played.with_result(if by_rival { 1.0 } else { -1.0 }),
            None if is_second => played.with_result(-self.env.total_reward()),
            None => played,
        })
    }

    /// Alone, an agent is timed by the episode, since the clock costs more than a quick move.
    #[inline]
    fn ask(&mut self, seat: usize, played: &mut Played) -> Result<Action> {
        let started = (self.agents.len() > 1).then(Instant::now);
        let action = self.agents[seat].act(&self.env);
        if let Some(started) = started {
            let (seconds, moves) = played.thinking[seat];
            played.thinking[seat] = (seconds + started.elapsed().as_secs_f32(), moves + 1);
        }
        action
    }

    fn moves_that_go_on(&self) -> Vec<Action> {
        let mut actions = Vec::new();
        self.env.rules().each_move(self.env.state(), |action, made| {
            actions.extend(matches!(made, Move::Continue(..)).then_some(action));
        });
        actions
    }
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
            ..Self::default()
        }
    }

    fn with_result(self, result: f64) -> Self {
        let metric = RESULTS.iter().position(|known| f64::from(known.1) == result).unwrap_or(0);
        // Adding 0 turns the draw's -0 into 0.
        Self { total_reward: result + 0.0, achieved: 1 << metric, ..self }
    }

    /// The same game for the rival.
    pub fn for_rival(&self) -> Self {
        let forfeit =
            self.forfeit.as_deref().map(|(by_rival, why)| Box::new((!by_rival, why.clone())));
        Self { thinking: [self.thinking[1], self.thinking[0]], forfeit, ..*self }
            .with_result(-self.total_reward)
    }

    pub fn has(&self, metric: usize) -> bool {
        self.achieved >> metric & 1 == 1
    }
}
