//! From an agent's spec to what it is.

use std::path::{Path, PathBuf};

use super::Lab;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::names;
use crate::base::settings::{Settings, Spec};
use crate::eval::outside::Choose;
use crate::registry::agents::{self, BUILT_IN, BuiltInAgent, LABEL};
use crate::search::evaluation_function::EvaluationFunction;
use crate::store::misplaced::runs_near;
use crate::store::policy::SavedPolicy;

pub(crate) enum AgentKind {
    BuiltIn(BuiltInAgent, Option<SearchValue>),
    Learned(Box<SavedPolicy>),
    /// One of the caller's.
    Function(Choose),
}

/// What a search's `value` names.
pub(crate) enum SearchValue {
    Run(Box<SavedPolicy>),
    Function(String, EvaluationFunction),
}

impl AgentKind {
    pub const RANDOM: Self = Self::BuiltIn(BuiltInAgent::Random, None);
    pub const HEURISTIC: Self = Self::BuiltIn(BuiltInAgent::Heuristic, None);

    /// Whether its spec and a seed decide its moves, and neither a file nor the clock.
    pub fn is_repeatable(&self) -> bool {
        matches!(self, Self::BuiltIn(agent, None) if !agent.goes_by_the_clock())
            && !self.is_outside()
    }

    /// Whether it runs someone else's code.
    pub fn is_outside(&self) -> bool {
        matches!(
            self,
            Self::Function(_)
                | Self::BuiltIn(BuiltInAgent::Program(_), _)
                | Self::BuiltIn(_, Some(SearchValue::Function(..)))
        )
    }

    pub fn policy(&self) -> Option<&SavedPolicy> {
        match self {
            Self::Learned(policy) => Some(policy),
            Self::BuiltIn(_, Some(SearchValue::Run(policy))) => Some(policy),
            _ => None,
        }
    }
}

/// An agent that someone named.
pub(crate) struct Entrant {
    pub label: String,
    pub kind: AgentKind,
}

/// A sweep goes by the trial that stands for it.
fn label_of(text: &str, policy: &SavedPolicy) -> String {
    if policy.folder == Path::new(text) {
        text.to_owned()
    } else {
        policy.folder.display().to_string()
    }
}

impl Lab {
    pub(crate) fn entrant(&self, text: &str) -> Result<Entrant> {
        if let Some((name, choose)) = self.registry.agents.iter().find(|agent| agent.0 == text) {
            return Ok(Entrant { label: name.clone(), kind: AgentKind::Function(choose.clone()) });
        }
        // A folder's own name may hold a colon.
        if agents::find(text).is_none() && files::is_dir(Path::new(text)) {
            let policy = SavedPolicy::read(Path::new(text))?;
            return Ok(Entrant {
                label: label_of(text, &policy),
                kind: AgentKind::Learned(Box::new(policy)),
            });
        }
        let Spec { name, mut settings } = Spec::parse(text)?;
        let folder = PathBuf::from(&name);
        let kind = if let Some(agent) = agents::find(&name) {
            settings.allow(&[agent.keys, &[LABEL]].concat())?;
            AgentKind::BuiltIn((agent.read)(&mut settings)?, self.search_value(&settings)?)
        } else if files::is_dir(&folder) {
            settings.allow(&[LABEL])?;
            AgentKind::Learned(Box::new(SavedPolicy::read(&folder)?))
        } else {
            let known: Vec<&str> = BUILT_IN.iter().map(|agent| agent.name).collect();
            return Err(Error::input(format!("`{name}` is neither an agent nor a run folder"))
                .fix(format!("{}; {}", names::suggestion(&name, &known), runs_near(&folder))));
        };
        Ok(Entrant { label: settings.text("label")?.unwrap_or_else(|| text.to_owned()), kind })
    }

    fn search_value(&self, settings: &Settings) -> Result<Option<SearchValue>> {
        let (Some(name), Some(run)) = (settings.text("value")?, settings.path("value")?) else {
            return Ok(None);
        };
        Ok(Some(match self.registry.evaluation_functions.iter().find(|known| known.0 == name) {
            Some((_, function)) => SearchValue::Function(name, function.clone()),
            None => SearchValue::Run(Box::new(SavedPolicy::read(&run)?)),
        }))
    }
}
