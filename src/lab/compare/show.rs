//! A comparison as text, and as a chart.

use std::fmt;

use super::{Comparison, Pair};
use crate::base::text::printable;
use crate::eval::objective::Objective;
use crate::lab::evaluate::Evaluation;
use crate::lab::results::{NO_INTERVAL, write_results};
use crate::report::chart::Page;
use crate::report::chart::bars::{Bar, BarChart, BarPanel};
use crate::base::number;
use crate::stats::interval::Verdict;

impl Comparison {
    pub(super) fn chart(&self) -> BarChart {
        // A bar cannot show that a forfeit ranks last, so it is drawn only where all forfeited.
        let (mut drawn, mut left_out): (Vec<&Evaluation>, Vec<&Evaluation>) =
            self.agents.iter().partition(|agent| agent.forfeits == 0);
        if drawn.is_empty() {
            drawn.append(&mut left_out);
        }
        let panel = |x_label: &str, bar: fn(&Evaluation) -> Bar| BarPanel {
            x_label: x_label.to_owned(),
            bars: drawn.iter().copied().map(bar).collect(),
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
        let played = if self.is_round_robin() {
            let games = number::counted(self.agents[0].episodes, "game");
            format!("{}: {games} each, on the same seeds", self.env)
        } else {
            self.heading.clone()
        };
        let mut title = format!("Agents on {}", self.env.split(':').next().unwrap_or_default());
        if !left_out.is_empty() {
            let names: Vec<&str> = left_out.iter().map(|agent| agent.agent.as_str()).collect();
            title += &format!(", without those that forfeited: {}", names.join(", "));
        }
        let over = if self.is_over_seeds() { " over seeds" } else { "" };
        let page = Page {
            title,
            subtitle: format!("{played}  ·  95% intervals{over}"),
            size: (1600, (2.0 * BarChart::height_for(drawn.len())).min(8000.0) as u32),
        };
        // A bare bar would look like the surest of all.
        let is_unbounded = |agent: &Evaluation| {
            agent.ci95.is_none() && agent.runs(0).windows(2).any(|two| two[0] != two[1])
        };
        let label = |agent: &&Evaluation| match agent.forfeits {
            0 if is_unbounded(agent) => format!("{} (too few seeds)", agent.agent),
            0 => agent.agent.clone(),
            forfeits => format!("{} ({})", agent.agent, number::counted(forfeits, "forfeit")),
        };
        BarChart { page, labels: drawn.iter().map(label).collect(), panels }
    }

    pub(super) fn write_pairs(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for pair in &self.pairs {
            writeln!(f, "{pair}")?;
        }
        let own = "A verdict goes by the pair's own interval, not by the table's";
        match self.pairs.len() {
            0 => Ok(()),
            1 => writeln!(f, "\n{own}."),
            pairs => writeln!(f, "\n{own}, and allows for\nthere being {pairs} pairs."),
        }
    }

    fn write_ranking(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n\n{}", self.heading, self.ranking_table())?;
        for agent in &self.agents {
            agent.write_forfeits(f)?;
        }
        writeln!(
            f,
            "A group holds those that its first does not beat, at 95% over all pairs together."
        )?;
        writeln!(
            f,
            "Each interval is for one agent alone, so their overlap does not give the groups."
        )?;
        if self.agents.iter().any(|agent| agent.ci95.is_none()) {
            writeln!(f, "{NO_INTERVAL}")?;
        }
        if self.is_over_seeds() {
            writeln!(
                f,
                "Intervals are over training seeds. IQM is the mean of their middle half."
            )?;
        }
        Ok(())
    }
}

impl Pair {
    /// The winner first.
    pub(super) fn verdict_in_words(&self) -> String {
        let Self { a, b, .. } = self;
        printable(&match self.verdict {
            Verdict::Better => format!("{a} is better than {b}"),
            Verdict::Worse => format!("{b} is better than {a}"),
            Verdict::Undecided => format!("{a} and {b} cannot be told apart"),
        })
    }
}

/// The verdict in a sentence, the winner first.
impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(record) = &self.record {
            return self.write_match(f, record);
        }
        let verdict = self.verdict_in_words();
        if self.by_forfeits {
            return match self.verdict {
                Verdict::Undecided => write!(f, "{verdict}: both forfeited"),
                _ => write!(f, "{verdict}, which forfeited more often"),
            };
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
        let range = match (interval, self.probability_of_improvement) {
            (Some(_), _) => range,
            (None, Some(_)) => "with no spread to go by".to_owned(),
            (None, None) => "in every episode".to_owned(),
        };
        let measure = if self.by_steps { "steps" } else { "return" };
        let is_same =
            [self.ci95, self.steps_ci95][..=usize::from(self.by_steps)].iter().all(Option::is_none);
        match self.verdict {
            Verdict::Undecided if is_same && gap == 0.0 && self.difference == 0.0 => {
                let [a, b] = [&self.a, &self.b].map(|label| printable(label));
                write!(f, "{a} and {b} did the same in every episode")
            }
            Verdict::Undecided => {
                let more = self.probability_of_improvement.map_or("episodes", |_| "seeds");
                write!(f, "{verdict}: {measure} {size} {range}; try more {more}")
            }
            _ if self.by_steps => write!(f, "{verdict}: {size} fewer steps {range}"),
            _ => write!(f, "{verdict}: {size} more return {range}"),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_round_robin() {
            self.write_round_robin(f)?;
        } else if self.is_ranking() {
            self.write_ranking(f)?;
        } else {
            write_results(f, &self.agents)?;
            writeln!(f)?;
            self.write_pairs(f)?;
        }
        f.write_str(&self.runs.marks())?;
        if !self.failures.is_empty() {
            writeln!(f)?;
        }
        for failure in &self.failures {
            writeln!(f, "{} could not play: {}", printable(&failure.agent), failure.error)?;
        }
        Ok(())
    }
}
