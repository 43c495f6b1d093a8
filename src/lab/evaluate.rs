//! Judging one agent: whole episodes, no exploration, seeds that every agent shares.

use ndarray::Array1;
use serde::Serialize;

use super::environment::Environment;
use super::plan::MAX_EVAL_EPISODES;
use super::record::{Forfeit, RESULT_BOUNDS, Record};
use super::summary::Summary;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::machine;
use crate::eval::play::Played;
use crate::base::number;
use crate::stats::interval::{bounded_interval, mean_interval, share_interval};

const MAX_THREADS: usize = 1024;

/// Called from any thread with an agent's label and the episodes that it has finished.
pub type EvalProgress<'a> = &'a (dyn Fn(&str, u64) + Sync);

/// How to evaluate or compare. Start from the default and set what differs.
#[derive(Clone)]
#[non_exhaustive]
pub struct EvalOptions<'a> {
    /// An environment spec, config or run. Without it, the agents' runs name the environment.
    pub env: Option<String>,
    /// In a game, the agent to play against: `heuristic` by default. A comparison without it is a
    /// round robin.
    pub vs: Option<String>,
    /// Episodes for each agent, or in a round robin games for each pair; 1,000 by default.
    pub episodes: u64,
    /// Picks the episodes; 0 by default.
    pub seed: u64,
    /// All cores by default. The results are the same with any number.
    pub threads: Option<usize>,
    /// Whether, in a comparison, an agent that cannot play is reported instead of stopping all.
    pub keep_going: bool,
    /// Told of every finished episode.
    pub on_progress: Option<EvalProgress<'a>>,
    /// Whether [`Evaluation::returns`] is wanted. Without it, memory does not grow with episodes.
    pub(crate) keeps_returns: bool,
    /// Whether a comparison finds each run's exact value, which may take seconds.
    pub(crate) finds_exact_values: bool,
}

impl Default for EvalOptions<'_> {
    fn default() -> Self {
        Self {
            env: None,
            vs: None,
            episodes: 1000,
            seed: 0,
            threads: None,
            keep_going: false,
            on_progress: None,
            keeps_returns: true,
            finds_exact_values: true,
        }
    }
}

impl EvalOptions<'_> {
    /// The threads to play on, if all counts are within their limits.
    pub(super) fn checked_threads(&self) -> Result<usize> {
        check_count("episodes", self.episodes, MAX_EVAL_EPISODES)?;
        check_threads(self.threads.unwrap_or_else(all_cores))
    }
}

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
    /// Its 95% interval; absent if the episodes show no spread, or are too few to bound it.
    pub ci95: Option<[f64; 2]>,
    /// The mean length of an episode.
    pub mean_steps: f64,
    /// Its 95% interval, absent likewise.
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
    /// Its 95% interval; absent if there is no spread to estimate it from, or under five runs.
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
    pub(super) fn kept(agent: &str, error: Error, keep_going: bool) -> Result<Self> {
        if keep_going && error.kind() != ErrorKind::Interrupted {
            Ok(Self { agent: agent.to_owned(), error: error.in_one_line() })
        } else {
            Err(error)
        }
    }

    pub(super) fn of_all(failures: &[Self]) -> Error {
        Error::input(format!("too few agents could play: {}", failures[0].error))
    }
}

pub(super) fn as_map<S: serde::Serializer>(
    pairs: &[(String, f64)],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, share)| (name, share)))
}

pub(super) fn all_cores() -> usize {
    machine::cores().min(MAX_THREADS)
}

pub(super) fn check_threads(threads: usize) -> Result<usize> {
    check_count("threads", threads as u64, MAX_THREADS as u64).map(|()| threads)
}

fn check_count(what: &str, count: u64, most: u64) -> Result<()> {
    if (1..=most).contains(&count) {
        return Ok(());
    }
    Err(Error::input(format!("cannot run with {count} {what}"))
        .fix(format!("ask for 1 to {}", number::count(most))))
}

impl Evaluation {
    pub(super) fn of(
        played: &[Played],
        environment: &Environment<'_>,
        agent: &str,
        seed: u64,
    ) -> Self {
        let mut summary = Summary::new(environment);
        for episode in played {
            summary.add(episode);
        }
        let returns = played.iter().map(|episode| episode.total_reward).collect();
        Self { returns, ..Self::summing(&summary, environment, agent, seed) }
    }

    /// All but the `returns` of single episodes.
    pub(super) fn summing(
        summary: &Summary,
        environment: &Environment<'_>,
        agent: &str,
        seed: u64,
    ) -> Self {
        let episodes = summary.episodes;
        let returns = summary.returns.moments();
        let steps = summary.steps.moments();
        let games = summary.games.as_ref().filter(|_| episodes > 0);
        let ci95 = match summary.successes() {
            Some(successes) => Some(share_interval(successes, episodes)),
            None if games.is_some() => Some(bounded_interval(&returns, RESULT_BOUNDS)),
            None => mean_interval(&returns, returns.range),
        };
        let shares = summary.hits.iter().map(|&hits| hits as f64 / episodes as f64);
        let forfeits_by = |is_rival: bool| -> u64 {
            let theirs = summary.forfeits.iter().filter(|forfeit| forfeit.by_rival == is_rival);
            theirs.map(|forfeit| forfeit.count).sum()
        };
        let forfeits = forfeits_by(false);
        let mut notes = Vec::new();
        if forfeits > 0 && games.is_none() && returns.range[0] <= 0.0 {
            notes.push(format!(
                "{agent} keeps its score so far when it forfeits: if steps have a cost, its return flatters it"
            ));
        }
        if forfeits_by(true) > 0 {
            let wins = number::counted(forfeits_by(true), "win");
            notes.push(format!("{agent} owes {wins} to a rival that forfeited"));
        }
        Self {
            env: environment.to_string(),
            agent: agent.to_owned(),
            episodes,
            seed,
            mean_return: returns.mean,
            ci95,
            mean_steps: steps.mean,
            steps_ci95: mean_interval(&steps, steps.range),
            truncated: summary.truncated,
            metrics: environment.problem.metric_names().into_iter().zip(shares).collect(),
            seconds_per_move: summary.seconds / summary.moves.max(1.0),
            forfeits,
            forfeit_reasons: summary.forfeits.clone(),
            record: games.zip(ci95).map(|(games, ci95)| games.record(ci95)),
            seeds: None,
            notes,
            returns: Array1::default(0),
        }
    }

    /// The mean return and the mean steps.
    pub(super) fn score(&self) -> [f64; 2] {
        [self.mean_return, self.mean_steps]
    }

    /// The share of episodes that achieved a metric, such as `success` or `reach_2048`.
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.metrics.iter().find(|metric| metric.0 == name).map(|metric| metric.1)
    }
}
