//! Playing evaluations: some agents, each on the same episodes.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::Lab;
use super::agents::AgentKind;
use super::environment::Environment;
use super::evaluate::{EvalOptions, Evaluation, Failure};
use super::record::RESULT_BOUNDS;
use super::summary::Summary;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::machine;
use crate::base::seed::Stream;
use crate::eval::erased::Contestant;
use crate::eval::play::{Played, Series};
use crate::base::number;
use crate::stats::moments::Moments;

/// With more agents than this, a run is read again at its turn, so that a class's networks need
/// not fit in memory together.
const MAX_HELD: usize = 3;
/// The episodes that are in memory at once. It is even, so that no opening's games are parted.
const CHUNK: u64 = 1 << 17;

impl Lab {
    /// Evaluates an agent: a run folder or a spec such as `expectimax:depth=2`.
    pub fn evaluate(&self, agent: &str, options: &EvalOptions<'_>) -> Result<Evaluation> {
        Ok(self.outing(agent, options)?.evaluation)
    }

    pub(super) fn outing(&self, agent: &str, options: &EvalOptions<'_>) -> Result<Outing> {
        let options = EvalOptions { keep_going: false, ..options.clone() };
        let mut field = self.field(&[agent], &options)?;
        let mut outing = field.play_each(&options, false)?.remove(0);
        outing.evaluation.notes.splice(0..0, field.environment.notes);
        Ok(outing)
    }

    /// Reads all agents before any plays.
    pub(super) fn field<'a>(
        &'a self,
        agents: &[&'a str],
        options: &EvalOptions<'_>,
    ) -> Result<Field<'a>> {
        let threads = options.checked_threads()?;
        let (mut failures, mut entrants, mut runs) = (Vec::new(), Vec::new(), Vec::new());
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
        Ok(Field { environment, threads, seated, folders, failures })
    }
}

/// Some agents in the environment that they share.
pub(super) struct Field<'a> {
    pub environment: Environment<'a>,
    threads: usize,
    /// Each as it was given, and if it is held in memory, itself and its label.
    pub seated: Vec<(&'a str, Option<(Contestant, String)>)>,
    /// Those that are runs, as they were given, and their folders.
    pub folders: Vec<(&'a str, PathBuf)>,
    pub failures: Vec<Failure>,
}

impl Field<'_> {
    /// Gives every agent the same episodes. To be `paired`, their outings keep each of those.
    pub fn play_each(&mut self, options: &EvalOptions<'_>, paired: bool) -> Result<Vec<Outing>> {
        let agents = self.seated.len() as u64;
        // Two more arrays of numbers serve the test of a pair.
        let bytes =
            if paired { 13 * agents + 16 } else { 8 * agents * u64::from(options.keeps_returns) };
        check_memory(bytes * options.episodes, "a result for each episode", FEWER_EPISODES)?;
        let rival = self.environment.rival(options.vs.as_deref())?;
        let seated = std::mem::take(&mut self.seated);
        let play = |(contestant, label): (Contestant, String)| {
            let against = rival.as_ref().map(|rival| &rival.0);
            let mut outing = Outing::of(&self.environment, &label, options, paired, |take| {
                self.play_in_chunks(&contestant, against, &label, options, take)
            })?;
            if let (Some(record), Some(rival)) = (&mut outing.evaluation.record, &rival) {
                record.vs = Some(rival.1.clone());
            }
            Ok(outing)
        };
        let mut outings = Vec::new();
        let mut failures = Vec::new();
        for (agent, held) in seated {
            match held.map_or_else(|| self.environment.enter(agent), Ok).and_then(play) {
                Ok(outing) => outings.push(Outing { given: agent.to_owned(), ..outing }),
                Err(error) => failures.push(Failure::kept(agent, error, options.keep_going)?),
            }
        }
        self.failures.extend(failures);
        Ok(outings)
    }

    /// Hands the episodes to `take` in their order, some at a time.
    pub fn play_in_chunks(
        &self,
        agent: &Contestant,
        rival: Option<&Contestant>,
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
        let player = self.environment.player(agent, rival);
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

/// An agent's evaluation, and what more a comparison needs of its episodes.
pub(super) struct Outing {
    pub evaluation: Evaluation,
    /// The agent as it was given, which its label need not be.
    pub given: String,
    /// Of the return and of the steps. For a sweep's setting the samples are its runs.
    pub moments: [Moments; 2],
    /// The range of each over single episodes.
    pub seen: [[f64; 2]; 2],
    /// For each episode, where it is to be paired with another agent's.
    pub steps: Vec<u32>,
    pub forfeited: Vec<bool>,
}

impl Outing {
    /// Of the episodes that `play` hands over.
    pub fn of(
        environment: &Environment<'_>,
        agent: &str,
        options: &EvalOptions<'_>,
        paired: bool,
        play: impl FnOnce(&mut dyn FnMut(&[Played])) -> Result<()>,
    ) -> Result<Self> {
        let keeps_returns = paired || options.keeps_returns;
        let room = |is_kept: bool| if is_kept { options.episodes as usize } else { 0 };
        let mut summary = Summary::new(environment);
        let mut returns = Vec::with_capacity(room(keeps_returns));
        let mut steps = Vec::with_capacity(room(paired));
        let mut forfeited = Vec::with_capacity(room(paired));
        play(&mut |chunk| {
            for episode in chunk {
                summary.add(episode);
                if keeps_returns {
                    returns.push(episode.total_reward);
                }
                if paired {
                    steps.push(u32::try_from(episode.steps).unwrap_or(u32::MAX));
                    forfeited.push(matches!(episode.forfeit.as_deref(), Some((false, _))));
                }
            }
        })?;
        let mut outing = Self::new(&summary, environment, agent, options.seed);
        outing.evaluation.returns = returns.into();
        Ok(Self { steps, forfeited, ..outing })
    }

    pub fn new(summary: &Summary, environment: &Environment<'_>, agent: &str, seed: u64) -> Self {
        let moments = [summary.returns.moments(), summary.steps.moments()];
        let mut seen = moments.map(|moments| moments.range);
        if environment.entry.is_game {
            seen[0] = RESULT_BOUNDS;
        }
        let evaluation = Evaluation::summing(summary, environment, agent, seed);
        Self {
            evaluation,
            given: String::new(),
            moments,
            seen,
            steps: Vec::new(),
            forfeited: Vec::new(),
        }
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
