//! The n-tuple learner's options, its threads, warm starts and imported networks.

use std::fs;

use crate::sandbox::{SMALL_PLOT, Sandbox, number};

const SMALL: &str = "2048 --set learner.tuples=5x4 --set eval.episodes=0";

fn score(lab: &Sandbox, run: &str) -> f64 {
    number(&lab.json(&format!("eval {run} --episodes 300"))["mean_return"])
}

#[test]
fn the_fast_preset_learns_far_more_than_plain_td_from_the_same_steps() {
    let lab = Sandbox::new();
    for preset in ["2048", "2048-fast"] {
        lab.ok(&format!("train {preset} --set train.steps=2e6 --set eval.episodes=0"));
    }
    let (plain, fast) = (score(&lab, "runs/2048"), score(&lab, "runs/2048-fast"));
    assert!(fast > 2.0 * plain, "{fast} against {plain}");
}

#[test]
#[ignore = "trains for long: .ci/run runs it"]
fn every_option_at_once_learns_and_repeats_from_its_config() {
    let lab = Sandbox::new();
    lab.write(
        "all.toml",
        "env.kind = '2048'
        train.steps = 1e6
        eval.every = 5e5
        [learner]
        kind = 'td-ntuple'
        tuples = '4x5+5x4'
        init = 500
        lambda = 0.5
        restarts = 2
        curriculum = 2
        hashed_tuples = 'corner'
        hashed_weights = 1e5
        downgrade = 8
        stages = [512, 1024]
        [[learner.phases]]
        from = 0.25
        alpha = 1.0
        coherence = true
        normalize = true",
    );
    let report = lab.json("train all.toml --out first");
    assert!(number(&report["evaluation"]["mean_return"]) > 10_000.0, "{report}");
    let (steps, alphas) =
        (lab.column("first/curve.csv", "steps"), lab.column("first/curve.csv", "alpha"));
    assert!(
        steps
            .iter()
            .zip(alphas)
            .all(|(&steps, alpha)| alpha == if steps < 25e4 { 0.1 } else { 1.0 })
    );
    lab.ok("train first --out again");
    assert!(lab.policy("first") == lab.policy("again"));
}

#[test]
#[ignore = "trains for long: .ci/run runs it"]
fn every_variant_learns_with_its_default_tuples() {
    for variant in ["size=3x3", "size=5x3", "size=4x5", "four=0.5", "merge=fibonacci"] {
        let lab = Sandbox::new();
        let budget = "--set env.max_steps=3000 --set train.steps=2e5 --set eval.episodes=0";
        lab.ok(&format!(
            "train 2048 --set env.{variant} {budget} --set train.keep=policy {SMALL_PLOT} --out run"
        ));
        let result = lab.json("compare run random --episodes 60");
        assert_eq!(result["pairs"][0]["verdict"], "better", "{variant}");
    }
}

#[test]
fn several_threads_share_the_budget_and_learn_as_much() {
    let lab = Sandbox::new();
    lab.ok(&format!("train {SMALL} --set train.episodes=3000 --out one"));
    let report =
        lab.json(&format!("train {SMALL} --set train.episodes=3000 --threads 3 --out three"));
    assert_eq!((&report["episodes"], &report["threads"]), (&3000.into(), &3.into()));
    assert!(score(&lab, "three") > 0.7 * score(&lab, "one"));
    assert!(lab.text("three/config.toml").contains("no run repeats it exactly"));
    let tabular = lab.json("train ice --threads 2");
    assert_eq!(
        (&tabular["threads"], &tabular["notes"][0]),
        (&1.into(), &"q-learning trains on one thread".into())
    );
    lab.fails("train ice --threads 0", 2, &["0 threads"]);
}

#[test]
fn a_warm_start_goes_on_from_a_copy_of_the_policy() {
    let lab = Sandbox::new();
    lab.ok(&format!(
        "train {SMALL} --set learner.downgrade=8 --set train.episodes=1000 --out first"
    ));
    let frozen = "--set learner.warm_start=first --set learner.alpha=0 --set train.episodes=1";
    lab.ok(&format!("train 2048 {frozen} --set learner.stages=[512] --out second"));
    assert_eq!(score(&lab, "second"), score(&lab, "first"));
    lab.fails(
        &format!("train 2048 {frozen} --set learner.tuples=4x5"),
        2,
        &["learner.tuples", "\"5x4\""],
    );
    lab.fails(&format!("train 2048 {frozen} --set learner.kind=sarsa"), 2, &["td-ntuple"]);
    lab.fails(&format!("train road {frozen}"), 2, &["does not fit"]);
    fs::remove_dir_all(lab.path("first")).unwrap();
    lab.ok("train second --out third");
    assert!(lab.policy("second") == lab.policy("third"));

    lab.ok("train cliff --out walked");
    let further = lab.json("train cliff --set learner.warm_start=walked --set learner.kind=double-q --set train.episodes=1");
    assert_eq!(further["evaluation"]["mean_return"], -13.0);
}

/// A tuple's name, and its weights by their numbers.
type Table = (u32, fn(u32) -> f32);

/// A TDL2048+ file of tuples with two cells.
fn weight_file(tables: &[Table]) -> Vec<u8> {
    let mut file = [&[0][..], &(tables.len() as u32).to_le_bytes()].concat();
    for (name, weight) in tables {
        file.extend(
            [&[4][..], &name.to_le_bytes(), &[2, 0, 0, 0, 4, 0], &256u64.to_le_bytes()].concat(),
        );
        file.extend((0..256).flat_map(|number| weight(number).to_le_bytes()));
        file.extend([0, 0]);
    }
    file
}

#[test]
fn an_imported_network_values_boards_as_its_file_says() {
    let lab = Sandbox::new();
    // 1000 for a 2 in a corner beside an empty cell, and for any other pair 7, as after optimism.
    let corner_two = |number| if number == 0x01 { 1000.0 } else { 7.0 };
    lab.write("net.w", weight_file(&[(0x01, corner_two)]));
    assert_eq!(lab.json("import net.w --out run")["tuples"], serde_json::json!([[0, 1]]));
    let mut all_hits = 0;
    for episode in 0..12 {
        let replay = format!("replay run --env 2048:max_steps=1 --episode {episode}");
        let frames = lab.ok(&replay);
        // After `left`, a row's tile is at its start.
        let rows = frames.lines().filter(|line| line.starts_with('|')).take(4);
        let slid: Vec<Vec<&str>> = rows
            .map(|row| {
                row.split('|').skip(1).take(4).map(str::trim).filter(|&tile| tile != ".").collect()
            })
            .collect();
        let left = lab.json(&replay)["values"][0][3].as_f64();
        if let Some(left) = left.filter(|_| slid.iter().all(|row| row.len() < 2)) {
            let corners = [(0, 1), (3, 2)].into_iter().filter(|&(corner, _)| slid[corner] == ["2"]);
            let hits: usize =
                corners.map(|(_, below)| 1 + usize::from(slid[below].is_empty())).sum();
            assert_eq!(left, 8.0 * 7.0 + 993.0 * hits as f64, "{frames}");
            all_hits += hits;
        }
    }
    assert!(all_hits > 2);
    lab.ok("train run --set train.episodes=5");

    lab.write("staged.w", weight_file(&[(0x01, corner_two), (0x1000_0001, |_| 7.0)]));
    lab.fails("import staged.w", 2, &["--stages"]);
    lab.ok("import staged.w --stages 0,2 --out staged");
    let values = lab.json("replay staged --env 2048:max_steps=1")["values"][0].take();
    assert_eq!(
        values.as_array().unwrap().iter().filter_map(|v| v.as_f64()).reduce(f64::min),
        Some(56.0)
    );
    lab.write("short.w", &weight_file(&[(0x01, corner_two)])[..900]);
    lab.fails("import short.w --out never", 2, &["short.w", "not a whole"]);
    lab.write("odd.w", weight_file(&[(0xfd01, corner_two)]));
    lab.fails("import odd.w --out never", 2, &["not a tuple"]);
    assert!(!lab.path("never").exists());
}

#[test]
fn a_search_keeps_to_steps_where_its_value_counts_them_and_stops_on_time() {
    let lab = Sandbox::new();
    lab.ok(&format!(
        "train {SMALL} --set learner.reward=steps --set train.episodes=1000 --out run"
    ));
    let result = lab.json("compare expectimax:value=run run --episodes 40");
    assert_eq!(result["pairs"][0]["verdict"], "better");
    let hurried = lab.json(
        "compare expectimax:ms=0 expectimax:depth=3,prune=0 --env 2048:max_steps=30 --episodes 3",
    );
    assert_eq!(hurried["agents"][0]["mean_steps"], 30.0);
}

#[test]
fn a_phase_widens_the_window_only_if_nobody_gave_one() {
    let lab = Sandbox::new();
    let train =
        "train ice --set learner.kind=td-ntuple --set learner.phases=[{from=0.5,lambda=0.5}]";
    lab.ok(&format!("{train} --out usual"));
    lab.ok(&format!("{train} --set learner.window=1 --out given"));
    assert!(lab.text("usual/config.toml").contains("lambda = 0.5, window = 32,"));
    assert!(lab.text("given/config.toml").contains("lambda = 0.5, window = 1,"));
}

#[test]
fn a_preset_gives_up_its_tuples_for_another_board_or_a_warm_start() {
    let lab = Sandbox::new();
    const UNSAVED: &str = "--set train.keep=curves";
    let train =
        format!("train 2048-fast --set train.episodes=2 --set eval.episodes=1 {SMALL_PLOT}");
    for (change, tuples) in [("size=5x5", "blocks"), ("merge=fibonacci", "4x5")] {
        let notes =
            lab.json(&format!("{train} --set env.{change} {UNSAVED} --out {change}"))["notes"]
                .take();
        assert!(notes.to_string().contains("this board has no `corner`"), "{notes}");
        let config = lab.text(&format!("{change}/config.toml"));
        assert!(config.contains(&format!("tuples = \"{tuples}\"")) && !config.contains("hashed"));
    }
    let both = "--set env.size=5x5 --set learner.hashed_tuples=[[0]]";
    lab.fails(&format!("{train} {both}"), 2, &["at most 16 cells"]);
    lab.fails("train ice --set learner.kind=td-ntuple --set learner.curriculum=1", 2, &["2048"]);
    let notes =
        lab.json(&format!("{train} --set learner.coherence=false {UNSAVED}"))["notes"].take();
    assert!(notes.to_string().contains("`learner.normalize` has no effect"), "{notes}");

    let like_fast = "--set learner.reward=steps --set learner.downgrade=8";
    lab.ok(&format!("train {SMALL} {like_fast} --set train.episodes=50 --out short"));
    lab.ok(&format!("{train} --set learner.warm_start=short --set learner.alpha=0 --out long"));
    assert!(lab.text("long/config.toml").contains("hashed_tuples"));
    assert_eq!(score(&lab, "long"), score(&lab, "short"));
}

#[test]
fn each_evaluation_logs_its_interval_and_the_plot_draws_it() {
    let lab = Sandbox::new();
    let report = lab.json("train 2048 --set learner.tuples=5x4 --set train.episodes=40 --out run");
    for (end, column) in ["ci95_low", "ci95_high"].into_iter().enumerate() {
        let logged = lab.column("run/eval.csv", column).pop().unwrap();
        assert!((logged - number(&report["evaluation"]["ci95"][end])).abs() < 0.01);
    }
    lab.ok("plot run --source eval -o eval.svg");
    let picture = lab.text("eval.svg");
    assert!(picture.contains("95% intervals over episodes") && picture.contains("<polygon"));
}
