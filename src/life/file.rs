//! Worlds in files: rows of 0 and 1, or run-length encoding (RLE).

use std::path::Path;

use super::{MAX_SIDE, USUAL_SIZE, World};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::text::Text;

const RLE_LINE: usize = 70;
/// The room around a pattern whose file names no world.
const MARGIN: usize = 8;

impl World {
    /// A pattern gets room around it, unless `size` or its file says how large the world is.
    pub fn read(text: &Text, size: Option<(usize, usize)>) -> Result<Self> {
        let lines = text
            .content
            .lines()
            .enumerate()
            .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'));
        let lines: Vec<(usize, &str)> = lines.collect();
        let (own_size, world) = match lines.split_first() {
            None => {
                return Err(Error::input("the file holds no world")
                    .fix("write rows of 0 and 1, or RLE")
                    .at(text.place(0, None)));
            }
            Some((header, body)) if header.1.trim_start().starts_with('x') => {
                read_rle(text, *header, body)?
            }
            Some(_) => read_rows(text, &lines).map(|world| (world.size(), world))?,
        };
        world.resized(size.unwrap_or(own_size))
    }

    /// As RLE if the name ends in `.rle`. Rows of 0 and 1 do not keep the rule or the edges.
    pub fn save(&self, path: &Path) -> Result<()> {
        let is_rle =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rle"));
        files::write_whole(path, &[if is_rle { self.rle() } else { self.rows() }.as_bytes()])
    }

    pub fn rows(&self) -> String {
        let row = |row: ndarray::ArrayView1<'_, bool>| {
            row.iter().map(|&alive| if alive { "1" } else { "0" }).collect::<Vec<_>>().join(" ")
                + "\n"
        };
        self.cells.rows().into_iter().map(row).collect()
    }

    /// The suffix of the rule gives the world, as Golly writes it: `T` for a torus, `P` for a plane.
    pub(super) fn rle(&self) -> String {
        let ((width, height), edges) = (self.size(), if self.is_torus { 'T' } else { 'P' });
        let row = |row: ndarray::ArrayView1<'_, bool>| {
            row.iter()
                .map(|&alive| if alive { 'o' } else { 'b' })
                .collect::<String>()
                .trim_end_matches('b')
                .to_owned()
        };
        let plain = self
            .cells
            .rows()
            .into_iter()
            .map(row)
            .collect::<Vec<_>>()
            .join("$")
            .trim_end_matches('$')
            .to_owned()
            + "!";
        let mut lines = vec![
            format!("x = {width}, y = {height}, rule = {}:{edges}{width},{height}", self.rule),
            String::new(),
        ];
        for run in plain.as_bytes().chunk_by(|a, b| a == b) {
            let run = format!(
                "{}{}",
                if run.len() > 1 { run.len().to_string() } else { String::new() },
                char::from(run[0])
            );
            match lines.last_mut().filter(|line| line.len() + run.len() <= RLE_LINE) {
                Some(line) => *line += &run,
                None => lines.push(run),
            }
        }
        lines.join("\n") + "\n"
    }
}

fn read_rows(text: &Text, lines: &[(usize, &str)]) -> Result<World> {
    let cells = |line: &str| {
        line.chars()
            .enumerate()
            .filter(|(_, c)| !c.is_whitespace() && !",;".contains(*c))
            .collect::<Vec<_>>()
    };
    let mut world = World::empty((cells(lines[0].1).len(), lines.len()))
        .map_err(|error| error.at(text.place(lines[0].0, None)))?;
    for (y, &(number, line)) in lines.iter().enumerate() {
        let row = cells(line);
        if let Some(&(column, other)) = row.iter().find(|(_, cell)| !"01".contains(*cell)) {
            return Err(Error::input(format!("`{other}` is not a cell"))
                .fix("write rows of 0 and 1, or RLE")
                .at(text.place(number, Some(column))));
        }
        if row.len() != world.size().0 {
            return Err(
                crate::env::layout::ragged(row.len(), world.size().0).at(text.place(number, None))
            );
        }
        row.iter().enumerate().for_each(|(x, &(_, cell))| world.cells[(y, x)] = cell == '1');
    }
    Ok(world)
}

/// The size of the pattern's world, and the pattern.
fn read_rle(
    text: &Text,
    (header_line, header): (usize, &str),
    body: &[(usize, &str)],
) -> Result<((usize, usize), World)> {
    let (mut world, size) =
        read_header(header).map_err(|error| error.at(text.place(header_line, None)))?;
    let (mut x, mut y, mut count) = (0usize, 0usize, 0usize);
    for (line, column, letter) in body.iter().flat_map(|&(line, text)| {
        text.chars().enumerate().map(move |(column, letter)| (line, column, letter))
    }) {
        let fault = |cause: String, fix: &str| {
            Err(Error::input(cause).fix(fix).at(text.place(line, Some(column))))
        };
        match letter {
            '!' => return Ok((size, world)),
            '0'..='9' => count = (10 * count + letter as usize - '0' as usize).min(10 * MAX_SIDE),
            '$' => (x, y) = (0, y + std::mem::take(&mut count).max(1)),
            'b' | 'o' => {
                let end = x + std::mem::take(&mut count).max(1);
                if end > world.size().0 || y >= world.size().1 {
                    return fault(
                        "the pattern is larger than its header says".to_owned(),
                        "raise x or y there",
                    );
                }
                (x..end).for_each(|x| world.cells[(y, x)] = letter == 'o');
                x = end;
            }
            _ if letter.is_whitespace() => {}
            _ => {
                return fault(
                    format!("`{letter}` has no meaning in RLE"),
                    "use b for dead, o for alive and $ for a new row",
                );
            }
        }
    }
    Err(Error::input("the pattern is cut short")
        .fix("end it with `!`")
        .at(text.place(body.last().map_or(header_line, |last| last.0), None)))
}

fn read_header(header: &str) -> Result<(World, (usize, usize))> {
    let header: String = header.split_whitespace().collect();
    let refusal =
        || Error::input("this is not an RLE header").fix("write it as x = 3, y = 3, rule = B3/S23");
    let pair = |text: &str, between: &str| {
        text.split_once(between)
            .and_then(|(width, height)| {
                width.parse::<usize>().ok().zip(height.parse::<usize>().ok())
            })
            .ok_or_else(refusal)
    };
    let (sides, rule) = header.split_once(",rule=").unwrap_or((&header, "B3/S23"));
    let (rule, edges) = rule.split_once(':').unwrap_or((rule, ""));
    let (width, height) = pair(sides.strip_prefix("x=").ok_or_else(refusal)?, ",y=")?;
    let world = World {
        rule: rule.parse()?,
        is_torus: edges.starts_with('T'),
        ..World::empty((width.max(1), height.max(1)))?
    };
    let roomy = |side: usize, usual: usize| (side + MARGIN).clamp(usual, MAX_SIDE);
    let size = if edges.is_empty() {
        (roomy(width, USUAL_SIZE.0), roomy(height, USUAL_SIZE.1))
    } else {
        pair(edges.trim_start_matches(['T', 'P']), ",")?
    };
    Ok((world, size))
}
