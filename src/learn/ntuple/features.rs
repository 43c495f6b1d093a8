//! Which weights an afterstate selects: one for each tuple under each symmetry.
//!
//! A cell's value is split into a fine part (its two low bits) and a coarse part (the rest), and all
//! the fine parts of a tuple come first in a weight's number. Boards that follow each other differ
//! in small values, so their weights then share cache lines and pages. Files do not depend on this
//! layout: see [`Features::each_weight`].

use crate::base::error::Result;
use crate::base::names;
use crate::base::settings::{Layer, Settings};
use crate::env::capability::{Cells, Tuples};

/// Weights are found and summed in groups of this many, the width of a vector.
pub(super) const LANES: usize = 8;
/// Cells are read in blocks of this many.
pub(super) const BLOCK: usize = 16;
/// The weights in a page of memory.
const PAGE: usize = 1024;
/// The weights in a cache line. A gap of one after each large block of fine parts keeps the blocks
/// from all competing for the same few sets of the cache.
const LINE: u32 = 16;
/// Enough weights in a row to make the work of finding the first one negligible.
const LEAST_RUN: usize = 1024;

#[derive(Clone, Copy)]
pub(super) struct Digit {
    pub cell: usize,
    range: usize,
    pub fine_stride: u32,
    pub coarse_stride: u32,
}

/// One tuple under one symmetry.
pub(super) struct Feature {
    /// Where the tuple's weights begin.
    pub base: u32,
    pub digits: Vec<Digit>,
}

impl Digit {
    #[inline]
    fn place(&self, value: u32) -> u32 {
        (value & 3) * self.fine_stride + (value >> 2) * self.coarse_stride
    }
}

/// The places of all that `digits` can hold, with the first digit changing fastest.
fn places(digits: &[Digit]) -> Vec<u32> {
    digits.iter().fold(vec![0], |places, digit| {
        let with = |value| places.iter().map(move |place| place + digit.place(value));
        (0..digit.range as u32).flat_map(with).collect()
    })
}

pub(super) struct Features {
    pub list: Vec<Feature>,
    cell_count: usize,
    symmetry_count: usize,
    /// The weight after those of all tuples. It stays 0, for padding.
    pub spare: u32,
}

/// How many values the fine and the coarse part of a cell can take.
fn radices(range: usize) -> (usize, usize) {
    (range.min(4), range.div_ceil(4))
}

/// How many weights these tuples have. It may be far too many to number.
pub(super) fn weight_count(tuples: &Tuples, ranges: &[usize]) -> f64 {
    let values = |&cell: &usize| (radices(ranges[cell]).0 * radices(ranges[cell]).1) as f64;
    tuples.iter().map(|tuple| tuple.iter().map(values).product::<f64>()).sum()
}

impl Features {
    pub fn new(tuples: &Tuples, ranges: &[usize], symmetries: &[Vec<usize>]) -> Self {
        let mut list = Vec::new();
        let mut base = 0;
        for tuple in tuples {
            let mut fine_stride = 1;
            let block: u32 = tuple.iter().map(|&cell| radices(ranges[cell]).0 as u32).product();
            let mut coarse_stride = if block >= PAGE as u32 { block + LINE } else { block };
            let mut digits = Vec::new();
            for &cell in tuple {
                digits.push(Digit { cell, range: ranges[cell], fine_stride, coarse_stride });
                fine_stride *= radices(ranges[cell]).0 as u32;
                coarse_stride *= radices(ranges[cell]).1 as u32;
            }
            list.extend(symmetries.iter().map(|symmetry| Feature {
                base,
                digits: digits.iter().map(|&d| Digit { cell: symmetry[d.cell], ..d }).collect(),
            }));
            base += coarse_stride;
        }
        Self { list, cell_count: ranges.len(), symmetry_count: symmetries.len(), spare: base }
    }

    /// The room for an afterstate's cells.
    #[inline]
    pub fn cell_room(&self) -> usize {
        self.cell_count.next_multiple_of(BLOCK)
    }

    /// The room for one stage's weights.
    #[inline]
    pub fn stage_room(&self) -> usize {
        (self.spare as usize + 1).next_multiple_of(PAGE)
    }

    /// Writes `offset` plus the number of each selected weight, and of the spare for padding.
    #[inline(never)]
    pub fn locate(&self, cells: &[u8], offset: u32, selected: &mut [u32]) {
        selected.fill(offset + self.spare);
        for (weight, feature) in selected.iter_mut().zip(&self.list) {
            let places = feature.digits.iter().map(|digit| digit.place(cells[digit.cell].into()));
            *weight = offset + feature.base + places.sum::<u32>();
        }
    }

    /// Visits each weight's number in a file and its place in memory. Files count stage by stage and
    /// tuple by tuple, and within a tuple the cells are the digits, the first cell lowest.
    #[inline]
    pub fn each_weight(&self, stages: usize, mut visit: impl FnMut(u32, usize)) {
        let mut number = 0;
        for stage in 0..stages {
            for Feature { base, digits } in self.list.iter().step_by(self.symmetry_count) {
                let is_long = |&count: &usize| {
                    digits[..count].iter().map(|d| d.range).product::<usize>() >= LEAST_RUN
                };
                let (low, high) =
                    digits.split_at((0..digits.len()).find(is_long).unwrap_or(digits.len()));
                let run = places(low);
                for start in places(high) {
                    let start = stage * self.stage_room() + (base + start) as usize;
                    for &place in &run {
                        visit(number, start + place as usize);
                        number += 1;
                    }
                }
            }
        }
    }
}

/// What a network needs to know of an environment's [`Cells`].
pub(super) struct Board {
    pub ranges: Vec<usize>,
    pub symmetries: Vec<Vec<usize>>,
    named_tuples: Vec<(&'static str, Tuples)>,
}

impl Board {
    pub fn of(rules: &impl Cells) -> Self {
        Self {
            ranges: rules.cell_ranges(),
            symmetries: rules.symmetries(),
            named_tuples: rules.named_tuples(),
        }
    }
}

/// Drops `keys` if the first names tuples that this board lacks, and the environment was set after it.
/// So a preset for one board serves another, with that board's default tuples.
pub(super) fn drop_if_of_another_board(
    board: &Board,
    settings: &mut Settings,
    keys: &[&str],
    env_layer: Option<Layer>,
) -> Result<()> {
    let key = keys[0];
    if settings.layer(key) >= env_layer || settings.is_array(key) {
        return Ok(());
    }
    let Some(given) = settings.text(key)? else { return Ok(()) };
    let is_known = |name: &str| board.named_tuples.iter().any(|set| names::same(set.0, name));
    if !given.split('+').all(is_known) {
        let place = settings.place(key);
        settings.note(format!("{place}: `learner.{key}` is not used: this board has no `{given}`"));
        keys.iter().for_each(|key| settings.remove(key));
    }
    Ok(())
}

/// Reads `key`: names joined by `+`, or lists of cells.
pub(super) fn read_tuples(board: &Board, settings: &mut Settings, key: &str) -> Result<Tuples> {
    if settings.is_array(key) {
        let tuples = read_listed(settings, key, board.ranges.len())?;
        // One spelling for each set, so that equal networks have equal settings.
        if let Some((name, _)) = board.named_tuples.iter().find(|set| set.1 == tuples) {
            settings.record(key, *name);
        }
        return Ok(tuples);
    }
    Ok(settings.choices(key, &board.named_tuples)?.concat())
}

fn read_listed(settings: &mut Settings, key: &str, cell_count: usize) -> Result<Tuples> {
    let tuples: Vec<Vec<u32>> =
        settings.array(key, "a list of cell lists, such as [[0, 1], [1, 2]]")?.unwrap_or_default();
    if tuples.is_empty() || tuples.iter().any(Vec::is_empty) {
        return Err(settings.error(key, "has an empty list").fix("name at least one cell in each"));
    }
    for tuple in &tuples {
        for (position, cell) in tuple.iter().enumerate() {
            if *cell as usize >= cell_count {
                let fix =
                    format!("this environment's cells are numbered from 0 to {}", cell_count - 1);
                return Err(settings
                    .error(key, format!("names cell {cell}, which does not exist"))
                    .fix(fix));
            }
            if tuple[..position].contains(cell) {
                return Err(settings
                    .error(key, format!("names cell {cell} twice in {tuple:?}"))
                    .fix("remove one"));
            }
        }
    }
    settings.record(key, tuples.clone());
    Ok(tuples
        .into_iter()
        .map(|tuple| tuple.into_iter().map(|cell| cell as usize).collect())
        .collect())
}
