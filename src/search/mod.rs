//! Exact solvers and look-ahead search.

pub(crate) mod alphabeta;
mod cache;
pub(crate) mod exact;
pub(crate) mod expectimax;
pub(crate) mod follow;
pub(crate) mod graded;
mod graph;
pub(crate) mod judge;
pub(crate) mod mcts;
mod memo;
pub(crate) mod proof;

#[cfg(test)]
mod game_tests;
#[cfg(test)]
mod tests;
