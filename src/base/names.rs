//! Matching the names that people type against the names that exist.

use super::error::Error;

/// Whether two names are the same but for letter case and `_` against `-`.
pub(crate) fn same(a: &str, b: &str) -> bool {
    folded(a) == folded(b)
}

fn folded(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', ' '], "-")
}

/// The known name that `name` is most likely a slip for.
pub(crate) fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name = folded(name);
    let likeness = |known: &str| strsim::jaro_winkler(&name, &folded(known));
    let best = known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (likeness(best) > 0.72).then_some(best)
}

/// Says which names exist, the nearest first.
pub(crate) fn suggestion(name: &str, known: &[&str]) -> String {
    let all = known.join(", ");
    match nearest(name, known) {
        Some(best) => format!("did you mean `{best}`? Valid names: {all}"),
        None => format!("valid names: {all}"),
    }
}

/// The error for a `what` called `name` that is not among `known`.
pub(crate) fn unknown(what: &str, name: &str, known: &[&str]) -> Error {
    Error::input(format!("unknown {what} `{name}`")).fix(suggestion(name, known))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_find_their_name_and_strangers_none() {
        let known = ["alpha", "gamma", "penguin", "q-learning"];
        assert_eq!(nearest("alhpa", &known), Some("alpha"));
        assert_eq!(nearest("pinguin", &known), Some("penguin"));
        assert_eq!(nearest("qlearn", &known), Some("q-learning"));
        assert_eq!(nearest("zzz", &known), None);
        assert!(same("Q_Learning", "q-learning"));
    }
}
