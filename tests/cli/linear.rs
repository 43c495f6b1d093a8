//! Tile coding, from a config to a picture.

use crate::sandbox::{Sandbox, number};

const CAR: &str = "mountain-car --set eval.every=1e9";

#[test]
fn the_mountain_car_preset_reaches_its_goal_in_110_steps() {
    let lab = Sandbox::new();
    lab.ok(&format!("train {CAR} --out run"));
    let mean = number(&lab.json("eval run --episodes 100")["mean_return"]);
    assert!(mean >= -110.0, "{mean}");
}

#[test]
fn long_returns_at_a_large_step_size_diverge_and_stop() {
    let keys = "--set learner.lambda=0 --set learner.n=16 --set learner.alpha=2";
    Sandbox::new().fails(&format!("train {CAR} {keys}"), 1, &["diverged", "`learner.alpha`"]);
}

#[test]
fn with_its_defaults_it_learns_whole_numbers_as_a_table_does() {
    let lab = Sandbox::new();
    lab.write("ice.toml", "env.kind = 'ice'\nlearner.kind = 'linear-sarsa'");
    lab.ok("train ice.toml --out run");
    let exact = &lab.json("inspect run")["exact"];
    assert_eq!(exact["expected_steps"], exact["shortest_route"]);
}

#[test]
fn pairs_of_cells_beat_random_play_at_2048() {
    let lab = Sandbox::new();
    lab.write("pairs.toml", "env = { kind = '2048', size = '3x3' }\nlearner.kind = 'linear-sarsa'");
    lab.ok("train pairs.toml --set train.episodes=1500 --set eval.episodes=0 --out run");
    let [learned, random] = ["run", "random --env run"]
        .map(|agent| number(&lab.json(&format!("eval {agent} --episodes 200"))["mean_return"]));
    assert!(learned > 1.3 * random, "{learned} against {random}");
}

#[test]
fn a_prediction_nears_the_exact_values_and_plays_as_its_agent() {
    let lab = Sandbox::new();
    lab.write(
        "cliff.toml",
        "env.kind = 'cliff'\ntrain.episodes = 100\n\
         learner = { kind = 'linear-prediction', policy = 'optimal', alpha = 0.3, lambda = 0.9 }",
    );
    lab.ok("train cliff.toml --out run");
    let errors = lab.column("run/curve.csv", "rms_error");
    assert!(errors[0] > 1.0 && errors[errors.len() - 1] < 0.01, "{errors:?}");
    assert_eq!(lab.json("eval run --episodes 5")["mean_return"], -13.0);
}

#[test]
fn unbounded_features_need_bounds_which_a_warm_start_keeps() {
    let lab = Sandbox::new();
    lab.write(
        "pole.toml",
        "env.kind = 'cartpole'\nlearner.kind = 'linear-sarsa'\ntrain.steps = 300",
    );
    lab.fails("train pole.toml", 2, &["learner.bounds", "feature 1", "[-4.8, 4.8], [LOW, HIGH]"]);
    let bounds = "--set learner.bounds=[[-2.4,2.4],[-3,3],[-0.21,0.21],[-3,3]]";
    lab.ok(&format!("train pole.toml {bounds} --set learner.tiles=3 --out run"));
    lab.ok("verify run");
    lab.ok("train pole.toml --set learner.warm_start=run --out warm");
    let other = bounds.replace("2.4", "2");
    lab.fails(
        &format!("train pole.toml --set learner.warm_start=run {other}"),
        2,
        &["bounds", "differs"],
    );
}

#[test]
fn values_over_two_real_numbers_are_drawn_and_written() {
    let lab = Sandbox::new();
    lab.ok(&format!("train {CAR} --set train.steps=40000 --set eval.episodes=0 --out run"));
    lab.ok("inspect run -o values.svg");
    let picture = lab.text("values.svg");
    assert!(["-1.20", "0.070", "coast"].iter().all(|text| picture.contains(text)));

    lab.ok("inspect run -o values.csv");
    let values = lab.text("values.csv");
    let best = |state: &str| {
        let rows = values.lines().filter_map(|line| line.strip_prefix(&format!("\"{state}\",")));
        rows.map(|row| row.split(',').nth(1).unwrap().parse().unwrap()).fold(f64::MIN, f64::max)
    };
    // Speeding toward the goal is better than resting in the valley.
    assert!(best("0.40,0.030") > -10.0 && best("-0.52,0.000") < -50.0);
}
