//! What a comparison tells beside its scores.

use std::path::Path;

use crate::base::error::Result;
use crate::eval::compare::{Comparison, NamedRun};
use crate::lab::Lab;
use crate::lab::evaluate::{EvalOptions, Participants};

impl Lab {
    /// Adds the environment's notes, those that could not play, and what is known of each run.
    pub(super) fn with_context(
        &self,
        mut comparison: Comparison,
        participants: Participants<'_>,
        options: &EvalOptions<'_>,
    ) -> Result<Comparison> {
        let folders: Vec<&Path> =
            participants.folders.iter().map(|named| named.1.as_path()).collect();
        let hand_ins =
            self.hand_ins(&folders, Some(&participants.environment), options.finds_exact_values)?;
        for ((agent, run), hand_in) in participants.folders.into_iter().zip(hand_ins) {
            comparison.runs.push(NamedRun { agent: agent.to_owned(), run, hand_in });
        }
        comparison.notes.splice(0..0, participants.environment.notes);
        comparison.failures = participants.failures;
        Ok(comparison)
    }
}
