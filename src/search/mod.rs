//! Exact solvers and look-ahead search.

pub(crate) mod exact;
pub(crate) mod expectimax;
mod graph;

#[cfg(test)]
mod tests;
