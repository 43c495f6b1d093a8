//! Drawing a world of life, and watching it.

use std::path::Path;
use std::time::{Duration, Instant};

use super::input::Input;
use super::rect::Rect;
use super::screen::{IDLE, Screen};
use crate::base::canvas::{Style, window};
use crate::base::error::Result;
use crate::base::seed;
use crate::base::text::Text;
use crate::env::grid::{DOWN, LEFT, RIGHT, UP};
use crate::life::{Area, Overrides, Point, World};

const CURSOR: Style = Style::new([0, 0, 0], [255, 215, 0]);
/// In generations a second.
const SPEEDS: [u32; 8] = [1, 2, 5, 10, 20, 50, 100, 1000];
const KEYS: &[(&str, &str)] = &[
    ("space", "run"),
    ("n", "step"),
    ("+-", "speed"),
    ("r", "random"),
    ("v", "save"),
    ("l", "load"),
    ("?", "help"),
    ("Esc", "quit"),
];
const HELP: &str = "\
mouse           draw, or rub out
arrows, Enter   move the cursor, turn a cell
space, n        run or pause, take one step
+ and -         change the speed
r, c            scatter cells, clear them
b               change the rule
e, u            join or part the edges, remove or add them
f               find the nearest living cell
v, l            save, load; a name that ends in .rle is RLE
t               change the theme";

/// The part of the world that is on the screen, and the cursor within it.
struct Camera {
    cursor: Point,
    area: Area,
}

impl Camera {
    fn on(world: &World) -> Self {
        let view = world.view();
        let cursor = [0, 1].map(|axis| view.corner[axis] + view.size[axis] / 2);
        Self { cursor, area: Area::default() }
    }

    /// Keeps the cursor in the world and in sight, with room for this many cells.
    fn follow(&mut self, world: &World, room: [u16; 2]) {
        let view = world.view();
        for axis in 0..2 {
            let room = i64::from(room[axis]);
            let cursor = &mut self.cursor[axis];
            if world.has_edges(axis) {
                let within = view.along(axis);
                *cursor = (*cursor).clamp(within.start, within.end - 1);
                let from_edge = (*cursor - within.start) as usize;
                let shown = window(from_edge, room as usize, view.size[axis] as usize);
                self.area.corner[axis] = within.start + shown.start as i64;
                self.area.size[axis] = shown.len() as i64;
            } else if self.area.size[axis] != room || !self.area.along(axis).contains(cursor) {
                self.area.corner[axis] = *cursor - room / 2;
                self.area.size[axis] = room;
            }
        }
    }
}

/// Gives the world as it was left.
pub(crate) fn show(mut world: World, mut file: String, notes: &[String]) -> Result<World> {
    let mut screen = Screen::take()?;
    tell_notes(&mut screen, notes)?;
    let mut camera = Camera::on(&world);
    let mut is_running = false;
    let mut speed = 3;
    let mut pen = true;
    let mut last_step = Instant::now();
    let mut shown = Rect::default();
    loop {
        let period = Duration::from_secs(1) / SPEEDS[speed];
        if is_running && last_step.elapsed() >= period {
            last_step = Instant::now();
            is_running = screen.or_tell(world.step())?.is_some();
        }
        screen.draw(|page| {
            let mut status = format!(
                "{}, {} generations a second",
                if is_running { "running" } else { "paused" },
                SPEEDS[speed]
            );
            status.extend(world.edge_note().map(|note| format!("; {note}")));
            let body = page.frame(&world.to_string(), &status, KEYS);
            camera.follow(&world, [body.width / 2, body.height]);
            let Camera { cursor, area } = camera;
            shown = Rect { width: 2 * area.size[0] as u16, height: area.size[1] as u16, ..body };
            let mut picture = world.draw(area);
            if !is_running {
                let [x, y] = [0, 1].map(|axis| (cursor[axis] - area.corner[axis]) as usize);
                picture.write(2 * x, y, if world.is_alive(cursor) { "[#" } else { "[]" }, CURSOR);
            }
            page.paint(&picture, body);
        })?;
        let wait = if is_running { period.saturating_sub(last_step.elapsed()) } else { IDLE };
        let Some(input) = screen.input(wait)? else { continue };
        match input.steering() {
            Input::Escape => return Ok(world),
            Input::Click(at) | Input::Drag(at) if shown.contains(at) => {
                let [left, top] = camera.area.corner;
                let cell = [left + i64::from(at.x - shown.x) / 2, top + i64::from(at.y - shown.y)];
                if input == Input::Click(at) {
                    pen = !world.is_alive(cell);
                }
                world.set(cell, pen);
            }
            Input::Enter => world.set(camera.cursor, !world.is_alive(camera.cursor)),
            Input::Arrow(UP) => camera.cursor[1] -= 1,
            Input::Arrow(DOWN) => camera.cursor[1] += 1,
            Input::Arrow(LEFT) => camera.cursor[0] -= 1,
            Input::Arrow(RIGHT) => camera.cursor[0] += 1,
            Input::Letter(' ') => is_running = !is_running,
            Input::Letter('+' | '=') => speed = (speed + 1).min(SPEEDS.len() - 1),
            Input::Letter('-') => speed = speed.saturating_sub(1),
            Input::Letter('f') => {
                camera.cursor = world.nearest_alive(camera.cursor).unwrap_or(camera.cursor);
                camera.area = Area::default();
            }
            Input::Letter(letter) => {
                command(letter, &mut world, &mut file, &mut screen)?;
                // Each may put the cells out of sight.
                if "rl".contains(letter) && !world.is_bounded() {
                    camera = Camera::on(&world);
                }
            }
            _ => {}
        }
    }
}

fn tell_notes(screen: &mut Screen, notes: &[String]) -> Result<()> {
    if notes.is_empty() { Ok(()) } else { screen.tell("Note", &notes.join("\n")) }
}

fn command(letter: char, world: &mut World, file: &mut String, screen: &mut Screen) -> Result<()> {
    let mut outcome = Ok(());
    match letter {
        'n' => outcome = world.step(),
        'r' => world.scatter(World::USUAL_DENSITY, seed::from_clock()),
        'c' => world.scatter(0.0, 0),
        't' => screen.theme = screen.theme.turned(1),
        '?' => screen.tell("Life", HELP)?,
        'e' => outcome = world.enclose(!world.is_torus()),
        'u' if world.is_bounded() => outcome = world.remove_edges(),
        'u' => outcome = world.enclose(false),
        'b' => {
            if let Some(rule) = screen.ask("The rule", &world.rule().to_string())? {
                outcome = rule.parse().and_then(|rule| world.set_rule(rule));
            }
        }
        'v' => {
            let Some(name) = screen.ask("Save as", file)? else { return Ok(()) };
            let may_write = !Path::new(&name).exists()
                || screen.choose(&format!("{name} exists"), &["Replace it", "Keep it"])? == Some(0);
            if may_write && let Some(note) = screen.or_tell(world.save(Path::new(&name)))? {
                *file = name;
                tell_notes(screen, note.as_slice())?;
            }
        }
        'l' => {
            let Some(name) = screen.ask("Load", file)? else { return Ok(()) };
            let text = Text::read(Path::new(&name));
            let read = text.and_then(|text| World::read(&text, &Overrides::default()));
            if let Some((loaded, notes)) = screen.or_tell(read)? {
                *world = loaded;
                *file = name;
                tell_notes(screen, &notes)?;
            }
        }
        _ => {}
    }
    screen.or_tell(outcome).map(drop)
}
