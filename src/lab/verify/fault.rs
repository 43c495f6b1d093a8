//! How a check ends early.

use crate::base::error::Error;

pub(super) type Checked<T = ()> = Result<T, Fault>;

pub(super) enum Fault {
    /// A file is not what it should be, for this reason.
    Different(String),
    /// A file cannot be read, or the work was stopped.
    Error(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// Ends a check as `different`, for the reason that follows, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($reason:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::lab::verify::fault::Fault::Different(format!($($reason)+)));
        }
    };
}

pub(super) use ensure;
