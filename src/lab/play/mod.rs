//! People playing, apart from any screen, thread or file.

pub(crate) mod round;
pub(crate) mod saved;
pub(crate) mod scores;
pub(crate) mod steering;
