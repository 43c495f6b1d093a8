//! Two-player games: counting, solving, learning, and matches.

use serde_json::{Value, json};

use crate::sandbox::{SMALL_PLOT, Sandbox, number};

fn score(lab: &Sandbox, line: &str) -> f64 {
    number(&lab.json(&format!("eval {line}"))["score"])
}

#[test]
fn perft_prints_the_count_alone() {
    let lab = Sandbox::new();
    assert_eq!(lab.ok("perft connect-four --depth 7"), "823536\n");
    assert_eq!(lab.ok("perft breakthrough:size=6x6 --depth 4"), "71478\n");
    assert_eq!(lab.ok("perft tictactoe:moves=14253 --depth 1"), "0\n");
    assert_eq!(lab.ok("perft tictactoe:position=xo./.../... --depth 2"), "42\n");
}

#[test]
fn solve_gives_the_value_for_the_side_to_move_and_a_move_that_gets_it() {
    let lab = Sandbox::new();
    let solved = |game: &str| {
        let result = lab.json(&format!("solve {game}"));
        (result["value"].clone(), result["best_move"].clone())
    };
    assert_eq!(solved("tictactoe:moves=1425"), (json!(1), json!("3")));
    assert_eq!(solved("tictactoe:moves=1"), (json!(0), json!("5")));
    assert_eq!(solved("tictactoe:moves=14253"), (json!(-1), Value::Null));
    assert_eq!(solved("breakthrough:size=4x4").0, -1);
}

#[test]
fn bad_games_and_agents_are_refused() {
    let lab = Sandbox::new();
    for (line, words) in [
        ("solve gomoku", &["too large"][..]),
        ("eval optimal --env fish", &["too large"]),
        ("eval optimal --env gomoku:moves=h8.h7.h9.a3.h10.a5.h11.a7", &["too large"]),
        ("solve tictactoe:moves=11", &["`1`", "legal"]),
        ("solve connect-four:moves=1111111", &["`1`", "legal"]),
        ("solve tictactoe:position=xxx/.../...", &["as many stones"]),
        ("perft breakthrough:size=11x11 --depth 1", &["10x10"]),
        ("perft ice --depth 1", &["second player"]),
        ("eval random --env ice --vs random", &["one player"]),
        ("eval mcts --env 2048", &["expectimax"]),
        ("eval expectimax --env fish", &["alphabeta or mcts"]),
        ("eval random --env tictactoe:moves=14253", &["over"]),
        ("train ice --set train.opponent=random", &["one player"]),
        ("train tictactoe --set train.opponent=program:cmd=ls", &["outside agent"]),
    ] {
        lab.fails(line, 2, words);
    }
    assert!(!lab.path("runs").exists());
}

#[test]
fn the_tictactoe_preset_cannot_be_beaten_and_a_brief_run_can() {
    let lab = Sandbox::new();
    let worst = |line: &str| lab.json(&format!("train tictactoe {line}"))["worst_case"].take();
    assert_eq!(worst("--out run"), json!({ "as_first": 0, "as_second": 0 }));
    assert_eq!(worst("--set train.episodes=100"), json!({ "as_first": -1, "as_second": -1 }));
    assert_eq!(
        lab.json("eval run --env tictactoe:openings=0 --vs random --episodes 20000")["losses"],
        0
    );
    let curve = lab.column("run/eval.csv", "vs_optimal");
    assert_eq!(curve.last(), Some(&0.5));
}

#[test]
fn every_learner_learns_by_self_play_and_against_an_opponent() {
    let lab = Sandbox::new();
    lab.write(
        "all.toml",
        "env = { kind = 'tictactoe', openings = 0 }
         exploration.epsilon = { start = 0.6, end = 0.05 }
         learner = { kind = 'sarsa', alpha = 0.3 }
         train.episodes = 30000
         eval = { vs = 'random', episodes = 400, every = 30000 }
         [sweep]
         seeds = 1
         grid.train.opponent = ['self', 'random']
         grid.learner.kind = ['q-learning', 'sarsa', 'expected-sarsa', 'double-q', 'prioritized-sweeping', 'td-ntuple']",
    );
    let trials = lab.json("sweep all.toml")["trials"].take();
    assert_eq!(trials.as_array().unwrap().len(), 12);
    for trial in trials.as_array().unwrap() {
        let curve =
            lab.column(&format!("{}/eval.csv", trial["run"].as_str().unwrap()), "vs_random");
        assert!(curve[curve.len() - 1] > 0.9, "{}: {curve:?}", trial["setting"]);
    }
}

#[test]
fn each_preset_learns_its_game() {
    let lab = Sandbox::new();
    for (preset, episodes, rival, least) in [
        ("connect-four", 5000, "greedy", 0.95),
        ("gomoku --set env.size=7x7", 500, "greedy", 0.9),
        ("ultimate", 2000, "greedy", 0.7),
        ("breakthrough --set env.size=6x6", 4000, "greedy", 0.8),
        ("fish", 600, "random", 0.9),
    ] {
        let settings =
            format!("--set train.episodes={episodes} --set eval.vs={rival} --set eval.every=1e9");
        let score =
            number(&lab.json(&format!("train {preset} {settings} {SMALL_PLOT}"))["scores"][rival]);
        assert!(score >= least, "{preset}: {score}");
    }
}

#[test]
fn a_resumed_game_run_equals_an_unbroken_one() {
    let lab = Sandbox::new();
    let train =
        "train connect-four --set env.size=5x4 --set eval.episodes=0 --set exploration.epsilon=0.1";
    lab.ok(&format!("{train} --set train.episodes=600 --out whole"));
    lab.ok(&format!("{train} --set train.episodes=250 --out parts"));
    lab.ok("train --resume parts --set train.episodes=600");
    assert!(lab.policy("whole") == lab.policy("parts"));
}

#[test]
fn search_over_a_learned_value_beats_that_value_alone() {
    let lab = Sandbox::new();
    lab.ok("train connect-four --set train.episodes=3000 --set eval.episodes=0 --out run");
    for search in ["alphabeta:depth=4", "mcts:sims=100"] {
        let score = score(&lab, &format!("{search},value=run --vs run --episodes 100"));
        assert!(score > 0.6, "{search}: {score}");
    }
    assert_eq!(score(&lab, "alphabeta:depth=1,value=run --vs run --episodes 100"), 0.5);
}

#[test]
fn a_round_robin_rates_the_agents_and_does_not_depend_on_threads() {
    let lab = Sandbox::new();
    let play = |threads| {
        let mut result = lab.json(&format!("compare random mcts:sims=300 greedy --env connect-four --episodes 60 --threads {threads}"));
        result["agents"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|agent| agent["seconds_per_move"] = 0.into());
        result
    };
    let result = play(1);
    assert_eq!(result, play(3));
    let elo = [0, 1, 2].map(|agent| number(&result["agents"][agent]["elo"]));
    assert!(elo[0] < elo[2] && elo[2] < elo[1] && elo.iter().sum::<f64>().abs() < 1e-6, "{elo:?}");
    assert_eq!(
        (&result["pairs"][0]["verdict"], &result["agents"][0]["episodes"]),
        (&json!("worse"), &json!(120))
    );
}

#[test]
fn fixed_players_repeat_a_game_unless_openings_vary_it() {
    let lab = Sandbox::new();
    let distinct = |env: &str| {
        let result = lab.json(&format!(
            "eval alphabeta:depth=2 --vs alphabeta:depth=2 --env {env} --episodes 40"
        ));
        number(&result["distinct_games"])
    };
    // Each side has one move that does not lose at once.
    assert_eq!(distinct("tictactoe:moves=5128374"), 1.0);
    assert!(distinct("connect-four") >= 20.0);
}

#[test]
fn all_draws_and_all_wins_claim_no_certainty() {
    let lab = Sandbox::new();
    for agents in ["optimal optimal --env tictactoe", "heuristic random --env gomoku"] {
        for episodes in [1, 10] {
            let result = lab.json(&format!("compare {agents} --episodes {episodes}"));
            for key in ["score_ci95", "elo_ci95"] {
                let interval = &result["agents"][0][key];
                assert!(number(&interval[0]) < number(&interval[1]), "{result}");
            }
        }
    }
}

#[test]
fn replays_are_the_evaluations_games_with_seats_swapped() {
    let lab = Sandbox::new();
    let line = "greedy --vs random --env connect-four:size=5x4,openings=4 --seed 5";
    let games: Vec<Value> =
        (0..6).map(|game| lab.json(&format!("replay {line} --episode {game}"))).collect();
    let opening = |game: usize| &games[game]["actions"].as_array().unwrap()[..4];
    assert!(opening(0) == opening(1) && opening(0) != opening(2));
    let mean = games.iter().map(|game| number(&game["return"])).sum::<f64>() / 6.0;
    assert!(
        (number(&lab.json(&format!("eval {line} --episodes 6"))["mean_return"]) - mean).abs()
            < 1e-9
    );
}

#[test]
fn a_matchs_verdict_agrees_with_its_interval() {
    for (games, verdict) in [(10, "undecided"), (12, "better")] {
        let pair = Sandbox::new()
            .json(&format!("compare heuristic random --env gomoku --episodes {games}"))["pairs"][0]
            .take();
        assert_eq!((&pair["score"], &pair["verdict"]), (&json!(1.0), &json!(verdict)));
        assert_eq!(number(&pair["score_ci95"][0]) > 0.5, verdict == "better");
    }
}

#[test]
fn a_sweep_without_policies_is_judged_by_the_rival_that_is_asked_for() {
    let lab = Sandbox::new();
    lab.ok("sweep tictactoe --set sweep.seeds=1 --set train.keep=curves --set eval.every=1e9 --out all");
    assert_eq!(lab.json("compare all --vs optimal")["agents"][0]["mean_return"], 0.0);
    assert!(number(&lab.json("compare all --vs random")["agents"][0]["mean_return"]) > 0.7);
    lab.fails("compare all --vs greedy", 2, &["never played greedy"]);
}

#[test]
fn a_run_whose_opponent_went_by_the_clock_is_unverifiable() {
    let lab = Sandbox::new();
    lab.ok("train tictactoe --set train.episodes=20 --set train.opponent=mcts:ms=0.1 --out run");
    assert_eq!(lab.json("verify run")["runs"][0]["result"], "unverifiable");
}
