//! Two agents: what their results show, and the verdict on them.

use serde::Serialize;

use super::sample::Sample;
use crate::eval::evaluation::{Evaluation, RETURN, STEPS};
use crate::eval::objective::Objective;
use crate::eval::record::Record;
use crate::stats::difference::{Difference, LEVEL, gap};
use crate::stats::interval::Verdict;
use crate::stats::moments::hull;
use crate::stats::ranking::holm;
use crate::stats::seeds::probability_of_improvement;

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
    /// Its 95% confidence interval, which reaches 0 unless the return decides; absent if there is no spread
    /// to estimate it from.
    pub ci95: Option<[f64; 2]>,
    /// The mean steps of `a` less those of `b`.
    pub steps_difference: f64,
    /// Its 95% confidence interval, absent likewise.
    pub steps_ci95: Option<[f64; 2]>,
    /// The verdict on `a`.
    pub verdict: Verdict,
    /// Whether the verdict went by steps, as in a maze where success does not decide.
    pub by_steps: bool,
    /// Whether the verdict went by forfeits, whatever the returns and their interval.
    pub by_forfeits: bool,
    /// How often luck alone would give so large a difference. It allows for a maze's two tests,
    /// but not for the other pairs.
    pub p_value: f64,
    /// Over training seeds, the chance that a run of `a` does better than one of `b`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability_of_improvement: Option<f64>,
    /// In a round robin, the games of `a` against `b`.
    #[serde(flatten)]
    pub record: Option<Record>,
}

pub(crate) fn each_pair(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}

/// Where two agents, in either order, are among [`each_pair`].
pub(super) fn pair_index(count: usize, a: usize, b: usize) -> usize {
    let first = a.min(b);
    first * (2 * count - first - 1) / 2 + a.max(b) - first - 1
}

/// What the results of two agents show, before the other pairs are allowed for.
pub(crate) struct Evidence {
    /// In the return and in the steps.
    differences: [Difference; 2],
    /// Where a forfeit has flattered a return, the difference in the share of forfeits.
    forfeits: Option<Difference>,
}

impl Evidence {
    /// `players` episodes make one sample, as the two games of an opening do.
    pub fn between(a: &Sample, b: &Sample, players: usize) -> Self {
        let gaps = |gap_in: &dyn Fn(usize) -> f64| by_sample(a.steps.len(), players, gap_in);
        let differences = [RETURN, STEPS].map(|measure| {
            let seen = hull(a.seen[measure], b.seen[measure]);
            let width = seen[1] - seen[0];
            match (a.evaluation.scores(measure), b.evaluation.scores(measure)) {
                (Some(ours), Some(theirs)) => Difference::independent(ours, theirs, width),
                (Some(ours), None) => Difference::against_fixed(ours, &b.moments[measure], seen),
                (None, Some(theirs)) => {
                    Difference::against_fixed(theirs, &a.moments[measure], seen).reversed()
                }
                (None, None) if measure == RETURN => {
                    let gap_in = |at| gap(a.evaluation.returns[at], b.evaluation.returns[at]);
                    Difference::paired(&gaps(&gap_in), width)
                }
                (None, None) => {
                    let gap_in = |at: usize| f64::from(a.steps[at]) - f64::from(b.steps[at]);
                    Difference::paired(&gaps(&gap_in), width)
                }
            }
        });
        // In a game a forfeit is a loss, which flatters nobody.
        let is_flattered = players == 1 && a.evaluation.forfeits + b.evaluation.forfeits > 0;
        let forfeits = (is_flattered && a.forfeited.len() == b.forfeited.len()).then(|| {
            let gap_in = |at: usize| f64::from(a.forfeited[at]) - f64::from(b.forfeited[at]);
            Difference::paired(&gaps(&gap_in), 1.0)
        });
        Self { differences, forfeits }
    }

    /// From the sum of the first agent's two results in each opening. What one gains the other
    /// loses, so that is also how much their mean returns differ there.
    pub fn of_match(openings: &[f64]) -> Self {
        Self { differences: [Difference::bounded(openings, 2.0), Difference::NONE], forfeits: None }
    }

    /// The p-values that could give a verdict, of which the first to do so decides.
    fn p_values(&self, objective: Objective) -> Vec<f64> {
        let [returns, steps] = self.differences;
        match self.forfeits {
            Some(forfeits) => vec![forfeits.p_value],
            None if objective == Objective::FewestSteps => vec![returns.p_value, steps.p_value],
            None => vec![returns.p_value],
        }
    }
}

/// The gaps of so many episodes in samples of `size`, with their mean kept if the last is short.
fn by_sample(episodes: usize, size: usize, gap_in: &dyn Fn(usize) -> f64) -> Vec<f64> {
    let mut samples = vec![0.0; episodes.div_ceil(size)];
    let weight = samples.len() as f64 / episodes as f64;
    for (index, sample) in samples.iter_mut().enumerate() {
        *sample =
            weight * (index * size..episodes.min((index + 1) * size)).map(gap_in).sum::<f64>();
    }
    samples
}

/// Whether any of them is a sweep's setting.
pub(super) fn is_over_seeds(agents: &[Evaluation]) -> bool {
    agents.iter().any(|agent| agent.seeds.is_some())
}

/// A verdict for [`each_pair`] of `agents`. All tests of all pairs are one family for Holm's method.
pub(super) fn judge(
    agents: &[Evaluation],
    evidence: &[Evidence],
    objective: Objective,
) -> Vec<Pair> {
    let all: Vec<f64> = evidence.iter().flat_map(|each| each.p_values(objective)).collect();
    let mut adjusted = holm(&all).into_iter();
    let is_over_seeds = is_over_seeds(agents);
    let mut pairs = Vec::with_capacity(evidence.len());
    for ((a, b), evidence) in each_pair(agents.len()).zip(evidence) {
        let own = holm(&evidence.p_values(objective));
        let is_real: Vec<bool> = adjusted.by_ref().take(own.len()).map(|p| p < LEVEL).collect();
        pairs.push(Pair::new([&agents[a], &agents[b]], evidence, &is_real, &own, is_over_seeds));
    }
    pairs
}

impl Pair {
    /// For each of the evidence's tests: whether it `is_real`, and its p-value for this pair's `own`.
    fn new(
        [a, b]: [&Evaluation; 2],
        evidence: &Evidence,
        is_real: &[bool],
        own: &[f64],
        is_over_seeds: bool,
    ) -> Self {
        let deciding = is_real.iter().position(|&is_real| is_real).unwrap_or(own.len() - 1);
        let mut differences = evidence.differences;
        for (difference, is_real) in differences.iter_mut().zip(is_real) {
            if !is_real && evidence.forfeits.is_none() {
                *difference = difference.undecided();
            }
        }
        // To finish is a rule of the contest, and takes no test.
        let is_ruled = (a.forfeits > 0) != (b.forfeits > 0);
        let by_forfeits = is_ruled || evidence.forfeits.is_some();
        let by_steps = deciding == STEPS && !by_forfeits;
        let is_ahead = if by_forfeits {
            a.forfeits < b.forfeits
        } else if by_steps {
            differences[STEPS].mean < 0.0
        } else {
            differences[RETURN].mean > 0.0
        };
        let verdict = match (is_ruled || is_real[deciding], is_ahead) {
            (false, _) => Verdict::Undecided,
            (true, true) => Verdict::Better,
            (true, false) => Verdict::Worse,
        };
        let chance = || match by_steps {
            _ if is_ruled => f64::from(is_ahead),
            true => probability_of_improvement(b.runs(STEPS), a.runs(STEPS)),
            false => probability_of_improvement(a.runs(RETURN), b.runs(RETURN)),
        };
        Self {
            a: a.agent.clone(),
            b: b.agent.clone(),
            difference: differences[RETURN].mean,
            ci95: differences[RETURN].ci95,
            steps_difference: differences[STEPS].mean,
            steps_ci95: differences[STEPS].ci95,
            verdict,
            by_steps,
            by_forfeits,
            p_value: own[deciding],
            probability_of_improvement: is_over_seeds.then(chance),
            record: None,
        }
    }
}
