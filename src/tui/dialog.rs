//! Small boxes over the screen: a question, a list to choose from, or some text.

use super::buffer::Look;
use super::input::Input;
use super::rect::Rect;
use super::screen::{IDLE, Page, Screen};
use crate::base::canvas::window;
use crate::base::error::Result;
use crate::base::text::{printable, wrapped};
use crate::env::grid::{DOWN, UP};

const WIDTH: u16 = 66;
const MAX_ANSWER: usize = 500;

type Line = Vec<(String, Look)>;

/// Blanks `area`, and draws a border around its edge.
fn draw_box(page: &mut Page, area: Rect, title: &str, keys: &str) {
    let accent = page.theme.accent();
    let [rule, gap] = ["─", " "].map(|glyph| glyph.repeat(usize::from(area.width - 2)));
    for y in area.y + 1..area.bottom() - 1 {
        page.line(area.x, y, &format!("│{gap}│"), accent);
    }
    for (y, left, label, right) in [(area.y, '┌', title, '┐'), (area.bottom() - 1, '└', keys, '┘')]
    {
        page.line(area.x, y, &format!("{left}{rule}{right}"), accent);
        page.buffer.write(area.x + 1, y, area.right() - 1, &format!(" {label} "), accent);
    }
}

impl Screen {
    /// Draws lines, given their width, around the one at `focus`, and waits for input. A click on a
    /// line comes with that line's number.
    fn dialog(
        &mut self,
        title: &str,
        keys: &str,
        focus: usize,
        lines: impl Fn(usize) -> Vec<Line>,
    ) -> Result<(Option<Input>, Option<usize>)> {
        let backdrop = self.backdrop.clone();
        let mut inside = Rect::default();
        let mut first = 0;
        self.draw(|page| {
            // Without its last line, whose keys do nothing now.
            page.buffer.paste(&backdrop, page.area.height - 1);
            let width = WIDTH.min(page.area.width);
            let lines = lines(usize::from(width - 4));
            let shown =
                window(focus.min(lines.len()), usize::from(page.area.height - 2), lines.len());
            let height = shown.len() as u16 + 2;
            let area = Rect::new(
                (page.area.width - width) / 2,
                (page.area.height - height) / 2,
                width,
                height,
            );
            draw_box(page, area, &printable(title), keys);
            (inside, first) =
                (Rect::new(area.x + 1, area.y + 1, width - 2, height - 2), shown.start);
            for (y, line) in (inside.y..).zip(&lines[shown]) {
                let mut x = inside.x + 1;
                for (text, look) in line {
                    x = page.buffer.write(x, y, inside.right() - 1, text, *look);
                }
            }
        })?;
        self.backdrop = backdrop;
        let input = self.input(IDLE)?;
        let line = if let Some(Input::Click(at)) = input {
            inside.contains(at).then(|| first + usize::from(at.y - inside.y))
        } else {
            None
        };
        Ok((input, line))
    }

    /// An empty answer stands for `usual`. `None` if the question is waved away.
    pub(super) fn ask(&mut self, question: &str, usual: &str) -> Result<Option<String>> {
        let mut answer = String::new();
        loop {
            let line = |width: usize| {
                let end: String = answer
                    .chars()
                    .skip((answer.chars().count() + 1).saturating_sub(width))
                    .collect();
                let hint = if answer.is_empty() { printable(usual) } else { String::new() };
                vec![vec![(end + "_", Look::PLAIN), (hint, Look::DIM)]]
            };
            match self.dialog(question, "Enter accept  Esc cancel", 0, line)?.0 {
                Some(Input::Letter(letter)) if answer.len() < MAX_ANSWER => answer.push(letter),
                Some(Input::Erase) => drop(answer.pop()),
                Some(Input::Enter) => {
                    return Ok(Some(
                        if answer.trim().is_empty() { usual } else { answer.trim() }.to_owned(),
                    ));
                }
                Some(Input::Escape) => return Ok(None),
                _ => {}
            }
        }
    }

    /// There must be an item.
    pub(super) fn choose(
        &mut self,
        title: &str,
        items: &[impl AsRef<str>],
    ) -> Result<Option<usize>> {
        let mut chosen = 0;
        loop {
            let line = |(index, item): (usize, &str)| {
                if index == chosen {
                    vec![(format!("> {}", printable(item)), Look::BOLD)]
                } else {
                    vec![(format!("  {}", printable(item)), Look::PLAIN)]
                }
            };
            let lines = |_| items.iter().map(AsRef::as_ref).enumerate().map(line).collect();
            let (input, clicked) = self.dialog(title, "Enter choose  Esc cancel", chosen, lines)?;
            match input.map(Input::steering) {
                _ if clicked.is_some() => return Ok(clicked),
                Some(Input::Arrow(UP)) => chosen = (chosen + items.len() - 1) % items.len(),
                Some(Input::Arrow(DOWN) | Input::Tab) => chosen = (chosen + 1) % items.len(),
                Some(Input::Enter) => return Ok(Some(chosen)),
                Some(Input::Escape) => return Ok(None),
                _ => {}
            }
        }
    }

    /// The arrows scroll a text that does not fit.
    pub(super) fn tell(&mut self, title: &str, text: &str) -> Result<()> {
        let mut focus = 0usize;
        loop {
            let lines = |width| {
                text.lines()
                    .flat_map(|line| wrapped(&printable(line), width))
                    .map(|line| vec![(line, Look::PLAIN)])
                    .collect()
            };
            match self.dialog(title, "Enter close", focus, lines)?.0 {
                Some(Input::Arrow(UP)) => focus = focus.saturating_sub(4),
                Some(Input::Arrow(DOWN)) => focus += 4,
                Some(_) => return Ok(()),
                None => {}
            }
        }
    }

    /// Shows a failure that need not end the program.
    pub(super) fn or_tell<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        result
            .map(Some)
            .or_else(|error| self.tell("That did not work", &error.to_string()).map(|()| None))
    }
}
