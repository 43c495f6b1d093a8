//! Training that begins from another run's policy.

use std::path::Path;

use super::environment::Environment;
use crate::base::error::{Error, Place, Result};
use crate::base::files;
use crate::base::settings::Settings;
use crate::learn::entry::{Family, LearnerEntry};
use crate::learn::learner::AnyLearner;
use crate::store::START_FILE;
use crate::store::policy::SavedPolicy;

const KEY: &str = "warm_start";

pub(crate) struct WarmStart(SavedPolicy);

impl WarmStart {
    /// Reads the policy that `learner` names, if any. Keys that give its values their meaning are
    /// taken from it where `learner` leaves them out.
    pub fn read(
        learner: &mut Settings,
        kind: &LearnerEntry,
        environment: &Environment<'_>,
    ) -> Result<Option<Self>> {
        let Some(path) = learner.path(KEY)? else { return Ok(None) };
        let mut policy = SavedPolicy::read(&path).map_err(|error| error.at(learner.place(KEY)))?;
        environment.check_fit(&policy).map_err(|error| error.at(learner.place(KEY)))?;
        if policy.family != kind.family
            || kind.family == Family::OwnPolicy && policy.kind != kind.name
        {
            let theirs = &policy.kind;
            let ours = kind.name;
            return Err(learner
                .error(KEY, format!("names a run of `{theirs}`, whose values `{ours}` cannot use"))
                .fix(format!("set learner.kind = \"{theirs}\"")));
        }
        // A preset's tuples give way to those of a run that `--set` names.
        let their_tuples = policy.resolved_learner.get("tuples").and_then(toml::Value::as_str);
        if !learner.is_array("tuples") && learner.text("tuples")?.as_deref() != their_tuples {
            learner.drop_outdated(KEY, |key| kind.family == Family::Ntuple && key == "tuples");
        }
        let discount: &[&str] = if kind.takes("gamma") { &["gamma"] } else { &[] };
        policy.learner.retain(&[kind.meaning, discount].concat());
        learner.fill(&policy.learner);
        learner.record(KEY, START_FILE);
        Ok(Some(Self(policy)))
    }

    /// Refuses resolved settings under which the policy's values would mean something else.
    pub fn check(&self, learner: &Settings, kind: &LearnerEntry) -> Result<()> {
        let ours = learner.clone().into_resolved();
        let promotes = ours.get("promote") == Some(&true.into());
        for &key in kind.meaning {
            let Some(theirs) = self.0.resolved_learner.get(key) else { continue };
            // Later stages may be added, if they start from those before.
            let is_extended = |ours: &toml::Value| {
                let lists = ours.as_array().zip(theirs.as_array());
                key == "stages"
                    && promotes
                    && lists.is_some_and(|(ours, theirs)| ours.starts_with(theirs))
            };
            if !ours.get(key).is_some_and(|ours| ours == theirs || is_extended(ours)) {
                return Err(learner
                    .error(key, format!("differs from that of {}", self.0.path.display()))
                    .fix(format!("for a warm start, leave it out or set it to {theirs}")));
            }
        }
        Ok(())
    }

    pub fn load_into(&self, learner: &mut dyn AnyLearner) -> Result<()> {
        let SavedPolicy { path, tensors, .. } = &self.0;
        learner.load_policy(tensors).map_err(|error| error.at(Place::whole(path.display())))
    }

    /// Hands the values to a learner, and copies the policy into its run, which then needs no other.
    pub fn apply(self, learner: &mut dyn AnyLearner, folder: &Path) -> Result<()> {
        self.load_into(learner)?;
        let path = &self.0.path;
        let bytes = files::read(path).map_err(|error| Error::reading(path, &error))?;
        files::write_whole(&folder.join(START_FILE), &[&bytes])
    }
}
