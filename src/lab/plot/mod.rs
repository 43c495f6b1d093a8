//! From run folders to a chart of their learning curves.

mod by_key;
mod curves;

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Lab;
use super::baselines;
use super::config::Config;
use super::environment::Environment;
use super::opponents::RIVAL_PREFIX;
use crate::base::error::{Error, Result};
use crate::base::number;
use crate::eval::baseline::Baseline;
use crate::eval::objective::Objective;
use crate::report::chart;
use crate::report::chart::bars::{BarChart, BarPanel};
use crate::report::chart::curves::{Curve, CurveChart, Panel, Reference, Scale};
use crate::report::chart::{Page, Picture};
use crate::stats::interval::FEW_SAMPLES;
use crate::store::log::Log;
use crate::store::sweep::Group;
use crate::store::{PLOT_FILE, runs_near};
use by_key::Study;
use curves::{default_window, over_seeds, read_log, smooths};

/// More curves than this cannot be told apart, and only the best are drawn: one in each style of line.
const MAX_CURVES: usize = 60;
const BEST_CURVES: usize = 21;

const SCORE: &str = "Score (a win is 1, a draw a half)";

/// What the x axis counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum XAxis {
    /// Training episodes.
    #[default]
    Episodes,
    /// Training steps.
    Steps,
    /// Training time.
    Seconds,
}

/// Which log to plot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Source {
    /// The training episodes, exploration and all.
    #[default]
    Train,
    /// The periodic evaluation, without exploration.
    Eval,
}

/// How to plot. Start from the default and set what differs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlotOptions {
    /// The PNG or SVG to write; `curve.png` in the working folder by default.
    pub out: Option<PathBuf>,
    /// What the x axis counts.
    pub x: XAxis,
    /// In place of that, a key that a sweep varies. A run then gives one score: the mean over all
    /// its training, or its last evaluation.
    pub by: Option<String>,
    /// A column of the log. By default `mean_return`, in a maze with `mean_steps` below it, and in a
    /// game the score against each agent of `eval.vs`.
    pub y: Option<String>,
    /// Which log. By default the training episodes, but in a game the evaluations.
    pub source: Option<Source>,
    /// The smoothing window in episodes, 0 for none. By default a twentieth of a training curve.
    pub smooth: Option<u64>,
    /// The heading.
    pub title: Option<String>,
    /// The legend's names for the first runs, in order.
    pub labels: Vec<String>,
    /// Width and height in pixels.
    pub size: Option<(u32, u32)>,
}

/// What was plotted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Plot {
    /// The picture.
    pub file: PathBuf,
    /// The runs' environment, if they share one.
    pub env: Option<String>,
    /// The agents whose levels were measured for it.
    pub baselines: Vec<Baseline>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

impl Lab {
    /// Draws the learning curves of some runs. A sweep gives each setting's mean, in a band.
    pub fn plot(&self, runs: &[impl AsRef<Path>], options: &PlotOptions) -> Result<Plot> {
        let mut notes = Vec::new();
        let mut groups =
            Group::gather(&runs.iter().map(AsRef::as_ref).collect::<Vec<_>>(), &mut notes)?;
        if groups.is_empty() {
            return Err(Error::input("there is no run to plot").fix(runs_near(Path::new(""))));
        }
        if options.labels.len() > groups.len() {
            return Err(Error::input("there are more labels than runs")
                .fix("give one --label for each run, in order"));
        }
        let mut options = options.clone();
        if groups.len() > MAX_CURVES && options.by.is_none() && options.labels.is_empty() {
            let count = number::count(groups.len() as u64);
            notes.push(format!(
                "of {count} curves, the plot shows the {BEST_CURVES} with the best last evaluation; \
                 for all of a sweep, plot its score against a key with --by"
            ));
            options.title.get_or_insert(format!("The best {BEST_CURVES} of {count} curves"));
            groups = self.best_of(groups)?;
        }
        let environment = self.shared_environment(&groups, &mut notes);
        let measure = |notes: &mut Vec<String>| match &environment {
            Some(environment) => baselines::measure(environment, notes),
            None => Ok(Vec::new()),
        };
        self.draw(groups, environment.as_ref(), &options, notes, measure)
    }

    fn best_of(&self, groups: Vec<Group>) -> Result<Vec<Group>> {
        let first =
            Config::read(&groups[0].runs[0]).and_then(|config| self.environment_of(&config));
        let objective = first.map_or(Objective::Return, |environment| environment.objective());
        let scored = groups.into_iter().map(|group| Ok((group.last_score()?, group)));
        let mut scored = scored.collect::<Result<Vec<_>>>()?;
        scored.sort_by(|a, b| objective.order(b.0, a.0));
        Ok(scored.into_iter().take(BEST_CURVES).map(|(_, group)| group).collect())
    }

    /// Draws a run's own picture, and gives its notes.
    pub(super) fn plot_own(
        &self,
        run: &Path,
        environment: &Environment<'_>,
        baselines: &[Baseline],
    ) -> Result<Vec<String>> {
        let options = PlotOptions { out: Some(run.join(PLOT_FILE)), ..PlotOptions::default() };
        let groups = vec![Group::of_run(run)];
        let plot =
            self.draw(groups, Some(environment), &options, Vec::new(), |_| Ok(baselines.to_vec()))?;
        Ok(plot.notes)
    }

    fn draw(
        &self,
        groups: Vec<Group>,
        environment: Option<&Environment<'_>>,
        options: &PlotOptions,
        mut notes: Vec<String>,
        measure_baselines: impl FnOnce(&mut Vec<String>) -> Result<Vec<Baseline>>,
    ) -> Result<Plot> {
        let file = options.out.clone().unwrap_or_else(|| PLOT_FILE.into());
        let picture = Picture::at(&file)?;
        options.size.map_or(Ok(()), Page::check_size)?;
        // The return of self-play says nothing.
        let rivals = rival_columns(&groups);
        let source =
            options.source.unwrap_or(if rivals.is_empty() { Source::Train } else { Source::Eval });
        let logs_of = |group: &Group| group.runs.iter().map(|run| read_log(run, source)).collect();
        // A score by key needs one number of each log, so those are not held together.
        let held = if options.by.is_some() { &[] } else { &groups[..] };
        let logs = held.iter().map(logs_of).collect::<Result<Vec<Vec<Log>>>>()?;
        notes.extend(logs.iter().flatten().flat_map(Log::notes).cloned());
        let is_maze =
            environment.is_some_and(|env| env.problem.objective() == Objective::FewestSteps);
        let columns = match &options.y {
            Some(column) => vec![column.trim().to_lowercase().replace(['-', ' '], "_")],
            None if source == Source::Eval && options.by.is_none() && !rivals.is_empty() => rivals,
            None if is_maze && options.by.is_some() => vec!["mean_steps".to_owned()],
            None if is_maze => vec!["mean_return".to_owned(), "mean_steps".to_owned()],
            None => vec!["mean_return".to_owned()],
        };
        let window = options.smooth.map_or_else(|| default_window(&logs, source), Ok)?;
        let shares_a_panel =
            groups.len() == 1 && columns[0].starts_with(RIVAL_PREFIX) && options.by.is_none();
        let page = page(
            options,
            source,
            environment,
            &groups,
            window,
            if shares_a_panel { 1 } else { columns.len() },
        );
        let env = environment.map(ToString::to_string);
        let mut labels = labels(&groups);
        let (x_label, x_scale, curves) = if let Some(key) = &options.by {
            let study = Study::new(key, &groups, &columns[0], source, &mut notes)?;
            let Some(lines) = study.curves(&groups) else {
                let panels = vec![BarPanel {
                    x_label: y_label(&columns[0], false).to_owned(),
                    bars: study.bars(),
                }];
                chart::write(
                    &BarChart { page, labels: relabelled(labels, options), panels },
                    &picture,
                )?;
                return Ok(Plot { file, env, baselines: Vec::new(), notes });
            };
            let curves;
            (labels, curves) = lines.into_iter().unzip();
            (study.key, Scale::Parameter, vec![curves])
        } else {
            let (x_column, x_label, x_scale) = match options.x {
                XAxis::Episodes => ("episodes", "Training episodes", Scale::Count),
                XAxis::Steps => ("steps", "Training steps", Scale::Count),
                XAxis::Seconds => ("seconds", "Training time (s)", Scale::Amount),
            };
            let curves_of = |column: &String| {
                logs.iter().map(|logs| over_seeds(logs, x_column, column, window)).collect()
            };
            (
                x_label.to_owned(),
                x_scale,
                columns.iter().map(curves_of).collect::<Result<Vec<Vec<Curve>>>>()?,
            )
        };
        let baselines = measure_baselines(&mut notes)?;
        let panels = if shares_a_panel {
            labels =
                columns.iter().map(|column| column.replacen(RIVAL_PREFIX, "against ", 1)).collect();
            vec![panel(SCORE, curves.into_iter().flatten().collect(), &baselines, false)]
        } else {
            columns
                .iter()
                .zip(curves)
                .map(|(column, curves)| panel(column, curves, &baselines, is_maze))
                .collect()
        };
        chart::write(
            &CurveChart { page, x_label, x_scale, labels: relabelled(labels, options), panels },
            &picture,
        )?;
        Ok(Plot { file, env, baselines, notes })
    }

    /// Curves can be drawn without it, so its absence is only a note.
    fn shared_environment(
        &self,
        groups: &[Group],
        notes: &mut Vec<String>,
    ) -> Option<Environment<'_>> {
        let of = |group: &Group| self.environment_of(&Config::read(&group.runs[0])?);
        let shared = of(&groups[0]).and_then(|first| {
            for group in &groups[1..] {
                if !of(group)?.same_as(&first) {
                    return Err(Error::input("the runs are on different environments"));
                }
            }
            Ok(first)
        });
        let reason = match shared {
            Ok(environment) => return Some(environment),
            Err(error) => error.cause().to_owned(),
        };
        notes.push(format!("the plot has no reference lines: {reason}"));
        None
    }
}

/// The scores against rivals that all these runs have logged.
fn rival_columns(groups: &[Group]) -> Vec<String> {
    let of = |group: &Group| -> Vec<String> {
        let log = read_log(&group.runs[0], Source::Eval);
        log.iter()
            .flat_map(Log::column_names)
            .filter(|name| name.starts_with(RIVAL_PREFIX))
            .map(str::to_owned)
            .collect()
    };
    let shared = |all: Vec<String>, more: Vec<String>| {
        all.into_iter().filter(|name| more.contains(name)).collect()
    };
    groups.iter().map(of).reduce(shared).unwrap_or_default()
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
    let reference = |baseline: &Baseline| {
        let name =
            if is_route && baseline.agent == "optimal" { "shortest" } else { baseline.agent };
        let style = crate::eval::baseline::NAMES.iter().position(|&name| name == baseline.agent)?;
        Some(Reference { name, value: baseline.level(column)?, style })
    };
    Panel {
        y_label: y_label(column, is_route).to_owned(),
        logarithmic: is_route,
        curves,
        references: baselines.iter().filter_map(reference).collect(),
    }
}

fn page(
    options: &PlotOptions,
    source: Source,
    environment: Option<&Environment<'_>>,
    groups: &[Group],
    window: u64,
    panels: usize,
) -> Page {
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
    let subtitle: Vec<String> = environment
        .map(ToString::to_string)
        .into_iter()
        .chain(seeds)
        .chain([method.to_owned()])
        .collect();
    let title = environment
        .map_or_else(|| heading.clone(), |env| format!("{heading} on {}", env.entry.name));
    Page {
        title: options.title.clone().unwrap_or(title),
        subtitle: subtitle.join("  ·  "),
        size: options.size.unwrap_or((1600, 800 + 200 * panels as u32)),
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

fn relabelled(mut labels: Vec<String>, options: &PlotOptions) -> Vec<String> {
    labels.iter_mut().zip(&options.labels).for_each(|(label, given)| label.clone_from(given));
    labels
}
