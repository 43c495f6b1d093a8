//! What the lab knows: environments, learners, agents, presets, and their keys.

use super::Lab;
use super::keys::FIXED_SECTIONS;
use super::presets::PRESETS;
use crate::base::error::Result;
use crate::base::names;
use crate::base::settings::Key;
use crate::base::sort::Order;
use crate::registry::agents;
use crate::report::listing::{Listed, Listing};

impl Listed {
    fn new(name: &'static str, about: &'static str, keys: &[Key]) -> Self {
        Self { name, about, keys: keys.to_vec(), offers: Vec::new(), players: None }
    }
}

impl Lab {
    /// Everything that can be named in a config or a spec.
    pub fn list(&self) -> Listing {
        let environments = self.registry.environments.iter().map(|entry| {
            let mut listed = Listed::new(entry.name, entry.about, &entry.all_keys()[1..]);
            listed.players = Some(entry.players());
            // What an environment offers is known only once it is built, which its defaults may not allow.
            if let Ok(environment) = self.environment(entry.name) {
                listed.offers = [environment.learner_names(), environment.agent_names()].concat();
            }
            listed
        });
        let first_comment =
            |text: &'static str| text.lines().next().unwrap_or_default().trim_start_matches("# ");
        Listing {
            environments: environments.collect(),
            learners: (self.registry.learners.iter())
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
    /// Only what goes by `name`: an environment and its preset may share one. A learner comes with the
    /// tables that hold the keys of all learners.
    pub(crate) fn only(mut self, name: &str) -> Result<Self> {
        let is_learner = self.learners.iter().any(|listed| names::same(listed.name, name));
        let is_shared =
            |listed: &Listed| is_learner && ["learner", "exploration"].contains(&listed.name);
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
            known.order();
            known.dedup();
            return Err(names::unknown("name", name, &known));
        }
        for group in groups {
            group.retain(|listed| names::same(listed.name, name) || is_shared(listed));
        }
        Ok(self)
    }
}
