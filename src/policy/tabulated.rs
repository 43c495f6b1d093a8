//! A copy of any policy as a table, which plays where the policy's own code is not at hand.

use super::learned::Policy;
use super::q_table::QTable;
use super::state::State;
use super::task::Task;
use super::tensor::Tensors;
use crate::base::error::Result;
use crate::env::any::AnyState;

/// What the names of its arrays begin with.
pub(crate) const PREFIX: &str = "table.";
const KEYS: &str = "table.keys";
const VALUES: &str = "table.values";
const PROBABILITIES: &str = "table.probabilities";

pub(crate) struct Tabulated {
    table: QTable,
    is_stochastic: bool,
}

impl Tabulated {
    pub fn new(task: &Task, is_stochastic: bool) -> Result<Self> {
        Ok(Self { table: QTable::new(task)?, is_stochastic })
    }

    pub fn is_among(tensors: &Tensors) -> bool {
        tensors.0.contains_key(KEYS)
    }

    /// Copies what `policy` makes of a state. `key` is room for its key.
    pub fn add(
        &mut self,
        policy: &dyn Policy,
        state: &dyn AnyState,
        key: &mut [u64],
    ) -> Result<()> {
        let mut ratings = vec![0.0; state.action_count()];
        let state = State::of(state, key);
        policy.rate_legal(state, &mut ratings)?;
        self.table.push_row(state.key, &ratings).map(drop)
    }

    fn names(&self) -> [&'static str; 2] {
        [KEYS, if self.is_stochastic { PROBABILITIES } else { VALUES }]
    }
}

impl Policy for Tabulated {
    fn rate(&self, state: State<'_>, ratings: &mut [f64]) {
        self.table.rate(state, ratings);
    }

    fn save(&self) -> Result<Tensors> {
        Ok(self.table.save_as(self.names()))
    }

    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        self.is_stochastic = tensors.0.contains_key(PROBABILITIES);
        let names = self.names();
        self.table.load_from(tensors, names)
    }

    fn is_stochastic(&self) -> bool {
        self.is_stochastic
    }
}
