//! Evaluations as text.

use std::fmt;

use super::table::Table;
use crate::base::number;
use crate::base::text::printable;
use crate::eval::evaluation::Evaluation;
use crate::eval::record::Forfeit;

pub(super) const NO_INTERVAL: &str =
    "n/a: the returns are all the same, or too few to bound their mean.";

/// Which episodes were played.
pub(super) fn heading(agent: &Evaluation) -> String {
    let noun = if agent.record.is_some() { "game" } else { "episode" };
    let mut played = number::counted(agent.episodes, noun);
    if let Some(opponent) = opponent_of(agent) {
        played += &format!(" against {opponent}");
    }
    printable(&format!("{}: {played} from seed {}", agent.env, agent.seed))
}

fn opponent_of(agent: &Evaluation) -> Option<&String> {
    agent.record.as_ref()?.vs.as_ref()
}

/// A line for each reason why an agent, or its opponent, forfeited.
pub(super) fn write_forfeits(f: &mut fmt::Formatter<'_>, agents: &[Evaluation]) -> fmt::Result {
    for agent in agents {
        for Forfeit { by_rival, count, first_episode, reason } in &agent.forfeit_reasons {
            let who = match opponent_of(agent) {
                _ if !by_rival => agent.agent.clone(),
                Some(opponent) => opponent.clone(),
                None => format!("the opponent of {}", agent.agent),
            };
            let times = number::counted(*count, "time");
            let line =
                format!("{who} forfeited {times}, first in episode {first_episode}: {reason}");
            writeln!(f, "{}", printable(&line))?;
        }
    }
    Ok(())
}

/// A row for each of one or more agents.
pub(super) fn results_table(agents: &[Evaluation]) -> Table {
    // Of the metrics that nobody achieved, the first says it all.
    let is_achieved = |metric: usize| agents.iter().any(|agent| agent.metrics[metric].1 > 0.0);
    let shown: Vec<usize> = (0..agents[0].metrics.len())
        .filter(|&metric| metric == 0 || is_achieved(metric) || agents[0].record.is_some())
        .collect();
    let mut table = Table::new(1);
    let is_game = agents[0].record.is_some();
    let metric_names = shown.iter().map(|&metric| agents[0].metrics[metric].0.as_str());
    let ending: &[&str] =
        if is_game { &["as X", "as O", "distinct games"] } else { &["truncated"] };
    let has_forfeits = agents.iter().any(|agent| agent.forfeits > 0);
    table.push(
        ["agent", if is_game { "score" } else { "mean return" }, "95% interval", "mean steps"]
            .into_iter()
            .chain(metric_names)
            .chain(ending.iter().copied())
            .chain(has_forfeits.then_some("forfeits"))
            .chain(["per move"]),
    );
    for agent in agents {
        let ((mean, interval), ending) = match &agent.record {
            Some(record) => (
                number::share_with_interval(record.score, record.score_ci95),
                (record
                    .score_by_side
                    .iter()
                    .map(|score| score.map(number::percent).unwrap_or_default()))
                .chain([number::count(record.distinct_games)])
                .collect(),
            ),
            None => (
                number::with_interval(agent.mean_return, agent.ci95),
                vec![number::count(agent.truncated)],
            ),
        };
        let shares = shown.iter().map(|&metric| number::percent(agent.metrics[metric].1));
        table.push(
            [agent.agent.clone(), mean, interval, number::short(agent.mean_steps)]
                .into_iter()
                .chain(shares)
                .chain(ending)
                .chain(has_forfeits.then(|| number::count(agent.forfeits)))
                .chain([number::duration(agent.seconds_per_move)]),
        );
    }
    table
}

/// Writes the heading, the table and its notes for agents that played the same episodes.
pub(super) fn write_results(f: &mut fmt::Formatter<'_>, agents: &[Evaluation]) -> fmt::Result {
    const TERMINAL_WIDTH: usize = 80;
    let Some(first) = agents.first() else { return Ok(()) };
    writeln!(f, "{}\n", heading(first))?;
    let table = results_table(agents);
    let turned = table.transposed();
    let is_better_turned =
        agents.len() == 1 || table.width() > TERMINAL_WIDTH && turned.width() < table.width();
    write!(f, "{}", if is_better_turned { turned } else { table })?;
    if agents.iter().any(|agent| agent.ci95.is_none()) {
        writeln!(f, "\n{NO_INTERVAL}")?;
    }
    if agents.iter().any(|agent| !agent.forfeit_reasons.is_empty()) {
        writeln!(f)?;
    }
    write_forfeits(f, agents)
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_results(f, std::slice::from_ref(self))
    }
}
