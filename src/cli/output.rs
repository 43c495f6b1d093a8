//! Results to stdout, everything else to stderr, and the exit code.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::ErrorKind;
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

/// The exit code after Ctrl-C.
pub const INTERRUPTED: u8 = 130;
/// And after the terminal has closed.
pub const HUNG_UP: u8 = 129;

pub type Done = Result<(), Failure>;

pub enum Failure {
    Lab(crate::Error),
    Stdout(io::Error),
    /// The work is saved and reported; only the exit code is left to give.
    Reported(u8),
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        Self::Lab(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Stdout(error)
    }
}

impl Failure {
    pub fn report(self) -> u8 {
        let (code, message) = match self {
            Self::Reported(code) => return code,
            // A reader such as `head` has seen enough.
            Self::Stdout(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return 0;
            }
            Self::Lab(error) if error.kind() == ErrorKind::Interrupted => return INTERRUPTED,
            Self::Stdout(error) => (1, format!("cannot write the result: {error}")),
            Self::Lab(error) if matches!(error.kind(), ErrorKind::Input | ErrorKind::TooLarge) => {
                (2, error.to_string())
            }
            Self::Lab(error) => (1, error.to_string()),
        };
        tell(console::style("error:").red().bold(), &message);
        code
    }
}

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn result(self, result: &(impl Serialize + Display)) -> Done {
        self.either(result, result)
    }

    pub fn either(self, json: &impl Serialize, text: &impl Display) -> Done {
        let text = if self.json {
            serde_json::to_string(json).map_err(io::Error::from)? + "\n"
        } else {
            text.to_string()
        };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }
}

/// `NO_COLOR` wins over all else, but only if it is not empty, which `console` overlooks.
pub fn choose_colours() {
    let Some(no_color) = std::env::var_os("NO_COLOR") else { return };
    let is_wanted =
        no_color.is_empty() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    console::set_colors_enabled(is_wanted && io::stdout().is_terminal());
    console::set_colors_enabled_stderr(is_wanted && io::stderr().is_terminal());
}

pub fn notes(notes: &[String]) {
    for note in notes {
        tell(console::style("note:").yellow().bold(), &note.replace(char::is_control, "?"));
    }
}

fn tell(heading: console::StyledObject<&str>, message: &str) {
    let heading = heading.for_stderr();
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{heading} {message}");
}

/// A bar on stderr that clears itself when dropped. It is hidden without a terminal.
pub fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template)
        .expect("the template is valid")
        .progress_chars("=> ");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// The spinner that is showing, if any, which a long solve turns into a bar.
static WAITING: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Shows a spinner during work that gives no progress.
pub fn waiting<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    let spinner = progress_bar(0, "{spinner} {msg} {elapsed}").with_message(doing);
    spinner.enable_steady_tick(Duration::from_millis(120));
    *WAITING.lock().unwrap_or_else(PoisonError::into_inner) = Some(spinner);
    let result = work();
    WAITING
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take()
        .inspect(|bar| bar.finish_and_clear());
    result
}

pub fn show_solving(share_done: f64, left: Duration) {
    const LENGTH: u64 = 1000;
    let mut waiting = WAITING.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(bar) = waiting.take_if(|bar| bar.length() != Some(LENGTH) || share_done >= 1.0) {
        bar.finish_and_clear();
    }
    if share_done >= 1.0 {
        return;
    }
    let is_first = waiting.is_none();
    let bar =
        waiting.get_or_insert_with(|| progress_bar(LENGTH, "[{wide_bar}] {percent:>2}%  {msg}"));
    let left = format!("up to {} left", HumanDuration(left));
    // A log gets a line at first, and then one a minute.
    if bar.is_hidden() && (is_first || bar.elapsed().as_secs() >= 60) {
        bar.reset_elapsed();
        notes(&[format!("{:.0}% done, {left}", 100.0 * share_done)]);
    }
    bar.set_message(left);
    bar.set_position((share_done * LENGTH as f64) as u64);
}

/// A path as it can be pasted into a command.
pub fn quoted(path: &Path) -> String {
    let text = path.display().to_string().replace(char::is_control, "?");
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "-_./\\:".contains(c));
    // A bare name could be taken for a built-in one.
    let is_bare = !text.contains(['/', '\\', '.']);
    let text = if is_bare { format!("./{text}") } else { text };
    if is_plain { text } else { format!("\"{text}\"") }
}
