//! From a config to a checked experiment: environment, learner, schedules and budget.

use std::time::Duration;

use super::Lab;
use super::config::{Config, check_keys, entry_to_toml, read_learner_kind};
use super::environment::Environment;
use super::opponents;
use super::opponents::Rival;
use super::unused;
use super::warm_start::WarmStart;
use crate::base::error::Result;
use crate::base::machine;
use crate::base::settings::{Key, Layer, Settings};
use crate::learn::explore_plan::{self, ExplorationPlan};
use crate::learn::schedule::{Counts, Horizon, Schedule, Unit};
use crate::learn::trainer::Trainer;
use crate::learn::{self, Basics, MEMORY_KEY, Rates};

pub(crate) const TRAIN_KEYS: &[Key] = &[
    Key::new("episodes", "stop after this many episodes"),
    Key::new("steps", "stop at the end of the episode that reaches this many steps"),
    Key::new("seconds", "stop after this much training time"),
    Key::new("opponent", "in a game, the agent to train against; default self"),
    Key::new("log_every", "episodes to a row of curve.csv; 0 lets rows grow with the run"),
    Key::new("checkpoint_seconds", "time between checkpoints; default 30, or more for a large one"),
    Key::new("keep", "what a finished run keeps: everything (the default), policy or curves"),
    Key::new("tensorboard", "whether to write TensorBoard event files too; default false"),
    Key::new(
        CUTS_KEY,
        "[episode, steps] for each episode that was stopped midway; a run records it",
    ),
];

pub(crate) const EVAL_KEYS: &[Key] = &[
    Key::new("episodes", "episodes in each evaluation during training; 0 for none"),
    Key::new("vs", "in a game, the agents to measure against; default [\"random\", \"heuristic\"]"),
    Key::new("every", "how often to evaluate; default: a twentieth of the budget"),
    Key::new("per", "episode or step: what `every` counts"),
    Key::new(UNTIL_KEY, "evaluate only before this many episodes"),
];

const CUTS_KEY: &str = "cut_episodes";
const UNTIL_KEY: &str = "until";

/// For what neither the config nor the environment sets.
const DEFAULTS: &str = "exploration.epsilon = { start = 1.0, end = 0.05, over = 0.8 }";
const DEFAULT_EPISODES: u64 = 10_000;
pub(crate) const MAX_EVAL_EPISODES: u64 = 100_000_000;

/// When a run stops: at whichever limit comes first. An unset count is `u64::MAX`.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub counts: Counts,
    pub seconds: f64,
}

impl Budget {
    pub fn is_counted_out(&self, done: Counts) -> bool {
        done.episodes >= self.counts.episodes || done.steps >= self.counts.steps
    }

    /// How much is used, from 0 to 1.
    pub fn share_used(&self, done: Counts, seconds: f64) -> f64 {
        let share = |unit: Unit| unit.of(done) as f64 / unit.of(self.counts) as f64;
        share(Unit::Episode).max(share(Unit::Step)).max(seconds / self.seconds).min(1.0)
    }
}

/// What a finished run keeps beside its config and its logs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    Everything,
    /// No checkpoint.
    Policy,
    /// No policy either.
    Curves,
}

pub(crate) struct Plan {
    pub seed: u64,
    alpha: Schedule,
    exploration: ExplorationPlan,
    pub budget: Budget,
    pub log_every: u64,
    pub checkpoint_interval: Option<Duration>,
    pub keep: Keep,
    pub tensorboard: bool,
    pub eval_episodes: u64,
    pub eval_every: u64,
    pub eval_unit: Unit,
    eval_until: u64,
    /// The episodes, from 0, that are cut midway, each with its steps. The last for an episode holds.
    cuts: Vec<[u64; 2]>,
}

impl Plan {
    #[inline]
    pub fn rates(&self, done: Counts) -> Rates {
        Rates { alpha: self.alpha.at(done), exploration: self.exploration.at(done), done }
    }

    #[inline]
    pub fn cut_of(&self, episode: u64) -> Option<u64> {
        self.cuts.iter().rfind(|cut| cut[0] == episode).map(|cut| cut[1])
    }

    pub fn evaluates_at(&self, done: Counts) -> bool {
        self.eval_episodes > 0 && done.episodes < self.eval_until
    }

    /// The scheduled values by name, for the log.
    pub fn scheduled(&self, done: Counts, trainer: &dyn Trainer) -> [(&'static str, f64); 2] {
        [self.exploration.named_rate(done), ("alpha", trainer.alpha(self.rates(done)))]
    }
}

pub(crate) struct Experiment<'lab> {
    pub environment: Environment<'lab>,
    pub learner: &'static learn::Kind,
    pub trainer: Box<dyn Trainer>,
    pub plan: Plan,
    pub warm_start: Option<WarmStart>,
    /// Whom a game's policy is measured against.
    pub rivals: Vec<Rival>,
    /// Every setting, as the run's config.toml holds it.
    pub resolved: toml::Table,
    /// What the config holds that has no effect.
    pub notes: Vec<String>,
}

impl Experiment<'_> {
    /// The settings that decide what is learned and logged, and so cannot change within a run.
    pub fn identity(&self) -> toml::Table {
        let mut identity = self.resolved.clone();
        if let Some(toml::Value::Table(learner)) = identity.get_mut("learner") {
            learner.retain(|key, _| key != MEMORY_KEY);
        }
        if let Some(toml::Value::Table(train)) = identity.get_mut("train") {
            train.retain(|key, _| key == "log_every" || key == "opponent");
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
        let mut learner = config.section("learner")?;
        let kind = read_learner_kind(&mut learner)?;
        let Some(defaults) = environment.problem.learner_defaults(kind.family) else {
            let able = learn::kinds()
                .filter(|kind| environment.problem.learner_defaults(kind.family).is_some());
            return Err(learner
                .error(
                    "kind",
                    format!(
                        "is `{}`, which cannot train on `{}`",
                        kind.name, environment.entry.name
                    ),
                )
                .fix(format!(
                    "learners that can: {}",
                    able.map(|kind| kind.name).collect::<Vec<_>>().join(", ")
                )));
        };
        let mut all = config.settings.clone();
        let warm_start = WarmStart::read(&mut learner, kind, &environment)?;
        learner.fill(&Settings::defaults(kind.defaults)?);
        for defaults in [Settings::defaults(defaults)?, Settings::defaults(DEFAULTS)?] {
            learner.fill(&defaults.table("learner")?);
            all.fill(&defaults);
        }
        let section = |name: &str, keys: &[Key]| {
            all.table(name).and_then(|table| check_keys(&table, keys).map(|()| table))
        };
        let mut exploration = section("exploration", explore_plan::KEYS)?;
        let (mut train, mut eval) = (section("train", TRAIN_KEYS)?, section("eval", EVAL_KEYS)?);

        let seed = all.count("seed", 0, 0..=u64::MAX)?;
        let horizon = read_horizon(&train)?;
        let budget = read_budget(&mut train)?;
        let eval_episodes = eval.count("episodes", 100, 0..=MAX_EVAL_EPISODES)?;
        let eval_every = eval.count("every", horizon.count.div_ceil(20), 1..=u64::MAX)?;
        let largest_alpha = learn::largest_alpha(&learner)?;
        let plan = Plan {
            seed,
            alpha: Schedule::read(&mut learner, "alpha", 0.1, 0.0..=largest_alpha, horizon)?,
            exploration: ExplorationPlan::read(&mut exploration, horizon)?,
            budget,
            log_every: train.count("log_every", 0, 0..=u64::MAX)?,
            checkpoint_interval: (train.layer("checkpoint_seconds"))
                .map(|_| {
                    train.number("checkpoint_seconds", 0.0, 0.0..=1e9).map(Duration::from_secs_f64)
                })
                .transpose()?,
            keep: train.choice(
                "keep",
                &[
                    ("everything", Keep::Everything),
                    ("policy", Keep::Policy),
                    ("curves", Keep::Curves),
                ],
            )?,
            tensorboard: train.flag("tensorboard", false)?,
            eval_episodes,
            eval_every,
            eval_unit: Unit::read(&mut eval, horizon.unit)?,
            eval_until: match eval.layer(UNTIL_KEY) {
                Some(_) => eval.count(UNTIL_KEY, 0, 0..=u64::MAX)?,
                None => u64::MAX,
            },
            cuts: read_cuts(&mut train)?,
        };
        let mut basics = Basics::read(&mut learner, seed, horizon)?;
        if let Some((megabytes, trials)) = share.filter(|_| learner.layer(MEMORY_KEY).is_none()) {
            (basics.max_memory_mb, basics.max_growth_mb) =
                (megabytes, (megabytes / trials as u64).max(1));
        }
        let (opponent, rivals) = (
            opponents::read_opponent(&mut train, &environment)?,
            opponents::read(&mut eval, &environment)?,
        );
        // The report holds every return, in a list that doubles as it grows.
        let eval_mb = (16 * eval_episodes * rivals.len().max(1) as u64) >> 20;
        if eval_mb > machine::memory_share_mb() {
            return Err(eval
                .error(
                    "episodes",
                    format!("would take {eval_mb} MB, more than this machine can spare"),
                )
                .fix("lower it, and measure the finished run with `icelab eval`"));
        }
        let trainer = environment.problem.trainer(
            environment.step_limit,
            kind,
            &mut learner,
            basics,
            opponent.as_ref(),
        )?;
        warm_start.iter().try_for_each(|start| start.check(&learner, kind))?;

        all.record("env", environment.resolved.clone());
        let mut notes = environment.notes.clone();
        for (name, mut section) in
            [("learner", learner), ("exploration", exploration), ("train", train), ("eval", eval)]
        {
            notes.extend(section.take_notes());
            all.record(name, section.into_resolved());
        }
        let resolved = all.into_resolved();
        if !config.is_resolved {
            notes.extend(unused::notes(&config.settings, &resolved));
        }
        Ok(Experiment {
            environment,
            learner: kind,
            trainer,
            plan,
            warm_start,
            rivals,
            resolved,
            notes,
        })
    }
}

fn read_cuts(train: &mut Settings) -> Result<Vec<[u64; 2]>> {
    let Some(cuts) = train.array::<Vec<[u64; 2]>>(CUTS_KEY, "a list of [episode, steps]")? else {
        return Ok(Vec::new());
    };
    if cuts.iter().any(|&[_, steps]| steps == 0) {
        return Err(train.error(CUTS_KEY, "cannot cut an episode before its first step"));
    }
    train.record(CUTS_KEY, cuts_value(&cuts));
    Ok(cuts)
}

fn cuts_value(cuts: &[[u64; 2]]) -> toml::Value {
    let pairs = cuts.iter().map(|cut| cut.map(|count| count as i64).to_vec());
    pairs.collect::<Vec<_>>().into()
}

/// The latest layer that sets any budget sets all of it.
fn budget_layer(train: &Settings) -> Option<Layer> {
    ["episodes", "steps", "seconds"].iter().filter_map(|key| train.layer(key)).max()
}

fn read_budget(train: &mut Settings) -> Result<Budget> {
    let latest = budget_layer(train);
    let [episodes, steps, seconds] =
        ["episodes", "steps", "seconds"].map(|key| train.layer(key) == latest);
    let mut budget =
        Budget { counts: Counts { episodes: u64::MAX, steps: u64::MAX }, seconds: f64::INFINITY };
    if episodes {
        budget.counts.episodes = train.count("episodes", DEFAULT_EPISODES, 1..=u64::MAX)?;
    }
    if steps && latest.is_some() {
        budget.counts.steps = train.count("steps", 1, 1..=u64::MAX)?;
    }
    if seconds && latest.is_some() {
        budget.seconds = train.number("seconds", 1.0, 0.001..=f64::MAX)?;
    }
    Ok(budget)
}

/// The latest count that any layer gives, even if a later time budget replaced it.
fn read_horizon(train: &Settings) -> Result<Horizon> {
    let by_steps = train.layer("steps") > train.layer("episodes");
    let (key, unit) = if by_steps { ("steps", Unit::Step) } else { ("episodes", Unit::Episode) };
    let count = train.clone().count(key, DEFAULT_EPISODES, 1..=u64::MAX)?;
    let by_user = |layer: Option<Layer>| layer > Some(Layer::Default);
    Ok(Horizon {
        unit,
        count,
        is_guess: by_user(budget_layer(train)) && !by_user(train.layer(key)),
    })
}
