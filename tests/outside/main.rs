//! What an environment in another crate can do, through the public API alone.

mod conformance;
mod maps;
#[allow(dead_code, reason = "its `main` reads the arguments of the process")]
#[path = "../../examples/maze.rs"]
mod maze;
