//! One picture of a replay, as plain data.

use crate::base::canvas::Canvas;
use crate::env::simulator::Status;

/// What a frame shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// The agent has looked at the state and chosen.
    Choosing,
    /// The chosen move is under way. Only an animation needs these frames.
    Moving,
    /// The episode is over.
    Over(Status),
}

/// How an agent saw one action.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ActionValue {
    /// The action's name.
    pub name: String,
    /// Whether it was legal.
    pub legal: bool,
    /// What the agent took it to be worth, if it has values.
    pub value: Option<f64>,
    /// Whether the agent took it.
    pub chosen: bool,
}

/// One picture of a replay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// The state.
    pub board: Canvas,
    /// The steps taken before it.
    pub step: u64,
    /// The rewards earned before it.
    pub total_reward: f64,
    /// Every action; none once the episode is over.
    pub actions: Vec<ActionValue>,
    /// What the frame shows.
    pub moment: Moment,
}
