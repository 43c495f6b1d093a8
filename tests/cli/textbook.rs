//! The book's figures, each with its lesson. Most take fewer seeds here than their presets do.

use serde_json::Value;

use crate::sandbox::{Sandbox, number};

/// The numbers of a figure: its panel, its curve, x and y.
struct Figure(Vec<(String, String, f64, f64)>);

impl Figure {
    fn of(name: &str, changes: &str) -> Self {
        let sandbox = Sandbox::new();
        let command = if changes == "train" { "train" } else { "sweep" };
        let changes = changes.split_whitespace().filter(|change| change.contains('='));
        let changes: String = changes.map(|change| format!(" --set {change}")).collect();
        sandbox.ok(&format!("{command} book/{name} --out run --set plot.size=240x240{changes}"));
        sandbox.ok("plot run -o numbers.csv");
        let mut reader = csv::Reader::from_path(sandbox.path("numbers.csv")).unwrap();
        let rows = reader.records().map(Result::unwrap).filter(|row| !row[2].is_empty());
        Self(
            rows.map(|row| {
                (row[0].into(), row[1].into(), row[2].parse().unwrap(), row[3].parse().unwrap())
            })
            .collect(),
        )
    }

    /// Only the panels whose names have this in them.
    fn panel(&self, name: &str) -> Self {
        Self(self.0.iter().filter(|row| row.0.contains(name)).cloned().collect())
    }

    #[track_caller]
    fn ys(&self, curve: &str, [from, to]: [f64; 2]) -> Vec<f64> {
        let rows = self.0.iter().filter(|row| row.1 == curve && (from..=to).contains(&row.2));
        let ys: Vec<f64> = rows.map(|row| row.3).collect();
        assert!(!ys.is_empty(), "there is no `{curve}` from {from} to {to}");
        ys
    }

    #[track_caller]
    fn mean(&self, curve: &str, xs: [f64; 2]) -> f64 {
        let ys = self.ys(curve, xs);
        ys.iter().sum::<f64>() / ys.len() as f64
    }

    #[track_caller]
    fn at(&self, curve: &str, x: f64) -> f64 {
        self.mean(curve, [x, x])
    }

    fn lowest(&self, curve: &str) -> f64 {
        self.ys(curve, [0.0, 1e9]).into_iter().fold(f64::MAX, f64::min)
    }

    fn highest(&self, curve: &str) -> f64 {
        self.ys(curve, [0.0, 1e9]).into_iter().fold(f64::MIN, f64::max)
    }
}

#[track_caller]
fn assert_rising(values: &[f64]) {
    assert!(values.is_sorted_by(|a, b| a < b), "{values:?}");
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found}, not {expected}");
}

const LATE: [f64; 2] = [900.0, 1000.0];

#[test]
fn figure_2_2_epsilon_greedy_beats_greedy() {
    let figure = Figure::of("2.2", "sweep.seeds=300");
    let late = |panel| {
        ["0.0", "0.01", "0.1"]
            .map(|epsilon| figure.panel(panel).mean(&format!("epsilon={epsilon}"), LATE))
    };
    assert_rising(&late("reward"));
    // The book's text: greedy finds the best arm in a third of the problems, and its reward stays near 1.
    assert_near(late("optimal")[0], 0.35, 0.07);
    assert_near(late("reward")[0], 1.03, 0.1);
    assert_near(late("optimal")[2], 0.8, 0.05);
}

#[test]
fn figure_2_3_optimism_is_worse_at_first_and_then_better() {
    let figure = Figure::of("2.3", "sweep.seeds=300");
    let [optimistic, realistic] =
        ["optimistic, greedy: Q₁ = 5, ε = 0", "realistic, ε-greedy: Q₁ = 0, ε = 0.1"];
    assert_rising(&[optimistic, realistic].map(|curve| figure.mean(curve, [20.0, 80.0])));
    assert_rising(&[realistic, optimistic].map(|curve| figure.mean(curve, LATE)));
    // Once each arm has been tried, the best is the likeliest to look best.
    assert!(figure.at(optimistic, 11.0) > 2.0 * figure.at(optimistic, 10.0));
}

#[test]
fn figure_2_4_ucb_beats_epsilon_greedy_after_its_first_round() {
    let figure = Figure::of("2.4", "sweep.seeds=200");
    let curves = ["UCB, c = 2", "ε-greedy, ε = 0.1"];
    assert_rising(&curves.map(|curve| figure.mean(curve, [1.0, 10.0])));
    assert_rising(&curves.map(|curve| -figure.mean(curve, LATE)));
}

#[test]
fn figure_2_5_the_baseline_helps_at_either_step_size() {
    let figure = Figure::of("2.5", "sweep.seeds=100");
    let curves = ["false, alpha=0.4", "false, alpha=0.1", "true, alpha=0.4", "true, alpha=0.1"];
    assert_rising(&curves.map(|curve| figure.mean(&format!("baseline={curve}"), LATE)));
}

#[test]
fn figure_2_6_each_algorithm_is_best_at_a_middle_setting() {
    let figure = Figure::of("2.6", "sweep.seeds=100");
    for curve in ["ε-greedy", "gradient bandit", "UCB", "optimistic greedy, α = 0.1"] {
        let ys = figure.ys(curve, [0.0, 4.0]);
        assert!(figure.highest(curve) > ys[0].max(ys[ys.len() - 1]), "{curve}: {ys:?}");
    }
    assert_rising(&["ε-greedy", "gradient bandit", "UCB"].map(|curve| figure.highest(curve)));
}

/// The values and best actions of these states.
fn solved(name: &str, flags: &str, states: &[&str]) -> Vec<(f64, Value)> {
    let solution = Sandbox::new().json(&format!("solve book/{name} --values {flags}"));
    let values = solution["values"].as_array().unwrap();
    let of = |state: &&str| values.iter().find(|own| own["state"] == *state).unwrap();
    states.iter().map(of).map(|own| (number(&own["value"]), own["actions"].clone())).collect()
}

#[test]
fn figures_3_2_and_3_5_have_the_books_values() {
    let figures = [
        ("3.2", [3.3090, 8.7893, 4.4276, 5.3224, 1.4922]),
        ("3.5", [21.9775, 24.4194, 21.9775, 19.4194, 17.4775]),
    ];
    for (name, top_row) in figures {
        for (found, expected) in
            solved(name, "", &["0,0", "0,1", "0,2", "0,3", "0,4"]).iter().zip(top_row)
        {
            assert_near(found.0, expected, 5e-5);
        }
    }
}

#[test]
fn figure_4_1_the_greedy_policy_is_optimal_after_three_sweeps() {
    assert_eq!(
        solved("4.1", "", &["0,0", "3,3"]).iter().map(|corner| corner.0).collect::<Vec<_>>(),
        [0.0; 2]
    );
    let states = ["0,1", "0,2", "0,3", "1,1", "1,2"];
    let [early, last] = ["--sweeps 3", ""].map(|flags| solved("4.1", flags, &states));
    for ((early, last), expected) in
        early.iter().zip(&last).zip([-14.0, -20.0, -22.0, -18.0, -20.0])
    {
        assert_near(last.0, expected, 1e-6);
        assert!(early.0 >= -3.0 && early.1 == last.1, "{early:?} and {last:?}");
    }
}

#[test]
fn figure_4_2_policy_iteration_improves_until_its_fifth_policy() {
    let start = |sweeps| {
        number(
            &Sandbox::new().json(&format!("solve book/4.2 --sweeps {sweeps}"))["sweeps"][0]["value"],
        )
    };
    let optimum =
        number(&Sandbox::new().json("solve book/4.2 --method value-iteration")["optimal_return"]);
    assert_rising(&[0, 1, 3, 4].map(start));
    assert_near(start(4), optimum, 1e-6);
}

#[test]
fn figure_4_3_the_gambler_stakes_all_at_50_and_little_at_51() {
    let found = solved("4.3", "", &["25", "50", "75", "51"]);
    for (found, expected) in found.iter().zip([0.16, 0.4, 0.64]) {
        assert_near(found.0, expected, 1e-9);
    }
    // With a fair coin, every policy wins in proportion to its capital.
    assert_near(solved("4.3", "--set env.heads=0.5", &["30"])[0].0, 0.3, 1e-6);
    assert_eq!([&found[1].1, &found[3].1].map(Value::to_string), [r#"["50"]"#, r#"["1","49"]"#]);
}

#[test]
fn figure_5_1_more_episodes_give_better_estimates() {
    let sandbox = Sandbox::new();
    sandbox.ok("sweep book/5.1 --out run --set eval.episodes=0");
    let error =
        |run| sandbox.column(&format!("run/{run}/seed-0/curve.csv"), "rms_error").pop().unwrap();
    let [few, many] = ["1-episodes-10000", "2-episodes-500000"].map(error);
    // Seven times less, by the square root of fifty.
    assert!(many < 0.05 && few > 4.0 * many, "{few} and {many}");
}

#[test]
fn figure_5_2_exploring_starts_find_all_but_the_closest_choices() {
    let report =
        Sandbox::new().json("train book/5.2 --set train.episodes=1e6 --set eval.episodes=0");
    assert_near(number(&report["exact"]["expected_return"]), -0.043113, 0.002);
}

#[test]
fn figure_5_3_weighted_sampling_has_less_error_at_first() {
    let figure = Figure::of("5.3", "train.episodes=2000");
    let curves = ["importance_sampling=weighted", "importance_sampling=ordinary"];
    assert_rising(&curves.map(|curve| figure.mean(curve, [1.0, 10.0])));
    assert!(curves.iter().all(|curve| figure.at(curve, 2000.0) < 0.02));
}

#[test]
fn example_6_2_td_beats_monte_carlo() {
    let figure = Figure::of("example-6.2", "");
    let error = |curve: String| figure.mean(&curve, [1.0, 100.0]);
    let td = ["0.05", "0.1", "0.15"].map(|alpha| error(format!("TD, alpha={alpha}")));
    let monte_carlo =
        ["0.01", "0.02", "0.03", "0.04"].map(|alpha| error(format!("MC, alpha={alpha}")));
    assert!(
        td.iter().all(|td| monte_carlo.iter().all(|other| td < other)),
        "{td:?} and {monte_carlo:?}"
    );

    let sandbox = Sandbox::new();
    sandbox.ok("sweep book/example-6.2-values --out run");
    let values = sandbox.json("inspect run/3-episodes-100/seed-0 --values");
    for (state, sixths) in ["A", "B", "C", "D", "E"].into_iter().zip(1..) {
        let found =
            values["values"].as_array().unwrap().iter().find(|own| own["state"] == state).unwrap();
        assert_near(number(&found["value"]), f64::from(sixths) / 6.0, 0.12);
    }
}

#[test]
fn example_6_5_sarsa_reaches_the_goal_ever_sooner() {
    let figure = Figure::of("example-6.5", "train");
    let episodes = [[1.0, 4000.0], [4001.0, 9000.0]].map(|steps| figure.ys("SARSA", steps).len());
    assert!(
        episodes[1] > 2 * episodes[0] && (150..200).contains(&(episodes[0] + episodes[1])),
        "{episodes:?}"
    );
}

#[test]
fn example_6_6_sarsa_earns_more_than_q_learning() {
    let figure = Figure::of("example-6.6", "sweep.seeds=50");
    assert_near(figure.mean("sarsa", [300.0, 500.0]), -26.0, 4.0);
    assert_near(figure.mean("q-learning", [300.0, 500.0]), -50.0, 4.0);
}

#[test]
fn figure_6_3_expected_sarsa_is_best_and_bears_any_step_size() {
    let changes = "sweep.seeds=20 sweep.grid.learner.alpha=[0.3,0.9] sweep.variants.asymptotic.train.episodes=2000";
    let figure = Figure::of("6.3", changes);
    for panel in [figure.panel("asymptotic"), figure.panel("interim")] {
        for alpha in [0.3, 0.9] {
            assert!(
                panel.at("expected-sarsa", alpha)
                    > panel.at("sarsa", alpha).max(panel.at("q-learning", alpha))
            );
        }
    }
    let asymptotic = figure.panel("asymptotic");
    assert_rising(&[0.9, 0.3].map(|alpha| asymptotic.at("sarsa", alpha)));
    assert_rising(&[0.3, 0.9].map(|alpha| asymptotic.at("expected-sarsa", alpha)));
}

#[test]
fn figure_6_5_only_q_learning_favours_the_worse_action() {
    let figure = Figure::of("6.5", "sweep.seeds=1000");
    assert!(figure.highest("q-learning") > 0.9 && figure.highest("double-q") < 0.56);
    assert_rising(&[
        0.05,
        figure.mean("double-q", [250.0, 300.0]),
        figure.mean("q-learning", [250.0, 300.0]),
    ]);
}

#[test]
fn figure_7_2_a_middle_n_is_best() {
    let figure = Figure::of("7.2", "sweep.seeds=40 sweep.grid.learner.n=[1,4,32,512]");
    assert_rising(&[4, 1, 512].map(|n| figure.lowest(&format!("n={n}"))));
    assert_near(figure.lowest("n=4"), 0.265, 0.02);
    // Without learning, the error is that of the true values -0.9 to 0.9.
    assert_near(figure.at("n=32", 0.0), 0.3f64.sqrt(), 1e-9);
}

#[test]
fn figure_8_2_planning_saves_episodes() {
    let figure = Figure::of("8.2", "");
    let curves = [50, 5, 0].map(|steps| format!("planning_steps={steps}"));
    assert_rising(&curves.each_ref().map(|curve| figure.mean(curve, [2.0, 10.0])));
    assert!(
        figure.at(&curves[0], 3.0) < 25.0
            && curves.iter().all(|curve| figure.mean(curve, [45.0, 50.0]) < 22.0)
    );
}

#[test]
fn figures_8_4_and_8_5_dyna_q_plus_finds_the_new_way() {
    let gain = |figure: &Figure, curve, [from, to]: [f64; 2]| {
        figure.at(curve, to) - figure.at(curve, from)
    };
    let blocking = Figure::of("8.4", "sweep.seeds=20");
    assert!(gain(&blocking, "Dyna-Q+", [1020.0, 1050.0]) < 0.2);
    assert!(
        gain(&blocking, "Dyna-Q+", [1500.0, 3000.0])
            > 2.0 * gain(&blocking, "Dyna-Q", [1500.0, 3000.0])
    );
    // The long way takes 16 steps, so it cannot give more than 75 in 1,200.
    let shortcut = Figure::of("8.5", "sweep.seeds=20");
    assert_rising(&[
        gain(&shortcut, "Dyna-Q", [4800.0, 6000.0]),
        75.0,
        gain(&shortcut, "Dyna-Q+", [4800.0, 6000.0]),
    ]);
}

#[test]
fn figure_9_1_each_group_takes_a_value_among_those_of_its_states() {
    let sandbox = Sandbox::new();
    let smaller = "--set env.states=100 --set env.jump=10 --set learner.bounds=[[1,100]]";
    sandbox.ok(&format!(
        "train book/9.1 {smaller} --set train.episodes=10000 --set learner.alpha=3e-4 --out run"
    ));
    sandbox.ok("inspect run -o values.csv");
    let [learned, exact] = ["value", "optimal"].map(|name| sandbox.column("values.csv", name));
    // The last state's Bellman equation: half of its jumps end with 1, and the rest reach the ten before it.
    assert_near(exact[99], 0.5 + exact[89..99].iter().sum::<f64>() / 20.0, 1e-6);
    for (learned, exact) in learned.chunks(10).zip(exact.chunks(10)) {
        assert!(learned.iter().all(|&value| value == learned[0]));
        assert_rising(&[exact[0], learned[0], exact[9]]);
    }
}

#[test]
fn figure_10_1_optimism_drives_the_car_from_where_it_has_been() {
    let sandbox = Sandbox::new();
    let costs = |changes: &str, run: &str| {
        sandbox.ok(&format!("train book/10.1 {changes} --set plot.size=240x240 --out {run}"));
        let inspection = sandbox.json(&format!("inspect {run} --values"));
        let values = inspection["values"].as_array().unwrap();
        let of = |state| values.iter().find(|own| own["state"] == state).unwrap();
        ["-0.52,0.000", "0.40,0.030"].map(|state| -number(&of(state)["value"]))
    };
    let [valley, summit] = costs("--set train.episodes=1 --set env.max_steps=428", "early");
    assert!(valley > 1.0 && summit == 0.0, "{valley}, {summit}");
    let [valley, summit] = costs("--set train.episodes=500", "late");
    assert_rising(&[0.0, summit, 10.0, 80.0, valley, 130.0]);
}

#[test]
fn figure_10_2_the_largest_step_size_learns_fastest() {
    let figure = Figure::of("10.2", "sweep.seeds=2 train.episodes=200");
    let curves = ["0.5", "0.2", "0.1"].map(|alpha| format!("α = {alpha}/8"));
    assert_rising(&curves.each_ref().map(|curve| figure.mean(curve, [10.0, 100.0])));
    assert!(figure.at(&curves[0], 1.0) > 800.0 && figure.mean(&curves[0], [150.0, 200.0]) < 150.0);
}

#[test]
fn figure_10_4_a_larger_n_wants_a_smaller_step_size() {
    let figure = Figure::of("10.4", "sweep.seeds=2");
    assert_rising(&[4, 2, 1].map(|n| figure.at(&format!("n = {n}"), 0.4)));
    assert_rising(&[2, 8].map(|n| figure.at(&format!("n = {n}"), 1.0)));
}

#[test]
fn figure_12_10_a_large_lambda_is_best_but_not_the_largest() {
    let grid = "sweep.grid.learner.alpha=[1.0,1.2]";
    let figure = Figure::of("12.10", &format!("sweep.seeds=5 {grid}"));
    let [none, middle, most] =
        [0.0, 0.92, 0.99].map(|lambda| figure.mean(&format!("λ = {lambda}"), [1.0, 1.2]));
    assert!(middle < none.min(most), "{none}, {middle}, {most}");
}

#[test]
fn figure_12_6_td_lambda_is_like_the_lambda_return_until_alpha_is_large() {
    let figure = Figure::of("12.6", "sweep.seeds=20");
    let [backward, forward] = ["td-prediction", "monte-carlo"].map(|name| figure.panel(name));
    for panel in [&backward, &forward] {
        assert_rising(&["0.8", "0", "1"].map(|lambda| panel.lowest(&format!("λ = {lambda}"))));
    }
    assert_near(backward.at("λ = 0.8", 0.1), forward.at("λ = 0.8", 0.1), 0.02);
    assert!(backward.at("λ = 0.8", 1.0) > 2.0 * forward.at("λ = 0.8", 1.0));
}

#[test]
fn figure_13_1_reinforce_nears_the_best_stochastic_policy() {
    let figure = Figure::of("13.1", "sweep.seeds=6");
    let [slow, fast] = ["α = 2⁻¹⁴", "α = 2⁻¹³"].map(|curve| figure.mean(curve, LATE));
    assert_rising(&[figure.mean("α = 2⁻¹⁴", [1.0, 20.0]), -50.0, slow, fast]);
    assert_near(fast, -11.66, 2.0);
}

#[test]
fn figure_13_2_a_baseline_makes_reinforce_faster() {
    let figure = Figure::of("13.2", "sweep.seeds=6 train.episodes=200");
    let curves = ["without, α = 2⁻¹³", "with baseline, α = 2⁻⁹ and 2⁻⁶"];
    let [without, with] = curves.map(|curve| figure.mean(curve, [120.0, 200.0]));
    assert_rising(&[without, -18.0, with]);
}
