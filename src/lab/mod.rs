//! The lab: from names and files to trained runs, evaluations, comparisons and plots.

pub(crate) mod agents;
pub(crate) mod catalog;
pub(crate) mod compare;
pub(crate) mod config;
pub(crate) mod environment;
pub(crate) mod evaluate;
pub(crate) mod list;
mod plan;
pub(crate) mod plot;
mod presets;
pub(crate) mod references;
pub(crate) mod replay;
mod run;
pub(crate) mod solve;
pub(crate) mod train;
mod trainer;

use catalog::Entry;

/// Everything the `icelab` command does, as methods. It knows the built-in environments and any
/// that are added [`with`](Self::with) it.
///
/// Methods take configs, environments and agents by the same text as the command line.
pub struct Lab {
    entries: Vec<Entry>,
}

impl Lab {
    /// A lab with the built-in environments.
    pub fn new() -> Self {
        Self { entries: catalog::built_in() }
    }

    /// Adds an environment. It replaces any of the same name.
    #[must_use]
    pub fn with(mut self, entry: Entry) -> Self {
        self.entries.retain(|known| known.name != entry.name);
        self.entries.push(entry);
        self
    }
}

impl Default for Lab {
    fn default() -> Self {
        Self::new()
    }
}
