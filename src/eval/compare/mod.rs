//! Several agents on the same episodes, with a verdict for each pair and a ranking.

pub(crate) mod advice;
pub(crate) mod pair;
pub(crate) mod round_robin;
pub(crate) mod sample;
#[cfg(test)]
mod simulations;

use std::cmp::Ordering;
use std::path::PathBuf;

use serde::Serialize;

use super::evaluation::{Evaluation, Failure};
use super::hand_in::HandIn;
use super::info::EnvInfo;
use super::objective::Objective;
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::base::sort::Order;
use crate::stats::interval::Verdict;
use crate::stats::ranking::tie_groups;
use pair::{Evidence, Pair, each_pair, is_over_seeds, judge, pair_index};
use sample::Sample;

/// What a comparison found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The environment and its settings.
    pub env: String,
    /// The agents, in the order given, with a sweep's settings in its place.
    pub agents: Vec<Evaluation>,
    /// Each agent against each later one.
    pub pairs: Vec<Pair>,
    /// The agents from best to worst. Those that forfeited come after all that did not.
    pub ranking: Vec<Rank>,
    /// Whether verdicts are corrected for the number of pairs, as they are for sweeps and for more
    /// than two agents.
    pub corrected: bool,
    /// Those that could not play, under [`EvalOptions::keep_going`](crate::EvalOptions::keep_going).
    pub failures: Vec<Failure>,
    /// What to bear in mind.
    pub notes: Vec<String>,
    pub(crate) runs: Vec<NamedRun>,
    #[serde(skip)]
    pub(crate) objective: Objective,
    #[serde(skip)]
    pub(crate) basis: Basis,
    /// Each of the agents as it was given.
    #[serde(skip)]
    pub(crate) given: Vec<String>,
}

/// An agent's place.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rank {
    /// The agent's label.
    pub agent: String,
    /// Where it is in [`Comparison::agents`].
    pub index: usize,
    /// Its tie group, from 1: the agents that the first of the group does not beat.
    pub group: usize,
}

/// What the agents' scores come from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Basis {
    /// Episodes that all of them played.
    SameEpisodes,
    /// Episodes that each policy of each setting played.
    EachPolicy { episodes: u64, seed: u64 },
    /// The logs of trials that kept no policy.
    LastEvaluations,
}

/// A run that was named, whether or not it could play.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct NamedRun {
    /// As it was given.
    pub agent: String,
    pub run: PathBuf,
    #[serde(flatten)]
    pub hand_in: HandIn,
}

impl Comparison {
    /// Of one agent or more that did not play each other.
    pub(crate) fn of(samples: Vec<Sample>, env: &EnvInfo, deadline: &Deadline) -> Result<Self> {
        let players = if env.is_game { 2 } else { 1 };
        let mut evidence = Vec::new();
        for (a, b) in each_pair(samples.len()) {
            deadline.check()?;
            evidence.push(Evidence::between(&samples[a], &samples[b], players));
        }
        let mut comparison = Self::ranked(samples, &evidence, env);
        comparison.notes.extend(comparison.agents.iter().flat_map(|agent| agent.notes.clone()));
        Ok(comparison)
    }

    fn ranked(samples: Vec<Sample>, evidence: &[Evidence], env: &EnvInfo) -> Self {
        let (given, agents): (Vec<String>, Vec<Evaluation>) =
            samples.into_iter().map(|sample| (sample.given, sample.evaluation)).unzip();
        let pairs = judge(&agents, evidence, env.objective);
        let count = agents.len();
        let mut order: Vec<usize> = (0..count).collect();
        order.order_by(|&a, &b| by_merit(&agents[a], &agents[b], env));
        let beats = |a: usize, b: usize| {
            pairs[pair_index(count, a, b)].verdict
                == if a < b { Verdict::Better } else { Verdict::Worse }
        };
        let rank = |(&index, group): (&usize, usize)| Rank {
            agent: agents[index].agent.clone(),
            index,
            group,
        };
        Self {
            env: env.spec.clone(),
            ranking: order.iter().zip(tie_groups(&order, beats)).map(rank).collect(),
            corrected: count > 2 || is_over_seeds(&agents),
            basis: Basis::SameEpisodes,
            agents,
            pairs,
            failures: Vec::new(),
            notes: Vec::new(),
            runs: Vec::new(),
            objective: env.objective,
            given,
        }
    }

    pub(crate) fn pair(&self, a: usize, b: usize) -> &Pair {
        &self.pairs[pair_index(self.agents.len(), a, b)]
    }

    pub(crate) fn is_over_seeds(&self) -> bool {
        is_over_seeds(&self.agents)
    }

    pub(crate) fn is_round_robin(&self) -> bool {
        self.pairs.iter().any(|pair| pair.record.is_some())
    }
}

/// The better first. Among those that forfeited, the score counts only where a forfeit is a loss.
fn by_merit(a: &Evaluation, b: &Evaluation, env: &EnvInfo) -> Ordering {
    let fault = |agent: &Evaluation| {
        if env.is_game { agent.forfeits.min(1) } else { agent.forfeits }
    };
    fault(a).cmp(&fault(b)).then(env.objective.order(b.score(), a.score()))
}
