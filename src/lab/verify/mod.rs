//! Whether a run's folder holds what its config gives. Its files are first held against each other,
//! which any run allows, and then against a second training.

mod claim;
mod cross_check;
mod retrain;
mod trials;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::Lab;
use super::config::Config;
use super::train::options::TrainProgress;
use crate::base::deadline::Deadline;
use crate::base::error::{ErrorKind, Result};
use crate::base::number;
use crate::eval::hand_in::HandIn;
use crate::report::verification::{Sameness, Verification, Verified};
use crate::store::hand_in::fault::{Checked, Fault};
use crate::store::hand_in::folder::Folder;
use crate::store::hand_in::listed::{ListedRun, list_runs};
use crate::store::policy::SavedPolicy;
use claim::Claim;
use retrain::Retraining;

/// How to verify. Start from the default and set what differs.
#[derive(Clone, Default)]
pub(crate) struct VerifyOptions<'a> {
    /// Whether a folder that cannot be read gets a row, instead of stopping all.
    pub keep_going: bool,
    /// The environment that the runs should have trained in; by default the one that most did.
    pub env: Option<&'a str>,
    /// Whether to work out each policy's exact value too.
    pub exact_values: bool,
    /// Stops all work once it is set.
    pub stop: Arc<AtomicBool>,
    /// Told how the training of each run goes. Breaking stops all.
    pub on_progress: Option<TrainProgress<'a>>,
}

impl Lab {
    /// Checks every file of each run, and marks the copies and the runs of another environment.
    pub(crate) fn verify(
        &self,
        runs: &[impl AsRef<Path>],
        options: &VerifyOptions<'_>,
    ) -> Result<Verification> {
        let lab = self.until(Deadline::at_request(options.stop.clone()));
        let judged_in = options.env.map(|env| lab.environment(env)).transpose()?;
        let mut rows = Vec::new();
        for given in runs.iter().map(AsRef::as_ref) {
            match list_runs(given) {
                Ok(all) => {
                    for listed in &all {
                        lab.deadline.check()?;
                        rows.push(row(&listed.run, lab.verify_one(listed, options), options)?);
                    }
                }
                Err(error) => rows.push(row(given, Err(error.into()), options)?),
            }
        }
        let folders: Vec<&Path> = rows.iter().map(|row| &*row.run).collect();
        let hand_ins = lab.hand_ins(&folders, judged_in.as_ref(), options.exact_values)?;
        for (row, mut hand_in) in rows.iter_mut().zip(hand_ins) {
            // One sweep is no class: where its trials differ in their environment, it says so itself.
            if runs.len() == 1 && judged_in.is_none() && hand_in.other_setting.take().is_some() {
                hand_in.exact_value = None;
            }
            row.hand_in = hand_in;
        }
        Ok(Verification { runs: rows })
    }

    /// A learner that is not here. The policy must name it too, or an edited config would pass.
    fn foreign_learner(&self, run: &Path) -> Option<String> {
        let kind = Config::read(run).ok()?.section("learner").ok()?.text("kind").ok()??;
        let is_foreign =
            self.registry.learner(&kind).is_none() && SavedPolicy::read(run).ok()?.kind == kind;
        is_foreign.then_some(kind)
    }

    fn verify_one(
        &self,
        listed: &ListedRun,
        options: &VerifyOptions<'_>,
    ) -> Checked<(Sameness, String)> {
        listed.check_standing()?;
        let mut folder = Folder::read(&listed.run)?;
        if let Some(kind) = self.foreign_learner(&listed.run) {
            let reason = format!(
                "this program does not have its learner, `{kind}`, and checked nothing more"
            );
            return Ok((Sameness::Unverifiable, reason));
        }
        let claim = Claim::read(self, &listed.run)?;
        trials::check_config(listed, &claim)?;
        folder.cross_check(&claim)?;
        folder.unchecked.extend(listed.unchecked.iter().cloned());

        let obstacle = folder.obstacle().or_else(|| claim.obstacle_to_training());
        if obstacle.is_none() {
            Retraining::new(&claim, &folder, options.on_progress)?.check(&folder)?;
        } else {
            retrain::check_evaluation(&claim, &folder)?;
        }
        let (result, mut reason) = match obstacle.or_else(|| claim.obstacle_to_evaluation()) {
            Some(obstacle) => {
                (Sameness::Unverifiable, format!("{obstacle}; its files agree with each other"))
            }
            None => {
                let episodes = number::counted(folder.done.episodes, "episode");
                (Sameness::Same, format!("trained again for {episodes}"))
            }
        };
        for remark in folder.remarks() {
            reason += &format!("; {remark}");
        }
        Ok((result, reason))
    }
}

fn row(
    run: &Path,
    verified: Checked<(Sameness, String)>,
    options: &VerifyOptions<'_>,
) -> Result<Verified> {
    let (result, reason) = match verified {
        Ok(verified) => verified,
        Err(Fault::Different(reason)) => (Sameness::Different, reason),
        Err(Fault::Error(error))
            if options.keep_going && error.kind() != ErrorKind::Interrupted =>
        {
            (Sameness::Broken, error.in_one_line())
        }
        Err(Fault::Error(error)) => return Err(error),
    };
    Ok(Verified { run: run.to_owned(), result, reason, hand_in: HandIn::default() })
}
