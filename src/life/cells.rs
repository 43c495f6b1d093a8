//! Living cells on an infinite plane. Only the words that hold some are kept, 64 cells of a row to
//! each, so that time and memory go by the population and not by how far it has spread.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::rule::Rule;

/// A column and a row. Rows count downwards.
pub(crate) type Point = [i64; 2];

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Area {
    pub corner: Point,
    pub size: [i64; 2],
}

impl Area {
    /// Its columns (axis 0) or its rows (axis 1).
    pub fn along(self, axis: usize) -> Range<i64> {
        self.corner[axis]..self.corner[axis] + self.size[axis]
    }

    pub(super) fn holds_along(self, axis: usize, other: Self) -> bool {
        self.corner[axis] <= other.corner[axis] && other.along(axis).end <= self.along(axis).end
    }

    pub(super) fn holds(self, other: Self) -> bool {
        self.holds_along(0, other) && self.holds_along(1, other)
    }

    /// The smallest area that holds both.
    pub(super) fn joined(self, other: Self) -> Self {
        let corner = [0, 1].map(|axis| self.corner[axis].min(other.corner[axis]));
        let end = |axis| self.along(axis).end.max(other.along(axis).end);
        Self { corner, size: [0, 1].map(|axis| end(axis) - corner[axis]) }
    }

    /// An area of another size, with this one in its middle.
    pub(super) fn resized(self, size: [i64; 2]) -> Self {
        let corner = [0, 1].map(|axis| self.corner[axis] - (size[axis] - self.size[axis]) / 2);
        Self { corner, size }
    }
}

/// By row, and by column divided by 64. The lowest bit is the leftmost cell, and no word is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Cells(FxHashMap<(i64, i64), u64>);

/// For each of a word's cells a count, as one word for each binary digit.
#[derive(Default)]
struct Counts([u64; 4]);

impl Counts {
    fn add(&mut self, mut carry: u64) {
        for digit in &mut self.0 {
            let both = *digit & carry;
            *digit ^= carry;
            carry = both;
        }
    }

    /// The cells whose count is in `set`, which has a bit for each count.
    fn among(&self, set: u16) -> u64 {
        let mut cells = 0;
        for count in (0..=9).filter(|count| set >> count & 1 == 1) {
            let mut equal = u64::MAX;
            for (place, &digit) in self.0.iter().enumerate() {
                equal &= if count >> place & 1 == 1 { digit } else { !digit };
            }
            cells |= equal;
        }
        cells
    }
}

/// The bits of a word that lie in `columns`.
fn mask(word: i64, columns: &Range<i64>) -> u64 {
    let left_of = |x: i64| ((1u128 << (x - 64 * word).clamp(0, 64)) - 1) as u64;
    left_of(columns.end) & !left_of(columns.start)
}

fn words_over(columns: &Range<i64>) -> Range<i64> {
    columns.start >> 6..(columns.end + 63) >> 6
}

impl Cells {
    pub fn population(&self) -> usize {
        self.0.values().map(|bits| bits.count_ones() as usize).sum()
    }

    pub fn word_count(&self) -> usize {
        self.0.len()
    }

    pub fn has(&self, [x, y]: Point) -> bool {
        self.0.get(&(y, x >> 6)).is_some_and(|bits| bits >> (x & 63) & 1 == 1)
    }

    fn add_word(&mut self, y: i64, word: i64, bits: u64) {
        if bits != 0 {
            *self.0.entry((y, word)).or_default() |= bits;
        }
    }

    pub fn add_run(&mut self, columns: Range<i64>, y: i64) {
        for word in words_over(&columns) {
            self.add_word(y, word, mask(word, &columns));
        }
    }

    pub fn set(&mut self, [x, y]: Point, alive: bool) {
        let others = self.0.remove(&(y, x >> 6)).unwrap_or(0) & !(1 << (x & 63));
        self.add_word(y, x >> 6, others | u64::from(alive) << (x & 63));
    }

    /// Row by row, from the left.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        let mut words: Vec<_> = self.0.iter().collect();
        words.sort_unstable();
        words.into_iter().flat_map(|(&(y, word), &bits)| {
            (0..64).filter(move |bit| bits >> bit & 1 == 1).map(move |bit| [64 * word + bit, y])
        })
    }

    /// The smallest area that holds them, if there are any.
    pub fn bounding_box(&self) -> Option<Area> {
        let area_of = |(&(y, word), bits): (&(i64, i64), &u64)| {
            let left = i64::from(bits.trailing_zeros());
            let right = 64 - i64::from(bits.leading_zeros());
            Area { corner: [64 * word + left, y], size: [right - left, 1] }
        };
        self.0.iter().map(area_of).reduce(Area::joined)
    }

    pub fn shifted(&self, [right, down]: Point) -> Self {
        let mut shifted = Self::default();
        shifted.0.reserve(self.0.len());
        for (&(y, word), &bits) in &self.0 {
            let both = u128::from(bits) << (right & 63);
            shifted.add_word(y + down, word + (right >> 6), both as u64);
            shifted.add_word(y + down, word + (right >> 6) + 1, (both >> 64) as u64);
        }
        shifted
    }

    /// Equal for equal cells, in whatever order the map holds them.
    pub fn fingerprint(&self) -> [u64; 2] {
        let mut sums = [0u64; 2];
        for word in &self.0 {
            let mut hasher = DefaultHasher::new();
            word.hash(&mut hasher);
            for sum in &mut sums {
                *sum = sum.wrapping_add(hasher.finish());
                hasher.write_u8(0);
            }
        }
        sums
    }

    /// Copies the cells on each edge of `area` along an axis to just beyond the opposite edge.
    pub fn wrap(&mut self, area: Area, axis: usize) {
        let Range { start, end } = area.along(axis);
        for (edge, beyond) in [(start, end), (end - 1, start - 1)] {
            let mut copies = Vec::new();
            for (&(y, word), &bits) in &self.0 {
                if axis == 0 && word == edge >> 6 {
                    copies.push((y, beyond >> 6, (bits >> (edge & 63) & 1) << (beyond & 63)));
                } else if axis == 1 && y == edge {
                    copies.push((beyond, word, bits));
                }
            }
            for (y, word, bits) in copies {
                self.add_word(y, word, bits);
            }
        }
    }

    /// Removes the cells that lie beyond `area` along an axis, and says whether there were any.
    pub fn clip(&mut self, area: Area, axis: usize) -> bool {
        let within = area.along(axis);
        let mut lost = 0;
        self.0.retain(|(y, word), bits| {
            let kept = match axis {
                0 => mask(*word, &within),
                _ if within.contains(y) => u64::MAX,
                _ => 0,
            };
            lost |= *bits & !kept;
            *bits &= kept;
            *bits != 0
        });
        lost != 0
    }

    /// The next generation. Under B0, `area` is the empty space that comes alive.
    pub fn next(&self, rule: Rule, area: Area) -> Self {
        // Each count takes in the cell itself.
        let mut counts: FxHashMap<(i64, i64), Counts> = FxHashMap::default();
        counts.reserve(2 * self.0.len());
        if rule.fills_empty_space() {
            for y in area.along(1) {
                for word in words_over(&area.along(0)) {
                    counts.entry((y, word)).or_default();
                }
            }
        }
        for (&(y, word), &bits) in &self.0 {
            for row in y - 1..=y + 1 {
                let here = counts.entry((row, word)).or_default();
                for neighbours in [bits << 1, bits, bits >> 1] {
                    here.add(neighbours);
                }
                for (beside, neighbour) in [(word - 1, bits << 63), (word + 1, bits >> 63)] {
                    if neighbour != 0 {
                        counts.entry((row, beside)).or_default().add(neighbour);
                    }
                }
            }
        }
        let mut next = Self::default();
        next.0.reserve(self.0.len());
        for (&(y, word), counts) in &counts {
            let alive = self.0.get(&(y, word)).copied().unwrap_or(0);
            let born = !alive & counts.among(rule.birth);
            next.add_word(y, word, born | alive & counts.among(rule.survival << 1));
        }
        next
    }
}
