//! A map that is being drawn. The page holds its cells, and asks here what they come to.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;

use ndarray::Array2;
use serde::Deserialize;
use serde_json::{Value, json};

use super::board;
use crate::base::canvas::Canvas;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::names;
use crate::base::shape::Point;
use crate::base::text::Text;
use crate::env::any::AnyEnv;
use crate::env::palette::Palette;
use crate::env::rules::Action;
use crate::env::simulator::Status;
use crate::lab::Lab;
use crate::lab::config::Config;
use crate::lab::environment::Environment;
use crate::store::config::entry_to_toml;

/// Beyond this, a cell is too small to point at.
const MAX_SIDE: usize = 64;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Request {
    /// The kinds of map that can be drawn.
    Kinds,
    /// The map of a spec, a preset or a config's file.
    Open { env: String },
    /// A map's own file, finished or not. It is taken for another kind if only that can read it.
    Read { kind: String, path: PathBuf, settings: String },
    /// `numbers` are cells that need a tool, though the map may have none yet.
    Check { kind: String, cells: Vec<Vec<String>>, settings: String, numbers: Vec<String> },
}

pub(super) fn respond(lab: &Lab, request: Request) -> Result<Value> {
    match request {
        Request::Kinds => {
            Ok(palettes(lab).map(|(kind, palette)| describe(lab, kind, palette)).collect())
        }
        Request::Open { env } => {
            let environment = lab.environment(&env)?;
            let kind = environment.entry.name;
            let layout = environment.resolved.get("layout").and_then(toml::Value::as_str);
            let text = Text::new(&env, layout.unwrap_or_default());
            let mut drawing = read(kind, palette_of(lab, kind)?, &text, "")?;
            drawing["settings"] = other_settings(lab, &environment).into();
            drawing["notes"] = json!(environment.notes);
            Ok(drawing)
        }
        Request::Read { kind, path, settings } => {
            let text = Text::read(&path)?;
            read(&kind, palette_of(lab, &kind)?, &text, &settings).or_else(|error| {
                let mut others = palettes(lab).filter(|other| other.0 != kind);
                others.find_map(|(kind, palette)| read(kind, palette, &text, "").ok()).ok_or(error)
            })
        }
        Request::Check { kind, cells, settings, numbers } => {
            let shape = (cells.len(), cells.first().map_or(0, Vec::len));
            let cells = Array2::from_shape_vec(shape, cells.concat())
                .map_err(|_| Error::input("the map's rows differ in length"))?;
            let palette = palette_of(lab, &kind)?;
            let mut verdict = check(lab, &kind, palette, &cells, &settings);
            verdict["tools"] = tools(palette, cells.iter().chain(&numbers));
            Ok(verdict)
        }
    }
}

fn palettes(lab: &Lab) -> impl Iterator<Item = (&'static str, &'static Palette)> {
    lab.registry.environments.iter().filter_map(|entry| Some((entry.name, entry.palette?)))
}

fn palette_of(lab: &Lab, kind: &str) -> Result<&'static Palette> {
    let found = palettes(lab).find(|known| names::same(known.0, kind));
    found.map(|known| known.1).ok_or_else(|| {
        let kinds: Vec<&str> = palettes(lab).map(|known| known.0).collect();
        Error::input(format!("`{kind}` has no map to draw"))
            .fix(format!("choose one of: {}", kinds.join(", ")))
    })
}

fn describe(lab: &Lab, kind: &str, palette: &Palette) -> Value {
    let entry = lab.registry.environments.iter().find(|entry| entry.name == kind);
    json!({
        "name": kind,
        "variants": entry.map(|entry| entry.guide.variants),
        "empty": palette.tools[0].cell,
        "number": palette.number,
        "separator": palette.separator,
        "max_side": MAX_SIDE,
    })
}

fn read(kind: &str, palette: &Palette, text: &Text, settings: &str) -> Result<Value> {
    // A slip in the settings is reported by the check, and must not keep the map from opening.
    let parsed = |settings| Config::parse(&format!("[env]\n{settings}"))?.section("env");
    let mut parsed = parsed(settings).or_else(|_| parsed(""))?;
    let cells = (palette.read)(text, &mut parsed)?;
    if cells.is_empty() {
        return Err(Error::input("the map is empty").fix("write a row of cells on each line"));
    }
    if cells.nrows().max(cells.ncols()) > MAX_SIDE {
        let cause = format!("this map has more than {MAX_SIDE} cells a side, too many to draw");
        let fix = format!("edit it as text, and use it with `icelab solve {kind}:map=FILE`");
        return Err(Error::new(ErrorKind::TooLarge, cause).fix(fix));
    }
    let rows: Vec<_> = cells.outer_iter().map(|row| row.to_vec()).collect();
    Ok(json!({ "kind": kind, "cells": rows, "settings": settings, "notes": parsed.take_notes() }))
}

fn config_of(table: &toml::Table) -> String {
    entry_to_toml((&"env".to_owned(), &table.clone().into()))
}

/// As lines of TOML, the keys beside the map that are not at their defaults.
fn other_settings(lab: &Lab, environment: &Environment<'_>) -> String {
    let mut table = environment.resolved.clone();
    let is_other = |key: &str| !["kind", "layout"].contains(&key);
    for key in environment.resolved.keys().filter(|key| is_other(key)) {
        let mut without = table.clone();
        without.retain(|other, _| other != key);
        let rebuilt = lab.environment_in(&config_of(&without));
        if rebuilt.is_ok_and(|rebuilt| rebuilt.same_as(environment)) {
            table = without;
        }
    }
    table.retain(|key, _| is_other(key));
    table.iter().map(|(key, value)| format!("{key} = {value}\n")).collect()
}

fn picture(palette: &Palette, cells: &Array2<String>, text: &str) -> Value {
    board::json(&Canvas::from_text(text).with_scene((palette.draw)(cells)))
}

/// The palette's own, and one for each other cell that is in use.
fn tools<'a>(palette: &Palette, in_use: impl Iterator<Item = &'a String>) -> Value {
    const MAX_TOOLS: usize = 16;
    let mut tools: Vec<_> = palette
        .tools
        .iter()
        .map(|tool| (tool.name.to_owned(), tool.cell, tool.is_unique))
        .collect();
    for cell in in_use {
        if let Some(name) = palette.number
            && tools.len() < MAX_TOOLS
            && tools.iter().all(|tool| tool.1 != cell)
        {
            tools.push((format!("{name} {cell}"), cell, false));
        }
    }
    let tool = |(name, cell, is_unique): (String, &str, bool)| {
        let board = picture(palette, &Array2::from_elem((1, 1), cell.to_owned()), cell);
        json!({ "name": name, "cell": cell, "is_unique": is_unique, "board": board })
    };
    tools.into_iter().map(tool).collect()
}

fn check(
    lab: &Lab,
    kind: &str,
    palette: &Palette,
    cells: &Array2<String>,
    settings: &str,
) -> Value {
    let rows = cells.outer_iter().map(|row| row.to_vec().join(palette.separator) + "\n");
    let text: String = rows.collect();
    let config =
        format!("[env]\nkind = '{kind}'\nname = 'drawn'\nlayout = '''\n{text}'''\n{settings}");
    let environment = match lab.environment_in(&config) {
        Ok(environment) => environment,
        // Its place would be a line of a config that nobody has seen.
        Err(error) => {
            let fault =
                json!({ "message": error.cause(), "help": error.help().unwrap_or_default() });
            return json!({ "board": picture(palette, cells, &text), "fault": fault });
        }
    };
    let mut calm = environment.resolved.clone();
    calm.retain(|key, _| !palette.uncertain_keys.contains(&key));
    calm.insert("max_steps".to_owned(), i64::MAX.into());
    let calm = lab.environment_in(&config_of(&calm)).and_then(|calm| calm.live(None)).ok();
    let route = calm.as_deref().and_then(|start| {
        let actions = shortest_route(start)?;
        Some(trace(start, &actions))
    });
    json!({
        "board": calm.map_or_else(|| picture(palette, cells, &text), |live| board::json(&live.render())),
        "config": environment.config(),
        "route": route,
        "step_limit": environment.step_limit,
        "notes": environment.notes,
    })
}

/// The fewest moves to success, by breadth-first search of an environment without chance.
fn shortest_route(start: &dyn AnyEnv) -> Option<Vec<Action>> {
    let mut key = start.blank_key();
    start.write_key(&mut key);
    let mut seen = HashSet::from([key.clone()]);
    let mut queue = VecDeque::from([(start.fork(), Vec::new())]);
    while let Some((env, route)) = queue.pop_front() {
        for action in env.legal_actions() {
            let mut next = env.fork();
            next.advance(action, &mut key).ok()?;
            let longer = || [&route[..], &[action]].concat();
            if next.status() != Status::Running {
                if next.achieved(1) == 1 {
                    return Some(longer());
                }
            } else if seen.insert(key.clone()) {
                queue.push_back((next, longer()));
            }
        }
    }
    None
}

fn trace(start: &dyn AnyEnv, actions: &[Action]) -> Value {
    let place = |env: &dyn AnyEnv| Some(env.render().scene?.agent?.at);
    let mut env = start.fork();
    let mut stops: Vec<Point> = place(start).into_iter().collect();
    for &action in actions {
        stops.extend(env.step(action).ok().and_then(|_| place(&*env)));
    }
    let moves: Vec<String> = actions.iter().map(|&action| start.action_name(action)).collect();
    json!({ "moves": moves, "stops": stops })
}
