//! The lab's errors as Python's own exceptions.

use icelab::{Error, ErrorKind};
use pyo3::PyErr;
use pyo3::exceptions::{
    PyKeyboardInterrupt, PyMemoryError, PyOSError, PyRuntimeError, PyValueError,
};

/// The command line's flags, which a fix may name, and what they are in Python.
const ARGUMENTS: [(&str, &str); 5] = [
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
