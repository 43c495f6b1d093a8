//! Outside programs as agents, and icelab as one: `bot` and `engine`.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, eventually, number};

const ICELAB: &str = env!("CARGO_BIN_EXE_icelab");
const QUESTION: &str = "6 20\n0,0,0,0;\n0,0,0,0;\n0,0,0,0;\n";

fn program(words: &[&str]) -> String {
    format!("program:cmd={}", json!(words))
}

/// `arguments` are split at spaces, and `agent` is not.
fn evaluate(lab: &Sandbox, agent: &str, arguments: &str) -> Value {
    let output = lab.command(&format!("eval --json {arguments}")).arg(agent).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn engine(game: &str, requests: &[Value]) -> Vec<Value> {
    let text = |request: &Value| request.as_str().map_or(request.to_string(), str::to_owned) + "\n";
    let replies = Sandbox::new()
        .fed(&format!("engine {game}"), &requests.iter().map(text).collect::<String>());
    replies.lines().map(|reply| serde_json::from_str(reply).unwrap()).collect()
}

#[test]
fn the_bot_plays_the_only_move_however_the_question_is_laid_out() {
    let lab = Sandbox::new();
    for (last_row, answer) in [("2,4,8,16;\n", "BOB H\n"), ("  2, 4, 8, 16;", "BOB H\n")] {
        assert_eq!(lab.fed("bot", &format!("{QUESTION}{last_row}")), answer);
    }
    assert_eq!(
        lab.fed("bot", "0 0\n2,4,2,4;\n4,2,4,2;\n2,4,2,4;\n4,2,4,2;\n0,0,0,0;\n"),
        "BOB B\n"
    );
    let left_column = "0 0\r\n 2,0,0,0;\r\n 4,0,0,0;\r\n 2,0,0,0;\r\n 4,0,0,0;";
    assert_eq!(lab.fed("bot random --name S&Y", &format!("\u{feff}{left_column}")), "S&Y D\n");
}

#[test]
fn the_bot_refuses_a_bad_question() {
    let lab = Sandbox::new();
    for (question, word) in [
        ("", "move number"),
        (&format!("{QUESTION}2,2;"), "4 rows"),
        (&format!("{QUESTION}0,3,0,0;"), "`3`"),
    ] {
        let mut child =
            lab.command("bot").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(question.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.code() == Some(2)
                && String::from_utf8_lossy(&output.stderr).contains(word),
            "{output:?}"
        );
    }
}

#[test]
fn the_bot_plays_by_files_until_the_game_ends() {
    let lab = Sandbox::new();
    let mut bot = lab.command("bot heuristic --files .").spawn().unwrap();
    let answered = |text: &str| {
        eventually(|| {
            std::fs::read_to_string(lab.path("mouvements.txt")).is_ok_and(|moves| moves == text)
        })
    };
    assert!(answered("BOB\n"));
    lab.write("configuration.txt", "0 0\n0,0,0,0;\n0,0,0,0;\n0,0,0,0;\n2,4,8,16;\n");
    assert!(answered("BOB\n0 H\n"));
    lab.write("configuration.txt", "1 0\n2,4,8,16;\n0,0,0,0;\n0,0,0,0;\n0,0,0,0;\n");
    assert!(answered("BOB\n0 H\n1 B\n"));
    lab.write("configuration.txt", "2 0\n2,4,2,4;\n4,2,4,2;\n2,4,2,4;\n4,2,4,2;\n");
    assert!(bot.wait().unwrap().success());
}

#[test]
fn the_bot_as_a_program_scores_what_its_agent_does() {
    let lab = Sandbox::new();
    let episodes = "--env 2048:max_steps=60 --episodes 2";
    let direct = evaluate(&lab, "expectimax:depth=2", episodes);
    for words in [
        &[ICELAB, "bot", "expectimax:depth=2"][..],
        &[ICELAB, "engine", "2048", "expectimax:depth=2"],
    ] {
        let protocol = if words[1] == "bot" { "" } else { ",protocol=json" };
        let refereed = evaluate(&lab, &format!("{},ms=60000{protocol}", program(words)), episodes);
        assert_eq!(
            (&refereed["mean_return"], &refereed["ci95"]),
            (&direct["mean_return"], &direct["ci95"])
        );
    }
    assert!(number(&direct["mean_return"]) > 300.0);
}

#[test]
fn the_engine_as_a_program_plays_a_game() {
    let agent = program(&[ICELAB, "engine", "tictactoe", "optimal"]) + ",ms=60000";
    let result = evaluate(&Sandbox::new(), &agent, "--env tictactoe --vs random --episodes 10");
    assert!(result["losses"] == 0 && number(&result["wins"]) >= 5.0, "{result}");
}

#[test]
fn the_engine_answers_every_line_and_a_bad_one_changes_nothing() {
    let replies = engine(
        "tictactoe optimal",
        &[
            json!({ "cmd": "set", "position": "xx./oo./..." }),
            json!("{ nonsense"),
            json!({ "cmd": "play", "move": "1" }),
            json!({ "cmd": "set", "position": "xxx" }),
            json!({ "cmd": "plya" }),
            json!({ "cmd": "move" }),
            json!({ "cmd": "play", "move": 3 }),
            json!({ "cmd": "move" }),
            json!({ "cmd": "undo" }),
            json!({ "cmd": "new" }),
        ],
    );
    let all = |key: &str| replies.iter().map(|reply| reply[key].clone()).collect::<Value>();
    let (open, won) = ("xx./oo./...", "xxx/oo./...");
    assert_eq!(
        all("position"),
        json!([open, open, open, open, open, open, won, won, open, ".../.../..."])
    );
    let failed: Vec<usize> =
        (0..replies.len()).filter(|&at| replies[at]["error"].is_string()).collect();
    assert_eq!(failed, [1, 2, 3, 4, 7]);
    assert_eq!(
        [&replies[5]["move"], &replies[6]["over"], &replies[6]["return"]],
        [&json!("3"), &json!(true), &json!(1.0)]
    );
    assert_eq!(replies[0]["legal"], json!(["3", "6", "7", "8", "9"]));
}

#[test]
fn every_environments_position_can_be_set_again() {
    for entry in Sandbox::new().json("list")["environments"].as_array().unwrap() {
        let game = format!("{} random", entry["name"].as_str().unwrap());
        let new = json!({ "cmd": "new", "seed": 4 });
        let first = engine(&game, std::slice::from_ref(&new))[0]["legal"][0].take();
        let moved = engine(&game, &[new, json!({ "cmd": "play", "move": first })]).remove(1);
        let set =
            engine(&game, &[json!({ "cmd": "set", "position": moved["position"] })]).remove(0);
        assert_eq!(
            (&set["observation"], &set["error"]),
            (&moved["observation"], &Value::Null),
            "{game}"
        );
    }
}

#[test]
fn a_program_that_cannot_start_is_bad_input() {
    Sandbox::new().fails(
        "eval program:cmd=no-such-program --env 2048",
        2,
        &["cannot start", "no shell"],
    );
}

#[cfg(unix)]
#[test]
fn a_program_that_misbehaves_forfeits_with_a_reason() {
    let lab = Sandbox::new();
    for (script, ms, reason) in [
        ("sleep 600", 50, "no move within 50 ms"),
        ("echo 'it broke' >&2; exit 3", 60_000, "it broke"),
        ("read line; echo 5", 60_000, "`5`, which is no JSON"),
        ("yes ''", 60_000, "flooded"),
        ("yes | tr -d '\\n'", 60_000, "flooded"),
        ("while read line; do echo '{\"move\": -1}'; done", 60_000, "10 illegal moves"),
    ] {
        let agent = format!("{},ms={ms},start_ms=0", program(&["sh", "-c", script]));
        let result = evaluate(&lab, &agent, "--env tictactoe --episodes 2");
        assert_eq!([&result["losses"], &result["forfeits"]], [2, 2], "{script}");
        assert!(
            result["forfeit_reasons"][0]["reason"].as_str().unwrap().contains(reason),
            "{result}"
        );
    }
}

#[cfg(unix)]
#[test]
fn alone_a_forfeit_keeps_the_score_so_far() {
    let three_moves =
        "for move in 1 2 3; do read line; echo thinking; echo '{\"move\": \"stay\"}'; done";
    let agent = program(&["sh", "-c", three_moves]) + ",ms=60000";
    let result = evaluate(&Sandbox::new(), &agent, "--env road --episodes 3");
    assert_eq!((&result["mean_return"], &result["forfeits"]), (&json!(3.0), &json!(3)));
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_is_left_after_a_forfeit_or_a_signal() {
    let is_gone = |id: &str| {
        std::fs::read_to_string(format!("/proc/{}/stat", id.trim()))
            .map_or(true, |stat| stat.contains(") Z "))
    };
    for (ms, is_signalled) in [(1000, false), (600_000, true)] {
        let lab = Sandbox::new();
        let script = "read line || exit; sleep 600 & echo $! > id; mv id child; wait";
        let agent = format!("{},ms={ms},start_ms=0", program(&["sh", "-c", script]));
        let mut referee = lab
            .command("eval --env road --episodes 1")
            .arg(agent)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        assert!(eventually(|| lab.path("child").exists()));
        if is_signalled {
            std::thread::sleep(std::time::Duration::from_millis(10));
            assert!(!is_gone(&lab.text("child")));
            std::process::Command::new("kill")
                .args(["-INT", &referee.id().to_string()])
                .status()
                .unwrap();
        }
        assert_eq!(referee.wait().unwrap().code(), Some(if is_signalled { 130 } else { 0 }));
        assert!(eventually(|| is_gone(&lab.text("child"))));
    }
}

#[cfg(unix)]
#[test]
fn a_forfeit_that_saves_costs_is_pointed_out() {
    let result = Sandbox::new().json("compare program:cmd=false optimal --env cliff --episodes 2");
    assert!(result["notes"][0].as_str().unwrap().contains("flatters"), "{result}");
    assert_eq!(result["agents"][0]["ci95"], Value::Null);
}
