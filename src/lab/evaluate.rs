//! Judging one agent: whole episodes, no exploration, seeds that every agent shares.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use ndarray::Array1;
use serde::Serialize;

use super::Lab;
use super::agents::Entrant;
use super::compare::OverSeeds;
use super::environment::Environment;
use super::plan::MAX_EVAL_EPISODES;
use crate::agent::play::{Played, Player, Series};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::base::machine;
use crate::base::seed::Stream;
use crate::base::text::printable;
use crate::stats::interval::Estimate;
use crate::view::number;
use crate::view::table::Table;

const MAX_THREADS: usize = 1024;
/// With more agents than this, a run is read again at its turn, so that a class's networks need
/// not fit in memory together.
const MAX_HELD: usize = 3;

/// Called from any thread with an agent's label and the episodes that it has finished.
pub type EvalProgress<'a> = &'a (dyn Fn(&str, u64) + Sync);

/// How to evaluate or compare. Start from the default and set what differs.
#[derive(Clone)]
#[non_exhaustive]
pub struct EvalOptions<'a> {
    /// An environment spec, config or run. Without it, the agents' runs name the environment.
    pub env: Option<String>,
    /// Episodes for each agent; 1,000 by default.
    pub episodes: u64,
    /// Picks the episodes; 0 by default.
    pub seed: u64,
    /// All cores by default. The results are the same with any number.
    pub threads: Option<usize>,
    /// Whether, in a comparison, an agent that cannot play is reported instead of stopping all.
    pub keep_going: bool,
    /// Told of every finished episode.
    pub on_progress: Option<EvalProgress<'a>>,
}

impl Default for EvalOptions<'_> {
    fn default() -> Self {
        Self {
            env: None,
            episodes: 1000,
            seed: 0,
            threads: None,
            keep_going: false,
            on_progress: None,
        }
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
    /// How many episodes it played.
    pub episodes: u64,
    /// The seed that picked them.
    pub seed: u64,
    /// The mean undiscounted return.
    pub mean_return: f64,
    /// Its 95% interval; absent if the episodes show no spread to estimate it from.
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
    /// The time of one move on one thread, the environment's step included.
    pub seconds_per_move: f64,
    /// For a sweep's setting, its runs. The means and intervals above are then over those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seeds: Option<OverSeeds>,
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
        if keep_going {
            Ok(Self { agent: agent.to_owned(), error: error.in_one_line() })
        } else {
            Err(error)
        }
    }
}

fn as_map<S: serde::Serializer>(
    pairs: &[(String, f64)],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, share)| (name, share)))
}

impl Lab {
    /// Evaluates an agent: a run folder or a spec such as `expectimax:depth=2`.
    pub fn evaluate(&self, agent: &str, options: &EvalOptions<'_>) -> Result<Evaluation> {
        let (_, mut results, _) =
            self.play_all(&[agent], &EvalOptions { keep_going: false, ..options.clone() })?;
        Ok(results.remove(0).0)
    }

    /// Gives every agent the same episodes. All are read before any plays.
    pub(super) fn play_all(
        &self,
        agents: &[&str],
        options: &EvalOptions<'_>,
    ) -> Result<(Environment<'_>, Vec<Outing>, Vec<Failure>)> {
        let threads = check_threads(options.threads.unwrap_or_else(all_cores))?;
        check_count("episodes", options.episodes, MAX_EVAL_EPISODES)?;
        let mut failures = Vec::new();
        let mut fail = |agent: &str, error: Error| {
            Failure::kept(agent, error, options.keep_going).map(|kept| failures.push(kept))
        };
        let (mut entrants, mut runs) = (Vec::new(), Vec::new());
        for &agent in agents {
            match Entrant::parse(agent) {
                Ok(entrant) => {
                    runs.extend(entrant.policy().map(|policy| policy.folder.clone()));
                    entrants.push((
                        agent,
                        Some(entrant).filter(|entrant| {
                            agents.len() <= MAX_HELD || entrant.policy().is_none()
                        }),
                    ));
                }
                Err(error) => fail(agent, error)?,
            }
        }
        let runs: Vec<&Path> = runs.iter().map(PathBuf::as_path).collect();
        let environment =
            self.environment_for(&runs, options.env.as_deref(), options.keep_going)?;
        let seat = |entrant: Entrant| Ok((entrant.player(&environment)?, entrant.label));
        let mut seated = Vec::new();
        for (agent, entrant) in entrants {
            match entrant.map(seat).transpose() {
                Ok(player) => seated.push((agent, player)),
                Err(error) => fail(agent, error)?,
            }
        }
        let play = |(player, label): (Box<dyn Player>, String)| {
            let finished = AtomicU64::new(0);
            let on_episode = || {
                if let Some(report) = options.on_progress {
                    report(&label, finished.fetch_add(1, Ordering::Relaxed) + 1);
                }
            };
            let played = player.play(Series {
                stream: Stream::EvaluationEpisode,
                seed: options.seed,
                first: 0,
                episodes: options.episodes,
                threads,
                deadline: Deadline::NONE,
                on_episode: &on_episode,
            })?;
            Ok((Evaluation::of(&played, &environment, &label, options.seed), played))
        };
        let mut outings = Vec::new();
        for (agent, player) in seated {
            match player.map_or_else(|| Entrant::parse(agent).and_then(seat), Ok).and_then(play) {
                Ok(outing) => outings.push(outing),
                Err(error) => fail(agent, error)?,
            }
        }
        if outings.is_empty() {
            return Err(Error::input(format!("no agent could play: {}", failures[0].error)));
        }
        Ok((environment, outings, failures))
    }
}

/// An agent's evaluation, and the episodes behind it.
pub(super) type Outing = (Evaluation, Vec<Played>);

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

pub(super) fn returns(played: &[Played]) -> Array1<f64> {
    played.iter().map(|episode| episode.total_reward).collect()
}

pub(super) fn lengths(played: &[Played]) -> Array1<f64> {
    played.iter().map(|episode| episode.steps as f64).collect()
}

impl Evaluation {
    pub(super) fn of(
        played: &[Played],
        environment: &Environment<'_>,
        agent: &str,
        seed: u64,
    ) -> Self {
        let names = environment.problem.metric_names();
        let hits = |metric: usize| played.iter().filter(|episode| episode.has(metric)).count();
        // Where the return only counts successes, an interval for shares holds even at 100%.
        let is_return = |&metric: &usize| {
            played.iter().all(|episode| episode.total_reward == f64::from(episode.has(metric)))
        };
        let score = match names
            .iter()
            .position(|name| name == "success" && !played.is_empty())
            .filter(is_return)
        {
            Some(success) => Estimate::of_share(hits(success), played.len()),
            None => Estimate::of_mean(returns(played).view()),
        };
        let steps = Estimate::of_mean(lengths(played).view());
        let seconds: f64 = played.iter().map(|episode| f64::from(episode.seconds)).sum();
        Self {
            env: environment.to_string(),
            agent: agent.to_owned(),
            episodes: played.len() as u64,
            seed,
            mean_return: score.mean,
            ci95: score.ci95,
            mean_steps: steps.mean,
            steps_ci95: steps.ci95,
            truncated: played.iter().filter(|episode| episode.truncated).count() as u64,
            metrics: names
                .into_iter()
                .enumerate()
                .map(|(metric, name)| (name, hits(metric) as f64 / played.len() as f64))
                .collect(),
            seconds_per_move: seconds / (steps.mean * played.len() as f64),
            seeds: None,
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

/// A row for each of one or more agents.
pub(super) fn results_table(agents: &[Evaluation]) -> Table {
    // Of the metrics that nobody achieved, the first says it all.
    let is_achieved = |metric: usize| agents.iter().any(|agent| agent.metrics[metric].1 > 0.0);
    let shown: Vec<usize> =
        (0..agents[0].metrics.len()).filter(|&metric| metric == 0 || is_achieved(metric)).collect();
    let mut table = Table::new(1);
    let metric_names = shown.iter().map(|&metric| agents[0].metrics[metric].0.as_str());
    table.push(
        ["agent", "mean return", "95% interval", "mean steps"]
            .into_iter()
            .chain(metric_names)
            .chain(["timed out", "per move"]),
    );
    for agent in agents {
        let (mean, interval) = number::with_interval(agent.mean_return, agent.ci95);
        let shares = shown.iter().map(|&metric| number::percent(agent.metrics[metric].1));
        let ending = [number::count(agent.truncated), number::duration(agent.seconds_per_move)];
        table.push(
            [agent.agent.clone(), mean, interval, number::short(agent.mean_steps)]
                .into_iter()
                .chain(shares)
                .chain(ending),
        );
    }
    table
}

/// Writes the heading, the table and its notes for agents that played the same episodes.
pub(super) fn write_results(f: &mut fmt::Formatter<'_>, agents: &[Evaluation]) -> fmt::Result {
    const TERMINAL_WIDTH: usize = 80;
    let Some(first) = agents.first() else { return Ok(()) };
    writeln!(
        f,
        "{}: {} from seed {}\n",
        printable(&first.env),
        number::counted(first.episodes, "episode"),
        first.seed
    )?;
    let table = results_table(agents);
    let turned = table.transposed();
    let is_better_turned =
        agents.len() == 1 || table.width() > TERMINAL_WIDTH && turned.width() < table.width();
    write!(f, "{}", if is_better_turned { turned } else { table })?;
    if agents.iter().any(|agent| agent.ci95.is_none()) {
        writeln!(
            f,
            "\nn/a: every episode returned the same, so there is no spread to estimate from."
        )?;
    }
    Ok(())
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_results(f, std::slice::from_ref(self))
    }
}
