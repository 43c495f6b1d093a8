//! The rows of a transition table, from CSV or JSON.

use serde_json::Value;

use crate::base::error::{Error, Place, Result};
use crate::base::names;
use crate::base::sheet::Sheet;
use crate::base::text::Text;

/// The spellings of each column. The first three columns are required.
const COLUMNS: [&[&str]; 6] = [
    &["state", "from", "from_state"],
    &["action"],
    &["next_state", "next", "nextstate", "to", "to_state"],
    &["probability", "prob", "p"],
    &["reward", "r"],
    &["terminal", "terminated", "done", "ended"],
];
const REQUIRED: usize = 3;
const NOTES: [&str; 8] =
    ["", "note", "notes", "remark", "remarks", "comment", "comments", "description"];
/// Far beyond any real reward, and far within what sums of them can hold.
const MAX_REWARD: f64 = 1e15;

pub(super) fn header() -> [&'static str; 6] {
    COLUMNS.map(|spellings| spellings[0])
}

pub(super) struct Row {
    pub place: Place,
    pub state: String,
    pub action: String,
    pub next: String,
    pub probability: f64,
    pub reward: f64,
    pub ended: bool,
}

#[derive(Default)]
pub(super) struct Written {
    pub rows: Vec<Row>,
    /// What a JSON file gives under `start`.
    pub start: Option<Value>,
}

pub(super) fn read(text: &Text) -> Result<Written> {
    let is_json = text.content.trim_start().starts_with(['{', '[']);
    let written = if is_json { from_json(text)? } else { from_csv(text)? };
    if written.rows.is_empty() {
        return Err(Error::input("the table has no rows")
            .fix("add a row for each way that an action can turn out")
            .at(text.place(0, None)));
    }
    Ok(written)
}

impl Row {
    /// From the text of each of [`COLUMNS`], empty where it is left out.
    fn new(cells: [String; 6], place: Place) -> Result<Self> {
        let refuse = |column: usize, expected: &str| {
            let found = match cells[column].as_str() {
                "" => "missing".to_owned(),
                cell => format!("`{cell}`"),
            };
            Error::input(format!("`{}` is {found} in this row", COLUMNS[column][0]))
                .fix(format!("give {expected}"))
                .at(place.clone())
        };
        if let Some(column) = cells[..REQUIRED].iter().position(String::is_empty) {
            return Err(refuse(column, "a name or a number"));
        }
        let probability = number(&cells[3], 1.0).filter(|chance| (0.0..=1.0).contains(chance));
        let probability = probability.ok_or_else(|| refuse(3, "0 to 1, as in 0.25 or 1/4"))?;
        let reward = number(&cells[4], 0.0).filter(|reward| reward.abs() <= MAX_REWARD);
        let reward = reward
            .ok_or_else(|| refuse(4, "a number up to 1e15, with a decimal point and no commas"))?;
        let ended = match cells[5].to_lowercase().as_str() {
            "true" | "yes" | "1" | "1.0" => true,
            "false" | "no" | "0" | "0.0" | "" => false,
            _ => return Err(refuse(5, "true or false")),
        };
        let [state, action, next, ..] = cells.map(name);
        Ok(Self { place, state, action, next, probability, reward, ended })
    }
}

/// A whole number is one name, however it is written.
pub(super) fn name(cell: String) -> String {
    let digits = cell.strip_suffix(".0").unwrap_or(&cell);
    digits.parse::<i64>().map_or(cell, |number| number.to_string())
}

/// A decimal, a fraction or a percentage.
fn number(cell: &str, default: f64) -> Option<f64> {
    let parse = |text: &str| text.trim().parse::<f64>().ok();
    match (cell.split_once('/'), cell.strip_suffix('%')) {
        _ if cell.is_empty() => Some(default),
        (Some((above, below)), _) => Some(parse(above)? / parse(below)?),
        (_, Some(hundredths)) => Some(parse(hundredths)? / 100.0),
        _ => parse(cell),
    }
}

/// Refuses an unknown column while a known one is left out: it may be meant as that one, which
/// would silently take its default. Beside all six, other columns are the user's own notes.
fn check_columns<'a>(
    mut given: impl Iterator<Item = &'a str> + Clone,
    place: &Place,
) -> Result<()> {
    let is = |column: usize, name: &str| COLUMNS[column].iter().any(|s| names::same(s, name));
    let absent = (0..COLUMNS.len()).filter(|&column| !given.clone().any(|name| is(column, name)));
    let absent: Vec<&str> = absent.map(|column| COLUMNS[column][0]).collect();
    let is_stranger = |name: &&str| {
        !NOTES.iter().any(|note| names::same(note, name))
            && !(0..COLUMNS.len()).any(|column| is(column, name))
    };
    let error = match (given.find(is_stranger), absent.first()) {
        (Some(name), Some(_)) => Error::input(format!("unknown column `{name}`")).fix(format!(
            "{}. Call a column of your own `notes`",
            names::suggestion(name, &absent)
        )),
        (_, Some(column)) if header()[..REQUIRED].contains(column) => {
            Error::input(format!("there is no column `{column}`"))
                .fix(format!("the columns are {}", header().join(", ")))
        }
        _ => return Ok(()),
    };
    Err(error.at(place.clone()))
}

fn from_csv(text: &Text) -> Result<Written> {
    let sheet = Sheet::parse(text, &["action"], &header().join(","))?;
    check_columns(sheet.headers.iter(), &sheet.header_place)?;
    let columns = COLUMNS.map(|spellings| sheet.column(spellings));
    let rows = sheet.rows.iter().map(|(place, record)| {
        let cells = std::array::from_fn(|column| {
            let cell = columns[column].and_then(|index| record.get(index)).unwrap_or_default();
            if column < REQUIRED { cell.to_owned() } else { sheet.numeral(cell) }
        });
        Row::new(cells, place.clone())
    });
    Ok(Written { rows: rows.collect::<Result<_>>()?, start: None })
}

pub(super) fn json_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    }
}

/// The members of an object by key, or of a list by position.
fn members(value: &Value) -> Option<Vec<(String, &Value)>> {
    match value {
        Value::Object(map) => Some(map.iter().map(|(key, value)| (key.clone(), value)).collect()),
        Value::Array(list) => Some((0..).map(|index: u64| index.to_string()).zip(list).collect()),
        _ => None,
    }
}

fn from_json(text: &Text) -> Result<Written> {
    let whole: Value = serde_json::from_str(&text.content).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        Error::input(format!("this is not valid JSON: {cause}"))
            .fix("write it with a JSON library, such as json.dump in Python")
            .at(text.place(error.line().saturating_sub(1), Some(error.column().saturating_sub(1))))
    })?;
    let inner = whole.get("transitions").or_else(|| whole.get("P"));
    let start = inner.and(whole.get("start")).cloned();
    let within = |path: String| Place::whole(format!("{}, {path}", text.start.source));
    let table = inner.unwrap_or(&whole);
    let is_row = |first: &Value| {
        first.as_object().is_some_and(|row| row.keys().any(|key| names::same(key, "action")))
    };
    let rows = match table.as_array() {
        Some(list) if list.first().is_some_and(is_row) => {
            let row = |(index, row)| json_row(row, within(format!("row {}", index + 1)));
            list.iter().enumerate().map(row).collect::<Result<_>>()?
        }
        _ => nested_rows(table, within)?,
    };
    Ok(Written { rows, start })
}

fn json_row(row: &Value, place: Place) -> Result<Row> {
    let fields = members(row).unwrap_or_default();
    check_columns(fields.iter().map(|field| field.0.as_str()), &place)?;
    let cell = |spellings: &[&str]| {
        let field = fields.iter().find(|field| spellings.iter().any(|s| names::same(s, &field.0)));
        field.map(|field| json_text(field.1)).unwrap_or_default()
    };
    Row::new(COLUMNS.map(cell), place)
}

/// Gymnasium's `P`: by state and by action, a list of [probability, next state, reward, ended].
fn nested_rows(table: &Value, within: impl Fn(String) -> Place) -> Result<Vec<Row>> {
    let misshapen = |path: &str| {
        Error::input("this is not the shape of a transition table")
            .fix(
                "give P[state][action] = [[probability, next_state, reward, terminal], ...], \
                 or a list of objects with those keys and `state` and `action`",
            )
            .at(within(path.to_owned()))
    };
    let mut rows = Vec::new();
    for (state, actions) in members(table).ok_or_else(|| misshapen("P"))? {
        let path = format!("P[{state}]");
        for (action, ways) in members(actions).ok_or_else(|| misshapen(&path))? {
            let path = format!("{path}[{action}]");
            for (index, way) in ways.as_array().ok_or_else(|| misshapen(&path))?.iter().enumerate()
            {
                let path = format!("{path}[{index}]");
                let way = way.as_array().filter(|way| (3..=4).contains(&way.len()));
                let way = way.ok_or_else(|| misshapen(&path))?;
                let [chance, next, reward, ended] =
                    [0, 1, 2, 3].map(|field| way.get(field).map(json_text).unwrap_or_default());
                let cells = [state.clone(), action.clone(), next, chance, reward, ended];
                rows.push(Row::new(cells, within(path))?);
            }
        }
    }
    Ok(rows)
}
