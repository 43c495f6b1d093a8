//! Exact solvers and look-ahead search.

mod cache;
pub(crate) mod exact;
pub(crate) mod expectimax;
pub(crate) mod follow;
pub(crate) mod graded;
mod graph;

#[cfg(test)]
mod tests;
