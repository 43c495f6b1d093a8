use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use icelab::{Config, Lab, Progress, TrainOptions};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::output::{self, Done, Failure, Output};

const BAR_LENGTH: u64 = 10_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// A config file, or a preset such as ice, road or 2048 (`icelab list` shows all)
    config: String,
    /// The run's folder [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace the config's seed
    #[arg(long, value_name = "N", value_parser = super::parse_count)]
    seed: Option<u64>,
    /// Threads that share an n-tuple network; with more than one, a run cannot be repeated exactly
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    /// Replace one key, as in env.map=my.txt or train.seconds=60
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Arguments {
    pub fn run(self, lab: &Lab, output: Output) -> Done {
        let mut changes = self.set.into_iter().chain(self.seed.map(|seed| format!("seed={seed}")));
        let config =
            changes.try_fold(Config::load(&self.config)?, |config, change| config.set(&change))?;
        let signal = watch_signals();
        let bar = output::progress_bar(BAR_LENGTH, "[{wide_bar}] {percent:>2}%  {msg}");
        let on_progress = |progress: &Progress| {
            let left = progress.seconds * (1.0 / progress.share_done.max(1e-9) - 1.0);
            bar.set_message(format!("{progress}  {} left", clock(left)));
            bar.set_position((progress.share_done * BAR_LENGTH as f64) as u64);
            if signal.load(Ordering::Relaxed) == 0 {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let mut options = TrainOptions::default();
        options.out = self.out;
        options.threads = Some(self.threads);
        options.on_progress = Some(&on_progress);
        let report = lab.train(&config, &options)?;
        bar.finish_and_clear();

        output::notes(&report.notes);
        let run = output::quoted(&report.run);
        let rivals: Vec<&str> =
            report.baselines.iter().rev().map(|baseline| baseline.agent).collect();
        let rivals = if rivals.is_empty() { "random".to_owned() } else { rivals.join(" ") };
        output.either(
            &report,
            &format!("{report}\nNext:\n  icelab replay {run}\n  icelab compare {run} {rivals}\n"),
        )?;
        match signal.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => Err(Failure::Signal(signal as u8)),
        }
    }
}

/// The first Ctrl-C or SIGTERM leaves its number here, so that the run can save itself. A second
/// one ends the process at once.
fn watch_signals() -> Arc<AtomicUsize> {
    let (number, seen) = (Arc::new(AtomicUsize::new(0)), Arc::default());
    for signal in [SIGINT, SIGTERM] {
        // Where a handler cannot be set, the signal keeps its usual effect.
        let _ = signal_hook::flag::register_conditional_shutdown(
            signal,
            128 + signal,
            Arc::clone(&seen),
        )
        .and_then(|_| signal_hook::flag::register(signal, Arc::clone(&seen)))
        .and_then(|_| {
            signal_hook::flag::register_usize(signal, Arc::clone(&number), signal as usize)
        });
    }
    number
}

fn clock(seconds: f64) -> String {
    match seconds.ceil() as u64 {
        seconds @ ..3600 => format!("{}:{:02}", seconds / 60, seconds % 60),
        seconds => format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
    }
}
