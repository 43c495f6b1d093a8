//! The rows of a Q-table whose environment cannot be listed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::named::{action_names, key_name};
use crate::base::error::{Error, Result};
use crate::env::any::AnyEnv;
use crate::env::simulator::Status;
use crate::lab::environment::Environment;
use crate::learn::entry::Family;
use crate::policy::q_table::{QTable, UNKNOWN};
use crate::policy::state_values::{POLICY_ARRAYS, VALUES};
use crate::report::values::Names;
use crate::store::policy::SavedPolicy;

impl Environment<'_> {
    /// The states that training visited, and their Q-values row by row. A game's states go by their
    /// positions, and others by their keys.
    pub(super) fn visited_rows(&self, saved: &SavedPolicy) -> Result<(Arc<Names>, Vec<f64>)> {
        let is_prediction =
            self.predicted_by(saved)?.is_some() && saved.tensors.0.contains_key(VALUES);
        let [keys, ratings] = if is_prediction { POLICY_ARRAYS } else { QTable::ARRAYS };
        if saved.family != Family::Tabular && !is_prediction {
            return Err(Error::input(format!(
                "`{}` keeps no table, and the states of `{}` cannot be listed or are too many",
                saved.kind, self.entry.name
            ))
            .fix("see the values of one episode with `icelab replay`"));
        }
        let env = self.problem.env(self.step_limit);
        let keys: Vec<u64> = saved.tensors.get(keys)?;
        let rows =
            keys.chunks(env.blank_key().len()).enumerate().filter(|(_, key)| key[0] != UNKNOWN);
        let mut positions: FxHashMap<&[u64], Option<String>> = FxHashMap::default();
        if self.entry.is_game {
            positions.extend(rows.clone().map(|(_, key)| (key, None)));
            self.find_positions(env.fork(), &mut positions)?;
        }
        let mut name = |key| positions.remove(key).flatten().unwrap_or_else(|| key_name(key));
        let states = rows.map(|(s, key)| (s, name(key))).collect();
        let names = Names { states, actions: action_names(&*env), terminals: Vec::new() };
        Ok((Arc::new(names), saved.tensors.get(ratings)?))
    }

    /// Walks the game through the table's states, and over an opponent's move between two of them.
    fn find_positions(
        &self,
        first: Box<dyn AnyEnv>,
        positions: &mut FxHashMap<&[u64], Option<String>>,
    ) -> Result<()> {
        let deadline = self.deadline();
        let mut key = first.blank_key();
        let mut waiting = vec![(first, true)];
        while let Some((env, follows_a_row)) = waiting.pop() {
            deadline.check()?;
            env.write_key(&mut key);
            let is_row = match positions.get_mut(&key[..]) {
                Some(Some(_)) => continue,
                Some(position) => position.replace(env.position()).is_none(),
                None if follows_a_row => false,
                None => continue,
            };
            for action in env.legal_actions() {
                let mut next = env.fork();
                if next.step(action)?.status == Status::Running {
                    waiting.push((next, is_row));
                }
            }
        }
        Ok(())
    }
}
