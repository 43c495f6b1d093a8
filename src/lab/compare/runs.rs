//! The runs among the agents: what a teacher wants beside their scores.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::error::Result;
use crate::lab::Lab;
use crate::lab::evaluate::EvalOptions;
use crate::lab::field::Field;
use crate::lab::hand_ins::{self, HandIn};

/// The runs that were named, whether or not they could play.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Runs(pub Vec<Run>);

#[derive(Clone, Debug, Serialize)]
pub(super) struct Run {
    /// As it was given.
    pub agent: String,
    run: PathBuf,
    #[serde(flatten)]
    pub hand_in: HandIn,
}

impl Lab {
    pub(super) fn runs_of(&self, field: &Field<'_>, options: &EvalOptions<'_>) -> Result<Runs> {
        let folders: Vec<&Path> = field.folders.iter().map(|named| named.1.as_path()).collect();
        let hand_ins =
            self.hand_ins(&folders, Some(&field.environment), options.finds_exact_values)?;
        let mut runs = Vec::new();
        for ((agent, run), hand_in) in field.folders.iter().zip(hand_ins) {
            runs.push(Run { agent: (*agent).to_owned(), run: run.clone(), hand_in });
        }
        Ok(Runs(runs))
    }
}

impl Runs {
    pub fn marks(&self) -> String {
        hand_ins::list_marks(self.0.iter().map(|run| (&run.agent, &run.hand_in)))
    }

    /// An agent's part of its row, which is empty if it is no run.
    pub fn cells(&self, given: &str) -> Vec<String> {
        let run = self.0.iter().find(|run| run.agent == given);
        run.map(|run| run.hand_in.cells().into()).unwrap_or_default()
    }
}
