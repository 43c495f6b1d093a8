//! The tabular learners, each in a file of its own, and what binds any of them to an environment.

mod double_q;
mod episode;
mod expected_sarsa;
mod method;
mod prioritized_sweeping;
mod q_learning;
mod q_table;
mod sarsa;
mod state_index;
mod traces;

use super::cutoff::Cutoff;
use super::tensor::Tensors;
use super::{Basics, Kind, Learner, Rates};
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::Settings;
use crate::env::capability::{Keyed, Policy, Rater, Valuation};
use crate::env::simulator::Simulator;
use episode::Simulated;
use method::{Method, TabularKind};
use q_table::QTable;
use state_index::StateIndex;

const KINDS: &[TabularKind] = &[
    q_learning::KIND,
    sarsa::KIND,
    expected_sarsa::KIND,
    double_q::KIND,
    prioritized_sweeping::KIND,
];

pub(super) fn kinds() -> impl Iterator<Item = &'static Kind> {
    KINDS.iter().map(|tabular| &tabular.kind)
}

pub(crate) fn build<R: Keyed>(
    rules: &R,
    kind: &Kind,
    basics: Basics,
    settings: &mut Settings,
) -> Result<Box<dyn Learner<R>>> {
    let tabular = KINDS.iter().find(|tabular| tabular.kind.name == kind.name);
    let method = (tabular.expect("the kind is of this family").read)(settings)?;
    // A row is copied once for saving.
    let value_bytes = 2 * size_of::<f64>() + method.bytes_per_value();
    let row_bytes = StateIndex::<R>::BYTES_PER_STATE + value_bytes * rules.action_count();
    Ok(Box::new(Tabular {
        states: StateIndex::new(rules, basics.initial, basics.max_growth_mb),
        q: QTable::new(rules.action_count(), row_bytes as u64, basics.max_growth_mb),
        method,
        gamma: basics.gamma,
    }))
}

struct Tabular<R: Keyed> {
    states: StateIndex<R>,
    q: QTable,
    method: Box<dyn Method>,
    gamma: f64,
}

impl<R: Keyed> Learner<R> for Tabular<R> {
    fn learn_episode(
        &mut self,
        env: &mut Simulator<R>,
        rates: Rates,
        rng: &mut Rng,
        cutoff: &mut Cutoff<'_>,
    ) -> Result<()> {
        let mut episode = Simulated { env, states: &mut self.states, gamma: self.gamma, cutoff };
        let learned = self.method.learn_episode(&mut self.q, &mut episode, rates, rng);
        if cutoff.is_cut { Ok(()) } else { learned }
    }

    fn save(&self) -> Tensors {
        Tensors::default().with("keys", self.states.save()).with("values", self.q.save())
    }

    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        let rows = self.states.load(&tensors.get("keys")?)?;
        self.q.load(rows, tensors.get("values")?)
    }

    fn save_progress(&self) -> Tensors {
        self.method.save()
    }

    fn load_progress(&mut self, tensors: &Tensors) -> Result<()> {
        self.method.load(&mut self.q, tensors)
    }

    fn most_bytes(&self) -> u64 {
        self.q.most_bytes(self.states.most_states(), self.method.likely_extra_bytes())
    }
}

impl<R: Keyed> Rater<R> for &Tabular<R> {
    fn rate(&mut self, rules: &R, state: &R::State, _: u64, values: &mut [f64]) {
        match self.states.find(&rules.key(state)) {
            Some(row) => values.copy_from_slice(self.q.row(row)),
            None => self.states.write_initial(rules, state, values),
        }
    }
}

impl<R: Keyed> Policy<R> for Tabular<R> {
    fn rater(&self) -> Box<dyn Rater<R> + '_> {
        Box::new(self)
    }

    fn valuation(&self) -> Valuation {
        Valuation { gamma: self.gamma, counts_steps: false }
    }
}
