//! Work and memory in proportion to the job, and a word on every setting that has no effect.

use std::collections::BTreeSet;
use std::fs;
use std::process::Stdio;

use serde_json::Value;

use crate::sandbox::{Sandbox, number};

#[track_caller]
fn assert_noted(result: &Value, words: &str) {
    assert!(result["notes"].to_string().contains(words), "{words}: {}", result["notes"]);
}

#[test]
fn a_setting_without_effect_gets_a_note_but_not_once_it_is_resolved() {
    let lab = Sandbox::new();
    let network = "2048 --set learner.tuples=[[0,1]]";
    for (index, (config, note)) in [
        ("cliff-sweep", "[sweep] is passed over"),
        ("cliff --set learner.trace=accumulating", "`learner.trace` has no effect"),
        ("cliff --set eval.every=9", "`eval.every` has no effect while `eval.episodes` is 0"),
        ("cliff --set exploration.epsilon={start=1,end=0,over=900}", "never reaches its `end`"),
        ("ice --set exploration.epsilon.decay=constant", "`exploration.epsilon.end` has no effect"),
        (&format!("{network} --set learner.phases=[{{from=900,alpha=0.5}}]"), "phase 1 of"),
        (&format!("{network} --set learner.promote=false"), "`learner.promote` has no effect"),
    ]
    .into_iter()
    .enumerate()
    {
        let small = "--set train.episodes=2 --set eval.episodes=0 --set env.max_steps=5";
        let line = format!("sweep {config} {small} --set sweep.seeds=1 --dry-run");
        let line = if index == 0 { format!("train {config} {small} --out run") } else { line };
        assert_noted(&lab.json(&line), note);
    }
    assert_eq!(
        lab.json("train --resume run --set train.episodes=3")["notes"],
        Value::Array(Vec::new())
    );
}

#[test]
fn a_sweep_names_what_it_overrides_and_settings_that_are_twins() {
    let lab = Sandbox::new();
    let dry = |changes: &str| lab.json(&format!("sweep cliff-sweep --dry-run {changes}"));
    assert_eq!(dry("--set learner.alpha=0.1")["notes"], Value::Array(Vec::new()));
    assert_noted(&dry("--set learner.kind=double-q"), "`learner.kind` has no effect");
    assert_noted(&dry("--set sweep.variants.v.learner.kind=sarsa"), "of the variant `v`");
    assert_noted(&dry("--set sweep.variants={a={},b={learner.alpha=0.5}}"), "the same config");
    assert_noted(&dry("--set sweep.seeds=[1,2] --set seed=5"), "`seed` has no effect");
}

#[test]
fn a_default_step_limit_that_binds_is_named() {
    let lab = Sandbox::new();
    lab.write(
        "horizon.csv",
        "state,action,next_state,probability,reward,terminal\n\
         run,go,run,0.998,1,false\nrun,go,stop,0.002,1,true\n",
    );
    let bound = lab.json("solve table:file=horizon.csv");
    assert!((number(&bound["optimal_return"]) - (1.0 - 0.998f64.powi(100)) / 0.002).abs() < 1e-9);
    assert_noted(&bound, "`max_steps`");
    let free = lab.json("solve table:file=horizon.csv,max_steps=1e9");
    assert!((number(&free["optimal_return"]) - 500.0).abs() < 1e-9);
    for unbound in [free, lab.json("solve cliff")] {
        assert_eq!(unbound["notes"], Value::Array(Vec::new()));
    }
}

#[test]
fn hopeless_solves_and_counts_are_refused() {
    let lab = Sandbox::new();
    lab.write("endless.csv", "state,action,next_state,reward\na,x,a,1\n");
    lab.fails("solve table:file=endless.csv,max_steps=1e15", 2, &["too large"]);
    lab.fails("perft gomoku --depth 50", 2, &["days", "lower --depth: 4"]);
    assert_eq!(lab.json("perft tictactoe --depth 50")["count"], 0);
}

fn settings_of(report: &Value) -> Vec<&str> {
    let trials = report["trials"].as_array().unwrap().iter();
    trials.map(|trial| trial["setting"].as_str().unwrap()).collect()
}

const DRAWS: &str = "sweep cliff --set train.episodes=1 --set eval.episodes=0 --set train.keep=curves \
    --set sweep.seeds=1 --set sweep.random.env.max_steps={low=1,high=4,whole=true}";

#[test]
fn random_draws_never_repeat_a_setting() {
    let lab = Sandbox::new();
    for samples in [4, 9] {
        let report = lab.json(&format!("{DRAWS} --set sweep.samples={samples} --dry-run"));
        let settings = settings_of(&report);
        assert_eq!((settings.len(), settings.iter().collect::<BTreeSet<_>>().len()), (4, 4));
        assert_eq!(report["notes"].to_string().contains("only 4 different draws"), samples == 9);
    }
}

#[test]
fn a_released_sweep_whose_draws_repeat_goes_on_as_it_began() {
    let lab = Sandbox::new();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1/repeats");
    lab.copy_in(fixture.as_ref(), "old");
    let report = lab.json(&format!("{DRAWS} --set sweep.samples=5 --out old"));
    let trials = report["trials"].as_array().unwrap();
    let trained = trials.iter().filter(|trial| trial["status"] == "trained").count();
    assert_eq!((trials.len(), trained), (5, 4));
}

#[test]
fn two_sweeps_into_one_folder_share_its_trials() {
    let lab = Sandbox::new();
    let line = "sweep cliff-sweep --set sweep.seeds=8 --set train.episodes=200 --out both --json";
    let start = || lab.command(line).stdout(Stdio::piped()).spawn().unwrap();
    let mut trained = 0;
    for sweep in [start(), start()] {
        let output = sweep.wait_with_output().unwrap();
        assert!(output.status.success());
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        for trial in report["trials"].as_array().unwrap() {
            assert!(trial["status"] == "trained" || trial["status"] == "skipped", "{trial}");
            trained += usize::from(trial["status"] == "trained");
        }
    }
    assert_eq!(trained, 16);
}

#[test]
fn a_sweeps_memory_is_shared_among_the_trials_that_run() {
    let lab = Sandbox::new();
    let plan = |seeds| {
        let report = lab.json(&format!(
            "sweep 2048 --set learner.kind=q-learning --set sweep.max_memory_mb=1000 \
             --set sweep.seeds={seeds} --threads 8 --dry-run"
        ));
        ["at_once", "memory_mb"].map(|key| number(&report[key]))
    };
    assert_eq!([plan(1), plan(2), plan(20)], [[1.0, 1000.0], [2.0, 1000.0], [8.0, 1000.0]]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_the_process_is_seen() {
    let lab = Sandbox::new();
    let sweep = "sweep 2048 --set learner.kind=q-learning --set sweep.seeds=1 --dry-run --json";
    let script = format!("ulimit -v 1024000; exec '{}' {sweep}", env!("CARGO_BIN_EXE_icelab"));
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", &script]).current_dir(lab.path("")).output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["memory_mb"], 500);
}

#[cfg(target_os = "linux")]
#[test]
fn a_policy_that_the_machine_cannot_hold_is_refused_and_one_that_it_can_is_played() {
    let lab = Sandbox::new();
    let train = "train 2048-fast --set train.episodes=1 --set eval.episodes=0";
    lab.ok(&format!("{train} --set learner.hashed_weights=1e5 --set learner.tuples=8x6 --out run"));
    let eval = |policy: &str, megabytes: u64| {
        let (program, kilobytes) = (env!("CARGO_BIN_EXE_icelab"), megabytes * 1024);
        let eval = format!("eval {policy} --episodes 1 --threads 1");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("ulimit -v {kilobytes}; exec '{program}' {eval}")]);
        let output = shell.current_dir(lab.path("")).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let (is_played, error) = eval("run", 400);
    assert!(!is_played && error.contains("needs 513 MB, and this machine allows 400"), "{error}");
    // With the sums of its coherence it would take three times as much.
    assert_eq!(eval("run", 1200), (true, String::new()));

    let file = std::fs::File::options().write(true).open(lab.path("run/policy.safetensors"));
    file.unwrap().set_len(700 << 20).unwrap();
    let (is_played, error) = eval("run", 1200);
    assert!(!is_played && error.contains("takes 1400 MB, and this machine allows 1200"), "{error}");
}

#[test]
fn a_plot_of_very_many_settings_draws_the_best() {
    let lab = Sandbox::new();
    let limits: Vec<String> = (1..=70).map(|limit| limit.to_string()).collect();
    lab.write("one.csv", "state,action,next_state,reward\na,x,a,1\n");
    let report = lab.json(&format!(
        "sweep table --set env.file=one.csv --set train.episodes=2 --set eval.episodes=1 \
         --set train.keep=curves --set sweep.seeds=1 --set sweep.grid.env.max_steps=[{}] --out many",
        limits.join(",")
    ));
    assert_noted(&report, "of 70 curves");
    lab.ok("plot many -o many.svg");
    let picture = lab.text("many.svg");
    assert!(picture.contains("max_steps=50") && !picture.contains("max_steps=49"));
}

#[test]
fn a_resumed_run_leaves_its_event_file_alone_and_adds_one_that_sorts_later() {
    let lab = Sandbox::new();
    let files = || {
        let entries = fs::read_dir(lab.path("run/tensorboard/curve")).unwrap().map(Result::unwrap);
        let contents = entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap()));
        contents.collect::<BTreeSet<_>>()
    };
    lab.ok("train ice --set train.episodes=5 --set train.tensorboard=true --out run");
    let before = files();
    lab.ok("train --resume run --set train.episodes=9");
    let after = files();
    assert_eq!((after.len(), after.first()), (2, before.first()));
    assert!(after.last().unwrap().1.len() > before.first().unwrap().1.len());
}
