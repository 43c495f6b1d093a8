//! The environments, learners, agents and presets, and their keys.

use std::fmt;

use serde::Serialize;

use super::table::Table;
use crate::base::settings::Key;
use crate::base::text::wrapped;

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
    for line in wrapped(text, WIDTH) {
        table.push([std::mem::take(&mut name), line]);
    }
}
