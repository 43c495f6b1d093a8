//! The textbook problems, the book's results, and the tutorial.

use crate::sandbox::{SMALL_PLOT, Sandbox, number};

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

const OPTIMA: [(&str, f64); 4] = [
    ("frozen-lake", 0.744190),
    ("frozen-lake:map=8x8", 0.913220),
    ("cliff", -13.0),
    ("taxi", 7.93),
];

#[test]
fn solve_gives_the_known_optima() {
    for (env, optimum) in OPTIMA {
        let found = number(&Sandbox::new().json(&format!("solve {env}"))["optimal_return"]);
        assert!((found - optimum).abs() < 1e-6, "{env}: {found}");
    }
}

#[test]
fn presets_come_within_five_percent_of_the_optimum() {
    for (env, optimum) in OPTIMA {
        let lab = Sandbox::new();
        lab.ok(&format!("train {} --out run", env.replace(':', " --set env.")));
        let found = number(&lab.json("eval run --episodes 20000")["mean_return"]);
        assert!(found >= optimum - 0.05 * optimum.abs(), "{env}: {found}");
    }
}

#[test]
fn every_tabular_learner_and_both_explorations_learn_the_taxi_and_the_lake() {
    for variant in [
        "learner.kind=sarsa",
        "learner.kind=expected-sarsa",
        "learner.kind=double-q",
        "learner.kind=prioritized-sweeping --set train.episodes=3000",
        "learner.kind=sarsa --set learner.lambda=0.5",
        "learner.lambda=0.5",
        "exploration.temperature={start=0.1,end=0.001,decay='exponential'}",
    ] {
        for (preset, least) in [("taxi", 7.0), ("frozen-lake --set train.episodes=40000", 0.68)] {
            let lab = Sandbox::new();
            lab.ok(&format!(
                "train {preset} --set {variant} --set eval.episodes=0 {SMALL_PLOT} --out run"
            ));
            let found = number(&lab.json("eval run --episodes 4000")["mean_return"]);
            assert!(found > least, "{preset} with {variant}: {found}");
        }
    }
}

#[test]
fn on_the_cliff_sarsa_earns_more_while_learning_and_q_learning_ends_on_the_shortest_route() {
    let lab = Sandbox::new();
    lab.ok("sweep cliff-sweep --set sweep.seeds=10 --out all");
    let earned = |setting: &str| {
        // The first 200 episodes have a row each.
        let run = |seed| {
            mean(&lab.column(&format!("all/{setting}/seed-{seed}/curve.csv"), "mean_return")[100..])
        };
        mean(&(1..=10).map(run).collect::<Vec<_>>())
    };
    let (sarsa, q_learning) = (earned("2-sarsa"), earned("1-q-learning"));
    assert!(sarsa > -35.0 && q_learning < -40.0, "{sarsa} against {q_learning}");
    let steps =
        lab.json("compare all/1-q-learning --episodes 5")["agents"][0]["seeds"]["steps"].take();
    assert_eq!(steps, serde_json::json!(vec![13.0; 10]));
}

/// Sutton and Barto's example 6.7. Going left leads to ten bets that each lose 0.1 on average.
#[test]
fn double_q_escapes_the_maximisation_bias_that_q_learning_shows() {
    let bets = (0..10).map(|bet| format!("B,{bet},end,0.5,0.9,true\nB,{bet},end,0.5,-1.1,true\n"));
    let lab = Sandbox::new();
    lab.write(
        "bets.csv",
        "state,action,next,p,reward,terminal\nA,left,B,1,0,false\nA,right,end,1,0,true\n"
            .to_owned()
            + &bets.collect::<String>(),
    );
    lab.write(
        "bias.toml",
        "env = { kind = 'table', file = 'bets.csv' }\nlearner = { alpha = 0.1, gamma = 1 }
         exploration.epsilon = 0.1\ntrain.episodes = 100\neval.episodes = 0",
    );
    let share_going_left = |kind: &str| {
        lab.ok(&format!(
            "sweep bias.toml --set sweep.seeds=16 --set learner.kind={kind} --out {kind}"
        ));
        let run = |seed| {
            mean(&lab.column(&format!("{kind}/1-base/seed-{seed}/curve.csv"), "mean_steps")) - 1.0
        };
        mean(&(0..16).map(run).collect::<Vec<_>>())
    };
    let (single, double) = (share_going_left("q-learning"), share_going_left("double-q"));
    assert!(single > 0.5 && double < 0.3, "{single} against {double}");
}

#[test]
fn greedy_counts_what_chance_pays_and_each_heuristic_beats_it() {
    let lab = Sandbox::new();
    let values = &lab.json("replay greedy --env table")["values"][0];
    assert!((number(&values[0]) - 3.0).abs() < 1e-12 && values[1] == 1.0, "{values}");
    for (env, _) in OPTIMA {
        let result = lab.json(&format!("compare heuristic greedy --env {env} --episodes 300"));
        assert_eq!(result["pairs"][0]["verdict"], "better", "{env}");
    }
}

#[test]
fn the_large_preset_learns_the_shortest_route_of_a_long_maze() {
    let lab = Sandbox::new();
    let route = lab.json("solve ice-large")["actions"].as_array().unwrap().len();
    assert!(route > 50, "{route}");
    assert_eq!(lab.json("train ice-large")["evaluation"]["mean_steps"], route as f64);
}

#[test]
fn the_table_preset_trains_on_the_table_in_the_manual() {
    let (lab, manual) = (Sandbox::new(), include_str!("../../docs/environments.md"));
    lab.write("commute.csv", manual.split("```csv").nth(1).unwrap().split("```").next().unwrap());
    let exact = lab.json("train table --set env.file=commute.csv")["exact"].take();
    assert!((number(&exact["expected_return"]) - (0.9 * -2.0 + 0.1 * -7.0)).abs() < 1e-9);
}

#[test]
fn the_exploration_that_is_named_last_is_used() {
    let lab = Sandbox::new();
    lab.ok("train cliff --set exploration.kind=softmax --out soft");
    assert_eq!(lab.column("soft/curve.csv", "temperature")[0], 1.0);
    lab.ok("train soft --set exploration.epsilon=0.25 --out greedy-again");
    assert_eq!(lab.column("greedy-again/curve.csv", "epsilon")[0], 0.25);
    let both = "train cliff --set exploration.kind=softmax --set exploration.epsilon=0.2";
    lab.fails(both, 2, &["does not apply to softmax", "`temperature`"]);
}

/// Runs each `$ icelab` line, and looks for each line that the page shows below it.
#[test]
fn the_tutorial_works_as_written() {
    let (lab, mut output, mut commands) = (Sandbox::new(), String::new(), 0);
    let blocks = include_str!("../../docs/tutorial.md").split("```console").skip(1);
    for line in blocks.flat_map(|block| block.split("```").next().unwrap().lines()) {
        if let Some(command) = line.strip_prefix("$ icelab ") {
            (output, commands) = (lab.ok(command), commands + 1);
        } else {
            assert!(
                line.split("...").all(|part| output.contains(part)),
                "{line}\nis not in\n{output}"
            );
        }
    }
    assert!(commands >= 6);
}
