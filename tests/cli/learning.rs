//! Learners learn, and opponents are worth beating.

use crate::sandbox::{SMALL_PLOT, Sandbox, number};

/// Trains, and evaluates what was saved.
fn learned(training: &str, episodes: u32) -> serde_json::Value {
    let lab = Sandbox::new();
    lab.write("bare.toml", "");
    lab.ok(&format!("train {training} {SMALL_PLOT} --out run"));
    lab.json(&format!("eval run --episodes {episodes}"))
}

fn assert_shortest_for_20_seeds(preset: &str, shortest: f64) {
    let lab = Sandbox::new();
    lab.ok(&format!("sweep {preset} --set seed=0 --set sweep.seeds=20 --out all"));
    let seeds = lab.json("compare all --episodes 20")["agents"][0]["seeds"].take();
    assert_eq!(seeds["steps"], serde_json::json!(vec![shortest; 20]));
    assert_eq!(seeds["returns"], serde_json::json!(vec![1.0; 20]));
}

#[test]
fn the_ice_preset_learns_the_shortest_route() {
    assert_shortest_for_20_seeds("ice", 7.0);
}

#[test]
fn the_penguin_preset_learns_the_shortest_route() {
    assert_shortest_for_20_seeds("ice-penguin", 8.0);
}

#[test]
fn the_ice_preset_learns_a_long_maze() {
    let route = Sandbox::new().json("solve ice:map=random,size=40x40,penguin=true")["actions"]
        .as_array()
        .unwrap()
        .len();
    let result = learned("ice --set env.map=random --set env.size=40x40 --set env.penguin=true", 5);
    assert!(route > 30);
    assert_eq!(number(&result["mean_steps"]), route as f64);
}

#[test]
fn the_road_preset_reaches_95_percent_of_the_optimum() {
    for (view, optimum, episodes) in [(2, 537.928094, 10_000), (5, 999.310802, 500)] {
        let mean =
            number(&learned(&format!("road --set env.view={view}"), episodes)["mean_return"]);
        assert!(mean >= 0.95 * optimum, "view {view}: {mean}");
    }
}

#[test]
#[ignore = "trains for long: .ci/run runs it"]
fn td_reproduces_the_reference_score_after_10000_games() {
    let mean = number(
        &learned("2048 --set train.episodes=10000 --set eval.episodes=0", 1000)["mean_return"],
    );
    assert!((mean / 21_900.0 - 1.0).abs() < 0.12, "{mean}");
}

#[test]
fn both_learners_learn_every_environment_from_its_defaults() {
    for learner in ["q-learning", "td-ntuple"] {
        let on = |env: &str| {
            learned(&format!("bare.toml --set learner.kind={learner} --set env.kind={env}"), 4000)
        };
        assert_eq!(on("ice --set env.penguin=true")["mean_steps"], 8.0, "{learner}");
        assert!(
            number(&on("road --set env.view=2 --set train.steps=2e6")["mean_return"]) > 0.9 * 537.9,
            "{learner}"
        );
        assert!(
            number(&on("2048 --set env.size=2x2 --set train.episodes=5e4")["mean_return"])
                > 0.95 * 66.96,
            "{learner}"
        );
    }
}

#[test]
fn each_heuristic_beats_greedy_and_random() {
    for env in ["ice:penguin=true", "ice:map=glacier", "road:view=3", "2048", "2048:size=3x3"] {
        let result = Sandbox::new()
            .json(&format!("compare heuristic greedy random --env {env} --episodes 200"));
        assert_eq!(
            [&result["pairs"][0]["verdict"], &result["pairs"][1]["verdict"]],
            ["better"; 2],
            "{env}"
        );
    }
}

#[test]
fn search_improves_on_written_and_on_learned_values() {
    let lab = Sandbox::new();
    let written = lab
        .json("compare expectimax:depth=2 heuristic expectimax:depth=1 --env 2048 --episodes 40");
    assert!(number(&written["agents"][0]["metrics"]["reach_2048"]) > 0.6);
    assert_eq!(written["pairs"][2]["difference"], 0.0, "depth 1 is the heuristic itself");
    lab.ok("train 2048 --set learner.tuples=5x4 --set train.episodes=1000 --out run");
    let learned = lab.json(
        "compare expectimax:depth=2,value=run run expectimax:depth=1,value=run --episodes 60",
    );
    assert_eq!(
        (&learned["pairs"][0]["verdict"], &learned["pairs"][2]["difference"]),
        (&"better".into(), &0.0.into())
    );
}

#[test]
fn simulated_means_hold_the_exact_values() {
    for (agent, env, exact) in [
        ("optimal", "road:view=1", 69.230739),
        ("optimal", "2048:size=2x2", 66.964149),
        ("random", "road:view=2", 3.662449),
    ] {
        let result = Sandbox::new().json(&format!("eval {agent} --env {env} --episodes 20000"));
        let width = number(&result["ci95"][1]) - number(&result["ci95"][0]);
        assert!(
            (number(&result["mean_return"]) - exact).abs() < width && width < 0.04 * exact,
            "{result}"
        );
    }
}
