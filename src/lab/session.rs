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

/// An [`Env`] that was found by its name. Its state is an observation, row by row: whole numbers
/// from [`Lab::session`], or real ones from [`Lab::real_session`].
///
/// A game with an opponent is an environment like any other: the seed picks the agent's side, a
/// step includes the replies, and the reward is 1, 0 or -1. Without an opponent each step is a move
/// of the [side](Self::side) whose turn it is, and its reward is that side's.
pub struct Session<N = i32> {
    pub(super) live: Box<dyn AnyEnv>,
    observation: Vec<N>,
    observe: fn(&dyn AnyEnv, &mut [N]),
    name: String,
    notes: Vec<String>,
    players: usize,
    step_limit: u64,
    pub(super) seed: u64,
}

/// Clones the RNG state too.
impl<N: Clone> Clone for Session<N> {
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
    /// Opens an environment or a game whose observations are whole numbers: a spec, a config or a run folder.
    pub fn session(&self, env: &str, opponent: Option<&str>) -> Result<Session> {
        let session = self.open_session(env, opponent, |env, whole| {
            env.observe(env.is_opponents_turn(), whole)
        })?;
        check_whole(&session.space(), "real_session")?;
        Ok(session)
    }

    /// As [`session`](Self::session), for any observations, which it gives as real numbers.
    pub fn real_session(&self, env: &str, opponent: Option<&str>) -> Result<Session<f64>> {
        self.open_session(env, opponent, |env, features| env.write_features(features))
    }

    fn open_session<N: Copy + From<i32>>(
        &self,
        env: &str,
        opponent: Option<&str>,
        observe: fn(&dyn AnyEnv, &mut [N]),
    ) -> Result<Session<N>> {
        let environment = self.environment(env)?;
        let live = environment.live(environment.opponent_if_named(opponent)?.as_ref())?;
        let mut session = Session {
            observation: vec![0.into(); live.space().highest.len()],
            observe,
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
        let (batch, space) = self.open_batch(env, opponent, count)?;
        check_whole(&space, "real_batch")?;
        Ok(batch)
    }

    /// Opens `count` episodes of what [`real_session`](Self::real_session) opens.
    pub fn real_batch(
        &self,
        env: &str,
        opponent: Option<&str>,
        count: usize,
    ) -> Result<Batch<f64>> {
        Ok(self.open_batch(env, opponent, count)?.0.into_real())
    }

    fn open_batch(
        &self,
        env: &str,
        opponent: Option<&str>,
        count: usize,
    ) -> Result<(Batch, Space)> {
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
        let Environment { problem, step_limit, .. } = &environment;
        Ok((
            problem.batch(*step_limit, opponent.as_ref(), count)?,
            problem.env(*step_limit).space(),
        ))
    }
}

fn check_whole(space: &Space, other_method: &str) -> Result<()> {
    if space.is_real() {
        return Err(Error::input(
            "this environment's observations are real numbers, not whole ones",
        )
        .fix(format!("open it with `Lab::{other_method}`")));
    }
    Ok(())
}

impl<N: Copy + From<i32>> Session<N> {
    fn look(&mut self) {
        (self.observe)(&*self.live, &mut self.observation);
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

    /// Goes on from a position, as outside programs write one, with no steps taken.
    pub fn set_position(&mut self, position: &str) -> Result<()> {
        self.live.set_position(position).map(|()| self.look())
    }

    /// Where both sides are played, what one of them sees.
    pub fn observation_of(&self, side: Side) -> Vec<N> {
        if !self.live.is_game() {
            return self.observation.clone();
        }
        let mut values = vec![0; self.observation.len()];
        self.live.observe(side == Side::Second, &mut values);
        values.into_iter().map(N::from).collect()
    }
}

impl<N: Copy + From<i32>> Env for Session<N> {
    type State = Vec<N>;

    fn reset(&mut self, seed: u64) -> &Vec<N> {
        self.live.reset(seed);
        self.seed = seed;
        self.look();
        &self.observation
    }

    fn step(&mut self, action: Action) -> Result<Step> {
        self.live.step(action).inspect(|_| self.look())
    }

    fn state(&self) -> &Vec<N> {
        &self.observation
    }

    fn action_count(&self) -> usize {
        self.live.action_count()
    }

    fn legal_actions(&self) -> impl Iterator<Item = Action> {
        self.live.legal_actions().into_iter()
    }

    fn observation_space(&self) -> Option<Space> {
        Some(self.space())
    }

    fn render(&self) -> Canvas {
        self.live.render()
    }
}
