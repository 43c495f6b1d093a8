//! Where states lie, and their values.

use serde_json::{Value, json};

use crate::base::canvas::Canvas;
use crate::browser::board;
use crate::env::capability::ILLEGAL;
use crate::env::state_grid::{Coordinate, Ground, Square, StateGrid};

/// More would take longer to send and to draw than a frame lasts.
pub(super) const MAX_STATES: usize = 20_000;

/// A square holds its state's number, or else a mark.
pub(super) fn grid(grid: &StateGrid<usize>) -> Value {
    let axis = |axis: &Coordinate| json!({ "name": axis.name, "labels": axis.labels });
    let square = |square: &Square<usize>| match square {
        Square::State(s) => json!(s),
        Square::Mark(mark) => json!(mark),
    };
    let (board, rows, columns): (Option<&Canvas>, _, _) = match &grid.ground {
        Ground::Board(board) => (Some(board), None, None),
        Ground::Line(line) => (None, None, Some(line)),
        Ground::Plane { rows, columns } => (None, Some(rows), Some(columns)),
    };
    json!({
        "title": grid.title,
        "width": grid.squares.ncols(),
        "squares": grid.squares.iter().map(square).collect::<Value>(),
        "board": board.map(board::json),
        "rows": rows.map(axis),
        "columns": columns.map(axis),
    })
}

/// A state's value, its Q-values and its best actions. An illegal action's value is `null`, and no
/// action is best where all are as good, or where the only one has no value yet.
pub(super) fn state(v: f64, q: &[f64], is_best: impl Fn(usize) -> bool) -> Value {
    let legal = || (0..q.len()).filter(|&action| q[action] != ILLEGAL);
    let is_tie = legal().all(&is_best) && (legal().count() > 1 || q.len() == 1 || v == 0.0);
    let best: Vec<usize> = legal().filter(|&action| is_best(action) && !is_tie).collect();
    json!({ "v": v, "q": q, "best": best })
}
