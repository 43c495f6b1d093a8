//! Any environment or game of the catalog, for callers that step it themselves.

use super::Lab;
use super::environment::Environment;
use crate::base::canvas::Canvas;
use crate::base::error::{Error, Result};
use crate::env::any::AnyEnv;
use crate::env::observed::Space;
use crate::env::rules::Action;
use crate::env::simulator::{Env, Status, Step};
use crate::eval::batch::Batch;
use crate::game::rules::Side;
use crate::policy::agent::Strategy;
use std::sync::Arc;

const MAX_BATCH: usize = 1 << 24;

/// An [`Env`] that was found by its name. Its state is an observation: whole numbers, row by row.
///
/// A game with an opponent is an environment like any other: the seed picks the agent's side, a
/// step includes the replies, and the reward is 1, 0 or -1. Without an opponent each step is a move
/// of the [side](Self::side) whose turn it is, and its reward is that side's.
pub struct Session {
    pub(super) live: Box<dyn AnyEnv>,
    observation: Vec<i32>,
    name: String,
    notes: Vec<String>,
    players: usize,
    step_limit: u64,
    pub(super) seed: u64,
}

/// Clones the RNG state too.
impl Clone for Session {
    fn clone(&self) -> Self {
        Self {
            live: self.live.fork(),
            observation: self.observation.clone(),
            name: self.name.clone(),
            notes: self.notes.clone(),
            ..*self
        }
    }
}

impl Environment<'_> {
    fn opponent_if_named(&self, agent: Option<&str>) -> Result<Option<Arc<dyn Strategy>>> {
        agent.map(|agent| self.opponent(agent).map(|opponent| opponent.0)).transpose()
    }
}

impl Lab {
    /// Opens an environment or a game: a spec, a config or a run folder.
    pub fn session(&self, env: &str, opponent: Option<&str>) -> Result<Session> {
        let environment = self.environment(env)?;
        let live = environment.live(environment.opponent_if_named(opponent)?.as_ref())?;
        let mut session = Session {
            observation: vec![0; live.space().highest.len()],
            live,
            name: environment.to_string(),
            notes: environment.notes.clone(),
            players: if opponent.is_some() { 1 } else { environment.entry.players() },
            seed: 0,
            step_limit: environment.step_limit,
        };
        if session.observation.is_empty() {
            session.notes.push(environment.no_observations());
        }
        session.look();
        Ok(session)
    }

    /// Opens `count` episodes of what [`session`](Self::session) opens.
    pub fn batch(&self, env: &str, opponent: Option<&str>, count: usize) -> Result<Batch> {
        if !(1..=MAX_BATCH).contains(&count) {
            return Err(Error::input(format!("a batch cannot have {count} environments"))
                .fix(format!("ask for 1 to {MAX_BATCH}")));
        }
        let environment = self.environment(env)?;
        // Both sides' steps in one stream would mean nothing to a learner that expects one.
        if opponent.is_none() && environment.entry.is_game {
            return Err(Error::input("a batch of games needs an opponent")
                .fix("name one, such as `random`"));
        }
        let opponent = environment.opponent_if_named(opponent)?;
        environment.problem.batch(environment.step_limit, opponent.as_ref(), count)
    }
}

impl Session {
    fn look(&mut self) {
        self.live.observe(self.live.is_opponents_turn(), &mut self.observation);
    }

    /// The environment and its settings.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What its settings and files hold that has no effect, or may be a slip.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// For each action, 1 if it is legal in the state and otherwise 0. Unlike
    /// [`legal_actions`](Env::legal_actions), a truncated episode's last state keeps its own.
    pub fn action_mask(&self) -> Vec<i8> {
        self.live.state().mask().into_iter().map(i8::from).collect()
    }

    /// How many sides the caller plays: 2 in a game without an opponent, and otherwise 1.
    pub fn players(&self) -> usize {
        self.players
    }

    /// The steps after which an episode is truncated.
    pub fn step_limit(&self) -> u64 {
        self.step_limit
    }

    /// The form of its observations.
    pub fn space(&self) -> Space {
        self.live.space()
    }

    /// What people call each action.
    pub fn action_names(&self) -> Vec<String> {
        (0..self.action_count()).map(|action| self.live.action_name(action)).collect()
    }

    /// Where the episode stands.
    pub fn status(&self) -> Status {
        self.live.status()
    }

    /// The sum of this episode's rewards; where both sides are played, the first one's result.
    pub fn total_reward(&self) -> f64 {
        self.live.total_reward()
    }

    /// Where both sides are played and the game goes on, whose turn it is. Otherwise the first.
    pub fn side(&self) -> Side {
        self.live.side()
    }

    /// Where both sides are played, what one of them sees.
    pub fn observation_of(&self, side: Side) -> Vec<i32> {
        let mut values = self.observation.clone();
        self.live.observe(side == Side::Second, &mut values);
        values
    }
}

impl Env for Session {
    type State = Vec<i32>;

    fn reset(&mut self, seed: u64) -> &Vec<i32> {
        self.live.reset(seed);
        self.seed = seed;
        self.look();
        &self.observation
    }

    fn step(&mut self, action: Action) -> Result<Step> {
        self.live.step(action).inspect(|_| self.look())
    }

    fn state(&self) -> &Vec<i32> {
        &self.observation
    }

    fn action_count(&self) -> usize {
        self.live.action_count()
    }

    fn legal_actions(&self) -> impl Iterator<Item = Action> {
        self.live.legal_actions().into_iter()
    }

    fn render(&self) -> Canvas {
        self.live.render()
    }
}
