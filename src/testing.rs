//! What unit tests share.

use proptest::test_runner::{Config, RngSeed};

use crate::base::settings::Settings;

/// Property tests that try the same cases on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() }
}

pub(crate) fn settings(list: &str) -> Settings {
    Settings::from_spec_list(list).unwrap()
}
