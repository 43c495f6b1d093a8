//! Keys and values from a config file, a spec or `--set`, each with the place it came from.
//!
//! Reading a key also records the value that was used. That record is the resolved config, so
//! a run folder cannot disagree with what ran.

mod change;
mod parse;
mod read;
mod spec;

use std::path::PathBuf;

pub(crate) use change::Change;
pub(crate) use spec::Spec;

use super::error::{Error, Place, Result};
use super::names;

/// A key that a table of settings accepts, as `icelab list` shows it.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Key {
    /// What the user types.
    pub name: &'static str,
    /// What it sets, in one line.
    pub about: &'static str,
}

impl Key {
    /// A key and its one-line description.
    pub const fn new(name: &'static str, about: &'static str) -> Self {
        Self { name, about }
    }
}

/// Where a value came from. A later layer wins over an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Layer {
    Default,
    File,
    Argument,
}

#[derive(Clone, Debug)]
struct Origin {
    layer: Layer,
    place: Place,
    /// What a path in the value is relative to.
    folder: PathBuf,
}

#[derive(Clone, Debug)]
enum Item {
    Value {
        value: toml::Value,
        /// An argument as typed, for keys that want text: `007` is not `7`.
        typed: Option<String>,
        /// Whether the text starts on the line below its key, as after `"""`.
        starts_below: bool,
    },
    Table(Settings),
}

#[derive(Clone, Debug)]
struct Entry {
    key: String,
    item: Item,
    origin: Origin,
}

/// One table of settings, such as `[env]`. Errors from it name the file, the line and the key.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The dotted name of this table; empty at the top and in a spec.
    path: String,
    place: Place,
    entries: Vec<Entry>,
    /// Whether the user wrote this table whole, in which case defaults stay out of it.
    whole: bool,
    resolved: toml::Table,
    notes: Vec<String>,
}

impl Settings {
    fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| names::same(&entry.key, key))
    }

    fn insert(&mut self, entry: Entry) {
        self.entries.retain(|old| !names::same(&old.key, &entry.key));
        self.entries.push(entry);
    }

    fn full_name(&self, key: &str) -> String {
        if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) }
    }

    fn child(&self, key: &str, place: Place) -> Self {
        Self { path: self.full_name(key), place, ..Self::default() }
    }

    pub(crate) fn layer(&self, key: &str) -> Option<Layer> {
        self.entry(key).map(|entry| entry.origin.layer)
    }

    pub(crate) fn is_table(&self, key: &str) -> bool {
        matches!(self.entry(key), Some(Entry { item: Item::Table(_), .. }))
    }

    /// Where `key` was written, or else where this table was.
    pub(crate) fn place(&self, key: &str) -> Place {
        self.entry(key).map_or(&self.place, |entry| &entry.origin.place).clone()
    }

    /// An error about `key` that points at where it was written. `complaint` follows the key's
    /// name, as in "must be even".
    pub fn error(&self, key: &str, complaint: impl std::fmt::Display) -> Error {
        Error::input(format!("`{}` {complaint}", self.full_name(key))).at(self.place(key))
    }

    /// A copy of the table under `key`; an empty one if there is none.
    pub(crate) fn table(&self, key: &str) -> Result<Self> {
        match self.entry(key) {
            None => Ok(self.child(key, Place::whole(&self.place.source))),
            Some(Entry { item: Item::Table(table), .. }) => Ok(table.clone()),
            Some(_) => Err(self.error(key, "must be a table").fix(format!(
                "write [{}] on a line of its own, with its keys below",
                self.full_name(key)
            ))),
        }
    }

    /// Refuses any key that is not among `keys`.
    pub(crate) fn allow(&self, keys: &[Key]) -> Result<()> {
        let known: Vec<&str> = keys.iter().map(|key| key.name).collect();
        self.first_unknown(keys).map_or(Ok(()), |key| {
            let unknown = Error::input(format!("unknown key `{}`", self.full_name(key)));
            Err(unknown.fix(names::suggestion(key, &known)).at(self.place(key)))
        })
    }

    /// The first key given here that is not among `keys`.
    pub(crate) fn first_unknown(&self, keys: &[Key]) -> Option<&str> {
        self.entries.iter().map(|entry| entry.key.as_str()).find(|key| !is_among(key, keys))
    }

    /// Drops the keys of `others` that were written for a `kind` which a later layer replaced.
    pub(crate) fn drop_keys_of_replaced_kind(&mut self, keys: &[Key], others: &[Key]) {
        let kind = self.layer("kind");
        self.entries.retain(|entry| {
            Some(entry.origin.layer) >= kind
                || is_among(&entry.key, keys)
                || !is_among(&entry.key, others)
        });
    }

    /// Which of two keys that exclude each other is in force: the one from the later layer.
    pub(crate) fn either<'k>(&self, a: &'k str, b: &'k str) -> Result<Option<&'k str>> {
        match (self.layer(a), self.layer(b)) {
            (None, None) => Ok(None),
            (first, second) if first == second => Err(self
                .error(b, format!("cannot be given together with `{}`", self.full_name(a)))
                .fix("remove one of the two")),
            (first, second) => Ok(Some(if first > second { a } else { b })),
        }
    }

    /// Drops any of `keys` that comes from an earlier layer than one of `later`.
    pub(crate) fn drop_older_than(&mut self, later: &[&str], keys: &[&str]) {
        let latest = later.iter().filter_map(|key| self.layer(key)).max();
        self.entries.retain(|entry| {
            Some(entry.origin.layer) >= latest
                || !keys.iter().any(|key| names::same(key, &entry.key))
        });
    }

    /// Drops every key that is not among `keys`.
    pub(crate) fn retain(&mut self, keys: &[&str]) {
        self.entries.retain(|entry| keys.iter().any(|key| names::same(key, &entry.key)));
    }

    /// Takes from `defaults` every key that is missing here.
    pub(crate) fn fill(&mut self, defaults: &Self) {
        for default in &defaults.entries {
            let own = self.entries.iter_mut().find(|own| names::same(&own.key, &default.key));
            match (own.map(|own| &mut own.item), &default.item) {
                (None, _) => self.entries.push(default.clone()),
                (Some(Item::Table(own)), Item::Table(table)) if !own.whole => own.fill(table),
                _ => {}
            }
        }
    }

    /// Records the value that stands for `key` in the resolved config.
    pub(crate) fn record(&mut self, key: &str, value: impl Into<toml::Value>) {
        self.resolved.insert(key.to_owned(), value.into());
    }

    /// Tells the user of something that was read but has no effect, or may not mean what they think.
    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// The notes so far.
    pub(crate) fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// Every value that was read or recorded, in that order.
    pub(crate) fn into_resolved(self) -> toml::Table {
        self.resolved
    }
}

pub(crate) fn is_among(name: &str, keys: &[Key]) -> bool {
    keys.iter().any(|key| names::same(key.name, name))
}

#[cfg(test)]
mod tests;
