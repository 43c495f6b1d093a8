//! The terminal, taken over for as long as a [`Screen`] lives, and given back however that ends.

use std::io::{self, IsTerminal, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use crossterm::{cursor, event, execute, terminal};

use super::buffer::{Buffer, Look};
use super::input::Input;
use super::rect::Rect;
use super::theme::Theme;
use crate::base::canvas::Canvas;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::{printable, wrapped};

const LEAST_SIZE: (u16, u16) = (30, 10);
/// How long to wait for a key before looking whether the terminal is still there.
pub(super) const IDLE: Duration = Duration::from_secs(1);
/// With no time at all, crossterm does not look for a key.
const SHORTEST_WAIT: Duration = Duration::from_micros(200);

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub(crate) fn is_available() -> bool {
    io::stdin().is_terminal()
        && io::stdout().is_terminal()
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Does nothing unless a screen has the terminal.
pub(crate) fn restore() {
    if IS_TAKEN.swap(false, SeqCst) {
        // There is nobody to tell if the terminal has gone.
        let _ = execute!(
            io::stdout(),
            event::DisableMouseCapture,
            terminal::EnableLineWrap,
            terminal::LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}

fn broken(error: io::Error) -> Error {
    Error::new(ErrorKind::System, format!("the terminal failed: {error}"))
}

pub(crate) struct Screen {
    /// What the terminal shows.
    shown: Buffer,
    pub(super) theme: Theme,
    /// What was drawn last, for a dialog to lie on.
    pub(super) backdrop: Buffer,
}

impl Screen {
    pub fn take() -> Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let usual = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                restore();
                usual(panic);
            }));
        });
        let screen = Self {
            shown: Buffer::new(0, 0),
            theme: super::play::store::preferences().theme,
            backdrop: Buffer::new(0, 0),
        };
        IS_TAKEN.store(true, SeqCst);
        terminal::enable_raw_mode().map_err(broken)?;
        execute!(
            io::stdout(),
            terminal::EnterAlternateScreen,
            // A character may be wider than we think, or the window narrower by now.
            terminal::DisableLineWrap,
            cursor::Hide,
            event::EnableMouseCapture
        )
        .map_err(broken)?;
        Ok(screen)
    }

    pub(super) fn draw(&mut self, draw: impl FnOnce(&mut Page)) -> Result<()> {
        let theme = if console::colors_enabled() { self.theme } else { Theme::Plain };
        let (width, height) = terminal::size().map_err(broken)?;
        let area = Rect::new(0, 0, width, height);
        let mut page = Page { area, buffer: Buffer::new(width, height), theme };
        if width < LEAST_SIZE.0 || height < LEAST_SIZE.1 {
            page.ask_for_room();
        } else {
            draw(&mut page);
        }
        let changes = page.buffer.changes_from(&self.shown).map_err(broken)?;
        (self.backdrop, self.shown) = (page.buffer.clone(), page.buffer);
        // Another thread may have given the terminal back, and its panic must stay legible.
        let mut out = io::stdout().lock();
        if IS_TAKEN.load(SeqCst) {
            out.write_all(&changes).and_then(|()| out.flush()).map_err(broken)?;
        }
        Ok(())
    }

    /// Waits at most `time`. A change of the window's size gives `None`, and Ctrl-C an error.
    pub(super) fn input(&self, time: Duration) -> Result<Option<Input>> {
        // Not every closing window gets a signal through, and crossterm would wait on for ever.
        if !io::stdin().is_terminal() {
            return Err(broken(io::Error::other("it was closed")));
        }
        if !event::poll(time.max(SHORTEST_WAIT)).map_err(broken)? {
            return Ok(None);
        }
        match Input::of(event::read().map_err(broken)?) {
            Some(Input::Interrupt) => Err(Error::new(ErrorKind::Interrupted, "stopped by Ctrl-C")),
            input => Ok(input),
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// One drawing of the screen: a title, a body, a line of status, and the keys.
pub(super) struct Page {
    pub area: Rect,
    pub buffer: Buffer,
    pub theme: Theme,
}

impl Page {
    /// Gives the body. Keys that do not fit are dropped from before the last.
    pub fn frame(&mut self, title: &str, status: &str, keys: &[(&str, &str)]) -> Rect {
        let Rect { width, height, .. } = self.area;
        self.line(0, 0, &printable(title), self.theme.accent());
        self.line(0, height - 2, &printable(status), Look::BOLD);
        let mut keys = keys.to_vec();
        let length = |keys: &[(&str, &str)]| {
            keys.iter().map(|(key, what)| key.chars().count() + what.len() + 3).sum::<usize>()
        };
        while keys.len() > 1 && length(&keys) > usize::from(width) + 2 {
            keys.remove(keys.len() - 2);
        }
        let mut x = 0;
        for (key, what) in keys {
            x = self.line(x, height - 1, key, self.theme.accent());
            x = self.line(x, height - 1, &format!(" {what}  "), Look::PLAIN);
        }
        Rect::new(0, 1, width, height - 3)
    }

    /// Gives the column after the text.
    pub fn line(&mut self, x: u16, y: u16, text: &str, look: Look) -> u16 {
        self.buffer.write(x, y, self.area.width, text, look)
    }

    pub fn paint(&mut self, canvas: &Canvas, area: Rect) {
        self.theme.paint(canvas, area, &mut self.buffer);
    }

    fn ask_for_room(&mut self) {
        let notice = format!("Make the window at least {}x{}", LEAST_SIZE.0, LEAST_SIZE.1);
        let width = usize::from(self.area.width.max(1));
        let lines = wrapped(&notice, width);
        // The window may be narrower than a word.
        let pieces = lines.iter().flat_map(|line| line.trim_end().as_bytes().chunks(width));
        for (y, piece) in (0..).zip(pieces) {
            self.line(0, y, &String::from_utf8_lossy(piece), Look::PLAIN);
        }
    }
}
