//! What a teacher wants to know of each run that was handed in: what was trained, for how long and
//! how well, and whether it is a copy or was trained on another problem.

mod origin;

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::Lab;
use super::baselines;
use super::config::{Config, to_toml};
use super::environment::Environment;
use super::train::report::Outcome;
use crate::base::error::{ErrorKind, Result};
use crate::base::text::printable;
use crate::learn::schedule::Counts;
use crate::store;
use crate::store::checkpoint::Checkpoint;
use crate::store::log::Log;
use crate::store::policy::SavedPolicy;
use crate::store::{BEST_FOLDER, CONFIG_FILE, CURVE_FILE, RESULT_FILE};
use origin::{Kinship, Origin};

/// The headings of [`HandIn::cells`].
pub(crate) const COLUMNS: [&str; 6] =
    ["learner", "trained_episodes", "trained_steps", "seed", "exact_value", "marks"];

/// After this many exact values were out of reach, and none found, the rest are not tried.
const MAX_FRUITLESS_TRIES: usize = 2;
const GLANCE: Duration = Duration::from_millis(20);
/// A longer value of a setting is named and not shown.
const MAX_SHOWN_LENGTH: usize = 40;

/// One run of a class. What cannot be read is absent.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct HandIn {
    /// The learner's kind.
    pub learner: Option<String>,
    /// The episodes that it trained.
    pub trained_episodes: Option<u64>,
    /// The steps that it trained.
    pub trained_steps: Option<u64>,
    /// The seed that it trained with.
    pub seed: Option<u64>,
    /// Its policy's expected return where the class is judged, if that is quick to find.
    pub exact_value: Option<f64>,
    /// A run that comes from the very same training. Files cannot say who copied, so both are marked.
    pub copy_of: Option<PathBuf>,
    /// A run with the same results and no other sign of copying, as the same seed and config give.
    pub same_result_as: Option<PathBuf>,
    /// A run whose policy is the one that this run's warm start began with.
    pub started_from: Option<PathBuf>,
    /// How the environment that it trained in differs from the one where the class is judged.
    pub other_setting: Option<String>,
}

impl HandIn {
    /// Its marks in words; empty if it has none.
    fn marks(&self) -> String {
        let mut marks = Vec::new();
        if let Some(run) = &self.copy_of {
            marks.push(format!("copy of {}, or its original", run.display()));
        }
        if let Some(run) = &self.same_result_as {
            let cause = if self.trained_episodes.is_some() { "seed" } else { "import" };
            marks.push(format!("same result as {}, as the same {cause} gives", run.display()));
        }
        if let Some(run) = &self.started_from {
            marks.push(format!("warm start from the policy of {}", run.display()));
        }
        if let Some(setting) = &self.other_setting {
            marks.push(format!("other setting: {setting}"));
        }
        marks.join("; ")
    }

    /// Its part of a table's row, under [`COLUMNS`].
    pub fn cells(&self) -> [String; 6] {
        fn cell(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        [
            cell(self.learner.as_ref()),
            cell(self.trained_episodes),
            cell(self.trained_steps),
            cell(self.seed),
            cell(self.exact_value),
            self.marks(),
        ]
    }
}

/// A list of the runs that have marks, to follow a table that people read.
pub(crate) fn list_marks<'a>(runs: impl Iterator<Item = (impl Display, &'a HandIn)>) -> String {
    let mut list = String::new();
    for (name, hand_in) in runs {
        let marks = hand_in.marks();
        if !marks.is_empty() {
            list += &format!("- {}\n", printable(&format!("{name}: {marks}")));
        }
    }
    if list.is_empty() { list } else { format!("\nMarks:\n{list}") }
}

/// All that is kept of a run while the others are read: no weights, and no environment.
struct Record {
    hand_in: HandIn,
    /// The run's own folder, also if it was given by another path or by its `best/`.
    home: PathBuf,
    origin: Origin,
    /// Which of the class's `[env]` tables it trained with.
    setting: Option<usize>,
}

impl Lab {
    /// A [`HandIn`] for each of `runs`, in order. They are judged in `judged_in`, or else in the
    /// environment that most of them trained in. A folder that cannot be read is no error here.
    pub(super) fn hand_ins(
        &self,
        runs: &[&Path],
        judged_in: Option<&Environment<'_>>,
        exact_values: bool,
    ) -> Result<Vec<HandIn>> {
        let mut settings = Vec::new();
        let mut records = Vec::new();
        for run in runs {
            self.deadline.check()?;
            records.push(self.record_of(run, &mut settings));
        }
        let mut hand_ins = Vec::new();
        for record in &records {
            self.deadline.check()?;
            hand_ins.push(with_kin(record, &records, runs));
        }

        let usual = match (judged_in, most_shared(&records)) {
            (None, Some(index)) => {
                let config =
                    toml::Table::from_iter([("env".into(), settings[index].clone().into())]);
                self.environment_in(&to_toml(&config)).ok()
            }
            _ => None,
        };
        if let Some(environment) = judged_in.or(usual.as_ref()) {
            for (hand_in, record) in hand_ins.iter_mut().zip(&records) {
                hand_in.other_setting = record
                    .setting
                    .and_then(|index| difference(&settings[index], &environment.resolved));
            }
            if exact_values {
                add_exact_values(&mut hand_ins, runs, environment)?;
            }
        }
        Ok(hand_ins)
    }

    /// Files with a checksum are believed before those that any editor can change.
    fn record_of(&self, run: &Path, settings: &mut Vec<toml::Table>) -> Record {
        let home = home_of(run);
        let config = Config::read(run).ok();
        let mut hand_in = match SavedPolicy::read(run) {
            Ok(policy) => {
                let is_trained = policy.provenance.threads > 0;
                let done = is_trained.then_some(policy.provenance.done);
                described(Some(policy.kind.name.into()), Some(policy.seed), done)
            }
            Err(_) => HandIn::default(),
        };
        if let (None, Some(config)) = (&hand_in.learner, &config) {
            let learner = config.section("learner").and_then(|learner| learner.text("kind"));
            let seed = config.settings.clone().count("seed", 0, 0..=u64::MAX);
            hand_in = described(learner.ok().flatten(), seed.ok(), counts_without_policy(run));
        }

        let checkpoint = Checkpoint::read(&home).ok().flatten();
        let trained = checkpoint.as_ref().and_then(|saved| Config::parse(&saved.identity).ok());
        let environment =
            trained.iter().chain(&config).find_map(|config| self.environment_of(config).ok());
        let setting = environment.map(|environment| {
            let is_alike = |known| difference(known, &environment.resolved).is_none();
            settings.iter().position(is_alike).unwrap_or_else(|| {
                settings.push(environment.resolved);
                settings.len() - 1
            })
        });
        Record { hand_in, origin: Origin::of(&home, checkpoint), home, setting }
    }
}

fn described(learner: Option<String>, seed: Option<u64>, done: Option<Counts>) -> HandIn {
    HandIn {
        learner,
        seed,
        trained_episodes: done.map(|done| done.episodes),
        trained_steps: done.map(|done| done.steps),
        ..HandIn::default()
    }
}

fn counts_without_policy(run: &Path) -> Option<Counts> {
    if let Ok(Some(outcome)) = store::read_json::<Outcome>(&run.join(RESULT_FILE)) {
        return Some(outcome.done);
    }
    let curve = Log::read(&run.join(CURVE_FILE)).ok()?;
    let last = |name| Some(*curve.column(name).ok()?.last()? as u64);
    Some(Counts { episodes: last("episodes")?, steps: last("steps")? })
}

fn home_of(run: &Path) -> PathBuf {
    let folder = fs::canonicalize(run).unwrap_or_else(|_| run.to_owned());
    let is_best = folder.ends_with(BEST_FOLDER) && !folder.join(CURVE_FILE).exists();
    match folder.parent() {
        Some(parent) if is_best && parent.join(CONFIG_FILE).is_file() => parent.to_owned(),
        _ => folder,
    }
}

/// A run's own facts, and the first other run of each kinship with it.
fn with_kin(record: &Record, records: &[Record], runs: &[&Path]) -> HandIn {
    let mut hand_in = record.hand_in.clone();
    for (other, &run) in records.iter().zip(runs) {
        if other.home == record.home {
            continue;
        }
        let mark = match record.origin.kinship(&other.origin) {
            Some(Kinship::Copy) => &mut hand_in.copy_of,
            Some(Kinship::SameResult) => &mut hand_in.same_result_as,
            Some(Kinship::StartedFrom) => &mut hand_in.started_from,
            None => continue,
        };
        mark.get_or_insert_with(|| run.to_owned());
    }
    if hand_in.copy_of.is_some() {
        hand_in.same_result_as = None;
    }
    hand_in
}

/// The setting that most runs trained with; of several such, the first.
fn most_shared(records: &[Record]) -> Option<usize> {
    let mut votes: Vec<(usize, &Path)> =
        records.iter().filter_map(|record| Some((record.setting?, &*record.home))).collect();
    votes.sort_unstable();
    votes.dedup();
    let largest = votes.chunk_by(|a, b| a.0 == b.0).rev().max_by_key(|alike| alike.len())?;
    Some(largest[0].0)
}

/// How one `[env]` table differs from another, whatever their maps are called.
fn difference(own: &toml::Table, usual: &toml::Table) -> Option<String> {
    let show = |table: &toml::Table, key: &str| match table.get(key) {
        Some(toml::Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
        None => "the default".to_owned(),
    };
    if own.get("kind") != usual.get("kind") {
        return Some(format!("trained on {}, not {}", show(own, "kind"), show(usual, "kind")));
    }
    let mut differences = Vec::new();
    for key in own.keys().chain(usual.keys().filter(|&key| !own.contains_key(key))) {
        if key == "name" || own.get(key) == usual.get(key) {
            continue;
        }
        let values = [show(own, key), show(usual, key)];
        if values.iter().any(|value| value.len() > MAX_SHOWN_LENGTH || value.contains('\n')) {
            differences.push(format!("another {key}"));
        } else {
            differences.push(format!("{key}={}, not {}", values[0], values[1]));
        }
    }
    (!differences.is_empty()).then(|| format!("trained with {}", differences.join(", and ")))
}

fn add_exact_values(
    hand_ins: &mut [HandIn],
    runs: &[&Path],
    environment: &Environment<'_>,
) -> Result<()> {
    if environment.entry.is_game || !environment.problem.agent_names().contains(&"optimal") {
        return Ok(());
    }
    // A solver says at once if the states are too many.
    let solved = baselines::optimal(environment, environment.deadline().or_after(GLANCE));
    if solved.is_err_and(|error| error.kind() == ErrorKind::TooLarge) {
        return Ok(());
    }
    let mut tries_left = MAX_FRUITLESS_TRIES;
    for (hand_in, run) in hand_ins.iter_mut().zip(runs) {
        let Ok(policy) = SavedPolicy::read(run) else { continue };
        if policy.check_fit(environment).is_err() {
            continue;
        }
        let deadline = environment.deadline().or_after(baselines::TIME_LIMIT);
        match environment.problem.worth(&policy, environment.step_limit, deadline) {
            Ok(worth) => {
                hand_in.exact_value = Some(worth.expected_return);
                tries_left = usize::MAX;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            Err(error) if error.is_out_of_reach() => tries_left -= 1,
            Err(_) => {}
        }
        if tries_left == 0 {
            break;
        }
    }
    Ok(())
}
