//! The two promises: what was written against a release keeps working, and what it stored opens
//! whole. Each folder of tests/fixtures was written once, by the release that began its format
//! version. Never write one again.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::sandbox::Sandbox;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn recorded(file: &str) -> Map<String, Value> {
    serde_json::from_str(&fs::read_to_string(fixture(file)).unwrap()).unwrap()
}

/// One part of the released surface, as pairs of a name and its words.
fn surface(part: &str) -> Vec<(String, String)> {
    let surface = recorded("v1/surface.json");
    let pairs = surface[part].as_object().unwrap().iter();
    pairs.map(|(name, words)| (name.clone(), words.as_str().unwrap().to_owned())).collect()
}

/// The CRC-32C of a policy's arrays, without its header.
fn weights(lab: &Sandbox, run: &str) -> u32 {
    let bytes = lab.policy(run);
    let header = u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    crc32c::crc32c(&bytes[8 + header..])
}

#[test]
fn a_released_run_of_every_learner_plays_alike_verifies_and_resumes_to_the_same_weights() {
    let lab = Sandbox::new();
    lab.copy_in(&fixture("v1/learners"), "");
    for (run, released) in recorded("v1/learners.json") {
        let evaluation = lab.json(&format!("eval {run} --episodes 20"));
        for key in ["mean_return", "mean_steps"] {
            let gap = evaluation[key].as_f64().unwrap() - released[key].as_f64().unwrap();
            assert!(gap.abs() < 1e-9, "{run}: {key} is {}", evaluation[key]);
        }
        let replay = lab.json(&format!("replay {run}"));
        let actions = replay["actions"].as_array().unwrap().iter().take(12);
        let actions: Vec<&str> = actions.map(|action| action.as_str().unwrap()).collect();
        assert_eq!(actions.join(" "), released["first_actions"], "{run}");
        assert_eq!(lab.json(&format!("verify {run}"))["runs"][0]["result"], "same", "{run}");

        lab.ok(&format!("train --resume {run} --set train.episodes={}", released["resumed_to"]));
        assert_eq!(weights(&lab, &run), released["resumed_weights"], "{run}");
    }
}

#[test]
fn runs_of_every_format_version_open_whole() {
    let lab = Sandbox::new();
    for (run, mean_return) in
        [("v1/table", 0.7), ("v1/network", 119.2), ("v1/game", -0.2), ("v1/sweep", -1000.0)]
    {
        lab.copy_in(&fixture(run), run);
        assert_eq!(
            lab.json(&format!("eval {run} --episodes 10"))["mean_return"],
            mean_return,
            "{run}"
        );
        assert_eq!(lab.json(&format!("verify {run}"))["runs"][0]["result"], "same");
        lab.ok(&format!("plot {run}"));
    }
    for run in ["v1/table", "v1/network", "v1/game"] {
        lab.ok(&format!("train --resume {run} --set train.episodes=50"));
        assert_eq!(lab.json(&format!("verify {run}"))["runs"][0]["result"], "same");
    }
}

#[test]
fn every_released_flag_and_choice_is_still_offered() {
    let lab = Sandbox::new();
    for (command, flags) in surface("flags") {
        let help = lab.ok(&format!("{command} -h"));
        let words: BTreeSet<&str> =
            help.split(|c: char| !c.is_alphanumeric() && c != '-').collect();
        for flag in flags.split(' ') {
            assert!(words.contains(flag), "`icelab {command}` has lost {flag}");
        }
    }
}

#[test]
fn every_released_name_and_config_key_is_still_known() {
    let listing = Sandbox::new().json("list");
    for (name, keys) in surface("keys") {
        let (section, name) = name.split_once('/').unwrap();
        let entry = listing[section].as_array().unwrap().iter().find(|entry| entry["name"] == name);
        let known = entry.unwrap_or_else(|| panic!("{name} is gone"))["keys"].as_array().unwrap();
        for key in keys.split_whitespace() {
            assert!(known.iter().any(|known| known["name"] == key), "{name} has lost {key}");
        }
    }
}

/// Every path into a JSON value, and each leaf's again with its type, as in `pairs[].a:text`.
fn add_paths(value: &Value, path: &str, paths: &mut BTreeSet<String>) {
    paths.insert(path.to_owned());
    let kind = match value {
        Value::Object(members) => {
            for (key, member) in members {
                add_paths(member, format!("{path}.{key}").trim_start_matches('.'), paths);
            }
            return;
        }
        Value::Array(items) => {
            for item in items {
                add_paths(item, &format!("{path}[]"), paths);
            }
            return;
        }
        Value::Null => return,
        Value::Bool(_) => "flag",
        Value::Number(_) => "number",
        Value::String(_) => "text",
    };
    paths.insert(format!("{path}:{kind}"));
}

#[test]
fn every_released_json_key_and_csv_column_is_still_written() {
    let lab = Sandbox::new();
    lab.write("blinker.rle", "x = 3, y = 1\n3o!\n");
    for (line, released) in surface("json") {
        let output = lab.run(&format!("{line} --json"));
        let mut paths = BTreeSet::new();
        add_paths(&serde_json::from_slice(&output.stdout).expect(&line), "", &mut paths);
        for path in released.split(' ') {
            assert!(paths.contains(path), "`icelab {line}` has lost {path}");
        }
    }
    for (line, header) in surface("csv") {
        let table = lab.ok(&format!("{line} --format csv"));
        assert!(table.starts_with(&header), "`icelab {line}` has moved a column: {table}");
    }
    for (log, header) in surface("logs") {
        assert!(lab.text(&log).starts_with(&header), "{log} has moved a column");
    }
}
