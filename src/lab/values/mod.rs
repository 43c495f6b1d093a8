//! Values state by state: exact ones and learned ones, by name, into files and out of them.

pub(super) mod exact;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod file;
#[cfg(not(target_family = "wasm"))]
mod from_array;
#[cfg(not(target_family = "wasm"))]
mod from_csv;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod import;
pub(crate) mod named;
#[cfg(not(target_family = "wasm"))]
mod plane;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod run;
#[cfg(not(target_family = "wasm"))]
mod unlisted;
