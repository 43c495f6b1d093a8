//! What a learner or an environment in another crate can do, through the public API alone.

mod conformance;
mod continuous;
#[allow(dead_code, reason = "its `main` reads the arguments of the process")]
#[path = "../../examples/learner.rs"]
mod learner;
mod learners;
mod maps;
#[allow(dead_code, reason = "its `main` reads the arguments of the process")]
#[path = "../../examples/maze.rs"]
mod maze;
mod policies;
mod runs;
mod searching;
mod stepped;
