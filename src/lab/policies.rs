//! Learners and saved policies in an environment.

use std::sync::Arc;

use super::environment::Environment;
use crate::base::canvas::Canvas;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Place, Result};
use crate::base::machine;
use crate::base::settings::Settings;
use crate::learn::entry::{Family, LearnerEntry};
use crate::learn::hyperparameters::{Hyperparameters, UNLIMITED_MB};
use crate::learn::learner::{AnyLearner, Learned};
use crate::learn::schedule::Horizon;
use crate::policy::initial::Initial;
use crate::policy::learned::Policy;
use crate::policy::q_table::QTable;
use crate::policy::tabulated::{self, Tabulated};
use crate::policy::task::Task;
use crate::policy::tensor::Tensors;
use crate::report::heat;
use crate::search::expected_return::PolicyValue;
use crate::store::policy::SavedPolicy;

/// A policy is copied into a table at every save, and one in Python takes a second for so many states.
const MAX_TABULATED_STATES: usize = 100_000;

impl Environment<'_> {
    fn task(&self, seed: u64, initial: Initial, max_memory_mb: u64) -> Task {
        Task::new(&*self.problem.env(self.step_limit), seed, initial, max_memory_mb)
    }

    /// For a table of the lab's own, which begins at 0 and has no limit.
    pub(super) fn plain_task(&self) -> Task {
        self.task(0, Initial::constant(0.0), UNLIMITED_MB)
    }

    /// An untrained learner, which reads its own keys from `settings`.
    pub fn learner(
        &self,
        entry: &LearnerEntry,
        settings: &mut Settings,
        seed: u64,
        hyperparameters: Hyperparameters,
    ) -> Result<Box<dyn AnyLearner>> {
        let Some(build) = &entry.build else {
            return self.problem.ntuple_learner(hyperparameters, settings);
        };
        build(settings, &self.task(seed, hyperparameters.initial, hyperparameters.max_growth_mb))
    }

    /// The policy as a table; no arrays if the states cannot be listed, or are too many.
    pub fn tabulate(&self, policy: &dyn Policy) -> Result<Tensors> {
        let task = self.plain_task();
        let Some(format) = task.key_format else { return Ok(Tensors::default()) };
        let mut table = Tabulated::new(&task, policy.is_stochastic())?;
        let mut key = vec![0; format.words];
        let limit = MAX_TABULATED_STATES;
        let is_listed =
            self.problem.each_state(limit, &mut |state| table.add(policy, state, &mut key))?;
        if is_listed { table.save() } else { Ok(Tensors::default()) }
    }

    /// Refuses a policy whose states or actions would mean something else here.
    pub fn check_fit(&self, policy: &SavedPolicy) -> Result<()> {
        policy.check_fit(self, &self.policy_signature(), self.entry.rules_version)
    }

    /// A table needs no learner, so that a run of anyone's can be played.
    pub fn restore(&self, saved: &SavedPolicy) -> Result<Learned> {
        let in_file = |error: Error| error.at(Place::whole(saved.path.display()));
        let mut settings = saved.learner.clone();
        if let Some(entry) = self.learner_to_restore_by(saved)? {
            let mut hyperparameters =
                entry.read_hyperparameters(&mut settings, saved.seed, Horizon::NONE)?;
            if saved.family == Family::Ntuple {
                // Playing needs the weights alone, and they may take all of the machine.
                settings.retain(entry.meaning);
                hyperparameters.max_memory_mb = machine::memory_mb();
            }
            let mut learner = self.learner(entry, &mut settings, saved.seed, hyperparameters)?;
            learner.load_policy(&saved.tensors).map_err(in_file)?;
            return Ok(learner.into_learned(hyperparameters.gamma));
        }
        if saved.family == Family::Tabular {
            let Hyperparameters { gamma, initial, .. } =
                Hyperparameters::read(&mut settings, saved.seed, Horizon::NONE)?;
            let mut table = QTable::new(&self.task(saved.seed, initial, UNLIMITED_MB))?;
            table.load(&saved.tensors).map_err(in_file)?;
            return Ok(Learned::Policy { policy: Arc::new(table), gamma });
        }
        let mut table =
            Tabulated::new(&self.task(saved.seed, Initial::constant(0.0), UNLIMITED_MB), false)?;
        table.load(&saved.tensors).map_err(in_file)?;
        // A key of that name that is the learner's own may hold anything.
        let gamma = settings.number("gamma", 1.0, 0.0..=1.0).unwrap_or(1.0);
        Ok(Learned::Policy { policy: Arc::new(table), gamma })
    }

    /// `None` if a table will do.
    fn learner_to_restore_by(&self, saved: &SavedPolicy) -> Result<Option<&LearnerEntry>> {
        if saved.family == Family::Tabular {
            return Ok(None);
        }
        let entry =
            self.lab.registry.learner(&saved.kind).filter(|entry| entry.family == saved.family);
        let has_own_arrays =
            saved.tensors.shapes().any(|(name, _)| !name.starts_with(tabulated::PREFIX));
        if Tabulated::is_among(&saved.tensors) {
            return Ok(entry.filter(|_| has_own_arrays));
        }
        let (run, kind) = (saved.folder.display(), &saved.kind);
        let missing = Error::input(format!(
            "the policy in {run} needs the learner `{kind}`, which this program does not have: its \
             states could not be listed, so the run holds no table of it"
        ));
        entry.map(Some).ok_or(missing.fix("play it from the program that trained it"))
    }

    /// Exact policy evaluation, within the step limit.
    pub fn evaluate_policy(&self, saved: &SavedPolicy, deadline: Deadline) -> Result<PolicyValue> {
        self.problem.evaluate_policy(self.restore(saved)?, self.step_limit, deadline)
    }

    /// In a game, the worst that can happen to the policy from each seat.
    pub fn worst_results(&self, saved: &SavedPolicy, deadline: Deadline) -> Result<[i8; 2]> {
        self.problem.worst_results(self.restore(saved)?, deadline)
    }

    /// The policy as arrows over its values, if the states lie on a grid.
    pub fn policy_maps(&self, saved: &SavedPolicy) -> Result<Vec<Canvas>> {
        let maps = self.problem.policy_maps(&|| self.restore(saved))?;
        Ok(heat::boards(&maps))
    }
}
