//! Any finite problem, from a table with a row for each way that an action can turn out.

mod read;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::{Finite, Scenery, Transition};
use crate::base::canvas::{Canvas, Style};
use crate::base::error::{Error, Result};
use crate::base::names;
use crate::base::settings::{Key, Settings};
use crate::base::text::quoted_for_csv;
use crate::env::layout::{self, Source};
use read::Row;

pub(crate) const KEYS: &[Key] = &[
    Key::new("file", "a CSV or JSON transition table; default: robot, a built-in example"),
    Key::new("transitions", "a table written out in the config, instead of `file`"),
    layout::NAME,
    Key::new("start", "a state, a list of them, or [state, weight] pairs; default: the first"),
    Key::new("terminal", "states whose reaching ends the episode"),
];

const BUILT_IN: [(&str, &str); 1] = [("robot", include_str!("robot.csv"))];
/// Each pair of a state and an action takes room, even where the action is not legal.
const MAX_PAIRS: usize = 1 << 26;
/// Thirds written as 0.333 are no slip.
const SUM_TOLERANCE: f64 = 2e-3;
const STATE: Style = Style::new([255, 255, 255], [0, 95, 175]).bold();

/// Names and their numbers: in numeric order if all are whole numbers, else as they first appear.
struct Numbered {
    names: Vec<String>,
    numbers: FxHashMap<String, usize>,
}

impl Numbered {
    fn new<'a>(mentions: impl Iterator<Item = &'a String>) -> Self {
        let mut seen = FxHashSet::default();
        let mut names: Vec<String> = mentions.filter(|&name| seen.insert(name)).cloned().collect();
        if names.iter().all(|name| name.parse::<i64>().is_ok()) {
            names.sort_by_cached_key(|name| name.parse::<i64>().ok());
        }
        Self { numbers: names.iter().cloned().zip(0..).collect(), names }
    }
}

struct Names {
    states: Numbered,
    actions: Numbered,
}

pub(crate) fn from_settings(settings: &mut Settings) -> Result<Finite> {
    let Source { name, text, .. } =
        Source::read(settings, ["file", "transitions"], &BUILT_IN, &[])?;
    // These name the states of one table, and go with it when another replaces it.
    settings.drop_older_than(&["file", "transitions"], &["start", "terminal"]);
    let read::Written { mut rows, start } = read::read(&text)?;
    end_at_terminal_states(&mut rows, settings)?;
    check_next_states(&rows)?;
    let names = Names {
        states: Numbered::new(
            rows.iter().map(|row| &row.state).chain(rows.iter().map(|r| &r.next)),
        ),
        actions: Numbered::new(rows.iter().map(|row| &row.action)),
    };
    let (states, actions) = (names.states.names.len(), names.actions.names.len());
    if states.saturating_mul(actions) > MAX_PAIRS {
        return Err(Error::input(format!("{states} states by {actions} actions is too large"))
            .fix(format!("keep it to {MAX_PAIRS} pairs, by using the same actions in every state"))
            .at(text.place(0, None)));
    }
    let mut lists = group(&rows, &names)?;
    let starts = match settings.array::<Value>("start", "a state or a list")? {
        Some(given) => read_starts(&given, &rows).map_err(|e| e.at(settings.place("start")))?,
        None => read_starts(&start.unwrap_or_else(|| rows[0].state.clone().into()), &rows)
            .map_err(|error| error.at(text.place(0, None)))?,
    };
    let recorded = |(state, weight): &(String, f64)| vec![state.clone().into(), (*weight).into()];
    settings.record("name", name);
    settings.record("transitions", to_csv(&rows));
    match &starts[..] {
        [(state, _)] => settings.record("start", state.clone()),
        _ => {
            settings.record("start", starts.iter().map(recorded).collect::<Vec<Vec<toml::Value>>>())
        }
    }
    let starts: Vec<(f64, usize)> =
        starts.iter().map(|(state, weight)| (*weight, names.states.numbers[state])).collect();
    Ok(Finite::new(names, starts, |_, state, action| {
        lists.remove(&(state, action)).unwrap_or_default()
    }))
}

fn unknown_state(state: &str, what: &str, rows: &[Row], otherwise: &str) -> Error {
    let known: FxHashSet<&str> = rows.iter().map(|row| row.state.as_str()).collect();
    let mut known: Vec<&str> = known.into_iter().collect();
    known.sort_unstable();
    let guess = names::nearest(state, &known).filter(|_| state.parse::<i64>().is_err());
    Error::input(format!("unknown state `{state}`: {what}")).fix(match guess {
        Some(guess) => format!("did you mean `{guess}`? Otherwise {otherwise}"),
        None => otherwise.to_owned(),
    })
}

fn end_at_terminal_states(rows: &mut [Row], settings: &Settings) -> Result<()> {
    let given = settings.array::<Value>("terminal", "a state or a list")?;
    let given = given.map_or(Vec::new(), |one| one.as_array().cloned().unwrap_or(vec![one]));
    let terminal: Vec<String> = given.iter().map(read::json_text).map(read::name).collect();
    let reached: FxHashSet<&String> = rows.iter().map(|row| &row.next).collect();
    if let Some(state) = terminal.iter().find(|state| !reached.contains(state)) {
        return Err(unknown_state(state, "no row leads to it", rows, "remove it from `terminal`")
            .at(settings.place("terminal")));
    }
    let terminal: FxHashSet<String> = terminal.into_iter().collect();
    rows.iter_mut().for_each(|row| row.ended |= terminal.contains(&row.next));
    Ok(())
}

fn check_next_states(rows: &[Row]) -> Result<()> {
    let playable: FxHashSet<&String> = rows.iter().map(|row| &row.state).collect();
    let stray = |row: &&Row| !row.ended && row.probability > 0.0 && !playable.contains(&row.next);
    rows.iter().find(stray).map_or(Ok(()), |row| {
        let fix = "give it rows of its own, or set `terminal` to true in this row";
        Err(unknown_state(&row.next, "no row starts from it", rows, fix).at(row.place.clone()))
    })
}

/// The transitions of each state and action.
fn group(rows: &[Row], names: &Names) -> Result<FxHashMap<(usize, usize), Vec<Transition>>> {
    let pair = |row: &Row| (names.states.numbers[&row.state], names.actions.numbers[&row.action]);
    let mut lists: FxHashMap<_, (f64, Vec<Transition>)> = FxHashMap::default();
    for row @ &Row { probability, reward, ended, .. } in rows {
        let (sum, list) = lists.entry(pair(row)).or_default();
        *sum += probability;
        list.push(Transition { probability, next: names.states.numbers[&row.next], reward, ended });
    }
    for row in rows {
        let (sum, list) = &lists[&pair(row)];
        if (sum - 1.0).abs() > SUM_TOLERANCE {
            let Row { state, action, .. } = row;
            let cause = format!(
                "the probabilities of action `{action}` in state `{state}` sum to {}, not 1",
                *sum as f32
            );
            let fix = match list.len() {
                1 => "this is its only row: add the rest, or set its probability to 1".to_owned(),
                count => format!("check its {count} rows, of which this is the first"),
            };
            return Err(Error::input(cause).fix(fix).at(row.place.clone()));
        }
    }
    Ok(lists.into_iter().map(|(pair, (_, list))| (pair, list)).collect())
}

fn read_starts(given: &Value, rows: &[Row]) -> Result<Vec<(String, f64)>> {
    let playable: FxHashSet<&String> = rows.iter().map(|row| &row.state).collect();
    let misshapen = || {
        Error::input("`start` cannot be read")
            .fix("give a state, a list of states, or [state, weight] pairs with weights above 0")
    };
    let start = |item: &Value| {
        let (state, weight) = match item.as_array().map(Vec::as_slice) {
            None => (item, Some(1.0)),
            Some([state, weight]) => (state, weight.as_f64().filter(|w| *w > 0.0 && *w < 1e100)),
            Some(_) => return Err(misshapen()),
        };
        let state = read::name(read::json_text(state));
        if !playable.contains(&state) {
            return Err(unknown_state(&state, "no row starts from it", rows, "change `start`"));
        }
        Ok((state, weight.ok_or_else(misshapen)?))
    };
    match given.as_array() {
        Some(list) if list.is_empty() => Err(misshapen()),
        Some(list) => list.iter().map(start).collect(),
        None => Ok(vec![start(given)?]),
    }
}

/// One spelling for each table, for a run's config.
fn to_csv(rows: &[Row]) -> String {
    let line = |Row { state, action, next, probability, reward, ended, .. }: &Row| {
        let names = [state, action, next].map(|name| quoted_for_csv(name)).join(",");
        format!("{names},{probability},{reward},{ended}\n")
    };
    read::header().join(",") + "\n" + &rows.iter().map(line).collect::<String>()
}

impl Scenery for Names {
    fn action_names(&self) -> Vec<String> {
        self.actions.names.clone()
    }

    fn state_count(&self) -> usize {
        self.states.names.len()
    }

    fn step_limit(&self) -> u64 {
        100
    }

    fn draw(&self, state: usize) -> Canvas {
        const LEAST_WIDTH: usize = 16;
        let label = format!(" {:LEAST_WIDTH$} ", self.states.names[state]);
        let mut canvas = Canvas::new("state ".len() + label.chars().count(), 1);
        canvas.write(0, 0, "state", Style::PLAIN);
        canvas.write("state ".len(), 0, &label, STATE);
        canvas
    }
}
