//! What a plot shows: which columns of which log, in which panels, under which words.

use std::path::Path;

use super::by_key::Study;
use super::curves::{default_window, over_seeds, smooths};
use super::{PlotOptions, XAxis};
use crate::base::error::Result;
use crate::base::number;
use crate::eval::baseline::{Baseline, NAMES};
use crate::eval::info::EnvInfo;
use crate::eval::objective::Objective;
use crate::report::chart::Page;
use crate::report::chart::bars::{BarChart, BarPanel};
use crate::report::chart::curves::{BaselineLevel, Curve, CurveChart, Panel, Scale};
use crate::stats::interval::FEW_SAMPLES;
use crate::store::journal::OPPONENT_PREFIX;
use crate::store::log::Log;
use crate::store::source::Source;
use crate::store::sweep::Group;

const SCORE: &str = "Score (a win is 1, a draw a half)";

/// The layout of a plot, which its options and its runs decide.
pub(crate) struct Figure<'a> {
    options: &'a PlotOptions,
    env: Option<&'a EnvInfo>,
    groups: &'a [Group],
    /// The log to read.
    pub source: Source,
    /// Its columns to draw: one or more.
    pub columns: Vec<String>,
    is_maze: bool,
}

/// A chart's curves, as yet without their baselines.
pub(crate) struct Curves {
    x_label: String,
    x_scale: Scale,
    /// The smoothing window, in episodes.
    window: u64,
    labels: Vec<String>,
    /// For each column, a curve for each label.
    by_column: Vec<Vec<Curve>>,
}

impl<'a> Figure<'a> {
    /// `opponents` are the columns of the scores against opponents that all `groups` have logged.
    pub fn new(
        options: &'a PlotOptions,
        env: Option<&'a EnvInfo>,
        groups: &'a [Group],
        opponents: Vec<String>,
    ) -> Self {
        // The return of self-play says nothing.
        let usual = if opponents.is_empty() { Source::Train } else { Source::Eval };
        let source = options.source.unwrap_or(usual);
        let is_maze = env.is_some_and(|env| env.objective == Objective::FewestSteps);
        let columns = match &options.y {
            Some(column) => vec![column.trim().to_lowercase().replace(['-', ' '], "_")],
            None if source == Source::Eval && options.by.is_none() && !opponents.is_empty() => {
                opponents
            }
            None if is_maze && options.by.is_some() => vec!["mean_steps".to_owned()],
            None if is_maze => vec!["mean_return".to_owned(), "mean_steps".to_owned()],
            None => vec!["mean_return".to_owned()],
        };
        Self { options, env, groups, source, columns, is_maze }
    }

    /// From a log for each run of each group.
    pub fn learning_curves(&self, logs: &[Vec<Log>]) -> Result<Curves> {
        let window = self.options.smooth.map_or_else(|| default_window(logs, self.source), Ok)?;
        let (x_column, x_label, x_scale) = match self.options.x {
            XAxis::Episodes => ("episodes", "Training episodes", Scale::Count),
            XAxis::Steps => ("steps", "Training steps", Scale::Count),
            XAxis::Seconds => ("seconds", "Training time (s)", Scale::Amount),
        };
        let mut by_column = Vec::new();
        for column in &self.columns {
            let curves = logs.iter().map(|logs| over_seeds(logs, x_column, column, window));
            by_column.push(curves.collect::<Result<_>>()?);
        }
        let labels = labels(self.groups);
        Ok(Curves { x_label: x_label.to_owned(), x_scale, window, labels, by_column })
    }

    /// `None` if the study's key is not a number.
    pub fn curves_by_key(&self, study: &Study) -> Option<Curves> {
        let (labels, curves) = study.curves(self.groups)?.into_iter().unzip();
        Some(Curves {
            x_label: study.key.clone(),
            x_scale: Scale::Parameter,
            window: 0,
            labels,
            by_column: vec![curves],
        })
    }

    pub fn bar_chart(&self, study: &Study) -> BarChart {
        let x_label = y_label(&self.columns[0], false).to_owned();
        BarChart {
            page: self.page(0, 1),
            labels: self.relabelled(labels(self.groups)),
            panels: vec![BarPanel { x_label, bars: study.bars() }],
        }
    }

    pub fn curve_chart(&self, curves: Curves, baselines: &[Baseline]) -> CurveChart {
        let Curves { x_label, x_scale, window, mut labels, by_column } = curves;
        // One run's scores against its opponents share a panel.
        let shares_a_panel = self.groups.len() == 1
            && self.columns[0].starts_with(OPPONENT_PREFIX)
            && self.options.by.is_none();
        let mut panels = Vec::new();
        if shares_a_panel {
            let against = |column: &String| column.replacen(OPPONENT_PREFIX, "against ", 1);
            labels = self.columns.iter().map(against).collect();
            panels.push(panel(SCORE, by_column.into_iter().flatten().collect(), baselines, false));
        } else {
            for (column, curves) in self.columns.iter().zip(by_column) {
                panels.push(panel(column, curves, baselines, self.is_maze));
            }
        }
        let page = self.page(window, panels.len());
        CurveChart { page, x_label, x_scale, labels: self.relabelled(labels), panels }
    }

    fn relabelled(&self, mut labels: Vec<String>) -> Vec<String> {
        for (label, given) in labels.iter_mut().zip(&self.options.labels) {
            label.clone_from(given);
        }
        labels
    }

    fn page(&self, window: u64, panels: usize) -> Page {
        let Self { options, env, groups, source, .. } = *self;
        let smoothing = format!("local linear smoothing over {} episodes", number::count(window));
        let (heading, method) = match (&options.by, source) {
            (Some(key), Source::Train) => {
                (format!("Score by {key}"), "mean over all training episodes")
            }
            (Some(key), Source::Eval) => (format!("Score by {key}"), "last evaluation"),
            (_, Source::Train) => (
                "Learning curve".to_owned(),
                if smooths(window) { &smoothing } else { "training episodes, not smoothed" },
            ),
            (_, Source::Eval) => (
                "Evaluation curve".to_owned(),
                if smooths(window) { &smoothing } else { "without exploration, not smoothed" },
            ),
        };
        let counts = groups.iter().map(|group| group.runs.len()).filter(|&seeds| seeds > 1);
        let seeds = counts.clone().min().zip(counts.max()).map(|(fewest, most)| {
            if most < FEW_SAMPLES {
                format!("{fewest} seeds, their range")
            } else if fewest < FEW_SAMPLES {
                format!("95% intervals, or the range of under {FEW_SAMPLES} seeds")
            } else {
                format!("{fewest} seeds, 95% intervals")
            }
        });
        let subtitle: Vec<String> = env
            .map(|env| env.spec.clone())
            .into_iter()
            .chain(seeds)
            .chain([method.to_owned()])
            .collect();
        let title = env.map_or_else(|| heading.clone(), |env| format!("{heading} on {}", env.kind));
        Page {
            title: options.title.clone().unwrap_or(title),
            subtitle: subtitle.join("  ·  "),
            size: options.size.unwrap_or((1600, 800 + 200 * panels as u32)),
        }
    }
}

fn y_label(column: &str, is_route: bool) -> &str {
    match column {
        "mean_return" => "Mean return",
        "mean_steps" if is_route => "Episode length (steps, log)",
        "mean_steps" => "Episode length (steps)",
        other => other,
    }
}

fn panel(column: &str, curves: Vec<Curve>, baselines: &[Baseline], is_maze: bool) -> Panel {
    let is_route = is_maze && column == "mean_steps";
    let level = |baseline: &Baseline| {
        let name =
            if is_route && baseline.agent == "optimal" { "shortest" } else { baseline.agent };
        let style = NAMES.iter().position(|&name| name == baseline.agent)?;
        Some(BaselineLevel { name, value: baseline.level(column)?, style })
    };
    Panel {
        y_label: y_label(column, is_route).to_owned(),
        logarithmic: is_route,
        curves,
        baselines: baselines.iter().filter_map(level).collect(),
    }
}

/// A run goes by its folder's name, or by its whole path if another run has that name too.
fn labels(groups: &[Group]) -> Vec<String> {
    let own_label = |run: &Path| match run.file_name() {
        Some(name)
            if groups.iter().filter(|other| other.runs[0].file_name() == Some(name)).count()
                == 1 =>
        {
            name.display().to_string()
        }
        _ => run.display().to_string(),
    };
    groups
        .iter()
        .map(|group| group.name.clone().unwrap_or_else(|| own_label(&group.runs[0])))
        .collect()
}
