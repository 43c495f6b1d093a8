//! The two logs of a run.

use std::path::Path;

use super::log::Log;
use super::misplaced::runs_near;
use super::{CURVE_FILE, EVAL_FILE};
use crate::base::error::{Error, Result};

/// Which log to plot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Source {
    /// The training episodes, exploration and all.
    #[default]
    Train,
    /// The periodic evaluation, without exploration.
    Eval,
}

impl Source {
    fn file(self) -> &'static str {
        if self == Self::Train { CURVE_FILE } else { EVAL_FILE }
    }

    /// This log of a run, which must have rows.
    pub(crate) fn read(self, run: &Path) -> Result<Log> {
        let log = self.read_even_if_empty(run)?;
        if log.is_empty() {
            return Err(no_data(run, format!("its {} has no rows", self.file())));
        }
        Ok(log)
    }

    pub(crate) fn read_even_if_empty(self, run: &Path) -> Result<Log> {
        match run.join(self.file()) {
            path if path.is_file() => Log::read(&path),
            _ if run.is_dir() => Err(no_data(run, format!("it has no {}", self.file()))),
            _ => Err(no_data(run, "it is not a folder".into())),
        }
    }
}

fn no_data(run: &Path, why: String) -> Error {
    Error::input(format!("there is no curve in {}: {why}", run.display())).fix(runs_near(run))
}
