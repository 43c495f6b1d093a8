//! Conway's game of life, with any rule of birth and survival.

mod cells;
mod formats;
mod read;
mod rule;
mod write;

use std::collections::HashMap;
use std::fmt;

use rand::RngExt;

use crate::base::canvas::{Canvas, Style};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::seed::Stream;
use cells::Cells;
pub(crate) use cells::{Area, Point};
pub(crate) use read::Overrides;
use rule::Rule;

/// Fills a terminal of 80x24.
pub(crate) const USUAL_SIZE: [i64; 2] = [40, 21];
/// Of a bounded world, and of what is written as rows.
const MAX_SIDE: i64 = 2000;
/// A step then takes about half a gigabyte.
const MAX_WORDS: usize = 1 << 21;
/// Leaves room to add and subtract coordinates.
const MAX_COORDINATE: i64 = 1 << 61;
/// An unbounded world may never repeat, so it remembers only its first generations.
const MAX_REMEMBERED: usize = 100_000;
const ALIVE: Style = Style::new([0, 215, 95], [0, 215, 95]);
const DEAD: Style = Style::new([88, 88, 88], [38, 38, 38]);

/// From generation `since`, the pattern comes again each `period`, moved by `shift`.
#[derive(Clone, Copy)]
struct Repeat {
    since: u64,
    period: u64,
    shift: Point,
}

pub(crate) struct World {
    cells: Cells,
    rule: Rule,
    /// Where the edges are. Along an axis that has none, it is what is shown first.
    frame: Area,
    has_edges: [bool; 2],
    /// Whether opposite edges meet. If not, all beyond them is dead.
    is_torus: bool,
    pub generation: u64,
    /// By fingerprint, when and where each pattern was met, until one comes again.
    seen: HashMap<[u64; 2], (u64, Point)>,
    repeat: Option<Repeat>,
    /// The first generation that lacks a cell because of an edge.
    met_edge: Option<u64>,
}

fn check_size(size @ [width, height]: [i64; 2]) -> Result<()> {
    if size.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return Ok(());
    }
    Err(Error::input(format!("a world with edges cannot be {width}x{height}"))
        .fix(format!("keep each side from 1 to {MAX_SIDE}")))
}

fn too_large(what: &str) -> Error {
    Error::new(ErrorKind::TooLarge, format!("the pattern {what}"))
}

impl World {
    pub const USUAL_DENSITY: f64 = 0.3;

    pub fn empty(size: [i64; 2]) -> Result<Self> {
        check_size(size)?;
        Ok(Self::new(Cells::default(), Area { corner: [0, 0], size }, [true; 2]))
    }

    fn new(cells: Cells, frame: Area, has_edges: [bool; 2]) -> Self {
        Self {
            cells,
            rule: Rule::default(),
            frame,
            has_edges,
            is_torus: false,
            generation: 0,
            seen: HashMap::new(),
            repeat: None,
            met_edge: None,
        }
    }

    /// To be called after any change but a step, which makes the past no guide.
    fn forget(&mut self) {
        self.seen = HashMap::new();
        self.repeat = None;
        self.met_edge = None;
    }

    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// Under B0 an unbounded world would fill at once, so it gets edges.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        if rule.fills_empty_space() {
            self.enclose(self.is_torus)?;
        }
        self.rule = rule;
        self.forget();
        Ok(())
    }

    pub fn is_bounded(&self) -> bool {
        self.has_edges == [true; 2]
    }

    pub fn is_torus(&self) -> bool {
        self.is_torus
    }

    pub fn has_edges(&self, axis: usize) -> bool {
        self.has_edges[axis]
    }

    /// Puts edges all round the [`view`](Self::view), joined or not.
    pub fn enclose(&mut self, is_torus: bool) -> Result<()> {
        check_size(self.view().size)?;
        self.frame = self.view();
        self.has_edges = [true; 2];
        self.is_torus = is_torus;
        self.forget();
        Ok(())
    }

    pub fn remove_edges(&mut self) -> Result<()> {
        if self.rule.fills_empty_space() {
            return Err(Error::input("a world needs edges under B0").fix("change the rule first"));
        }
        self.has_edges = [false; 2];
        self.is_torus = false;
        self.forget();
        Ok(())
    }

    /// The frame, moved and stretched along any axis where living cells have left it.
    pub fn view(&self) -> Area {
        let mut view = self.frame;
        if let Some(living) = self.cells.bounding_box() {
            for axis in (0..2).filter(|&axis| !self.frame.holds_along(axis, living)) {
                view.size[axis] = view.size[axis].max(living.size[axis]);
                view.corner[axis] = living.resized(view.size).corner[axis];
            }
        }
        view
    }

    pub fn is_alive(&self, point: Point) -> bool {
        self.cells.has(point)
    }

    #[cfg(feature = "browser")]
    pub fn living_in(&self, area: Area) -> impl Iterator<Item = Point> {
        self.cells.points().filter(move |&corner| area.holds(Area { corner, size: [1, 1] }))
    }

    pub fn nearest_alive(&self, [x, y]: Point) -> Option<Point> {
        self.cells.points().min_by_key(|point| point[0].abs_diff(x) + point[1].abs_diff(y))
    }

    /// The point must lie within any edges.
    pub fn set(&mut self, point: Point, alive: bool) {
        self.cells.set(point, alive);
        self.forget();
    }

    /// Begins anew, with each cell of the frame alive at this chance.
    pub fn scatter(&mut self, chance: f64, seed: u64) {
        let mut rng = Stream::Map.rng(seed);
        self.cells = Cells::default();
        for y in self.frame.along(1) {
            for x in self.frame.along(0).filter(|_| rng.random_bool(chance)) {
                self.cells.add_run(x..x + 1, y);
            }
        }
        self.generation = 0;
        self.forget();
    }

    pub fn population(&self) -> usize {
        self.cells.population()
    }

    /// Along an axis without edges a pattern is known wherever it lies, which finds spaceships.
    fn look_for_repeat(&mut self) {
        let living = self.cells.bounding_box().unwrap_or_default();
        let place = [0, 1].map(|axis| if self.has_edges[axis] { 0 } else { living.corner[axis] });
        let fingerprint = match place {
            [0, 0] => self.cells.fingerprint(),
            [x, y] => self.cells.shifted([-x, -y]).fingerprint(),
        };
        if let Some(&(since, before)) = self.seen.get(&fingerprint) {
            let shift = [0, 1].map(|axis| place[axis] - before[axis]);
            self.repeat = Some(Repeat { since, period: self.generation - since, shift });
        } else if self.is_bounded() || self.seen.len() < MAX_REMEMBERED || self.population() == 0 {
            self.seen.insert(fingerprint, (self.generation, place));
        }
    }

    pub fn step(&mut self) -> Result<()> {
        if self.cells.word_count() > MAX_WORDS {
            return Err(too_large(&format!(
                "has outgrown memory by generation {}",
                self.generation
            ))
            .fix("take fewer steps, or give it edges with --size"));
        }
        if self.seen.is_empty() {
            self.look_for_repeat();
        }
        let axes_with_edges = (0..2).filter(|&axis| self.has_edges[axis]);
        if self.is_torus {
            for axis in axes_with_edges.clone() {
                self.cells.wrap(self.frame, axis);
            }
        }
        self.cells = self.cells.next(self.rule, self.frame);
        self.generation = self.generation.saturating_add(1);
        for axis in axes_with_edges {
            if self.cells.clip(self.frame, axis) && !self.is_torus {
                self.met_edge.get_or_insert(self.generation);
            }
        }
        if self.repeat.is_none() {
            self.look_for_repeat();
        }
        Ok(())
    }

    /// Whole periods are skipped. `on_progress` is told how many steps are done.
    pub fn advance(&mut self, steps: u64, on_progress: impl Fn(u64)) -> Result<()> {
        let start = self.generation;
        let end = start.saturating_add(steps);
        while self.generation < end {
            self.step()?;
            if let Some(Repeat { period, shift, .. }) = self.repeat
                && end - self.generation >= period
            {
                let periods = (end - self.generation) / period;
                let travel = shift.map(|cells| i128::from(cells) * i128::from(periods));
                let corner = self.view().corner.map(i128::from);
                if (0..2).any(|axis| (corner[axis] + travel[axis]).abs() > MAX_COORDINATE.into()) {
                    return Err(too_large("would travel over 2^61 cells").fix("take fewer steps"));
                }
                self.cells = self.cells.shifted(travel.map(|cells| cells as i64));
                self.generation += periods * period;
            }
            on_progress(self.generation - start);
        }
        Ok(())
    }

    /// The generation from which it repeats in one place, and its period.
    pub fn cycle(&self) -> Option<(u64, u64)> {
        let repeat = self.repeat.filter(|repeat| repeat.shift == [0, 0])?;
        Some((repeat.since, repeat.period))
    }

    /// `empty`, `still`, `cycling`, or `changing` if it has not repeated itself yet.
    pub fn fate(&self) -> &'static str {
        match self.cycle() {
            _ if !self.rule.fills_empty_space() && self.population() == 0 => "empty",
            Some((_, 1)) => "still",
            Some(_) => "cycling",
            None => "changing",
        }
    }

    /// Says when an edge first changed the pattern's course, if one has.
    pub fn edge_note(&self) -> Option<String> {
        Some(format!("the pattern met the edge at generation {}", self.met_edge?))
    }

    /// Two characters to a cell, so that cells look square.
    pub fn draw(&self, area: Area) -> Canvas {
        let mut canvas = Canvas::new(2 * area.size[0] as usize, area.size[1] as usize);
        for (row, y) in area.along(1).enumerate() {
            for (column, x) in area.along(0).enumerate() {
                let (text, style) =
                    if self.is_alive([x, y]) { ("##", ALIVE) } else { (". ", DEAD) };
                canvas.write(2 * column, row, text, style);
            }
        }
        canvas
    }
}

/// One line on how it stands.
impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.frame.size;
        let band = if self.is_torus { "tube" } else { "strip" };
        let shape = match self.has_edges {
            [true, true] if self.is_torus => format!("{width}x{height} torus"),
            [true, true] => format!("{width}x{height} bounded"),
            [true, false] => format!("{band} of width {width}"),
            [false, true] => format!("{band} of height {height}"),
            [false, false] => "unbounded".to_owned(),
        };
        write!(f, "{} {shape}, generation {}: ", self.rule, self.generation)?;
        if self.fate() == "empty" {
            return f.write_str("empty");
        }
        write!(f, "{} alive", self.population())?;
        match self.repeat {
            None => Ok(()),
            Some(Repeat { since, period: 1, shift: [0, 0] }) => write!(f, ", still from {since}"),
            Some(Repeat { since, period, shift: [0, 0] }) => {
                write!(f, ", cycling from {since} with period {period}")
            }
            Some(Repeat { since, period, .. }) => {
                write!(f, ", moving from {since} with period {period}")
            }
        }
    }
}

#[cfg(test)]
mod tests;
