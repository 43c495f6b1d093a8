//! Files, which are written whole or not at all. They lie on the disk, or in a browser in memory.

#[cfg(not(target_family = "wasm"))]
mod disk;
#[cfg(target_family = "wasm")]
mod memory;

#[cfg(not(target_family = "wasm"))]
pub(crate) use disk::*;
#[cfg(target_family = "wasm")]
pub(crate) use memory::*;

/// What the name of a file begins with until it is whole.
pub(crate) const PARTIAL_PREFIX: &str = ".partial-";
