use std::fs;
use std::path::PathBuf;

use icelab::envs::Finite;
use icelab::{Config, Entry, ErrorKind, EvalOptions, GridMap, Key, Lab, Problem, TrainOptions};
use tempfile::TempDir;

use crate::maze;

/// Trains from a config that lies beside the file `rooms.txt`.
fn train(lab: &Lab, env: &str, map: &[u8]) -> (TempDir, icelab::Result<PathBuf>) {
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("my.toml");
    let learner = "learner = { kind = 'q-learning', learning_rate = 0.5, discount = 1 }";
    fs::write(&config, format!("{learner}\n[env]\n{env}")).unwrap();
    fs::write(folder.path().join("rooms.txt"), map).unwrap();
    let mut options = TrainOptions::default();
    options.out = Some(folder.path().join("run"));
    let report = lab.train(&Config::load(config.to_str().unwrap()).unwrap(), &options);
    (folder, report.map(|report| report.run))
}

const FROM_FILE: &str = "kind = 'maze'\nmap = 'rooms.txt'";

#[test]
fn a_run_needs_its_map_file_no_longer() {
    let map = "\u{feff}// two rooms\r\nS # G\r\n. . .\r\n";
    let (folder, run) = train(&maze::lab(), FROM_FILE, map.as_bytes());
    let run = run.unwrap();
    fs::remove_file(folder.path().join("rooms.txt")).unwrap();

    let config = fs::read_to_string(run.join("config.toml")).unwrap();
    for part in ["name = \"rooms.txt\"", "S#G\n...\n", "alpha = 0.5", "gamma = 1.0"] {
        assert!(config.contains(part), "{config}");
    }
    let run = run.to_str().unwrap();
    assert_eq!(maze::lab().evaluate(run, &EvalOptions::default()).unwrap().mean_steps, 4.0);
    let verify = ["icelab", "verify", "--strict", run];
    let replay = ["icelab", "replay", "--json", run];
    for command in [verify, replay] {
        assert_eq!(icelab::command_line(maze::lab(), command.map(Into::into)), 0);
    }
}

#[test]
fn a_map_may_be_built_in_or_written_out() {
    for (env, steps) in [("", 6.0), ("map = 'Small'", 6.0), ("layout = '''\nS.G'''", 2.0)] {
        let (_folder, run) = train(&maze::lab(), &format!("kind = 'maze'\n{env}"), b"");
        let evaluation =
            maze::lab().evaluate(run.unwrap().to_str().unwrap(), &EvalOptions::default());
        assert_eq!(evaluation.unwrap().mean_steps, steps);
    }
}

#[test]
fn a_bad_map_is_named_by_file_line_and_column() {
    for (env, map, expected) in [
        (FROM_FILE, "S..\r\n.G\r\n", "rooms.txt:2: this row has 2 cells, but the first has 3"),
        (
            FROM_FILE,
            "S..\n.?G",
            "rooms.txt:2:2: unknown map character `?`\n  help: write each cell as one of `S` `G` `.` `#`. Put",
        ),
        (FROM_FILE, "\nS . .\nG . S", "rooms.txt:3:5: this is a second start"),
        (FROM_FILE, "..G", "rooms.txt:1: the map has no start"),
        (FROM_FILE, "\n", "rooms.txt:1: the map has no cells"),
        ("kind = 'maze'\nlayout = '''\nS.\nx.'''", "", "my.toml:6:1: unknown map character `x`"),
        ("kind = 'maze'\nmap = 'smal'", "", "did you mean `small`?"),
    ] {
        let error = train(&maze::lab(), env, map.as_bytes()).1.unwrap_err();
        assert!(
            error.kind() == ErrorKind::Input && error.to_string().contains(expected),
            "{error}"
        );
    }
}

#[test]
fn any_symbols_are_recorded_as_they_were_read() {
    const KEYS: &[Key] = &[GridMap::MAP_KEY, GridMap::LAYOUT_KEY, GridMap::NAME_KEY];
    const MAP: &str = "  # $\n//,;=\n     \n# é\\ \n";
    let lab = |keys, symbols| {
        Lab::new().with(Entry::new("odd", "", keys, move |settings| {
            let map = GridMap::read(settings, &[], symbols)?;
            assert_eq!(String::from_iter(map.cells()), MAP.replace('\n', ""));
            Ok(Problem::new(Finite::cliff(false)).tabular("train.episodes = 1").into())
        }))
    };
    let symbols = " #$/,;=é\\";
    let env = "kind = 'odd'\nmap = 'rooms.txt'";
    let (_folder, run) = train(&lab(KEYS, symbols), env, MAP.as_bytes());
    let run = Config::load(run.unwrap().to_str().unwrap()).unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let mut options = TrainOptions::default();
    options.out = Some(scratch.path().join("again"));
    lab(KEYS, symbols).train(&run, &options).unwrap();

    for (lab, env, expected) in [
        (lab(KEYS, symbols), "kind = 'odd'", "`env.map` is missing"),
        (lab(&KEYS[..1], symbols), env, "records `layout`, which is not among its keys"),
        (lab(KEYS, "[]"), env, "`[` cannot be a map's cell"),
    ] {
        let error = train(&lab, env, MAP.as_bytes()).1.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
