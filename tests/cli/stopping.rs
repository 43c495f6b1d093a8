//! Work that would never end by itself stops when it is told to, and nothing is lost.

#[cfg(unix)]
use std::fs;
use std::ops::ControlFlow;
use std::process::{Child, Stdio};

use icelab::{Config, Lab, Stop, TrainOptions};
use serde_json::Value;

use crate::sandbox::{Sandbox, eventually, number};

const ENDLESS: &str = "
    env = { kind = 'table', file = 'endless.csv', max_steps = 1e15 }
    learner = { kind = 'q-learning', alpha = 1e-9, gamma = 1.0 }";
#[cfg(unix)]
const SLOW_SEARCH: &str = "mcts:sims=1000000000";

fn endless() -> Sandbox {
    let lab = Sandbox::new();
    lab.write("endless.csv", "state,action,next_state,reward\na,x,a,1\n");
    lab.write("endless.toml", ENDLESS);
    lab
}

/// Starts a command, and waits until it has written `file`.
fn started(lab: &Sandbox, line: &str, file: &str) -> Child {
    let mut command = lab.command(&format!("{line} --json"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| lab.path(file).exists()), "{line}");
    child
}

/// The exit code and the result of a command that must now end.
fn ended(mut child: Child) -> (Option<i32>, Value) {
    let has_ended = eventually(|| child.try_wait().unwrap().is_some());
    let _ = child.kill();
    let output = child.wait_with_output().unwrap();
    assert!(has_ended);
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

#[cfg(unix)]
fn send(child: &Child, signal: &str) {
    let kill = format!("kill {signal} {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[cfg(unix)]
fn signalled(child: Child, signal: &str) -> (Option<i32>, Value) {
    std::thread::sleep(std::time::Duration::from_millis(100));
    send(&child, signal);
    ended(child)
}

fn verdict(lab: &Sandbox, run: &str) -> Value {
    lab.json(&format!("verify {run}"))["runs"][0]["result"].take()
}

/// In the endless table every step but the one that was cut adds alpha to the one Q-value.
fn assert_all_steps_were_learned(lab: &Sandbox, run: &str, report: &Value) {
    let replay = lab.json(&format!("replay {run} --env table:file=endless.csv,max_steps=1"));
    let learned_steps = number(&replay["values"][0][0]) / 1e-9;
    let steps = number(&report["steps"]) - number(&report["episodes"]);
    assert!(steps > 1000.0 && (learned_steps - steps).abs() < 0.4, "{learned_steps} of {steps}");
}

#[test]
fn a_budget_of_time_cuts_an_endless_episode_and_its_evaluation_and_the_run_repeats() {
    let lab = endless();
    let line = "train endless.toml --set train.seconds=0.01 --out run";
    let (code, report) = ended(started(&lab, line, "run/curve.csv"));
    assert_eq!((code, &report["stop"], &report["episodes"]), (Some(0), &"time".into(), &1.into()));
    let notes = report["notes"].to_string();
    assert!(notes.contains("episode 0 was cut") && notes.contains("no evaluation"), "{notes}");
    assert_all_steps_were_learned(&lab, "run", &report);
    assert_eq!(verdict(&lab, "run"), "same");
}

#[cfg(unix)]
#[test]
fn a_signal_cuts_an_endless_episode_and_a_resumed_run_keeps_all_of_it() {
    let lab = endless();
    let (code, first) =
        signalled(started(&lab, "train endless.toml --out run", "run/curve.csv"), "-INT");
    assert_eq!((code, &first["stop"]), (Some(130), &"interrupted".into()));
    fs::remove_file(lab.path("run/curve.csv")).unwrap();
    let (code, second) = signalled(started(&lab, "train --resume run", "run/curve.csv"), "-TERM");
    assert_eq!((code, &second["episodes"]), (Some(143), &2.into()));
    assert_all_steps_were_learned(&lab, "run", &second);
    assert_eq!(verdict(&lab, "run"), "same");
}

#[cfg(unix)]
#[test]
fn a_signal_stops_a_search_in_an_evaluation_or_in_training() {
    let lab = Sandbox::new();
    let game =
        "train connect-four --set env.size=6x5 --set learner.tuples=lines --set env.openings=0";
    for (run, setting) in [
        ("rival", format!("eval.vs={SLOW_SEARCH}")),
        ("deep", "eval.vs=alphabeta:depth=60".to_owned()),
        ("opponent", format!("train.opponent={SLOW_SEARCH}")),
    ] {
        let line = format!("{game} --set train.episodes=3 --set {setting} --out {run}");
        let (code, _) = signalled(started(&lab, &line, &format!("{run}/eval.csv")), "-INT");
        assert_eq!(code, Some(130), "{run}");
        lab.ok(&format!("eval {run} --episodes 2"));
    }
}

#[test]
fn time_that_ends_in_the_opponents_first_move_leaves_files_that_agree() {
    let lab = Sandbox::new();
    let train = "train tictactoe --set train.opponent=mcts:ms=60000 --set env.openings=0 \
                 --set train.seconds=0.01 --set eval.vs=random --set eval.episodes=2 --set eval.every=1";
    // With seed 2 the opponent begins the first episode, and with seed 3 only the second.
    assert_eq!(lab.json(&format!("{train} --seed 2 --out none"))["episodes"], 0);
    assert_eq!(verdict(&lab, "none"), "unverifiable");
    let seconds = number(&lab.json(&format!("{train} --seed 3 --out one"))["seconds"]) + 0.01;
    let report = lab.json(&format!("train --resume one --set train.seconds={seconds}"));
    assert_eq!((&report["stop"], &report["episodes"]), (&"time".into(), &1.into()));
    assert_eq!(lab.column("one/eval.csv", "episodes"), [1.0]);
    assert_eq!(verdict(&lab, "one"), "unverifiable");
}

#[cfg(unix)]
#[test]
fn a_signal_stops_a_sweep_of_endless_trials() {
    let lab = endless();
    let line = "sweep endless.toml --set sweep.seeds=1 --out all";
    let (code, report) = signalled(started(&lab, line, "all/1-base/seed-0/curve.csv"), "-INT");
    assert_eq!((code, &report["trials"][0]["status"]), (Some(130), &"waiting".into()));
    assert!(lab.path("all/1-base/seed-0/checkpoint.safetensors").exists());
}

#[test]
fn a_callers_progress_is_heard_within_an_endless_episode() {
    let lab = endless();
    let mut options = TrainOptions::default();
    options.out = Some(lab.path("run"));
    options.on_progress = Some(&|_| ControlFlow::Break(()));
    let config = Config::load(lab.path("endless.toml").to_str().unwrap()).unwrap();
    assert_eq!(Lab::new().train(&config, &options).unwrap().stop, Stop::Interrupted);
}

#[test]
fn a_recorded_cut_repeats_for_a_network_with_restarts_across_a_resume() {
    let lab = Sandbox::new();
    let train = "train 2048 --set learner.tuples=[[0,1,2]] --set learner.lambda=0.5 \
                 --set learner.restarts=1 --set eval.episodes=0 --set train.log_every=1";
    let cut = "--set train.cut_episodes=[[1,7]]";
    lab.ok(&format!("{train} --set train.episodes=4 {cut} --out whole"));
    lab.ok(&format!("{train} --set train.episodes=2 {cut} --set eval.every=1 --out parts"));
    lab.ok("train --resume parts --set train.episodes=4");
    let steps = lab.column("whole/curve.csv", "steps");
    assert_eq!(steps[1] - steps[0], 7.0);
    assert_eq!(lab.column("whole/curve.csv", "truncated"), [0.0, 1.0, 0.0, 0.0]);
    assert_eq!(lab.policy("parts"), lab.policy("whole"));
}

#[cfg(unix)]
#[test]
fn a_run_whose_folder_is_removed_or_renamed_is_saved_anew_and_says_so() {
    let lab = Sandbox::new();
    for run in ["removed", "replaced"] {
        let line = format!(
            "train cliff --set train.episodes=1e12 --set eval.every=100 --set eval.episodes=1 --out {run}"
        );
        let child = started(&lab, &line, &format!("{run}/best/policy.safetensors"));
        send(&child, "-STOP");
        fs::rename(lab.path(run), lab.path("moved")).unwrap();
        fs::remove_dir_all(lab.path("moved")).unwrap();
        if run == "replaced" {
            lab.write("replaced/thesis.txt", "mine");
        }
        send(&child, "-CONT");
        let (_, report) = signalled(child, "-INT");
        let saved_in = report["run"].as_str().unwrap();
        assert_ne!(saved_in, "replaced");
        assert!(report["notes"].to_string().contains("removed or renamed"), "{report}");
        assert!(lab.path(saved_in).join("best/policy.safetensors").exists());
        assert_eq!(verdict(&lab, saved_in), "same");
    }
    assert_eq!(lab.text("replaced/thesis.txt"), "mine");
}
