//! Learners with neural networks, each in a file of its own, and what they share.

mod actor;
mod buffer;
mod critic;
mod design;
pub(crate) mod dqn;
mod mlp;
pub(crate) mod ppo;
pub(crate) mod reinforce;

#[cfg(test)]
mod tests;
