//! A replay's frame in shapes: the board, and beside it each action's value.

use ndarray::Array2;

use super::colour::{GRID, INK, SOFT_INK};
use super::drawing::{Anchor, Drawing, Type};
use super::{font, raster};
use crate::base::canvas::Rgb;
use crate::base::scene::{Piece, Scene};
use crate::base::shape::{Point, Shape};
use crate::eval::frame::Frame;

const MARGIN: f32 = 16.0;
const TOP: f32 = 46.0;
const GAP: f32 = 22.0;
const BOARD_ROOM: Point = [616.0, 396.0];
const SIDES: [f32; 2] = [22.0, 68.0];
/// The view of a large board moves when the agent is within this many squares of its edge.
const LOOKAHEAD: f32 = 2.0;
const ROW_HEIGHT: f32 = 28.0;
const COLUMN_WIDTH: f32 = 80.0;
const PRINT: f32 = 15.0;
const LEAST_HEADING_WIDTH: f32 = 500.0;
const CHOSEN: Rgb = [218, 234, 248];
const MISTAKEN: Rgb = [252, 220, 196];

/// What stays the same through an episode, and which part of the board is in view.
pub(super) struct Stage {
    side: f32,
    /// How many columns and rows are in view.
    shown: [usize; 2],
    /// The first of them.
    first: [usize; 2],
    table_width: f32,
    table_rows: usize,
    size: Point,
    /// All but the agent, which stays the same while that glides.
    backdrop: (Drawing, Array2<Rgb>),
}

impl Stage {
    pub fn new(frame: &Frame, scene: &Scene) -> Self {
        let counts = [scene.columns.len(), scene.rows.len()];
        let fitting = [0, 1].map(|axis| BOARD_ROOM[axis] / counts[axis] as f32);
        let side = fitting[0].min(fitting[1]).floor().clamp(SIDES[0], SIDES[1]);
        let shown = [0, 1].map(|axis| counts[axis].min((BOARD_ROOM[axis] / side) as usize + 4));
        let [width, height] = shown.map(|count| side * count as f32);
        let table_rows = frame.actions.len().min(((height / ROW_HEIGHT) as usize).max(10) - 1);
        let names = frame.actions.iter().map(|action| font::width(&action.name, PRINT));
        let table_width = names.fold(40.0, f32::max).min(140.0).ceil() + 20.0 + 2.0 * COLUMN_WIDTH;
        let size = [
            (width + GAP + table_width).max(LEAST_HEADING_WIDTH) + 2.0 * MARGIN,
            TOP + height.max(ROW_HEIGHT * (table_rows + 1) as f32) + MARGIN,
        ];
        let backdrop = (Drawing::new(size), Array2::default((0, 0)));
        Self { side, shown, first: [0; 2], table_width, table_rows, size, backdrop }
    }

    /// Moves the view in leaps, since a board that scrolls with each step makes a large file.
    fn follow(&mut self, scene: &Scene) {
        for (axis, range) in [&scene.columns, &scene.rows].into_iter().enumerate() {
            let shown = self.shown[axis];
            if let Some(agent) = &scene.agent {
                let within = agent.at[axis] - self.first[axis] as f32;
                if within < LOOKAHEAD || within + 1.0 > shown as f32 - LOOKAHEAD {
                    self.first[axis] = (agent.at[axis] as usize).saturating_sub(shown / 2);
                }
            }
            self.first[axis] =
                self.first[axis].min(range.end.saturating_sub(shown)).max(range.start);
        }
    }

    /// With the agent moved to `agent_at`, if that is given.
    pub fn pixels(&mut self, frame: &Frame, agent_at: Option<Point>) -> Array2<Rgb> {
        let scene = frame.board.scene.as_deref();
        if let Some(scene) = scene {
            self.follow(scene);
        }
        let backdrop = self.draw_backdrop(frame);
        if self.backdrop.0 != backdrop {
            self.backdrop.1 = raster::render(&backdrop, 1.0);
            self.backdrop.0 = backdrop;
        }
        let mut front = Drawing::new(self.size);
        if let Some(agent) = scene.and_then(|scene| scene.agent.as_ref()) {
            self.draw_piece(&mut front, agent, agent_at.unwrap_or(agent.at));
        }
        raster::render_over(self.backdrop.1.clone(), &front, 1.0)
    }

    fn draw_backdrop(&self, frame: &Frame) -> Drawing {
        let mut drawing = Drawing::new(self.size);
        let mut x = MARGIN;
        // Each part keeps its place while the numbers before it change.
        for part in frame.heading().replace(" -", " −").split("   ") {
            let room = self.size[0] - MARGIN - x;
            drawing.text_within(room, [x, 24.0], part, Type::new(16.0, INK, Anchor::Start));
            x += (font::width(part, 16.0) + 20.0).max(104.0).round();
        }
        if let Some(scene) = &frame.board.scene {
            self.draw_board(&mut drawing, scene);
        }
        self.draw_table(&mut drawing, frame);
        drawing
    }

    fn draw_board(&self, drawing: &mut Drawing, scene: &Scene) {
        let [columns, rows] =
            [0, 1].map(|axis| self.first[axis]..self.first[axis] + self.shown[axis]);
        drawing.floor(
            &Scene::new(rows, columns, scene.floor, scene.seams),
            [MARGIN, TOP],
            self.side,
        );
        drawing.figures(scene, [MARGIN, TOP], self.side);
        for piece in &scene.pieces {
            self.draw_piece(drawing, piece, piece.at);
        }
    }

    fn draw_piece(&self, drawing: &mut Drawing, piece: &Piece, at: Point) {
        let [x, y] = [0, 1].map(|axis| at[axis] - self.first[axis] as f32);
        let is_within =
            |at: f32, count: usize| (0.25..=count as f32 - 0.25).contains(&(at + piece.size / 2.0));
        if is_within(x, self.shown[0]) && is_within(y, self.shown[1]) {
            let corner = [MARGIN + self.side * x, TOP + self.side * y];
            drawing.piece(piece, corner, self.side * piece.size);
        }
    }

    fn draw_table(&self, drawing: &mut Drawing, frame: &Frame) {
        let table = frame.table(self.table_rows);
        if table.rows.is_empty() {
            return;
        }
        let left = MARGIN + self.side * self.shown[0] as f32 + GAP;
        let right = left + self.table_width;
        let middle = |row: usize| TOP + ROW_HEIGHT * (row as f32 + 0.5);
        // A lone column of values has the room of two.
        let is_alone = table.headings.contains(&"");
        let width = if is_alone { 2.0 * COLUMN_WIDTH } else { COLUMN_WIDTH };
        let write = |drawing: &mut Drawing, row, name: &str, cells: [&str; 2], style: Type| {
            let room = self.table_width - 2.0 * COLUMN_WIDTH - 10.0;
            drawing.text_within(room, [left + 8.0, middle(row)], name, style);
            for (column, cell) in cells.into_iter().enumerate() {
                let x = right - 8.0 - if column == 0 && !is_alone { COLUMN_WIDTH } else { 0.0 };
                let size = style.size.min((width - 6.0) / font::width(cell, 1.0));
                let style = Type { size, anchor: Anchor::End, ..style };
                drawing.text([x, middle(row)], &cell.replace('-', "−"), style);
            }
        };
        let soft = Type::new(13.0, SOFT_INK, Anchor::Start);
        write(drawing, 0, "action", table.headings, soft);
        drawing.rule([left, TOP + ROW_HEIGHT - 2.0], [right, TOP + ROW_HEIGHT - 2.0], GRID);
        for (index, (action, [value, optimal])) in table.rows.iter().enumerate() {
            if action.chosen {
                let corner = [left, TOP + ROW_HEIGHT * (index + 1) as f32 + 1.0];
                let band = Shape::rectangle(corner, [self.table_width, ROW_HEIGHT - 2.0], 5.0);
                drawing.shape(band.coloured(if frame.mistake().is_some() {
                    MISTAKEN
                } else {
                    CHOSEN
                }));
            }
            let style = Type::new(PRINT, if action.legal { INK } else { SOFT_INK }, Anchor::Start);
            write(drawing, index + 1, &action.name, [value, optimal], style);
        }
        if let Some(more) = &table.more {
            drawing.text([left + 8.0, middle(table.rows.len() + 1)], more, soft);
        }
    }
}

/// A scene of figures by itself, 600 pixels wide.
pub(crate) fn figures_alone(scene: &Scene) -> Array2<Rgb> {
    let side = 600.0 / scene.columns.len() as f32;
    let mut drawing = Drawing::new([600.0, side * scene.rows.len() as f32]);
    drawing.floor(scene, [0.0; 2], side);
    drawing.figures(scene, [0.0; 2], side);
    raster::render(&drawing, 1.0)
}
