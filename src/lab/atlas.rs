//! An environment's grids and the names of its states, for screens that show a table's values.

use super::environment::Environment;
use crate::base::error::Result;
use crate::learn::learner::Learned;
use crate::policy::atlas::Atlas;
use crate::registry::listed::Scope;

/// More states would take too long to list, and go by their places or positions.
const MAX_NAMED_STATES: usize = 20_000;

impl Environment<'_> {
    /// For a table.
    pub fn atlas(&self) -> Result<Atlas> {
        self.atlas_with(false)
    }

    pub fn atlas_with(&self, features: bool) -> Result<Atlas> {
        let mut atlas = Atlas::new(features, &|policy| {
            self.problem.policy_maps(&|| Ok(Learned::Policy { policy: policy.clone(), gamma: 1.0 }))
        })?;
        // Training does without a list, so watching must.
        if self.problem.each_state(MAX_NAMED_STATES, &mut |_| Ok(()))?
            && let Ok(listed) = self.problem.list(Scope::Reachable, &self.deadline())
            && let Ok(names) = self.names_in(&listed, &self.deadline())
        {
            let mut env = self.problem.env(self.step_limit);
            for (s, name) in &names.states {
                listed.states.place(*s, &mut *env);
                let mut key = env.blank_key();
                env.write_key(&mut key);
                atlas.names.insert(key, name.clone());
            }
        }
        Ok(atlas)
    }
}
