//! `play`, `life` and `replay` without a terminal.

use serde_json::json;

use crate::sandbox::{Sandbox, number};

#[test]
fn play_reads_a_move_a_line_and_asks_again_after_a_bad_one() {
    let played = Sandbox::new()
        .fed("play tictactoe --vs optimal --seed 1", "10\n\n1\n1\nundo\nhint\nquit\n");
    insta::assert_snapshot!(played);
}

#[test]
fn a_person_who_plays_an_agents_moves_gets_its_return() {
    let lab = Sandbox::new();
    let replay = lab.json("replay heuristic --env 2048:size=3x3 --seed 7");
    let moves = replay["actions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|action| format!("{}\n", action.as_str().unwrap()));
    assert!(
        lab.fed("play 2048:size=3x3 --seed 7", &moves.collect::<String>())
            .contains("The game is over")
    );
    let scores: serde_json::Value = serde_json::from_str(&lab.text("data/scores.json")).unwrap();
    assert_eq!(
        scores["leagues"].as_object().unwrap().values().next().unwrap()[0]["score"],
        replay["return"]
    );
}

#[test]
fn saves_scores_and_preferences_of_version_1_open() {
    let lab = Sandbox::new();
    for file in ["saves/game-kept.json", "scores.json", "preferences.json"] {
        let fixture = format!("{}/tests/fixtures/v1/play/{file}", env!("CARGO_MANIFEST_DIR"));
        lab.write(&format!("data/{file}"), std::fs::read(fixture).unwrap());
    }
    assert!(
        lab.fed("play --load kept", "left\nup\n").contains("The game is over: 1 after 7 moves")
    );
    assert_eq!(lab.text("data/scores.json").matches("\"Ada\"").count(), 2);
    assert!(lab.fed("play tictactoe", "").contains("Ada (@) to move"));
}

#[test]
fn a_bad_slot_or_a_damaged_file_is_an_error_and_nothing_is_lost() {
    let lab = Sandbox::new();
    assert!(
        lab.fed("play ice", "up\nsave ../out\nsave one\n").contains("cannot name a saved game")
    );
    lab.fails("play --load on", 2, &["did you mean `one`"]);
    lab.write(
        "data/saves/game-one.json",
        lab.text("data/saves/game-one.json").replace("\"up\"", "\"jump\""),
    );
    lab.fails("play --load one", 2, &["damaged", "`jump`"]);
    lab.fails("play", 2, &["needs a terminal"]);
    lab.write("data/scores.json", "{ cut");
    lab.write("moves", "u\nr\nd\nr\nu\nl\nu\n");
    let output = lab
        .command("play ice")
        .stdin(std::fs::File::open(lab.path("moves")).unwrap())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("scores.json"));
    assert_eq!(lab.text("data/scores.json"), "{ cut");
}

#[test]
fn life_reports_an_empty_a_still_and_a_cycling_world() {
    let lab = Sandbox::new();
    for (cells, flags, state, period) in [
        ("1 0\n0 0\n", "", "empty", 1),
        ("1 1\n1 0\n", "", "still", 1),
        ("x = 3, y = 3\nbo$2bo$3o!", "--torus --size 8x8", "cycling", 32),
    ] {
        lab.write("world", cells);
        let result = lab.json(&format!("life world --steps 100 {flags}"));
        assert_eq!((&result["state"], &result["period"]), (&json!(state), &json!(period)));
    }
    lab.fails("life --rule B9/S23 --steps 1", 2, &["B3/S23"]);
}

#[test]
fn life_has_edges_only_where_they_are_named_and_says_when_one_is_met() {
    let lab = Sandbox::new();
    lab.write("five.rle", "x = 5, y = 5, rule = B3/S23\nooobo$bbboo$bobbo$booob$obbbo!");
    let free = lab.json("life five.rle --steps 150 -o far.rle");
    assert_eq!([&free["population"], &free["state"]], [&json!(5), &json!("changing")]);
    assert_eq!([&free["bounded"], &free["notes"]], [&json!(false), &json!([])]);
    lab.ok("life far.rle --steps 50 -o resumed.rle");
    lab.ok("life five.rle --steps 200 -o whole.rle");
    assert_eq!(lab.text("resumed.rle"), lab.text("whole.rle"));
    let boxed = lab.json("life five.rle --steps 150 --size 40x21");
    assert!(boxed["notes"][0].as_str().unwrap().contains("met the edge"));

    lab.write("apart.lif", "#Life 1.06\n0 0\n1000000000 1000000000");
    let apart = lab.json("life apart.lif --steps 0");
    assert!(apart["rows"].is_null() && apart["notes"][0].as_str().unwrap().contains(".rle"));
}

#[test]
fn the_best_and_the_worst_episode_are_those_of_the_evaluation() {
    let lab = Sandbox::new();
    let total = |episode: &str| {
        number(
            &lab.json(&format!("replay random --env 2048 --episodes 6 --episode {episode}"))["return"],
        )
    };
    let all: Vec<f64> = (0..6).map(|episode| total(&episode.to_string())).collect();
    assert_eq!(total("best"), all.iter().copied().fold(f64::MIN, f64::max));
    assert_eq!(total("worst"), all.iter().copied().fold(f64::MAX, f64::min));
}

#[test]
fn a_gif_has_a_frame_for_each_move_and_one_for_the_end() {
    let lab = Sandbox::new();
    lab.ok("replay optimal --vs optimal --env tictactoe --gif game.gif");
    let frames = gif::DecodeOptions::new()
        .read_info(std::fs::File::open(lab.path("game.gif")).unwrap())
        .unwrap();
    let delays: Vec<u16> = frames.into_iter().map(|frame| frame.unwrap().delay).collect();
    assert_eq!(delays, [&[70; 9][..], &[200]].concat());
    lab.fails("replay random --env ice --gif game.png", 2, &[".gif"]);
}
