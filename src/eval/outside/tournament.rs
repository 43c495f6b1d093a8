//! The 2048 tournament protocol, from both ends.

use crate::base::error::{Error, Result};
use crate::env::grid::DIRECTION_NAMES;

/// Haut, droite, bas, gauche: in the order of the actions.
pub(crate) const LETTERS: [&str; 4] = ["H", "D", "B", "G"];

/// In the file form, what the referee writes, and what the player does.
pub(crate) const QUESTION_FILE: &str = "configuration.txt";
pub(crate) const ANSWER_FILE: &str = "mouvements.txt";

/// `position` is rows of tiles with semicolons between them.
pub(super) fn question(number: u64, score: f64, position: &str) -> String {
    format!("{number} {score}\n{};\n", position.replace(';', ";\n"))
}

/// The move's number, and the position.
pub(crate) fn read_question(text: &str) -> Result<(u64, String)> {
    let (heading, rows) = text.trim().split_once('\n').unwrap_or((text, ""));
    let numbers: Option<Vec<u64>> =
        heading.split_whitespace().map(|number| number.parse().ok()).collect();
    let Some([number, _score]) = numbers.as_deref() else {
        return Err(Error::input("the first line is not a move number and a score")
            .fix("give a line such as `6 20`, and then rows such as `0,2,0,0;`"));
    };
    let rows = rows
        .split([';', '\n'])
        .map(|row| row.split_whitespace().collect::<String>())
        .filter(|row| !row.is_empty());
    Ok((*number, rows.collect::<Vec<_>>().join(";")))
}

/// The name of the action in a line such as `BOB D` or `6 D`. `first` says what it begins with.
pub(super) fn read_answer(line: &str, first: &str) -> Result<&'static str> {
    let action = match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, letter] => LETTERS.iter().position(|&known| known == letter),
        _ => None,
    };
    let refusal = || {
        Error::input(format!(
            "`{}` is not {first} and one of H, B, G and D",
            super::process::brief(line)
        ))
    };
    action.map(|action| DIRECTION_NAMES[action]).ok_or_else(refusal)
}
