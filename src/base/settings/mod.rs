//! Keys and values from a config file, a spec or `--set`, each with the place it came from.
//!
//! Reading a key also records the value that was used. That record is the resolved config, so
//! a run folder cannot disagree with what ran.

mod alias;
mod change;
mod parse;
mod read;
mod spec;

use std::path::PathBuf;

pub(crate) use alias::canonical;
pub(crate) use change::Change;
pub(crate) use spec::Spec;

use super::error::{Error, Place, Result};
use super::names;
use super::notes::Notes;

/// The one table whose keys are not names but a map's characters, so that `o` is not `O`.
pub(crate) const LEGEND: &str = "legend";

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
        /// An argument or a float as typed: `007` is not `7`, and `10.000` may not be `10`.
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
    /// How the arguments so far have named the keys that have aliases.
    spellings: alias::Spellings,
}

impl Settings {
    fn is_legend(&self) -> bool {
        self.path.rsplit('.').next().is_some_and(|name| names::same(name, LEGEND))
    }

    /// One spelling for all the ways to write a key of this table.
    fn folded(&self, key: &str) -> String {
        if self.is_legend() { key.to_owned() } else { names::folded(key) }
    }

    fn position(&self, key: &str) -> Option<usize> {
        let key = alias::canonical(&self.path, key);
        let is_legend = self.is_legend();
        let is_it = |entry: &Entry| {
            if is_legend { entry.key == key } else { names::same(&entry.key, &key) }
        };
        self.entries.iter().position(is_it)
    }

    fn entry(&self, key: &str) -> Option<&Entry> {
        self.position(key).map(|position| &self.entries[position])
    }

    pub(crate) fn remove(&mut self, key: &str) {
        if let Some(position) = self.position(key) {
            self.entries.remove(position);
        }
    }

    fn insert(&mut self, entry: Entry) {
        self.remove(&entry.key);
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

    pub(crate) fn latest_layer(&self) -> Option<Layer> {
        self.entries.iter().map(|entry| entry.origin.layer).max()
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
        self.drop_outdated("kind", |key| !is_among(key, keys) && is_among(key, others));
    }

    /// Drops the keys that `belong` to a value of `cause` which a later layer replaced.
    pub(crate) fn drop_outdated(&mut self, cause: &str, belong: impl Fn(&str) -> bool) {
        let latest = self.layer(cause);
        let is_outdated =
            |entry: &mut Entry| Some(entry.origin.layer) < latest && belong(&entry.key);
        for entry in self.entries.extract_if(.., is_outdated).collect::<Vec<_>>() {
            if entry.origin.layer > Layer::Default {
                let key = self.full_name(&entry.key);
                let why = match self.text(cause) {
                    Ok(Some(kind)) if cause == "kind" => format!(" by `{kind}`"),
                    _ => format!(", since `{}` is set anew", self.full_name(cause)),
                };
                self.note(format!("{}: `{key}` is not used{why}", entry.origin.place));
            }
        }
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
        self.resolved.insert(alias::canonical(&self.path, key), value.into());
    }

    pub(crate) fn recorded(&self, key: &str) -> Option<&toml::Value> {
        self.resolved.get(&alias::canonical(&self.path, key))
    }

    pub(crate) fn is_recorded(&self, key: &str) -> bool {
        self.recorded(key).is_some()
    }

    /// Checks that a reader of `keys` has read each that the user gave, and recorded only `known` ones.
    pub(crate) fn check_reading(&mut self, keys: &[Key], known: &[Key]) -> Result<()> {
        let is_declared = |name: &str| {
            let mut declared = keys.iter().chain(known);
            declared.any(|key| names::same(&alias::canonical(&self.path, key.name), name))
        };
        if let Some(key) = self.resolved.keys().find(|name| !is_declared(name)) {
            return Err(self
                .error(key, "is read, but is not among the keys of its entry")
                .fix("declare it with `Key::new`, or read it by the name that is declared"));
        }
        for Key { name, .. } in keys {
            if self.layer(name) > Some(Layer::Default) && !self.is_recorded(name) {
                let (place, key) = (self.place(name), self.full_name(name));
                self.note(format!("{place}: `{key}` has no effect, since it is never read"));
            }
        }
        Ok(())
    }

    /// Tells the user of something that was read but has no effect, or may not mean what they think.
    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Passes on what the reader of a file has to say.
    pub(crate) fn note_all(&mut self, notes: Notes) {
        self.notes.extend(notes.into_lines());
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
