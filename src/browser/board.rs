//! A board's drawing as JSON. `web/src/board/types.ts` has the same shapes.

use serde_json::{Map, Value, json};

use crate::base::canvas::{Canvas, Cell};
use crate::base::scene::{Figure, Piece, Scene, Spot};
use crate::base::shape::{Outline, Point, Rgb, Shape};

/// The characters come in colour only where there is no scene.
pub(super) fn json(canvas: &Canvas) -> Value {
    let squares = canvas.squares.iter().map(|square| {
        json!({
            "name": square.name,
            "at": [square.columns.start, square.rows.start],
            "size": [square.columns.len(), square.rows.len()],
        })
    });
    json!({
        "text": canvas.to_string(),
        "scene": canvas.scene.as_deref().map(scene_json),
        "characters": canvas.scene.is_none().then(|| characters(canvas)),
        "squares": squares.collect::<Value>(),
    })
}

pub(super) fn colour([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Widened as it is, an `f32` would take seventeen digits.
fn length(length: f32) -> f64 {
    (f64::from(length) * 1e4).round() / 1e4
}

pub(super) fn point(point: Point) -> [f64; 2] {
    point.map(length)
}

fn scene_json(scene: &Scene) -> Value {
    let mut sprites = Map::new();
    for Piece { sprite, .. } in scene.pieces.iter().chain(&scene.agent) {
        sprites.entry(sprite.name).or_insert_with(|| sprite.shapes.iter().map(shape).collect());
    }
    json!({
        "at": [scene.columns.start, scene.rows.start],
        "size": [scene.columns.len(), scene.rows.len()],
        "floor": colour(scene.floor),
        "seams": scene.seams.map(colour),
        "sprites": sprites,
        "figures": scene.figures.iter().map(figure).collect::<Value>(),
        "pieces": scene.pieces.iter().map(piece).collect::<Value>(),
        "agent": scene.agent.as_ref().map(piece),
        "spots": scene.spots.iter().map(spot).collect::<Value>(),
        "step_seconds": scene.step_time.map(|time| time.as_secs_f64()),
    })
}

fn piece(piece: &Piece) -> Value {
    json!({
        "sprite": piece.sprite.name,
        "at": point(piece.at),
        "size": length(piece.size),
        "colour": colour(piece.colour),
        "label": piece.label,
    })
}

fn spot(spot: &Spot) -> Value {
    json!({ "name": spot.name, "at": point(spot.at), "size": point(spot.size) })
}

fn figure(figure: &Figure) -> Value {
    json!({
        "points": figure.points.iter().copied().map(point).collect::<Vec<_>>(),
        "stroke": figure.stroke.map(length),
        "colour": colour(figure.colour),
    })
}

/// As an SVG element's tag and attributes.
fn shape(shape: &Shape) -> Value {
    let (tag, attributes) = match shape.outline {
        Outline::Rectangle { corner, size, radius } => {
            let ([x, y], [width, height]) = (point(corner), point(size));
            (
                "rect",
                json!({ "x": x, "y": y, "width": width, "height": height, "rx": length(radius) }),
            )
        }
        Outline::Ellipse { centre, radii } => {
            let ([cx, cy], [rx, ry]) = (point(centre), point(radii));
            ("ellipse", json!({ "cx": cx, "cy": cy, "rx": rx, "ry": ry }))
        }
        Outline::Path(data) => ("path", json!({ "d": data })),
    };
    json!({
        "tag": tag,
        "attributes": attributes,
        "colour": shape.colour.map(colour),
        "stroke": shape.stroke.map(length),
    })
}

/// Each row as runs of one style.
fn characters(canvas: &Canvas) -> Value {
    let run = |cells: &[Cell]| {
        let style = cells[0].style;
        json!({
            "text": cells.iter().map(|cell| cell.glyph).collect::<String>(),
            "ink": style.ink.map(colour),
            "paper": style.paper.map(colour),
            "bold": style.bold,
        })
    };
    let rows = canvas.cells.rows().into_iter();
    rows.map(|row| row.to_vec().chunk_by(|a, b| a.style == b.style).map(run).collect::<Value>())
        .collect()
}
