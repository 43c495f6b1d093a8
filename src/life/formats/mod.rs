//! What a pattern file says: RLE, Life 1.05 and 1.06, plaintext (`.cells`), or rows of 0 and 1.

mod rle;

use super::{Area, Cells, MAX_COORDINATE, MAX_WORDS, Point, Rule, too_large};
use crate::base::error::{Error, Place, Result};
use crate::base::text::Text;

const FORMATS: &str = "write rows of 0 and 1, rows of . and O, RLE, or Life 1.05 or 1.06";

/// A line's number from 0, and its text.
type Line<'a> = (usize, &'a str);

#[derive(Default)]
pub(super) struct Pattern {
    pub cells: Cells,
    /// It holds the cells, and any dead ones that the file has round them.
    pub area: Area,
    /// Whether the file states the pattern's size.
    pub has_size: bool,
    /// Whether the file gives the cells' own coordinates.
    pub has_coordinates: bool,
    /// Where the top left corner of RLE goes.
    pub position: Option<Point>,
    pub generation: u64,
    pub rule: Option<Rule>,
    pub rules_in_comments: Vec<(Rule, Place)>,
    /// The world's width and height, or 0 for no limit.
    pub bounds: [i64; 2],
    pub is_torus: bool,
    pub notes: Vec<String>,
}

struct Reader<'a> {
    text: &'a Text,
    pattern: Pattern,
}

/// The format is told from the content, since any of them may be saved as `.txt` or `.lif`.
pub(super) fn read(text: &Text) -> Result<Pattern> {
    let lines: Vec<Line<'_>> = text.content.lines().map(str::trim_end).enumerate().collect();
    let is_comment = |line: &str| line.trim_start().starts_with(['#', '!']);
    let data: Vec<Line<'_>> =
        lines.iter().copied().filter(|line| !line.1.is_empty() && !is_comment(line.1)).collect();
    let first = data.first().map_or("", |line| line.1.trim_start());
    let begins_a_line =
        |start: &str| lines.iter().any(|line| line.1.trim_start().starts_with(start));
    let is_drawn_in_hashes = lines.iter().any(|line| line.1.contains('#'))
        && lines.iter().all(|(_, line)| {
            line.starts_with('!') || line.chars().all(|cell| "#. ".contains(cell))
        });

    let mut reader = Reader { text, pattern: Pattern::default() };
    if rle::is_header(first) || first.contains(['$', '!']) {
        reader.rle(&lines)?;
    } else if begins_a_line("#Life 1.0") || begins_a_line("#P ") && first.starts_with(['.', '*']) {
        reader.life_1(&lines)?;
    } else if is_drawn_in_hashes && !first.is_empty() {
        reader.plaintext(&lines, &['!'])?;
    } else if first.is_empty() {
        return Err(Error::input("the file holds no world").fix(FORMATS).at(text.place(0, None)));
    } else if first.starts_with(|cell: char| cell.is_ascii_digit() || ",;".contains(cell)) {
        reader.comments(&lines, &['#', '!'])?;
        reader.rows(&data)?;
    } else {
        reader.plaintext(&lines, &['#', '!'])?;
    }
    let mut pattern = reader.pattern;
    if let Some(living) = pattern.cells.bounding_box() {
        pattern.area = if pattern.has_coordinates { living } else { pattern.area.joined(living) };
    }
    Ok(pattern)
}

fn whole_number(text: &str) -> Option<i64> {
    text.trim().parse().ok().filter(|number| (-MAX_COORDINATE..=MAX_COORDINATE).contains(number))
}

/// Two numbers, with a comma or spaces between them.
fn point(text: &str) -> Option<Point> {
    let (x, y) = text.split_once(',').or(text.trim().split_once(char::is_whitespace))?;
    Some([whole_number(x)?, whole_number(y)?])
}

impl Reader<'_> {
    fn note(&mut self, line: usize, note: &str) {
        self.pattern.notes.push(format!("{}: {note}", self.text.place(line, None)));
    }

    fn fault(&self, line: usize, column: Option<usize>, cause: String, fix: &str) -> Error {
        Error::input(cause).fix(fix).at(self.text.place(line, column))
    }

    fn add_run(&mut self, [x, y]: Point, length: i64) -> Result<()> {
        if self.pattern.cells.word_count() as i64 + length / 64 > MAX_WORDS as i64 {
            return Err(too_large("has too many cells").at(Place::whole(&self.text.start.source)));
        }
        self.pattern.cells.add_run(x..x + length, y);
        Ok(())
    }

    /// A rule with any of Golly's suffixes for a plane or a torus, as in `B3/S23:T30,20`.
    fn rule(&mut self, line: usize, text: &str) -> Result<()> {
        let place = self.text.place(line, None);
        let (rule, suffix) = text.trim().split_once(':').unwrap_or((text.trim(), "P"));
        let rule: Rule = rule.parse().map_err(|error: Error| error.at(place.clone()))?;
        let side = |side: &str| if side.is_empty() { Some(0) } else { side.parse::<u32>().ok() };
        let bounds = suffix.strip_prefix(['T', 't', 'P', 'p']).and_then(|sides| {
            let (width, height) = sides.split_once(',').unwrap_or((sides, sides));
            Some([side(width)?, side(height)?].map(i64::from))
        });
        let Some(bounds) = bounds.or(suffix.is_empty().then_some([0, 0])) else {
            let cause = format!("`:{suffix}` is neither a plane nor a torus without a shift");
            return Err(self.fault(line, None, cause, "write it as :P30,20 or :T30,20"));
        };
        let is_torus = suffix.starts_with(['T', 't']);
        let before = (self.pattern.rule, self.pattern.bounds, self.pattern.is_torus);
        if before.0.is_some() && before != (Some(rule), bounds, is_torus) {
            self.note(line, "this rule replaces an earlier one");
        }
        self.pattern.rule = Some(rule);
        self.pattern.bounds = bounds;
        self.pattern.is_torus = is_torus;
        Ok(())
    }

    fn comments(&mut self, lines: &[Line<'_>], marks: &[char]) -> Result<()> {
        for &(number, line) in lines.iter().filter(|line| line.1.trim_start().starts_with(marks)) {
            self.comment(number, line.trim_start())?;
        }
        Ok(())
    }

    /// `#r` gives the rule. Any other comment that names one is remembered, in case it was meant.
    fn comment(&mut self, number: usize, line: &str) -> Result<()> {
        if let Some(rest) = line.strip_prefix("#r").filter(|rest| !rest.is_empty()) {
            let word = rest.split_whitespace().next().unwrap_or_default();
            if rest.starts_with(char::is_whitespace) || word.contains('/') {
                return self.rule(number, word);
            }
        }
        for word in line.split(|c: char| !c.is_alphanumeric() && c != '/') {
            if let Ok(rule) = word.parse()
                && word.contains('/')
                && (word.starts_with(['B', 'b']) || line.starts_with("#R"))
            {
                self.pattern.rules_in_comments.push((rule, self.text.place(number, None)));
            }
        }
        Ok(())
    }

    fn rows(&mut self, lines: &[Line<'_>]) -> Result<()> {
        let mut width = None;
        for (y, &(number, line)) in (0..).zip(lines) {
            let mut x = 0;
            for (column, cell) in line.chars().enumerate() {
                match cell {
                    '0' => {}
                    '1' => self.add_run([x, y], 1)?,
                    _ if cell.is_whitespace() || ",;".contains(cell) => continue,
                    _ => return Err(self.not_a_cell(number, column, cell)),
                }
                x += 1;
            }
            let width = *width.get_or_insert(x);
            if x != width {
                let ragged = crate::env::layout::ragged(x as usize, width as usize);
                return Err(ragged.at(self.text.place(number, None)));
            }
        }
        self.pattern.area.size = [width.unwrap_or(0), lines.len() as i64];
        self.pattern.has_size = true;
        if self.pattern.bounds == [0, 0] {
            self.pattern.bounds = self.pattern.area.size;
        }
        Ok(())
    }

    fn not_a_cell(&self, line: usize, column: usize, cell: char) -> Error {
        self.fault(line, Some(column), format!("`{cell}` is not a cell"), FORMATS)
    }

    /// A row of a picture, whose first cell is at `start`.
    fn picture_row(&mut self, (number, line): Line<'_>, [x, y]: Point) -> Result<()> {
        for (column, cell) in line.chars().enumerate() {
            match cell {
                'O' | 'o' | '*' | 'X' | 'x' | '#' => self.add_run([x + column as i64, y], 1)?,
                ' ' if line.contains('.') && line.trim_start().contains(' ') => {
                    let cause = "a space among dots may be a dead cell or only a gap".to_owned();
                    return Err(self.fault(number, Some(column), cause, "remove it, or write `.`"));
                }
                '.' | ' ' => {}
                _ => return Err(self.not_a_cell(number, column, cell)),
            }
        }
        Ok(())
    }

    /// Rows may be of any length, so a blank line among them is a row.
    fn plaintext(&mut self, lines: &[Line<'_>], comment_marks: &[char]) -> Result<()> {
        self.comments(lines, comment_marks)?;
        let is_row = |line: &&Line<'_>| !line.1.trim_start().starts_with(comment_marks);
        let rows = lines.iter().filter(is_row).skip_while(|line| line.1.is_empty());
        for (y, &(number, line)) in (0..).zip(rows) {
            if let Some(column) = line.find('#').filter(|_| comment_marks.contains(&'#')) {
                let cause = "`#` may be a cell or begin a comment".to_owned();
                return Err(self.fault(number, Some(column), cause, "write living cells as O"));
            }
            self.picture_row((number, line), [0, y])?;
            if !line.is_empty() {
                self.pattern.area.size = [self.pattern.area.size[0].max(line.len() as i64), y + 1];
            }
        }
        Ok(())
    }

    /// Life 1.05 has pictures, each at its `#P`. Life 1.06 has a line for each living cell.
    fn life_1(&mut self, lines: &[Line<'_>]) -> Result<()> {
        self.pattern.has_coordinates = true;
        let mut pen = [0, 0];
        for &(number, line) in lines {
            let line = line.trim_start();
            let point_in = |text: &str| {
                let cause = format!("`{}` is not a column and a row", text.trim());
                point(text).ok_or_else(|| self.fault(number, None, cause, "write them as in -1 2"))
            };
            match line.split_once(char::is_whitespace).unwrap_or((line, "")) {
                ("", _) => {}
                ("#P", "") => pen = [0, 0],
                ("#P", place) => pen = point_in(place)?,
                ("#N", "") => self.rule(number, "B3/S23")?,
                ("#R", rule) => self.rule(number, rule)?,
                _ if line.starts_with('#') => self.comment(number, line)?,
                _ if line.starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c)) => {
                    self.add_run(point_in(line)?, 1)?;
                }
                _ => {
                    self.picture_row((number, line), pen)?;
                    pen[1] += 1;
                }
            }
        }
        Ok(())
    }
}
