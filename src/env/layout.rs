//! Where an environment's map or table comes from: a built-in name, a file, or the config itself.

use crate::base::error::{Error, Result};
use crate::base::names;
use crate::base::settings::{self, Key, Settings};
use crate::base::text::Text;

pub(super) const INLINE: Key =
    Key::new("layout", "a map written out in the config, instead of `map`");
pub(super) const NAME: Key = Key::new("name", "what results call what is written out");

pub(super) const LEGEND: Key =
    Key::new(settings::LEGEND, "what a map's characters mean, such as { O = \"ice\" }");

pub(super) struct Source {
    /// The one of the two keys that gave it.
    pub key: &'static str,
    pub name: String,
    pub text: Text,
    pub is_built_in: bool,
}

impl Source {
    /// `named` is the key for one of `built_in` or a file, and `inline` the key for the text
    /// itself. With neither, it is the first of `built_in`. `other_names` are for suggestions.
    pub fn read(
        settings: &mut Settings,
        [named, inline]: [&'static str; 2],
        built_in: &[(&str, &str)],
        other_names: &[&str],
    ) -> Result<Self> {
        if settings.either(named, inline)? == Some(inline)
            && let Some(text) = settings.block(inline)?
        {
            let name = settings.text("name")?.unwrap_or_else(|| inline.to_owned());
            return Ok(Self { key: inline, name, text, is_built_in: false });
        }
        note_unused_name(settings, named);
        let default = built_in.first().map(|first| first.0.to_owned());
        let Some(name) = settings.text(named)?.or(default) else {
            let fix = format!("name a file there, or write its content out as `{inline}`");
            return Err(settings.error(named, "is missing").fix(fix));
        };
        if let Some(&(name, content)) = built_in.iter().find(|known| names::same(known.0, &name)) {
            let text = Text::new(format!("{named} {name}"), content);
            return Ok(Self { key: named, name: name.to_owned(), text, is_built_in: true });
        }
        let known: Vec<&str> =
            built_in.iter().map(|known| known.0).chain(other_names.iter().copied()).collect();
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        Ok(Self { key: named, name, text: settings.file(named, &known)?, is_built_in: false })
    }
}

/// What `named` gives has a name of its own. An older `name` went with the text that it replaces.
pub(super) fn note_unused_name(settings: &mut Settings, named: &str) {
    let layer = settings.layer(NAME.name);
    if layer.is_some() && layer >= settings.layer(named) {
        let place = settings.place(NAME.name);
        settings.note(format!("{place}: `name` is not used: it names only what is written out"));
    }
}

pub(crate) fn ragged(cells: usize, width: usize) -> Error {
    Error::input(format!("this row has {cells} cells, but the first has {width}"))
        .fix("make every row the same length")
}

pub(super) fn too_large(max_side: usize) -> Error {
    Error::input(format!("the map is larger than {max_side} cells a side")).fix("use a smaller map")
}
