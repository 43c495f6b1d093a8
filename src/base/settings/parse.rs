//! From TOML text and `key=value` arguments to [`Settings`].

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Deserialize;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::alias::{Spellings, canonical};
use super::{Entry, Item, Layer, Origin, Settings};
use crate::base::error::{Error, Place, Result};
use crate::base::text::Text;

/// The deepest key there is has three parts, as in `learner.alpha.start`.
pub(super) const MAX_KEY_PARTS: usize = 8;

impl Settings {
    /// Parses a TOML document whose paths are relative to `folder`.
    pub(crate) fn parse(text: &Text, layer: Layer, folder: &Path) -> Result<Self> {
        let document = DeTable::parse(&text.content).map_err(|error| syntax_error(text, &error))?;
        let mut root = Self { place: Place::whole(&text.start.source), ..Self::default() };
        let line_ends: Vec<usize> = text.content.match_indices('\n').map(|(at, _)| at).collect();
        let origin_of = |offset: usize| {
            let place = text.place(line_ends.partition_point(|&end| end < offset), None);
            Origin { layer, place, folder: folder.to_owned() }
        };
        root.take_in(document.into_inner(), text, &origin_of, &mut Spellings::default())?;
        Ok(root)
    }

    pub(crate) fn defaults(toml: &str) -> Result<Self> {
        Self::parse(&Text::new("the defaults", toml), Layer::Default, Path::new(""))
    }

    fn take_in(
        &mut self,
        table: DeTable<'_>,
        text: &Text,
        origin_of: &dyn Fn(usize) -> Origin,
        spellings: &mut Spellings,
    ) -> Result<()> {
        let mut seen = FxHashSet::default();
        for (key, value) in table {
            let origin = origin_of(key.span().start);
            let written = self.full_name(key.get_ref());
            let at_key = |error: Error| error.at(origin.place.clone());
            spellings.add(&written).map_err(at_key)?;
            let key = canonical(&self.path, key.get_ref());
            if !seen.insert(self.folded(&key)) {
                return Err(given_twice(&written).at(origin.place));
            }
            let item = if let DeValue::Table(inner) = value.get_ref() {
                let mut child = self.child(&key, origin.place.clone());
                child.whole = !self.path.is_empty();
                child.take_in(inner.clone(), text, origin_of, spellings)?;
                Item::Table(child)
            } else {
                let source = text.content.get(value.span()).unwrap_or_default();
                let starts_below = source.starts_with("\"\"\"\n") || source.starts_with("'''\n");
                let value = toml::Value::deserialize(ValueDeserializer::from(value))
                    .map_err(|error| syntax_error(text, &error).at(origin.place.clone()))?;
                spellings.add_all(&written, &value).map_err(at_key)?;
                let typed = value.is_float().then(|| source.to_owned());
                Item::Value { value, typed, starts_below }
            };
            self.entries.push(Entry { key, item, origin });
        }
        Ok(())
    }

    /// Applies one `dotted.key=value`. The value is TOML if it parses as such, otherwise text.
    pub(crate) fn set(&mut self, assignment: &str, place: &Place) -> Result<()> {
        let malformed = || {
            Error::input(format!("`{assignment}` is not a setting"))
                .fix("write key=value")
                .at(place.clone())
        };
        let (key, typed) = assignment.split_once('=').ok_or_else(malformed)?;
        let parts: Vec<&str> = split_outside_quotes(key, '.').into_iter().map(unquoted).collect();
        if parts.len() > MAX_KEY_PARTS || parts.contains(&"") {
            return Err(malformed());
        }
        let typed = typed.trim();
        let (value, typed) = match typed.parse::<toml::Value>() {
            Ok(quoted @ toml::Value::String(_)) => (quoted, None),
            Ok(value) => (value, Some(typed.to_owned())),
            Err(_) => (typed.into(), Some(typed.to_owned())),
        };
        let written = self.full_name(&parts.join("."));
        self.spellings.add_all(&written, &value).map_err(|error| error.at(place.clone()))?;
        let origin =
            Origin { layer: Layer::Argument, place: place.clone(), folder: PathBuf::new() };
        self.set_parts(&parts, value, typed, &origin);
        Ok(())
    }

    pub(super) fn set_parts(
        &mut self,
        parts: &[&str],
        value: toml::Value,
        typed: Option<String>,
        origin: &Origin,
    ) {
        let Some((&key, rest)) = parts.split_first() else { return };
        let key = &canonical(&self.path, key);
        let fresh = self.child(key, origin.place.clone());
        let item = match value {
            value if !rest.is_empty() => {
                let mut table = match self.entry(key).map(|entry| &entry.item) {
                    Some(Item::Table(table)) => table.clone(),
                    Some(Item::Value { value, .. }) => {
                        let name = self.full_name(key);
                        self.note(format!(
                            "`{name} = {value}` is not used, since `{name}.{}` makes a table of it",
                            rest[0]
                        ));
                        fresh
                    }
                    None => fresh,
                };
                table.set_parts(rest, value, typed, origin);
                Item::Table(table)
            }
            toml::Value::Table(inner) => {
                let mut table = Self { whole: !self.path.is_empty(), ..fresh };
                for (key, value) in inner {
                    table.set_parts(&[&key], value, None, origin);
                }
                Item::Table(table)
            }
            value => Item::Value { value, typed, starts_below: false },
        };
        self.insert(Entry { key: key.to_owned(), item, origin: origin.clone() });
    }
}

fn unquoted(key: &str) -> &str {
    let key = key.trim();
    let within = |quote| key.strip_prefix(quote)?.strip_suffix(quote);
    within('"').or(within('\'')).unwrap_or(key)
}

/// Splits at each `separator` that is outside quotes and brackets.
pub(super) fn split_outside_quotes(list: &str, separator: char) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    let mut quote = None;
    let mut escaped = false;
    let mut previous = separator;
    for (at, c) in list.char_indices() {
        match (quote, c) {
            (Some(_), _) if escaped => escaped = false,
            (Some('"'), '\\') => escaped = true,
            (Some(open), _) if open == c => quote = None,
            (Some(_), _) => {}
            // Anywhere else a quote mark is plain text, as in label=Bob's.
            (None, '"' | '\'') if depth > 0 || ['=', separator].contains(&previous) => {
                quote = Some(c)
            }
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth = depth.saturating_sub(1),
            (None, _) if c == separator && depth == 0 => {
                pieces.push(&list[start..at]);
                start = at + 1;
            }
            _ => {}
        }
        if !c.is_whitespace() {
            previous = c;
        }
    }
    pieces.push(&list[start..]);
    pieces
}

pub(super) fn given_twice(key: &str) -> Error {
    Error::input(format!("`{key}` is given twice")).fix("remove one of the two")
}

fn syntax_error(text: &Text, error: &toml::de::Error) -> Error {
    let cause = Error::input(format!("this is not valid TOML: {}", error.message().trim()));
    let Some(span) = error.span() else { return cause };
    let line_index = text.content.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
    let line = text.content.lines().nth(line_index).unwrap_or_default();
    cause.fix(syntax_fix(line)).at(text.place(line_index, None))
}

/// The likeliest repair for a line that does not parse.
fn syntax_fix(line: &str) -> String {
    let line = line.split('#').next().unwrap_or_default().trim();
    let value = line.split_once('=').map(|(_, value)| value.trim());
    match value {
        _ if line.contains(['“', '”', '‘', '’']) => {
            "use straight quotes (\"), not curly ones".into()
        }
        Some(value)
            if value.contains([',', '.', '%'])
                && value.replace(',', ".").trim_end_matches('%').parse::<f64>().is_ok() =>
        {
            "write numbers with a decimal point and no commas, as in 0.5 or 10000, and each key once".into()
        }
        Some(value) if value.starts_with('"') && value.contains('\\') => {
            "write a path with forward slashes, or in single quotes".into()
        }
        Some(value) if ["true", "false"].contains(&value.to_lowercase().as_str()) => {
            "write true and false in lower case, and each key once".into()
        }
        Some(value) if value.starts_with(char::is_alphabetic) => {
            format!("put text in quotes: \"{value}\"")
        }
        _ => "write [table] headings and key = value lines, each once, with text in quotes".into(),
    }
}
