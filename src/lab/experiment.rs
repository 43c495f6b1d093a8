//! From a config to a checked experiment: an environment, a learner and a plan.

use std::path::Path;
use std::sync::Arc;

use super::config::Config;
use super::environment::Environment;
use super::equipment::Equipment;
use super::keys::{
    CUTS_KEY, EVAL_KEYS, EXACT_CURVES_KEY, TRAIN_KEYS, UNTIL_KEY, check_keys, read_kind,
};
use super::opponents::{self, Opponent};
use super::plan::{Plan, Sections, cuts_value};
use super::solve_options::SolveOptions;
use super::trainer::Trainer;
use super::warm_start::WarmStart;
use super::{Lab, plot_table, unused};
use crate::base::error::{Error, Result};
use crate::base::machine;
use crate::base::names;
use crate::base::settings::{Key, Settings};
use crate::eval::play::Player;
use crate::learn::entry::{Family, LearnerEntry};
use crate::learn::explore_plan;
use crate::learn::hyperparameters::{Hyperparameters, MEMORY_KEY};
use crate::learn::schedule::Counts;
use crate::policy::agent::Strategy;
use crate::policy::tensor::Tensors;
use crate::store::columns::{self, TOTAL_RETURN};
use crate::store::config::{entry_to_toml, to_toml};
use crate::store::journal::COLUMNS;
use crate::store::policy::{self, Header, Provenance};

/// For what neither the config nor the environment sets.
const DEFAULTS: &str = "exploration.epsilon = { start = 1.0, end = 0.05, over = 0.8 }";

pub(crate) struct Experiment<'lab> {
    pub environment: Environment<'lab>,
    pub learner: &'lab LearnerEntry,
    pub trainer: Trainer,
    pub plan: Plan,
    pub warm_start: Option<WarmStart>,
    /// Whom a game's policy is measured against.
    pub opponents: Vec<Opponent>,
    /// Every setting, as the run's config.toml holds it.
    pub resolved: toml::Table,
    /// What the config holds that has no effect.
    pub notes: Vec<String>,
    recipe: Recipe,
}

/// What it takes to make the trainer again, for another seed.
struct Recipe {
    learner: Settings,
    train: Settings,
    hyperparameters: Hyperparameters,
    equipment: Equipment,
}

impl Experiment<'_> {
    /// The settings that decide what is learned and logged, and so cannot change within a run.
    pub fn identity(&self) -> toml::Table {
        let mut identity = self.resolved.clone();
        identity.retain(|key, _| key != "plot");
        if let Some(toml::Value::Table(learner)) = identity.get_mut("learner") {
            learner.retain(|key, _| key != MEMORY_KEY);
        }
        if let Some(toml::Value::Table(train)) = identity.get_mut("train") {
            train.retain(|key, _| ["log_every", "opponent", EXACT_CURVES_KEY].contains(&key));
        }
        if let Some(toml::Value::Table(eval)) = identity.get_mut("eval") {
            eval.retain(|key, _| key != UNTIL_KEY);
        }
        identity
    }

    /// Its resolved config, or one that is made from that, as text.
    pub fn to_toml(&self, config: &toml::Table) -> String {
        let text = |entry: (&String, _)| {
            if entry.0 == "env" { self.environment.config() } else { entry_to_toml(entry) }
        };
        config.iter().map(text).collect()
    }

    /// The scheduled values by name, for the log.
    pub fn scheduled(&self, done: Counts) -> Vec<(&'static str, f64)> {
        self.plan.scheduled(done, self.trainer.learner())
    }

    /// The columns of curve.csv, beyond those of every log.
    pub fn curve_columns(&self) -> Vec<String> {
        let scheduled = self.scheduled(Counts::default()).into_iter().map(|(name, _)| name);
        let mut columns = self.environment.problem.metric_names();
        columns.extend(scheduled.chain(self.trainer.measured_columns()).map(str::to_owned));
        columns
    }

    /// Refuses, before any training, a log that could not be read after it.
    fn check_columns(&self) -> Result<()> {
        let columns = self.curve_columns();
        let is_taken = |name: &&&str| {
            COLUMNS.contains(name) || columns.iter().filter(|column| column == name).count() > 1
        };
        let Some(name) = self.learner.logs.iter().find(is_taken) else { return Ok(()) };
        let (learner, env) = (self.learner.name, self.environment.entry.name);
        let cause =
            format!("`{learner}` logs `{name}`, which a run on `{env}` has as a column already");
        Err(Error::input(cause).fix("give it another name, in the entry's `logs`"))
    }

    /// Refuses, before any training, a figure that could not be drawn after it.
    fn check_plot(&self, config: &Config) -> Result<()> {
        let plot = config.section("plot")?;
        let options = plot_table::read(plot.clone())?;
        let mut known = self.curve_columns();
        known.extend(self.opponents.iter().map(|opponent| opponent.column.clone()));
        let known: Vec<&str> = COLUMNS
            .into_iter()
            .chain([TOTAL_RETURN])
            .chain(known.iter().map(String::as_str))
            .collect();
        if let Some(column) = options
            .columns()
            .iter()
            .find(|column| !known.iter().any(|known| names::same(known, column)))
        {
            return Err(columns::unknown(column, &known).at(plot.place("y")));
        }
        match ["by", "panels"].into_iter().find(|key| plot.layer(key).is_some()) {
            Some(key) if config.settings.layer("sweep").is_none() => Err(plot
                .error(key, "needs a sweep")
                .fix("add a [sweep] table that varies that key")),
            _ => Ok(()),
        }
    }

    /// Makes it the untrained experiment of another seed, in far less time than reading its `config` takes.
    /// What is `resolved` stays as it was.
    pub fn restart(&mut self, config: &Config, seed: u64) -> Result<()> {
        let Recipe { learner, train, hyperparameters, equipment } = &mut self.recipe;
        self.plan.seed = seed;
        if self.environment.is_drawn_from_run_seed {
            self.environment = self.environment.redrawn(config, seed)?;
            *equipment =
                Equipment::read(&self.environment, self.learner, &self.plan, learner, train)?;
        }
        hyperparameters.initial = hyperparameters.initial.for_run(seed);
        let learner = self.environment.learner(self.learner, learner, seed, *hyperparameters)?;
        self.trainer = equipment.trainer(&self.environment, &self.plan, learner)?;
        match &self.warm_start {
            Some(start) => start.load_into(self.trainer.learner_mut()),
            None => Ok(()),
        }
    }

    /// The policy so far, against a game's `opponent`.
    pub fn player(&self, opponent: Option<&Arc<dyn Strategy>>) -> Player<'_> {
        self.environment.player_of(self.trainer.strategy(), opponent)
    }

    /// The arrays of the run's policy file.
    pub fn policy_tensors(&self) -> Result<Tensors> {
        let learner = self.trainer.learner();
        let mut tensors = learner.save_policy()?;
        if let Some(policy) = learner.policy().filter(|_| self.learner.family == Family::OwnPolicy)
        {
            tensors.0.extend(self.environment.tabulate(policy)?.0);
        }
        Ok(tensors)
    }

    pub fn save_policy(
        &self,
        folder: &Path,
        provenance: Provenance,
        tensors: &Tensors,
    ) -> Result<()> {
        let mut settings = self.identity();
        settings.retain(|key, _| key == "seed" || key == "learner");
        let header = Header {
            rules_version: self.environment.entry.rules_version,
            env: self.environment.policy_signature(),
            settings: to_toml(&settings),
            provenance,
            own_policy: self.learner.family == Family::OwnPolicy,
        };
        policy::save(folder, &header, tensors)
    }

    /// Records that episodes were stopped midway, so that the config repeats them.
    pub fn add_cuts(&mut self, cuts: &[[u64; 2]]) {
        self.plan.cuts.extend(cuts);
        self.record("train", CUTS_KEY, cuts_value(&self.plan.cuts));
    }

    pub fn end_evaluations(&mut self, episodes: u64) {
        self.plan.eval_until = episodes;
        self.record("eval", UNTIL_KEY, (episodes as i64).into());
    }

    fn record(&mut self, section: &str, key: &str, value: toml::Value) {
        if let Some(toml::Value::Table(section)) = self.resolved.get_mut(section) {
            section.insert(key.to_owned(), value);
        }
    }
}

impl Lab {
    /// Checks all of a config, and writes nothing.
    pub(crate) fn experiment(&self, config: &Config) -> Result<Experiment<'_>> {
        self.experiment_sharing(config, None)
    }

    /// `share` is the memory that all trials of a sweep may take, and how many run at once.
    pub(crate) fn experiment_sharing(
        &self,
        config: &Config,
        share: Option<(u64, usize)>,
    ) -> Result<Experiment<'_>> {
        let environment = self.environment_of(config)?;
        if config.settings.layer("learner").is_none() && config.settings.layer("solve").is_some() {
            return Err(config
                .settings
                .error("learner", "is missing")
                .fix("add a [learner] table, or run this config with `icelab solve`"));
        }
        let mut learner = config.section("learner")?;
        let entry = self.read_learner_kind(&mut learner, config.is_resolved)?;
        let Some(env_defaults) = environment.defaults_for(entry) else {
            let complaint =
                format!("is `{}`, which cannot train on `{}`", entry.name, environment.entry.name);
            return Err(learner.error("kind", complaint).fix(able_learners(&environment)));
        };
        let warm_start = WarmStart::read(&mut learner, entry, &environment)?;
        if let Some(gamma) = environment.discount().filter(|_| entry.takes("gamma")) {
            learner.fill(&Settings::defaults(&format!("gamma = {gamma:?}"))?);
        }
        let mut all = config.settings.clone();
        let mut sections = fill_sections(&mut all, learner, entry, env_defaults)?;

        let seed = all.count("seed", 0, 0..=u64::MAX)?;
        let mut plan = Plan::read(seed, entry, &mut sections)?;
        let Sections { mut learner, exploration, mut train, mut eval } = sections;
        let mut hyperparameters = entry.read_hyperparameters(&mut learner, seed, plan.horizon)?;
        plan.gamma = hyperparameters.gamma;
        hyperparameters.env_layer = config.section("env")?.latest_layer();
        if let Some((megabytes, trials)) = share.filter(|_| learner.layer(MEMORY_KEY).is_none()) {
            hyperparameters.max_memory_mb = megabytes;
            hyperparameters.max_growth_mb = (megabytes / trials as u64).max(1);
        }
        let untrained = environment.learner(entry, &mut learner, seed, hyperparameters)?;
        let equipment = Equipment::read(&environment, entry, &plan, &learner, &mut train)?;
        let opponents = opponents::read(&mut eval, &environment)?;
        check_eval_memory(&eval, plan.eval_episodes * opponents.len().max(1) as u64)?;
        let trainer = equipment.trainer(&environment, &plan, untrained)?;
        let recipe =
            Recipe { learner: learner.clone(), train: train.clone(), hyperparameters, equipment };
        if let Some(start) = &warm_start {
            start.check(&learner, entry)?;
        }

        all.record("env", environment.resolved.clone());
        let mut notes = environment.notes.clone();
        for (name, mut section) in
            [("learner", learner), ("exploration", exploration), ("train", train), ("eval", eval)]
        {
            notes.extend(section.take_notes());
            if entry.takes(name) {
                all.record(name, section.into_resolved());
            } else if config.settings.layer(name).is_some() {
                notes.push(format!(
                    "[{name}] is not used: `{}` explores in its own way",
                    entry.name
                ));
            }
        }
        // A sweep's figure is of all its trials, and none of them keeps it.
        if let Some(plot) =
            config.plot_table()?.filter(|_| config.settings.layer("sweep").is_none())
        {
            all.record("plot", plot);
        }
        let resolved = all.into_resolved();
        if !config.is_resolved {
            notes.extend(unused::notes(&config.settings, &resolved));
        }
        let experiment = Experiment {
            environment,
            learner: entry,
            trainer,
            plan,
            warm_start,
            opponents,
            resolved,
            notes,
            recipe,
        };
        experiment.check_columns()?;
        SolveOptions::read(config.section("solve")?)?;
        if config.settings.layer("plot").is_some() {
            experiment.check_plot(config)?;
        }
        Ok(experiment)
    }

    /// The learner that a `[learner]` table names.
    fn read_learner_kind(
        &self,
        settings: &mut Settings,
        is_of_a_run: bool,
    ) -> Result<&LearnerEntry> {
        let kind = settings.text("kind")?;
        if let Some(kind) = kind.filter(|kind| is_of_a_run && self.registry.learner(kind).is_none())
        {
            return Err(settings
                .error("kind", format!("is `{kind}`, a learner that this program does not have"))
                .fix("a run holds no code: train or resume it from the program that has that learner"));
        }
        let learners = self.registry.learners.iter();
        let kinds: Vec<_> =
            learners.map(|entry| (entry.name, &**entry, entry.all_keys())).collect();
        let elsewhere = settings.text("kind")?.and_then(|kind| other_name(&kind));
        let read = read_kind(settings, &kinds);
        match elsewhere.filter(|_| !settings.is_recorded("kind")) {
            Some(fix) => read.map_err(|error| error.fix(fix)),
            None => read,
        }
    }
}

/// How to get one of the book's algorithms that is no learner by itself.
fn other_name(kind: &str) -> Option<&'static str> {
    Some(match &*names::folded(kind) {
        "n-step-sarsa" | "sarsa-lambda" => "use `sarsa`, with `learner.n` or `learner.lambda`",
        "td" | "td0" | "td(0)" | "n-step-td" | "td-lambda" => {
            "use `td-prediction`, perhaps with `learner.n` or `learner.lambda`"
        }
        "dyna-q+" | "dyna-q-plus" => "use `dyna-q`, with a `learner.kappa` such as 0.001",
        "ucb" | "epsilon-greedy" | "softmax" => {
            "that is an `exploration.kind`, for a learner such as `q-learning`"
        }
        "value-iteration" | "policy-iteration" => {
            "that needs no experience: use `icelab solve --method`"
        }
        _ => return None,
    })
}

fn able_learners(environment: &Environment<'_>) -> String {
    match &environment.learner_names()[..] {
        [] => "no learner can: give its `Problem` `tabular`, `ntuple` or `observed`".to_owned(),
        names => format!("learners that can: {}", names.join(", ")),
    }
}

/// Fills in the learner's defaults, then the environment's, then the lab's.
fn fill_sections(
    all: &mut Settings,
    mut learner: Settings,
    entry: &LearnerEntry,
    env_defaults: &str,
) -> Result<Sections> {
    learner.fill(&Settings::defaults(entry.defaults)?);
    for defaults in [Settings::defaults(env_defaults)?, Settings::defaults(DEFAULTS)?] {
        let mut for_learner = defaults.table("learner")?;
        // The rest were tuned for a table.
        if entry.family == Family::OwnPolicy {
            for_learner.retain(if entry.takes("gamma") { &["gamma"] } else { &[] });
        }
        learner.fill(&for_learner);
        all.fill(&defaults);
    }
    let section = |name: &str, keys: &[Key]| -> Result<Settings> {
        let table = all.table(name)?;
        check_keys(&table, keys)?;
        Ok(table)
    };
    Ok(Sections {
        learner,
        exploration: section("exploration", explore_plan::KEYS)?,
        train: section("train", TRAIN_KEYS)?,
        eval: section("eval", EVAL_KEYS)?,
    })
}

fn check_eval_memory(eval: &Settings, episodes: u64) -> Result<()> {
    // The report holds every return, in a list that doubles as it grows.
    let megabytes = (16 * episodes) >> 20;
    if megabytes > machine::memory_share_mb() {
        return Err(eval
            .error(
                "episodes",
                format!("would take {megabytes} MB, more than this machine can spare"),
            )
            .fix("lower it, and measure the finished run with `icelab eval`")
            .for_want_of_memory());
    }
    Ok(())
}
