//! Maps, and the form in which a run's config holds them.

use std::fmt;

use ndarray::Array2;

use crate::env::rules::Action;

/// Rows and columns are stored in 16 bits, and a map this large takes about 700 MB.
pub(super) const MAX_SIDE: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tile {
    Ice,
    /// Ground, on which a slide stops.
    Soil,
    Rock,
    Exit,
}

impl Tile {
    pub fn letter(self) -> char {
        match self {
            Self::Ice => '.',
            Self::Soil => '~',
            Self::Rock => '#',
            Self::Exit => 'E',
        }
    }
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
}

/// The letter form, with one spelling for each thing.
impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use fmt::Write;
        for at in self.spots() {
            f.write_char(match self.tile(at) {
                Tile::Ice if at == self.start => 'S',
                Tile::Ice if Some(at) == self.penguin => 'P',
                tile => tile.letter(),
            })?;
            if usize::from(at.column) + 1 == self.width() {
                f.write_char('\n')?;
            }
        }
        Ok(())
    }
}
