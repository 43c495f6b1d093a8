//! An environment with all its settings resolved, found from a spec, a config or a run.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use toml::Value;

use super::config::{Config, UNNAMED};
use super::keys::read_kind;
use super::{Lab, presets};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Place, Result};
use crate::base::files;
use crate::base::names;
use crate::base::settings::{Layer, Settings, Spec};
use crate::base::text::printable;
use crate::env::any::AnyEnv;
use crate::env::reward;
use crate::eval::info::EnvInfo;
use crate::eval::objective::Objective;
use crate::eval::play::MAX_METRICS;
use crate::learn::entry::{Family, LearnerEntry};
use crate::policy::agent::Strategy;
use crate::registry::any_problem::Capabilities;
use crate::registry::entry::Entry;
use crate::search::exact::Request;
use crate::store::config::entry_to_toml;
use crate::store::{self, POLICY_FILE};

/// Longer values are known by their checksum.
const MAX_SHOWN_LENGTH: usize = 40;

pub(crate) struct Environment<'lab> {
    pub(super) lab: &'lab Lab,
    pub entry: &'lab Entry,
    pub(super) problem: Box<dyn Capabilities>,
    pub step_limit: u64,
    pub is_step_limit_given: bool,
    /// What the lab adds to every step.
    step_reward: f64,
    /// Whether a run of another seed would draw another one, as with a bandit.
    pub is_drawn_from_run_seed: bool,
    /// The `[env]` table of a run's config.
    pub resolved: toml::Table,
    /// What its settings and files hold that has no effect, or may be a slip.
    pub notes: Vec<String>,
    /// Kept, since a large table is slow to write out.
    config: OnceLock<String>,
}

impl Lab {
    /// Finds an environment by a spec, a run folder, a config file or a preset's name.
    pub(crate) fn environment(&self, text: &str) -> Result<Environment<'_>> {
        let name = text.split(':').next().unwrap_or_default();
        if let Some(entry) =
            self.registry.environments.iter().find(|entry| names::same(entry.name, name))
        {
            let mut settings = Spec::parse(text)?.settings;
            settings.allow(&entry.all_keys()[1..])?;
            settings.record("kind", entry.name);
            return Environment::build(self, entry, settings);
        }
        if presets::find(text).is_some() || files::exists(Path::new(text)) {
            return self.environment_of(&Config::load(text)?);
        }
        let known = self.registry.environment_names();
        let fix =
            format!("{}. Or give a config file or a run folder", names::suggestion(name, &known));
        Err(Error::input(format!("`{text}` is neither an environment nor a file")).fix(fix))
    }

    /// The environment whose [`config`](Environment::config) this is.
    pub(crate) fn environment_in(&self, config: &str) -> Result<Environment<'_>> {
        self.environment_of(&Config::parse(config)?)
    }

    /// The runs under `runs/` whose policies can play in an environment.
    pub(crate) fn runs_fitting(&self, environment: &Environment<'_>) -> Vec<String> {
        let fits = |run: &String| {
            let is_alike = |config: Config| {
                config
                    .section("env")
                    .and_then(|env| env.text("kind"))
                    .is_ok_and(|kind| kind.as_deref() == Some(environment.entry.name))
            };
            Path::new(run).join(POLICY_FILE).is_file()
                && Config::read(Path::new(run)).is_ok_and(is_alike)
                && self
                    .environment(run)
                    .is_ok_and(|own| own.policy_signature() == environment.policy_signature())
        };
        store::runs_in(Path::new(store::RUNS_FOLDER)).into_iter().filter(fits).collect()
    }

    pub(crate) fn environment_of(&self, config: &Config) -> Result<Environment<'_>> {
        config.check_top_level()?;
        let mut settings = config.section("env")?;
        let known = self.registry.environment_names();
        let is_unknown = |kind: &String| !known.iter().any(|name| names::same(name, kind));
        if let Some(kind) =
            settings.text("kind")?.filter(|kind| config.is_resolved && is_unknown(kind))
        {
            return Err(settings
                .error(
                    "kind",
                    format!("is `{kind}`, an environment that this program does not have"),
                )
                .fix("a run holds no code: open it from the program that trained it"));
        }
        let entries: Vec<_> = self
            .registry
            .environments
            .iter()
            .map(|entry| (entry.name, &**entry, entry.all_keys()))
            .collect();
        let entry = read_kind(&mut settings, &entries)?;
        if entry.draws_from_run_seed {
            fill_seed(&mut settings, config.settings.clone().count("seed", 0, 0..=u64::MAX)?)?;
        }
        Environment::build(self, entry, settings)
    }
}

impl Config {
    /// Replaces the whole of `[env]` with that of a spec, a config or a run folder.
    pub fn in_env(mut self, lab: &Lab, env: &str) -> Result<Self> {
        let environment = lab.environment(env)?;
        let table = toml::Value::Table(environment.resolved_for_any_seed());
        self.settings.set(&format!("env={table}"), &Place::whole(env))?;
        if self.name == UNNAMED {
            self.name = environment.entry.name.to_owned();
        }
        Ok(self)
    }
}

impl<'lab> Environment<'lab> {
    fn build(lab: &'lab Lab, entry: &'lab Entry, mut settings: Settings) -> Result<Self> {
        let mut problem = (entry.build)(&mut settings)?.0;
        crate::env::grid_map::check_keys(&settings, entry.keys)?;
        if problem.metric_names().len() > MAX_METRICS {
            return Err(Error::new(
                ErrorKind::Rules,
                format!("`{}` has more than {MAX_METRICS} metrics", entry.name),
            ));
        }
        let usual_limit = problem.default_step_limit().max(1);
        let step_limit = if entry.is_game {
            usual_limit
        } else {
            settings.count("max_steps", usual_limit, 1..=u64::MAX)?
        };
        let mut step_reward = 0.0;
        if entry.leaves_step_reward_to_lab() {
            step_reward = reward::optional(&mut settings, reward::STEP.name, 0.0)?;
            problem.set_step_reward(step_reward);
        }
        let is_step_limit_given = settings.layer("max_steps").is_some();
        let is_drawn_from_run_seed = entry.draws_from_run_seed
            && settings.is_recorded("seed")
            && settings.layer("seed") <= Some(Layer::Default);
        let notes = settings.take_notes();
        Ok(Self {
            lab,
            entry,
            problem,
            step_limit,
            is_step_limit_given,
            step_reward,
            is_drawn_from_run_seed,
            resolved: settings.into_resolved(),
            notes,
            config: OnceLock::new(),
        })
    }

    /// The one that `config`, whose own this is, draws for a run of another seed.
    pub fn redrawn(&self, config: &Config, seed: u64) -> Result<Self> {
        let mut settings = config.section("env")?;
        settings.record("kind", self.entry.name);
        fill_seed(&mut settings, seed)?;
        Self::build(self.lab, self.entry, settings)
    }

    /// Its `[env]` table, for runs of several seeds.
    pub fn resolved_for_any_seed(&self) -> toml::Table {
        let mut resolved = self.resolved.clone();
        resolved.retain(|key, _| key != "seed" || !self.is_drawn_from_run_seed);
        resolved
    }

    /// A request for the exact optimum alone. Its cache files are named after all that decides it.
    pub fn request(&self, deadline: Deadline) -> Request<'lab> {
        let mut settings = self.resolved.clone();
        settings.remove("max_steps");
        let checksum = crc32c::crc32c(settings.to_string().as_bytes());
        let stem = format!("{}-v{}-{checksum:08x}", self.entry.name, self.entry.rules_version);
        Request {
            step_limit: self.step_limit,
            step_reward: self.step_reward,
            gamma: None,
            deadline,
            playable: false,
            cache: self.lab.cache.as_ref().map(|folder| folder.join(stem)),
            on_progress: &*self.lab.on_solving,
        }
    }

    /// A request for the policy of the agent `optimal`, which goes by a discount that the problem states.
    pub fn request_as_stated(&self, deadline: Deadline) -> Request<'lab> {
        Request { gamma: self.discount().filter(|&gamma| gamma < 1.0), ..self.request(deadline) }
    }

    /// The same environment with other values of some keys.
    pub(super) fn with_numbers(&self, numbers: &[(&str, f64)]) -> Result<Self> {
        let mut table = self.resolved.clone();
        table.extend(numbers.iter().map(|&(key, value)| (key.to_owned(), value.into())));
        self.lab.environment_in(&entry_to_toml((&"env".to_owned(), &table.into())))
    }

    pub fn info(&self) -> EnvInfo {
        EnvInfo {
            kind: self.entry.name,
            spec: self.to_string(),
            metrics: self.problem.metric_names(),
            is_game: self.entry.is_game,
            objective: self.problem.objective(),
        }
    }

    /// When its work must stop, which is only on request.
    pub fn deadline(&self) -> Deadline {
        self.lab.deadline.clone()
    }

    /// An episode to step from outside. Without an `opponent`, both sides of a game are played.
    pub fn live(&self, opponent: Option<&Arc<dyn Strategy>>) -> Result<Box<dyn AnyEnv>> {
        self.problem.solo(self.step_limit, 0, opponent)
    }

    pub fn agent_names(&self) -> Vec<&'static str> {
        self.problem.agent_names()
    }

    /// TOML in the form of a config; `None` if the learner cannot train here.
    pub(super) fn defaults_for(&self, learner: &LearnerEntry) -> Option<&'static str> {
        let has_keys = self.problem.learner_defaults(Family::Tabular).is_some();
        self.problem.learner_defaults(learner.family).filter(|_| has_keys || !learner.needs_keys)
    }

    pub fn learner_names(&self) -> Vec<&'static str> {
        let learners = self.lab.registry.learners.iter();
        let able = learners.filter(|entry| self.defaults_for(entry).is_some());
        able.map(|entry| entry.name).collect()
    }

    /// A note for whoever would look at its observations, if it has none.
    pub fn no_observations(&self) -> String {
        let name = self.entry.name;
        format!(
            "`{name}` gives empty observations: implement `Observed`, and call `Problem::observed`"
        )
    }

    /// The discount factor that the problem itself states, as a course's file or map may.
    pub fn discount(&self) -> Option<f64> {
        self.resolved.get("gamma").and_then(Value::as_float)
    }

    pub fn objective(&self) -> Objective {
        self.problem.objective()
    }

    /// TOML that gives it again, anywhere.
    pub fn config(&self) -> String {
        let write = || entry_to_toml((&"env".to_owned(), &self.resolved.clone().into()));
        self.config.get_or_init(write).clone()
    }

    /// Whether both are the same problem, whatever their maps are called.
    pub fn same_as(&self, other: &Self) -> bool {
        let identity = |environment: &Self| {
            let mut table = environment.resolved.clone();
            table.remove("name");
            table
        };
        identity(self) == identity(other)
    }

    /// The settings that give a policy's states and actions their meaning.
    pub fn policy_signature(&self) -> toml::Table {
        let settings = self.resolved.iter().filter(|(key, _)| self.entry.matters_to_policy(key));
        settings.map(|(key, value)| (key.clone(), brief(value).into())).collect()
    }
}

fn fill_seed(env: &mut Settings, seed: u64) -> Result<()> {
    env.fill(&Settings::defaults(&format!("seed = {seed}"))?);
    Ok(())
}

/// A value as a spec would give it, or its checksum if it is long.
fn brief(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string().replace(", ", ","), str::to_owned);
    if is_long(&text) { format!("#{:08x}", crc32c::crc32c(text.as_bytes())) } else { text }
}

fn is_long(text: &str) -> bool {
    text.len() > MAX_SHOWN_LENGTH || text.contains('\n')
}

/// The environment as a spec. Data that was written out goes by its name or its checksum.
impl fmt::Display for Environment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_named = self.resolved.contains_key("name");
        let settings =
            self.resolved.iter().filter_map(|(key, value)| match (key.as_str(), value.as_str()) {
                ("kind", _) => None,
                ("name", Some(name)) => {
                    Some(format!("{}={}", self.entry.name_shown_as, printable(name)))
                }
                (_, Some(text)) if is_named && is_long(text) => None,
                _ => Some(format!("{key}={}", brief(value))),
            });
        write!(f, "{}:{}", self.entry.name, settings.collect::<Vec<_>>().join(","))
    }
}
