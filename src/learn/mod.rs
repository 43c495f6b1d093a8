//! The learners, each in a file of its own, and what they share. Nothing here needs a file, a clock,
//! a thread or a terminal.

pub(crate) mod aids;
pub(crate) mod cutoff;
pub(crate) mod diagnostics;
pub(crate) mod double_q;
pub(crate) mod dyna_q;
pub(crate) mod entry;
pub(crate) mod episode;
pub(crate) mod expected_sarsa;
pub(crate) mod explanation;
pub(crate) mod explore_plan;
pub(crate) mod gradient_bandit;
pub(crate) mod hyperparameters;
pub(crate) mod learner;
pub(crate) mod linear;
pub(crate) mod monte_carlo;
mod n_step_sarsa;
pub(crate) mod neural;
pub(crate) mod ntuple;
pub(crate) mod parallel_envs;
pub(crate) mod prediction;
pub(crate) mod prioritized_sweeping;
pub(crate) mod q_learning;
pub(crate) mod recorder;
pub(crate) mod recording;
pub(crate) mod sarsa;
pub(crate) mod schedule;
mod traces;
pub(crate) mod training;
mod trajectory;
pub(crate) mod ucb;
pub(crate) mod update_rule;

#[cfg(test)]
mod tests;
