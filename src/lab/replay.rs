//! One evaluation episode, frame by frame.

use std::ops::ControlFlow;

use super::Lab;
use super::agents::Entrant;
use crate::agent::frame::Frame;
use crate::agent::play::Player;
use crate::base::error::Result;
use crate::base::seed::Stream;
use crate::base::text::printable;

/// An agent in its environment, ready to show its episodes.
pub struct Replay {
    env: String,
    agent: String,
    player: Box<dyn Player>,
}

impl Lab {
    /// Seats an agent for replay. Without `env`, the agent's run names the environment.
    pub fn replay(&self, agent: &str, env: Option<&str>) -> Result<Replay> {
        let entrant = Entrant::parse(agent)?;
        let run = entrant.policy().map(|policy| &*policy.folder);
        let environment = self.environment_for(run.as_slice(), env, false)?;
        Ok(Replay {
            env: environment.to_string(),
            player: entrant.player(&environment)?,
            agent: printable(&entrant.label),
        })
    }
}

impl Replay {
    /// The environment and its settings.
    pub fn env(&self) -> &str {
        &self.env
    }

    /// The agent's label.
    pub fn agent(&self) -> &str {
        &self.agent
    }

    /// Shows episode number `episode`, from 0, of the evaluation with this `seed`, until it ends
    /// or `show` breaks off.
    pub fn play(
        &self,
        seed: u64,
        episode: u64,
        mut show: impl FnMut(&Frame) -> ControlFlow<()>,
    ) -> Result<()> {
        self.player.replay(Stream::EvaluationEpisode.seed(seed, episode), &mut show)
    }
}
