//! Nothing is lost: checkpoints, resuming and damaged files.

use std::fs;
use std::path::Path;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use icelab::rand::{RngExt, SeedableRng};

use crate::sandbox::{SMALL_PLOT, Sandbox, number};

/// A log without its column of seconds, which must be rising.
fn timeless(lab: &Sandbox, file: &str) -> Vec<String> {
    assert!(lab.column(file, "seconds").is_sorted(), "{file}");
    let without_seconds = |line: &str| {
        line.split(',')
            .enumerate()
            .filter(|cell| cell.0 != 2)
            .map(|cell| cell.1)
            .collect::<Vec<_>>()
            .join(",")
    };
    lab.text(file).lines().map(without_seconds).collect()
}

#[track_caller]
fn assert_same_run(lab: &Sandbox, a: &str, b: &str) {
    assert!(lab.policy(a) == lab.policy(b), "{}", lab.text(&format!("{a}/config.toml")));
    for log in ["curve.csv", "eval.csv"] {
        assert_eq!(timeless(lab, &format!("{a}/{log}")), timeless(lab, &format!("{b}/{log}")));
    }
}

fn spawn(lab: &Sandbox, line: &str) -> Child {
    lab.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn wait_for(path: &Path, child: &mut Child) {
    while !path.exists() && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(1));
    }
}

#[test]
fn an_extended_run_equals_an_unbroken_one_for_every_learner() {
    for training in [
        "frozen-lake",
        "frozen-lake --set learner.kind=sarsa --set learner.lambda=0.7 --set exploration.temperature=0.05",
        "taxi --set learner.kind=double-q",
        "frozen-lake --set learner.kind=prioritized-sweeping --set learner.planning_steps=2",
        "mountain-car",
        "cartpole-dqn --set env.max_steps=30 --set learner.buffer_size=2000",
        "cartpole-ppo --set env.max_steps=30 --set learner.envs=3",
        "ice-penguin --set learner.kind=reinforce --set learner.alpha=0.003",
        "frozen-lake --set learner.kind=linear-prediction --set learner.n=inf --set learner.tiles=5",
        "2048-fast --set learner.tuples=5x4 --set learner.stages=[256] --set learner.restarts=1 --set learner.curriculum=1 --set learner.hashed_weights=1e5 --set eval.every=2e4",
    ] {
        let lab = Sandbox::new();
        lab.ok(&format!(
            "train {training} --set train.episodes=133 --set eval.episodes=3 {SMALL_PLOT} --out run"
        ));
        assert_eq!(lab.json("train --resume run --set train.episodes=220")["episodes"], 220);
        lab.ok("train run/config.toml --out unbroken");
        assert_same_run(&lab, "run", "unbroken");
    }
}

#[test]
fn a_run_that_is_killed_at_100_moments_ends_as_an_unbroken_one() {
    let (lab, mut rng) = (Sandbox::new(), icelab::Rng::seed_from_u64(5));
    let training = "frozen-lake --set learner.kind=double-q --set train.episodes=1e9 --set train.checkpoint_seconds=0";
    let mut child = spawn(
        &lab,
        &format!("train {training} --set eval.every=500 --set eval.episodes=5 --out run"),
    );
    wait_for(&lab.path("run/policy.safetensors"), &mut child);
    for _ in 0..100 {
        sleep(Duration::from_micros(rng.random_range(0..40_000)));
        assert!(child.try_wait().unwrap().is_none(), "it went on from what the last kill left");
        child.kill().unwrap();
        child.wait().unwrap();
        lab.ok("eval run --episodes 1 --threads 1");
        child = spawn(&lab, "train --resume run");
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(lab.json("verify run")["runs"][0]["result"], "same");
    let rows = lab.text("run/curve.csv").lines().count();
    let reached: u64 = lab
        .text("run/curve.csv")
        .lines()
        .nth(rows - 2)
        .unwrap()
        .split(',')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    let end = format!("--set train.episodes={} --set train.checkpoint_seconds=60", 2 * reached);
    lab.ok(&format!("train --resume run {end}"));
    lab.ok("train run --out unbroken");
    assert_same_run(&lab, "run", "unbroken");
    let names = fs::read_dir(lab.path("run")).unwrap().map(|file| file.unwrap().file_name());
    assert!(!names.into_iter().any(|name| name.to_string_lossy().starts_with(".partial")));
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_last_checkpoint_whole() {
    let lab = Sandbox::new();
    lab.ok("train 2048 --set learner.tuples=5x4 --set train.episodes=30 --set eval.episodes=0 --out run");
    let checkpoint = fs::read(lab.path("run/checkpoint.safetensors")).unwrap();
    // A limit on the size of files refuses writes as a full disk does.
    let script = format!(
        "trap '' XFSZ; ulimit -f 40; exec '{}' train --resume run --set train.episodes=60",
        env!("CARGO_BIN_EXE_icelab")
    );
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(lab.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("cannot write run/checkpoint.safetensors")
    );
    assert!(fs::read(lab.path("run/checkpoint.safetensors")).unwrap() == checkpoint);
    lab.ok("train --resume run");
    lab.ok("train run --out unbroken");
    assert_same_run(&lab, "run", "unbroken");
}

#[test]
fn two_processes_cannot_write_one_run() {
    let lab = Sandbox::new();
    let mut child = spawn(&lab, "train ice --set train.seconds=100 --out run");
    wait_for(&lab.path("run/config.toml"), &mut child);
    let outputs = ["train --resume run", "train ice --out run"].map(|line| lab.run(line));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(outputs.each_ref().map(|output| output.status.code()), [Some(2); 2]);
    assert!(String::from_utf8_lossy(&outputs[0].stderr).contains("another process"));
}

#[test]
fn a_resumed_run_can_change_its_budget_and_nothing_that_it_learns_by() {
    let lab = Sandbox::new();
    lab.ok("train cliff --out run");
    let (policy, config) = (lab.policy("run"), lab.text("run/config.toml"));
    lab.fails("train --resume run --set learner.alpha=0.1", 2, &["`alpha = 0.5`", "warm_start"]);
    lab.fails("train --resume run --set train.episodes=10", 2, &["past that budget"]);
    lab.fails("train --resume nowhere", 2, &["not a run"]);
    assert_eq!(lab.json("train --resume run")["episodes"], 500);
    assert_eq!((lab.policy("run"), lab.text("run/config.toml")), (policy, config));
}

#[test]
fn the_best_policy_is_kept_beside_the_last() {
    let lab = Sandbox::new();
    lab.ok("train frozen-lake --set learner.alpha=0.9 --set train.episodes=2000 --out run");
    let returns = lab.column("run/eval.csv", "mean_return");
    let best = (0..returns.len()).rev().max_by(|&a, &b| returns[a].total_cmp(&returns[b])).unwrap();
    assert!(returns[best] > returns[returns.len() - 1] + 0.1, "{returns:?}");
    assert_eq!(
        number(&lab.json("train run/best")["episodes"]),
        lab.column("run/eval.csv", "episodes")[best]
    );
    assert_eq!(lab.json("compare run/best run")["pairs"][0]["verdict"], "better");
    assert_eq!(lab.json("verify run/best")["runs"][0]["result"], "same");
}

#[test]
fn keep_chooses_what_stays() {
    let lab = Sandbox::new();
    for (keep, kept) in [
        ("everything", [true; 4]),
        ("policy", [false, true, true, true]),
        ("curves", [false, false, false, true]),
    ] {
        lab.ok(&format!("train ice --set train.keep={keep} --out {keep}"));
        let files = ["checkpoint.safetensors", "policy.safetensors", "best", "curve.png"];
        assert_eq!(files.map(|file| lab.path(keep).join(file).exists()), kept);
        assert_eq!(lab.json(&format!("verify {keep}"))["runs"][0]["result"], "same");
    }
    lab.fails("train --resume policy --set train.episodes=9000", 2, &["kept no checkpoint"]);
}

#[test]
fn a_damaged_checkpoint_or_a_newer_result_is_refused() {
    let lab = Sandbox::new();
    lab.ok("train cliff --out run");
    let mut bytes = fs::read(lab.path("run/checkpoint.safetensors")).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    lab.write("run/checkpoint.safetensors", bytes);
    lab.fails("train --resume run", 2, &["checkpoint.safetensors", "damaged"]);
    lab.write(
        "run/result.json",
        lab.text("run/result.json").replace("_version\": 1", "_version\": 99"),
    );
    lab.fails("verify run", 2, &["format version 99", "upgrade"]);
}
