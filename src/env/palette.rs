//! What an editor needs to know of a kind of map. A cell is held as it is written.

use ndarray::Array2;

use crate::base::error::Result;
use crate::base::scene::Scene;
use crate::base::settings::Settings;
use crate::base::text::Text;

#[cfg_attr(not(feature = "browser"), allow(dead_code))]
pub(crate) struct Tool {
    pub name: &'static str,
    pub cell: &'static str,
    /// Whether a map may have only one.
    pub is_unique: bool,
}

impl Tool {
    pub const fn new(name: &'static str, cell: &'static str, is_unique: bool) -> Self {
        Self { name, cell, is_unique }
    }
}

#[cfg_attr(not(feature = "browser"), allow(dead_code))]
pub(crate) struct Palette {
    /// The first is an empty cell.
    pub tools: &'static [Tool],
    /// What a number is, where a cell may be one.
    pub number: Option<&'static str>,
    /// Between the cells of a row.
    pub separator: &'static str,
    /// The keys without which every move is certain, and the map stays as it is.
    pub uncertain_keys: &'static [&'static str],
    /// Takes a map that is not finished, too. The settings give any legend, and take the notes.
    pub read: fn(&Text, &mut Settings) -> Result<Array2<String>>,
    pub draw: fn(&Array2<String>) -> Scene,
}
