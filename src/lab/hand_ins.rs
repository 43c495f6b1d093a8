//! What a teacher wants to know of each run that was handed in: what was trained, for how long and
//! how well, and whether it is a copy or was trained on another problem.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::config::Config;
use super::environment::Environment;
use super::{Lab, baselines};
use crate::base::error::{ErrorKind, Result};
use crate::base::sort::Order;
use crate::eval::hand_in::HandIn;
use crate::learn::schedule::Counts;
use crate::store::checkpoint::Checkpoint;
use crate::store::config::to_toml;
use crate::store::hand_in::origin::{Origin, Relation};
use crate::store::hand_in::{counts_without_policy, home_of};
use crate::store::policy::SavedPolicy;

/// After this many exact values were out of reach, and none found, the rest are not tried.
const MAX_FRUITLESS_TRIES: usize = 2;
const GLANCE: Duration = Duration::from_millis(20);
/// A longer value of a setting is named and not shown.
const MAX_SHOWN_LENGTH: usize = 40;

/// All that is kept of a run while the others are read: no weights, and no environment.
struct Submission {
    hand_in: HandIn,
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
        let mut submissions = Vec::new();
        for run in runs {
            self.deadline.check()?;
            submissions.push(self.submission_of(run, &mut settings));
        }
        let mut hand_ins = Vec::new();
        for submission in &submissions {
            self.deadline.check()?;
            hand_ins.push(with_relations(submission, &submissions, runs));
        }

        let usual = match (judged_in, most_shared(&submissions)) {
            (None, Some(index)) => {
                let config =
                    toml::Table::from_iter([("env".into(), settings[index].clone().into())]);
                self.environment_in(&to_toml(&config)).ok()
            }
            _ => None,
        };
        if let Some(environment) = judged_in.or(usual.as_ref()) {
            for (hand_in, submission) in hand_ins.iter_mut().zip(&submissions) {
                hand_in.other_setting = submission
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
    fn submission_of(&self, run: &Path, settings: &mut Vec<toml::Table>) -> Submission {
        let home = home_of(run);
        let config = Config::read(run).ok();
        let mut hand_in = match SavedPolicy::read(run) {
            Ok(policy) => {
                let is_trained = policy.provenance.threads > 0;
                let done = is_trained.then_some(policy.provenance.done);
                described(Some(policy.kind.clone()), Some(policy.seed), done)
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
        Submission { hand_in, origin: Origin::of(&home, checkpoint), home, setting }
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

/// A run's own facts, and the first other run in each relation to it.
fn with_relations(submission: &Submission, submissions: &[Submission], runs: &[&Path]) -> HandIn {
    let mut hand_in = submission.hand_in.clone();
    for (other, &run) in submissions.iter().zip(runs) {
        if other.home == submission.home {
            continue;
        }
        let mark = match submission.origin.relation(&other.origin) {
            Some(Relation::Copy) => &mut hand_in.copy_of,
            Some(Relation::SameResult) => &mut hand_in.same_result_as,
            Some(Relation::StartedFrom) => &mut hand_in.started_from,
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
fn most_shared(submissions: &[Submission]) -> Option<usize> {
    let mut votes: Vec<(usize, &Path)> = submissions
        .iter()
        .filter_map(|submission| Some((submission.setting?, &*submission.home)))
        .collect();
    votes.order();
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
        if environment.check_fit(&policy).is_err() {
            continue;
        }
        let deadline = environment.deadline().or_after(baselines::TIME_LIMIT);
        match environment.evaluate_policy(&policy, deadline) {
            Ok(value) => {
                hand_in.exact_value = Some(value.expected_return);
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
