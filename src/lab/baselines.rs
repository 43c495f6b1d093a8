//! Measuring the baselines of an environment, within a time limit.

use std::time::Duration;

use super::agents::AgentKind;
use super::environment::Environment;
use crate::base::clock::Instant;
use crate::base::deadline::Deadline;
use crate::base::error::{ErrorKind, Result};
use crate::base::parallel;
use crate::base::seed::Stream;
use crate::eval::baseline::{Baseline, NAMES};
use crate::eval::evaluation::Evaluation;
use crate::eval::play::Series;
use crate::eval::summary::Summary;
use crate::search::exact::Request;

/// A plot should not keep anyone waiting, so a level that takes longer is skipped.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(2);
/// The same episodes as `icelab eval` plays by default, so that the two agree.
const EPISODES: u64 = 1000;
const ROUGH_EPISODES: u64 = 30;

/// The baselines that the environment offers, with a note for each that is skipped. They are measured
/// side by side, within one time limit. A game has none, since its curves are scores against those agents.
pub(super) fn measure(
    environment: &Environment<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<Baseline>> {
    measure_some(environment, &NAMES, TIME_LIMIT, notes)
}

pub(crate) fn measure_some(
    environment: &Environment<'_>,
    agents: &[&'static str],
    time: Duration,
    notes: &mut Vec<String>,
) -> Result<Vec<Baseline>> {
    let offered = environment.problem.agent_names();
    let agents: Vec<&str> = agents
        .iter()
        .copied()
        .filter(|agent| offered.contains(agent) && !environment.entry.is_game)
        .collect();
    let deadline = environment.deadline().or_after(time);
    let measure = |agent: &'static str| match agent {
        "random" => played(environment, agent, &AgentKind::RANDOM, EPISODES, deadline.clone()),
        "heuristic" => {
            played(environment, agent, &AgentKind::HEURISTIC, EPISODES, deadline.clone())
        }
        _ => solved(environment, environment.request_as_stated(deadline.clone())),
    };
    let all = parallel::map(agents.len(), agents.len(), &|index| measure(agents[index]));
    let mut baselines = Vec::new();
    for (agent, measured) in agents.into_iter().zip(all) {
        match measured {
            Ok(baseline) => baselines.push(baseline),
            Err(error) if error.is_out_of_reach() => {
                let why = if error.kind() == ErrorKind::TooLarge {
                    "the problem is too large to solve"
                } else {
                    error.cause()
                };
                notes.push(format!("the plot has no line for `{agent}`: {why}"));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(baselines)
}

/// `random` and `heuristic`, where it has them, over so few episodes that time seldom runs out.
pub(super) fn rough(environment: &Environment<'_>) -> Result<Vec<Baseline>> {
    let offered = environment.problem.agent_names();
    let deadline = environment.deadline().or_after(TIME_LIMIT);
    let mut baselines = Vec::new();
    for (agent, kind) in [("random", AgentKind::RANDOM), ("heuristic", AgentKind::HEURISTIC)] {
        if offered.contains(&agent) && !environment.entry.is_game {
            match played(environment, agent, &kind, ROUGH_EPISODES, deadline.clone()) {
                Err(error) if error.is_out_of_reach() => {}
                measured => baselines.push(measured?),
            }
        }
    }
    Ok(baselines)
}

/// The highest undiscounted return, whatever discount the problem states.
pub(super) fn optimal(environment: &Environment<'_>, deadline: Deadline) -> Result<Baseline> {
    solved(environment, environment.request(deadline))
}

fn solved(environment: &Environment<'_>, request: Request<'_>) -> Result<Baseline> {
    let gamma = request.gamma;
    let optimum = environment.problem.solve(request)?;
    let mean_steps = optimum.route.map(|route| route.len() as f64);
    Ok(Baseline {
        agent: "optimal",
        mean_return: optimum.expected_return,
        mean_steps,
        gamma,
        metrics: Vec::new(),
    })
}

fn played(
    environment: &Environment<'_>,
    agent: &'static str,
    kind: &AgentKind,
    episodes: u64,
    deadline: Deadline,
) -> Result<Baseline> {
    let player = environment.player(&environment.strategy(kind)?, None);
    let (started, mut played) = (Instant::now(), Vec::new());
    // In batches that double, so that what cannot end in time gives way to the rest.
    while (played.len() as u64) < episodes {
        let first = played.len() as u64;
        if started.elapsed() > TIME_LIMIT / 8 {
            deadline.check_room_for(
                started.elapsed().mul_f64(episodes as f64 / first.max(1) as f64 - 1.0) / 2,
            )?;
        }
        played.extend(player.play(Series {
            stream: Stream::EvaluationEpisode,
            seed: 0,
            first,
            episodes: first.clamp(1, episodes - first),
            threads: 1,
            deadline: deadline.clone(),
            on_episode: &|| {},
        })?);
    }
    let Evaluation { mean_return, mean_steps, metrics, .. } =
        Summary::of(environment.info(), &played).evaluation(agent, 0);
    Ok(Baseline { agent, mean_return, mean_steps: Some(mean_steps), gamma: None, metrics })
}
