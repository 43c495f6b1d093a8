//! `NAME` or `NAME:key=value,key=value`: how environments and agents are named in arguments.

use super::Settings;
use super::parse::{given_twice, split_outside_quotes};
use crate::base::error::{Error, Place, Result};

pub(crate) struct Spec {
    /// A built-in name or a path.
    pub name: String,
    pub settings: Settings,
}

impl Spec {
    pub fn parse(text: &str) -> Result<Self> {
        let place = Place::whole(text);
        let mut settings = Settings { place: place.clone(), ..Settings::default() };
        // The colon of a Windows drive is part of the name.
        let is_drive = |at: usize| at == 1 && text[2..].starts_with(['\\', '/']);
        let colon = text.match_indices(':').map(|(at, _)| at).find(|&at| !is_drive(at));
        let (name, list) = colon.map_or((text, ""), |at| (&text[..at], &text[at + 1..]));
        settings.set_list(list, &place)?;
        Ok(Self { name: name.to_owned(), settings })
    }
}

impl Settings {
    /// Settings from `key=value,key=value`, so that constructors check what configs check.
    pub(crate) fn from_spec_list(list: &str) -> Result<Self> {
        let mut settings = Self::default();
        settings.set_list(list, &Place::default())?;
        Ok(settings)
    }

    /// Applies each of `key=value,key=value`.
    pub(super) fn set_list(&mut self, list: &str, place: &Place) -> Result<()> {
        let mut keys = Vec::new();
        let mut previous = None;
        for piece in split_outside_quotes(list, ',') {
            if piece.trim().is_empty() {
                continue;
            }
            match (piece.split_once('='), previous) {
                (None, Some((key, value))) => {
                    return Err(after_a_comma(key, value, piece).at(place.clone()));
                }
                (Some((key, value)), _) => {
                    if keys.contains(&key) || self.entry(key).is_some() {
                        return Err(given_twice(key).at(place.clone()));
                    }
                    keys.push(key);
                    previous = Some((key, value));
                }
                (None, None) => {}
            }
            self.set(piece, place)?;
        }
        Ok(())
    }
}

/// The error for a `piece` with no `=`, which is likelier the rest of the value before it.
fn after_a_comma(key: &str, value: &str, piece: &str) -> Error {
    Error::input(format!("a comma ends the value of `{key}`, and `{piece}` is not a setting")).fix(
        format!(
            "write a number with a decimal point and no commas, a list in brackets, as in \
             {key}=[1,2,3], and text in quotes that the shell passes on: '{key}=\"{value},{piece}\"'"
        ),
    )
}
