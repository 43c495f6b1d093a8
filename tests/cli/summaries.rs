//! Curves against exact values, sweeps in memory, a config's own figure, and ranking by speed.

use crate::sandbox::{SMALL_PLOT, Sandbox, number};

const CLIFF: &str =
    "cliff-sweep --set sweep.seeds=6 --set train.episodes=120 --set train.exact_curves=true";

#[test]
fn a_summary_has_the_curves_and_scores_of_the_runs_that_it_stands_for() {
    let sandbox = Sandbox::new();
    for sweep in [
        CLIFF,
        "book/2.4 --set sweep.seeds=6 --set train.episodes=120 --set train.exact_curves=true",
    ] {
        sandbox.ok(&format!(
            "sweep {sweep} --out runs --set sweep.summary=false --set eval.episodes=0"
        ));
        sandbox.ok(&format!("sweep {sweep} --out memory --set sweep.summary=true"));
        assert_eq!(std::fs::read_dir(sandbox.path("memory")).unwrap().count(), 3);
        assert!(sandbox.ok("verify runs --strict").contains("same"));
        for column in ["mean_return", "total_return", "rms_error", "optimal_actions", "regret"] {
            let [runs, memory] = ["runs", "memory"].map(|folder| {
                sandbox.ok(&format!(
                    "plot {folder} --y {column} --smooth 0 --no-baselines -o numbers.csv"
                ));
                let mut all = sandbox.column("numbers.csv", "y");
                for by in ["--by area", "--by last", "--threshold 0.5"] {
                    let ranking = sandbox.json(&format!("compare {folder} --y {column} {by}"));
                    all.extend(
                        ranking["ranking"][0]["scores"].as_array().unwrap().iter().map(number),
                    );
                }
                all
            });
            assert_eq!(runs.len(), 2 * 120 + 3 * 6);
            let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-5 * a.abs().max(1.0);
            assert!(runs.iter().zip(&memory).all(is_near), "{column}: {runs:?} and {memory:?}");
        }
        for folder in ["runs", "memory"] {
            std::fs::remove_dir_all(sandbox.path(folder)).unwrap();
        }
    }
}

#[test]
fn a_summary_is_the_same_on_any_threads_and_takes_more_seeds() {
    let sandbox = Sandbox::new();
    let sweep =
        |flags: &str| sandbox.ok(&format!("sweep book/6.5 --set train.episodes=20 {flags}"));
    sweep("--out a --set sweep.seeds=200 --threads 1");
    sweep("--out b --set sweep.seeds=50 --threads 3");
    assert!(sweep("--out b --set sweep.seeds=200 --threads 3").contains("400 trained"));
    assert!(sweep("--out b --set sweep.seeds=200").contains("400 finished before"));
    let [a, b] = ["a", "b"]
        .map(|folder| std::fs::read(sandbox.path(folder).join("summary.safetensors")).unwrap());
    assert!(a == b);

    for command in ["replay a", "verify a", "compare a random"] {
        sandbox.fails(command, 2, &["only a summary"]);
    }
    sandbox.fails("plot a --source eval", 2, &["no evaluations"]);
    sandbox.fails("sweep book/6.5 --shard 0/2", 2, &["one process"]);
    sandbox.fails("sweep book/6.5 --set train.seconds=1", 2, &["train.seconds"]);
}

#[test]
fn exact_curves_follow_a_bandit_worked_by_hand() {
    let sandbox = Sandbox::new();
    // Optimism tries each arm once, and then keeps to the best.
    let config = "env = { kind = 'bandit', means = [1, 4, 2], noise = 0 }
        learner = { kind = 'q-learning', alpha = '1/n', init = 10 }
        exploration.epsilon = 0
        train.episodes = 5";
    sandbox.write("arms.toml", config);
    sandbox.ok("train arms.toml --out run");
    let column = |name| sandbox.column("run/curve.csv", name);
    assert_eq!(column("regret")[2..], [5.0; 3]);
    assert_eq!(column("optimal_actions").iter().sum::<f64>(), 3.0);
    assert_eq!(column("rms_error")[2..], [0.0; 3]);
    let first = column("mean_return")[0];
    let squares: f64 = [1.0, 4.0, 2.0]
        .iter()
        .filter(|&&mean| mean != first)
        .map(|mean| (10.0 - mean) * (10.0 - mean))
        .sum();
    assert!((column("rms_error")[0] - (squares / 3.0).sqrt()).abs() < 1e-5);
    assert_eq!(column("start_squared_error")[..3], [36.0, 36.0, 0.0]);

    sandbox.ok("train arms.toml --out some --set train.exact_curves=['Regret']");
    assert!(sandbox.text("some/curve.csv").lines().next().unwrap().ends_with("epsilon,regret"));
    assert_eq!(sandbox.column("some/curve.csv", "regret"), column("regret"));
    sandbox.fails("train arms.toml --set train.exact_curves=['rms']", 2, &["rms_error"]);
}

#[test]
fn the_books_learners_resume_to_what_an_unbroken_run_learns() {
    let learners = [
        "learner = { kind = 'dyna-q', alpha = 0.5, kappa = 0.01 }",
        "learner = { kind = 'sarsa', n = 4, alpha = '1/n' }\nexploration.c = 1",
        "learner = { kind = 'monte-carlo', exploring_starts = true, importance_sampling = 'weighted' }",
        "learner = { kind = 'gradient-bandit' }",
        "learner = { kind = 'td-prediction', lambda = 0.5, policy = 'heuristic' }",
        "learner = { kind = 'monte-carlo-prediction', policy = 'optimal', behaviour = 'random' }",
    ];
    for learner in learners {
        let sandbox = Sandbox::new();
        let rest = "env = { kind = 'grid', max_steps = 100 }\ntrain = { episodes = 50, log_every = 7, exact_curves = true }\neval = { episodes = 2, every = 25 }";
        let exploration =
            if learner.contains("exploration") { "" } else { "exploration.epsilon = 0.2" };
        sandbox.write("it.toml", format!("{learner}\n{exploration}\n{rest}"));
        sandbox.ok(&format!("train it.toml {SMALL_PLOT} --out unbroken"));
        sandbox.ok(&format!("train it.toml {SMALL_PLOT} --out resumed --set train.episodes=25"));
        sandbox.ok("train --resume resumed --set train.episodes=50");
        assert!(sandbox.policy("unbroken") == sandbox.policy("resumed"), "{learner}");
        let logs = ["unbroken", "resumed"].map(|run| {
            let text = sandbox.text(&format!("{run}/curve.csv"));
            text.lines()
                .map(|row| row.splitn(4, ',').last().unwrap().to_owned())
                .collect::<Vec<_>>()
        });
        assert_eq!(logs[0], logs[1], "{learner}");
        assert!(sandbox.ok("verify resumed --strict").contains("same"), "{learner}");
    }
}

#[test]
fn a_threshold_counts_steps_until_a_window_of_episodes_reaches_it() {
    let sandbox = Sandbox::new();
    let header = "episodes,steps,seconds,mean_return,mean_steps,truncated";
    for (run, returns) in
        [("lucky", [9, 0, 0, 4, 6]), ("steady", [3, 5, 5, 5, 5]), ("never", [0; 5])]
    {
        let rows: String = returns
            .iter()
            .zip(1..)
            .map(|(score, row)| format!("{row},{row}0,0,{score},10,0\n"))
            .collect();
        sandbox.write(&format!("{run}/curve.csv"), format!("{header}\n{rows}"));
    }
    let ranked = |flags: &str| -> Vec<(String, f64)> {
        let ranking = sandbox.json(&format!("compare lucky steady never {flags}"));
        let each = ranking["ranking"].as_array().unwrap().iter();
        each.map(|own| (own["agent"].as_str().unwrap().to_owned(), number(&own["mean"]))).collect()
    };
    let expected = |all: [(&str, f64); 3]| all.map(|(run, score)| (run.to_owned(), score));
    assert_eq!(
        ranked("--threshold 5 --smooth 2"),
        expected([("steady", 30.0), ("lucky", 50.0), ("never", 50.0)])
    );
    assert_eq!(
        ranked("--threshold 5 --smooth 1"),
        expected([("lucky", 10.0), ("steady", 20.0), ("never", 50.0)])
    );
    assert_eq!(ranked("--by area"), expected([("steady", 4.6), ("lucky", 3.8), ("never", 0.0)]));
    assert_eq!(ranked("--by last"), expected([("lucky", 6.0), ("steady", 5.0), ("never", 0.0)]));
    sandbox.fails("compare lucky steady --by threshold", 2, &["--threshold"]);
}

#[test]
fn a_run_keeps_its_own_figure_until_flags_say_what_to_draw() {
    let sandbox = Sandbox::new();
    sandbox.ok("train book/example-6.5 --out run --set plot.out=own.svg");
    sandbox.ok("plot run -o again.svg");
    assert!(
        sandbox.text("again.svg") == sandbox.text("run/own.svg")
            && sandbox.text("again.svg").contains("Time steps")
    );
    sandbox.ok("plot run -o styled.svg --xlabel Moves --ylim -40,60");
    let styled = sandbox.text("styled.svg");
    assert!(
        ["Moves", "Example 6.5", "-40"].iter().all(|text| styled.contains(text))
            && !styled.contains("140")
    );
    assert!(
        sandbox.json("plot run -o far.svg --ylim 500,600")["notes"]
            .to_string()
            .contains("`SARSA` in `Episodes`")
    );
    sandbox.ok("plot run -o other.svg --y mean_steps --no-baselines");
    assert!(!sandbox.text("other.svg").contains("Example 6.5"));
}

#[test]
fn bad_settings_are_refused_before_training() {
    let sandbox = Sandbox::new();
    let cases: [(&str, &[&str]); 21] = [
        ("book/5.3 --set learner.alpha=0.5", &["weighted importance sampling"]),
        (
            "blackjack --set learner.importance_sampling=ordinary --set exploration.c=1",
            &["UCB takes one"],
        ),
        ("cliff --set solve.gama=1", &["gamma"]),
        ("cliff --set solve.out=../values.csv", &["plain name"]),
        ("cliff --set learner.n=4", &["sarsa, td-prediction"]),
        ("cliff --set learner.kind=dyna-q+", &["kappa"]),
        ("6.5", &["`book/6.5` or `book/example-6.5`"]),
        ("book/3.2", &["icelab solve"]),
        ("cliff --set plot.y=regret", &["train.exact_curves"]),
        ("cliff --set plot.by=alpha", &["needs a sweep"]),
        ("cliff --set plot.ylim=[1,0]", &["lower end first"]),
        ("cliff --set plot.logy=true --set plot.ylim=[0,1]", &["logarithmic"]),
        ("cliff --set plot.out=../curve.png", &["plain name"]),
        ("cliff --set learner.alpha=1/n --set learner.lambda=0.5", &["eligibility traces"]),
        ("cliff --set learner.alpha=1/n --set learner.kind=double-q", &["no count"]),
        ("cliff --set learner.kind=sarsa --set learner.n=3 --set learner.lambda=0.5", &["n-step"]),
        (
            "cliff --set learner.kind=td-prediction --set learner.policy=program:cmd=ls",
            &["outside agent"],
        ),
        (
            "cliff --set learner.kind=monte-carlo-prediction --set learner.importance_sampling=weighted",
            &["behaviour"],
        ),
        ("2048 --set exploration.kind=ucb", &["n-tuple"]),
        ("2048 --set train.exact_curves=true", &["afterstates"]),
        (
            "tictactoe --set learner.kind=monte-carlo --set learner.exploring_starts=true",
            &["listed"],
        ),
    ];
    for (arguments, words) in cases {
        sandbox.fails(&format!("train {arguments}"), 2, words);
    }
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_prediction_is_measured_against_the_agent_as_it_plays() {
    let sandbox = Sandbox::new();
    // Each keeps to one route, so what it never visits must not count; `optimal` goes by the learner's discount.
    for (env, policy, start) in [
        ("cliff", "heuristic", -(1.0 - 0.9f64.powi(15)) / 0.1),
        ("frozen-lake", "optimal", 0.9f64.powi(5)),
    ] {
        let learner = format!("kind = 'monte-carlo-prediction', policy = '{policy}', gamma = 0.9");
        let config = format!(
            "env = {{ kind = '{env}', slippery = false }}\nlearner = {{ {learner} }}\ntrain.episodes = 200"
        );
        sandbox.write("it.toml", config);
        let report = sandbox.json(&format!("train it.toml --out {env}"));
        assert!(
            number(&report["exact"]["rms_error"]) < 1e-9
                && report["findings"] == serde_json::json!([]),
            "{report}"
        );
        let values = sandbox.json(&format!("inspect {env} --values"));
        let name = if env == "cliff" { "3,0" } else { "0,0" };
        let first =
            values["values"].as_array().unwrap().iter().find(|own| own["state"] == name).unwrap();
        assert!(
            ["value", "optimal"].iter().all(|key| (number(&first[key]) - start).abs() < 1e-9),
            "{first}"
        );
    }
    // Expectimax takes the first of equal moves, which here leads nowhere.
    let lake = "frozen-lake:slippery=false,max_steps=10";
    let exact = sandbox.json(&format!("solve {lake} --policy expectimax"));
    let played = sandbox.json(&format!("eval expectimax --env {lake} --episodes 1"));
    assert_eq!(number(&exact["expected_return"]), number(&played["mean_return"]));

    sandbox.ok("train random-walk --out walk");
    sandbox.fails("inspect walk cliff -o both.png", 2, &["cannot share a picture"]);
}
