//! Several agents on the same episodes, with a verdict for each pair and a ranking.

mod round_robin;
mod seeds;
mod show;

use std::path::Path;

use ndarray::{Array1, Axis};
use serde::Serialize;

use super::Lab;
use super::catalog::problem::Objective;
use super::evaluate::{EvalOptions, Evaluation, Failure, Field, Outing, lengths, returns};
use super::record::Record;
use super::sweep::folder::is_sweep;
use crate::base::error::{Error, Result};
use crate::stats::interval::{Estimate, Verdict};
use crate::stats::ranking::{holm, tie_groups};
use crate::view::chart::{self, Picture};
pub use seeds::OverSeeds;

/// With more agents than this there are too many verdicts to read, and some would be luck.
const MAX_UNRANKED: usize = 5;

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
    /// The agents from best to worst.
    pub ranking: Vec<Rank>,
    /// Whether verdicts are corrected for the number of pairs, as they are for sweeps and for more
    /// than five agents.
    pub corrected: bool,
    /// Those that could not play, under [`EvalOptions::keep_going`].
    pub failures: Vec<Failure>,
    /// What to bear in mind.
    pub notes: Vec<String>,
    #[serde(skip)]
    objective: Objective,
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

/// Agent `a` against agent `b`: paired by episode, or for a sweep's settings over training seeds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The first agent's label.
    pub a: String,
    /// The second agent's label.
    pub b: String,
    /// The mean return of `a` less that of `b`.
    pub difference: f64,
    /// Its 95% interval; absent if there is no spread to estimate it from.
    pub ci95: Option<[f64; 2]>,
    /// The mean steps of `a` less those of `b`.
    pub steps_difference: f64,
    /// Its 95% interval, absent likewise.
    pub steps_ci95: Option<[f64; 2]>,
    /// The verdict on `a`.
    pub verdict: Verdict,
    /// Whether the verdict went by steps, as in a maze where success does not decide.
    pub by_steps: bool,
    /// How often luck alone would give so large a difference.
    pub p_value: f64,
    /// Over training seeds, the chance that a run of `a` does better than one of `b`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability_of_improvement: Option<f64>,
    /// In a round robin, the games of `a` against `b`.
    #[serde(flatten)]
    pub record: Option<Record>,
}

impl Lab {
    /// Plays agents on the same seeds, and draws their means into `chart` if given. A sweep enters
    /// each of its settings, which is then judged over its training seeds.
    pub fn compare(
        &self,
        agents: &[&str],
        options: &EvalOptions<'_>,
        chart: Option<&Path>,
    ) -> Result<Comparison> {
        let has_sweep = agents.iter().any(|agent| is_sweep(Path::new(agent)));
        if agents.len() < 2 && !has_sweep {
            return Err(Error::input("a comparison needs two agents or more")
                .fix("add one, such as `heuristic`"));
        }
        let picture = chart.map(Picture::at).transpose()?;
        let comparison = if has_sweep {
            self.compare_over_seeds(agents, options)?
        } else {
            self.compare_by_episode(agents, options)?
        };
        picture.map_or(Ok(()), |picture| chart::write(&comparison.chart(), &picture))?;
        Ok(comparison)
    }

    fn compare_by_episode(&self, agents: &[&str], options: &EvalOptions<'_>) -> Result<Comparison> {
        let mut field = self.field(agents, options)?;
        if field.environment.entry.is_game && options.vs.is_none() {
            return round_robin::play(field, options);
        }
        let (outings, Field { environment, failures, .. }) = (field.play_each(options)?, field);
        let objective = environment.problem.objective();
        let pair = |a: &Outing, b: &Outing| {
            // The two games of an opening are one sample.
            let estimate = |gaps: Array1<f64>| {
                let sample = gaps.axis_chunks_iter(Axis(0), environment.entry.players());
                Estimate::of_mean(
                    sample.filter_map(|gaps| gaps.mean()).collect::<Array1<_>>().view(),
                )
            };
            let differences = [returns, lengths].map(|of| estimate(of(&a.1) - of(&b.1)));
            Pair::new(&a.0, &b.0, differences, objective)
        };
        let pairs = each_pair(outings.len()).map(|(a, b)| pair(&outings[a], &outings[b])).collect();
        let agents: Vec<Evaluation> = outings.into_iter().map(|outing| outing.0).collect();
        let corrected = agents.len() > MAX_UNRANKED;
        let has_costs = agents
            .iter()
            .any(|agent| agent.record.is_none() && agent.returns.iter().any(|&total| total < 0.0));
        let spared = agents.iter().filter(|agent| has_costs && agent.forfeits > 0);
        let notes = spared
            .map(|agent| {
                format!(
                    "steps have a cost here, which {} saved by forfeiting: its return flatters it",
                    agent.agent
                )
            })
            .collect();
        Ok(Comparison {
            failures,
            notes,
            ..Comparison::ranked(environment.to_string(), agents, pairs, objective, corrected)
        })
    }
}

fn each_pair(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}

impl Pair {
    fn new(
        a: &Evaluation,
        b: &Evaluation,
        [score, steps]: [Estimate; 2],
        objective: Objective,
    ) -> Self {
        let by_steps = objective == Objective::FewestSteps && score.verdict() == Verdict::Undecided;
        Self {
            a: a.agent.clone(),
            b: b.agent.clone(),
            difference: score.mean,
            ci95: score.ci95,
            steps_difference: steps.mean,
            steps_ci95: steps.ci95,
            verdict: if by_steps { steps.verdict().reversed() } else { score.verdict() },
            by_steps,
            p_value: if by_steps { steps.p_value } else { score.p_value },
            probability_of_improvement: None,
            record: None,
        }
    }
}

impl Comparison {
    fn ranked(
        env: String,
        agents: Vec<Evaluation>,
        mut pairs: Vec<Pair>,
        objective: Objective,
        corrected: bool,
    ) -> Self {
        if corrected {
            let is_real = holm(&pairs.iter().map(|pair| pair.p_value).collect::<Vec<_>>());
            pairs
                .iter_mut()
                .zip(is_real)
                .filter(|(_, is_real)| !is_real)
                .for_each(|(pair, _)| pair.verdict = Verdict::Undecided);
        }
        let count = agents.len();
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| objective.order(agents[b].score(), agents[a].score()));
        let beats = |a: usize, b: usize| {
            pairs[pair_index(count, a, b)].verdict
                == if a < b { Verdict::Better } else { Verdict::Worse }
        };
        let rank = |(&index, group): (&usize, usize)| Rank {
            agent: agents[index].agent.clone(),
            index,
            group,
        };
        let ranking = order.iter().zip(tie_groups(&order, beats)).map(rank).collect();
        Self {
            env,
            agents,
            pairs,
            ranking,
            corrected,
            failures: Vec::new(),
            notes: Vec::new(),
            objective,
        }
    }

    fn pair(&self, a: usize, b: usize) -> &Pair {
        &self.pairs[pair_index(self.agents.len(), a, b)]
    }
}

/// Where two agents, in either order, are among [`each_pair`].
fn pair_index(count: usize, a: usize, b: usize) -> usize {
    let (a, b) = (a.min(b), a.max(b));
    a * (2 * count - a - 1) / 2 + b - a - 1
}
