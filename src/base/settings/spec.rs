//! `NAME` or `NAME:key=value,key=value`: how environments and agents are named in arguments.

use super::Settings;
use super::parse::given_twice;
use crate::base::error::{Place, Result};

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
        for assignment in split_assignments(list) {
            let key = assignment.split('=').next().unwrap_or_default();
            if settings.entry(key).is_some() {
                return Err(given_twice(key).at(place));
            }
            settings.set(assignment, &place)?;
        }
        Ok(Self { name: name.to_owned(), settings })
    }
}

/// Splits at the commas that are outside quotes and brackets.
fn split_assignments(list: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let (mut start, mut depth, mut quote, mut escaped, mut previous) =
        (0, 0usize, None, false, ',');
    for (at, c) in list.char_indices() {
        match (quote, c) {
            (Some(_), _) if escaped => escaped = false,
            (Some('"'), '\\') => escaped = true,
            (Some(open), _) if open == c => quote = None,
            (Some(_), _) => {}
            // Anywhere else a quote mark is plain text, as in label=Bob's.
            (None, '"' | '\'') if depth > 0 || previous == '=' => quote = Some(c),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth = depth.saturating_sub(1),
            (None, ',') if depth == 0 => {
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
    pieces.retain(|piece| !piece.trim().is_empty());
    pieces
}

impl Settings {
    /// Settings from `key=value,key=value`, so that constructors check what configs check.
    pub(crate) fn from_spec_list(list: &str) -> Result<Self> {
        let mut settings = Self::default();
        split_assignments(list)
            .into_iter()
            .try_for_each(|assignment| settings.set(assignment, &Place::default()))?;
        Ok(settings)
    }
}
