//! Judging one agent: whole episodes, no exploration, seeds that every agent shares.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use ndarray::Array1;
use serde::Serialize;

use super::Lab;
use super::compare::OverSeeds;
use super::environment::Environment;
use super::plan::MAX_EVAL_EPISODES;
use super::record::{self, Forfeit, Record};
use crate::agent::erased::Contestant;
use crate::agent::play::{Played, Series};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::machine;
use crate::base::seed::Stream;
use crate::stats::interval::Estimate;
use crate::view::number;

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
    /// The return of each episode, in order; none for a sweep's setting.
    #[serde(skip)]
    pub returns: Array1<f64>,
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

impl Lab {
    /// Evaluates an agent: a run folder or a spec such as `expectimax:depth=2`.
    pub fn evaluate(&self, agent: &str, options: &EvalOptions<'_>) -> Result<Evaluation> {
        let options = EvalOptions { keep_going: false, ..options.clone() };
        let mut field = self.field(&[agent], &options)?;
        Ok(field.play_each(&options)?.remove(0).0)
    }

    /// Reads all agents before any plays.
    pub(super) fn field<'a>(
        &'a self,
        agents: &[&'a str],
        options: &EvalOptions<'_>,
    ) -> Result<Field<'a>> {
        let threads = check_threads(options.threads.unwrap_or_else(all_cores))?;
        check_count("episodes", options.episodes, MAX_EVAL_EPISODES)?;
        let (mut failures, mut entrants, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        for &agent in agents {
            match self.entrant(agent) {
                Ok(entrant) => {
                    runs.extend(entrant.kind.policy().map(|policy| policy.folder.clone()));
                    let is_held = agents.len() <= MAX_HELD || entrant.kind.policy().is_none();
                    entrants.push((agent, is_held.then_some(entrant)));
                }
                Err(error) => failures.push(Failure::kept(agent, error, options.keep_going)?),
            }
        }
        if let Some(rival) =
            options.vs.as_deref().filter(|_| runs.is_empty() && options.env.is_none())
        {
            runs.extend(self.entrant(rival)?.kind.policy().map(|policy| policy.folder.clone()));
        }
        let runs: Vec<&Path> = runs.iter().map(PathBuf::as_path).collect();
        let environment =
            self.environment_for(&runs, options.env.as_deref(), options.keep_going)?;
        let mut seated = Vec::new();
        for (agent, entrant) in entrants {
            match entrant
                .map(|entrant| Ok((environment.contestant(&entrant.kind)?, entrant.label)))
                .transpose()
            {
                Ok(held) => seated.push((agent, held)),
                Err(error) => failures.push(Failure::kept(agent, error, options.keep_going)?),
            }
        }
        Ok(Field { environment, threads, seated, failures })
    }
}

/// Some agents in the environment that they share.
pub(super) struct Field<'a> {
    pub environment: Environment<'a>,
    threads: usize,
    /// Each as it was given, and if it is held in memory, itself and its label.
    pub seated: Vec<(&'a str, Option<(Contestant, String)>)>,
    pub failures: Vec<Failure>,
}

impl Field<'_> {
    /// Gives every agent the same episodes.
    pub fn play_each(&mut self, options: &EvalOptions<'_>) -> Result<Vec<Outing>> {
        let (rival, mut outings) = (self.environment.rival(options.vs.as_deref())?, Vec::new());
        for (agent, held) in std::mem::take(&mut self.seated) {
            let outing = held.map_or_else(|| self.environment.enter(agent), Ok).and_then(
                |(contestant, label)| {
                    let played = self.play(
                        &contestant,
                        rival.as_ref().map(|rival| &rival.0),
                        &label,
                        options,
                    )?;
                    let mut evaluation =
                        Evaluation::of(&played, &self.environment, &label, options.seed);
                    evaluation
                        .record
                        .iter_mut()
                        .zip(&rival)
                        .for_each(|(record, rival)| record.vs = Some(rival.1.clone()));
                    Ok((evaluation, played))
                },
            );
            match outing {
                Ok(outing) => outings.push(outing),
                Err(error) => self.failures.push(Failure::kept(agent, error, options.keep_going)?),
            }
        }
        if outings.is_empty() { Err(Failure::of_all(&self.failures)) } else { Ok(outings) }
    }

    pub fn play(
        &self,
        agent: &Contestant,
        rival: Option<&Contestant>,
        label: &str,
        options: &EvalOptions<'_>,
    ) -> Result<Vec<Played>> {
        let finished = AtomicU64::new(0);
        let on_episode = || {
            if let Some(report) = options.on_progress {
                report(label, finished.fetch_add(1, Ordering::Relaxed) + 1);
            }
        };
        self.environment.player(agent, rival).play(Series {
            stream: Stream::EvaluationEpisode,
            seed: options.seed,
            first: 0,
            episodes: options.episodes,
            threads: self.threads,
            deadline: self.environment.deadline(),
            on_episode: &on_episode,
        })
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
            played.iter().all(|episode| {
                episode.forfeit.is_none() && episode.total_reward == f64::from(episode.has(metric))
            })
        };
        let score = match names
            .iter()
            .position(|name| name == "success" && !played.is_empty())
            .filter(is_return)
        {
            Some(success) => Estimate::of_share(hits(success), played.len()),
            None if environment.entry.is_game && !played.is_empty() => record::estimate(played),
            None => Estimate::of_mean(returns(played).view()),
        };
        let steps = Estimate::of_mean(lengths(played).view());
        let seconds: f64 = played.iter().map(|episode| f64::from(episode.thinking[0].0)).sum();
        let moves: f64 = played.iter().map(|episode| f64::from(episode.thinking[0].1)).sum();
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
            seconds_per_move: seconds / moves.max(1.0),
            forfeits: played
                .iter()
                .filter(|episode| episode.forfeit.as_ref().is_some_and(|forfeit| !forfeit.0))
                .count() as u64,
            forfeit_reasons: Forfeit::all_in(played),
            record: (environment.entry.is_game && !played.is_empty())
                .then(|| Record::of(played, &score)),
            seeds: None,
            returns: returns(played),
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
