//! A teacher's view: verifying and ranking a class's folders, and finding why a run does not learn.

use std::fs;

use serde_json::Value;

use crate::sandbox::{SMALL_PLOT, Sandbox, number};

fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn verify_tells_honest_runs_from_altered_ones() {
    let lab = Sandbox::new();
    for run in ["honest", "config", "curve", "budget", "broken"] {
        lab.ok(&format!("train cliff --out {run}"));
    }
    lab.ok("train 2048 --set learner.tuples=5x4 --set train.episodes=20 --threads 2 --out threads");
    let alter =
        |file: &str, from: &str, to: &str| lab.write(file, lab.text(file).replacen(from, to, 1));
    alter("config/config.toml", "alpha = 0.5", "alpha = 0.4");
    alter("budget/config.toml", "episodes = 500", "episodes = 100");
    alter("curve/eval.csv", ",-13,", ",-12,");
    lab.write(
        "honest/curve.csv",
        format!(
            "\u{feff}{}",
            lab.text("honest/curve.csv").replace(',', ";").replace('.', ",").replace('\n', "\r\n")
        ),
    );
    lab.write("broken/policy.safetensors", "my policy");
    assert_eq!(
        column(&lab.json("verify honest threads")["runs"], "result"),
        ["same", "unverifiable"]
    );
    lab.fails("verify honest broken", 2, &["broken/policy.safetensors", "damaged"]);
    let output = lab.run("verify config curve budget broken missing honest --keep-going --json");
    let runs = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["runs"];
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(
        column(runs, "result"),
        ["different", "different", "different", "broken", "broken", "same"]
    );
    assert!(column(runs, "reason")[1].starts_with("eval.csv has mean_return -12, not -13"));
}

#[test]
fn a_class_gets_a_ranking_with_tie_groups_and_a_row_for_what_is_broken() {
    let lab = Sandbox::new();
    lab.ok("train frozen-lake --set train.episodes=20000 --out good");
    lab.ok("train cliff --out elsewhere");
    fs::create_dir(lab.path("empty")).unwrap();
    let class: Vec<String> = (0..37).map(|student| format!("good:label=s{student}")).collect();
    let line =
        format!("compare elsewhere random {} empty heuristic --episodes 300", class.join(" "));
    lab.fails(&line, 2, &["empty"]);
    let output = lab.run(&format!("{line} --keep-going --json"));
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), column(&result["failures"], "agent")),
        (Some(1), vec!["empty".into(), "elsewhere".into()])
    );
    let groups: Vec<f64> =
        result["ranking"].as_array().unwrap().iter().map(|rank| number(&rank["group"])).collect();
    assert_eq!(groups, [[1.0; 37].as_slice(), &[2.0, 3.0]].concat());
    assert_eq!(column(&result["ranking"], "agent")[37..], ["heuristic", "random"]);
    let text = String::from_utf8(lab.run(&format!("{line} --keep-going")).stdout).unwrap();
    assert!(text.lines().count() < 60 && text.contains("elsewhere could not play"), "{text}");
}

#[test]
fn names_stay_text_in_csv_markdown_and_the_terminal() {
    let lab = Sandbox::new();
    let line =
        "compare random:label='=cmd()|x,y' heuristic:label=\"\\u001b[2J\" --env cliff --episodes 5";
    let csv = lab.ok(&format!("{line} --format csv"));
    let rows: Vec<csv::StringRecord> =
        csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect();
    assert_eq!([&rows[0][1], &rows[0][3], &rows[1][1]], ["\\u{1b}[2J", "-15", "'=cmd()|x,y"]);
    assert!(lab.ok(&format!("{line} --format markdown")).contains("\n| =cmd()\\|x,y | "));
    assert!(!lab.ok(line).contains('\u{1b}'));
}

fn findings(lab: &Sandbox, training: &str) -> Vec<String> {
    let report = lab.json(&format!("train {training} {SMALL_PLOT}"));
    let inspection = lab.json(&format!("inspect {}", report["run"].as_str().unwrap()));
    assert_eq!(report["findings"], inspection["findings"]);
    column(&inspection["findings"], "kind")
}

#[test]
fn a_healthy_run_gets_no_findings() {
    for preset in [
        "ice",
        "ice-penguin",
        "frozen-lake",
        "cliff",
        "taxi",
        "table",
        "road --set env.view=2 --set train.steps=5e6",
    ] {
        assert_eq!(findings(&Sandbox::new(), preset), [""; 0], "{preset}");
    }
}

#[test]
fn each_fault_gets_its_finding() {
    let lab = Sandbox::new();
    lab.write("corridor.txt", format!("S{}G", "F".repeat(60)));
    let hopeless = "frozen-lake --set env.map=corridor.txt --set env.slippery=false --set learner.init=0 --set train.episodes=100";
    assert_eq!(
        findings(&lab, &format!("{hopeless} --set env.max_steps=70")),
        ["no-reward", "epsilon-spent", "time-outs"]
    );
    assert!(findings(&lab, "cliff --set learner.kind=sarsa --seed 3").contains(&"loops".into()));
    assert_eq!(findings(&lab, "ice --set learner.gamma=1"), ["loops"]);
    assert_eq!(
        findings(&lab, "2048 --set learner.tuples=5x4 --set train.episodes=2000"),
        ["still-improving"]
    );
    assert_eq!(
        findings(
            &lab,
            "table --set learner.gamma=0 --set exploration.epsilon=0 --set train.episodes=500"
        ),
        ["discount", "stuck"]
    );
}

#[test]
fn following_the_advice_mends_the_run() {
    let lab = Sandbox::new();
    lab.write("corridor.txt", format!("S{}G", "F".repeat(60)));
    for (training, kind, key) in [
        ("cliff --set train.episodes=1", "too-short", "train.episodes"),
        ("cliff --set learner.kind=sarsa", "stuck", "learner.kind"),
        ("ice --set learner.kind=gradient-bandit --set env.max_steps=30", "stuck", "learner.kind"),
        ("cliff --set learner.kind=sarsa --seed 3", "loops", "learner.kind"),
        (
            "cliff --set learner.alpha=0 --set train.episodes=20 --set env.max_steps=99",
            "stuck",
            "learner.alpha",
        ),
        (
            "table --set learner.gamma=0 --set exploration.epsilon=0 --set train.episodes=50",
            "discount",
            "learner.gamma",
        ),
        (
            "taxi --set train.episodes=1000 --set eval.episodes=50",
            "still-improving",
            "train.episodes",
        ),
        (
            "frozen-lake --set env.map=corridor.txt --set env.slippery=false --set learner.init=0 \
             --set train.episodes=100 --set env.max_steps=70 --set eval.episodes=1",
            "no-reward",
            "learner.init",
        ),
    ] {
        let before = lab.json(&format!("train {training} {SMALL_PLOT}"));
        let finding = &before["findings"][0];
        assert_eq!([&finding["kind"], &finding["key"]], [kind, key], "{training}");
        let command = finding["advice"].as_str().unwrap().split("`icelab ").nth(1).unwrap();
        let command = command.replace("RUN", before["run"].as_str().unwrap());
        let after = lab.json(&command.replace(['"', '`'], ""));
        let gaps = [&before, &after].map(|report| number(&report["exact"]["gap"]));
        assert!(gaps[1] < 0.1 * gaps[0], "{training}, then {command}: {gaps:?}");
    }
}

#[test]
fn a_problem_that_never_ends_is_not_told_to_raise_its_step_limit() {
    let lab = Sandbox::new();
    lab.write(
        "costs.csv",
        "state,action,next_state,probability,reward\na,dear,a,1,-2\na,cheap,a,1,-1\n",
    );
    let training = "table --set env.file=costs.csv --set env.start=a --set learner.alpha=1e-30 \
                    --set learner.init=9 --set train.episodes=40 --set eval.episodes=5";
    assert_eq!(findings(&lab, training), ["stuck"]);
}

#[test]
fn inspect_gives_the_exact_value_and_draws_the_policy() {
    let lab = Sandbox::new();
    // With a step size of 0 every action ties, so the policy is the random one.
    lab.ok("train road --set env.view=2 --set learner.alpha=0 --set train.episodes=1 --out random");
    let exact = lab.json("inspect random")["exact"].take();
    assert!((number(&exact["expected_return"]) - 3.662449).abs() < 1e-6);
    assert!((number(&exact["gap"]) - (537.928094 - 3.662449)).abs() < 1e-5);
    lab.ok("train cliff");
    let text = lab.ok("inspect runs/cliff");
    assert!(
        text.contains("→-3.0 →-2.0 ↓-1.0\n↑-13  ~~~~~~") && text.contains("-13: the optimum"),
        "{text}"
    );
}
