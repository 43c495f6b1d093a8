//! The board's symmetries, and the tuple sets that a config can name.

use crate::env::capability::Tuples;

/// The networks of the 2048 literature, as hexadecimal cell numbers.
const STANDARD: [(&str, &str); 4] = [
    ("4x6", "012345 456789 012456 45689a"),
    ("4x5", "01234 45678 01245 45689"),
    ("5x4", "0123 4567 0145 1256 569a"),
    ("8x6", "012456 456789 012345 234569 01259a 345678 134567 01489a"),
];
/// For `hashed_tuples`, which see the largest corner at cell 0: most cover the cells that are still in play.
const CORNER: (&str, &str) =
    ("corner", "456789abcdef 1235679abdef 5679abdef 89abcdef 2367abef 456789ab 12569ade 01245689a");

pub(super) fn named(size: (usize, usize), ranks: usize) -> Vec<(&'static str, Tuples)> {
    let cells = |tuple: &str| {
        tuple.chars().filter_map(|cell| cell.to_digit(16)).map(|cell| cell as usize).collect()
    };
    // With more ranks a tuple of six cells takes 760 MB, so the default is the next set.
    let fits_six = ranks <= 16;
    let mut standard = if size == (4, 4) { STANDARD.to_vec() } else { Vec::new() };
    if size == (4, 4) && fits_six {
        standard.push(CORNER);
    } else if size == (4, 4) {
        standard.rotate_left(1);
    }
    let read = |(name, tuples): (_, &str)| (name, tuples.split(' ').map(cells).collect());
    let mut sets: Vec<(&str, Tuples)> = standard.into_iter().map(read).collect();
    // A tiny board fits one tuple. Otherwise small blocks learn early and large ones late, but
    // six-cell blocks take 64 MB each and a large board has too many of them.
    let shapes: &[(usize, usize)] = match size.0 * size.1 {
        ..=6 => &[size],
        7..=16 if fits_six => &[(3, 2), (2, 3), (2, 2), (3, 1), (1, 3)],
        7..=16 => &[(2, 2), (3, 1), (1, 3), (4, 1), (1, 4)],
        _ => &[(2, 2), (4, 1), (1, 4)],
    };
    sets.push(("blocks", blocks(size, shapes)));
    sets
}

/// Every rectangle of the given shapes, except those that a symmetry maps onto an earlier one.
fn blocks((width, height): (usize, usize), shapes: &[(usize, usize)]) -> Tuples {
    let symmetries = symmetries((width, height));
    let mut tuples: Tuples = Vec::new();
    for &(across, down) in shapes {
        let corners = (0..width * height)
            .filter(|cell| cell % width + across <= width && cell / width + down <= height);
        for corner in corners {
            let block: Vec<usize> = (0..across * down)
                .map(|cell| corner + cell / across * width + cell % across)
                .collect();
            let covers = |tuple: &Vec<usize>, symmetry: &Vec<usize>| {
                tuple.len() == block.len()
                    && block.iter().all(|&cell| tuple.contains(&symmetry[cell]))
            };
            if !tuples.iter().any(|tuple| symmetries.iter().any(|symmetry| covers(tuple, symmetry)))
            {
                tuples.push(block);
            }
        }
    }
    tuples
}

/// The four mirrorings, and on a square board each of them transposed too.
pub(super) fn symmetries((width, height): (usize, usize)) -> Vec<Vec<usize>> {
    let image = |symmetry: usize, cell: usize| {
        let (row, column) = (cell / width, cell % width);
        let column = if symmetry & 1 == 0 { column } else { width - 1 - column };
        let row = if symmetry & 2 == 0 { row } else { height - 1 - row };
        if symmetry & 4 == 0 { row * width + column } else { column * width + row }
    };
    let count = if width == height { 8 } else { 4 };
    (0..count)
        .map(|symmetry| (0..width * height).map(|cell| image(symmetry, cell)).collect())
        .collect()
}
