//! Training a run again, to see whether its folder holds what its config gives.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Lab;
use super::config::Config;
use super::rivals;
use super::run::log::Log;
use super::run::policy::{Provenance, SavedPolicy};
use super::run::{self, CURVE_FILE, EVAL_FILE, POLICY_FILE, RESULT_FILE, START_FILE};
use super::sweep::folder::Group;
use super::train::report::Outcome;
use super::train::{TrainOptions, TrainProgress};
use crate::base::error::{Error, Result};
use crate::view::number;
use crate::view::table::{Format, Table};

/// A log's numbers may have been through a spreadsheet.
const TOLERANCE: f64 = 1e-4;

/// How to verify. Start from the default and set what differs.
#[derive(Clone, Default)]
pub(crate) struct VerifyOptions<'a> {
    /// Whether a folder that cannot be read gets a row, instead of stopping all.
    pub keep_going: bool,
    /// Told how the training of each run goes.
    pub on_progress: Option<TrainProgress<'a>>,
}

/// What training again showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Sameness {
    /// The policy and the logs are what the config gives.
    Same,
    /// They are not.
    Different,
    /// No run repeats this one.
    Unverifiable,
    /// The folder cannot be read.
    Broken,
}

/// One run's result.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Verified {
    /// The run's folder.
    pub run: PathBuf,
    /// What training again showed.
    pub result: Sameness,
    /// What was compared, or what is wrong.
    pub reason: String,
}

/// The results of some runs.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Verification {
    /// In the order given, with a sweep's trials in its place.
    pub runs: Vec<Verified>,
}

impl Lab {
    /// Trains each run again from its config, and compares the policy and the logs.
    pub(crate) fn verify(
        &self,
        runs: &[impl AsRef<Path>],
        options: &VerifyOptions<'_>,
    ) -> Result<Verification> {
        let mut rows = Vec::new();
        let mut add = |run: &Path, verified: Result<(Sameness, String)>| {
            let (result, reason) = match verified {
                Err(error) if options.keep_going => (Sameness::Broken, error.in_one_line()),
                other => other?,
            };
            rows.push(Verified { run: run.to_owned(), result, reason });
            Ok(())
        };
        for given in runs.iter().map(AsRef::as_ref) {
            match Group::all_in(given) {
                Ok(groups) => groups
                    .iter()
                    .flat_map(|group| &group.runs)
                    .try_for_each(|run| add(run, self.verify_one(run, options)))?,
                Err(error) => add(given, Err(error))?,
            }
        }
        Ok(Verification { runs: rows })
    }

    fn verify_one(&self, run: &Path, options: &VerifyOptions<'_>) -> Result<(Sameness, String)> {
        let outcome: Option<Outcome> = run::read_json(&run.join(RESULT_FILE))?;
        let (policy, provenance) = match &outcome {
            Some(outcome) if !run.join(POLICY_FILE).exists() => (
                None,
                Provenance {
                    done: outcome.done,
                    threads: outcome.threads,
                    ..Provenance::default()
                },
            ),
            _ => {
                let policy = SavedPolicy::read(run)?;
                let provenance = policy.provenance;
                (Some(policy), provenance)
            }
        };
        let config = Config::read(run)?;
        let unrepeatable = match provenance {
            Provenance { threads: 0, .. } => Some("it was imported".to_owned()),
            Provenance { threads: threads @ 2.., .. } => {
                Some(format!("it was trained on {threads} threads"))
            }
            Provenance { cut_short: true, .. } => Some("it stopped at its memory limit".to_owned()),
            _ if provenance.done.episodes == 0 => {
                Some("it stopped before its first episode".to_owned())
            }
            _ => rivals::named_in(&config)?
                .into_iter()
                .find(|agent| {
                    !self.entrant(agent).is_ok_and(|entrant| entrant.kind.is_repeatable())
                })
                .map(|agent| {
                    format!("it played `{agent}`, which goes by another run or by the clock")
                }),
        };
        if let Some(reason) = unrepeatable {
            return Ok((Sameness::Unverifiable, reason));
        }
        let episodes = provenance.done.episodes;
        let claimed = self.experiment(&config)?.plan.budget;
        if outcome.is_some() && !claimed.is_counted_out(provenance.done)
            || episodes > claimed.counts.episodes
        {
            return Ok((
                Sameness::Different,
                format!("it trained {episodes} episodes, which is not its config's budget"),
            ));
        }
        let scratch =
            tempfile::tempdir().map_err(|error| Error::writing(&std::env::temp_dir(), error))?;
        let config = config.set(&format!("train.episodes={episodes}"))?.set("train.keep=policy")?;
        // An unfinished run has no closing evaluation, and that might never end.
        let config = match outcome {
            None if provenance.score.is_none() => config.set(&format!("eval.until={episodes}"))?,
            _ => config,
        };
        let training = TrainOptions { on_progress: options.on_progress, ..TrainOptions::default() };
        let again = self.supervised(&training, |lab, supervisor| {
            lab.train_in(scratch.path(), lab.experiment(&config)?, supervisor, false)
        })?;
        if again.stop == crate::Stop::Interrupted {
            return Err(crate::base::deadline::interrupted());
        }

        let mut compared = Vec::new();
        if let Some(policy) = &policy {
            let again = SavedPolicy::read(scratch.path())?;
            if policy.tensors != again.tensors || policy.resolved_learner != again.resolved_learner
            {
                return Ok((Sameness::Different, "its config gives another policy".to_owned()));
            }
            compared.push("policy");
        }
        // A run's best policy has no logs of its own.
        for file in [CURVE_FILE, EVAL_FILE].into_iter().filter(|_| provenance.score.is_none()) {
            let [given, again] = [run, scratch.path()].map(|folder| Log::read(&folder.join(file)));
            if let Some(difference) = first_difference(&given?, &again?, outcome.is_some())? {
                return Ok((Sameness::Different, format!("{file} {difference}")));
            }
            compared.push(file);
        }
        let start = if run.join(START_FILE).exists() {
            ", from a warm start that is taken on trust"
        } else {
            ""
        };
        Ok((
            Sameness::Same,
            format!(
                "{} after {}{start}",
                compared.join(", "),
                number::counted(episodes, "episode")
            ),
        ))
    }
}

/// An unfinished run's log may lack the closing row, or go on past its checkpoint.
fn first_difference(given: &Log, again: &Log, is_finished: bool) -> Result<Option<String>> {
    let episodes = again.column("episodes")?;
    let rows = if is_finished { episodes.len() } else { episodes.len().saturating_sub(1) };
    let given_rows = given.column("episodes")?.len();
    if given_rows < rows || is_finished && given_rows > rows {
        return Ok(Some(format!("has {given_rows} rows, not {rows}")));
    }
    for name in again.column_names().filter(|&name| name != "seconds") {
        let (given, again) = (given.column(name)?, again.column(name)?);
        if let Some(row) = (0..rows)
            .find(|&row| (given[row] - again[row]).abs() > TOLERANCE * again[row].abs().max(1.0))
        {
            return Ok(Some(format!(
                "has {name} {}, not {}, at episode {}",
                given[row], again[row], episodes[row]
            )));
        }
    }
    Ok(None)
}

impl Verification {
    /// Whether no run is different or broken.
    pub fn passed(&self) -> bool {
        self.runs.iter().all(|run| matches!(run.result, Sameness::Same | Sameness::Unverifiable))
    }

    /// A row for each run.
    pub fn table(&self, format: Format) -> String {
        let mut table = Table::new(3);
        table.push(["run", "result", "reason"]);
        for Verified { run, result, reason } in &self.runs {
            table.push([&run.display().to_string(), &format!("{result:?}").to_lowercase(), reason]);
        }
        table.render(format)
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.table(Format::Text))
    }
}
