//! At which counts of neighbours a cell is born, and at which it survives.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result};

/// A bit for each count of neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rule {
    pub(super) birth: u16,
    pub(super) survival: u16,
}

impl Rule {
    /// Whether cells are born with no neighbour at all (B0).
    pub(super) fn fills_empty_space(self) -> bool {
        self.birth & 1 == 1
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self { birth: 1 << 3, survival: 1 << 2 | 1 << 3 }
    }
}

/// `B3/S23`, `B3S23`, the older `23/3`, or `Life`.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let upper = text.trim().to_uppercase();
        if upper == "LIFE" {
            return Ok(Self::default());
        }
        let refusal = || {
            Error::input(format!("`{text}` is not a rule"))
                .fix("write it as B3/S23, with counts from 0 to 8")
        };
        let (birth, survival) = match upper.strip_prefix('B') {
            Some(rest) => {
                rest.split_once("/S").or(rest.split_once(['/', 'S'])).unwrap_or((rest, ""))
            }
            None => {
                let (survival, birth) = upper.split_once('/').ok_or_else(refusal)?;
                (birth.trim_start_matches('B'), survival.trim_start_matches('S'))
            }
        };
        let counts = |digits: &str| {
            let set = digits.chars().try_fold(0, |set, digit| Some(set | 1 << digit.to_digit(9)?));
            set.ok_or_else(refusal)
        };
        Ok(Self { birth: counts(birth)?, survival: counts(survival)? })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |set: u16| -> String {
            (0..=8).filter(|count| set >> count & 1 == 1).map(|count| count.to_string()).collect()
        };
        write!(f, "B{}/S{}", digits(self.birth), digits(self.survival))
    }
}
