//! A comparison as text, as a table for other programs, and as a chart.

use std::fmt;

use super::{Comparison, Pair};
use crate::base::text::printable;
use crate::lab::catalog::problem::Objective;
use crate::lab::evaluate::Evaluation;
use crate::lab::results::{results_table, write_results};
use crate::stats::interval::Verdict;
use crate::view::chart::Page;
use crate::view::chart::bars::{Bar, BarChart, BarPanel};
use crate::view::number;
use crate::view::table::{Format, Table};

impl Comparison {
    /// A row for each agent, best first. CSV has plain numbers, in full.
    pub(crate) fn table(&self, format: Format) -> String {
        let mut table = match format {
            _ if self.is_round_robin() => self.cross_table(format),
            Format::Csv => self.plain_table(),
            _ if self.corrected => self.ranking_table(),
            _ => results_table(&self.agents),
        };
        for failure in self.failures.iter().filter(|_| format != Format::Text) {
            table.push_failure(
                usize::from(self.corrected || self.is_round_robin() || format == Format::Csv),
                &failure.agent,
                &failure.error,
            );
        }
        table.render(format)
    }

    fn is_over_seeds(&self) -> bool {
        self.agents.iter().any(|agent| agent.seeds.is_some())
    }

    /// The chance that a run of the best agent does better than one of the agent at `index`.
    fn chance_of_best_over(&self, index: usize) -> Option<f64> {
        let best = Some(self.ranking[0].index).filter(|&best| best != index)?;
        self.pair(best, index)
            .probability_of_improvement
            .map(|chance| if best < index { chance } else { 1.0 - chance })
    }

    fn ranking_table(&self) -> Table {
        let (is_maze, is_over_seeds) =
            (self.objective == Objective::FewestSteps, self.is_over_seeds());
        let shown = [
            true,
            true,
            is_over_seeds,
            true,
            true,
            is_maze,
            is_over_seeds,
            is_over_seeds,
            is_over_seeds,
        ];
        let mut table = Table::new(2);
        let mut push = |cells: [String; 9]| {
            table.push(
                cells
                    .into_iter()
                    .zip(shown)
                    .filter_map(|(cell, is_shown)| is_shown.then_some(cell)),
            )
        };
        push(
            [
                "group",
                "agent",
                "seeds",
                "mean return",
                "95% interval",
                "mean steps",
                "IQM",
                "95% interval",
                "P(1st better)",
            ]
            .map(String::from),
        );
        for rank in &self.ranking {
            let agent = &self.agents[rank.index];
            let (mean, interval) = number::with_interval(agent.mean_return, agent.ci95);
            let seeds = agent.seeds.as_ref();
            let (iqm, iqm_interval) = seeds
                .map(|seeds| number::with_interval(seeds.iqm, seeds.iqm_ci95))
                .unwrap_or_default();
            let count = seeds.map(|seeds| seeds.returns.len().to_string()).unwrap_or_default();
            let chance =
                self.chance_of_best_over(rank.index).map(number::percent).unwrap_or_default();
            push([
                rank.group.to_string(),
                agent.agent.clone(),
                count,
                mean,
                interval,
                number::short(agent.mean_steps),
                iqm,
                iqm_interval,
                chance,
            ]);
        }
        table
    }

    fn plain_table(&self) -> Table {
        let metrics = || self.agents[0].metrics.iter().map(|metric| metric.0.as_str());
        let columns = "group agent episodes mean_return ci95_low ci95_high mean_steps truncated seeds iqm iqm_ci95_low iqm_ci95_high p_first_better forfeits";
        let mut table = Table::new(2);
        table.push(columns.split(' ').chain(metrics()).chain(["error"]));
        for rank in &self.ranking {
            let agent = &self.agents[rank.index];
            let seeds = agent.seeds.as_ref();
            let ends =
                |interval: Option<[f64; 2]>| interval.map_or([None; 2], |ends| ends.map(Some));
            let numbers = [Some(agent.episodes as f64), Some(agent.mean_return)]
                .into_iter()
                .chain(ends(agent.ci95))
                .chain([Some(agent.mean_steps), Some(agent.truncated as f64)])
                .chain([
                    seeds.map(|seeds| seeds.returns.len() as f64),
                    seeds.map(|seeds| seeds.iqm),
                ])
                .chain(ends(seeds.and_then(|seeds| seeds.iqm_ci95)))
                .chain([self.chance_of_best_over(rank.index), Some(agent.forfeits as f64)])
                .chain(metrics().map(|name| agent.metric(name)));
            let numbers =
                numbers.map(|number| number.map(|number| number.to_string()).unwrap_or_default());
            table.push([rank.group.to_string(), agent.agent.clone()].into_iter().chain(numbers));
        }
        table
    }

    pub(super) fn chart(&self) -> BarChart {
        let panel = |x_label: &str, bar: fn(&Evaluation) -> Bar| BarPanel {
            x_label: x_label.to_owned(),
            bars: self.agents.iter().map(bar).collect(),
        };
        let mut panels = vec![panel("Mean return", |agent| Bar {
            mean: agent.mean_return,
            interval: agent.ci95,
        })];
        if self.is_round_robin() {
            panels[0] = panel("Elo (the mean is 0)", |agent| {
                let record = agent.record.as_ref();
                Bar {
                    mean: record.and_then(|record| record.elo).unwrap_or(0.0),
                    interval: record.and_then(|record| record.elo_ci95),
                }
            });
        }
        if self.objective == Objective::FewestSteps {
            panels.push(panel("Mean steps (fewer is better)", |agent| Bar {
                mean: agent.mean_steps,
                interval: agent.steps_ci95,
            }));
        }
        let episodes = number::counted(
            self.agents[0].episodes,
            if self.is_round_robin() { "game" } else { "episode" },
        );
        let page = Page {
            title: format!("Agents on {}", self.env.split(':').next().unwrap_or_default()),
            subtitle: format!(
                "{}  ·  {episodes} each, on the same seeds  ·  95% intervals{}",
                self.env,
                if self.is_over_seeds() { " over training seeds" } else { "" }
            ),
            size: (1600, (2.0 * BarChart::height_for(self.agents.len())).min(8000.0) as u32),
        };
        BarChart {
            page,
            labels: self.agents.iter().map(|agent| agent.agent.clone()).collect(),
            panels,
        }
    }
}

/// The verdict in a sentence, the winner first.
impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (a, b) = (printable(&self.a), printable(&self.b));
        if let Some(record) = &self.record {
            return self.write_match(f, record);
        }
        let (gap, interval) = if self.by_steps {
            (self.steps_difference, self.steps_ci95)
        } else {
            (self.difference, self.ci95)
        };
        let is_turned = self.verdict != Verdict::Undecided && gap < 0.0;
        let shown = if is_turned {
            (-gap, interval.map(|[low, high]| [-high, -low]))
        } else {
            (gap, interval)
        };
        let (size, range) = number::with_interval(shown.0, shown.1);
        let range = if interval.is_some() { range } else { "in every episode".to_owned() };
        let measure = if self.by_steps { "steps" } else { "return" };
        let (winner, loser) = if self.verdict == Verdict::Worse { (&b, &a) } else { (&a, &b) };
        match self.verdict {
            Verdict::Undecided if interval.is_none() && gap == 0.0 => {
                write!(f, "{a} and {b} did the same in every episode")
            }
            Verdict::Undecided => write!(
                f,
                "{a} and {b} cannot be told apart: {measure} {size} {range}; try more episodes"
            ),
            _ if self.by_steps => {
                write!(f, "{winner} is better than {loser}: {size} fewer steps {range}")
            }
            _ => write!(f, "{winner} is better than {loser}: {size} more return {range}"),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_round_robin() {
            self.write_round_robin(f)?;
        } else if self.corrected {
            writeln!(f, "{}\n\n{}", self.agents[0].heading(), self.table(Format::Text))?;
            self.agents.iter().try_for_each(|agent| agent.write_forfeits(f))?;
            writeln!(
                f,
                "A group holds those that its first does not beat, at 95% over all pairs together."
            )?;
            if self.is_over_seeds() {
                writeln!(
                    f,
                    "Intervals are over training seeds. IQM is the mean of their middle half."
                )?;
            }
        } else {
            write_results(f, &self.agents)?;
            writeln!(f)?;
            self.pairs.iter().try_for_each(|pair| writeln!(f, "{pair}"))?;
        }
        self.failures.iter().try_for_each(|failure| {
            writeln!(f, "{} could not play: {}", printable(&failure.agent), failure.error)
        })
    }
}
