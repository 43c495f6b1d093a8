//! What a run's trainer needs beside its learner: opponents, agents to predict, starts, exact values.

use std::sync::Arc;

use super::agents::AgentKind;
use super::environment::Environment;
use super::exact_curves::{ExactCurves, Reference};
use super::keys::EXACT_CURVES_KEY;
use super::plan::Plan;
use super::trainer::Trainer;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::names;
use crate::base::settings::{Layer, Settings};
use crate::learn::aids::{Aids, BEHAVIOUR_KEY, EXPLORING_STARTS_KEY, SAMPLING_KEY, TARGET_KEY};
use crate::learn::diagnostics::Diagnostics;
use crate::learn::entry::{Family, LearnerEntry};
use crate::learn::learner::AnyLearner;
use crate::learn::parallel_envs::ParallelEnvs;
use crate::learn::ucb::Ucb;
use crate::policy::agent::Strategy;
use crate::registry::agents::BuiltInAgent;
use crate::store::columns::{self, EXACT_COLUMNS};

const MAX_LISTED_STATES: usize = 3_000_000;
/// Exact curves that nobody has asked for must not slow a run down.
const MAX_STATES_UNASKED: usize = 20_000;

/// It depends on the environment and not on the seed, so trials can share it.
#[derive(Default)]
pub(super) struct Equipment {
    opponent: Option<Arc<dyn Strategy>>,
    target: Option<Arc<dyn Strategy>>,
    behaviour: Option<Arc<dyn Strategy>>,
    starts: Arc<[Vec<f64>]>,
    reference: Option<Arc<Reference>>,
    logs: &'static [&'static str],
}

impl Equipment {
    /// `learner` is the table that the learner has read its keys from.
    pub fn read(
        environment: &Environment<'_>,
        entry: &LearnerEntry,
        plan: &Plan,
        learner: &Settings,
        train: &mut Settings,
    ) -> Result<Self> {
        let gamma = plan.gamma;
        let opponent = super::opponents::read_opponent(train, environment, entry)?;
        let mut equipment = Self { opponent, logs: entry.logs, ..Self::default() };
        let lent = |key: &str| learner.recorded(key).filter(|_| entry.is_lent_aids);
        let agent = |key: &str| lent(key).and_then(toml::Value::as_str);
        for (key, strategy) in
            [(TARGET_KEY, &mut equipment.target), (BEHAVIOUR_KEY, &mut equipment.behaviour)]
        {
            let seated = agent(key).map(|agent| seat(environment, agent, gamma)).transpose();
            *strategy = seated.map_err(|error| error.at(learner.place(key)))?;
        }
        if plan.uses_ucb() && environment.plain_task().key_format.is_none() {
            let cause = format!(
                "`exploration.kind` cannot be `ucb` in `{}`, which has no discrete states to count",
                environment.entry.name
            );
            return Err(Error::input(cause).fix("use epsilon-greedy or softmax"));
        }
        if plan.uses_ucb() && agent(SAMPLING_KEY).is_some_and(|sampling| sampling != "none") {
            return Err(learner
                .error(
                    SAMPLING_KEY,
                    "needs a behaviour policy that may take any action, and UCB takes one",
                )
                .fix("explore by `exploration.epsilon` or `exploration.temperature`"));
        }
        if lent(EXPLORING_STARTS_KEY) == Some(&true.into()) {
            equipment.starts = list_starts(environment, learner)?.into();
        }
        let predicted = agent(TARGET_KEY).zip(equipment.target.as_deref());
        equipment.reference =
            read_reference(environment, entry, gamma, predicted, train)?.map(Arc::new);
        Ok(equipment)
    }

    pub fn trainer(
        &self,
        environment: &Environment<'_>,
        plan: &Plan,
        learner: Box<dyn AnyLearner>,
    ) -> Result<Trainer> {
        let problem = &environment.problem;
        let env =
            problem.solo(environment.step_limit, problem.openings(), self.opponent.as_ref())?;
        let aids = Aids {
            ucb: plan.uses_ucb().then(|| Ucb::new(environment.plain_task())).transpose()?,
            target: self.target.clone(),
            behaviour: self.behaviour.clone(),
            starts: Arc::clone(&self.starts),
            parallel: ParallelEnvs::new(plan.seed),
            diagnostics: Diagnostics::new(self.logs),
        };
        let measured = self.reference.clone().zip(learner.policy());
        let exact_curves = measured.map(|(reference, policy)| ExactCurves::new(reference, policy));
        Ok(Trainer::new(env, learner, aids, exact_curves))
    }
}

/// To a learner, `optimal` is the optimum of its own discount.
fn seat(environment: &Environment<'_>, agent: &str, gamma: f64) -> Result<Arc<dyn Strategy>> {
    let is_optimal = matches!(
        environment.lab.entrant(agent)?.kind,
        AgentKind::BuiltIn(BuiltInAgent::Optimal, _)
    );
    if is_optimal && gamma < 1.0 && environment.is_listable() {
        return environment.discounted_oracle(gamma, environment.deadline());
    }
    Ok(environment.configured_agent(agent)?.0)
}

fn list_starts(environment: &Environment<'_>, learner: &Settings) -> Result<Vec<Vec<f64>>> {
    let mut env = environment.problem.env(environment.step_limit);
    let mut starts = Vec::new();
    let is_listed = environment.problem.each_state(MAX_LISTED_STATES, &mut |state| {
        starts.push(state.features());
        Ok(())
    })?;
    if !is_listed || env.set_features(&starts[0], None).is_err() {
        return Err(learner
            .error(
                EXPLORING_STARTS_KEY,
                "needs states that can be listed and set, and these cannot",
            )
            .fix("leave it out, and explore by `exploration.epsilon`"));
    }
    Ok(starts)
}

/// A prediction has no other curve to show, so it gets exact ones wherever they are in reach.
fn read_reference(
    environment: &Environment<'_>,
    entry: &LearnerEntry,
    gamma: f64,
    predicted: Option<(&str, &dyn Strategy)>,
    train: &mut Settings,
) -> Result<Option<Reference>> {
    let layer = train.layer(EXACT_CURVES_KEY);
    if layer.is_none() && predicted.is_none() {
        return Ok(None);
    }
    let is_wanted = read_wanted(train)?;
    if !is_wanted.contains(&true) {
        return Ok(None);
    }
    let is_asked = layer > Some(Layer::Default);
    let max_states = if is_asked { MAX_LISTED_STATES } else { MAX_STATES_UNASKED };
    let reference = if entry.family == Family::Ntuple {
        Err(Error::input("`td-ntuple` learns afterstates, and exact curves are of states")
            .fix("leave `train.exact_curves` out; `icelab inspect` gives the run's exact gap"))
    } else {
        Reference::new(environment, gamma, predicted, max_states)
    };
    match reference {
        Err(error) if !is_asked && error.kind() != ErrorKind::Interrupted => {
            train.record(EXACT_CURVES_KEY, false);
            train.note(format!("there are no curves against exact values: {}", error.cause()));
            Ok(None)
        }
        Err(error) => Err(error.at(train.place(EXACT_CURVES_KEY))),
        Ok(mut reference) => {
            reference.is_wanted = is_wanted;
            Ok(Some(reference))
        }
    }
}

/// All of the columns, none, or those of a list.
fn read_wanted(train: &mut Settings) -> Result<[bool; 4]> {
    if !train.is_array(EXACT_CURVES_KEY) {
        return Ok([train.flag(EXACT_CURVES_KEY, true)?; 4]);
    }
    let given: Vec<String> = train.value(EXACT_CURVES_KEY, Vec::new())?;
    let given: Vec<String> = given.iter().map(|name| columns::named(name)).collect();
    if let Some(unknown) = given.iter().find(|name| !EXACT_COLUMNS.contains(&name.as_str())) {
        return Err(
            names::unknown("column", unknown, &EXACT_COLUMNS).at(train.place(EXACT_CURVES_KEY))
        );
    }
    Ok(EXACT_COLUMNS.map(|column| given.iter().any(|name| name == column)))
}
