//! An environment with all its settings resolved, found from a spec, a config or a run.

use std::fmt;
use std::path::Path;

use toml::Value;

use super::Lab;
use super::agents::AgentKind;
use super::catalog::Entry;
use super::catalog::problem::Erased;
use super::config::{Config, read_kind};
use super::presets;
use crate::agent::play::{MAX_METRICS, Player};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::names;
use crate::base::settings::{Settings, Spec};
use crate::base::text::printable;
use crate::search::exact::Request;

/// Longer values are known by their checksum.
const MAX_SHOWN_LENGTH: usize = 40;

pub(super) struct Environment<'lab> {
    lab: &'lab Lab,
    pub entry: &'lab Entry,
    pub problem: Box<dyn Erased>,
    pub step_limit: u64,
    /// The `[env]` table of a run's config.
    pub resolved: toml::Table,
}

impl Lab {
    /// Finds an environment by a spec, a run folder, a config file or a preset's name.
    pub(super) fn environment(&self, text: &str) -> Result<Environment<'_>> {
        let name = text.split(':').next().unwrap_or_default();
        if let Some(entry) = self.entries.iter().find(|entry| names::same(entry.name, name)) {
            let mut settings = Spec::parse(text)?.settings;
            settings.allow(&entry.all_keys()[1..])?;
            settings.record("kind", entry.name);
            return Environment::build(self, entry, settings);
        }
        if presets::find(text).is_some() || Path::new(text).exists() {
            return self.environment_of(&Config::load(text)?);
        }
        let known: Vec<&str> = self.entries.iter().map(|entry| entry.name).collect();
        let fix =
            format!("{}. Or give a config file or a run folder", names::suggestion(name, &known));
        Err(Error::input(format!("`{text}` is neither an environment nor a file")).fix(fix))
    }

    pub(super) fn environment_of(&self, config: &Config) -> Result<Environment<'_>> {
        config.check_top_level()?;
        let mut settings = config.section("env")?;
        let entries: Vec<_> =
            self.entries.iter().map(|entry| (entry.name, entry, entry.all_keys())).collect();
        Environment::build(self, read_kind(&mut settings, &entries)?, settings)
    }
}

impl<'lab> Environment<'lab> {
    fn build(lab: &'lab Lab, entry: &'lab Entry, mut settings: Settings) -> Result<Self> {
        let problem = (entry.build)(&mut settings)?.0;
        if problem.metric_names().len() > MAX_METRICS {
            return Err(Error::new(
                ErrorKind::Rules,
                format!("`{}` has more than {MAX_METRICS} metrics", entry.name),
            ));
        }
        let step_limit =
            settings.count("max_steps", problem.default_step_limit().max(1), 1..=u64::MAX)?;
        Ok(Self { lab, entry, problem, step_limit, resolved: settings.into_resolved() })
    }

    /// A request for the exact optimum alone. Its cache files are named after all that decides it.
    pub fn request(&self, deadline: Deadline) -> Request<'lab> {
        let mut settings = self.resolved.clone();
        settings.remove("max_steps");
        let checksum = crc32c::crc32c(settings.to_string().as_bytes());
        let stem = format!("{}-v{}-{checksum:08x}", self.entry.name, self.entry.rules_version);
        Request {
            step_limit: self.step_limit,
            deadline,
            playable: false,
            cache: self.lab.cache.as_ref().map(|folder| folder.join(stem)),
            on_progress: &*self.lab.on_solving,
        }
    }

    pub fn player(&self, agent: &AgentKind) -> Result<Box<dyn Player>> {
        self.problem.player(Request { playable: true, ..self.request(Deadline::NONE) }, agent)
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
        let matters = |key: &str| {
            !["name", "max_steps"].contains(&key) && !self.entry.policy_ignores.contains(&key)
        };
        let settings = self.resolved.iter().filter(|(key, _)| matters(key));
        settings.map(|(key, value)| (key.clone(), brief(value).into())).collect()
    }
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
