//! Values that one part of a config holds for another, as a sweep's grid does.

use toml::Value;

use super::{Entry, Item, Layer, Origin, Settings};
use crate::base::error::{Error, Result};

/// A dotted key and a value for it, which remember where they were written.
#[derive(Clone)]
pub(crate) struct Change {
    pub key: String,
    pub value: Value,
    origin: Origin,
}

impl Change {
    pub fn to(&self, value: Value) -> Self {
        Self { key: self.key.clone(), value, origin: self.origin.clone() }
    }

    pub fn is_argument(&self) -> bool {
        self.origin.layer == Layer::Argument
    }

    pub fn error(&self, complaint: &str) -> Error {
        Error::input(format!("`{}` {complaint}", self.key)).at(self.origin.place.clone())
    }

    /// The value as a table of settings; an empty one if it is no table.
    pub fn as_settings(&self) -> Settings {
        let mut settings = Settings::default().child(&self.key, self.origin.place.clone());
        for (key, value) in self.value.as_table().into_iter().flatten() {
            settings.set_parts(&[key], value.clone(), None, &self.origin);
        }
        settings
    }
}

impl Item {
    pub(super) fn to_value(&self) -> Value {
        match self {
            Self::Value { value, .. } => value.clone(),
            Self::Table(table) => Value::Table(
                table
                    .entries
                    .iter()
                    .map(|entry| (entry.key.clone(), entry.item.to_value()))
                    .collect(),
            ),
        }
    }
}

impl Settings {
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.key.as_str())
    }

    /// Every value within, by its dotted key. A table that `is_one_value` is not entered.
    pub(crate) fn changes(&self, is_one_value: impl Fn(&str, &Self) -> bool + Copy) -> Vec<Change> {
        self.changes_under("", is_one_value)
    }

    fn changes_under(
        &self,
        prefix: &str,
        is_one_value: impl Fn(&str, &Self) -> bool + Copy,
    ) -> Vec<Change> {
        let changes = |Entry { key, item, origin }: &Entry| {
            let key = format!("{prefix}{key}");
            // A legend's keys are a map's characters, and keep their case.
            let (names, symbol) = key.split_at(key.find(".legend.").unwrap_or(key.len()));
            let key = names.to_lowercase().replace('-', "_") + symbol;
            match item {
                Item::Table(table) if !is_one_value(&key, table) => {
                    table.changes_under(&(key + "."), is_one_value)
                }
                _ => vec![Change { key, value: item.to_value(), origin: origin.clone() }],
            }
        };
        self.entries.iter().flat_map(changes).collect()
    }

    /// As `--set` would, but with paths relative to where the change was written.
    pub(crate) fn apply(&mut self, change: &Change) {
        let parts: Vec<&str> = change.key.splitn(super::parse::MAX_KEY_PARTS, '.').collect();
        self.set_parts(
            &parts,
            change.value.clone(),
            None,
            &Origin { layer: Layer::Argument, ..change.origin.clone() },
        );
    }

    /// The tables of an array of tables, if given. They are not recorded.
    pub(crate) fn tables(&self, key: &str) -> Result<Vec<Self>> {
        let tables: Option<Vec<toml::Table>> = self.array(key, "a list of tables")?;
        let Some((tables, Entry { origin, .. })) = tables.zip(self.entry(key)) else {
            return Ok(Vec::new());
        };
        let settings = |table: toml::Table| {
            Change { key: self.full_name(key), value: table.into(), origin: origin.clone() }
                .as_settings()
        };
        Ok(tables.into_iter().map(settings).collect())
    }
}
