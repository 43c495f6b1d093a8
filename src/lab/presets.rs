//! The files of `configs/`, built into the program.

use std::path::Path;

use super::Lab;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::names;

/// Each preset's name and text, listed by the build script.
pub(crate) const PRESETS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/presets.rs"));

pub(crate) fn find(name: &str) -> Option<(&'static str, &'static str)> {
    PRESETS.iter().copied().find(|preset| names::same(preset.0, name))
}

pub(crate) fn names() -> Vec<&'static str> {
    PRESETS.iter().map(|preset| preset.0).collect()
}

/// The presets that may have been meant. A figure goes by its number alone.
pub(super) fn suggestion(given: &Path) -> String {
    let number = given.file_name().unwrap_or_default().to_string_lossy();
    let number = number.trim_start_matches(|c: char| !c.is_ascii_digit());
    let is_meant = |name: &&str| {
        name.ends_with(&format!("/{number}")) || name.ends_with(&format!("/example-{number}"))
    };
    let figures: Vec<&str> = names().into_iter().filter(is_meant).collect();
    if !figures.is_empty() {
        return format!("did you mean `{}`?", figures.join("` or `"));
    }
    let others: Vec<&str> = names().into_iter().filter(|name| !name.contains('/')).collect();
    let nearest =
        names::suggestion(&given.file_stem().unwrap_or_default().to_string_lossy(), &others);
    format!("{nearest}, and the book's figures, such as book/2.2")
}

pub(crate) fn unknown(name: &str) -> Error {
    Error::input(format!("unknown preset `{name}`")).fix(suggestion(Path::new(name)))
}

impl Lab {
    /// Writes a preset, comments and all, to a file that must not exist yet. Gives the command that runs it.
    pub(crate) fn init(&self, preset: &str, file: &Path) -> Result<&'static str> {
        let (_, text) = find(preset).ok_or_else(|| unknown(preset))?;
        if file.exists() {
            return Err(Error::input(format!("{} exists already", file.display()))
                .fix("name another file, or remove that one"));
        }
        files::write_whole(file, &[text.as_bytes()])?;
        let has = |table: &&str| text.lines().any(|line| line == format!("[{table}]"));
        Ok(["sweep", "solve"].into_iter().find(has).unwrap_or("train"))
    }
}
