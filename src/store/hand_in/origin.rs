//! Whether two run folders come from one training.
//!
//! Equal results prove nothing, since the same seed and config give them to anyone. What no second
//! training repeats is the clock, which a run writes into its logs and, under a checksum, into its
//! checkpoint; and the weights that several threads have raced over.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use crate::store::checkpoint::Checkpoint;
use crate::store::log::Log;
use crate::store::outcome::Outcome;
use crate::store::policy::SavedPolicy;
use crate::store::{BEST_FOLDER, CURVE_FILE, EVAL_FILE, POLICY_FILE, START_FILE};

/// The evidence that proves two logs to have one clock. A false accusation is the worse mistake, so
/// it is far above the 20 bits or so that two trainings on one machine reach when they keep in step.
const PROOF_BITS: f64 = 60.0;
/// The same, where the whole training times are equal to the nanosecond too.
const PROOF_BITS_WITH_TOTAL: f64 = 16.0;
/// In a shorter run, threads that share one core may take turns in the same order twice.
const LEAST_RACED_STEPS: u64 = 10_000_000;

pub(crate) enum Relation {
    Copy,
    SameResult,
    StartedFrom,
}

/// The fingerprints of a run.
pub(crate) struct Origin {
    /// Of its last policy and its best.
    policies: Vec<Fingerprint>,
    start: Option<Fingerprint>,
    /// Of its logs without their times, for a run that kept no policy.
    logs: Option<u64>,
    clocks: Vec<Clock>,
    /// Its whole training time, to the nanosecond, by result.json and by the checkpoint.
    totals: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq)]
struct Fingerprint {
    hash: u64,
    is_repeatable: bool,
}

/// The times of a log's rows.
struct Clock(Vec<Reading>);

struct Reading {
    steps: u64,
    microseconds: u64,
    /// The [`surprise`] if another training had the same reading.
    bits: f64,
}

impl Origin {
    /// From whatever can be read.
    pub fn of(run: &Path, checkpoint: Option<Checkpoint>) -> Self {
        let files = [CURVE_FILE, EVAL_FILE];
        let logs = files.map(|file| Log::read(&run.join(file)).ok());
        let saved = files.map(|file| checkpoint.as_ref()?.log(file).ok());
        let outcome = Outcome::read(run).ok().flatten();
        let mut totals = Vec::from_iter(outcome.map(|outcome| outcome.seconds));
        totals.extend(checkpoint.map(|checkpoint| checkpoint.standing.seconds));
        let policies = [run.join(POLICY_FILE), run.join(BEST_FOLDER).join(POLICY_FILE)];
        Self {
            policies: policies.iter().filter_map(|file| Fingerprint::of(file)).collect(),
            start: Fingerprint::of(&run.join(START_FILE)),
            logs: hash_without_times(&logs),
            clocks: logs.iter().chain(&saved).flatten().filter_map(Clock::of).collect(),
            totals,
        }
    }

    pub fn relation(&self, other: &Self) -> Option<Relation> {
        let shared = self.policies.iter().find(|policy| other.policies.contains(policy));
        if self.shares_a_clock(other) || shared.is_some_and(|policy| !policy.is_repeatable) {
            return Some(Relation::Copy);
        }
        if self.start.is_some_and(|start| other.policies.contains(&start)) {
            return Some(Relation::StartedFrom);
        }
        // Two runs may pass through the same best policy, and end apart.
        let is_same = match (self.policies.first(), other.policies.first()) {
            (Some(own), Some(last)) if self.logs.is_some() && other.logs.is_some() => own == last,
            (Some(_), Some(_)) => shared.is_some(),
            _ => self.logs.is_some() && self.logs == other.logs,
        };
        is_same.then_some(Relation::SameResult)
    }

    fn shares_a_clock(&self, other: &Self) -> bool {
        let shares_a_total = self.totals.iter().any(|total| other.totals.contains(total));
        let needed = if shares_a_total { PROOF_BITS_WITH_TOTAL } else { PROOF_BITS };
        self.clocks.iter().any(|own| other.clocks.iter().any(|clock| own.agrees(clock, needed)))
    }
}

/// How many bits of surprise it is when the same work takes two trainings equally many
/// microseconds. Delays add up like a random walk, so times spread at least by their square root.
fn surprise(microseconds: f64) -> f64 {
    (1.0 + microseconds).sqrt().log2()
}

impl Fingerprint {
    fn of(file: &Path) -> Option<Self> {
        let policy = SavedPolicy::read(file).ok()?;
        let done = policy.provenance.done;
        let mut hasher = DefaultHasher::new();
        (policy.seed, done.episodes, done.steps).hash(&mut hasher);
        for tensor in policy.tensors.0.values() {
            tensor.bytes().hash(&mut hasher);
        }
        let has_raced = policy.provenance.threads > 1 && done.steps >= LEAST_RACED_STEPS;
        Some(Self { hash: hasher.finish(), is_repeatable: !has_raced })
    }
}

fn hash_without_times(logs: &[Option<Log>]) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    let mut rows = 0;
    for log in logs.iter().flatten() {
        for name in ["steps", "mean_return"] {
            for &value in log.column(name).ok()? {
                (value as f32).to_bits().hash(&mut hasher);
                rows += 1;
            }
        }
    }
    (rows > 0).then(|| hasher.finish())
}

impl Clock {
    fn of(log: &Log) -> Option<Self> {
        let steps = log.column("steps").ok()?;
        let mut readings = Vec::new();
        let mut before = 0;
        for (&steps, seconds) in steps.iter().zip(log.column("seconds").ok()?) {
            let microseconds = (seconds * 1e6).round() as u64;
            let bits = surprise(microseconds.saturating_sub(before) as f64);
            readings.push(Reading { steps: steps as u64, microseconds, bits });
            before = microseconds;
        }
        // Times that were rounded to milliseconds or more agree easily.
        readings.iter().any(|reading| reading.microseconds % 1000 != 0).then_some(Self(readings))
    }

    /// A sequential test over the rows that both begin with, so that it also holds for a copy that
    /// was trained further, or had some of its times changed.
    fn agrees(&self, other: &Self, needed_bits: f64) -> bool {
        let mut evidence = 0.0;
        for (own, other) in self.0.iter().zip(&other.0) {
            if own.steps != other.steps {
                break;
            }
            let bits = own.bits.min(other.bits);
            evidence += if own.microseconds == other.microseconds { bits } else { -bits };
            if evidence >= needed_bits {
                return true;
            }
        }
        false
    }
}
