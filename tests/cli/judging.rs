//! `eval`, `compare`, `solve` and `replay`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, number};

fn untimed(mut evaluation: Value) -> Value {
    evaluation.as_object_mut().unwrap().remove("seconds_per_move").unwrap();
    evaluation
}

#[test]
fn evaluation_does_not_explore_and_counts_time_outs() {
    let lab = Sandbox::new();
    lab.ok("train ice --set exploration.epsilon=0.9 --out run");
    assert_eq!(lab.json("eval run")["mean_steps"], 7.0);
    assert_eq!(lab.column("run/eval.csv", "mean_steps").last(), Some(&7.0));
    let capped = lab.json("eval run --env ice:max_steps=6 --episodes 9");
    assert_eq!((&capped["truncated"], &capped["metrics"]), (&json!(9), &json!({ "success": 0.0 })));
}

#[test]
fn threads_and_company_do_not_change_an_agents_episodes() {
    let lab = Sandbox::new();
    for env in ["2048", "ice:map=glacier"] {
        let alone =
            untimed(lab.json(&format!("eval heuristic --env {env} --episodes 101 --threads 1")));
        assert_eq!(
            alone,
            untimed(lab.json(&format!("eval heuristic --env {env} --episodes 101 --threads 5")))
        );
        assert_eq!(
            alone,
            untimed(
                lab.json(&format!("compare random heuristic --env {env} --episodes 101"))["agents"]
                    [1]
                .take()
            )
        );
    }
    let mean =
        |seed| lab.json(&format!("eval random --env 2048 --seed {seed}"))["mean_return"].take();
    assert_ne!(mean(0), mean(1));
}

#[test]
fn replays_are_the_evaluations_episodes_and_give_its_statistics() {
    let lab = Sandbox::new();
    let returns = |agent: &str| -> Vec<f64> {
        (0..5).map(|index| number(&lab.json(&format!("replay {agent} --env 2048 --seed 3 --episode {index}"))["return"])).collect()
    };
    let (a, b) = (returns("heuristic"), returns("random"));
    let result = lab.json("compare heuristic random --env 2048 --seed 3 --episodes 5");
    let differences: Vec<f64> = a.iter().zip(&b).map(|(a, b)| a - b).collect();
    for (samples, found, key) in [
        (&a, &result["agents"][0], "mean_return"),
        (&differences, &result["pairs"][0], "difference"),
    ] {
        let mean = samples.iter().sum::<f64>() / 5.0;
        let margin = 2.776445
            * (samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / 20.0).sqrt();
        // Student's interval, as far as the samples reach.
        let low = samples.iter().copied().fold(f64::MAX, f64::min).max(mean - margin);
        let high = samples.iter().copied().fold(f64::MIN, f64::max).min(mean + margin);
        let ends = [0, 1].map(|end| number(&found["ci95"][end]));
        assert!(
            (number(&found[key]) - mean).abs() < 1e-9
                && (low - margin..low + 0.01).contains(&ends[0])
                && (high - 0.01..high + margin).contains(&ends[1]),
            "{found}"
        );
    }
}

#[test]
fn on_ice_a_verdict_goes_by_success_and_then_by_steps() {
    let result =
        Sandbox::new().json("compare heuristic:label=seeker optimal random optimal --env ice");
    let pairs: Vec<_> = result["pairs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|pair| (pair["verdict"].as_str().unwrap(), pair["by_steps"] == true))
        .collect();
    assert_eq!(
        pairs,
        [
            ("worse", true),
            ("better", false),
            ("worse", true),
            ("better", false),
            ("undecided", true),
            ("worse", false)
        ]
    );
    assert_eq!(
        (&result["pairs"][0]["a"], &result["pairs"][0]["b"]),
        (&json!("seeker"), &json!("optimal"))
    );
}

#[test]
fn results_without_spread_claim_no_certainty() {
    let lab = Sandbox::new();
    let one = lab.json("compare heuristic random --env 2048 --episodes 1");
    assert_eq!(
        [&one["agents"][0]["ci95"], &one["pairs"][0]["ci95"], &one["pairs"][0]["verdict"]],
        [&Value::Null, &Value::Null, &json!("undecided")]
    );
    let all_wins = lab.json("eval optimal --env ice --episodes 10");
    assert!((number(&all_wins["ci95"][0]) - 0.7225).abs() < 1e-4);
    for line in [
        "compare optimal optimal --env road:steer=any,view=1 --episodes 8 -o a.png",
        "compare random greedy --env ice:max_steps=1 -o b.png",
    ] {
        let text = lab.ok(line);
        assert!(text.contains("did the same in every episode") && !text.contains("NaN"), "{text}");
    }
}

#[test]
fn a_policy_plays_only_where_it_fits() {
    let lab = Sandbox::new();
    lab.ok("train ice --out maze");
    lab.ok("train road --set train.steps=1000 --set env.view=2 --out near");
    lab.ok("train road --set train.steps=1000 --set env.view=2 --set env.max_steps=50 --out short");
    lab.fails("eval maze --env road", 2, &["does not fit", "`kind` = ice, not road"]);
    lab.fails("replay maze --env ice:map=pond", 2, &["does not fit", "layout"]);
    lab.fails("eval maze --env ice:penguin=true", 2, &["`penguin` = false, not true"]);
    lab.fails("eval expectimax:value=near --env road:view=3", 2, &["`view` = 2, not 3"]);
    lab.fails("compare near short", 2, &["disagree", "--env"]);
    assert_eq!(
        lab.json("compare near short --env short --episodes 2")["env"],
        "road:view=2,steer=adjacent,max_steps=50"
    );
}

#[test]
fn solve_gives_the_optimum_and_the_route() {
    let lab = Sandbox::new();
    assert_eq!(
        lab.json("solve ice-penguin")["actions"],
        json!(["up", "left", "right", "down", "right", "up", "left", "up"])
    );
    assert!(lab.ok("solve road:view=2").contains("537.928094"));
    lab.fails("solve 2048", 2, &["too large"]);
    lab.fails("eval optimal --env 2048", 2, &["too large"]);
}

#[test]
fn replay_prints_plain_frames_into_a_pipe() {
    insta::assert_snapshot!(Sandbox::new().ok("replay optimal --env ice:map=pond,penguin=true"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let lab = Sandbox::new();
    let mut child = lab
        .command("replay expectimax --env 2048")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}
