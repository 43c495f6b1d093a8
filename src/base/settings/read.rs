//! Typed values out of [`Settings`].

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Value;

use super::{Entry, Item, LEGEND, Settings};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::names;
use crate::base::text::Text;

/// The largest count that TOML can hold.
const MAX_COUNT: u64 = i64::MAX as u64;
/// Above 2^53 a float may already have lost digits.
const MAX_EXACT_FLOAT: f64 = 9.007e15;

impl Settings {
    /// A `true` or `false`.
    pub fn flag(&mut self, key: &str, default: bool) -> Result<bool> {
        let flag = self.convert(key, "true or false", |value| match value {
            Value::String(text) => text.to_lowercase().parse().ok(),
            other => other.as_bool(),
        })?;
        let flag = flag.unwrap_or(default);
        self.record(key, flag);
        Ok(flag)
    }

    /// A finite number within `range`.
    pub fn number(&mut self, key: &str, default: f64, range: RangeInclusive<f64>) -> Result<f64> {
        let expected = describe("a number", &range, f64::MIN, f64::MAX);
        let in_range = |value: &Value| as_number(value).filter(|number| range.contains(number));
        let number = self.convert(key, &expected, in_range)?.unwrap_or(default);
        self.record(key, number);
        Ok(number)
    }

    /// A whole number within `range`. It may be written as `1e6`.
    pub fn count(&mut self, key: &str, default: u64, range: RangeInclusive<u64>) -> Result<u64> {
        self.check_count(key, *range.end())?;
        let expected = describe("a whole number", &range, u64::MAX, u64::MAX);
        let in_range = |value: &Value| as_count(value).filter(|count| range.contains(count));
        let count = self.convert(key, &expected, in_range)?.unwrap_or(default).min(MAX_COUNT);
        self.record(key, count as i64);
        Ok(count)
    }

    /// Refuses the floats that look like a count in range, so that its range is no reason to give.
    fn check_count(&self, key: &str, highest: u64) -> Result<()> {
        let Some(Entry { item: Item::Value { value, typed, .. }, .. }) = self.entry(key) else {
            return Ok(());
        };
        let Some(number) = as_number(value).filter(|_| !value.is_integer()) else { return Ok(()) };
        let typed = typed.as_deref().or(value.as_str()).unwrap_or_default();
        if typed.ends_with(".000") && (1.0..1000.0).contains(&number) {
            return Err(self
                .error(key, format!("is {typed}, which may be {number} or {number}000"))
                .fix("write it without the point"));
        }
        if number > MAX_EXACT_FLOAT && (number <= highest as f64 || highest == u64::MAX) {
            return Err(if number < MAX_COUNT as f64 {
                self.error(key, format!("is {number:e}, which is too large to be exact as a float"))
                    .fix(format!("write it in digits, as {number}, or give at most 9e15"))
            } else {
                self.error(key, format!("is {number:e}, which is too large"))
                    .fix(format!("give at most {MAX_COUNT}"))
            });
        }
        Ok(())
    }

    /// One of `choices`, by name. The first is the default.
    pub fn choice<T: Clone>(&mut self, key: &str, choices: &[(&str, T)]) -> Result<T> {
        let (name, value) = self.find(key, self.text(key)?.as_deref(), choices)?;
        self.record(key, name);
        Ok(value)
    }

    /// Some of `choices`, by names joined with `+`. The first is the default.
    pub(crate) fn choices<T: Clone>(&mut self, key: &str, choices: &[(&str, T)]) -> Result<Vec<T>> {
        let given = self.text(key)?;
        let names: Vec<Option<&str>> =
            given.as_ref().map_or(vec![None], |all| all.split('+').map(Some).collect());
        let chosen = names.into_iter().map(|name| self.find(key, name, choices));
        let (names, values): (Vec<&str>, Vec<T>) = chosen.collect::<Result<_>>()?;
        self.record(key, names.join("+"));
        Ok(values)
    }

    fn find<'c, T: Clone>(
        &self,
        key: &str,
        name: Option<&str>,
        choices: &[(&'c str, T)],
    ) -> Result<(&'c str, T)> {
        let known: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        let name = name.or(known.first().copied()).unwrap_or_default();
        let found = choices.iter().find(|choice| names::same(choice.0, name)).cloned();
        found.ok_or_else(|| {
            self.error(key, format!("cannot be `{name}`")).fix(names::suggestion(name, &known))
        })
    }

    /// A value of any form that TOML has, such as a list. A default that TOML cannot write, such as
    /// `None`, stays out of the run's config.
    pub fn value<T: Serialize + DeserializeOwned>(&mut self, key: &str, default: T) -> Result<T> {
        let value = match self.entry(key) {
            Some(entry) => entry.item.to_value().try_into().map_err(|error: toml::de::Error| {
                self.error(key, format!("has the wrong form: {}", error.message()))
            })?,
            None => default,
        };
        if let Ok(written) = Value::try_from(&value) {
            self.record(key, written);
        }
        Ok(value)
    }

    /// A width and a height, written `6x4`, or `6` for a square.
    pub fn size(
        &mut self,
        key: &str,
        default: (usize, usize),
        sides: RangeInclusive<usize>,
    ) -> Result<(usize, usize)> {
        let (width, height) = self.peek_size(key, sides)?.unwrap_or(default);
        self.record(key, format!("{width}x{height}"));
        Ok((width, height))
    }

    fn peek_size(&self, key: &str, sides: RangeInclusive<usize>) -> Result<Option<(usize, usize)>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((&text, &text));
        let side = |side: &str| side.trim().parse().ok().filter(|side| sides.contains(side));
        let (low, high) = (sides.start(), sides.end());
        let expected =
            format!("must be WIDTHxHEIGHT, from {low}x{low} to {high}x{high}, not `{text}`");
        side(width).zip(side(height)).map(Some).ok_or_else(|| self.error(key, expected))
    }

    /// Text, if given. It is not recorded, since it usually names what should be.
    pub(crate) fn text(&self, key: &str) -> Result<Option<String>> {
        if let Some(Entry { item: Item::Value { typed: Some(typed), .. }, .. }) = self.entry(key) {
            return Ok(Some(typed.clone()));
        }
        self.convert(key, "text", |value| match value {
            Value::String(text) => Some(text.clone()),
            Value::Integer(number) => Some(number.to_string()),
            _ => None,
        })
    }

    /// Text of several lines whose errors point into the config file.
    pub(crate) fn block(&self, key: &str) -> Result<Option<Text>> {
        let mut start = self.place(key);
        if let Some(Entry { item: Item::Value { starts_below: true, .. }, .. }) = self.entry(key) {
            start.line = start.line.map(|line| line + 1);
        }
        Ok(self.text(key)?.map(|content| Text { content, start }))
    }

    /// A path, relative to the file that gave it.
    pub(crate) fn path(&self, key: &str) -> Result<Option<PathBuf>> {
        Ok(self.text(key)?.zip(self.entry(key)).map(|(path, entry)| entry.origin.folder.join(path)))
    }

    /// The name of a file to write. A config that was mailed must not write into other folders.
    pub(crate) fn own_file(&self, key: &str) -> Result<Option<PathBuf>> {
        let file = self.text(key)?.map(PathBuf::from);
        if file.as_ref().is_some_and(|file| file.file_name() != Some(file.as_os_str())) {
            return Err(self
                .error(key, "must be a plain name, with no folder")
                .fix("-o FILE writes anywhere"));
        }
        Ok(file)
    }

    /// The file that `key` names. `built_in` are the names it could also have been.
    pub(crate) fn file(&self, key: &str, built_in: &[&str]) -> Result<Text> {
        let path = self.path(key)?.unwrap_or_default();
        if files::is_file(&path) {
            return Text::read(&path);
        }
        let missing = self.error(key, format!("names no file: `{}`", path.display()));
        let rule = "a path is relative to its config file, or in an argument to the working folder";
        Err(missing.fix(match built_in {
            _ if path.to_string_lossy().contains(char::is_control) => {
                "a backslash in double quotes is an escape: write the path with forward slashes"
                    .to_owned()
            }
            _ if path.is_dir() => "it is a folder: name a file in it".to_owned(),
            [] => rule.to_owned(),
            _ => format!(
                "{}. Or give a file: {rule}",
                names::suggestion(&self.text(key)?.unwrap_or_default(), built_in)
            ),
        }))
    }

    /// The characters under [`LEGEND`], each with one of `choices`. They are not recorded.
    pub(crate) fn legend<T: Clone>(&self, choices: &[(&str, T)]) -> Result<Vec<(char, T)>> {
        let example = format!("write {LEGEND} = {{ X = \"{}\" }}", choices[0].0);
        let mut table = self.child(LEGEND, self.place(LEGEND));
        if self.is_table(LEGEND) {
            table = self.table(LEGEND)?;
        } else if let Some(text) = self.text(LEGEND).map_err(|error| error.fix(&example))? {
            // As a shell leaves it, without its quotes.
            let list = text.strip_prefix('{').and_then(|list| list.strip_suffix('}'));
            let list = list.ok_or_else(|| self.error(LEGEND, "must be a table").fix(&example))?;
            table.set_list(list, &self.place(LEGEND))?;
        }
        let mut legend = Vec::new();
        for key in table.keys() {
            let Ok(symbol) = key.parse() else {
                return Err(table.error(key, "is not one character").fix(example));
            };
            legend.push((symbol, table.find(key, table.text(key)?.as_deref(), choices)?.1));
        }
        Ok(legend)
    }

    /// An array, if given; `expected` describes its shape. It is not recorded.
    pub(crate) fn array<T: DeserializeOwned>(
        &self,
        key: &str,
        expected: &str,
    ) -> Result<Option<T>> {
        self.convert(key, expected, |value| value.clone().try_into().ok())
    }

    pub(crate) fn is_array(&self, key: &str) -> bool {
        matches!(
            self.entry(key),
            Some(Entry { item: Item::Value { value: Value::Array(_), .. }, .. })
        )
    }

    fn convert<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let wrong = |found: &dyn Display| -> Error {
            self.error(key, format!("must be {expected}, not {found}"))
        };
        match self.entry(key).map(|entry| &entry.item) {
            None => Ok(None),
            Some(Item::Table(_)) => Err(wrong(&"a table")),
            Some(Item::Value { value, .. }) => convert(value).map(Some).ok_or_else(|| wrong(value)),
        }
    }
}

fn as_number(value: &Value) -> Option<f64> {
    match value {
        Value::Float(number) => Some(*number),
        Value::Integer(number) => Some(*number as f64),
        Value::String(text) => text.trim().parse().ok(),
        _ => None,
    }
}

fn as_count(value: &Value) -> Option<u64> {
    if let Value::Integer(count) = value {
        return u64::try_from(*count).ok();
    }
    let exact = |number: &f64| number.fract() == 0.0 && (0.0..=MAX_EXACT_FLOAT).contains(number);
    as_number(value).filter(exact).map(|number| number as u64)
}

/// Says a range in words, leaving out an end that equals its `open_` value.
fn describe<T: Display + PartialEq>(
    what: &str,
    range: &RangeInclusive<T>,
    open_low: T,
    open_high: T,
) -> String {
    let (low, high) = (range.start(), range.end());
    match (*low == open_low, *high == open_high) {
        (true, true) => what.to_owned(),
        (false, true) => format!("{what} of at least {low}"),
        (true, false) => format!("{what} of at most {high}"),
        (false, false) => format!("{what} from {low} to {high}"),
    }
}
