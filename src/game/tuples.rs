//! Tuples and symmetries for boards whose cells are numbered row by row.

use std::collections::BTreeSet;

use crate::base::seed::mix;
use crate::env::capability::Tuples;

#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub width: usize,
    pub height: usize,
    /// Cells that follow those of the board, and that no symmetry moves.
    pub extra: usize,
    /// Whether up and down are alike. Left and right always are.
    pub turns: bool,
}

impl Grid {
    pub fn symmetries(self) -> Vec<Vec<usize>> {
        let Self { width, height, .. } = self;
        let count = if !self.turns {
            2
        } else if width == height {
            8
        } else {
            4
        };
        let image = |symmetry: usize, cell: usize| {
            let (x, y) = (cell % width, cell / width);
            let x = if symmetry & 1 == 0 { x } else { width - 1 - x };
            let y = if symmetry & 2 == 0 { y } else { height - 1 - y };
            if symmetry & 4 == 0 { y * width + x } else { x * width + y }
        };
        let cells = width * height;
        let permutation = |symmetry| {
            (0..cells).map(|cell| image(symmetry, cell)).chain(cells..cells + self.extra).collect()
        };
        (0..count).map(permutation).collect::<BTreeSet<Vec<usize>>>().into_iter().collect()
    }

    /// Every placing of each shape, given as steps right and down, with the cells of `more` added.
    pub fn placings(self, shapes: &[Vec<(isize, isize)>], more: &[usize]) -> Tuples {
        let place = |shape: &Vec<(isize, isize)>, origin: usize| {
            let cell = |&(right, down): &(isize, isize)| {
                let x =
                    (origin % self.width).checked_add_signed(right).filter(|&x| x < self.width)?;
                let y =
                    (origin / self.width).checked_add_signed(down).filter(|&y| y < self.height)?;
                Some(y * self.width + x)
            };
            shape
                .iter()
                .map(cell)
                .chain(more.iter().copied().map(Some))
                .collect::<Option<Vec<usize>>>()
        };
        let all = shapes.iter().flat_map(|shape| {
            (0..self.width * self.height).filter_map(move |origin| place(shape, origin))
        });
        distinct(all, &self.symmetries())
    }

    /// The cells that a king meets on a random walk, with those of `more` added: three
    /// walks for every two cells. A fixed hash steers them, since saved policies depend on them.
    pub fn walks(self, length: usize, more: &[usize]) -> Tuples {
        let cells = self.width * self.height;
        let mut draws = (1..).map(mix);
        let mut below = |count: usize| (draws.next().unwrap_or(0) % count as u64) as usize;
        let walk = |_| {
            let mut x = below(self.width);
            let mut y = below(self.height);
            let mut met = Vec::new();
            while met.len() < length.min(cells) {
                met.extend(Some(y * self.width + x).filter(|cell| !met.contains(cell)));
                x = (x + below(3)).clamp(1, self.width) - 1;
                y = (y + below(3)).clamp(1, self.height) - 1;
            }
            [&met[..], more].concat()
        };
        distinct((0..cells * 3 / 2).map(walk), &self.symmetries())
    }
}

/// Leaves out each tuple that a symmetry makes of an earlier one.
pub(super) fn distinct(
    tuples: impl Iterator<Item = Vec<usize>>,
    symmetries: &[Vec<usize>],
) -> Tuples {
    let mut seen = BTreeSet::new();
    let least_image = |tuple: &Vec<usize>| {
        symmetries
            .iter()
            .map(|symmetry| tuple.iter().map(|&cell| symmetry[cell]).collect::<BTreeSet<_>>())
            .min()
    };
    tuples.filter(|tuple| seen.insert(least_image(tuple))).collect()
}

pub(super) fn rectangle(width: usize, height: usize) -> Vec<(isize, isize)> {
    (0..height as isize)
        .flat_map(|down| (0..width as isize).map(move |right| (right, down)))
        .collect()
}

/// A straight line in each of the four directions.
pub(super) fn lines(length: usize) -> Vec<Vec<(isize, isize)>> {
    let line = |(right, down): (isize, isize)| {
        (0..length as isize).map(|step| (step * right, step * down)).collect()
    };
    [(1, 0), (0, 1), (1, 1), (-1, 1)].map(line).to_vec()
}
