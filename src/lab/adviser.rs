//! Any agent, asked for its move in an episode that the caller steps.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use super::Lab;
use super::session::Session;
use crate::base::error::{Error, Result};
use crate::env::any::AnyEnv;
use crate::env::capability::ILLEGAL;
use crate::env::rules::Action;
use crate::env::simulator::Status;
use crate::eval::agent_thread::{AgentThread, Answer};

/// An agent that chooses moves for a [`Session`]. It starts afresh with each episode.
pub struct Adviser {
    name: String,
    /// What an observation is a state of. Each question sets it anew, so a panic leaves it usable.
    env: AssertUnwindSafe<Box<dyn AnyEnv>>,
    predictions: u64,
    agent: AgentThread,
}

impl Lab {
    /// Makes an agent ready to play in an environment or a game.
    pub fn adviser(&self, agent: &str, env: &str) -> Result<Adviser> {
        let (strategy, _, environment) = self.place(agent, Some(env))?;
        Ok(Adviser {
            name: environment.to_string(),
            env: AssertUnwindSafe(environment.live(None)?),
            predictions: 0,
            agent: AgentThread::spawn(move || Ok(Arc::clone(&strategy))),
        })
    }
}

impl Adviser {
    /// The action that the agent would take now.
    pub fn choose(&mut self, session: &Session<impl Copy + From<i32>>) -> Result<Action> {
        if session.name() != self.name {
            return Err(Error::input(format!(
                "this agent plays {}, not {}",
                self.name,
                session.name()
            ))
            .fix("make one for each environment"));
        }
        if session.status() != Status::Running {
            return Err(Error::input("the episode is over").fix("call reset first"));
        }
        Ok(self.ask(session.seed, session.live.fork())?.action)
    }

    /// The action that it would take for an observation, row by row, of an environment for one player
    /// that someone else is stepping. `mask` says for each action whether it may be taken.
    pub fn predict(&mut self, observation: &[f64], mask: Option<&[bool]>) -> Result<Action> {
        let actions = self.env.action_count();
        if mask.is_some_and(|mask| mask.len() != actions || !mask.contains(&true)) {
            return Err(Error::input("the mask has the wrong length, or allows no action")
                .fix(format!("give an entry for each of the {actions} actions")));
        }
        let mut env = self.env.fork();
        env.set_features(observation, mask)?;
        if env.status() != Status::Running {
            return Err(Error::input("that observation is of a terminal state")
                .fix("reset the environment"));
        }
        self.predictions += 1;
        let Answer { action, action_values } = self.ask(self.predictions, env)?;
        let Some(mask) = mask.filter(|mask| mask.get(action) != Some(&true)) else {
            return Ok(action);
        };
        // The rules allow more than the mask does.
        let values = action_values.into_iter().flatten().enumerate();
        let allowed = values.filter(|&(action, value)| mask[action] && value != ILLEGAL);
        let best = allowed.reduce(|best, other| if other.1 > best.1 { other } else { best });
        best.map(|(action, _)| action).ok_or_else(|| {
            Error::input(format!(
                "the agent takes action {action}, and has no value for any that the mask allows"
            ))
            .fix("leave the mask out")
        })
    }

    fn ask(&mut self, episode_seed: u64, env: Box<dyn AnyEnv>) -> Result<Answer> {
        self.agent.ask(episode_seed, env);
        self.agent.answer(Duration::MAX).expect("an answer comes before the end of time")
    }
}
