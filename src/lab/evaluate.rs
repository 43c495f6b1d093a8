//! Evaluating agents: whole episodes, no exploration, seeds that every agent shares.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::Lab;
use super::agents::AgentKind;
use super::environment::Environment;
use super::plan::MAX_EVAL_EPISODES;
use super::seating::Seated;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::seed::Stream;
use crate::base::{machine, number};
use crate::eval::compare::pair::{Evidence, Pair};
use crate::eval::compare::sample::{Detail, Sample};
use crate::eval::evaluation::{Evaluation, Failure};
use crate::eval::play::{Played, Series};
use crate::policy::agent::Strategy;
use std::sync::Arc;

const MAX_THREADS: usize = 1024;
/// With more agents than this, a run is read again at its turn, so that a class's networks need
/// not fit in memory together.
const MAX_HELD: usize = 3;
/// The episodes that are in memory at once. It is even, so that no opening's games are parted.
const CHUNK: u64 = 1 << 17;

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

impl Lab {
    /// Evaluates an agent: a run folder or a spec such as `expectimax:depth=2`.
    pub fn evaluate(&self, agent: &str, options: &EvalOptions<'_>) -> Result<Evaluation> {
        Ok(self.sample(agent, options)?.evaluation)
    }

    pub(super) fn sample(&self, agent: &str, options: &EvalOptions<'_>) -> Result<Sample> {
        let options = EvalOptions { keep_going: false, ..options.clone() };
        let mut participants = self.participants(&[agent], &options)?;
        let mut sample = participants.play_each(&options, false)?.remove(0);
        sample.evaluation.notes.splice(0..0, participants.environment.notes);
        Ok(sample)
    }

    /// Reads all agents before any plays.
    pub(super) fn participants<'a>(
        &'a self,
        agents: &[&'a str],
        options: &EvalOptions<'_>,
    ) -> Result<Participants<'a>> {
        let threads = options.checked_threads()?;
        let mut failures = Vec::new();
        let mut entrants = Vec::new();
        let mut runs = Vec::new();
        let mut folders = Vec::new();
        for &agent in agents {
            match self.entrant(agent) {
                Ok(entrant) => {
                    if let AgentKind::Learned(policy) = &entrant.kind {
                        folders.push((agent, policy.folder.clone()));
                    }
                    runs.extend(entrant.kind.policy().map(|policy| policy.folder.clone()));
                    let is_held = agents.len() <= MAX_HELD || entrant.kind.policy().is_none();
                    entrants.push((agent, is_held.then_some(entrant)));
                }
                Err(error) => {
                    failures.push(Failure::kept(agent, error, options.keep_going)?);
                    if Path::new(agent).is_dir() {
                        folders.push((agent, agent.into()));
                    }
                }
            }
        }
        if let Some(opponent) =
            options.vs.as_deref().filter(|_| runs.is_empty() && options.env.is_none())
        {
            runs.extend(self.entrant(opponent)?.kind.policy().map(|policy| policy.folder.clone()));
        }
        let runs: Vec<&Path> = runs.iter().map(PathBuf::as_path).collect();
        let environment =
            self.environment_for(&runs, options.env.as_deref(), options.keep_going)?;
        let mut seated = Vec::new();
        for (agent, entrant) in entrants {
            match entrant
                .map(|entrant| Ok((environment.strategy(&entrant.kind)?, entrant.label)))
                .transpose()
            {
                Ok(held) => seated.push((agent, held)),
                Err(error) => failures.push(Failure::kept(agent, error, options.keep_going)?),
            }
        }
        Ok(Participants { environment, threads, seated, folders, failures })
    }
}

/// Some agents in the environment that they share.
pub(super) struct Participants<'a> {
    pub environment: Environment<'a>,
    threads: usize,
    /// Each as it was given, and if it is held in memory, itself and its label.
    pub seated: Vec<(&'a str, Option<Seated>)>,
    /// Those that are runs, as they were given, and their folders.
    pub folders: Vec<(&'a str, PathBuf)>,
    pub failures: Vec<Failure>,
}

impl Participants<'_> {
    /// Gives every agent the same episodes. To be `paired`, their samples keep each of those.
    pub fn play_each(&mut self, options: &EvalOptions<'_>, paired: bool) -> Result<Vec<Sample>> {
        let agents = self.seated.len() as u64;
        // Two more arrays of numbers serve the test of a pair.
        let bytes =
            if paired { 13 * agents + 16 } else { 8 * agents * u64::from(options.keeps_returns) };
        check_memory(bytes * options.episodes, "a result for each episode", FEWER_EPISODES)?;
        let opponent = self.environment.match_opponent(options.vs.as_deref())?;
        let detail = match (paired, options.keeps_returns) {
            (true, _) => Detail::Paired,
            (false, true) => Detail::Returns,
            (false, false) => Detail::Totals,
        };
        let seated = std::mem::take(&mut self.seated);
        let play = |(contestant, label): Seated| {
            let against = opponent.as_ref().map(|opponent| &opponent.0);
            let mut sample = Sample::collect(
                self.environment.info(),
                &label,
                options.seed,
                options.episodes,
                detail,
                |take| self.play_in_chunks(&contestant, against, &label, options, take),
            )?;
            if let (Some(record), Some(opponent)) = (&mut sample.evaluation.record, &opponent) {
                record.vs = Some(opponent.1.clone());
            }
            Ok(sample)
        };
        let mut samples = Vec::new();
        let mut failures = Vec::new();
        for (agent, held) in seated {
            match held.map_or_else(|| self.environment.enter(agent), Ok).and_then(play) {
                Ok(sample) => samples.push(Sample { given: agent.to_owned(), ..sample }),
                Err(error) => failures.push(Failure::kept(agent, error, options.keep_going)?),
            }
        }
        self.failures.extend(failures);
        Ok(samples)
    }

    /// Hands the episodes to `take` in their order, some at a time.
    pub fn play_in_chunks(
        &self,
        agent: &Arc<dyn Strategy>,
        opponent: Option<&Arc<dyn Strategy>>,
        label: &str,
        options: &EvalOptions<'_>,
        mut take: impl FnMut(&[Played]),
    ) -> Result<()> {
        let finished = AtomicU64::new(0);
        let on_episode = || {
            if let Some(report) = options.on_progress {
                report(label, finished.fetch_add(1, Ordering::Relaxed) + 1);
            }
        };
        let player = self.environment.player(agent, opponent);
        for first in (0..options.episodes).step_by(CHUNK as usize) {
            take(&player.play(Series {
                stream: Stream::EvaluationEpisode,
                seed: options.seed,
                first,
                episodes: CHUNK.min(options.episodes - first),
                threads: self.threads,
                deadline: self.environment.deadline(),
                on_episode: &on_episode,
            })?);
        }
        Ok(())
    }
}

pub(super) const FEWER_EPISODES: &str = "play fewer episodes; `icelab eval` alone takes any number";

/// Refuses at once what would run out of memory later.
pub(super) fn check_memory(bytes: u64, what: &str, fix: &str) -> Result<()> {
    let needed = bytes >> 20;
    if needed == 0 || needed <= machine::memory_share_mb() {
        return Ok(());
    }
    let [needed, share] = [needed, machine::memory_share_mb()].map(number::count);
    let cause = format!("{what} would take {needed} MB of memory, and there are {share} to spare");
    Err(Error::new(ErrorKind::TooLarge, cause).fix(fix))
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

pub(super) fn check_room_for_pairs(agents: usize) -> Result<()> {
    const LABELS: usize = 100;
    let pairs = (agents * agents.saturating_sub(1) / 2) as u64;
    let bytes = pairs * (size_of::<Evidence>() + size_of::<Pair>() + LABELS) as u64;
    check_memory(bytes, "a verdict for each pair", "compare fewer agents or settings at once")
}
