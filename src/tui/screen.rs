//! The terminal, taken over for as long as a [`Screen`] lives, and given back however that ends.

use std::io::{self, IsTerminal, Stdout, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::{cursor, event, execute, terminal};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget, Wrap};

use super::input::Input;
use super::theme::Theme;
use crate::base::canvas::Canvas;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::printable;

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
            terminal::LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}

fn broken(error: io::Error) -> Error {
    Error::new(ErrorKind::System, format!("the terminal failed: {error}"))
}

/// Standard output, but silent once the terminal is given back: a panic's message must stay
/// legible, and ratatui panics if it cannot show the cursor on a terminal that has closed.
struct WhileTaken(Stdout);

impl Write for WhileTaken {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if IS_TAKEN.load(SeqCst) { self.0.write(bytes) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        if IS_TAKEN.load(SeqCst) { self.0.flush() } else { Ok(()) }
    }
}

pub(crate) struct Screen {
    terminal: Terminal<CrosstermBackend<WhileTaken>>,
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
        let terminal =
            Terminal::new(CrosstermBackend::new(WhileTaken(io::stdout()))).map_err(broken)?;
        let screen = Self {
            terminal,
            theme: super::play::store::preferences().theme,
            backdrop: Buffer::default(),
        };
        IS_TAKEN.store(true, SeqCst);
        terminal::enable_raw_mode().map_err(broken)?;
        execute!(
            io::stdout(),
            terminal::EnterAlternateScreen,
            terminal::Clear(terminal::ClearType::All),
            event::EnableMouseCapture
        )
        .map_err(broken)?;
        Ok(screen)
    }

    pub(super) fn draw(&mut self, draw: impl FnOnce(&mut Page<'_>)) -> Result<()> {
        let theme = if console::colors_enabled() { self.theme } else { Theme::Plain };
        let drawn = self.terminal.draw(|frame| {
            let area = frame.area();
            if area.width < LEAST_SIZE.0 || area.height < LEAST_SIZE.1 {
                let notice = format!("Make the window at least {}x{}", LEAST_SIZE.0, LEAST_SIZE.1);
                return frame.render_widget(Paragraph::new(notice).wrap(Wrap { trim: true }), area);
            }
            draw(&mut Page { area, buffer: frame.buffer_mut(), theme });
        });
        self.backdrop = drawn.map_err(broken)?.buffer.clone();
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
pub(super) struct Page<'a> {
    pub area: Rect,
    pub buffer: &'a mut Buffer,
    pub theme: Theme,
}

impl Page<'_> {
    /// Gives the body. Keys that do not fit are dropped from before the last.
    pub fn frame(&mut self, title: &str, status: &str, keys: &[(&str, &str)]) -> Rect {
        let Rect { width, height, .. } = self.area;
        self.line(0, 0, Line::styled(printable(title), self.theme.accent()));
        self.line(0, height - 2, Line::from(printable(status)).bold());
        let mut keys = keys.to_vec();
        let length = |keys: &[(&str, &str)]| {
            keys.iter().map(|(key, what)| key.chars().count() + what.len() + 3).sum::<usize>()
        };
        while keys.len() > 1 && length(&keys) > usize::from(width) + 2 {
            keys.remove(keys.len() - 2);
        }
        let spans = keys.iter().flat_map(|&(key, what)| {
            [Span::styled(key, self.theme.accent()), Span::raw(format!(" {what}  "))]
        });
        let line: Line<'_> = spans.collect();
        self.line(0, height - 1, line);
        Rect::new(0, 1, width, height - 3)
    }

    pub fn line<'t>(&mut self, x: u16, y: u16, line: impl Into<Line<'t>>) {
        line.into().render(
            Rect::new(x, y, self.area.width.saturating_sub(x), 1).intersection(self.area),
            self.buffer,
        );
    }

    pub fn paint(&mut self, canvas: &Canvas, area: Rect) {
        self.theme.paint(canvas, area, self.buffer);
    }
}
