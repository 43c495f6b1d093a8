//! Maps, and their two text forms: letters and numbers.

use std::fmt;

use ndarray::Array2;

use crate::base::error::{Error, Place, Result};
use crate::base::text::Text;
use crate::env::layout;
use crate::env::rules::Action;

/// Rows and columns are stored in 16 bits, and a map this large takes about 700 MB.
pub(super) const MAX_SIDE: usize = 8192;

const LETTERS: &str =
    "write . for ice, # or 0 for a rock, S for the start, E or F for the exit, P for the penguin";
const NUMBERS: &str = "a map of numbers has 0 for ice, 1 for a rock and 2 for the exit";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tile {
    Ice,
    Rock,
    Exit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Spot {
    pub row: u16,
    pub column: u16,
}

impl Spot {
    pub fn new(row: usize, column: usize) -> Self {
        Self { row: row as u16, column: column as u16 }
    }

    #[inline]
    pub fn pair(self) -> (usize, usize) {
        (self.row.into(), self.column.into())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Map {
    pub tiles: Array2<Tile>,
    pub start: Spot,
    pub penguin: Option<Spot>,
}

impl Map {
    #[inline]
    pub fn width(&self) -> usize {
        self.tiles.ncols()
    }

    #[inline]
    pub fn height(&self) -> usize {
        self.tiles.nrows()
    }

    #[inline]
    pub fn index(&self, at: Spot) -> usize {
        usize::from(at.row) * self.width() + usize::from(at.column)
    }

    #[inline]
    pub fn tile(&self, at: Spot) -> Tile {
        self.tiles[at.pair()]
    }

    /// The next cell in a direction, unless that is off the map.
    #[inline]
    pub fn neighbour(&self, at: Spot, direction: Action) -> Option<Spot> {
        const STEPS: [(i16, i16); 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];
        let (down, right) = STEPS[direction];
        let next = Spot {
            row: at.row.wrapping_add_signed(down),
            column: at.column.wrapping_add_signed(right),
        };
        (usize::from(next.row) < self.height() && usize::from(next.column) < self.width())
            .then_some(next)
    }

    /// Every cell, row by row.
    pub fn spots(&self) -> impl DoubleEndedIterator<Item = Spot> + use<> {
        let width = self.width();
        (0..self.height()).flat_map(move |row| (0..width).map(move |column| Spot::new(row, column)))
    }

    /// Reads either text form. Gives the map, and where its start is written if it has an `S`.
    /// `start` replaces that `S`, and is the only start that a map of numbers has.
    pub fn parse(text: &Text, start: Option<(usize, usize)>) -> Result<(Self, Place)> {
        let lines: Vec<(usize, &str)> =
            text.content.lines().enumerate().filter(|(_, line)| !is_comment(line)).collect();
        let whole = || text.place(lines.first().map_or(0, |line| line.0), None);
        let has_any =
            |symbols: &str| lines.iter().any(|(_, line)| line.contains(|c| symbols.contains(c)));
        let numeric = !has_any(".#SsEeFfPp") && has_any("12");
        let mut reader = Reader { text, numeric, tiles: Vec::new(), start: None, penguin: None };
        let mut width = 0;
        for (row, &(line_index, line)) in lines.iter().enumerate() {
            let cells = reader.read_row(row, line_index, line)?;
            width = if row == 0 { cells } else { width };
            if cells != width {
                return Err(layout::ragged(cells, width).at(text.place(line_index, None)));
            }
        }
        let tiles =
            Array2::from_shape_vec((lines.len(), width), reader.tiles).expect("the rows are equal");
        let refuse = |cause: String, fix: &str| Err(Error::input(cause).fix(fix).at(whole()));
        if tiles.is_empty() {
            return refuse("the map is empty".into(), LETTERS);
        }
        if !tiles.iter().any(|&tile| tile == Tile::Exit) {
            return refuse(
                "the map has no exit".into(),
                if numeric { NUMBERS } else { "mark the exit with E or F" },
            );
        }
        let (start, place) = match (start, reader.start) {
            (Some((row, column)), _) if tiles.get((row, column)) != Some(&Tile::Ice) => {
                let cause =
                    format!("`start` is [{row}, {column}], which is not an ice cell of this map");
                return refuse(cause, "give [row, column], counting from 0");
            }
            (Some((row, column)), _) => (Spot::new(row, column), whole()),
            (None, Some(marked)) => marked,
            (None, None) => {
                return refuse(
                    "the map has no start".into(),
                    "mark it with S, or set env.start = [row, column]",
                );
            }
        };
        let penguin = reader.penguin.map(|(at, _)| at).filter(|&at| at != start);
        Ok((Self { tiles, start, penguin }, place))
    }
}

/// `#` is also a rock, so it starts a comment only before a space and a word.
fn is_comment(line: &str) -> bool {
    let line = line.trim();
    let is_word = |token: &str| {
        token.len() > 1 && token.contains(|c: char| c.is_alphabetic() && !"SEFP".contains(c))
    };
    line.chars().all(is_separator)
        || line.starts_with("//")
        || line.strip_prefix("# ").is_some_and(|rest| rest.split(is_separator).any(is_word))
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

struct Reader<'a> {
    text: &'a Text,
    numeric: bool,
    tiles: Vec<Tile>,
    start: Option<(Spot, Place)>,
    penguin: Option<(Spot, Place)>,
}

impl Reader<'_> {
    /// Reads one row and gives its number of cells.
    fn read_row(&mut self, row: usize, line_index: usize, line: &str) -> Result<usize> {
        let legend = if self.numeric { NUMBERS } else { LETTERS };
        let is_spaced = line.trim_matches(is_separator).contains(is_separator);
        let (mut cells, mut previous) = (0, None);
        for (offset, symbol) in line.chars().enumerate().filter(|&(_, c)| !is_separator(c)) {
            let place = || self.text.place(line_index, Some(offset));
            let refuse = |cause: String, fix: &str| Err(Error::input(cause).fix(fix).at(place()));
            if row >= MAX_SIDE || cells >= MAX_SIDE {
                return Err(layout::too_large(MAX_SIDE).at(place()));
            }
            // Otherwise spaces that stand for ice would be dropped without a word.
            if is_spaced && previous.replace(offset).is_some_and(|previous| previous + 1 == offset)
            {
                let cause = "this row has spaces or commas between some cells but not all";
                return refuse(cause.into(), legend);
            }
            let (tile, mark) = match (self.numeric, symbol.to_ascii_uppercase()) {
                (true, '0') | (false, '.') => (Tile::Ice, None),
                (true, '1') | (false, '#' | '0') => (Tile::Rock, None),
                (true, '2') | (false, 'E' | 'F') => (Tile::Exit, None),
                (false, 'S') => (Tile::Ice, Some(("start", &mut self.start))),
                (false, 'P') => (Tile::Ice, Some(("penguin", &mut self.penguin))),
                _ => return refuse(format!("unknown map character `{symbol}`"), legend),
            };
            if let Some((what, slot)) = mark
                && let Some((_, first)) = slot.replace((Spot::new(row, cells), place()))
            {
                return refuse(
                    format!("this is a second {what}; the first is at {first}"),
                    "keep one of the two",
                );
            }
            self.tiles.push(tile);
            cells += 1;
        }
        Ok(cells)
    }
}

/// The letter form, with one spelling for each thing.
impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use fmt::Write;
        self.spots().try_for_each(|at| {
            f.write_char(match self.tile(at) {
                Tile::Rock => '#',
                Tile::Exit => 'E',
                Tile::Ice if at == self.start => 'S',
                Tile::Ice if Some(at) == self.penguin => 'P',
                Tile::Ice => '.',
            })?;
            if usize::from(at.column) + 1 == self.width() { f.write_char('\n') } else { Ok(()) }
        })
    }
}
