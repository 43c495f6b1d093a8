//! Worlds as rows of 0 and 1, or in run-length encoding (RLE).

use std::path::Path;

use super::{MAX_SIDE, Point, Rule, World};
use crate::base::error::{Error, Result};
use crate::base::files;

const RLE_LINE: usize = 70;

impl World {
    /// As RLE if the name ends in `.rle`, and otherwise as rows. Gives a note on what is not kept.
    pub fn save(&self, path: &Path) -> Result<Option<String>> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rle")) {
            files::write_whole(path, &[self.rle().as_bytes()])?;
            return Ok(None);
        }
        files::write_whole(path, &[self.rows()?.as_bytes()])?;
        let is_whole = self.rule == Rule::default() && self.is_bounded() && !self.is_torus;
        let note = "rows of 0 and 1 are read as B3/S23 within edges; a name that ends in .rle \
            keeps the rule and the world's shape";
        Ok((!is_whole).then(|| note.to_owned()))
    }

    /// The [`view`](Self::view).
    pub fn rows(&self) -> Result<String> {
        let view = self.view();
        let [width, height] = view.size;
        if width.max(height) > MAX_SIDE {
            return Err(Error::input(format!("{width}x{height} cells are too many for rows"))
                .fix("save the pattern under a name that ends in .rle"));
        }
        let mut rows = String::new();
        for y in view.along(1) {
            for x in view.along(0) {
                rows += if self.is_alive([x, y]) { "1 " } else { "0 " };
            }
            rows.pop();
            rows.push('\n');
        }
        Ok(rows)
    }

    /// As Golly writes it: the rule's suffix gives any edges, `T` if joined and `P` if not.
    pub fn rle(&self) -> String {
        let mut view = self.cells.bounding_box().unwrap_or_default();
        for axis in (0..2).filter(|&axis| self.has_edges[axis]) {
            view.corner[axis] = self.frame.corner[axis];
            view.size[axis] = self.frame.size[axis];
        }
        let mut text = String::new();
        if !self.is_bounded() {
            let [x, y] = [0, 1].map(|axis| {
                if self.has_edges[axis] { -view.size[axis] / 2 } else { view.corner[axis] }
            });
            text += &format!("#CXRLE Pos={x},{y}\n");
        }
        text += &format!("x = {}, y = {}, rule = {}", view.size[0], view.size[1], self.rule);
        if self.has_edges != [false; 2] {
            let [width, height] =
                [0, 1].map(|axis| view.size[axis] * i64::from(self.has_edges[axis]));
            text += &format!(":{}{width},{height}", if self.is_torus { 'T' } else { 'P' });
        }
        let mut line_length = RLE_LINE;
        for (count, letter) in self.runs(view.corner) {
            let run = if count > 1 { format!("{count}{letter}") } else { letter.to_string() };
            if line_length + run.len() > RLE_LINE {
                text.push('\n');
                line_length = 0;
            }
            text += &run;
            line_length += run.len();
        }
        text + "\n"
    }

    fn runs(&self, corner: Point) -> Vec<(i64, char)> {
        let mut runs = Vec::new();
        let mut pen = corner;
        for [x, y] in self.cells.points() {
            if y > pen[1] {
                runs.push((y - pen[1], '$'));
                pen[0] = corner[0];
            }
            if x > pen[0] {
                runs.push((x - pen[0], 'b'));
            }
            match runs.last_mut() {
                Some((count, 'o')) => *count += 1,
                _ => runs.push((1, 'o')),
            }
            pen = [x + 1, y];
        }
        runs.push((1, '!'));
        runs
    }
}
