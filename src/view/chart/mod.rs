//! Charts as PNG bytes: learning curves, and bars for a comparison.

mod axis;
pub(crate) mod bars;
pub(crate) mod curves;
mod sheet;

pub(crate) use sheet::Page;
