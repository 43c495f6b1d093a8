//! The run folder: what it holds, and that it repeats.

use std::fs;

use crate::sandbox::{SMALL_PLOT, Sandbox, number};

const SHORT_RUNS: [&str; 3] = [
    "ice-penguin --set learner.init={low=0,high=1} --set train.episodes=300",
    "road --set train.steps=1e5 --set exploration.epsilon={start=1,end=0.01,factor=0.9999}",
    "2048 --set learner.tuples=[[0,1,2,3],[4,5,6,7]] --set train.episodes=200",
];

#[test]
fn a_run_holds_its_files_and_is_never_overwritten() {
    let lab = Sandbox::new();
    let report = lab.json("train ice-penguin");
    let mut files: Vec<_> = fs::read_dir(lab.path("runs/ice-penguin"))
        .unwrap()
        .map(|file| file.unwrap().file_name())
        .collect();
    files.sort();
    let expected = ".lock best checkpoint.safetensors config.toml curve.csv curve.png eval.csv policy.safetensors result.json";
    assert_eq!(files, expected.split(' ').collect::<Vec<_>>());
    assert!(
        lab.text("runs/ice-penguin/curve.csv").starts_with("episodes,steps,seconds,mean_return,")
    );
    for total in ["episodes", "steps"] {
        for log in ["curve", "eval"] {
            let column = lab.column(&format!("runs/ice-penguin/{log}.csv"), total);
            assert!(
                column.is_sorted_by(|a, b| a < b) && column.last() == Some(&number(&report[total]))
            );
        }
    }
    assert!(
        lab.ok("train ice-penguin").replace('\\', "/").contains("icelab replay runs/ice-penguin-2")
    );
    let policy = lab.policy("runs/ice-penguin");
    lab.fails("train ice --out runs/ice-penguin", 2, &["exists already"]);
    assert_eq!(lab.policy("runs/ice-penguin"), policy);
}

#[test]
fn a_seed_gives_the_same_bytes_however_the_run_is_watched_and_from_its_own_config() {
    for training in SHORT_RUNS.map(|training| format!("{training} {SMALL_PLOT}")) {
        let lab = Sandbox::new();
        lab.ok(&format!("train {training} --out first"));
        lab.ok(&format!("train {training} --out watched --set train.log_every=7 --set eval.every=33 --set eval.episodes=1"));
        lab.ok("train first/config.toml --out again");
        lab.ok(&format!("train {training} --out other --seed 2"));
        assert!(
            lab.policy("first") == lab.policy("watched")
                && lab.policy("first") == lab.policy("again"),
            "{training}"
        );
        assert_eq!(lab.text("first/config.toml"), lab.text("again/config.toml"));
        assert_ne!(
            lab.column("first/curve.csv", "mean_steps"),
            lab.column("other/curve.csv", "mean_steps")
        );
    }
}

#[test]
fn a_run_can_be_moved_away_from_its_map() {
    let lab = Sandbox::new();
    lab.write("work/maze.txt", "S..#\r\n.P..\r\n#..F\r\n");
    lab.write(
        "work/mine.toml",
        "[env]\nkind = 'ice'\nmap = 'maze.txt'\n[learner]\nkind = 'q_learning'",
    );
    lab.ok("train work/mine.toml");
    fs::remove_dir_all(lab.path("work")).unwrap();
    fs::rename(lab.path("runs/mine"), lab.path("mailed")).unwrap();
    let result = lab.json("eval mailed");
    assert_eq!(
        (&result["env"], &result["mean_return"]),
        (&"ice:map=maze.txt,penguin=true,max_steps=100".into(), &1.0.into())
    );
    lab.ok("train mailed --out again");
    assert_eq!(lab.policy("mailed"), lab.policy("again"));
}

#[test]
fn a_time_budget_replaces_the_count_and_records_where_it_stopped() {
    let lab = Sandbox::new();
    let report = lab.json("train ice-penguin --set train.seconds=0.2 --out timed");
    let config = lab.text("timed/config.toml");
    assert!(
        config.contains("over = 4000")
            && config.contains(&format!("episodes = {}\n", report["episodes"])),
        "{config}"
    );
    assert_eq!(report["stop"], "time");
    lab.ok("train timed --out again");
    assert_eq!(lab.policy("timed"), lab.policy("again"));
}

#[test]
fn a_full_table_stops_with_a_message_and_keeps_what_it_learned() {
    let lab = Sandbox::new();
    let line = "train 2048 --set learner.kind=q-learning --set learner.max_memory_mb=2 --out run";
    lab.fails(line, 1, &["limit of 2 MB", "learner.max_memory_mb", "saved in run"]);
    assert!(lab.policy("run").len() < 2 << 20);
    assert_eq!(lab.json("eval run --episodes 3")["episodes"], 3);
}

#[cfg(unix)]
#[test]
fn a_signal_saves_the_run_and_sets_the_exit_code() {
    use std::process::{Command, Stdio};
    for (signal, code) in [("-INT", 130), ("-TERM", 143)] {
        let lab = Sandbox::new();
        let mut child = lab
            .command("train ice --set train.seconds=60 --out run")
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while !lab.path("run/config.toml").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(code));
        assert_eq!(lab.json("eval run --episodes 1")["episodes"], 1);
    }
}

#[test]
fn every_file_in_configs_is_a_preset_that_init_writes_and_train_accepts() {
    let lab = Sandbox::new();
    let listed = lab.json("list");
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/configs");
    let files = |folder: &str| {
        fs::read_dir(folder)
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().path().is_file())
            .count()
    };
    assert_eq!(
        listed["presets"].as_array().unwrap().len(),
        files(folder) + files(&format!("{folder}/book"))
    );
    for preset in listed["presets"].as_array().unwrap() {
        let name = preset["name"].as_str().unwrap();
        let file = format!("{}.toml", name.replace('/', "-"));
        let told = lab.ok(&format!("init {name}"));
        assert_eq!(lab.text(&file), fs::read_to_string(format!("{folder}/{name}.toml")).unwrap());
        // The book's are run with their lessons.
        if name.starts_with("book/") {
            let is_solved = name.starts_with("book/3") || name.starts_with("book/4");
            assert_eq!(told.contains("icelab solve"), is_solved, "{told}");
        } else {
            let mut line = format!("train {file} --set train.episodes=2 --set eval.episodes=2");
            line += &format!(" --set train.keep=curves {SMALL_PLOT}");
            // A whole table would take gigabytes.
            if lab.text(&file).contains("hashed_weights") {
                line += " --set learner.hashed_weights=1e5";
            }
            assert_eq!(lab.json(&line)["episodes"], 2);
        }
    }
    lab.fails("init road ice.toml", 2, &["exists already"]);
}

#[test]
fn a_config_reads_the_same_however_it_was_saved() {
    let lab = Sandbox::new();
    lab.write(
        "clean.toml",
        "[env]\nkind = \"ice\"\nmax_steps = 100\n[learner]\nkind = \"q-learning\"\nalpha = 1.0\n",
    );
    let untidy = "\u{feff}[Env] \r\n\tKind = 'ICE'\r\nmax-steps = 1e2 # short\r\n\r\n[learner]\r\nkind = 'Q_Learning'\r\nalpha = 1";
    lab.write("untidy.toml", untidy.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    lab.ok("train clean.toml");
    lab.ok("train untidy.toml");
    assert_eq!(lab.text("runs/clean/config.toml"), lab.text("runs/untidy/config.toml"));
}
