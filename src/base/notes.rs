//! What a reader has to say about a file that it accepts.

use rustc_hash::FxHashMap;

use super::error::Place;
use super::text::printable;
use crate::base::sort::Order;

/// Each thing is said once, at the first place to which it applies.
#[derive(Default)]
pub(crate) struct Notes {
    /// By what is said: its order, its first place, and how many other places it has.
    said: FxHashMap<String, (usize, Place, usize)>,
}

impl Notes {
    pub fn add(&mut self, place: Place, note: impl Into<String>) {
        let order = self.said.len();
        self.said.entry(note.into()).and_modify(|said| said.2 += 1).or_insert((order, place, 0));
    }

    pub fn into_lines(self) -> Vec<String> {
        let mut said: Vec<_> = self.said.into_iter().collect();
        said.order_by_key(|(_, (order, ..))| *order);
        let line = |(note, (_, place, others))| match others {
            0 => printable(&format!("{place}: {note}")),
            _ => printable(&format!("{place} (and {others} more): {note}")),
        };
        said.into_iter().map(line).collect()
    }
}
