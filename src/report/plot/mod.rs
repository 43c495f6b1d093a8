//! Charts of learning curves, and of a sweep's score against a key.

#[cfg(not(target_family = "wasm"))]
pub(crate) mod by_key;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod curves;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod figure;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod numbers;

use std::path::PathBuf;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::eval::baseline::Baseline;
use crate::store::columns;
use crate::store::source::Source;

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

/// How to plot. Start from the default and set what differs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlotOptions {
    /// The PNG or SVG to write, or a CSV file for its numbers; `curve.png` in the working folder by default.
    pub out: Option<PathBuf>,
    /// What the x axis counts.
    pub x: XAxis,
    /// In place of that, a key that a sweep varies, or several with commas between them if each setting
    /// has one. A run then gives one score: the mean over all its training, or its last evaluation.
    pub by: Option<String>,
    /// A column of the log, or several with commas between them. By default `mean_return`, in a maze with `mean_steps` below it, and in a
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
    /// A key that a sweep varies, each of whose values gets a panel.
    pub panels: Option<String>,
    /// What the x axis is called.
    pub x_label: Option<String>,
    /// What the y axes are called: one name for all panels, or one for each.
    pub y_labels: Vec<String>,
    /// The ends of the x axis.
    pub x_limits: Option<[f64; 2]>,
    /// The ends of the y axes: one pair for all panels, or one for each.
    pub y_limits: Vec<[f64; 2]>,
    /// Whether the x axis is logarithmic.
    pub log_x: bool,
    /// Whether the y axes are.
    pub log_y: bool,
    /// Whether to leave out the levels of `random`, `heuristic` and `optimal`, or beside `values` the exact ones.
    pub no_baselines: bool,
    /// Whether to draw the learned values and policy, in place of curves.
    pub values: bool,
}

impl PlotOptions {
    /// Whether it says what to draw, and not merely how.
    pub(crate) fn chooses_data(&self) -> bool {
        self.x != XAxis::default()
            || self.by.is_some()
            || self.y.is_some()
            || self.source.is_some()
            || self.values
    }

    /// With what it leaves open taken from a run's `own`.
    pub(crate) fn over(self, own: Self) -> Self {
        fn or<T>(given: Vec<T>, own: Vec<T>) -> Vec<T> {
            if given.is_empty() { own } else { given }
        }
        Self {
            out: self.out,
            smooth: self.smooth.or(own.smooth),
            title: self.title.or(own.title),
            labels: or(self.labels, own.labels),
            size: self.size.or(own.size),
            panels: self.panels.or(own.panels),
            x_label: self.x_label.or(own.x_label),
            y_labels: or(self.y_labels, own.y_labels),
            x_limits: self.x_limits.or(own.x_limits),
            y_limits: or(self.y_limits, own.y_limits),
            log_x: self.log_x || own.log_x,
            log_y: self.log_y || own.log_y,
            no_baselines: self.no_baselines || own.no_baselines,
            ..own
        }
    }

    /// The columns that `y` names.
    pub(crate) fn columns(&self) -> Vec<String> {
        self.y.iter().flat_map(|y| y.split(',')).map(columns::named).collect()
    }

    pub(crate) fn check_limits(&self) -> Result<()> {
        let x = self.x_limits.iter().map(|limits| ("xlim", limits, self.log_x));
        for (name, &[low, high], is_log) in
            x.chain(self.y_limits.iter().map(|limits| ("ylim", limits, self.log_y)))
        {
            let width = high - low;
            if !(width > 1e-9 * low.abs().max(1e-100) && width < 1e100) {
                return Err(Error::input(format!(
                    "`{name}` goes from {low} to {high}, which leaves no room"
                ))
                .fix("give the lower end first, as in 0,1.5"));
            }
            if is_log && low <= 0.0 {
                return Err(Error::input(format!(
                    "`{name}` begins at {low}, which a logarithmic axis cannot show"
                ))
                .fix("begin above 0"));
            }
        }
        Ok(())
    }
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
