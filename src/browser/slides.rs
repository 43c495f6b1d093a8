//! How the pieces of one picture get to the next, so that the page can animate a move of any game.

use serde_json::{Value, json};

use super::board::point;
use crate::base::scene::{Piece, Scene, Travel};
use crate::base::shape::Point;
use crate::env::rules::Action;

/// The front piece at `from` goes to `to`. From outside the board, it is the one that ends there.
fn slide(from: Point, to: Point) -> Value {
    json!({ "from": point(from), "to": point(to) })
}

pub(super) fn between(before: &Scene, action: Action, after: &Scene) -> Vec<Value> {
    let mut arrivals: Vec<&Piece> = (after.pieces.iter())
        .filter(|piece| matches!(piece.travel, Travel::Glides | Travel::Falls))
        .filter(|piece| !before.pieces.contains(piece))
        .collect();
    let mut slides = Vec::new();
    for piece in &before.pieces {
        let [x, y] = piece.at;
        let to = match piece.travel {
            Travel::Scrolls => Some([x, y + 1.0]),
            Travel::ByAction(ends) => ends.get(action).copied(),
            Travel::Glides if !after.pieces.contains(piece) => {
                let twin = arrivals.iter().position(|other| other.sprite == piece.sprite);
                twin.map(|index| arrivals.remove(index).at)
            }
            _ => None,
        };
        slides.extend(to.filter(|&to| to != piece.at).map(|to| slide(piece.at, to)));
    }
    let above = after.rows.start as f32 - 1.0;
    let enters = |piece: &&Piece| match piece.travel {
        Travel::Falls => arrivals.contains(piece),
        Travel::Scrolls => piece.at[1] == above + 1.0,
        _ => false,
    };
    let entering = after.pieces.iter().filter(enters);
    slides.extend(entering.map(|piece| slide([piece.at[0], above], piece.at)));
    slides
}
