//! The lab's errors as Python's own exceptions.

use icelab::{Error, ErrorKind};
use pyo3::PyErr;
use pyo3::exceptions::{
    PyKeyboardInterrupt, PyMemoryError, PyOSError, PyRuntimeError, PyValueError,
};

/// What a fix may say to users of the command line, and what that is in Python.
const ARGUMENTS: [(&str, &str); 7] = [
    (
        "play it from the program that trained it",
        "give its class again: icelab.load(run, learner=TheClass). Even then it cannot be an \
         environment's `opponent`, or a search's `value`",
    ),
    (
        "train or resume it from the program that has that learner",
        "give its class again, as learner=TheClass",
    ),
    ("--env", "env="),
    ("--out", "out="),
    ("--resume", "icelab.resume"),
    ("--label", "label"),
    ("--set ", ""),
];

pub fn raise(error: Error) -> PyErr {
    let message =
        ARGUMENTS.iter().fold(error.to_string(), |text, (flag, name)| text.replace(flag, name));
    match error.kind() {
        ErrorKind::Input | ErrorKind::TooLarge => PyValueError::new_err(message),
        ErrorKind::System => PyOSError::new_err(message),
        ErrorKind::MemoryLimit => PyMemoryError::new_err(message),
        ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}
