//! A board as its players see it: with their own symbols, and marks on its squares.

use crate::base::canvas::{Canvas, Rgb, Style};
use crate::base::number;
use crate::base::text::printable;
use crate::game::draw::GLYPHS;
use crate::game::rules::Side;
use crate::lab::play::round::Round;
use crate::lab::play::steering;

/// Each has characters of its own, for a screen without colour.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    LastMove,
    Open,
    Hint,
    Picked,
    Cursor,
}

pub(super) fn with_symbols(round: &Round, mut board: Canvas) -> Canvas {
    for cell in board.cells.iter_mut().filter(|_| round.is_game()) {
        let owner = GLYPHS.iter().position(|&glyph| glyph == cell.glyph);
        cell.glyph = owner.map_or(cell.glyph, |side| round.player(Side::BOTH[side]).symbol);
    }
    board
}

pub(super) fn mark(board: &mut Canvas, name: &str, mark: Mark) {
    let Some(square) = board
        .square(name)
        .filter(|square| square.columns.len() >= 3 && !square.rows.is_empty())
        .cloned()
    else {
        return;
    };
    let (ends, tint): (&str, Rgb) = match mark {
        Mark::LastMove => ("  ", [215, 175, 255]),
        Mark::Open => ("+ ", [175, 255, 175]),
        Mark::Hint => ("??", [255, 175, 95]),
        Mark::Picked => ("<>", [95, 215, 255]),
        Mark::Cursor => ("[]", [255, 215, 0]),
    };
    let x = square.columns.start + (square.columns.len() - 1) / 2;
    let has_piece =
        |&y: &usize| board.cells.get((y, x)).is_some_and(|cell| GLYPHS.contains(&cell.glyph));
    // A whole column is marked at its top, but the last move at the stone that it dropped.
    let stone = square.rows.clone().find(has_piece).filter(|_| matches!(mark, Mark::LastMove));
    let top = stone.unwrap_or(square.rows.start);
    let rows = if square.rows.len() > 3 { top..top + 1 } else { square.rows };
    let y = rows.start + (rows.len() - 1) / 2;
    let is_piece = has_piece(&y);
    let style = Style::new([0, 0, 0], tint);
    for (row, column) in
        rows.flat_map(|row| square.columns.clone().map(move |column| (row, column)))
    {
        let cell = board.cells.get_mut((row, column)).filter(|_| {
            !is_piece
                || row != y
                || column != x && (square.columns.len() < 5 || column.abs_diff(x) > 1)
        });
        if let Some(cell) = cell {
            cell.style = style;
        }
    }
    // Beside what the square shows, never over it.
    for (glyph, columns) in ends
        .chars()
        .zip([[square.columns.start, x - 1], [square.columns.end - 1, square.columns.end]])
    {
        let is_free = |&column: &usize| {
            board.cells.get((y, column)).is_some_and(|cell| " +?<>|".contains(cell.glyph))
        };
        if let Some(column) = columns.into_iter().find(is_free).filter(|_| glyph != ' ') {
            board.write(column, y, &glyph.to_string(), style);
        }
    }
    board.focus_on(x, y);
}

/// What stands beside the board: the players and the latest moves, or the score and the actions.
pub(super) fn panel(round: &Round, selected: usize, height: usize) -> Vec<String> {
    let live = &*round.live;
    let mut lines = Vec::new();
    if round.is_game() {
        for side in Side::BOTH {
            let mark = if !round.is_over() && live.side() == side { '>' } else { ' ' };
            lines.push(format!("{mark} {} {}", round.player(side).symbol, round.player(side).name));
        }
        lines.push(String::new());
        let latest = round
            .history
            .iter()
            .enumerate()
            .skip(round.history.len().saturating_sub(height.saturating_sub(3).min(12)));
        lines.extend(latest.map(|(index, &(action, side))| {
            format!("{:>3} {} {}", index + 1, round.player(side).symbol, live.action_name(action))
        }));
    } else {
        lines.extend([
            format!("score {}", number::short(live.total_reward())),
            format!("moves {}", number::count(live.steps())),
            String::new(),
        ]);
        let shown =
            crate::base::canvas::window(selected, height.saturating_sub(3), live.action_count());
        let line = |action: usize| {
            format!(
                "{} {} {}",
                if action == selected { '>' } else { ' ' },
                action + 1,
                live.action_name(action)
            )
        };
        lines.extend(shown.filter(|_| steering::needs_a_list(round)).map(line));
    }
    lines.iter().map(|line| printable(line)).collect()
}
