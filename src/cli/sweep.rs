use std::path::PathBuf;

use crate::{Config, Lab, SweepOptions, TrialStatus};

use super::output::{self, Done, Failure, Output};
use super::signals::Signal;

#[derive(clap::Args)]
pub struct Arguments {
    /// A config with a [sweep] table, or a preset such as cliff-sweep
    config: String,
    /// The sweep's folder; running again with the same one resumes it [default: runs/NAME-sweep]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Train only share I of N, counting from 0
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// The most trials at once [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Print the trials and the memory and disk they need, and train nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace one key, as in sweep.seeds=20
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Arguments {
    pub fn run(self, lab: &Lab, output: Output) -> Done {
        let config = self
            .set
            .iter()
            .map(String::as_str)
            .try_fold(Config::load(&self.config)?, Config::set)?;
        let signal = Signal::watch();
        let bar = output::progress_bar(0, "[{wide_bar}] {pos}/{len} trials  {eta} left");
        let on_progress = |ended, all| {
            signal.defer();
            bar.set_length(all);
            bar.set_position(ended);
            signal.flow()
        };
        let options = SweepOptions {
            out: self.out,
            shard: self.shard,
            threads: self.threads,
            dry_run: self.dry_run,
            on_progress: Some(&on_progress),
            ..SweepOptions::default()
        };
        let report = lab.sweep(&config, &options)?;
        bar.finish_and_clear();
        output::notes(&report.notes);
        let has_results = !self.dry_run
            && report.count(TrialStatus::Trained) + report.count(TrialStatus::Skipped) > 0;
        let next = format!("\nNext:\n  icelab compare {}\n", output::quoted(&report.sweep));
        output.either(&report, &format!("{report}{}", if has_results { &next } else { "" }))?;
        signal.exit()?;
        if report.count(TrialStatus::Failed) > 0 { Err(Failure::Reported(1)) } else { Ok(()) }
    }
}

fn parse_shard(text: &str) -> Result<(usize, usize), String> {
    let parts = text
        .split_once('/')
        .and_then(|(shard, shards)| shard.parse().ok().zip(shards.parse().ok()));
    parts.ok_or_else(|| "write I/N, as in 0/4".into())
}
