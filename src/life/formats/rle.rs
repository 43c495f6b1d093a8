//! Run-length encoding, with Golly's extensions.

use super::{Line, Reader, point, whole_number};
use crate::base::error::Result;
use crate::life::{MAX_COORDINATE, too_large};

pub(super) fn is_header(line: &str) -> bool {
    line.trim_start()
        .strip_prefix(['x', 'X'])
        .is_some_and(|rest| rest.trim_start().starts_with('='))
}

impl Reader<'_> {
    pub(super) fn rle(&mut self, lines: &[Line<'_>]) -> Result<()> {
        let mut body = Vec::new();
        let mut header = None;
        for &(number, line) in lines.iter().filter(|line| !line.1.is_empty()) {
            let start = line.trim_start();
            if let Some(pairs) = start.strip_prefix("#CXRLE") {
                self.rle_extension(number, pairs)?;
            } else if start
                .strip_prefix("#P")
                .or(start.strip_prefix("#R"))
                .and_then(point)
                .is_some()
            {
                self.note(number, "this place is not used; `#CXRLE Pos=x,y` gives one");
            } else if start.starts_with('#')
                || start.starts_with('!') && header.is_none() && body.is_empty()
            {
                self.comment(number, start)?;
            } else if is_header(line) && header.is_none() && body.is_empty() {
                self.rle_header(number, line)?;
                header = Some(number);
            } else {
                body.push((number, line));
            }
        }
        self.rle_body(&body)?;
        if let Some((header, living)) = header.zip(self.pattern.cells.bounding_box())
            && self.pattern.has_size
            && !self.pattern.area.holds(living)
        {
            self.note(header, "the pattern is larger than this says, and is read whole");
        }
        Ok(())
    }

    fn rle_extension(&mut self, number: usize, pairs: &str) -> Result<()> {
        for pair in
            pairs.replace(" =", "=").replace("= ", "=").replace(", ", ",").split_whitespace()
        {
            let unreadable = || {
                let fix = "write it as in #CXRLE Pos=-1,2 Gen=30";
                self.fault(number, None, format!("`{pair}` cannot be read"), fix)
            };
            match pair.split_once('=') {
                Some(("Pos", place)) => {
                    self.pattern.position = Some(point(place).ok_or_else(unreadable)?);
                }
                Some(("Gen", count)) => {
                    self.pattern.generation = count.parse().map_err(|_| unreadable())?;
                }
                _ => self.note(number, &format!("`{pair}` is not used")),
            }
        }
        Ok(())
    }

    fn rle_header(&mut self, number: usize, line: &str) -> Result<()> {
        let line: String = line.split_whitespace().collect();
        // The comma in a rule's suffix is followed by a digit.
        let mut fields: Vec<String> = Vec::new();
        for piece in line.split(',').filter(|piece| !piece.is_empty()) {
            match fields.last_mut().filter(|field| field.contains(':') && !piece.contains('=')) {
                Some(field) => *field += &format!(",{piece}"),
                None => fields.push(piece.to_owned()),
            }
        }
        for field in &fields {
            let refusal = || {
                let fix = "write it as x = 3, y = 3, rule = B3/S23";
                self.fault(number, None, "this is not an RLE header".to_owned(), fix)
            };
            let (key, value) = field.split_once('=').ok_or_else(refusal)?;
            let side = || whole_number(value).filter(|&side| side >= 0).ok_or_else(refusal);
            match key.to_lowercase().as_str() {
                "x" => self.pattern.area.size[0] = side()?,
                "y" => self.pattern.area.size[1] = side()?,
                "rule" | "rules" => self.rule(number, value)?,
                _ => self.note(number, &format!("`{key}` is not used")),
            }
        }
        self.pattern.has_size = !self.pattern.area.size.contains(&0);
        Ok(())
    }

    fn rle_body(&mut self, lines: &[Line<'_>]) -> Result<()> {
        let mut letters = lines.iter().flat_map(|&(number, line)| {
            let letters = line.chars().enumerate().filter(|letter| !letter.1.is_whitespace());
            letters.map(move |(column, letter)| (number, column, letter))
        });
        let [mut x, mut y] = [0, 0];
        let mut count: i64 = 0;
        for (number, column, letter) in letters.by_ref() {
            let run = count.max(1);
            match letter {
                '0'..='9' => count = count.saturating_mul(10).saturating_add(letter as i64 - 48),
                'b' | '.' => x += run,
                // Some collections mark cells of interest with other letters.
                'o' | 'A' | 'x' | 'y' => {
                    self.add_run([x, y], run)?;
                    x += run;
                }
                '$' => [x, y] = [0, y + run],
                '!' => {
                    if let Some((number, ..)) = letters.next() {
                        self.note(number, "what follows the pattern's `!` is not read");
                    }
                    return Ok(());
                }
                _ => {
                    let cause = format!("`{letter}` has no meaning in RLE");
                    let fix = "use b for dead, o for alive and $ for a new row";
                    return Err(self.fault(number, Some(column), cause, fix));
                }
            }
            if !letter.is_ascii_digit() {
                count = 0;
            }
            if count.max(x).max(y) > MAX_COORDINATE / 2 {
                return Err(too_large("is too wide").at(self.text.place(number, Some(column))));
            }
        }
        if count > 0 || y + 1 < self.pattern.area.size[1] {
            let last = self.text.content.trim_end().lines().count() - 1;
            self.note(last, "the pattern stops early and has no `!`: the file may be cut short");
        }
        Ok(())
    }
}
