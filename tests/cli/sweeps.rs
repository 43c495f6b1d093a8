//! Many seeds: sweeping, and a sweep's folder wherever a run's will do.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Sandbox, number};

const BASE: &str =
    "env.kind = 'cliff'\nlearner.kind = 'q-learning'\ntrain.episodes = 60\neval.episodes = 2\n";

fn sweep(table: &str) -> Sandbox {
    let lab = Sandbox::new();
    lab.write("my.toml", format!("{BASE}[sweep]\n{table}"));
    lab
}

fn of_trials(report: &Value, key: &str) -> Vec<String> {
    report["trials"]
        .as_array()
        .unwrap()
        .iter()
        .map(|trial| trial[key].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn variants_grid_and_draws_multiply_and_a_trial_is_an_ordinary_run() {
    let lab = sweep(
        "seeds = [7, 3]\nsamples = 3
        variants = { plain = {}, traces = { learner.lambda = 0.5, exploration.epsilon = { start = 1, end = 0 } } }
        grid = { 'learner.kind' = ['sarsa', 'q-learning'] }
        random.learner.alpha = { low = 0.01, high = 1, log = true }",
    );
    let planned = lab.json("sweep my.toml --dry-run");
    assert_eq!((of_trials(&planned, "status").len(), lab.path("runs").exists()), (24, false));
    assert!(
        lab.ok("sweep my.toml --dry-run --threads 2")
            .contains("24 to train, 2 at a time, in at most")
    );
    assert_eq!(lab.json("sweep my.toml --dry-run --set sweep.max_memory_mb=12")["at_once"], 1);
    let report = lab.json("sweep my.toml");
    assert_eq!(of_trials(&report, "run"), of_trials(&planned, "run"));
    let (setting, run) =
        (of_trials(&report, "setting").remove(18), of_trials(&report, "run").remove(18));
    let alpha = setting.strip_prefix("traces, sarsa, alpha=").unwrap();
    let by_hand = "--seed 7 --set learner.kind=sarsa --set learner.lambda=0.5 --set exploration.epsilon={start=1,end=0}";
    lab.ok(&format!("train my.toml {by_hand} --set learner.alpha={alpha} --out alone"));
    assert!(lab.policy("alone") == lab.policy(&run));
}

#[test]
fn shards_and_reruns_fill_one_folder_and_a_changed_config_is_refused() {
    let lab = sweep("seeds = 3\ngrid.learner.alpha = [0.2, 0.5]");
    let mut shards = ["0/3", "2/3"].map(|shard| {
        lab.command(&format!("sweep my.toml --shard {shard}"))
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    });
    assert!(shards.iter_mut().all(|shard| shard.wait().unwrap().success()));
    // As if it had been killed just before its end.
    let trial = "runs/my-sweep/1-alpha-0.2/seed-0";
    let policy = lab.policy(trial);
    ["result.json", "policy.safetensors"]
        .iter()
        .for_each(|file| fs::remove_file(lab.path(trial).join(file)).unwrap());
    assert_eq!(
        of_trials(&lab.json("sweep my.toml"), "status"),
        ["trained", "trained", "skipped", "skipped", "trained", "skipped"]
    );
    assert!(lab.policy(trial) == policy && lab.path("runs/my-sweep/curve.png").exists());
    lab.fails("sweep my.toml --set learner.gamma=0.5", 2, &["`gamma = 1.0` is now `gamma = 0.5`"]);
    lab.fails("sweep my.toml --set sweep.seeds=2", 2, &["seeds are gone"]);
    lab.fails("sweep my.toml --shard 3/3", 2, &["count from 0"]);
    assert_eq!(
        of_trials(&lab.json("sweep my.toml --set sweep.seeds=4"), "status")[5..],
        ["skipped", "trained", "trained"]
    );
}

#[test]
fn a_failed_trial_does_not_stop_the_rest() {
    let lab = sweep(
        "seeds = 2\n[sweep.variants]\nfull = { env.kind = '2048', learner.max_memory_mb = 1, train.episodes = 9000 }\nfine = {}",
    );
    let output = lab.run("sweep my.toml --json");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), of_trials(&report, "status")),
        (Some(1), ["failed", "trained"].repeat(2).into_iter().map(String::from).collect())
    );
    assert!(report["trials"][0]["error"].as_str().unwrap().contains("limit of 1 MB"));
    assert!(
        lab.json("compare runs/my-sweep random --episodes 5")["notes"][0]
            .as_str()
            .unwrap()
            .contains("left out: 2")
    );
}

#[test]
fn a_bad_sweep_is_refused_before_anything_is_written() {
    for (table, words) in [
        ("grid.learner.alpha = [0.1, 7]", &["my.toml:6", "from 0 to 1, not 7"][..]),
        ("grid.learner.alhpa = [0.1]", &["my.toml:6", "did you mean `alpha`"]),
        ("grid.learner.alpha = 0.1", &["must be a list"]),
        ("grid.seed = [1, 2]", &["sweep.seeds"]),
        ("random.learner.alpha = [0, 1]", &["must be a range"]),
        ("random.learner.alpha = { low = 0, high = 1, log = true }", &["low"]),
        ("seeds = 1e6\ngrid.learner.alpha = [0.1, 0.2]", &["over 1000000 trials"]),
        ("seed = 3", &["sweep.seed"]),
    ] {
        let lab = sweep(table);
        lab.fails("sweep my.toml", 2, words);
        assert!(!lab.path("runs").exists());
    }
    Sandbox::new().fails("sweep cliff", 2, &["no [sweep] table"]);
}

#[test]
fn a_sweep_is_compared_over_its_seeds_and_works_wherever_a_run_does() {
    let lab = Sandbox::new();
    let grid = "--set sweep.grid.learner.alpha=[0,0.1,0.11] --set train.episodes=3000 --set eval.episodes=50";
    lab.ok(&format!("sweep frozen-lake {grid} --set sweep.seeds=6 --out s"));
    let result = lab.json("compare s optimal --episodes 200");
    let own = |seed| {
        number(&lab.json(&format!("eval s/2-alpha-0.1/seed-{seed} --episodes 200"))["mean_return"])
    };
    let returns: Vec<f64> = (1..=6).map(own).collect();
    assert_eq!(result["agents"][1]["seeds"]["returns"], serde_json::json!(returns));
    assert!(
        (number(&result["agents"][1]["mean_return"]) - returns.iter().sum::<f64>() / 6.0).abs()
            < 1e-12
    );
    let [hopeless, near] = [0, 3].map(|pair| &result["pairs"][pair]);
    assert_eq!(
        (&hopeless["verdict"], &hopeless["probability_of_improvement"]),
        (&"worse".into(), &0.0.into())
    );
    assert_eq!((&near["a"], &near["verdict"]), (&"alpha=0.1".into(), &"undecided".into()));
    assert!(result["notes"][0].as_str().unwrap().contains("seeds"), "{result}");

    assert!(number(&lab.json("eval s")["mean_return"]) > 0.6, "a sweep stands for its best trial");
    assert_eq!(lab.json("verify s/3-alpha-0.11")["runs"].as_array().unwrap().len(), 6);
    for line in [
        "replay s",
        "inspect s",
        "solve s",
        "compare s -o bars.svg",
        "plot s -o band.svg",
        "plot s --by alpha -o by.svg",
    ] {
        lab.ok(line);
    }
    assert_eq!(lab.text("band.svg").matches("<polygon").count(), 3);
    assert!(
        lab.text("band.svg").contains("6 seeds, 95% intervals")
            && lab.text("by.svg").contains("learner.alpha")
    );
    lab.fails("plot s --by gamma", 2, &["learner.alpha"]);
}

#[test]
fn a_sweep_that_kept_only_curves_is_compared_by_its_last_evaluations() {
    let lab = sweep("seeds = 2");
    lab.ok("sweep my.toml --set train.keep=curves --set train.episodes=500");
    let result = lab.json("compare runs/my-sweep heuristic");
    assert_eq!(result["agents"][0]["seeds"]["returns"], serde_json::json!([-13.0, -13.0]));
    assert!(result["notes"][1].as_str().unwrap().starts_with("more seeds are needed"));
}

#[test]
fn tensorboard_files_hold_a_checked_record_for_each_row() {
    let lab = Sandbox::new();
    lab.ok("train cliff --set train.episodes=30 --out run");
    assert!(!lab.path("run/tensorboard").exists());
    lab.ok("train --resume run --set train.episodes=50 --set train.tensorboard=true");
    let file = fs::read(lab.path("run/tensorboard/curve/events.out.tfevents.icelab")).unwrap();
    let (mut rest, mut returns) = (&file[..], Vec::new());
    while let Some((length, _)) = rest.split_first_chunk::<8>() {
        let (event, after) = rest[12..].split_at(u64::from_le_bytes(*length) as usize);
        assert_eq!(
            after[..4],
            crc32c::crc32c(event).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
        );
        let tag = event.windows(11).position(|text| text == b"mean_return");
        returns.extend(
            tag.map(|at| f64::from(f32::from_le_bytes(event[at + 12..][..4].try_into().unwrap()))),
        );
        rest = &after[4..];
    }
    assert_eq!(returns, lab.column("run/curve.csv", "mean_return"));
}

#[test]
fn learning_rate_and_discount_are_alpha_and_gamma() {
    let lab = Sandbox::new();
    lab.ok("train cliff --set learner.alpha=0.25 --set learner.gamma=0.75 --out short");
    lab.ok("train cliff --set learner.learning_rate=0.25 --set learner.discount=0.75 --out long");
    assert_eq!(lab.text("long/config.toml"), lab.text("short/config.toml"));
    let both = "train cliff --set learner.alpha=0.1 --set learner.learning_rate=0.2";
    lab.fails(both, 2, &["`learner.learning_rate` is another name for `learner.alpha`"]);

    lab.write(
        "my.toml",
        "env = { kind = '2048', size = 2 }
         learner = { kind = 'td-ntuple', alpha = 0.3, phases = [{ from = 0.5, learning_rate = 0.125 }] }
         train.episodes = 20
         sweep = { seeds = 1, grid.learner.learning_rate = [0.25], variants.v.learner.discount = 0.75 }",
    );
    let trial = lab.json("sweep my.toml --out s")["trials"][0]["run"].take();
    let config = lab.text(&format!("{}/config.toml", trial.as_str().unwrap()));
    assert!(
        ["alpha = 0.25", "alpha = 0.125", "gamma = 0.75"].iter().all(|part| config.contains(part))
    );
    assert!(!lab.text("s/sweep.json").contains("learning_rate"));
}
