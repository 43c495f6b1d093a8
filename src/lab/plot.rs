//! From run folders to a chart of their learning curves.

use std::path::{Path, PathBuf};

use ndarray::{Array1, ArrayView1};
use serde::Serialize;

use super::Lab;
use super::catalog::problem::Objective;
use super::config::Config;
use super::environment::Environment;
use super::references::{self, Baseline};
use super::run::log::Log;
use super::run::{CURVE_FILE, EVAL_FILE, PLOT_FILE, runs_near};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::stats::smooth::smooth;
use crate::view::chart::Page;
use crate::view::chart::curves::{Curve, CurveChart, Panel, Reference};
use crate::view::number;

/// By default a training curve is smoothed over about this share of its episodes.
const DEFAULT_WINDOW_SHARE: f64 = 0.05;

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
    /// The PNG to write; `curve.png` in the working folder by default.
    pub out: Option<PathBuf>,
    /// What the x axis counts.
    pub x: XAxis,
    /// A column of the log. By default `mean_return`, and in a maze `mean_steps` below it.
    pub y: Option<String>,
    /// Which log.
    pub source: Source,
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
    /// The PNG.
    pub file: PathBuf,
    /// The runs' environment, if they share one.
    pub env: Option<String>,
    /// The agents whose levels were measured for it.
    pub baselines: Vec<Baseline>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

impl Lab {
    /// Draws the learning curves of some run folders.
    pub fn plot(&self, runs: &[impl AsRef<Path>], options: &PlotOptions) -> Result<Plot> {
        let runs: Vec<&Path> = runs.iter().map(AsRef::as_ref).collect();
        let file = options.out.clone().unwrap_or_else(|| PLOT_FILE.into());
        files::check_png_path(&file)?;
        options.size.map_or(Ok(()), Page::check_size)?;
        if runs.is_empty() {
            return Err(Error::input("there is no run to plot").fix(runs_near(Path::new(""))));
        }
        if options.labels.len() > runs.len() {
            return Err(Error::input("there are more labels than runs")
                .fix("give one --label for each run, in order"));
        }
        let logs =
            runs.iter().map(|run| read_log(run, options.source)).collect::<Result<Vec<_>>>()?;
        let mut notes = Vec::new();
        let environment = self.shared_environment(&runs, &mut notes);
        let is_maze = environment
            .as_ref()
            .is_some_and(|env| env.problem.objective() == Objective::FewestSteps);
        let columns = match &options.y {
            Some(column) => vec![column.trim().to_lowercase().replace(['-', ' '], "_")],
            None if is_maze => vec!["mean_return".to_owned(), "mean_steps".to_owned()],
            None => vec!["mean_return".to_owned()],
        };
        let window = options.smooth.map_or_else(|| default_window(&logs, options.source), Ok)?;
        let (x_column, x_label) = match options.x {
            XAxis::Episodes => ("episodes", "Training episodes"),
            XAxis::Steps => ("steps", "Training steps"),
            XAxis::Seconds => ("seconds", "Training time (s)"),
        };
        let curves_of =
            |column: &String| logs.iter().map(|log| curve(log, x_column, column, window)).collect();
        let curves = columns.iter().map(curves_of).collect::<Result<Vec<Vec<Curve>>>>()?;
        let baselines = environment
            .as_ref()
            .map_or(Ok(Vec::new()), |env| references::measure(env, &mut notes))?;

        let chart = CurveChart {
            page: page(options, environment.as_ref(), window, columns.len()),
            x_label: x_label.to_owned(),
            x_is_whole: options.x != XAxis::Seconds,
            labels: labels(&runs, &options.labels),
            panels: columns
                .iter()
                .zip(curves)
                .map(|(column, curves)| panel(column, curves, &baselines, is_maze))
                .collect(),
        };
        files::write_whole(&file, &[&chart.png()?])?;
        Ok(Plot { file, env: environment.map(|env| env.to_string()), baselines, notes })
    }

    /// Curves can be drawn without it, so its absence is only a note.
    fn shared_environment(
        &self,
        runs: &[&Path],
        notes: &mut Vec<String>,
    ) -> Option<Environment<'_>> {
        let environments = runs.iter().map(|run| self.environment_of(&Config::read(run)?));
        let reason = match environments.collect::<Result<Vec<_>>>() {
            Ok(all) if all.iter().all(|other| other.same_as(&all[0])) => {
                return all.into_iter().next();
            }
            Ok(_) => "the runs are on different environments".to_owned(),
            Err(error) => error.cause().to_owned(),
        };
        notes.push(format!("the plot has no reference lines: {reason}"));
        None
    }
}

fn read_log(run: &Path, source: Source) -> Result<Log> {
    let name = if source == Source::Train { CURVE_FILE } else { EVAL_FILE };
    let path = run.join(name);
    let no_data = |why: String| {
        Error::input(format!("there is nothing to plot in {}: {why}", run.display()))
            .fix(runs_near(run))
    };
    if !path.is_file() {
        return Err(no_data(if run.is_dir() {
            format!("it has no {name}")
        } else {
            "it is not a folder".into()
        }));
    }
    let log = Log::read(&path)?;
    if log.is_empty() { Err(no_data(format!("its {name} has no rows"))) } else { Ok(log) }
}

fn default_window(logs: &[Log], source: Source) -> Result<u64> {
    if source == Source::Eval {
        return Ok(0);
    }
    let mut longest: f64 = 0.0;
    for log in logs {
        longest = longest.max(log.running_total("episodes")?.last().copied().unwrap_or(0.0));
    }
    let window = (longest * DEFAULT_WINDOW_SHARE) as u64;
    let round = 10u64.pow(window.checked_ilog10().unwrap_or(0));
    Ok(window / round * round)
}

fn curve(log: &Log, x_column: &str, y_column: &str, window: u64) -> Result<Curve> {
    let (xs, ys) = (log.running_total(x_column)?, log.column(y_column)?);
    let points = |ys: ArrayView1<'_, f64>| xs.iter().copied().zip(ys.iter().copied()).collect();
    if !smooths(window) {
        return Ok(Curve { points: points(ys), raw: Vec::new() });
    }
    let episodes = log.running_total("episodes")?;
    let block_sizes = Array1::from_shape_fn(episodes.len(), |row| {
        episodes[row] - row.checked_sub(1).map_or(0.0, |row| episodes[row])
    });
    let smoothed = |width: f64| points(smooth(episodes, ys, block_sizes.view(), width).view());
    // Early rows hold fewer episodes than late ones, and would look noisier for that alone.
    let largest_block = block_sizes.fold(0.0, |largest, &size| size.max(largest));
    Ok(Curve { points: smoothed(window as f64), raw: smoothed(largest_block) })
}

/// A narrower window holds one episode.
fn smooths(window: u64) -> bool {
    window > 2
}

fn panel(column: &str, curves: Vec<Curve>, baselines: &[Baseline], is_maze: bool) -> Panel {
    let is_route = is_maze && column == "mean_steps";
    let y_label = match column {
        "mean_return" => "Mean return",
        "mean_steps" if is_route => "Episode length (steps, log)",
        "mean_steps" => "Episode length (steps)",
        other => other,
    };
    let reference = |baseline: &Baseline| {
        let name =
            if is_route && baseline.agent == "optimal" { "shortest" } else { baseline.agent };
        let style = references::NAMES.iter().position(|&name| name == baseline.agent)?;
        Some(Reference { name, value: baseline.level(column)?, style })
    };
    Panel {
        y_label: y_label.to_owned(),
        logarithmic: is_route,
        curves,
        references: baselines.iter().filter_map(reference).collect(),
    }
}

fn page(
    options: &PlotOptions,
    environment: Option<&Environment<'_>>,
    window: u64,
    panels: usize,
) -> Page {
    let (heading, what) = match options.source {
        Source::Train => ("Learning", "training episodes"),
        Source::Eval => ("Evaluation", "without exploration"),
    };
    let method = if smooths(window) {
        format!("local linear smoothing over {} episodes", number::count(window))
    } else {
        format!("{what}, not smoothed")
    };
    let subtitle: Vec<String> =
        environment.map(ToString::to_string).into_iter().chain([method]).collect();
    let title = environment.map_or_else(
        || format!("{heading} curves"),
        |env| format!("{heading} curve on {}", env.entry.name),
    );
    Page {
        title: options.title.clone().unwrap_or(title),
        subtitle: subtitle.join("  ·  "),
        size: options.size.unwrap_or((1600, 800 + 200 * panels as u32)),
    }
}

/// A run goes by its folder's name, or by its whole path if another run has that name too.
fn labels(runs: &[&Path], given: &[String]) -> Vec<String> {
    let own_label = |run: &&Path| match run.file_name() {
        Some(name) if runs.iter().filter(|other| other.file_name() == Some(name)).count() == 1 => {
            name.display().to_string()
        }
        _ => run.display().to_string(),
    };
    given.iter().cloned().chain(runs[given.len()..].iter().map(own_label)).collect()
}
