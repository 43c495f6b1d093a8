use std::path::PathBuf;

use crate::lab::verify::VerifyOptions;
use crate::report::table::Format;
use crate::{Lab, Progress};

use super::output::{Done, Failure, Output};
use super::signals::Signal;
use super::train;

#[derive(clap::Args)]
pub struct Arguments {
    /// Run or sweep folders
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// Give a folder that cannot be read its row and its reason, and go on
    #[arg(long)]
    keep_going: bool,
    /// Fail for a run that is unverifiable, too
    #[arg(long)]
    strict: bool,
    /// Mark the runs that trained in another environment than this [default: that of most runs]
    #[arg(long, value_name = "ENV")]
    env: Option<String>,
    /// How to print the table
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Arguments {
    pub fn run(self, lab: &Lab, output: Output) -> Done {
        let bar = train::training_bar();
        // Work that is stopped removes its scratch folder, and a process that is ended does not.
        let signal = Signal::watch();
        let on_progress = |progress: &Progress| {
            train::show(&bar, progress);
            signal.flow()
        };
        let options = VerifyOptions {
            keep_going: self.keep_going,
            env: self.env.as_deref(),
            exact_values: output.json || self.format == Format::Csv,
            stop: signal.deferred_to_flag(),
            on_progress: Some(&on_progress),
        };
        let verification = lab.verify(&self.runs, &options);
        bar.finish_and_clear();
        signal.exit()?;
        let verification = verification?;
        output.either(&verification, &verification.table(self.format))?;
        if verification.passed(self.strict) { Ok(()) } else { Err(Failure::Reported(1)) }
    }
}
