use std::path::PathBuf;

use crate::Lab;
use crate::lab::import::ImportOptions;

use super::output::{self, Done, Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// A weight file (.w) that TDL2048+ wrote
    file: PathBuf,
    /// The run's folder [default: a new one under runs/]
    #[arg(long, value_name = "RUN")]
    out: Option<PathBuf>,
    /// The stage thresholds that it was trained with, as in 0,16384
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    stages: Vec<u32>,
}

impl Arguments {
    pub fn run(self, lab: &Lab, output: Output) -> Done {
        let options = ImportOptions { out: self.out, stages: self.stages };
        let import = output::waiting("importing", || lab.import(&self.file, &options))?;
        let run = output::quoted(&import.run);
        output.either(&import, &format!("Imported into {run}\n\nNext:\n  icelab eval {run}\n"))
    }
}
