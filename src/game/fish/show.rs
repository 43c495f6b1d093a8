//! The floe as a picture, and as one line.

use super::hexes::{self, ALL, ROWS, TILES, across, place};
use super::{ALL_FISH, Floe, PENGUINS};
use crate::base::canvas::{Canvas, Rgb, Style};
use crate::base::error::{Error, Result};
use crate::game::bits::Bits;
use crate::game::draw::{GLYPHS, piece_style};
use crate::game::notation;
use crate::game::rules::Side;

const SEA: Rgb = [0, 48, 88];
const EDGE: Style = Style::new([175, 215, 255], SEA);
/// By the number of fish, from 1.
const ICE: [Rgb; 3] = [[238, 238, 238], [175, 255, 255], [255, 215, 95]];
const MARGIN: usize = 2;
const WIDTH: usize = 33;

pub(super) fn owner(floe: &Floe, tile: usize) -> Option<Side> {
    Side::BOTH.into_iter().find(|&side| floe.penguins[side as usize].has(tile))
}

pub(super) fn draw(floe: &Floe) -> Canvas {
    let bottom = 2 * ROWS + 2;
    let mut canvas = Canvas::new(MARGIN + WIDTH + 18, bottom + 1);
    (1..bottom).for_each(|y| canvas.write(MARGIN, y, &" ".repeat(WIDTH), EDGE));
    for tile in 0..TILES {
        let row = place(tile).0;
        let name = hexes::name(tile);
        let (x, y) = (MARGIN + 2 * across(tile), 2 * row + 2);
        // Short rows take their letters from above, and long ones from below.
        canvas.write(
            x + 2,
            if row.is_multiple_of(2) { 0 } else { bottom },
            &name[..1],
            Style::PLAIN,
        );
        canvas.write(0, y, &name[1..], Style::PLAIN);
        canvas.name_square(&name, x + 1, y, 3, 1);
        let fish = floe.fish_on(1 << tile);
        if fish == 0 {
            continue;
        }
        canvas.write(x + 1, y - 1, "/ \\", EDGE);
        canvas.write(x, y, "|   |", EDGE);
        canvas.write(x + 1, y + 1, "\\ /", EDGE);
        match owner(floe, tile) {
            Some(side) => canvas.write(
                x + 1,
                y,
                &format!(" {}{fish}", GLYPHS[side as usize]),
                piece_style(side),
            ),
            None => canvas.write(
                x + 1,
                y,
                &format!(" {fish} "),
                Style::new(SEA, ICE[fish as usize - 1]),
            ),
        }
    }
    for side in Side::BOTH {
        let [fish, tiles] = floe.kept[side as usize];
        let x = MARGIN + WIDTH + 2;
        let y = 2 + 3 * side as usize;
        canvas.write(x, y, &format!(" {} ", GLYPHS[side as usize]), piece_style(side));
        canvas.write(x + 4, y, &format!("{fish:>2} fish"), Style::PLAIN.bold());
        canvas.write(x + 4, y + 1, &format!("{tiles:>2} tiles"), Style::PLAIN);
    }
    canvas
}

/// The rows, where `x2` is a penguin on two fish; the side to move; and what each has kept.
pub(super) fn write(floe: &Floe) -> String {
    let mut text = String::new();
    for tile in 0..TILES {
        text.extend((tile > 0 && place(tile).1 == 0).then_some('/'));
        text.extend(owner(floe, tile).map(notation::letter));
        text.push(['.', '1', '2', '3'][floe.fish_on(1 << tile) as usize]);
    }
    let [first, second] = floe.kept.map(|[fish, tiles]| format!("{fish}-{tiles}"));
    format!("{text}:{}:{first}:{second}", notation::letter(floe.side))
}

pub(super) fn read(text: &str) -> Result<Floe> {
    let [rows, side, first, second] = notation::fields(text)?;
    let kept = |text: &str| {
        let counts = text
            .split_once('-')
            .and_then(|(fish, tiles)| Some([fish.parse().ok()?, tiles.parse().ok()?]));
        counts.ok_or_else(|| Error::input(format!("`{text}` is not FISH-TILES, as in 12-7")))
    };
    let kept = [kept(first)?, kept(second)?];
    let side = notation::read_side(side)?;
    let mut floe = Floe { layers: [0; 3], penguins: [0; 2], kept, side };
    read_rows(rows, &mut floe)?;
    let [fish, tiles] = [0, 1].map(|what| u32::from(kept[0][what]) + u32::from(kept[1][what]));
    let [first, second] = floe.penguins.map(u64::count);
    let fault = if fish + floe.fish_on(ALL) != ALL_FISH
        || (tiles + floe.layers[0].count()) as usize != TILES
    {
        "what is kept and what is on the board must come to 100 fish and 60 tiles"
    } else if first.max(second) > PENGUINS {
        "a side has four penguins at most"
    } else if floe.is_placing()
        && (first != second + side as u32 || floe.places().count() + first + second < 2 * PENGUINS)
    {
        "penguins are placed in turn, x first, and need free tiles of one fish"
    } else {
        floe.skip_the_stuck();
        // A finished game is valued for the side that the text names.
        if floe.penguins == [0, 0] {
            floe.side = side;
        }
        return Ok(floe);
    };
    Err(Error::input(fault))
}

fn read_rows(rows: &str, floe: &mut Floe) -> Result<()> {
    let misshapen = || Error::input("the board needs 8 rows, of 7 and 8 tiles in turn");
    let mut letters = rows.chars();
    for tile in 0..TILES {
        if tile > 0 && place(tile).1 == 0 && letters.next() != Some('/') {
            return Err(misshapen());
        }
        let mut letter = letters.next();
        if let Some(side) =
            Side::BOTH.into_iter().find(|&side| letter == Some(notation::letter(side)))
        {
            floe.penguins[side as usize] |= 1 << tile;
            letter = letters.next();
        }
        let fish = match letter {
            None | Some('/') => return Err(misshapen()),
            Some(digit @ '1'..='3') => digit as usize - '0' as usize,
            Some('.') if owner(floe, tile).is_none() => 0,
            Some(other) => {
                return Err(Error::input(format!(
                    "tile {} cannot be `{other}`",
                    hexes::name(tile)
                )));
            }
        };
        floe.layers[..fish].iter_mut().for_each(|layer| *layer |= 1 << tile);
    }
    letters.next().map_or(Ok(()), |_| Err(misshapen()))
}
