//! What makes one agent better than another.

use std::cmp::Ordering;

/// The order in which an environment ranks its agents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Objective {
    Return,
    /// Every success returns the same, so success comes first and then the fewest steps.
    FewestSteps,
}

impl Objective {
    /// Orders two scores, each a mean return and mean steps, with the better as the greater.
    pub fn order(self, a: [f64; 2], b: [f64; 2]) -> Ordering {
        let by_steps =
            if self == Self::FewestSteps { b[1].total_cmp(&a[1]) } else { Ordering::Equal };
        a[0].total_cmp(&b[0]).then(by_steps)
    }
}
