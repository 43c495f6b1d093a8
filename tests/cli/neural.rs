//! REINFORCE, DQN and PPO, from a config to a verdict.

use crate::sandbox::{SMALL_PLOT, Sandbox, number};

const QUIET: &str = "--set eval.episodes=0";

/// Small enough to update many times in a few hundred steps.
const BRIEF: [&str; 3] = [
    "learner = { kind = 'reinforce', hidden = [8] }",
    "learner = { kind = 'dqn', hidden = [8], learning_starts = 20, buffer_size = 150, n = 2 }",
    "learner = { kind = 'ppo', hidden = [8], envs = 3, rollout_steps = 20 }",
];

#[test]
fn the_control_presets_reach_their_marks() {
    for (preset, mark) in
        [("cartpole-ppo", 475.0), ("cartpole-dqn", 475.0), ("mountain-car-dqn", -120.0)]
    {
        let lab = Sandbox::new();
        let report = lab.json(&format!("train {preset} --set eval.every=1e9 --out run"));
        assert_eq!(report["findings"], serde_json::json!([]), "{preset}");
        let result = lab.json("eval run --episodes 100");
        assert!(number(&result["mean_return"]) >= mark, "{preset}: {result}");
    }
}

#[test]
#[ignore = "trains for long: .ci/run runs it"]
fn ppo_and_dqn_come_within_5_percent_of_the_exact_optimum() {
    let lab = Sandbox::new();
    for learner in ["ppo", "dqn"] {
        let exact = |env: &str| {
            lab.ok(&format!("train {env}-{learner} {QUIET}"));
            lab.json(&format!("inspect runs/{env}-{learner}"))["exact"].take()
        };
        assert_eq!(exact("ice-penguin")["expected_steps"], 8.0, "{learner}");
        let road = exact("road");
        assert!(number(&road["expected_return"]) >= 0.95 * 537.928, "{learner}: {road}");
    }
}

#[test]
fn each_trains_on_every_environment_and_game() {
    let lab = Sandbox::new();
    let listed = lab.json("list")["environments"].take();
    let environments = listed.as_array().unwrap();
    assert!(environments.len() > 18);
    for (index, learner) in BRIEF.iter().enumerate() {
        for environment in environments {
            let name = &environment["name"];
            let rest =
                "train = { steps = 300, keep = 'policy' }\neval = { episodes = 1, every = 1e9 }";
            let limit = if environment["players"] == 1 { "env.max_steps = 40" } else { "" };
            let env = format!("env.kind = {name}\n{limit}");
            lab.write("brief.toml", format!("{learner}\n{env}\n{rest}"));
            let run = format!("{}-{index}", name.as_str().unwrap());
            // An illegal action would be an error, in training and in evaluation.
            lab.ok(&format!("train brief.toml {SMALL_PLOT} --out {run}"));
            let column = if learner.contains("dqn") { "td_loss" } else { "entropy" };
            assert!(!lab.column(&format!("{run}/curve.csv"), column).is_empty(), "{run}");
        }
    }
}

#[test]
#[ignore = "trains for long: .ci/run runs it"]
fn ppo_and_dqn_beat_random_play_at_2048() {
    for learner in ["ppo", "dqn"] {
        let lab = Sandbox::new();
        lab.write("small.toml", "env = { kind = '2048', size = '3x3' }\ntrain.steps = 4e4");
        let keys = format!(
            "--set learner.kind={learner} --set learner.reward_scale=0.02 --set learner.hidden=[32]"
        );
        lab.ok(&format!("train small.toml {keys} {QUIET} {SMALL_PLOT} --out run"));
        assert_eq!(lab.json("compare run random --episodes 200")["pairs"][0]["verdict"], "better");
    }
}

#[test]
fn a_sweep_trains_what_single_runs_do_and_a_warm_start_keeps_the_network() {
    for learner in BRIEF {
        let lab = Sandbox::new();
        lab.write("pole.toml", format!("{learner}\nenv.kind = 'cartpole'\ntrain.steps = 600"));
        lab.ok(&format!("sweep pole.toml {QUIET} --set sweep.seeds=2 --out all"));
        lab.ok(&format!("train pole.toml {QUIET} --seed 1 --out one"));
        assert!(lab.policy("all/1-base/seed-1") == lab.policy("one"));
        assert!(lab.policy("all/1-base/seed-0") != lab.policy("one"));

        let warm = format!("train pole.toml {QUIET} --set learner.warm_start=one");
        lab.ok(&format!("{warm} --set learner.alpha=0 --out warm"));
        let [one, same] = ["one", "warm"].map(|run| lab.json(&format!("replay {run}")));
        assert_eq!(one["values"], same["values"]);
        lab.fails(&format!("{warm} --set learner.hidden=[9]"), 2, &["hidden"]);
    }
}

#[test]
fn a_seed_keeps_its_meaning() {
    let checksums = BRIEF.map(|learner| {
        let lab = Sandbox::new();
        lab.write("swing.toml", format!("{learner}\nenv.kind = 'acrobot'\ntrain.steps = 1000"));
        lab.ok(&format!("train swing.toml {QUIET} --out run"));
        let file = lab.policy("run");
        let header = 8 + u64::from_le_bytes(file[..8].try_into().unwrap()) as usize;
        crc32c::crc32c(&file[header..])
    });
    assert_eq!(checksums, [3_679_154_994, 602_851_070, 2_332_804_650]);
}

#[test]
fn inspect_names_each_planted_fault_and_its_key() {
    let unsteady = "target_every=1 double=false n=1";
    for (preset, steps, faults, kind, key) in [
        ("cartpole-dqn", 2e3, "learning_starts=1e6", "no-update", "learning_starts"),
        ("cartpole-dqn", 2e4, &format!("{unsteady} alpha=0.003"), "diverging", "target_every"),
        ("cartpole-dqn", 2e4, &format!("{unsteady} alpha=0.01 gamma=1"), "collapse", "alpha"),
        ("cartpole-dqn", 3e4, "target_every=1 alpha=1 gamma=1", "stuck", "alpha"),
        ("cartpole-ppo", 2e4, "alpha=0.1", "large-updates", "alpha"),
        ("cartpole-ppo", 2e4, "alpha=1e-7", "small-updates", "alpha"),
        ("cartpole-ppo", 2e4, "entropy_coefficient=50", "small-updates", "entropy_coefficient"),
        ("cartpole-ppo", 2e4, "kind=reinforce alpha=0.3", "entropy-collapse", "alpha"),
        ("acrobot-ppo", 1e5, "reward_scale=100", "weak-critic", "reward_scale"),
    ] {
        let changes = format!(" {faults}").replace(' ', " --set learner.");
        let train =
            format!("train {preset} --set train.steps={steps} --set eval.episodes=5 {SMALL_PLOT}");
        let findings = Sandbox::new().json(&format!("{train}{changes}"))["findings"].take();
        let found = findings.as_array().unwrap().iter().find(|finding| finding["kind"] == kind);
        let found = found.unwrap_or_else(|| panic!("{faults}: {findings}"));
        assert_eq!(found["key"], format!("learner.{key}"), "{faults}");
    }
}

#[test]
fn the_advice_on_aliased_states_gets_through_the_short_corridor() {
    for learner in ["linear-sarsa", "dqn", "ppo"] {
        let lab = Sandbox::new();
        let config = format!("env.kind = 'short-corridor'\nlearner.kind = '{learner}'");
        lab.write("corridor.toml", config + "\ntrain.episodes = 300\neval.episodes = 5");
        let findings =
            lab.json(&format!("train corridor.toml {SMALL_PLOT} --out run"))["findings"].take();
        assert_eq!(findings.as_array().unwrap().len(), 1, "{findings}");
        assert_eq!(findings[0]["kind"], "aliasing");
        let (_, command) = findings[0]["advice"].as_str().unwrap().split_once("`icelab ").unwrap();
        let advised = lab.json(&command.trim_end_matches('`').replace("RUN", "run"));
        // The best policy that is blind to the square has -11.66 (Sutton and Barto, example 13.1).
        assert!(advised["exact"]["expected_return"].as_f64().unwrap() > -14.0, "{advised}");
        assert_eq!(advised["findings"], serde_json::json!([]));
    }
}

#[test]
fn a_map_of_probabilities_is_not_called_one_of_values() {
    let lab = Sandbox::new();
    lab.write("car.toml", format!("{}\nenv.kind = 'mountain-car'\ntrain.steps = 200", BRIEF[2]));
    lab.ok(&format!("train car.toml {QUIET} {SMALL_PLOT} --out run"));
    lab.ok("inspect run -o map.svg");
    let picture = lab.text("map.svg");
    assert!(picture.contains("probability of the likeliest action") && !picture.contains("value"));
}

#[test]
fn a_diverging_network_stops_with_the_key_to_change() {
    let lab = Sandbox::new();
    let reckless =
        "--set learner.optimizer=sgd --set learner.max_grad_norm=0 --set learner.alpha=1";
    for preset in ["cartpole-dqn", "cartpole-ppo --set learner.activation=relu"] {
        let train = format!("train {preset} {reckless} --set learner.reward_scale=100 {QUIET}");
        lab.fails(&train, 1, &["diverged", "`learner.alpha`"]);
    }
}

#[test]
fn an_oversized_network_is_refused_before_anything_is_made() {
    let lab = Sandbox::new();
    for (preset, change) in [
        ("cartpole-ppo", "hidden=[1000000,1000000]"),
        ("cartpole-ppo", "rollout_steps=2e9"),
        ("cartpole-dqn", "batch_size=2e9"),
        ("cartpole-dqn --set learner.max_memory_mb=500", "buffer_size=2e9"),
    ] {
        let key = format!("`learner.{}`", change.split_once('=').unwrap().0);
        lab.fails(&format!("train {preset} --set learner.{change}"), 2, &[" MB", &key]);
    }
    assert!(!lab.path("runs").exists());
}

#[test]
fn a_run_whose_learning_rate_is_spent_is_not_extended_in_silence() {
    let lab = Sandbox::new();
    let report =
        lab.ok("train cartpole-ppo --set learner.kind=reinforce --set train.steps=3000 --out run");
    assert!(report.contains("train for longer") && !report.contains("--resume"), "{report}");
    let before = lab.json("eval run")["mean_return"].take();
    let notes = lab.json("train --resume run --set train.steps=6000")["notes"].to_string();
    assert!(notes.contains("`learner.alpha` has fallen to 0"), "{notes}");
    assert_eq!(lab.json("eval run")["mean_return"], before);
}

#[test]
fn a_replay_shows_the_probabilities_behind_the_likeliest_action() {
    let lab = Sandbox::new();
    lab.ok(&format!("train cartpole-ppo --set train.steps=2000 {QUIET} --out run"));
    let replay = lab.json("replay run");
    let steps = replay["probabilities"].as_array().unwrap();
    assert!(steps.len() > 5);
    for (probabilities, action) in steps.iter().zip(replay["actions"].as_array().unwrap()) {
        let [left, right] = [0, 1].map(|action| number(&probabilities[action]));
        assert!(left > 0.0 && right > 0.0 && (left + right - 1.0).abs() < 1e-9, "{probabilities}");
        assert_eq!(action, if left > right { "left" } else { "right" });
    }
    assert!(lab.ok("replay run").contains("π(a|s)"));
}

#[test]
fn parallel_environments_are_plotted_by_steps_beside_a_single_one() {
    let lab = Sandbox::new();
    for learner in ["ppo", "dqn"] {
        lab.ok(&format!("train cartpole-{learner} --set train.steps=2000 {QUIET} --out {learner}"));
    }
    let notes = |runs: &str| lab.json(&format!("plot {runs} -o curve.csv"))["notes"].to_string();
    assert!(notes("ppo dqn").contains("the x axis counts steps"));
    assert!(!notes("ppo").contains("the x axis counts steps"));
}

#[test]
fn a_policy_that_draws_its_moves_can_be_beaten_from_either_seat() {
    let lab = Sandbox::new();
    let learner = "learner = { kind = 'ppo', hidden = [8], deterministic = false }";
    lab.write("game.toml", format!("env.kind = 'tictactoe'\ntrain.steps = 600\n{learner}"));
    lab.ok(&format!("train game.toml {QUIET} --out run"));
    let worst = lab.json("inspect run")["worst_case"].take();
    assert_eq!([&worst["as_first"], &worst["as_second"]], [-1, -1], "{worst}");
}

#[test]
fn ucb_is_refused_by_its_key_where_states_are_real() {
    let line = "train cartpole-dqn --set exploration.kind=ucb";
    Sandbox::new().fails(line, 2, &["`exploration.kind` cannot be `ucb` in `cartpole`"]);
}
