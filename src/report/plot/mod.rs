//! Charts of learning curves, and of a sweep's score against a key.

pub(crate) mod by_key;
pub(crate) mod curves;
pub(crate) mod figure;

use std::path::PathBuf;

use serde::Serialize;

use crate::eval::baseline::Baseline;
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
