//! What the arrows mean to one player.

use super::round::Round;
use crate::env::grid::{DIRECTION_NAMES, DOWN, LEFT, RIGHT};
use crate::env::rules::Action;

const COMPASS: [&str; 4] = ["north", "east", "south", "west"];

fn named(round: &Round, name: &str) -> Option<Action> {
    (0..round.live.action_count()).find(|&action| round.live.action_name(action) == name)
}

pub(crate) fn action_for(round: &Round, direction: usize) -> Option<Action> {
    named(round, DIRECTION_NAMES[direction])
        .or_else(|| named(round, COMPASS[direction]))
        .or_else(|| named(round, "coast").filter(|_| direction == DOWN))
}

/// What happens in real time while no arrow is held. Where nothing coasts, pushes cancel out in turn.
#[cfg(feature = "browser")]
pub(crate) fn idle_action(round: &Round) -> Option<Action> {
    let side = if round.live.steps().is_multiple_of(2) { LEFT } else { RIGHT };
    action_for(round, DOWN).or_else(|| action_for(round, side))
}

/// Whether some action has no arrow, and must be picked from a list.
pub(crate) fn needs_a_list(round: &Round) -> bool {
    round.guide.row_time.is_none()
        && (0..4).filter_map(|direction| action_for(round, direction)).count()
            < round.live.action_count()
}

/// A car, which heads for the lane that the keys so far have asked for.
#[derive(Default)]
pub(crate) struct Wheel {
    /// How many lanes to the right that is.
    turned: i32,
}

impl Wheel {
    /// The car's lane and the last one: the first number of an observation, and its limit.
    fn lanes(round: &Round) -> (i32, i32) {
        let highest = round.live.space().highest;
        let mut values = highest.clone();
        round.live.observe(false, &mut values);
        (values[0], highest[0])
    }

    pub fn turn(&mut self, round: &Round, direction: usize) {
        let (lane, last) = Self::lanes(round);
        self.turned = (self.turned + i32::from(direction == RIGHT) - i32::from(direction == LEFT))
            .clamp(-lane, last - lane);
    }

    /// Where the actions are the lanes themselves, it gets there at once.
    pub fn next_action(&mut self, round: &Round) -> Option<Action> {
        let turned = std::mem::take(&mut self.turned);
        named(round, &(Self::lanes(round).0 + turned + 1).to_string()).or_else(|| {
            self.turned = turned - turned.signum();
            named(round, ["left", "stay", "right"][(turned.signum() + 1) as usize])
        })
    }
}
