//! The columns of a log that only some runs have, or that follow from others.

use crate::base::error::Error;
use crate::base::names;

/// Those of `train.exact_curves`.
pub(crate) const RMS_ERROR: &str = "rms_error";
pub(crate) const START_SQUARED_ERROR: &str = "start_squared_error";
pub(crate) const OPTIMAL_ACTIONS: &str = "optimal_actions";
pub(crate) const REGRET: &str = "regret";
pub(crate) const EXACT_COLUMNS: [&str; 4] =
    [RMS_ERROR, START_SQUARED_ERROR, OPTIMAL_ACTIONS, REGRET];

/// The ends of the 95% confidence interval of an evaluation's mean return. The first release's runs
/// lack them.
pub(crate) const INTERVAL: [&str; 2] = ["ci95_low", "ci95_high"];

/// All reward so far. No file holds it, since it follows from `mean_return`.
pub(crate) const TOTAL_RETURN: &str = "total_return";

/// Whether a column is a running total.
pub(crate) fn is_running(column: &str) -> bool {
    ["episodes", "steps", TOTAL_RETURN, REGRET].contains(&column)
}

pub(crate) fn is_better_low(column: &str) -> bool {
    ["mean_steps", "truncated", REGRET, RMS_ERROR, START_SQUARED_ERROR].contains(&column)
        || column.ends_with("loss")
}

/// A column's name, however it was typed.
pub(crate) fn named(given: &str) -> String {
    given.trim().to_lowercase().replace(['-', ' '], "_")
}

/// The error for a column that has nothing but gaps in `runs`.
pub(crate) fn empty(name: &str, runs: &str) -> Error {
    Error::input(format!("`{name}` is empty in every row of {runs}"))
        .fix("a learner logs it only when it makes such an update: choose another column, or train for longer")
}

pub(crate) fn unknown(name: &str, known: &[&str]) -> Error {
    let error = names::unknown("column", name, known);
    if EXACT_COLUMNS.contains(&name) {
        return error.fix(format!(
            "a run logs it under `train.exact_curves`, where it applies. These are logged: {}",
            known.join(", ")
        ));
    }
    error
}
