//! Any finite MDP, from a table with a row for each way that an action can turn out.

mod beside;
mod cassandra;
mod columns;
mod cs747;
mod csv;
mod json;
mod rows;
mod slips;
pub(crate) mod write;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::scenery::CURRENT;
use super::{Finite, Scenery, Transition, scenes};
use crate::base::canvas::{Canvas, Style};
use crate::base::error::{Error, Place, Result};
use crate::base::names;
use crate::base::notes::Notes;
use crate::base::settings::{Key, Settings};
use crate::base::sheet::Sheet;
use crate::env::discount;
use crate::env::layout::{self, Source};
use crate::env::observed::Space;
use crate::env::rules::Action;
use beside::{add_settings_of_columns, given, one_or_many, read_gamma, read_step_limit};
use columns::HEADER;
use json::Beside;
use rows::{Names, Row, Rows, SUM_TOLERANCE};

pub(crate) const KEYS: &[Key] = &[
    Key::new(
        "file",
        "a transition table in CSV, JSON, .MDP or CS747's format; default: robot, a built-in example",
    ),
    Key::new("transitions", "a table written out in the config, instead of `file`"),
    layout::NAME,
    Key::new("start", "a state, a list of them, or [state, weight] pairs; default: the first"),
    Key::new("terminal", "states whose reaching ends the episode"),
    discount::GAMMA,
    discount::ALIAS,
];

const BUILT_IN: [(&str, &str); 1] = [("robot", include_str!("robot.csv"))];
/// Each pair of a state and an action takes room, even where the action is not legal.
const MAX_PAIRS: usize = 1 << 26;
const USUAL_STEP_LIMIT: u64 = 100;

/// Names in the order that a Q-table has them: numeric if all are whole numbers, else as they
/// first appear.
struct Numbered {
    names: Vec<String>,
    /// By id, the position in `names`.
    indices: Vec<usize>,
}

impl Numbered {
    fn new(names: &Names, mentions: impl Iterator<Item = usize>) -> Self {
        let mut seen = vec![false; names.len()];
        let mut ids: Vec<usize> =
            mentions.filter(|&id| !std::mem::replace(&mut seen[id], true)).collect();
        if are_numbers(names) {
            ids.sort_by_cached_key(|&id| names.spelled[id].parse::<i64>().ok());
        }
        let mut indices = vec![0; ids.len()];
        for (index, &id) in ids.iter().enumerate() {
            indices[id] = index;
        }
        Self { names: ids.iter().map(|&id| names.spelled[id].clone()).collect(), indices }
    }
}

fn are_numbers(names: &Names) -> bool {
    names.spelled.iter().all(|name| name.parse::<i64>().is_ok())
}

/// What a table gives beside its transitions: the names and numbers of its states and actions.
struct Labels {
    states: Numbered,
    actions: Numbered,
    /// By state, the number that programs see. Empty if that is its index.
    observations: Vec<i32>,
    step_limit: u64,
}

pub(crate) fn from_settings(settings: &mut Settings) -> Result<Finite> {
    let Source { name, text, key, .. } =
        Source::read(settings, ["file", "transitions"], &BUILT_IN, &[])?;
    // These belong to one table, and go with it when another replaces it.
    let is_its_own = |key: &str| {
        ["start", "terminal", "gamma", "discount"].iter().any(|own| names::same(own, key))
    };
    settings.drop_outdated(key, is_its_own);
    // A run's config is taken letter for letter: its policy may hold two forms of a name apart.
    let is_recorded = key == "transitions"
        && ["name", "start"].iter().all(|key| settings.layer(key).is_some())
        && text.content.starts_with(&(HEADER.join(",") + "\n"));
    let mut rows = Rows::new(&text, is_recorded);
    let mut notes = Notes::default();
    let mut beside = read(&mut rows, &mut notes)?;
    add_settings_of_columns(&rows, &mut beside).map_err(|error| error.at(text.place(0, None)))?;
    let gamma = beside.get("gamma").map(read_gamma).transpose();
    let gamma = gamma.map_err(|error| error.at(text.place(0, None)))?;
    let mut given = |key: &str| given(key, settings, &beside, &text.place(0, None), &mut notes);
    let terminal = given("terminal")?;
    let start = given("start")?;
    let step_limit = match given("max_steps")? {
        Some((limit, place)) if settings.layer("max_steps").is_none() => {
            read_step_limit(&limit).map_err(|error| error.at(place))?
        }
        _ => USUAL_STEP_LIMIT,
    };

    if let Some((terminal, place)) = terminal {
        end_at(&terminal, &mut rows, &place, &mut notes).map_err(|error| error.at(place))?;
    }
    check_next_states(&rows)?;
    let mentions = rows.all.iter().map(|row| row.state).chain(rows.all.iter().map(|row| row.next));
    let states = Numbered::new(&rows.states, mentions);
    let actions = Numbered::new(&rows.actions, rows.all.iter().map(|row| row.action));
    check_size(&rows)?;
    let mut lists = group(&rows, &states, &actions)?;
    let starts = match &start {
        Some((start, place)) => {
            read_starts(start, &rows, place, &mut notes).map_err(|error| error.at(place.clone()))?
        }
        None => vec![(rows.all[0].state, 1.0)],
    };
    slips::note_twins(&rows, &mut notes);
    slips::note_blank_rewards(&rows, &mut notes);
    slips::note_dead_ends(
        &rows,
        &starts,
        start.is_none() || !are_numbers(&rows.states),
        &mut notes,
    );
    let observations = observations(&rows, &states);
    note_renumbered_actions(&rows, &actions, &mut notes);

    settings.note_all(notes);
    settings.record("name", name);
    settings.record("transitions", rows.to_csv());
    settings.record("start", recorded_starts(&starts, &rows.states));
    discount::record(settings, gamma)?;
    let starts: Vec<(f64, usize)> =
        starts.iter().map(|&(state, weight)| (weight, states.indices[state])).collect();
    let labels = Labels { states, actions, observations, step_limit };
    Ok(Finite::new(labels, starts, |_, state, action| {
        lists.remove(&(state, action)).unwrap_or_default()
    }))
}

/// Reads any of the forms.
fn read(rows: &mut Rows<'_>, notes: &mut Notes) -> Result<Beside> {
    let text = rows.text;
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with(['#', '/']);
    let first_line = text.content.lines().map(str::trim).find(is_code).unwrap_or_default();
    let json = first_line.starts_with(['{', '[']).then(|| json::parse(text));
    let mut beside = Beside::new();
    if let Some(Ok(whole)) = &json {
        beside = json::read(whole, rows, notes)?;
    } else if cs747::is_format(text) {
        beside = cs747::read(rows, notes)?;
    } else if cassandra::is_format(text) {
        beside = cassandra::read(rows)?;
    } else if let Some(sheet) = Sheet::find(text, columns::is_header) {
        // A title may begin with a bracket too.
        csv::read(&sheet, rows, notes)?;
    } else {
        json.transpose()?;
        return Err(Sheet::no_header(text, &HEADER));
    }
    if rows.all.is_empty() {
        return Err(Error::input("the table has no rows")
            .fix("add a row for each way that an action can turn out")
            .at(text.place(0, None)));
    }
    Ok(beside)
}

fn unknown_state(state: &str, what: &str, rows: &Rows<'_>, otherwise: &str) -> Error {
    let playable =
        rows.states.spelled.iter().zip(rows.playable()).filter(|(_, has_rows)| *has_rows);
    let known: Vec<&str> = playable.map(|(name, _)| name.as_str()).collect();
    if known.contains(&state) {
        return Error::input(format!("state `{state}`: {what}")).fix(otherwise);
    }
    let guess = names::nearest(state, &known).filter(|_| state.parse::<i64>().is_err());
    Error::input(format!("unknown state `{state}`: {what}")).fix(match guess {
        Some(guess) => format!("did you mean `{guess}`? Otherwise {otherwise}"),
        None => otherwise.to_owned(),
    })
}

/// Ends the episode in each row that leads to one of the states in `terminal`.
fn end_at(terminal: &Value, rows: &mut Rows<'_>, place: &Place, notes: &mut Notes) -> Result<()> {
    let reached: FxHashSet<usize> = rows.all.iter().map(|row| row.next).collect();
    let mut ends = FxHashSet::default();
    for name in one_or_many(terminal) {
        let name = json::cell(name);
        let Some(state) = rows.states.find(&name).filter(|state| reached.contains(state)) else {
            return Err(unknown_state(
                &name,
                "no row leads to it",
                rows,
                "remove it from `terminal`",
            ));
        };
        if !ends.insert(state) {
            notes.add(place.clone(), "`terminal` names a state twice; it lists states, not flags");
        }
    }
    for row in &mut rows.all {
        row.ended |= ends.contains(&row.next);
    }
    Ok(())
}

fn check_next_states(rows: &Rows<'_>) -> Result<()> {
    let playable = rows.playable();
    let is_stray = |row: &&Row| !row.ended && row.probability > 0.0 && !playable[row.next];
    let Some(row) = rows.all.iter().find(is_stray) else { return Ok(()) };
    let fix = "give it rows of its own, or set `terminal` to true in this row";
    Err(unknown_state(&rows.states.spelled[row.next], "no row starts from it", rows, fix)
        .at(rows.place(row)))
}

fn check_size(rows: &Rows<'_>) -> Result<()> {
    let states = rows.states.len();
    let actions = rows.actions.len();
    if states.saturating_mul(actions) > MAX_PAIRS {
        return Err(Error::input(format!("{states} states by {actions} actions is too large"))
            .fix(format!("keep it to {MAX_PAIRS} pairs, by using the same actions in every state"))
            .at(rows.text.place(0, None)));
    }
    Ok(())
}

type Lists = FxHashMap<(usize, usize), Vec<Transition>>;

/// The transitions of each state and action.
fn group(rows: &Rows<'_>, states: &Numbered, actions: &Numbered) -> Result<Lists> {
    let pair = |row: &Row| (states.indices[row.state], actions.indices[row.action]);
    let mut lists = Lists::default();
    let mut first_rows = Vec::new();
    for row in &rows.all {
        let list = lists.entry(pair(row)).or_default();
        if list.is_empty() {
            first_rows.push(row);
        }
        let reward = row.reward.unwrap_or(0.0);
        list.push(Transition::new(row.probability, states.indices[row.next], reward, row.ended));
    }
    for row in first_rows {
        let list = &lists[&pair(row)];
        let sum: f64 = list.iter().map(|transition| transition.probability).sum();
        if (sum - 1.0).abs() > SUM_TOLERANCE {
            let cause = format!(
                "the probabilities of action `{}` in state `{}` sum to {}, not 1",
                rows.actions.spelled[row.action], rows.states.spelled[row.state], sum as f32
            );
            let fix = match list.len() {
                1 => "this is its only row: add the rest, or set its probability to 1".to_owned(),
                count => format!("check its {count} rows, of which this is the first"),
            };
            return Err(Error::input(cause).fix(fix).at(rows.place(row)));
        }
    }
    Ok(lists)
}

/// States and their weights.
fn read_starts(
    given: &Value,
    rows: &Rows<'_>,
    place: &Place,
    notes: &mut Notes,
) -> Result<Vec<(usize, f64)>> {
    const FORMS: &str = "a state, a list of states, or [state, weight] pairs with weights above 0";
    let misshapen = || Error::input("`start` cannot be read").fix(format!("give {FORMS}"));
    let playable = rows.playable();
    let mut seen = FxHashSet::default();
    let mut starts = Vec::new();
    for item in one_or_many(given) {
        let (name, weight) = match item.as_array().map(Vec::as_slice) {
            None if !item.is_object() => (item, Some(1.0)),
            Some([name, weight]) => (name, weight.as_f64().filter(|w| *w > 0.0 && *w < 1e100)),
            _ => return Err(misshapen()),
        };
        let name = json::cell(name);
        let Some(state) = rows.states.find(&name).filter(|&state| playable[state]) else {
            let fix = format!("change `start`, which is {FORMS}");
            return Err(unknown_state(&name, "no row starts from it", rows, &fix));
        };
        if !seen.insert(state) {
            let note =
                "`start` names a state twice, so it counts twice; it lists states, not chances";
            notes.add(place.clone(), note);
        }
        starts.push((state, weight.ok_or_else(misshapen)?));
    }
    if starts.is_empty() { Err(misshapen()) } else { Ok(starts) }
}

fn recorded_starts(starts: &[(usize, f64)], states: &Names) -> toml::Value {
    let name = |state: usize| toml::Value::from(states.spelled[state].as_str());
    if let [(state, _)] = starts {
        return name(*state);
    }
    let pairs = starts.iter().map(|&(state, weight)| vec![name(state), weight.into()]);
    pairs.collect::<Vec<_>>().into()
}

/// What programs see of each state: its own number, if every state with rows has one. Ends such
/// as `-1` or `goal` are then numbered after the rest.
fn observations(rows: &Rows<'_>, states: &Numbered) -> Vec<i32> {
    let limit = i32::MAX - states.names.len() as i32;
    let number = |name: &String| name.parse().ok().filter(|number| (0..limit).contains(number));
    let mut playable = rows.states.spelled.iter().zip(rows.playable());
    if playable.any(|(name, has_rows)| has_rows && number(name).is_none()) {
        return Vec::new();
    }
    let mut highest = states.names.iter().filter_map(number).max().unwrap_or(0);
    let mut spare = || {
        highest += 1;
        highest
    };
    states.names.iter().map(|name| number(name).unwrap_or_else(&mut spare)).collect()
}

fn note_renumbered_actions(rows: &Rows<'_>, actions: &Numbered, notes: &mut Notes) {
    let first: i64 = actions.names[0].parse().unwrap_or(0);
    let mut numbered = actions.names.iter().zip(0..);
    // Counting from 1, or from -1, is a choice; a gap is not.
    if are_numbers(&rows.actions)
        && let Some((name, index)) =
            numbered.find(|(name, index)| **name != first.saturating_add(*index).to_string())
    {
        let note =
            format!("the actions' numbers have a gap: to a program, `{name}` is action {index}");
        notes.add(rows.text.place(0, None), note);
    }
}

impl Scenery for Labels {
    fn action_count(&self) -> usize {
        self.actions.names.len()
    }

    fn action_name(&self, action: Action) -> String {
        self.actions.names[action].to_owned()
    }

    fn state_count(&self) -> usize {
        self.states.names.len()
    }

    fn space(&self) -> Space {
        let highest =
            self.observations.iter().copied().max().unwrap_or(self.state_count() as i32 - 1);
        Space::whole(Vec::new(), vec![highest])
    }

    fn observe(&self, state: usize, observation: &mut [i32]) {
        observation[0] = self.observations.get(state).copied().unwrap_or(state as i32);
    }

    fn state_of(&self, observation: &[i32]) -> Option<usize> {
        if self.observations.is_empty() {
            return Some(observation[0] as usize);
        }
        self.observations.iter().position(|&seen| seen == observation[0])
    }

    fn state_name(&self, state: usize) -> String {
        self.states.names[state].clone()
    }

    fn step_limit(&self) -> u64 {
        self.step_limit
    }

    fn draw(&self, state: usize) -> Canvas {
        const LEAST_WIDTH: usize = 16;
        const MAX_SHOWN: usize = 7;
        let label = format!(" {:LEAST_WIDTH$} ", self.states.names[state]);
        let mut canvas = Canvas::new("state ".len() + label.chars().count(), 1);
        canvas.write(0, 0, "state", Style::PLAIN);
        canvas.write("state ".len(), 0, &label, CURRENT);
        let name = |state| Some(self.state_name(state));
        canvas.with_scene(scenes::walk(self.state_count(), MAX_SHOWN, state, &name))
    }
}
