//! How a check ends early.

use crate::base::error::Error;

pub(crate) type Checked<T = ()> = Result<T, Fault>;

pub(crate) enum Fault {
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
            return Err($crate::store::hand_in::fault::Fault::Different(format!($($reason)+)));
        }
    };
}

pub(crate) use ensure;
