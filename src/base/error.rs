//! The one error type: what kind of failure, where, why, and what to do about it.

use std::fmt;
use std::io;
use std::path::Path;

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A config, map, spec, file or argument is wrong.
    Input,
    /// The problem has too many states for the exact solver.
    TooLarge,
    /// The work would not end before its deadline.
    OutOfTime,
    /// A table reached `learner.max_memory_mb`.
    MemoryLimit,
    /// A learned value became infinite or NaN.
    Diverged,
    /// An environment broke the contract of [`Rules`](crate::Rules).
    Rules,
    /// An outside program hung, crashed, flooded or kept playing illegal moves.
    Forfeit,
    /// The lab was [asked to stop](crate::Lab::stopped_by).
    Interrupted,
    /// The operating system refused something, such as a write.
    System,
}

/// A position in something the user wrote: a file, a preset or an argument.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    pub source: String,
    pub line: Option<usize>,
    pub column: Option<usize>,
}

impl Place {
    pub fn whole(source: impl fmt::Display) -> Self {
        Self { source: source.to_string(), line: None, column: None }
    }

    pub fn line(source: impl fmt::Display, line: usize) -> Self {
        Self { line: Some(line), ..Self::whole(source) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)?;
        for number in [self.line, self.column].into_iter().flatten() {
            write!(f, ":{number}")?;
        }
        Ok(())
    }
}

/// A failure. It prints as `file:line: cause`, with the fix on a second line.
// Boxed, so that a `Result` in a hot loop stays one word wide.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    place: Option<Place>,
    cause: String,
    fix: Option<String>,
    wants_memory: bool,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        let wants_memory = kind == ErrorKind::MemoryLimit;
        Self(Box::new(Details { kind, place: None, cause: cause.into(), fix: None, wants_memory }))
    }

    /// An error in what the user gave.
    pub fn input(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, cause)
    }

    /// A file that the user named cannot be read, which makes it bad input.
    pub(crate) fn reading(path: &Path, error: &io::Error) -> Self {
        Self::input(format!("cannot read {}: {error}", path.display()))
    }

    pub(crate) fn writing(path: &Path, error: impl fmt::Display) -> Self {
        Self::new(ErrorKind::System, format!("cannot write {}: {error}", path.display()))
            .fix("check that the folder exists, is writable and has room")
    }

    /// Adds what the user can do about the error.
    #[must_use]
    pub fn fix(mut self, fix: impl Into<String>) -> Self {
        self.0.fix = Some(fix.into());
        self
    }

    /// Says that a machine with more memory would not have it.
    #[must_use]
    pub(crate) fn for_want_of_memory(mut self) -> Self {
        self.0.wants_memory = true;
        self
    }

    #[cfg(feature = "browser")]
    pub(crate) fn wants_memory(&self) -> bool {
        self.0.wants_memory
    }

    /// Adds a clause to the cause.
    #[must_use]
    pub(crate) fn and(mut self, clause: impl fmt::Display) -> Self {
        self.0.cause = format!("{}; {clause}", self.0.cause);
        self
    }

    /// Sets the place, unless a more exact one is known already.
    #[must_use]
    pub(crate) fn at(mut self, place: Place) -> Self {
        if !place.source.is_empty() {
            self.0.place.get_or_insert(place);
        }
        self
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the work is fine, but too large or too slow.
    pub(crate) fn is_out_of_reach(&self) -> bool {
        matches!(self.kind(), ErrorKind::OutOfTime | ErrorKind::TooLarge)
    }

    /// The place and the cause, as they print.
    pub(crate) fn message(&self) -> String {
        match &self.0.place {
            Some(place) => printable(&format!("{place}: {}", self.0.cause)),
            None => printable(&self.0.cause),
        }
    }

    /// The fix, as it prints.
    pub(crate) fn help(&self) -> Option<String> {
        self.0.fix.as_deref().map(printable)
    }

    /// As it prints, for a cell of a table.
    pub(crate) fn in_one_line(&self) -> String {
        self.help().map_or_else(|| self.message(), |help| format!("{}; {help}", self.message()))
    }

    pub(crate) fn cause(&self) -> &str {
        &self.0.cause
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message())?;
        if let Some(help) = self.help() {
            write!(f, "\n  help: {help}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// Spells out control characters, so that a name cannot send escapes to a terminal.
pub(crate) fn printable(text: &str) -> String {
    let spell = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}
