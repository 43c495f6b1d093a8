//! The size and heading of a chart.

use std::ops::RangeInclusive;

use crate::base::error::{Error, Result};

const SIDES: RangeInclusive<u32> = 240..=8000;

pub(crate) struct Page {
    pub title: String,
    /// The small print under the title: the environment and the method.
    pub subtitle: String,
    pub size: (u32, u32),
}

impl Page {
    pub fn check_size(size: (u32, u32)) -> Result<()> {
        if SIDES.contains(&size.0) && SIDES.contains(&size.1) {
            return Ok(());
        }
        Err(Error::input(format!("a picture cannot be {}x{} pixels", size.0, size.1)).fix(format!(
            "give each side from {} to {}",
            SIDES.start(),
            SIDES.end()
        )))
    }
}
