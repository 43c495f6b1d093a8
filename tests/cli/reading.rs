//! Files as people have them give the right value, a note, or a refusal.

use std::fs;
use std::path::Path;

use crate::sandbox::{Sandbox, number};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
}

fn with_file(name: &str) -> Sandbox {
    let lab = Sandbox::new();
    lab.write(name, fixture(&format!("files/{name}")));
    lab
}

#[test]
fn awkward_tables_give_their_value() {
    for (file, value, note) in [
        ("quoted-hash.csv", -2.0, "`notes` is not used"),
        ("hash-row.csv", 50.0, "is read as a row"),
        ("json-terminal.json", 1.0, "`b` is never played"),
        ("json-start.json", 1.0, ""),
        ("nfd.csv", -2.525, ""),
        ("case.csv", -50.0, "`home` and `Home` look alike"),
        ("rounding.json", 3.0, ""),
        ("header.csv", 198.0, ""),
        ("bracket-title.csv", 5.0, "taken for a title"),
    ] {
        let solved = with_file(file).json(&format!("solve table:file={file}"));
        assert!((number(&solved["optimal_return"]) - value).abs() < 1e-9, "{file}: {solved}");
        assert!(solved["notes"].to_string().contains(note), "{file}: {solved}");
    }
}

#[test]
fn a_json_table_may_set_its_step_limit() {
    let lab = with_file("json-terminal.json");
    for (more, limit) in [("", "max_steps=5"), (",max_steps=9", "max_steps=9")] {
        let solved = lab.json(&format!("solve table:file=json-terminal.json{more}"));
        assert!(solved["env"].as_str().unwrap().ends_with(limit), "{solved}");
    }
}

#[test]
fn ambiguous_files_are_refused() {
    for (env, file, words) in [
        ("table:file", "blank-header.csv", "blank-header.csv:2: `true` stands in column 6"),
        ("table:file", "dup-column.csv", "two columns, `reward` and `reward`"),
        ("frozen-lake:map", "lake-hash.txt", "lake-hash.txt:2:1: unknown map character `#`"),
    ] {
        with_file(file).fails(&format!("solve {env}={file}"), 2, &[words]);
    }
}

#[test]
fn windows_text_keeps_its_letters() {
    let replay = with_file("cp1252.csv").ok("replay optimal --env table:file=cp1252.csv");
    assert!(replay.contains("pay €5") && replay.contains("it’s"), "{replay}");
}

#[test]
fn pasted_maps_are_solved() {
    let lake =
        with_file("lake-paste.txt").json("solve frozen-lake:map=lake-paste.txt,slippery=false");
    assert_eq!(lake["optimal_return"], 1.0);
    let lab = with_file("rock-letter.txt");
    lab.write("array.c", "int map[3][3] = {\n\t{0, 3, 0},\n\t{1, 1, 0},\n\t{1, 1, 2}\n};\n");
    for map in
        ["rock-letter.txt", "rock-letter.txt,legend.O=rock", "array.c,start=[0,0],legend.3=penguin"]
    {
        let solved = lab.json(&format!("solve ice:map={map}"));
        assert_eq!(solved["actions"], serde_json::json!(["right", "down"]), "{map}");
    }
}

#[test]
fn a_run_on_a_map_with_a_legend_needs_neither_file_nor_legend() {
    let lab = Sandbox::new();
    lab.write("maze.txt", "@o3o\nOOOE\n");
    lab.write(
        "a.toml",
        "learner.kind = 'q-learning'\ntrain.episodes = 5\n[env]\nkind = 'ice'\nmap = 'maze.txt'\n\
         legend = { O = 'rock', o = 'ice', 3 = 'penguin', '@' = 'start' }",
    );
    lab.ok("train a.toml --out run");
    fs::remove_file(lab.path("maze.txt")).unwrap();
    let config = lab.text("run/config.toml");
    assert!(config.contains("S.P.\n###E\n") && !config.contains("legend"), "{config}");
    lab.ok("eval run --episodes 1");
}

/// Each run was made by version 0.1.0, and `resumed.safetensors` is what that made of it next.
#[test]
fn released_runs_on_awkward_tables_verify_and_resume_alike() {
    for (run, file) in
        [("twins", None), ("gaps", Some("gaps.json")), ("decomposed", Some("decomposed.csv"))]
    {
        let lab = Sandbox::new();
        for name in [
            "config.toml",
            "curve.csv",
            "eval.csv",
            "result.json",
            "policy.safetensors",
            "checkpoint.safetensors",
        ] {
            lab.write(&format!("run/{name}"), fixture(&format!("v1-files/{run}/{name}")));
        }
        assert_eq!(lab.json("verify run")["runs"][0]["result"], "same", "{run}");
        let mut resume = "train --resume run --set train.episodes=40".to_owned();
        if let Some(file) = file {
            lab.write(file, fixture(&format!("v1-files/{file}")));
            resume += &format!(" --set env.file={file}");
        }
        lab.ok(&resume);
        let resumed = fixture(&format!("v1-files/{run}/resumed.safetensors"));
        assert!(lab.policy("run") == resumed, "{run}");
    }
}
