//! A map from its text, in letters or in numbers.

use ndarray::Array2;

use super::map::{MAX_SIDE, Map, Spot, Tile};
use crate::base::error::{Error, Place, Result};
use crate::base::notes::Notes;
use crate::base::text::Text;
use crate::env::cells::{Alphabet, Cell, Extent};

const HELP: &str = "write . for ice, # or 0 for a rock, S for the start, E or F for the exit, \
                    P for the penguin and ~ for ground that stops a slide, or in numbers 0 for ice, \
                    1 for a rock and 2 for the exit";

/// What a character stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Plain(Tile),
    Start,
    Penguin,
    /// A rock among letters, and ice among numbers.
    Zero,
}

/// What a legend may name.
pub(super) const MARKS: [(&str, Mark); 9] = [
    ("rock", Mark::Plain(Tile::Rock)),
    ("wall", Mark::Plain(Tile::Rock)),
    ("ice", Mark::Plain(Tile::Ice)),
    ("ground", Mark::Plain(Tile::Soil)),
    ("soil", Mark::Plain(Tile::Soil)),
    ("exit", Mark::Plain(Tile::Exit)),
    ("goal", Mark::Plain(Tile::Exit)),
    ("start", Mark::Start),
    ("penguin", Mark::Penguin),
];

fn usual(symbol: char) -> Option<Mark> {
    match symbol {
        '.' => Some(Mark::Plain(Tile::Ice)),
        '~' => Some(Mark::Plain(Tile::Soil)),
        '#' | '1' | 'O' => Some(Mark::Plain(Tile::Rock)),
        'E' | 'e' | 'F' | 'f' | '2' => Some(Mark::Plain(Tile::Exit)),
        'S' | 's' => Some(Mark::Start),
        'P' | 'p' => Some(Mark::Penguin),
        '0' => Some(Mark::Zero),
        _ => None,
    }
}

/// The cells of a map, and the first of each kind that decides how it is read.
#[derive(Default)]
pub(super) struct Marks {
    /// `None` for a `0`.
    tiles: Vec<Option<Tile>>,
    pub start: Option<Cell>,
    pub penguin: Option<Cell>,
    /// Signs of the letter form, and of the form in numbers.
    letter: Option<Cell>,
    number: Option<Cell>,
    capital_o: Option<Cell>,
    /// Whether any cell is a digit other than 0, be it the legend's.
    has_digit: bool,
}

impl Marks {
    #[inline]
    fn add(&mut self, cell: Cell, mark: Mark, is_usual: bool, text: &Text) -> Result<()> {
        self.has_digit |= matches!(cell.symbol, '1'..='9');
        if is_usual && matches!(cell.symbol, '.' | '#' | 'O') {
            self.letter.get_or_insert(cell);
        }
        if is_usual && matches!(cell.symbol, '1' | '2') {
            self.number.get_or_insert(cell);
        }
        if is_usual && cell.symbol == 'O' {
            self.capital_o.get_or_insert(cell);
        }
        let (what, slot) = match mark {
            Mark::Start => ("start", &mut self.start),
            Mark::Penguin => ("penguin", &mut self.penguin),
            Mark::Plain(tile) => {
                self.tiles.push(Some(tile));
                return Ok(());
            }
            Mark::Zero => {
                self.tiles.push(None);
                return Ok(());
            }
        };
        if let Some(first) = slot.replace(cell) {
            let cause = format!("this is a second {what}; the first is at {}", first.place(text));
            return Err(Error::input(cause).fix("keep one of the two").at(cell.place(text)));
        }
        self.tiles.push(Some(Tile::Ice));
        Ok(())
    }
}

/// The cells as they are written, whether or not they make a map.
pub(super) fn read_unchecked(
    text: &Text,
    legend: &[(char, Mark)],
    notes: &mut Notes,
) -> Result<(Array2<Tile>, Marks, Extent)> {
    let alphabet = Alphabet {
        usual,
        number: None,
        empty: "ice",
        legend,
        is_legend_a_setting: true,
        help: HELP,
        max_side: MAX_SIDE,
    };
    let is_usual = |symbol: char| legend.iter().all(|entry| entry.0 != symbol);
    let mut marks = Marks::default();
    let extent = alphabet
        .read(text, notes, |cell, mark| marks.add(cell, mark, is_usual(cell.symbol), text))?;
    if let (Some(letter), Some(number)) = (marks.letter, marks.number) {
        let clause = format!("a map that has `{}` is in letters, not numbers", letter.symbol);
        return Err(alphabet.unknown(number.symbol).and(clause).at(number.place(text)));
    }
    if let Some(cell) = marks.capital_o {
        notes.add(cell.place(text), "the letter `O` is read as a rock; `legend` can say otherwise");
    }
    let zero = if marks.has_digit && marks.letter.is_none() { Tile::Ice } else { Tile::Rock };
    if legend.iter().any(|entry| entry.1 == Mark::Plain(zero)) && marks.tiles.contains(&None) {
        let tile = if zero == Tile::Ice { "ice" } else { "a rock" };
        notes.add(extent.place.clone(), format!("`0` is not in the legend, and is read as {tile}"));
    }
    let written = std::mem::take(&mut marks.tiles);
    let tiles: Vec<Tile> = written.into_iter().map(|tile| tile.unwrap_or(zero)).collect();
    let tiles =
        Array2::from_shape_vec((extent.height, extent.width), tiles).expect("the rows are equal");
    Ok((tiles, marks, extent))
}

/// Gives the map, and where its start is written. `start` replaces any `S`.
pub(super) fn read(
    text: &Text,
    legend: &[(char, Mark)],
    start: Option<(usize, usize)>,
    notes: &mut Notes,
) -> Result<(Map, Place)> {
    let (tiles, mut marks, extent) = read_unchecked(text, legend, notes)?;
    let refuse =
        |cause: &str, fix: &str| Err(Error::input(cause).fix(fix).at(extent.place.clone()));
    if tiles.is_empty() {
        return refuse("the map is empty", HELP);
    }
    if !tiles.iter().any(|&tile| tile == Tile::Exit) {
        return refuse("the map has no exit", "mark it with E or F, or among numbers with 2");
    }
    let spot = |cell: Cell| Spot::new(cell.row, cell.column);
    let (start, place) = match (start, marks.start) {
        (Some((row, column)), _) if tiles.get((row, column)) != Some(&Tile::Ice) => {
            let cause =
                format!("`start` is [{row}, {column}], which is not an ice cell of this map");
            return refuse(&cause, "give [row, column], counting from 0");
        }
        (Some((row, column)), _) => (Spot::new(row, column), extent.place.clone()),
        (None, Some(marked)) => (spot(marked), marked.place(text)),
        (None, None) => {
            return refuse(
                "the map has no start",
                "mark it with S, or set env.start = [row, column]",
            );
        }
    };
    if let Some(marked) = marks.start.filter(|&marked| spot(marked) != start) {
        notes.add(marked.place(text), "this start is not used, since `start` gives another");
    }
    if let Some(penguin) = marks.penguin.take_if(|penguin| spot(*penguin) == start) {
        notes.add(penguin.place(text), "`start` is on the penguin, so there is none to fetch");
    }
    Ok((Map { tiles, start, penguin: marks.penguin.map(spot) }, place))
}
