//! Evaluations as text.

use std::fmt;

use super::evaluate::Evaluation;
use super::record::Forfeit;
use crate::base::text::printable;
use crate::base::number;
use crate::report::table::Table;

pub(super) const NO_INTERVAL: &str =
    "n/a: the returns are all the same, or too few to bound their mean.";

impl Evaluation {
    /// Which episodes were played.
    pub(super) fn heading(&self) -> String {
        let episodes =
            number::counted(self.episodes, if self.record.is_some() { "game" } else { "episode" });
        let rival = self
            .record
            .as_ref()
            .and_then(|record| record.vs.as_ref())
            .map(|rival| format!(" against {rival}"));
        printable(&format!(
            "{}: {episodes}{} from seed {}",
            self.env,
            rival.unwrap_or_default(),
            self.seed
        ))
    }

    /// A line for each reason why it, or its rival, forfeited.
    pub(super) fn write_forfeits(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rival = self.record.as_ref().and_then(|record| record.vs.as_ref());
        self.forfeit_reasons.iter().try_for_each(
            |Forfeit { by_rival, count, first_episode, reason }| {
                let who = match rival {
                    _ if !by_rival => self.agent.clone(),
                    Some(rival) => rival.clone(),
                    None => format!("the rival of {}", self.agent),
                };
                let times = number::counted(*count, "time");
                writeln!(
                    f,
                    "{}",
                    printable(&format!(
                        "{who} forfeited {times}, first in episode {first_episode}: {reason}"
                    ))
                )
            },
        )
    }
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
        if is_game { &["as X", "as O", "distinct games"] } else { &["timed out"] };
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
    writeln!(f, "{}\n", first.heading())?;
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
    agents.iter().try_for_each(|agent| agent.write_forfeits(f))
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_results(f, std::slice::from_ref(self))
    }
}
