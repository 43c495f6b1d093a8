use std::path::PathBuf;

use crate::{Lab, PlotOptions, Source, XAxis};

use super::output::{self, Done, Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Run or sweep folders, or the monitor.csv or progress.csv of Stable-Baselines3
    #[arg(value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The PNG or SVG to write, or a CSV file for the numbers [default: curve.png]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// What the x axis counts
    #[arg(long, value_enum, default_value_t)]
    x: XAxis,
    /// Plot a sweep's score against this key, such as learner.alpha, or against several: epsilon,c
    #[arg(long, value_name = "KEY", conflicts_with_all = ["x", "smooth"])]
    by: Option<String>,
    /// A column of the log, such as mean_steps, rms_error or total_return, or several: a,b [default: mean_return]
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
    /// Give each value of this swept key a panel
    #[arg(long, value_name = "KEY")]
    panels: Option<String>,
    /// What the x axis is called
    #[arg(long, value_name = "TEXT")]
    xlabel: Option<String>,
    /// What the y axis is called; give it once, or once for each panel
    #[arg(long, value_name = "TEXT")]
    ylabel: Vec<String>,
    /// The ends of the x axis
    #[arg(long, value_name = "LOW,HIGH", value_parser = parse_limits, allow_hyphen_values = true)]
    xlim: Option<[f64; 2]>,
    /// The ends of the y axis; give it once, or once for each panel
    #[arg(long, value_name = "LOW,HIGH", value_parser = parse_limits, allow_hyphen_values = true)]
    ylim: Vec<[f64; 2]>,
    /// Make the x axis logarithmic
    #[arg(long)]
    logx: bool,
    /// Make the y axis logarithmic
    #[arg(long)]
    logy: bool,
    /// Leave out the levels of random, heuristic and optimal, or beside --values the exact ones
    #[arg(long)]
    no_baselines: bool,
    /// Draw the learned values and policy, in place of curves
    #[arg(long, conflicts_with_all = ["x", "by", "y", "source", "smooth", "panels", "xlabel", "ylabel", "xlim", "ylim", "logx", "logy"])]
    values: bool,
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
            panels: self.panels,
            x_label: self.xlabel,
            y_labels: self.ylabel,
            x_limits: self.xlim,
            y_limits: self.ylim,
            log_x: self.logx,
            log_y: self.logy,
            no_baselines: self.no_baselines,
            values: self.values,
        };
        let plot = output::waiting("plotting", || lab.plot(&self.runs, &options))?;
        output::notes(&plot.notes);
        output.either(&plot, &format!("Wrote {}\n", output::quoted(&plot.file)))
    }
}

fn parse_limits(text: &str) -> Result<[f64; 2], String> {
    let ends = text.trim_matches(['[', ']']).split_once([',', ':']);
    let limits = ends.and_then(|(low, high)| low.trim().parse().ok().zip(high.trim().parse().ok()));
    limits.map(Into::into).ok_or_else(|| "write LOW,HIGH, as in -100,0".into())
}
