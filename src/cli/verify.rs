use std::ops::ControlFlow;
use std::path::PathBuf;

use crate::lab::verify::VerifyOptions;
use crate::view::table::Format;
use crate::{Lab, Progress};

use super::output::{Done, Failure, Output};
use super::train;

#[derive(clap::Args)]
pub struct Arguments {
    /// Run or sweep folders
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// Give a folder that cannot be read its row and its reason, and go on
    #[arg(long)]
    keep_going: bool,
    /// How to print the table
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Arguments {
    pub fn run(self, lab: &Lab, output: Output) -> Done {
        let bar = train::training_bar();
        let on_progress = |progress: &Progress| {
            train::show(&bar, progress);
            ControlFlow::Continue(())
        };
        let options =
            VerifyOptions { keep_going: self.keep_going, on_progress: Some(&on_progress) };
        let verification = lab.verify(&self.runs, &options)?;
        bar.finish_and_clear();
        output.either(&verification, &verification.table(self.format))?;
        if verification.passed() { Ok(()) } else { Err(Failure::Reported(1)) }
    }
}
