//! The four directions that the ice slider and 2048 share.

use super::rules::Action;

pub(crate) const UP: Action = 0;
pub(crate) const RIGHT: Action = 1;
pub(crate) const DOWN: Action = 2;
pub(crate) const LEFT: Action = 3;

pub(crate) const DIRECTION_NAMES: [&str; 4] = ["up", "right", "down", "left"];
