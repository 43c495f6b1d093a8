//! Statistics: numbers in, numbers out.

pub(crate) mod difference;
pub(crate) mod elo;
pub(crate) mod interval;
pub(crate) mod moments;
mod permutation;
pub(crate) mod ranking;
pub(crate) mod seeds;
pub(crate) mod smooth;
mod student;
