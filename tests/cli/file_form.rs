//! The tournament's file form, refereed.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, number};

/// An `eval` whose games have their folders in `games`.
fn referee(lab: &Sandbox, words: &[&str], keys: &str, arguments: &str) -> Command {
    fs::create_dir_all(lab.path("games")).unwrap();
    let mut command = lab.command(&format!("eval --json {arguments}"));
    command.arg(format!("program:cmd={},protocol=files,{keys}", json!(words)));
    command.env("TMPDIR", lab.path("games"));
    command
}

fn nothing_is_left(lab: &Sandbox) -> bool {
    fs::read_dir(lab.path("games")).unwrap().next().is_none()
}

fn evaluate(lab: &Sandbox, words: &[&str], keys: &str, arguments: &str) -> Value {
    let output = referee(lab, words, keys, arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(nothing_is_left(lab));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_bot_scores_through_files_what_its_agent_does() {
    let lab = Sandbox::new();
    let agent = "expectimax:depth=2";
    let bot = [env!("CARGO_BIN_EXE_icelab"), "bot", agent, "--name", "S&Y", "--files", "."];
    for env in ["2048:max_steps=40", "2048:size=3x3,max_steps=40"] {
        let episodes = format!("--env {env} --episodes 3");
        let direct = lab.json(&format!("eval {agent} {episodes}"));
        let refereed = evaluate(&lab, &bot, "ms=60000", &episodes);
        assert_eq!(refereed["mean_return"], direct["mean_return"]);
        assert!(number(&direct["mean_return"]) > 100.0);
    }
    assert!(!lab.path("mouvements.txt").exists());
    lab.fails("eval program:cmd=x,protocol=files --env road", 2, &["2048 alone"]);
}

/// Plays the four directions in turn, with `redirection` to append or to write anew.
#[cfg(unix)]
fn circling(redirection: &str) -> String {
    format!(
        "[ -e mine ] && exit; touch mine; read moves < moves.dat; printf 'ZED\\r\\n' > mouvements.txt
        k=0
        while read n score < configuration.txt; do
            [ $n = $k ] || continue
            set -- $moves; shift $((k % 4))
            printf '%s %s\\r\\n' $k $1 {redirection} mouvements.txt; k=$((k + 1)); echo thinking
        done"
    )
}

#[cfg(unix)]
#[test]
fn a_script_finds_its_files_and_plays_as_it_would_on_stdin() {
    let lab = Sandbox::new();
    let episodes = "--env 2048:max_steps=20 --episodes 3";
    lab.write("once.sh", "read k score; set -- H D B G; shift $((k % 4)); echo ZED $1");
    let once = lab.json(&format!("eval program:cmd=[\"sh\",\"once.sh\"],ms=60000 {episodes}"));
    lab.write("moves.dat", "H D B G\n");
    lab.write("mouvements.txt", "mine");
    for redirection in [">>", ">"] {
        lab.write("bot.sh", circling(redirection));
        let result = evaluate(&lab, &["sh", "bot.sh"], "ms=60000", episodes);
        assert_eq!(result["mean_return"], once["mean_return"], "{result}");
        assert_eq!(result["mean_steps"], 20.0);
    }
    assert_eq!(lab.text("mouvements.txt"), "mine");
}

#[cfg(unix)]
#[test]
fn a_program_that_misbehaves_forfeits_with_a_reason() {
    let forfeits = |script: &str, ms: u32, reason: &str| {
        let keys = format!("ms={ms},start_ms=0");
        let result =
            evaluate(&Sandbox::new(), &["sh", "-c", script], &keys, "--env 2048 --episodes 1");
        let given = result["forfeit_reasons"][0]["reason"].as_str().unwrap();
        assert!(given.contains(reason), "{result}");
    };
    forfeits("sleep 600", 50, "no move within 50 ms");
    forfeits("mkfifo mouvements.txt; sleep 600", 50, "no move within 50 ms");
    forfeits("echo 'it broke' >&2; exit 3", 60_000, "it broke");
    forfeits("yes words | head -c 2000000 > mouvements.txt; sleep 600", 60_000, "flooded");
    forfeits(
        "printf '%s Q\\n' 0 1 2 3 4 5 6 7 8 9 > mouvements.txt; sleep 600",
        60_000,
        "10 illegal moves",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_or_folder_is_left_after_a_signal() {
    use crate::sandbox::eventually;

    let lab = Sandbox::new();
    let script = "[ -s configuration.txt ] || exit; sleep 600 & echo $! > id; mv id \"$0\"; wait";
    let child = lab.path("child");
    let words = ["sh", "-c", script, child.to_str().unwrap()];
    let mut running =
        referee(&lab, &words, "ms=600000", "--env 2048 --episodes 1").spawn().unwrap();
    assert!(eventually(|| child.exists()) && !nothing_is_left(&lab));
    Command::new("kill").args(["-INT", &running.id().to_string()]).status().unwrap();
    assert_eq!(running.wait().unwrap().code(), Some(130));
    assert!(nothing_is_left(&lab));
    let status = format!("/proc/{}/stat", lab.text("child").trim());
    assert!(eventually(|| fs::read_to_string(&status).map_or(true, |stat| stat.contains(") Z "))));
}
