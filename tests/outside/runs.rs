//! Runs in a folder that is removed after the test.

use std::path::{Path, PathBuf};

use icelab::{Config, Lab, Result, TrainOptions, TrainReport};
use serde_json::Value;
use tempfile::TempDir;

pub struct Runs(TempDir);

impl Runs {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn name(&self, name: &str) -> String {
        self.path(name).to_str().unwrap().to_owned()
    }

    pub fn train(&self, lab: &Lab, name: &str, config: &str) -> Result<TrainReport> {
        let mut options = TrainOptions::default();
        options.out = Some(self.path(name));
        lab.train(&Config::parse(config)?, &options)
    }

    /// Trains for half of `episodes` and then resumes, beside a run that is not broken off.
    pub fn assert_resumes_exactly(&self, lab: &Lab, config: &str, episodes: u64) {
        let with = |episodes| format!("{config}\ntrain.episodes = {episodes}\neval.every = 50");
        self.train(lab, "whole", &with(episodes)).unwrap();
        self.train(lab, "halves", &with(episodes / 2)).unwrap();
        let policy = |run| std::fs::read(self.path(run).join("policy.safetensors")).unwrap();
        assert!(policy("halves") != policy("whole"));
        let more = format!("train.episodes={episodes}");
        lab.resume(&self.path("halves"), &[&more], &TrainOptions::default()).unwrap();
        assert!(policy("halves") == policy("whole"));
    }
}

/// The `icelab` that knows no learner of these tests. Gives its JSON, or else its error.
pub fn plain_icelab(command: &str, run: &Path) -> std::result::Result<Value, String> {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_icelab"))
        .args(command.split(' '))
        .arg(run)
        .arg("--json")
        .env("ICELAB_CACHE", run.with_file_name("cache"))
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8(output.stderr).unwrap())
}
