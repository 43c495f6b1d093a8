//! What every other layer builds on: errors, seeds, settings and the drawing grid.

pub(crate) mod canvas;
pub(crate) mod clock;
#[allow(unsafe_code)]
pub(crate) mod cpu;
pub(crate) mod deadline;
pub(crate) mod error;
pub(crate) mod files;
pub(crate) mod machine;
pub(crate) mod names;
pub(crate) mod notes;
pub(crate) mod number;
pub(crate) mod parallel;
pub(crate) mod scene;
pub(crate) mod seed;
pub(crate) mod settings;
pub(crate) mod shape;
pub(crate) mod sheet;
pub(crate) mod sort;
pub(crate) mod sprites;
pub(crate) mod text;
