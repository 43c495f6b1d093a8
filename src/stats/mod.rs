//! Statistics: numbers in, numbers out.

pub(crate) mod interval;
pub(crate) mod smooth;
