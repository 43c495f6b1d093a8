//! What the games' pictures share: the pieces' colours, and a board of squares.

use super::rules::Side;
use crate::base::canvas::{Canvas, Rgb, Style};

pub(super) const LIGHT: Rgb = [238, 238, 238];
pub(super) const SHADED: Rgb = [208, 208, 208];
pub(super) const FAINT: Rgb = [118, 118, 118];

/// What a side's pieces are drawn as. No label uses these letters, so a player's own can replace them.
pub(crate) const GLYPHS: [char; 2] = ['X', 'O'];

pub(crate) fn piece_style(side: Side) -> Style {
    Style::new([255, 255, 255], if side == Side::First { [215, 0, 0] } else { [0, 95, 215] }).bold()
}

/// Draws a piece three characters wide around column `x`.
pub(super) fn piece(canvas: &mut Canvas, x: usize, y: usize, side: Side) {
    canvas.write(x - 1, y, &format!(" {} ", GLYPHS[side as usize]), piece_style(side));
}

/// What the squares of a board are called.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    /// By number, row by row from the top.
    Numbers,
    /// By their column's number alone.
    Columns,
    /// By a letter and a number, as in chess.
    Coordinates,
}

impl Naming {
    /// `row` counts from the bottom.
    pub fn name(self, (width, height): (usize, usize), column: usize, row: usize) -> String {
        match self {
            Self::Numbers => ((height - 1 - row) * width + column + 1).to_string(),
            Self::Columns => (column + 1).to_string(),
            Self::Coordinates => super::notation::square_name(column, row),
        }
    }
}

/// A chequered board, as large as fits a terminal of 80x24 beside a panel.
pub(super) fn board(
    size: (usize, usize),
    naming: Naming,
    owner: impl Fn(usize, usize) -> Option<Side>,
) -> Canvas {
    let (width, height) = size;
    let (wide, tall) = if width <= 6 && height <= 6 { (7, 3) } else { (3, 1) };
    let (wide, tall) =
        if wide == 3 && width <= 9 { (5, tall + usize::from(height <= 9)) } else { (wide, tall) };
    let margin = if naming == Naming::Coordinates { 3 } else { 0 };
    let footer = usize::from(naming != Naming::Numbers);
    let mut canvas = Canvas::new(margin + wide * width, tall * height + footer);
    for (column, row) in (0..width).flat_map(|column| (0..height).map(move |row| (column, row))) {
        let (left, top) = (margin + wide * column, tall * (height - 1 - row));
        let x = left + wide / 2;
        let y = top + (tall - 1) / 2;
        let name = naming.name(size, column, row);
        let owner = owner(column, row);
        let ground = Style::new(FAINT, if (column + row) % 2 == 0 { SHADED } else { LIGHT });
        (top..top + tall).for_each(|y| canvas.write(left, y, &" ".repeat(wide), ground));
        match owner {
            Some(side) => piece(&mut canvas, x, y, side),
            None => canvas.write(x, y, if naming == Naming::Numbers { &name } else { "." }, ground),
        }
        match naming {
            Naming::Columns if row == 0 => {
                canvas.name_square(&name, left, 0, wide, tall * height);
                canvas.write(x, tall * height, &name, Style::PLAIN);
            }
            Naming::Columns => {}
            Naming::Numbers => canvas.name_square(&name, left, top, wide, tall),
            Naming::Coordinates => {
                canvas.name_square(&name, left, top, wide, tall);
                canvas.write(x, tall * height, &name[..1], Style::PLAIN);
                canvas.write(0, y, &format!("{:>2}", row + 1), Style::PLAIN);
            }
        }
    }
    canvas
}
