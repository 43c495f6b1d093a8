//! An empty working folder in which to run `icelab`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// For tests that train many times: a brief run spends most of its time on a picture of the usual size.
pub const SMALL_PLOT: &str = "--set plot.size=480x320";

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_icelab"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command.env("ICELAB_CACHE", self.path("cache"));
        command.env("ICELAB_DATA", self.path("data"));
        command
    }

    /// The output of a command that must succeed on this input.
    #[track_caller]
    pub fn fed(&self, line: &str, input: &str) -> String {
        self.write("input", input);
        let input = fs::File::open(self.path("input")).unwrap();
        let output = self.command(line).stdin(input).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// Checks that a command fails with `code`, prints no result, and says all of `words`.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, words: &[&str]) {
        let output = self.run(line);
        let message = String::from_utf8_lossy(&output.stderr).replace('\\', "/");
        assert_eq!(
            (output.status.code(), output.stdout.len()),
            (Some(code), 0),
            "{line}: {message}"
        );
        assert!(words.iter().all(|word| message.contains(word)), "{line}: {message}");
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Copies a folder, and all that is in it, to `name`.
    pub fn copy_in(&self, folder: &Path, name: &str) {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let copy = Path::new(name).join(entry.file_name()).display().to_string();
            if entry.path().is_dir() {
                self.copy_in(&entry.path(), &copy);
            } else {
                self.write(&copy, fs::read(entry.path()).unwrap());
            }
        }
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn policy(&self, run: &str) -> Vec<u8> {
        fs::read(self.path(run).join("policy.safetensors")).unwrap()
    }

    /// A column of a run's log, without its gaps.
    pub fn column(&self, file: &str, name: &str) -> Vec<f64> {
        let mut reader = csv::Reader::from_path(self.path(file)).unwrap();
        let index = reader.headers().unwrap().iter().position(|header| header == name).unwrap();
        let cells = reader.records().map(|row| row.unwrap()[index].to_owned());
        cells.filter(|cell| !cell.is_empty()).map(|cell| cell.parse().unwrap()).collect()
    }
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// Whether something comes true before a slow machine could be the reason.
pub fn eventually(mut is_true: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !is_true() {
        if started.elapsed() > Duration::from_secs(30) {
            return false;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    true
}
