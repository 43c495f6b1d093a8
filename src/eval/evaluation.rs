//! How one agent did, or why it could not play.

use ndarray::Array1;
use serde::Serialize;

use super::record::{Forfeit, Record};
use crate::base::error::{Error, ErrorKind, Result};

/// The two measures of an episode, in the order of [`Evaluation::score`].
pub(crate) const RETURN: usize = 0;
pub(crate) const STEPS: usize = 1;

/// How one agent did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The environment and its settings.
    pub env: String,
    /// The agent's label.
    pub agent: String,
    /// How many episodes it played; for a sweep's setting, all its runs together.
    pub episodes: u64,
    /// The seed that picked them.
    pub seed: u64,
    /// The mean undiscounted return.
    pub mean_return: f64,
    /// Its 95% confidence interval; absent if the episodes show no spread, or are too few to bound it.
    pub ci95: Option<[f64; 2]>,
    /// The mean length of an episode.
    pub mean_steps: f64,
    /// Its 95% confidence interval, absent likewise.
    pub steps_ci95: Option<[f64; 2]>,
    /// How many episodes hit the step limit.
    pub truncated: u64,
    /// The share of episodes that achieved each of the environment's metrics.
    #[serde(serialize_with = "as_map")]
    pub metrics: Vec<(String, f64)>,
    /// The time of one move on one thread; for one player, the environment's step included.
    pub seconds_per_move: f64,
    /// How many episodes an outside program gave up.
    pub forfeits: u64,
    /// Why, the commonest reason first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forfeit_reasons: Vec<Forfeit>,
    /// In a game, the wins, draws and losses.
    #[serde(flatten)]
    pub record: Option<Record>,
    /// For a sweep's setting, its runs. The means and intervals above are then over those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seeds: Option<OverSeeds>,
    /// What to bear in mind.
    pub notes: Vec<String>,
    /// The return of each episode, in order; none for a sweep's setting.
    #[serde(skip)]
    pub returns: Array1<f64>,
}

impl Evaluation {
    /// The mean return and the mean steps.
    pub(crate) fn score(&self) -> [f64; 2] {
        [self.mean_return, self.mean_steps]
    }

    /// The share of episodes that achieved a metric, such as `success` or `reach_2048`.
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.metrics.iter().find(|metric| metric.0 == name).map(|metric| metric.1)
    }

    /// For a sweep's setting, each run's mean return or mean steps.
    pub(crate) fn scores(&self, measure: usize) -> Option<&[f64]> {
        self.seeds.as_ref().map(|seeds| [&seeds.returns[..], &seeds.steps[..]][measure])
    }

    /// The same, where any other agent is one run.
    pub(crate) fn runs(&self, measure: usize) -> &[f64] {
        let own = [&self.mean_return, &self.mean_steps][measure];
        self.scores(measure).unwrap_or(std::slice::from_ref(own))
    }
}

/// How the runs of one setting did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OverSeeds {
    /// Each run's mean return.
    pub returns: Vec<f64>,
    /// Each run's mean steps.
    pub steps: Vec<f64>,
    /// The mean of the middle half of the returns.
    pub iqm: f64,
    /// Its 95% confidence interval; absent if there is no spread to estimate it from, or under five runs.
    pub iqm_ci95: Option<[f64; 2]>,
    /// The share of each run's episodes that hit the step limit.
    pub truncated: Vec<f64>,
}

/// An agent that could not play.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// As it was given.
    pub agent: String,
    /// Why.
    pub error: String,
}

impl Failure {
    /// The failure to report if the work is to go on, and otherwise the error itself.
    pub(crate) fn kept(agent: &str, error: Error, keep_going: bool) -> Result<Self> {
        if keep_going && error.kind() != ErrorKind::Interrupted {
            Ok(Self { agent: agent.to_owned(), error: error.in_one_line() })
        } else {
            Err(error)
        }
    }

    pub(crate) fn of_all(failures: &[Self]) -> Error {
        Error::input(format!("too few agents could play: {}", failures[0].error))
    }
}

pub(crate) fn as_map<S: serde::Serializer>(
    pairs: &[(String, f64)],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, share)| (name, share)))
}
