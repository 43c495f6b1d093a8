//! The real binary, used as a person or a script would. One test crate, so that it links once.

mod bad_input;
mod classroom;
mod drawings;
mod file_form;
mod foreign_logs;
mod games;
mod judging;
mod learning;
mod library;
mod linear;
mod marking;
mod networks;
mod neural;
mod notations;
mod pictures;
mod piped;
mod problems;
mod programs;
mod proportion;
mod reading;
mod released;
mod resuming;
mod rewards;
mod runs;
mod sandbox;
mod stopping;
mod summaries;
mod sweeps;
#[cfg(unix)]
mod terminal;
mod textbook;
mod values;
mod verdicts;
mod verifying;
