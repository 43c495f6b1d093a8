//! Several agents on the same episodes, with a verdict for each pair and a ranking.

mod pair;
mod round_robin;
mod runs;
mod seeds;
mod show;
#[cfg(test)]
mod simulations;
mod tables;

use std::cmp::Ordering;
use std::path::Path;

use serde::Serialize;

use super::Lab;
use super::environment::Environment;
pub use super::evaluate::OverSeeds;
use super::evaluate::{EvalOptions, Evaluation, Failure};
use super::field::{Outing, check_memory};
use crate::base::error::{Error, Result};
use crate::eval::objective::Objective;
use crate::report::chart;
use crate::report::chart::Picture;
use crate::stats::interval::Verdict;
use crate::stats::ranking::tie_groups;
use crate::store::sweep::is_sweep;
pub use pair::Pair;
use pair::{Evidence, each_pair, judge, pair_index};
use runs::Runs;

/// With more agents than this there are too many verdicts to read.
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
    /// The agents from best to worst. Those that forfeited come after all that did not.
    pub ranking: Vec<Rank>,
    /// Whether verdicts are corrected for the number of pairs, as they are for sweeps and for more
    /// than two agents.
    pub corrected: bool,
    /// Those that could not play, under [`EvalOptions::keep_going`].
    pub failures: Vec<Failure>,
    /// What to bear in mind.
    pub notes: Vec<String>,
    runs: Runs,
    #[serde(skip)]
    objective: Objective,
    /// Which episodes were played.
    #[serde(skip)]
    heading: String,
    /// Each of the agents as it was given.
    #[serde(skip)]
    given: Vec<String>,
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
        let mut comparison = if has_sweep {
            self.compare_over_seeds(agents, options)?
        } else {
            self.compare_by_episode(agents, options)?
        };
        if comparison.agents.iter().any(|agent| agent.forfeits > 0) {
            let rule = "an agent that forfeited ranks below all that did not, whatever its score";
            comparison.notes.push(rule.to_owned());
        }
        if let Some(picture) = picture {
            chart::write(&comparison.chart(), &picture)?;
        }
        Ok(comparison)
    }

    fn compare_by_episode(&self, agents: &[&str], options: &EvalOptions<'_>) -> Result<Comparison> {
        let mut field = self.field(agents, options)?;
        check_room_for_pairs(field.seated.len())?;
        let mut comparison = if field.environment.entry.is_game && options.vs.is_none() {
            round_robin::play(&mut field, options)?
        } else {
            let outings = field.play_each(options, true)?;
            if outings.is_empty() {
                return Err(Failure::of_all(&field.failures));
            }
            Comparison::of(outings, &field.environment)?
        };
        comparison.runs = self.runs_of(&field, options)?;
        comparison.failures = field.failures;
        Ok(comparison)
    }
}

fn check_room_for_pairs(agents: usize) -> Result<()> {
    const LABELS: usize = 100;
    let pairs = (agents * agents.saturating_sub(1) / 2) as u64;
    let bytes = pairs * (size_of::<Evidence>() + size_of::<Pair>() + LABELS) as u64;
    check_memory(bytes, "a verdict for each pair", "compare fewer agents or settings at once")
}

impl Comparison {
    /// Of one agent or more that did not play each other.
    fn of(outings: Vec<Outing>, environment: &Environment<'_>) -> Result<Self> {
        let mut evidence = Vec::new();
        for (a, b) in each_pair(outings.len()) {
            environment.deadline().check()?;
            evidence.push(Evidence::between(&outings[a], &outings[b], environment.entry.players()));
        }
        let mut comparison = Self::ranked(outings, &evidence, environment);
        comparison.notes.extend(comparison.agents.iter().flat_map(|agent| agent.notes.clone()));
        Ok(comparison)
    }

    fn ranked(outings: Vec<Outing>, evidence: &[Evidence], environment: &Environment<'_>) -> Self {
        let (given, agents): (Vec<String>, Vec<Evaluation>) =
            outings.into_iter().map(|outing| (outing.given, outing.evaluation)).unzip();
        let objective = environment.problem.objective();
        let pairs = judge(&agents, evidence, objective);
        let count = agents.len();
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| by_merit(&agents[a], &agents[b], environment));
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
            env: environment.to_string(),
            ranking: order.iter().zip(tie_groups(&order, beats)).map(rank).collect(),
            corrected: count > 2 || agents.iter().any(|agent| agent.seeds.is_some()),
            heading: agents[0].heading(),
            agents,
            pairs,
            failures: Vec::new(),
            notes: environment.notes.clone(),
            runs: Runs::default(),
            objective,
            given,
        }
    }

    fn pair(&self, a: usize, b: usize) -> &Pair {
        &self.pairs[pair_index(self.agents.len(), a, b)]
    }

    fn is_over_seeds(&self) -> bool {
        self.agents.iter().any(|agent| agent.seeds.is_some())
    }

    /// Whether it shows tie groups, in place of a verdict for each pair.
    fn is_ranking(&self) -> bool {
        self.agents.len() > MAX_UNRANKED || self.is_over_seeds()
    }
}

/// The better first. Among those that forfeited, the score counts only where a forfeit is a loss.
fn by_merit(a: &Evaluation, b: &Evaluation, environment: &Environment<'_>) -> Ordering {
    let fault = |agent: &Evaluation| {
        if environment.entry.is_game { agent.forfeits.min(1) } else { agent.forfeits }
    };
    fault(a).cmp(&fault(b)).then(environment.problem.objective().order(b.score(), a.score()))
}
