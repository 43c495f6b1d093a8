//! What tables say of the runs that were handed in.

use std::fmt::Display;

use crate::base::text::printable;
use crate::eval::hand_in::HandIn;

/// The headings of [`cells`].
pub(super) const COLUMNS: [&str; 6] =
    ["learner", "trained_episodes", "trained_steps", "seed", "exact_value", "marks"];

/// Its marks in words; empty if it has none.
fn marks(run: &HandIn) -> String {
    let mut marks = Vec::new();
    if let Some(other) = &run.copy_of {
        marks.push(format!("copy of {}, or its original", other.display()));
    }
    if let Some(other) = &run.same_result_as {
        let cause = if run.trained_episodes.is_some() { "seed" } else { "import" };
        marks.push(format!("same result as {}, as the same {cause} gives", other.display()));
    }
    if let Some(other) = &run.started_from {
        marks.push(format!("warm start from the policy of {}", other.display()));
    }
    if let Some(setting) = &run.other_setting {
        marks.push(format!("other setting: {setting}"));
    }
    marks.join("; ")
}

/// Its part of a table's row, under [`COLUMNS`].
pub(super) fn cells(run: &HandIn) -> [String; 6] {
    fn cell(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    [
        cell(run.learner.as_ref()),
        cell(run.trained_episodes),
        cell(run.trained_steps),
        cell(run.seed),
        cell(run.exact_value),
        marks(run),
    ]
}

/// A list of the runs that have marks, to follow a table that people read.
pub(super) fn list_marks<'a>(runs: impl Iterator<Item = (impl Display, &'a HandIn)>) -> String {
    let mut list = String::new();
    for (name, hand_in) in runs {
        let marks = marks(hand_in);
        if !marks.is_empty() {
            list += &format!("- {}\n", printable(&format!("{name}: {marks}")));
        }
    }
    if list.is_empty() { list } else { format!("\nMarks:\n{list}") }
}
