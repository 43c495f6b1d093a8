//! Charts, from plain data to PNG or SVG.

#[cfg(not(target_family = "wasm"))]
mod axis;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod bars;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod curves;
mod page;
#[cfg(not(target_family = "wasm"))]
pub(super) mod sheet;

use std::path::{Path, PathBuf};

pub(crate) use page::Page;

use crate::base::error::{Error, Result};
use crate::base::files;

/// A file to draw into, whose name says its format.
pub(crate) struct Picture {
    pub(super) path: PathBuf,
    pub(super) is_svg: bool,
}

impl Picture {
    pub fn at(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some(format @ ("png" | "svg")) => {
                Ok(Self { path: path.to_owned(), is_svg: format == "svg" })
            }
            _ => Err(Error::input(format!(
                "cannot draw into {}: charts are PNG or SVG files",
                path.display()
            ))
            .fix("end the name in .png or .svg")),
        }
    }
}

#[cfg(not(target_family = "wasm"))]
pub(crate) fn write(chart: &impl sheet::Chart, picture: &Picture) -> Result<()> {
    files::write_whole(&picture.path, &[&sheet::render(chart, picture.is_svg)?])
}
