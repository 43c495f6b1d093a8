//! Conway's game of life, with any rule of birth and survival.

mod file;

use std::collections::HashMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::str::FromStr;

use ndarray::{Array2, s};
use rand::RngExt;

use crate::base::canvas::{Canvas, Style};
use crate::base::error::{Error, Result};
use crate::base::seed::Stream;

/// Fills a terminal of 80x24.
pub(crate) const USUAL_SIZE: (usize, usize) = (40, 21);
const MAX_SIDE: usize = 2000;
const ALIVE: Style = Style::new([0, 215, 95], [0, 215, 95]);
const DEAD: Style = Style::new([88, 88, 88], [38, 38, 38]);

/// A bit for each count of neighbours at which a cell is born, and at which it survives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rule([u16; 2]);

impl Default for Rule {
    fn default() -> Self {
        Self([1 << 3, 1 << 2 | 1 << 3])
    }
}

/// `B3/S23`, or the older `23/3`.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let upper = text.trim().to_uppercase();
        let parts =
            upper.split_once('/').and_then(|(first, second)| match first.strip_prefix('B') {
                Some(birth) => Some([birth, second.strip_prefix('S')?]),
                None => Some([second.trim_start_matches('B'), first.trim_start_matches('S')]),
            });
        let counts = |digits: &str| {
            digits.chars().try_fold(0, |set, digit| Some(set | 1 << digit.to_digit(9)?))
        };
        let rule =
            parts.and_then(|[birth, survival]| Some(Self([counts(birth)?, counts(survival)?])));
        rule.ok_or_else(|| {
            Error::input(format!("`{text}` is not a rule"))
                .fix("write it as B3/S23, with counts from 0 to 8")
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [birth, survival] = self.0.map(|set| {
            ('0'..='8')
                .enumerate()
                .filter(|(count, _)| set >> count & 1 == 1)
                .map(|(_, digit)| digit)
                .collect::<String>()
        });
        write!(f, "B{birth}/S{survival}")
    }
}

pub(crate) struct World {
    cells: Array2<bool>,
    pub rule: Rule,
    /// Whether opposite edges meet. If not, all beyond them is dead.
    pub is_torus: bool,
    pub generation: u64,
    /// By fingerprint, when each arrangement was met, until one comes again.
    seen: HashMap<[u64; 2], u64>,
    /// The generation from which it repeats, and its period.
    pub cycle: Option<(u64, u64)>,
}

impl World {
    pub const USUAL_DENSITY: f64 = 0.3;

    pub fn empty((width, height): (usize, usize)) -> Result<Self> {
        if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Err(Error::input(format!("a world cannot be {width}x{height}"))
                .fix(format!("keep each side from 1 to {MAX_SIDE}")));
        }
        let cells = Array2::from_elem((height, width), false);
        Ok(Self {
            cells,
            rule: Rule::default(),
            is_torus: false,
            generation: 0,
            seen: HashMap::new(),
            cycle: None,
        })
    }

    pub fn size(&self) -> (usize, usize) {
        (self.cells.ncols(), self.cells.nrows())
    }

    /// The same cells in the middle of a world of another size, which must hold them.
    pub fn resized(self, size: (usize, usize)) -> Result<Self> {
        let (mut world, (width, height)) =
            (Self { rule: self.rule, is_torus: self.is_torus, ..Self::empty(size)? }, self.size());
        let (Some(left), Some(top)) = (size.0.checked_sub(width), size.1.checked_sub(height))
        else {
            return Err(Error::input(format!(
                "a pattern of {width}x{height} does not fit {}x{}",
                size.0, size.1
            ))
            .fix("use a larger size"));
        };
        self.cells
            .indexed_iter()
            .for_each(|((y, x), &alive)| world.cells[(top / 2 + y, left / 2 + x)] = alive);
        Ok(world)
    }

    /// To be called after any change but a step, which makes the past no guide.
    pub fn forget(&mut self) {
        (self.seen, self.cycle) = (HashMap::new(), None);
    }

    pub fn is_alive(&self, x: usize, y: usize) -> bool {
        self.cells.get((y, x)) == Some(&true)
    }

    pub fn set(&mut self, x: usize, y: usize, alive: bool) {
        self.cells.get_mut((y, x)).into_iter().for_each(|cell| *cell = alive);
        self.forget();
    }

    /// Begins anew, with each cell alive at this chance.
    pub fn scatter(&mut self, chance: f64, seed: u64) {
        let mut rng = Stream::Map.rng(seed);
        self.cells.mapv_inplace(|_| rng.random_bool(chance));
        self.generation = 0;
        self.forget();
    }

    pub fn population(&self) -> usize {
        self.cells.iter().filter(|&&alive| alive).count()
    }

    fn fingerprint(&self) -> [u64; 2] {
        [0u8, 1].map(|salt| {
            let mut hasher = DefaultHasher::new();
            (salt, &self.cells).hash(&mut hasher);
            hasher.finish()
        })
    }

    pub fn step(&mut self) {
        if self.seen.is_empty() {
            self.seen.insert(self.fingerprint(), self.generation);
        }
        let (width, height) = self.size();
        let bordered = Array2::from_shape_fn((height + 2, width + 2), |(y, x)| {
            let wrapped = |at: usize, side: usize| {
                if self.is_torus { (at + side - 1) % side } else { at.wrapping_sub(1) }
            };
            u8::from(self.is_alive(wrapped(x, width), wrapped(y, height)))
        });
        for (alive, around) in self.cells.iter_mut().zip(bordered.windows((3, 3))) {
            *alive = self.rule.0[usize::from(*alive)] >> (around.sum() - u8::from(*alive)) & 1 == 1;
        }
        self.generation += 1;
        if self.cycle.is_none() {
            self.cycle = self
                .seen
                .insert(self.fingerprint(), self.generation)
                .map(|first| (first, self.generation - first));
        }
    }

    /// Whole cycles are skipped.
    pub fn advance(&mut self, steps: u64) {
        let end = self.generation.saturating_add(steps);
        while self.generation < end {
            self.step();
            self.generation +=
                self.cycle.map_or(0, |(_, period)| (end - self.generation) / period * period);
        }
    }

    /// `empty`, `still`, `cycling`, or `changing` if it has not repeated itself yet.
    pub fn fate(&self) -> &'static str {
        match self.cycle {
            _ if self.rule.0[0] & 1 == 0 && self.population() == 0 => "empty",
            Some((_, 1)) => "still",
            Some(_) => "cycling",
            None => "changing",
        }
    }

    /// Two characters to a cell, so that cells look square.
    pub fn draw(&self, columns: Range<usize>, rows: Range<usize>) -> Canvas {
        let mut canvas = Canvas::new(2 * columns.len(), rows.len());
        for ((y, x), &alive) in self.cells.slice(s![rows, columns]).indexed_iter() {
            canvas.write(
                2 * x,
                y,
                if alive { "##" } else { ". " },
                if alive { ALIVE } else { DEAD },
            );
        }
        canvas
    }
}

/// One line on how it stands.
impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((width, height), edges) =
            (self.size(), if self.is_torus { "torus" } else { "bounded" });
        write!(f, "{} {width}x{height} {edges}, generation {}: ", self.rule, self.generation)?;
        match (self.fate(), self.cycle) {
            ("empty", _) => f.write_str("empty"),
            ("still", Some((from, _))) => {
                write!(f, "{} alive, still from {from}", self.population())
            }
            (_, Some((from, period))) => {
                write!(f, "{} alive, cycling from {from} with period {period}", self.population())
            }
            _ => write!(f, "{} alive", self.population()),
        }
    }
}

#[cfg(test)]
mod tests;
