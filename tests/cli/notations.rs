//! Where a game begins, as people write it.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn moves_and_positions_are_read_from_text_or_from_a_file() {
    let lab = Sandbox::new();
    let five = "c3_k1_c4_k2_c5_k3_c6_k4";
    lab.write("moves.txt", five);
    for moves in [five, "moves.txt"] {
        assert!(lab.ok(&format!("solve gomoku:moves={moves}")).contains("X is to move, and wins"));
    }
    lab.write("numbered", "\u{feff}1. d2-d3 e7-e6\r\n2. d3-d4 e6-e5\r\n");
    assert_eq!(lab.json("perft breakthrough:moves=numbered --depth 1")["count"], 25);
    lab.write("board.txt", "X X .\nO O .\n. . .\n");
    assert_eq!(lab.json("solve tictactoe:position=board.txt")["best_move"], "3");
    assert_eq!(lab.json("solve tictactoe:moves=[1,4,2,5]")["best_move"], "3");
    lab.fails("solve connect-four:moves=3304", 2, &["move 3, `0`"]);
    lab.fails("solve gomoku:moves=lost.txt", 2, &["names no file"]);
    lab.fails("solve tictactoe:moves=moves.txt", 2, &["moves.txt: move 2"]);
}

#[test]
fn a_run_holds_its_moves_and_a_resolved_config_keeps_its_meaning() {
    let lab = Sandbox::new();
    lab.write("opening.txt", "1. 5 9 2. 3");
    lab.ok("train tictactoe --set env.moves=opening.txt --set train.episodes=1 --set eval.episodes=0 --out run");
    assert!(lab.text("run/config.toml").contains("moves = \"5 9 3\""));

    let config = "[env]\nkind = 'tictactoe'\nmoves = '1. 5 9 2. 3'\n";
    lab.write("typed.toml", config);
    assert_eq!(lab.json("perft typed.toml --depth 1")["count"], 6);
    lab.write("resolved.toml", format!("{config}openings = 0"));
    assert_eq!(lab.json("perft resolved.toml --depth 1")["count"], 4);
    assert!(lab.json("solve resolved.toml")["notes"][0].as_str().unwrap().contains("numbered"));
}

#[test]
fn more_openings_than_a_game_has_moves_get_a_note() {
    let lab = Sandbox::new();
    assert_eq!(lab.json("solve tictactoe:openings=8")["notes"], json!([]));
    for command in ["solve", "play", "engine"] {
        let output = lab.run(&format!("{command} tictactoe:openings=100"));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(said.contains("`openings` is 100") && said.contains("than 8"), "{command}: {said}");
    }
}

#[test]
fn a_finished_game_of_fish_is_valued_for_the_side_to_move() {
    let lab = Sandbox::new();
    let sea = ["......./........"; 4].join("/");
    for (ending, value) in [
        ("x:60-30:40-30", 1),
        ("o:60-30:40-30", -1),
        ("o:40-30:60-30", 1),
        ("x:40-30:60-30", -1),
        ("o:50-30:50-30", 0),
    ] {
        assert_eq!(lab.json(&format!("solve fish:position={sea}:{ending}"))["value"], value);
    }
}
