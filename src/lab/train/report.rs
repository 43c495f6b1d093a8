//! What training tells while it runs and when it ends.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::base::text::printable;
use crate::lab::catalog::problem::Objective;
use crate::lab::evaluate::Evaluation;
use crate::lab::references::Baseline;
use crate::view::number;
use crate::view::table::Table;

/// How far training has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// Episodes so far.
    pub episodes: u64,
    /// Steps so far.
    pub steps: u64,
    /// Training time so far.
    pub seconds: f64,
    /// How much of the budget is used, from 0 to 1.
    pub share_done: f64,
    /// The mean return of the last hundred training episodes or so.
    pub recent_return: f64,
}

/// Why training stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stop {
    /// It reached `train.episodes` or `train.steps`.
    Budget,
    /// It reached `train.seconds`.
    Time,
    /// It was asked to stop early.
    Interrupted,
}

/// A finished run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TrainReport {
    /// The run's folder.
    pub run: PathBuf,
    /// The environment and its settings.
    pub env: String,
    /// The learner's kind.
    pub learner: &'static str,
    /// The run's seed.
    pub seed: u64,
    /// Episodes trained.
    pub episodes: u64,
    /// Steps trained.
    pub steps: u64,
    /// Training time, without evaluation, saving and plotting.
    pub seconds: f64,
    /// How many threads trained. Only a run on one can be repeated exactly.
    pub threads: usize,
    /// Why it stopped.
    pub stop: Stop,
    /// The last row of eval.csv: the saved policy, without exploration.
    pub evaluation: Option<Evaluation>,
    /// The built-in agents that the plot shows.
    pub baselines: Vec<Baseline>,
    /// What the plot left out, and why.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) objective: Objective,
}

/// The episodes, the rate and the recent return, for a progress bar.
impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (episodes, recent) = (number::count(self.episodes), number::short(self.recent_return));
        write!(f, "episode {episodes}  {}  return {recent}", rate(self.steps, self.seconds))
    }
}

fn rate(steps: u64, seconds: f64) -> String {
    match steps as f64 / seconds.max(1e-9) {
        rate @ 1e6.. => format!("{:.1}M steps/s", rate / 1e6),
        rate => format!("{} steps/s", number::fixed(rate, 0)),
    }
}

impl fmt::Display for TrainReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.stop == Stop::Interrupted { "Stopped" } else { "Trained" };
        writeln!(f, "{verb} {} on {}, seed {}", self.learner, self.env, self.seed)?;
        if self.threads > 1 {
            writeln!(
                f,
                "{} threads shared the weights, so the same seed will not give the same policy",
                self.threads
            )?;
        }
        let (episodes, steps) =
            (number::counted(self.episodes, "episode"), number::counted(self.steps, "step"));
        writeln!(
            f,
            "{episodes} and {steps} in {} ({})\n",
            number::duration(self.seconds),
            rate(self.steps, self.seconds)
        )?;
        let columns = if self.objective == Objective::FewestSteps { 3 } else { 2 };
        let mut table = Table::new(1);
        table.push(["", "mean return", "mean steps"].into_iter().take(columns));
        let learned = self.evaluation.iter().map(|last| {
            (
                format!("this run ({})", number::counted(last.episodes, "episode")),
                last.mean_return,
                Some(last.mean_steps),
            )
        });
        let baselines =
            self.baselines.iter().rev().map(|baseline| {
                (baseline.agent.to_owned(), baseline.mean_return, baseline.mean_steps)
            });
        for (name, mean_return, mean_steps) in learned.chain(baselines) {
            table.push(
                [
                    name,
                    number::short(mean_return),
                    mean_steps.map(number::short).unwrap_or_default(),
                ]
                .into_iter()
                .take(columns),
            );
        }
        writeln!(
            f,
            "{table}\nSaved in {}, with its learning curve in curve.png",
            printable(&self.run.display().to_string())
        )
    }
}
