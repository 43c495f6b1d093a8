//! Drawing a world of life, and watching it.

use std::path::Path;
use std::time::{Duration, Instant};

use ratatui::layout::{Position, Rect};

use super::input::Input;
use super::screen::{IDLE, Screen};
use crate::base::canvas::{Style, window};
use crate::base::error::Result;
use crate::base::seed;
use crate::base::text::Text;
use crate::env::grid::{DOWN, LEFT, RIGHT, UP};
use crate::life::World;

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
b, e            change the rule, join or part the edges
v, l            save, load; a name that ends in .rle is RLE
t               change the theme";

/// Gives the world as it was left.
pub(crate) fn show(mut world: World, mut file: String) -> Result<World> {
    let (mut screen, mut cursor) = (Screen::take()?, (world.size().0 / 2, world.size().1 / 2));
    let (mut is_running, mut speed, mut pen, mut last_step) = (false, 3, true, Instant::now());
    let (mut shown, mut corner) = (Rect::ZERO, (0, 0));
    loop {
        let period = Duration::from_secs(1) / SPEEDS[speed];
        if is_running && last_step.elapsed() >= period {
            last_step = Instant::now();
            world.step();
        }
        screen.draw(|page| {
            let status = format!(
                "{}, {} generations a second",
                if is_running { "running" } else { "paused" },
                SPEEDS[speed]
            );
            let body = page.frame(&world.to_string(), &status, KEYS);
            let (columns, rows) = (
                window(cursor.0, usize::from(body.width / 2), world.size().0),
                window(cursor.1, body.height.into(), world.size().1),
            );
            (shown, corner) = (
                Rect { width: 2 * columns.len() as u16, height: rows.len() as u16, ..body },
                (columns.start, rows.start),
            );
            let mut picture = world.draw(columns, rows);
            if !is_running {
                picture.write(
                    2 * (cursor.0 - corner.0),
                    cursor.1 - corner.1,
                    if world.is_alive(cursor.0, cursor.1) { "[#" } else { "[]" },
                    CURSOR,
                );
            }
            page.paint(&picture, body);
        })?;
        let cell = |at: Position| {
            (corner.0 + usize::from(at.x - shown.x) / 2, corner.1 + usize::from(at.y - shown.y))
        };
        let Some(input) = screen.input(if is_running {
            period.saturating_sub(last_step.elapsed())
        } else {
            IDLE
        })?
        else {
            continue;
        };
        match input.steering() {
            Input::Escape => return Ok(world),
            Input::Click(at) | Input::Drag(at) if shown.contains(at) => {
                let (x, y) = cell(at);
                pen = if input == Input::Click(at) { !world.is_alive(x, y) } else { pen };
                world.set(x, y, pen);
            }
            Input::Enter => world.set(cursor.0, cursor.1, !world.is_alive(cursor.0, cursor.1)),
            Input::Arrow(UP) => cursor.1 = cursor.1.saturating_sub(1),
            Input::Arrow(DOWN) => cursor.1 += 1,
            Input::Arrow(LEFT) => cursor.0 = cursor.0.saturating_sub(1),
            Input::Arrow(RIGHT) => cursor.0 += 1,
            Input::Letter(' ') => is_running = !is_running,
            Input::Letter('+' | '=') => speed = (speed + 1).min(SPEEDS.len() - 1),
            Input::Letter('-') => speed = speed.saturating_sub(1),
            Input::Letter(letter) => command(letter, &mut world, &mut file, &mut screen)?,
            _ => {}
        }
        cursor = (cursor.0.min(world.size().0 - 1), cursor.1.min(world.size().1 - 1));
    }
}

fn command(letter: char, world: &mut World, file: &mut String, screen: &mut Screen) -> Result<()> {
    match letter {
        'n' => world.step(),
        'r' => world.scatter(World::USUAL_DENSITY, seed::from_clock()),
        'c' => world.scatter(0.0, 0),
        't' => screen.theme = screen.theme.turned(1),
        '?' => screen.tell("Life", HELP)?,
        'e' => {
            world.is_torus = !world.is_torus;
            world.forget();
        }
        'b' => {
            let Some(rule) = screen.ask("The rule", &world.rule.to_string())? else {
                return Ok(());
            };
            world.rule = screen.or_tell(rule.parse())?.unwrap_or(world.rule);
            world.forget();
        }
        'v' => {
            let Some(name) = screen.ask("Save as", file)? else { return Ok(()) };
            if !Path::new(&name).exists()
                || screen.choose(&format!("{name} exists"), &["Replace it", "Keep it"])? == Some(0)
            {
                screen
                    .or_tell(world.save(Path::new(&name)))?
                    .into_iter()
                    .for_each(|()| file.clone_from(&name));
            }
        }
        'l' => {
            let Some(name) = screen.ask("Load", file)? else { return Ok(()) };
            if let Some(loaded) = screen
                .or_tell(Text::read(Path::new(&name)).and_then(|text| World::read(&text, None)))?
            {
                (*world, *file) = (loaded, name);
            }
        }
        _ => {}
    }
    Ok(())
}
