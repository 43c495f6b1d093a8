//! What a plot shows: which columns of which log, in which panels, under which words.

use std::path::Path;

use super::by_key::{self, Point, swept_keys};
use super::curves::{Logs, default_window, mean_over_seeds, smooths};
use super::{PlotOptions, XAxis};
use crate::base::error::{Error, Result};
use crate::base::number;
use crate::eval::baseline::{Baseline, NAMES};
use crate::eval::info::EnvInfo;
use crate::eval::objective::Objective;
use crate::report::chart::Page;
use crate::report::chart::bars::{BarChart, BarPanel};
use crate::report::chart::curves::{BaselineLevel, Curve, CurveChart, Panel, Scale};
use crate::stats::interval::FEW_SAMPLES;
use crate::stats::moments::range_of;
use crate::store::columns::{
    OPTIMAL_ACTIONS, REGRET, RMS_ERROR, START_SQUARED_ERROR, TOTAL_RETURN, is_running,
};
use crate::store::group::Group;
use crate::store::journal::OPPONENT_PREFIX;
use crate::store::source::Source;
use crate::store::sweep::label;

const SCORE: &str = "Score (a win is 1, a draw a half)";
const MAX_PANELS: usize = 12;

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
    /// The groups that share a panel.
    parts: Vec<Part>,
}

struct Part {
    title: String,
    /// The key that its groups agree in.
    key: Option<String>,
    members: Vec<usize>,
}

/// A chart's curves, as yet without their baselines.
pub(crate) struct Curves {
    x_label: String,
    x_scale: Scale,
    /// The smoothing window, in episodes.
    window: u64,
    /// For each column, and within that each part, its labelled curves.
    panels: Vec<Vec<(String, Curve)>>,
}

/// For each column, each group and each of its seeds.
pub(crate) type Scores = [Vec<Vec<f64>>];

impl<'a> Figure<'a> {
    pub fn new(
        options: &'a PlotOptions,
        env: Option<&'a EnvInfo>,
        groups: &'a [Group],
    ) -> Result<Self> {
        let mut opponents = shared_columns(groups, Source::Eval);
        opponents.retain(|name| name.starts_with(OPPONENT_PREFIX));
        // The return of self-play says nothing.
        let usual = if opponents.is_empty() { Source::Train } else { Source::Eval };
        let source = options.source.unwrap_or(usual);
        let is_maze = env.is_some_and(|env| env.objective == Objective::FewestSteps);
        let columns = match &options.y {
            Some(_) => options.columns(),
            None if source == Source::Eval && options.by.is_none() && !opponents.is_empty() => {
                opponents
            }
            None if is_maze && options.by.is_none() && !is_prediction(groups, source) => {
                vec!["mean_return".to_owned(), "mean_steps".to_owned()]
            }
            None => vec![usual_column(groups, source, is_maze).to_owned()],
        };
        let parts = parts(options, groups)?;
        let panels = parts.len() * columns.len();
        if panels > MAX_PANELS && (options.y.is_some() || options.panels.is_some()) {
            return Err(Error::input(format!(
                "that makes {panels} panels, and a plot holds {MAX_PANELS}"
            ))
            .fix("give fewer columns to `y`, or `panels` a key with fewer values"));
        }
        for (name, given) in [("ylabel", options.y_labels.len()), ("ylim", options.y_limits.len())]
        {
            if given > 1 && given != panels {
                let panels = number::counted(panels as u64, "panel");
                return Err(Error::input(format!("`{name}` is given {given} times, for {panels}"))
                    .fix("give one for all panels, or one for each"));
            }
        }
        Ok(Self { options, env, groups, source, columns, is_maze, parts })
    }

    /// From the logs of each group.
    pub fn learning_curves(&self, logs: &[Logs]) -> Result<Curves> {
        let window = match self.options.smooth {
            Some(window) => window,
            // These have no noise from episode to episode.
            None if self
                .columns
                .iter()
                .all(|column| is_running(column) || column.ends_with("_error")) =>
            {
                0
            }
            None => default_window(logs, self.source)?,
        };
        let (x_column, x_label, x_scale) = match self.options.x {
            XAxis::Episodes => ("episodes", "Training episodes", Scale::Count),
            XAxis::Steps => ("steps", "Training steps", Scale::Count),
            XAxis::Seconds => ("seconds", "Training time (s)", Scale::Amount),
        };
        let labels = labels(self.groups);
        let mut panels = Vec::new();
        for column in &self.columns {
            for part in &self.parts {
                let mut curves = Vec::new();
                for &index in &part.members {
                    let others = without(&self.groups[index], part.key.iter());
                    let name =
                        if part.key.is_some() { label(&others) } else { labels[index].clone() };
                    curves.push((name, logs[index].curve(x_column, column, window)?));
                }
                panels.push(curves);
            }
        }
        Ok(Curves { x_label: x_label.to_owned(), x_scale, window, panels })
    }

    /// `None` if the key `by` is not a number.
    pub fn curves_by_key(&self, by: &str, scores: &Scores) -> Result<Option<Curves>> {
        let keys = swept_keys(by, self.groups)?;
        let xs =
            self.groups.iter().zip(&keys).map(|(group, key)| by_key::number(&group.values[key]));
        let Some(xs) = xs.collect::<Option<Vec<f64>>>() else { return Ok(None) };
        let mut panels = Vec::new();
        for scores in scores {
            for part in &self.parts {
                let point = |&index: &usize| Point {
                    x: xs[index],
                    others: without(&self.groups[index], part.key.iter().chain([&keys[index]])),
                    scores: &scores[index],
                };
                panels.push(by_key::curves(&part.members.iter().map(point).collect::<Vec<_>>()));
            }
        }
        let x_label = if by.contains(',') { by.to_owned() } else { keys[0].clone() };
        Ok(Some(Curves { x_label, x_scale: Scale::Parameter, window: 0, panels }))
    }

    pub fn bar_chart(&self, scores: &Scores) -> BarChart {
        let panel = |(column, scores): (&String, &Vec<Vec<f64>>)| {
            let seen = range_of(scores.iter().flatten().copied());
            BarPanel {
                x_label: self
                    .options
                    .x_label
                    .as_deref()
                    .unwrap_or(y_label(column, false))
                    .to_owned(),
                bars: scores.iter().map(|scores| mean_over_seeds(scores, seen)).collect(),
            }
        };
        BarChart {
            page: self.page(0, 1, false),
            labels: self.relabelled(labels(self.groups)),
            panels: self.columns.iter().zip(scores).map(panel).collect(),
        }
    }

    pub fn curve_chart(&self, curves: Curves, baselines: &[Baseline]) -> CurveChart {
        let Curves { x_label, x_scale, window, panels: mut labelled } = curves;
        let options = self.options;
        let mut columns: Vec<&str> = self.columns.iter().map(String::as_str).collect();
        // One run's scores against its opponents share a panel.
        if self.groups.len() == 1
            && columns.iter().all(|column| column.starts_with(OPPONENT_PREFIX))
            && options.by.is_none()
        {
            let against =
                columns.iter().map(|column| column.replacen(OPPONENT_PREFIX, "against ", 1));
            labelled =
                vec![against.zip(labelled.into_iter().flatten().map(|(_, curve)| curve)).collect()];
            columns = vec![SCORE];
        }
        // A name has one place in the legend, and so one colour, in all panels.
        let mut labels: Vec<String> = Vec::new();
        let mut panels = Vec::new();
        for (index, curves) in labelled.into_iter().enumerate() {
            let mut panel = panel(columns[index / self.parts.len()], baselines, self.is_maze);
            panel.title.clone_from(&self.parts[index % self.parts.len()].title);
            panel.logarithmic |= options.log_y;
            panel.limits = options.y_limits.get(index).or(options.y_limits.first()).copied();
            panel.logarithmic &= panel.limits.is_none_or(|[low, _]| low > 0.0);
            if let Some(given) = options.y_labels.get(index).or(options.y_labels.first()) {
                panel.y_label.clone_from(given);
            }
            for (name, curve) in curves {
                let is_free =
                    |at: &usize| panel.curves.get(*at).is_none_or(|curve| curve.points.is_empty());
                let place = (0..labels.len()).filter(is_free).find(|&at| labels[at] == name);
                let place = place.unwrap_or_else(|| {
                    labels.push(name);
                    labels.len() - 1
                });
                panel.curves.resize_with(labels.len(), Curve::default);
                panel.curves[place] = curve;
            }
            panels.push(panel);
        }
        let mut curves = panels.iter().flat_map(|panel| &panel.curves);
        let has_band = curves.any(|curve| curve.band.iter().any(|[low, high]| low < high));
        CurveChart {
            page: self.page(window, panels.len(), has_band),
            x_label: options.x_label.clone().unwrap_or(x_label),
            x_scale: if options.log_x { Scale::Logarithmic } else { x_scale },
            x_limits: options.x_limits,
            labels: self.relabelled(labels),
            panels,
        }
    }

    fn relabelled(&self, mut labels: Vec<String>) -> Vec<String> {
        for (label, given) in labels.iter_mut().zip(&self.options.labels) {
            label.clone_from(given);
        }
        labels
    }

    fn page(&self, window: u64, panels: usize, has_band: bool) -> Page {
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
        let counts = groups.iter().map(Group::seeds).filter(|&seeds| seeds > 1);
        let seeds = counts.clone().min().zip(counts.max()).map(|(fewest, most)| {
            if most < FEW_SAMPLES && groups[0].summary.is_none() {
                format!("{fewest} seeds, their range")
            } else if fewest < FEW_SAMPLES && groups[0].summary.is_none() {
                format!("95% intervals, or the range of under {FEW_SAMPLES} seeds")
            } else {
                format!("{} seeds, 95% intervals", number::count(fewest as u64))
            }
        });
        let intervals = seeds.or(has_band.then(|| "95% intervals over episodes".to_owned()));
        let subtitle: Vec<String> = env
            .map(|env| brief(&env.spec))
            .into_iter()
            .chain(intervals)
            .chain([method.to_owned()])
            .collect();
        let title = env.map_or_else(|| heading.clone(), |env| format!("{heading} on {}", env.kind));
        Page {
            title: options.title.clone().unwrap_or(title),
            subtitle: subtitle.join("  ·  "),
            size: options
                .size
                .unwrap_or((1600, (800 + 200 * panels as u32).max(450 * panels as u32))),
        }
    }
}

/// The first settings of a long spec, which would crowd out the rest of a subtitle.
fn brief(spec: &str) -> String {
    const ROOM: usize = 60;
    let cut = spec.match_indices(',').map(|comma| comma.0).take_while(|&at| at < ROOM).last();
    match cut {
        Some(cut) if spec.len() > ROOM => format!("{},…", &spec[..cut]),
        _ => spec.to_owned(),
    }
}

fn y_label(column: &str, is_route: bool) -> &str {
    match column {
        "mean_return" => "Mean return",
        "mean_steps" if is_route => "Episode length (steps, log)",
        "mean_steps" => "Episode length (steps)",
        TOTAL_RETURN => "Cumulative reward",
        RMS_ERROR => "RMS error",
        START_SQUARED_ERROR => "Squared error of the start's value",
        OPTIMAL_ACTIONS => "Share of optimal actions",
        REGRET => "Regret",
        other => other,
    }
}

fn panel(column: &str, baselines: &[Baseline], is_maze: bool) -> Panel {
    let is_route = is_maze && column == "mean_steps";
    let level = |baseline: &Baseline| {
        let name = match baseline.agent {
            "optimal" if is_route => "shortest",
            // Another policy may return more.
            "optimal" if baseline.gamma.is_some() => "γ-optimal",
            agent => agent,
        };
        let style = NAMES.iter().position(|&name| name == baseline.agent)?;
        Some(BaselineLevel { name, value: baseline.level(column)?, style })
    };
    Panel {
        y_label: y_label(column, is_route).to_owned(),
        logarithmic: is_route,
        baselines: baselines.iter().filter_map(level).collect(),
        ..Panel::default()
    }
}

fn parts(options: &PlotOptions, groups: &[Group]) -> Result<Vec<Part>> {
    let Some(given) = &options.panels else {
        return Ok(vec![Part {
            title: String::new(),
            key: None,
            members: (0..groups.len()).collect(),
        }]);
    };
    let mut parts: Vec<Part> = Vec::new();
    for (index, key) in swept_keys(given, groups)?.into_iter().enumerate() {
        let title =
            label(&toml::Table::from_iter([(key.clone(), groups[index].values[&key].clone())]));
        match parts.iter_mut().find(|part| part.title == title) {
            Some(part) => part.members.push(index),
            None => parts.push(Part { title, key: Some(key), members: vec![index] }),
        }
    }
    Ok(parts)
}

/// A group's swept keys and values, but for some.
fn without<'k>(group: &Group, keys: impl Iterator<Item = &'k String> + Clone) -> toml::Table {
    let mut values = group.values.clone();
    values.retain(|key, _| !keys.clone().any(|other| other == key));
    values
}

/// The columns that all these groups have logged.
fn shared_columns(groups: &[Group], source: Source) -> Vec<String> {
    let shared = |mut all: Vec<String>, more: Vec<String>| {
        all.retain(|name| more.contains(name));
        all
    };
    groups.iter().map(|group| group.columns(source)).reduce(shared).unwrap_or_default()
}

/// A predictor's return is that of the policy that it was given, so only its error tells of learning.
fn is_prediction(groups: &[Group], source: Source) -> bool {
    let has = |group: &Group, column: &str| group.columns(source).iter().any(|name| name == column);
    groups.iter().all(|group| has(group, RMS_ERROR) && !has(group, REGRET))
}

/// The one column that best tells how well these groups learn.
pub(crate) fn usual_column(groups: &[Group], source: Source, is_maze: bool) -> &'static str {
    if is_prediction(groups, source) {
        RMS_ERROR
    } else if is_maze {
        "mean_steps"
    } else {
        "mean_return"
    }
}

/// A run goes by its folder's name, or by its whole path if another run has that name too.
pub(crate) fn labels(groups: &[Group]) -> Vec<String> {
    let first_runs = || groups.iter().filter_map(|group| group.runs.first());
    let own_label = |run: &Path| match run.file_name() {
        Some(name) if first_runs().filter(|other| other.file_name() == Some(name)).count() == 1 => {
            name.display().to_string()
        }
        _ => run.display().to_string(),
    };
    groups
        .iter()
        .map(|group| group.name.clone().unwrap_or_else(|| own_label(&group.runs[0])))
        .collect()
}
