//! The real binary, used as a person or a script would. One test crate, so that it links once.

mod bad_input;
mod classroom;
mod judging;
mod learning;
mod marking;
mod networks;
mod pictures;
mod resuming;
mod runs;
mod sandbox;
mod sweeps;
