//! What a table may hold, but more often holds by mistake.

use rustc_hash::FxHashMap;

use super::rows::{Names, Row, Rows};
use crate::base::names;
use crate::base::notes::Notes;

/// A table that is full of one slip has it for a reason.
const MAX_TWINS: usize = 5;

/// Names such as `home` and `Home`.
pub(super) fn note_twins(rows: &Rows<'_>, notes: &mut Notes) {
    let mut note = |names: &Names, what: &str, mentions: fn(&Row, usize) -> bool| {
        let mut first_by_outline = FxHashMap::default();
        let twins = names.spelled.iter().enumerate().filter_map(|(id, name)| {
            let first = *first_by_outline.entry(names::outline(name)).or_insert(name);
            (first != name).then_some((first, name, id))
        });
        for (first, name, id) in twins.take(MAX_TWINS) {
            if let Some(row) = rows.all.iter().find(|row| mentions(row, id)) {
                let note = format!("`{first}` and `{name}` look alike, but are two {what}");
                notes.add(rows.place(row), note);
            }
        }
    };
    note(&rows.states, "states", |row, id| row.state == id || row.next == id);
    note(&rows.actions, "actions", |row, id| row.action == id);
}

pub(super) fn note_blank_rewards(rows: &Rows<'_>, notes: &mut Notes) {
    if rows.all.iter().any(|row| row.reward.is_some()) {
        for row in rows.all.iter().filter(|row| row.reward.is_none()) {
            notes.add(rows.place(row), "this row gives no reward, so it is 0");
        }
    }
}

/// States whose rows are never played, and absorbing states with rewards. Programs list every state
/// that can be numbered, so only where `is_by_hand` is a state that nothing leads to a slip.
pub(super) fn note_dead_ends(
    rows: &Rows<'_>,
    starts: &[(usize, f64)],
    is_by_hand: bool,
    notes: &mut Notes,
) {
    let mut rows_of: Vec<Vec<&Row>> = vec![Vec::new(); rows.states.len()];
    for row in rows.all.iter().filter(|row| row.probability > 0.0) {
        rows_of[row.state].push(row);
    }
    let mut is_played = vec![false; rows_of.len()];
    let mut is_an_end = vec![false; rows_of.len()];
    let mut frontier: Vec<usize> = starts.iter().map(|start| start.0).collect();
    while let Some(state) = frontier.pop() {
        if std::mem::replace(&mut is_played[state], true) {
            continue;
        }
        for row in &rows_of[state] {
            if row.ended {
                is_an_end[row.next] = true;
            } else {
                frontier.push(row.next);
            }
        }
    }
    let mut unplayed = Vec::new();
    let mut endless = Vec::new();
    for (state, own) in rows_of.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
        let is_absorbing = own.iter().all(|row| row.next == state);
        let has_reward = own.iter().any(|row| row.reward.is_some_and(|reward| reward != 0.0));
        let is_a_mere_end = is_an_end[state] && is_absorbing && !has_reward;
        if !is_played[state] && !is_a_mere_end && is_by_hand {
            unplayed.push(own[0]);
        }
        let never_ends = is_absorbing && own.iter().all(|row| !row.ended);
        if is_played[state] && never_ends && has_reward && rows_of.len() > 1 {
            endless.push(own[0]);
        }
    }
    let mut note = |firsts: &[&Row], what: &str| {
        if let Some(row) = firsts.first() {
            let note = format!("state `{}` {what}", rows.states.spelled[row.state]);
            for row in firsts {
                notes.add(rows.place(row), &note);
            }
        }
    };
    note(&unplayed, "is never played from the start, so its rows are not used");
    note(&endless, "is never left, and its rewards go on until `max_steps`; is it `terminal`?");
}
