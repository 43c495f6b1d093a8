//! Small boxes over the screen: a question, a list to choose from, or some text.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Padding, Paragraph, Widget};

use super::input::Input;
use super::screen::{IDLE, Screen};
use crate::base::canvas::window;
use crate::base::error::Result;
use crate::base::text::{printable, wrapped};
use crate::env::grid::{DOWN, UP};

const WIDTH: u16 = 66;
const MAX_ANSWER: usize = 500;

impl Screen {
    /// Draws lines, given their width, around the one at `focus`, and waits for input. A click on a
    /// line comes with that line's number.
    fn dialog(
        &mut self,
        title: &str,
        keys: &str,
        focus: usize,
        lines: impl Fn(usize) -> Vec<Line<'static>>,
    ) -> Result<(Option<Input>, Option<usize>)> {
        let backdrop = self.backdrop.clone();
        let mut inside = Rect::ZERO;
        let mut first = 0;
        self.draw(|page| {
            // Without its last line, whose keys do nothing now.
            let kept = Rect { height: page.area.height - 1, ..page.area };
            for at in kept.intersection(backdrop.area).positions() {
                page.buffer[at] = backdrop[at].clone();
            }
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
            let border =
                Block::bordered().border_style(page.theme.accent()).padding(Padding::horizontal(1));
            (inside, first) = (area.inner(Margin::new(1, 1)), shown.start);
            Clear.render(area, page.buffer);
            let border =
                border.title(format!(" {} ", printable(title))).title_bottom(format!(" {keys} "));
            Paragraph::new(lines[shown].to_vec()).block(border).render(area, page.buffer);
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
                vec![Line::from(vec![
                    end.into(),
                    "_".into(),
                    if answer.is_empty() { printable(usual).dim() } else { "".into() },
                ])]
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
                    Line::from(format!("> {}", printable(item))).bold()
                } else {
                    Line::from(format!("  {}", printable(item)))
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
                    .map(Line::from)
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
