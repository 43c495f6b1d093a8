//! What a run's config.toml says was trained.

use std::path::Path;

use crate::base::error::Result;
use crate::base::names;
use crate::lab::config::Config;
use crate::lab::experiment::Experiment;
use crate::lab::{Lab, opponents};
use crate::learn::aids::{BEHAVIOUR_KEY, TARGET_KEY};
use crate::store::checkpoint::first_difference;
use crate::store::columns::INTERVAL;
use crate::store::config::to_toml;
use crate::store::hand_in::fault::{Checked, Fault, ensure};
use crate::store::policy::SavedPolicy;

pub(super) struct Claim<'lab> {
    pub lab: &'lab Lab,
    /// The config to train again by. It has no evaluations unless they can be repeated.
    pub config: Config,
    /// An agent that its training played, if that cannot be repeated.
    lost_agent: Option<String>,
    /// All of `eval.vs`, if one of them cannot be repeated. That one's place comes first.
    lost_vs: Option<(usize, Vec<String>)>,
    /// With stand-ins for those agents, but resolved as if they were there.
    pub experiment: Experiment<'lab>,
    /// TOML: its settings that decide what is learned and logged.
    pub identity: String,
}

impl<'lab> Claim<'lab> {
    /// An agent that goes by another run or by the clock gets a stand-in: the other run is seldom
    /// on this machine, and the rest of the config can still be checked.
    pub fn read(lab: &'lab Lab, run: &Path) -> Result<Self> {
        let mut config = Config::read(run)?;
        let mut lost_opponent = None;
        let mut lost_vs = None;
        let opponent = opponents::given_opponent(&config.section("train")?)?;
        let vs = opponents::given_eval_opponents(&config.section("eval")?)?.unwrap_or_default();
        if (opponent.is_some() || !vs.is_empty()) && lab.environment_of(&config)?.entry.is_game {
            if opponent.as_ref().is_some_and(|agent| is_lost(lab, agent)) {
                config = config.set("train.opponent=random")?;
                lost_opponent = opponent;
            }
            if let Some(index) = vs.iter().position(|agent| is_lost(lab, agent)) {
                config = config.set("eval.vs=random")?;
                lost_vs = Some((index, vs));
            }
        }
        let learner = config.section("learner")?;
        let mut lost_agents = Vec::new();
        let entry = learner.text("kind")?.and_then(|kind| lab.registry.learner(&kind));
        for key in [TARGET_KEY, BEHAVIOUR_KEY]
            .into_iter()
            .filter(|_| entry.is_some_and(|entry| entry.is_lent_aids))
        {
            if let Some(agent) = learner.text(key)?.filter(|agent| is_lost(lab, agent)) {
                config = config.set(&format!("learner.{key}=random"))?;
                lost_agents.push((["learner", key], agent));
            }
        }
        lost_agents.extend(lost_opponent.map(|agent| (["train", "opponent"], agent)));
        let mut experiment = lab.experiment(&config)?;
        for ([table, key], agent) in &lost_agents {
            experiment.resolved[*table][*key] = agent.clone().into();
        }
        let lost_agent = lost_agents.pop().map(|(_, agent)| agent);
        if let Some((_, vs)) = &lost_vs {
            experiment.resolved["eval"]["vs"] = vs.clone().into();
            config = config.set("eval.until=0")?;
        }
        let identity = to_toml(&experiment.identity());
        Ok(Self { lab, config, lost_agent, lost_vs, experiment, identity })
    }

    /// An untrained experiment of `config`.
    pub fn fresh(&self) -> Result<Experiment<'lab>> {
        self.lab.experiment(&self.config)
    }

    pub fn obstacle_to_training(&self) -> Option<String> {
        self.lost_agent.as_ref().map(|agent| unrepeatable("played", agent))
    }

    pub fn obstacle_to_evaluation(&self) -> Option<String> {
        let (index, vs) = self.lost_vs.as_ref()?;
        Some(unrepeatable("was evaluated against", &vs[*index]))
    }

    /// The columns of eval.csv, beyond those of every log. `found` are those that it has.
    pub fn eval_columns(&self, found: &[&str]) -> Vec<String> {
        let mut columns = self.experiment.environment.problem.metric_names().to_vec();
        let is_found = |name: &&str| found.iter().any(|header| names::same(header, name));
        columns.extend(INTERVAL.into_iter().filter(is_found).map(str::to_owned));
        let Some((_, vs)) = &self.lost_vs else {
            columns
                .extend(self.experiment.opponents.iter().map(|opponent| opponent.column.clone()));
            return columns;
        };
        for agent in vs {
            // A label replaces the agent's name, and a sweep adds its best trial's.
            let start = opponents::column_of(if agent.contains("label") { "" } else { agent });
            let is_new = |name: &str| !columns.iter().any(|known| known == name);
            let column = found.iter().find(|name| name.starts_with(&start) && is_new(name));
            columns.push(column.map_or(start, |&name| name.to_owned()));
        }
        columns
    }

    /// Checks that `file`, which was made with the settings `identity`, belongs to this config.
    pub fn check_identity(&self, file: &str, identity: &str) -> Checked {
        match first_difference(identity, &self.identity) {
            Some((was, is)) => Err(contradiction(file, was, is)),
            None => Ok(()),
        }
    }

    /// The same, for what a policy records of its settings.
    pub fn check_policy(&self, file: &str, policy: &SavedPolicy) -> Checked {
        let seed = self.experiment.plan.seed;
        ensure!(policy.seed == seed, "{file} has seed {}, but config.toml has {seed}", policy.seed);
        if let Err(error) = self.experiment.environment.check_fit(policy) {
            return Err(Fault::Different(error.cause().to_owned()));
        }
        let identity = self.experiment.identity();
        let mut learner = identity["learner"].as_table().cloned().unwrap_or_default();
        if policy.provenance.threads == 0 {
            // An imported network's config goes on from it.
            learner.retain(|key, _| key != "warm_start");
        }
        check_same_settings(file, &policy.resolved_learner, &learner)
    }
}

/// Checks that `file` has the settings that config.toml has.
pub(super) fn check_same_settings(file: &str, found: &toml::Table, own: &toml::Table) -> Checked {
    if found == own {
        return Ok(());
    }
    let texts = [to_toml(found), to_toml(own)];
    let (was, is) = first_difference(&texts[0], &texts[1]).unwrap_or_default();
    Err(contradiction(file, was, is))
}

fn contradiction(file: &str, was: &str, is: &str) -> Fault {
    Fault::Different(format!("{file} has `{was}`, but config.toml has `{is}`"))
}

fn unrepeatable(verb: &str, agent: &str) -> String {
    format!("it {verb} `{agent}`, which goes by another run or by the clock")
}

/// An outside program is not lost: no config may name one, and that is the error to give.
fn is_lost(lab: &Lab, agent: &str) -> bool {
    match lab.entrant(agent) {
        Ok(entrant) => !entrant.kind.is_repeatable() && !entrant.kind.is_outside(),
        Err(_) => true,
    }
}
