//! Judging agents: episodes, evaluations and comparisons.

pub(crate) mod agent_thread;
pub(crate) mod baseline;
pub(crate) mod batch;
pub(crate) mod compare;
pub(crate) mod diagnosis;
pub(crate) mod evaluation;
pub(crate) mod evaluation_function;
pub(crate) mod frame;
pub(crate) mod game;
pub(crate) mod hand_in;
pub(crate) mod info;
pub(crate) mod objective;
pub(crate) mod outside;
pub(crate) mod play;
pub(crate) mod record;
pub(crate) mod situation;
pub(crate) mod summary;
pub(crate) mod tally;
