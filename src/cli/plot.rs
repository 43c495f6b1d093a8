use std::path::PathBuf;

use crate::{Lab, PlotOptions, Source, XAxis};

use super::output::{self, Done, Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Run or sweep folders
    #[arg(value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The PNG or SVG to write [default: curve.png]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// What the x axis counts
    #[arg(long, value_enum, default_value_t)]
    x: XAxis,
    /// Plot a sweep's score against this key, such as learner.alpha
    #[arg(long, value_name = "KEY", conflicts_with_all = ["x", "smooth"])]
    by: Option<String>,
    /// A column of the log, such as mean_steps, epsilon or reach_2048 [default: mean_return]
    #[arg(long, value_name = "COLUMN")]
    y: Option<String>,
    /// Which log to plot [default: train, or eval for a game]
    #[arg(long, value_enum)]
    source: Option<Source>,
    /// Smooth over this many episodes, 0 for none [default: a twentieth of a training curve]
    #[arg(long, value_name = "N", value_parser = super::parse_count)]
    smooth: Option<u64>,
    /// The heading
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// A run's name in the legend; give it once for each run, in order
    #[arg(long, value_name = "TEXT")]
    label: Vec<String>,
    /// The picture's size in pixels [default: 1600x1000]
    #[arg(long, value_name = "WxH", value_parser = super::parse_size)]
    size: Option<(u32, u32)>,
}

impl Arguments {
    pub fn run(self, lab: &Lab, output: Output) -> Done {
        let options = PlotOptions {
            out: self.out,
            x: self.x,
            by: self.by,
            y: self.y,
            source: self.source,
            smooth: self.smooth,
            title: self.title,
            labels: self.label,
            size: self.size,
        };
        let plot = output::waiting("plotting", || lab.plot(&self.runs, &options))?;
        output::notes(&plot.notes);
        output.either(&plot, &format!("Wrote {}\n", output::quoted(&plot.file)))
    }
}
