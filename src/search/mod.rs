//! Exact solvers and look-ahead search.

pub(crate) mod alphabeta;
mod cache;
pub(crate) mod evaluation_function;
pub(crate) mod exact;
pub(crate) mod expectimax;
mod forecast;
pub(crate) mod graded;
mod graph;
pub(crate) mod leaf_evaluator;
pub(crate) mod mcts;
pub(crate) mod meter;
pub(crate) mod perft;
pub(crate) mod policy_evaluation;
pub(crate) mod proof;
mod transposition;

#[cfg(test)]
mod game_tests;
#[cfg(test)]
mod tests;
