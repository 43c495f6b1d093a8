//! The board as coloured tiles, each as wide as the longest number needs.

use crate::base::canvas::{Canvas, Rgb, Style};

const FRAME: Style = Style::new([138, 138, 138], [138, 138, 138]);
const DARK: Rgb = [48, 48, 48];
const LIGHT: Rgb = [255, 255, 255];

/// By rank; larger tiles share the last.
const TILES: [Style; 14] = [
    Style::new([138, 138, 138], [178, 178, 178]),
    Style::new(DARK, [238, 238, 238]),
    Style::new(DARK, [255, 255, 215]),
    Style::new(DARK, [255, 215, 175]),
    Style::new(DARK, [255, 175, 95]),
    Style::new(DARK, [255, 135, 95]),
    Style::new(LIGHT, [215, 0, 0]),
    Style::new(DARK, [255, 255, 95]),
    Style::new(DARK, [255, 215, 0]),
    Style::new(DARK, [135, 215, 95]),
    Style::new(DARK, [95, 215, 215]),
    Style::new(LIGHT, [0, 95, 215]),
    Style::new(LIGHT, [135, 0, 215]),
    Style::new(LIGHT, [28, 28, 28]),
];

/// Room for 65536, so that the board seldom changes its size in play.
const MIN_DIGITS: usize = 5;

pub(super) fn draw(tiles: &[u64], ranks: &[u8], width: usize) -> Canvas {
    let digits = tiles.iter().map(|tile| tile.to_string().len()).fold(MIN_DIGITS, usize::max);
    let pitch = digits + 3;
    let rule = format!("+{}", "-".repeat(pitch - 1)).repeat(width) + "+";
    let mut canvas = Canvas::new(rule.len(), 2 * tiles.len() / width + 1);
    canvas.write(0, 0, &rule, FRAME);
    for (row, tiles) in tiles.chunks(width).enumerate() {
        let y = 2 * row + 1;
        canvas.write(0, y, &"|".repeat(rule.len()), FRAME);
        canvas.write(0, y + 1, &rule, FRAME);
        for (column, &tile) in tiles.iter().enumerate() {
            let rank = usize::from(ranks[row * width + column]);
            let label = if tile == 0 { ".".to_owned() } else { tile.to_string() };
            let style = TILES[rank.min(TILES.len() - 1)].bold();
            canvas.write(column * pitch + 1, y, &format!(" {label:>digits$} "), style);
        }
    }
    canvas
}
