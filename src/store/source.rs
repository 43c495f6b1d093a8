//! The two logs of a run.

use std::path::Path;

use super::log::Log;
use super::misplaced::runs_near;
use super::sb3::Sb3Files;
use super::{CURVE_FILE, EVAL_FILE};
use crate::base::error::{Error, Result};
use crate::base::files;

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
        self.read_for(run, &[])
    }

    /// The same, or else the log of Stable-Baselines3 there that has these `columns`.
    pub(crate) fn read_for(self, run: &Path, columns: &[String]) -> Result<Log> {
        let (log, name) = match Sb3Files::at(run) {
            None => (self.read_even_if_empty(run)?, self.file()),
            Some(files) if self == Self::Train => (files.training(columns)?, "log"),
            Some(files) => (files.evaluations()?.ok_or_else(|| no_evaluations(run))?, "log"),
        };
        if log.is_empty() {
            return Err(no_data(run, format!("its {name} has no rows")));
        }
        Ok(log)
    }

    pub(crate) fn read_even_if_empty(self, run: &Path) -> Result<Log> {
        match run.join(self.file()) {
            path if files::is_file(&path) => Log::read(&path),
            _ if run.is_dir() => Err(no_data(run, format!("it has no {}", self.file()))),
            _ if run.is_file() => {
                Err(no_data(run, "it is not a folder, nor a log of Stable-Baselines3".into()))
            }
            _ => Err(no_data(run, "it is not a folder".into())),
        }
    }
}

fn no_evaluations(path: &Path) -> Error {
    Error::input(format!("there are no evaluations in {}", path.display()))
        .fix("use --source train, or give the progress.csv of a training with an `EvalCallback`")
}

fn no_data(run: &Path, why: String) -> Error {
    Error::input(format!("there is no curve in {}: {why}", run.display())).fix(runs_near(run))
}
