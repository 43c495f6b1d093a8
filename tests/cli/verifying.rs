//! What `verify` says of honest folders, of edited ones, and of a class with copies in it.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const LAKE: &str = "frozen-lake --set train.episodes=200 --set eval.episodes=20";
const TILES: &str =
    "2048 --set learner.tuples=[[0,1,2]] --set train.episodes=40 --set eval.episodes=2";
const GAME: &str = "tictactoe --set train.episodes=60 --set eval.episodes=4 --set eval.every=20";

#[derive(Clone, Copy)]
enum Edit<'a> {
    Remove(&'a str),
    Write(&'a str, &'a str),
    /// The first such text in a file.
    Replace(&'a str, &'a str, &'a str),
    /// A file or a folder, from another run.
    Take(&'a str, &'a str),
    /// A value of a JSON file, by its pointer.
    Json(&'a str, &'a str, f64),
    /// A cell of a log, by its line from the end and its column.
    Cell(&'a str, usize, usize, &'a str),
    DropLine(&'a str, usize),
}

use Edit::*;

fn remove(lab: &Sandbox, name: &str) {
    let path = lab.path(name);
    fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
}

fn edited_copy(lab: &Sandbox, original: &str, copy: &str, edits: &[Edit]) {
    lab.copy_in(&lab.path(original), copy);
    let own = |file: &str| format!("{copy}/{file}");
    let edit_lines = |file: &str, edit: &dyn Fn(&mut Vec<String>)| {
        let mut lines: Vec<String> = lab.text(&own(file)).lines().rev().map(String::from).collect();
        edit(&mut lines);
        lab.write(&own(file), lines.into_iter().rev().map(|line| line + "\n").collect::<String>());
    };
    for &edit in edits {
        match edit {
            Remove(file) => remove(lab, &own(file)),
            Write(file, text) => lab.write(&own(file), text),
            Replace(file, from, to) => {
                assert!(lab.text(&own(file)).contains(from), "{file} has no {from}");
                lab.write(&own(file), lab.text(&own(file)).replacen(from, to, 1));
            }
            Take(file, from) if lab.path(from).is_dir() => lab.copy_in(&lab.path(from), &own(file)),
            Take(file, from) => lab.write(&own(file), fs::read(lab.path(from)).unwrap()),
            Json(file, pointer, value) => {
                let mut all: Value = serde_json::from_str(&lab.text(&own(file))).unwrap();
                let is_whole = value.fract() == 0.0;
                *all.pointer_mut(pointer).unwrap() =
                    if is_whole { json!(value as u64) } else { json!(value) };
                lab.write(&own(file), all.to_string());
            }
            Cell(file, line, column, value) => edit_lines(file, &|lines| {
                let mut cells: Vec<&str> = lines[line].split(',').collect();
                cells[column] = value;
                lines[line] = cells.join(",");
            }),
            DropLine(file, line) => edit_lines(file, &|lines| drop(lines.remove(line))),
        }
    }
}

fn verify(lab: &Sandbox, arguments: &str) -> (Option<i32>, Vec<Value>) {
    let output = lab.run(&format!("verify {arguments} --keep-going --json"));
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    (output.status.code(), result["runs"].as_array().unwrap().clone())
}

/// Each case is a run, edits to a copy of it, and the result with some words of its reason.
#[track_caller]
fn assert_cases(lab: &Sandbox, cases: &[(&str, &[Edit], &str, &str)]) {
    let mut wrong = Vec::new();
    for (index, &(run, edits, result, words)) in cases.iter().enumerate() {
        edited_copy(lab, run, &format!("case-{index}"), edits);
        let (code, rows) = verify(lab, &format!("case-{index}"));
        let is_expected = |row: &Value| {
            row["result"] == result && row["reason"].as_str().unwrap().contains(words)
        };
        let fails = matches!(result, "different" | "broken");
        if !rows.iter().any(is_expected) || code != Some(fails.into()) {
            wrong.push(format!("case {index} is not {result} by `{words}`: {}", json!(rows)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_edit_of_a_run_is_found_or_named() {
    let lab = Sandbox::new();
    lab.ok(&format!("train {LAKE} --out run"));
    lab.ok(&format!("train {LAKE} --seed 2 --set train.keep=policy --out light"));
    lab.ok(&format!("sweep {LAKE} --set sweep.seeds=1 --out again"));
    lab.ok(&format!("train {LAKE} --set train.keep=curves --set train.steps=900 --out curves"));
    lab.ok(&format!("train {LAKE} --set learner.warm_start=run --out warm"));
    let (config, result, policy) = ("config.toml", "result.json", "policy.safetensors");
    let checkpoint = "checkpoint.safetensors";
    let whole = verify(&lab, "run").1.remove(0);
    assert_eq!([&whole["result"], &whole["reason"]], ["same", "trained again for 200 episodes"]);
    let nonsense = Replace(config, "[eval]", "[eval]\nvs = \"nonsense\"");
    let raised = [Json(result, "/score/0", 0.99), Cell("eval.csv", 0, 3, "0.99")];
    assert_cases(
        &lab,
        &[
            ("run", &[nonsense], "broken", "one player"),
            ("run", &[Remove(policy)], "different", "no policy.safetensors"),
            ("run", &[Remove(policy), Json(result, "/threads", 2.0)], "different", "threads"),
            ("run", &[Remove(policy), Remove(result)], "broken", "neither"),
            ("run", &[Json(result, "/threads", 2.0)], "different", "threads"),
            ("curves", &[Json(result, "/threads", 2.0)], "different", "trains on one"),
            ("curves", &[Json(result, "/threads", 0.0)], "different", "imported"),
            ("run", &raised[..1], "different", "0.99"),
            ("run", &raised, "different", "eval.csv"),
            ("curves", &raised, "different", "training again"),
            ("run", &[Json(result, "/episodes", 100.0)], "different", "100 episodes"),
            ("curves", &[Json(result, "/steps", 800.0)], "different", "budget"),
            ("run", &[Json(result, "/seconds", 7.0)], "different", "seconds"),
            ("run", &[Take("best", "light/best")], "different", "seed 2"),
            ("run", &[Take(policy, "run/best/policy.safetensors")], "different", "best/"),
            (
                "run",
                &[Take("best/policy.safetensors", "run/policy.safetensors")],
                "different",
                "best/",
            ),
            ("run", &[Take(checkpoint, "warm/checkpoint.safetensors")], "different", "warm_start"),
            // The same seed and settings, but other times.
            (
                "run",
                &[Take(checkpoint, "again/1-base/seed-1/checkpoint.safetensors")],
                "different",
                "seconds",
            ),
            ("run", &[Take("curve.png", "light/curve.png")], "different", "curve.png"),
            (
                "run",
                &[Replace("best/config.toml", "0.995", "0.9")],
                "different",
                "best/config.toml",
            ),
            (
                "run",
                &[Replace("best/config.toml", "]\nepisodes = ", "]\nepisodes = 1")],
                "different",
                "best/config",
            ),
            (
                "light",
                &[Replace(config, "max_steps = 100", "max_steps = 99")],
                "different",
                "max_steps",
            ),
            (
                "curves",
                &[Replace(config, "steps = 900", "steps = 500")],
                "different",
                "training again",
            ),
            (
                "warm",
                &[Take("start.safetensors", "light/policy.safetensors")],
                "different",
                "another policy",
            ),
            ("warm", &[Remove("start.safetensors")], "broken", "start.safetensors"),
            ("light", &[DropLine("curve.csv", 5)], "different", "curve.csv"),
            ("light", &[DropLine("eval.csv", 0)], "different", "eval.csv"),
            ("light", &[Remove(result), Cell("eval.csv", 0, 4, "3")], "different", "mean_steps 3"),
            ("light", &[Replace("curve.csv", "truncated", "other")], "different", "no column"),
            ("light", &[Remove("eval.csv")], "different", "no eval.csv"),
            ("light", &[Replace("curve.csv", "alpha\n", "alpha,mine\n")], "same", "column mine"),
            ("run", &[Write("curve.png", "a drawing")], "same", "not checked: curve.png"),
            ("run", &[Write("best/a", ""), Write("z/b", "")], "same", "not checked: best/a, z/"),
            ("run", &[Remove(checkpoint), Remove("best")], "same", "missing: checkpoint"),
            ("run", &[Remove(result)], "same", "unfinished"),
            ("warm", &[], "same", "not checked: start.safetensors"),
            ("curves", &[], "same", "it kept no policy"),
        ],
    );
}

#[test]
fn what_a_kill_or_an_extension_leaves_is_the_same() {
    let lab = Sandbox::new();
    // Its only evaluation is at its end, which the longer run passes without one.
    lab.ok("train cliff --set train.episodes=300 --set eval.every=1000 --set eval.episodes=1 --out short");
    lab.copy_in(&lab.path("short"), "long");
    lab.ok("train --resume long --set train.episodes=400");
    assert_eq!(lab.policy("long/best"), lab.policy("short/best"));
    let killed = [
        Remove("result.json"),
        Take("policy.safetensors", "short/policy.safetensors"),
        Take("curve.png", "short/curve.png"),
        Take("checkpoint.safetensors", "short/checkpoint.safetensors"),
    ];
    let curve = lab.text("long/curve.csv");
    let torn = [&killed[..], &[Write("curve.csv", &curve[..curve.len() - 2])]].concat();
    let forged = [&killed[..], &[Cell("curve.csv", 2, 3, "-1")]].concat();
    assert_cases(
        &lab,
        &[
            ("long", &[], "same", "for 400"),
            ("long/best", &[], "same", "for 300"),
            ("long", &killed, "same", "for 300"),
            ("long", &killed[..3], "same", "for 300"),
            ("long", &torn, "same", "last line of curve.csv"),
            ("long", &forged, "different", "mean_return -1,"),
        ],
    );
}

#[test]
fn a_run_that_cannot_be_repeated_is_still_held_against_itself() {
    let lab = Sandbox::new();
    lab.ok(&format!("train {TILES} --threads 2 --out threads"));
    lab.ok(&format!("train {GAME} --set eval.vs=random --set train.keep=policy --out game"));
    lab.ok(&format!("train {GAME} --set eval.vs=game --set train.keep=policy --out judged"));
    lab.ok(&format!("train {GAME} --set eval.vs=random --set train.opponent=game --out taught"));
    fs::rename(lab.path("game"), lab.path("moved")).unwrap();
    let (config, result) = ("config.toml", "result.json");
    let lowered = [Json(result, "/score/0", 0.125), Cell("eval.csv", 0, 3, "0.125")];
    assert_cases(
        &lab,
        &[
            ("threads", &[], "unverifiable", "2 threads"),
            ("threads", &lowered, "different", "evaluating its policy again"),
            ("threads", &[Cell("curve.csv", 3, 3, "1")], "different", "by its checkpoint"),
            ("threads", &[Replace(config, "seed = 1", "seed = 2")], "different", "seed"),
            ("threads", &[Remove("policy.safetensors")], "different", "no policy"),
            ("taught", &[], "unverifiable", "played `game`"),
            ("taught", &lowered, "different", "evaluating its policy again"),
            ("judged", &[], "unverifiable", "evaluated against `game`"),
            ("judged", &[Cell("curve.csv", 3, 4, "1")], "different", "training again"),
            (
                "moved",
                &[Remove("best"), Replace(config, "\"random\"", "\"nonsense\"")],
                "different",
                "vs_nonsense",
            ),
            ("moved", &[Replace(config, "\"self\"", "\"mcts:ms=1\"")], "different", "opponent"),
        ],
    );
    assert_eq!(verify(&lab, "threads moved --strict").0, Some(1));
    assert_eq!(verify(&lab, "moved --strict").0, Some(0));
}

#[test]
fn a_sweep_has_the_trials_that_it_describes() {
    let lab = Sandbox::new();
    let grid = "--set sweep.seeds=2 --set sweep.grid.learner.alpha=[0.1,0.5]";
    lab.ok(&format!("sweep cliff --set train.episodes=20 --set eval.episodes=0 {grid} --out s"));
    let (manifest, trial) = ("sweep.json", "1-alpha-0.1/seed-1");
    assert_cases(
        &lab,
        &[
            ("s", &[], "same", "the sweep's curve.png"),
            ("s", &[Remove("1-alpha-0.1/seed-2/result.json")], "different", "no result.json"),
            ("s", &[Remove(trial)], "different", "no result.json"),
            ("s", &[Take(trial, "s/1-alpha-0.1/seed-2")], "different", "has seed 2"),
            ("s", &[Take(trial, "s/2-alpha-0.5/seed-1")], "different", "`alpha = 0.1`"),
            ("s", &[Json(manifest, "/seeds/1", 3.0)], "different", "does not list it"),
            ("s", &[Json(manifest, "/seeds/1", 1.0)], "broken", "listed twice"),
            ("s", &[Replace(manifest, "episodes = 20", "episodes = 10")], "different", "episodes"),
            ("s", &[Json(manifest, "/settings/0/values/learner.alpha", 0.2)], "different", "0.2"),
            ("s", &[Replace(manifest, "alpha=0.1", "alpha=0.9")], "different", "calls it"),
            ("s", &[Replace(manifest, "\"return\"", "\"fewest-steps\"")], "different", "objective"),
        ],
    );
}

#[test]
fn a_class_has_its_copies_and_its_other_settings_marked() {
    let lab = Sandbox::new();
    lab.ok(&format!("train {LAKE} --out ann"));
    lab.ok(&format!("train {LAKE} --out bob"));
    lab.ok(&format!("train {LAKE} --set env.slippery=false --set env.max_steps=50 --out cy"));
    lab.ok(&format!("train {LAKE} --set learner.warm_start=cy --out dee"));
    // Only the checkpoint still has Ann's clock.
    let hidden = [Remove("result.json"), Remove("curve.csv"), Remove("eval.csv")];
    edited_copy(&lab, "ann", "eve", &hidden);
    // And here only the logs.
    let hidden = [Remove("checkpoint.safetensors"), Json("result.json", "/seconds", 9.0)];
    edited_copy(
        &lab,
        "ann",
        "fay",
        &[hidden[0], hidden[1], Replace("config.toml", "seed = 1", "seed = 7")],
    );
    let (_, rows) = verify(&lab, "ann bob cy dee eve fay ./cy cy/best");
    let column =
        |key: &str| rows.iter().map(|row| row[key].as_str().unwrap_or("")).collect::<Vec<_>>();
    assert_eq!(column("copy_of"), ["eve", "", "", "", "ann", "ann", "", ""]);
    assert_eq!(column("same_result_as"), ["", "ann", "", "", "", "", "", ""]);
    assert_eq!(column("started_from"), ["", "", "", "cy", "", "", "", ""]);
    let easier = "trained with slippery=false, not true, and max_steps=50, not 100";
    assert_eq!(column("other_setting"), ["", "", easier, "", "", "", easier, easier]);
    assert_eq!(rows[0]["exact_value"], lab.json("inspect ann")["exact"]["expected_return"]);

    let csv = lab.ok("verify ann cy --env frozen-lake:slippery=false,max_steps=50 --format csv");
    let rows: Vec<csv::StringRecord> =
        csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect();
    assert!(csv.starts_with("run,result,reason,learner,trained_episodes,"), "{csv}");
    assert_eq!(
        [&rows[1][3], &rows[1][4], &rows[1][7], &rows[1][8]],
        ["q-learning", "200", "1", ""]
    );
    assert!(rows[0][8].contains("slippery=true, not false"));
    for command in ["verify", "compare --episodes 2", "compare --episodes 2 --format markdown"] {
        assert!(lab.ok(&format!("{command} ann bob")).contains("\n- bob: same result as ann"));
    }
    assert!(lab.ok("verify ann bob cy dee/best").lines().all(|line| line.len() <= 120));
}

#[test]
fn a_sweep_over_environments_has_no_odd_one_out() {
    let lab = Sandbox::new();
    let grid = "--set sweep.seeds=1 --set sweep.grid.env.slippery=[true,false]";
    lab.ok(&format!("sweep {LAKE} {grid} --out s"));
    let second = verify(&lab, "s").1.remove(1);
    assert!(second["other_setting"].is_null() && second["exact_value"].is_null(), "{second}");
    assert!(verify(&lab, "s --env frozen-lake").1[1]["other_setting"].is_string());
}

#[test]
fn an_archive_or_a_nested_run_is_told_so() {
    let lab = Sandbox::new();
    lab.write("ann.zip", b"PK\x03\x04");
    lab.write("bob/homework/runs/cliff/curve.csv", "");
    lab.write("cy/run.tar.gz", "");
    lab.fails("verify ann.zip", 2, &["ann.zip is an archive", "unpack"]);
    lab.fails("eval ann.zip", 2, &["unpack the archive ann.zip"]);
    lab.fails("verify bob", 2, &["nested", "bob/homework/runs/cliff"]);
    lab.fails("inspect bob", 2, &["nested", "bob/homework/runs/cliff"]);
    lab.fails("verify cy", 2, &["unpack the archive cy/run.tar.gz"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_verify_and_leaves_no_scratch_folder() {
    use rustix::process::{Pid, Signal, kill_process};

    let lab = Sandbox::new();
    lab.ok("train cliff --set train.episodes=20 --set eval.episodes=0 --set train.keep=curves --out run");
    let endless = [
        Remove("curve.png"),
        Replace("config.toml", "episodes = 20", "episodes = 9000000000"),
        Json("result.json", "/episodes", 9e9),
        Cell("curve.csv", 0, 0, "9000000000"),
    ];
    edited_copy(&lab, "run", "endless", &endless);
    fs::create_dir(lab.path("scratch")).unwrap();
    let mut command = lab.command("verify endless endless --keep-going");
    let mut child = command.env("TMPDIR", lab.path("scratch")).spawn().unwrap();
    let is_empty = || fs::read_dir(lab.path("scratch")).unwrap().next().is_none();
    assert!(crate::sandbox::eventually(|| !is_empty()));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(is_empty());
}
