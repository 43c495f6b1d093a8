//! Several agents on the same episodes, with a verdict for each pair.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::Lab;
use super::catalog::problem::Objective;
use super::evaluate::{EvalOptions, Evaluation, Outing, lengths, returns, write_results};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::text::printable;
use crate::stats::interval::{Estimate, Verdict};
use crate::view::chart::Page;
use crate::view::chart::bars::{Bar, BarChart, BarPanel};
use crate::view::number;

/// What a comparison found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The environment and its settings.
    pub env: String,
    /// The agents, in the order given.
    pub agents: Vec<Evaluation>,
    /// Each agent against each later one.
    pub pairs: Vec<Pair>,
    #[serde(skip)]
    objective: Objective,
}

/// Agent `a` against agent `b`, paired by seed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The first agent's label.
    pub a: String,
    /// The second agent's label.
    pub b: String,
    /// The mean return of `a` less that of `b`.
    pub difference: f64,
    /// Its 95% interval; absent if every episode differed by the same.
    pub ci95: Option<[f64; 2]>,
    /// The mean steps of `a` less those of `b`.
    pub steps_difference: f64,
    /// Its 95% interval, absent likewise.
    pub steps_ci95: Option<[f64; 2]>,
    /// The verdict on `a`.
    pub verdict: Verdict,
    /// Whether the verdict went by steps, as in a maze where success does not decide.
    pub by_steps: bool,
}

impl Lab {
    /// Plays two or more agents on the same seeds, and draws their means into `chart` if given.
    pub fn compare(
        &self,
        agents: &[&str],
        options: &EvalOptions<'_>,
        chart: Option<&Path>,
    ) -> Result<Comparison> {
        if agents.len() < 2 {
            return Err(Error::input("a comparison needs two agents or more")
                .fix("add one, such as `heuristic`"));
        }
        chart.map_or(Ok(()), files::check_png_path)?;
        let (environment, outings) = self.play_all(agents, options)?;
        let objective = environment.problem.objective();
        let pairs = outings.iter().enumerate().flat_map(|(index, a)| {
            outings[index + 1..].iter().map(move |b| Pair::of(a, b, objective))
        });
        let pairs = pairs.collect();
        let agents = outings.into_iter().map(|outing| outing.0).collect();
        let comparison = Comparison { env: environment.to_string(), agents, pairs, objective };
        if let Some(path) = chart {
            files::write_whole(path, &[&comparison.chart().png()?])?;
        }
        Ok(comparison)
    }
}

impl Pair {
    fn of(a: &Outing, b: &Outing, objective: Objective) -> Self {
        let score = Estimate::of_mean((returns(&a.1) - returns(&b.1)).view());
        let steps = Estimate::of_mean((lengths(&a.1) - lengths(&b.1)).view());
        let by_steps = objective == Objective::FewestSteps && score.verdict() == Verdict::Undecided;
        Self {
            a: a.0.agent.clone(),
            b: b.0.agent.clone(),
            difference: score.mean,
            ci95: score.ci95,
            steps_difference: steps.mean,
            steps_ci95: steps.ci95,
            verdict: if by_steps { steps.verdict().reversed() } else { score.verdict() },
            by_steps,
        }
    }
}

impl Comparison {
    fn chart(&self) -> BarChart {
        let panel = |x_label, bar: fn(&Evaluation) -> Bar| BarPanel {
            x_label,
            bars: self.agents.iter().map(bar).collect(),
        };
        let mut panels = vec![panel("Mean return", |agent| Bar {
            mean: agent.mean_return,
            interval: agent.ci95,
        })];
        if self.objective == Objective::FewestSteps {
            panels.push(panel("Mean steps (fewer is better)", |agent| Bar {
                mean: agent.mean_steps,
                interval: agent.steps_ci95,
            }));
        }
        let episodes = number::counted(self.agents[0].episodes, "episode");
        let page = Page {
            title: format!("Agents on {}", self.env.split(':').next().unwrap_or_default()),
            subtitle: format!(
                "{}  ·  {episodes} each, on the same seeds  ·  95% intervals",
                self.env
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
        write_results(f, &self.agents)?;
        writeln!(f)?;
        self.pairs.iter().try_for_each(|pair| writeln!(f, "{pair}"))
    }
}
