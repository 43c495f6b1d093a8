//! From a file's pattern to a world: its rule, its edges, and where the pattern lies within them.

use super::formats::{self, Pattern};
use super::{Area, MAX_SIDE, Rule, USUAL_SIZE, World, check_size};
use crate::base::error::{Error, Place, Result};
use crate::base::text::Text;

/// The room that is shown around a pattern in a world without edges.
const MARGIN: i64 = 8;

/// What the user asks for in place of what the file says.
#[derive(Default)]
pub(crate) struct Overrides {
    pub size: Option<[i64; 2]>,
    pub rule: Option<Rule>,
    pub is_torus: bool,
}

impl World {
    /// The world, and notes on whatever in the file is not used.
    pub fn read(text: &Text, overrides: &Overrides) -> Result<(Self, Vec<String>)> {
        let mut pattern = formats::read(text)?;
        let mut notes = std::mem::take(&mut pattern.notes);
        let rule = overrides.rule.or(pattern.rule).unwrap_or_default();
        let other_rule = pattern.rules_in_comments.iter().find(|named| named.0 != rule);
        if let Some((other, place)) = other_rule.filter(|_| overrides.rule.is_none()) {
            notes
                .push(format!("{place}: this names {other}, but {rule} is run; --rule changes it"));
        }
        if overrides.size.is_some() && pattern.position.is_some() {
            notes
                .push("--size puts the pattern in the middle, so its `Pos` is not used".to_owned());
        }
        let mut world = place(&pattern, overrides.size)
            .map_err(|error| error.at(Place::whole(&text.start.source)))?;
        world.generation = pattern.generation;
        if overrides.is_torus {
            world.enclose(true)?;
        }
        if rule.fills_empty_space() && !world.is_bounded() {
            notes.push(
                "under B0 all empty space comes alive, so the world is given edges".to_owned(),
            );
        }
        world.set_rule(rule)?;
        Ok((world, notes))
    }
}

fn place(pattern: &Pattern, size: Option<[i64; 2]>) -> Result<World> {
    let has_edges = size.unwrap_or(pattern.bounds).map(|side| side > 0 || size.is_some());
    let roomy = |axis: usize| (pattern.area.size[axis] + MARGIN).clamp(USUAL_SIZE[axis], MAX_SIDE);
    let own_size =
        [0, 1].map(|axis| if has_edges[axis] { pattern.bounds[axis] } else { roomy(axis) });
    let sides = size.unwrap_or(own_size);
    check_size(sides)?;

    let position = pattern.position.filter(|_| size.is_none());
    let cells = pattern.cells.shifted(position.unwrap_or_default());
    let mut area = pattern.area;
    if let Some(position) = position {
        area.corner = [0, 1].map(|axis| area.corner[axis] + position[axis]);
    }
    let mut frame = area.resized(sides);
    for axis in (0..2).filter(|&axis| has_edges[axis] && size.is_none()) {
        // As in Golly, whose origin is in the middle. Where no edge can be met, any middle will do.
        let half = sides[axis] / 2;
        if position.is_some() || pattern.has_coordinates {
            frame.corner[axis] = -half;
        } else if !pattern.has_size || area.size[axis] > sides[axis] {
            frame.corner[axis] = area.corner[axis];
        } else if !pattern.is_torus {
            frame.corner[axis] = area.corner[axis] + area.size[axis] / 2 - half;
        }
    }
    if let Some(living) = cells.bounding_box()
        && (0..2).any(|axis| has_edges[axis] && !frame.holds_along(axis, living))
    {
        return Err(misfit(area, sides));
    }
    let mut world = World::new(cells, frame, has_edges);
    world.is_torus = pattern.is_torus && has_edges != [false; 2];
    Ok(world)
}

fn misfit(Area { corner: [x, y], size }: Area, [width, height]: [i64; 2]) -> Error {
    let at =
        if size[0] <= width && size[1] <= height { format!(" at {x},{y}") } else { String::new() };
    Error::input(format!("a pattern of {}x{}{at} does not fit {width}x{height}", size[0], size[1]))
        .fix("use a larger size")
}
