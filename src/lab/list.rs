//! What the lab knows: environments, learners, agents, presets, and their keys.

use std::fmt;

use serde::Serialize;

use super::config::FIXED_SECTIONS;
use super::presets::PRESETS;
use super::{Lab, agents};
use crate::base::error::Result;
use crate::base::names;
use crate::base::settings::Key;
use crate::base::text::wrapped;
use crate::learn;
use crate::report::table::Table;

/// Everything that can be named.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// The kinds of `[env]`.
    pub environments: Vec<Listed>,
    /// The kinds of `[learner]`, with the keys that are theirs alone.
    pub learners: Vec<Listed>,
    /// The built-in agents.
    pub agents: Vec<Listed>,
    /// The built-in configs.
    pub presets: Vec<Listed>,
    /// The tables of a config, with the keys that always apply.
    pub sections: Vec<Listed>,
}

/// One thing that can be named.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// Its name.
    pub name: &'static str,
    /// What it is, in one line.
    pub about: &'static str,
    /// The keys it takes.
    pub keys: Vec<Key>,
    /// For an environment, the learners and agents that work on it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<&'static str>,
    /// For an environment, 1; for a game, 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub players: Option<usize>,
}

impl Listed {
    fn new(name: &'static str, about: &'static str, keys: &[Key]) -> Self {
        Self { name, about, keys: keys.to_vec(), offers: Vec::new(), players: None }
    }
}

impl Lab {
    /// Everything that can be named in a config or a spec.
    pub fn list(&self) -> Listing {
        let environments = self.entries.iter().map(|entry| {
            let mut listed = Listed::new(entry.name, entry.about, &entry.all_keys()[1..]);
            listed.players = Some(entry.players());
            // What an environment offers is known only once it is built, which its defaults may not allow.
            if let Ok(environment) = self.environment(entry.name) {
                let learners = learn::kinds()
                    .filter(|kind| environment.problem.learner_defaults(kind.family).is_some());
                listed.offers = learners
                    .map(|kind| kind.name)
                    .chain(environment.problem.agent_names())
                    .collect();
            }
            listed
        });
        let first_comment =
            |text: &'static str| text.lines().next().unwrap_or_default().trim_start_matches("# ");
        Listing {
            environments: environments.collect(),
            learners: learn::kinds()
                .map(|kind| Listed::new(kind.name, kind.about, kind.keys))
                .collect(),
            agents: agents::BUILT_IN
                .iter()
                .map(|agent| Listed::new(agent.name, agent.about, agent.keys))
                .collect(),
            presets: PRESETS
                .iter()
                .map(|&(name, text)| Listed::new(name, first_comment(text), &[]))
                .collect(),
            sections: FIXED_SECTIONS
                .iter()
                .map(|&(name, keys)| Listed::new(name, "", keys))
                .collect(),
        }
    }
}

impl Listing {
    /// Only what goes by `name`: an environment and its preset may share one.
    pub(crate) fn only(mut self, name: &str) -> Result<Self> {
        let groups = [
            &mut self.environments,
            &mut self.learners,
            &mut self.agents,
            &mut self.presets,
            &mut self.sections,
        ];
        let mut known: Vec<&str> =
            groups.iter().flat_map(|group| group.iter()).map(|listed| listed.name).collect();
        if !known.iter().any(|known| names::same(known, name)) {
            known.sort_unstable();
            known.dedup();
            return Err(names::unknown("name", name, &known));
        }
        for group in groups {
            group.retain(|listed| names::same(listed.name, name));
        }
        Ok(self)
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let groups = [
            ("Environments (env.kind, or NAME:key=value,... after --env)", &self.environments),
            ("Learners (learner.kind)", &self.learners),
            ("Agents (or a run folder; any takes label=TEXT)", &self.agents),
            ("Presets (icelab train NAME, icelab init NAME)", &self.presets),
            ("Config tables (`seed` goes above them)", &self.sections),
        ];
        for (index, (heading, group)) in
            groups.into_iter().filter(|(_, group)| !group.is_empty()).enumerate()
        {
            let mut table = Table::new(2);
            for listed in group {
                push_wrapped(&mut table, format!("  {}", listed.name), listed.about);
                for key in &listed.keys {
                    push_wrapped(&mut table, format!("      {}", key.name), key.about);
                }
                if !listed.offers.is_empty() {
                    push_wrapped(
                        &mut table,
                        "    works with".to_owned(),
                        &listed.offers.join(", "),
                    );
                }
            }
            write!(f, "{}{heading}\n{table}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

/// Adds a name and its text, on as many rows as fit a terminal of 80 columns.
fn push_wrapped(table: &mut Table, mut name: String, text: &str) {
    const WIDTH: usize = 54;
    wrapped(text, WIDTH).into_iter().for_each(|line| table.push([std::mem::take(&mut name), line]));
}
