//! A run's schedules and budget, and when it logs, evaluates and saves.

use std::time::Duration;

use super::keys::{CUTS_KEY, UNTIL_KEY};
use crate::base::error::Result;
use crate::base::settings::{Layer, Settings};
use crate::learn::entry::{Family, LearnerEntry};
use crate::learn::episode::Rates;
use crate::learn::explore_plan::ExplorationPlan;
use crate::learn::hyperparameters::{USUAL_ALPHA, largest_alpha};
use crate::learn::learner::AnyLearner;
use crate::learn::schedule::{Counts, Horizon, Schedule, Unit};
use crate::policy::explore::Exploration;
use crate::policy::sample_counts::{SAMPLE_AVERAGE, is_sample_average};

const DEFAULT_EPISODES: u64 = 10_000;
pub(crate) const MAX_EVAL_EPISODES: u64 = 100_000_000;

/// When a run stops: at whichever limit comes first. An unset count is `u64::MAX`.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub counts: Counts,
    pub seconds: f64,
}

impl Budget {
    pub fn is_counted_out(&self, done: Counts) -> bool {
        done.episodes >= self.counts.episodes || done.steps >= self.counts.steps
    }

    /// How much is used, from 0 to 1.
    pub fn share_used(&self, done: Counts, seconds: f64) -> f64 {
        let share = |unit: Unit| unit.of(done) as f64 / unit.of(self.counts) as f64;
        share(Unit::Episode).max(share(Unit::Step)).max(seconds / self.seconds).min(1.0)
    }
}

/// What a finished run keeps beside its config and its logs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    Everything,
    /// No checkpoint.
    Policy,
    /// No policy either.
    Curves,
}

pub(crate) struct Plan {
    pub seed: u64,
    /// `None` for what the learner does not take from the lab.
    alpha: Option<Schedule>,
    is_sample_average: bool,
    exploration: Option<ExplorationPlan>,
    pub gamma: f64,
    pub horizon: Horizon,
    pub budget: Budget,
    pub log_every: u64,
    pub checkpoint_interval: Option<Duration>,
    pub keep: Keep,
    pub tensorboard: bool,
    pub eval_episodes: u64,
    pub eval_every: u64,
    pub eval_unit: Unit,
    pub eval_until: u64,
    /// The episodes, from 0, that are cut midway, each with its steps. The last for an episode holds.
    pub cuts: Vec<[u64; 2]>,
}

/// The tables of a config, with their defaults filled in.
pub(super) struct Sections {
    pub learner: Settings,
    pub exploration: Settings,
    pub train: Settings,
    pub eval: Settings,
}

impl Plan {
    /// All but `gamma`, which is read with the learner's other hyperparameters.
    pub(super) fn read(seed: u64, entry: &LearnerEntry, sections: &mut Sections) -> Result<Self> {
        let Sections { learner, exploration, train, eval } = sections;
        let horizon = read_horizon(train)?;
        let budget = read_budget(train)?;
        let eval_episodes = eval.count("episodes", 100, 0..=MAX_EVAL_EPISODES)?;
        let eval_every = eval.count("every", horizon.count.div_ceil(20), 1..=u64::MAX)?;
        let is_sample_average = entry.takes("alpha") && is_sample_average(learner);
        let read_alpha = || read_alpha(learner, entry, horizon);
        let read_exploration = || read_exploration(exploration, entry, horizon);
        let keeps =
            [("everything", Keep::Everything), ("policy", Keep::Policy), ("curves", Keep::Curves)];
        Ok(Self {
            seed,
            alpha: entry.takes("alpha").then(read_alpha).transpose()?,
            exploration: entry.takes("exploration").then(read_exploration).transpose()?,
            is_sample_average,
            gamma: 1.0,
            horizon,
            budget,
            log_every: train.count("log_every", 0, 0..=u64::MAX)?,
            checkpoint_interval: match train.layer("checkpoint_seconds") {
                Some(_) => Some(Duration::from_secs_f64(train.number(
                    "checkpoint_seconds",
                    0.0,
                    0.0..=1e9,
                )?)),
                None => None,
            },
            keep: train.choice("keep", &keeps)?,
            tensorboard: train.flag("tensorboard", false)?,
            eval_episodes,
            eval_every,
            eval_unit: Unit::read(eval, horizon.unit)?,
            eval_until: match eval.layer(UNTIL_KEY) {
                Some(_) => eval.count(UNTIL_KEY, 0, 0..=u64::MAX)?,
                None => u64::MAX,
            },
            cuts: read_cuts(train)?,
        })
    }

    #[inline]
    pub fn rates(&self, done: Counts) -> Rates {
        let greedy = Exploration::EpsilonGreedy(0.0);
        Rates {
            alpha: self.alpha.as_ref().map_or(0.0, |alpha| alpha.at(done)),
            gamma: self.gamma,
            exploration: self.exploration.as_ref().map_or(greedy, |plan| plan.at(done)),
            done,
        }
    }

    /// For a run that goes on from `done`, after its learning rate has fallen to 0.
    pub fn note_on_spent_alpha(&self, done: Counts) -> Option<String> {
        let alpha = self.alpha.as_ref()?;
        let end = self.budget.counts;
        let goes_on = end.episodes > done.episodes && end.steps > done.steps;
        let note = "`learner.alpha` has fallen to 0, so the run learns nothing more: \
                    train a new one, with the longer budget from the start";
        (goes_on && alpha.at(done) == 0.0 && alpha.at(end) == 0.0).then(|| note.to_owned())
    }

    #[inline]
    pub fn cut_of(&self, episode: u64) -> Option<u64> {
        self.cuts.iter().rfind(|cut| cut[0] == episode).map(|cut| cut[1])
    }

    pub fn uses_ucb(&self) -> bool {
        matches!(self.rates(Counts::default()).exploration, Exploration::Ucb(_))
    }

    pub fn evaluates_at(&self, done: Counts) -> bool {
        self.eval_episodes > 0 && done.episodes < self.eval_until
    }

    /// The scheduled values by name, for the log.
    pub fn scheduled(&self, done: Counts, learner: &dyn AnyLearner) -> Vec<(&'static str, f64)> {
        let exploration = self.exploration.as_ref().map(|plan| plan.named_rate(done));
        let alpha = self
            .alpha
            .filter(|_| !self.is_sample_average)
            .map(|_| ("alpha", learner.alpha(self.rates(done))));
        exploration.into_iter().chain(alpha).collect()
    }
}

/// Under sample averages α is 1, and the table divides each change by its count.
fn read_alpha(learner: &mut Settings, entry: &LearnerEntry, horizon: Horizon) -> Result<Schedule> {
    if !is_sample_average(learner) {
        let most = if entry.family == Family::Ntuple {
            largest_alpha(learner)?
        } else {
            entry.largest_alpha
        };
        return Schedule::read(learner, "alpha", USUAL_ALPHA, 0.0..=most, horizon);
    }
    if !entry.can_average {
        let complaint =
            format!("cannot be 1/n for `{}`, which keeps no count for each value", entry.name);
        return Err(learner.error("alpha", complaint).fix("give a number or a schedule"));
    }
    learner.record("alpha", SAMPLE_AVERAGE);
    Ok(Schedule::Constant(1.0))
}

fn read_exploration(
    exploration: &mut Settings,
    entry: &LearnerEntry,
    horizon: Horizon,
) -> Result<ExplorationPlan> {
    let plan = ExplorationPlan::read(exploration, horizon)?;
    if entry.family == Family::Ntuple && matches!(plan.at(Counts::default()), Exploration::Ucb(_)) {
        return Err(exploration
            .error(
                "kind",
                "cannot be `ucb` for an n-tuple network, which has no row of counts for a state",
            )
            .fix("use epsilon-greedy or softmax"));
    }
    Ok(plan)
}

fn read_cuts(train: &mut Settings) -> Result<Vec<[u64; 2]>> {
    let Some(cuts) = train.array::<Vec<[u64; 2]>>(CUTS_KEY, "a list of [episode, steps]")? else {
        return Ok(Vec::new());
    };
    if cuts.iter().any(|&[_, steps]| steps == 0) {
        return Err(train.error(CUTS_KEY, "cannot cut an episode before its first step"));
    }
    train.record(CUTS_KEY, cuts_value(&cuts));
    Ok(cuts)
}

pub(super) fn cuts_value(cuts: &[[u64; 2]]) -> toml::Value {
    let pairs = cuts.iter().map(|cut| cut.map(|count| count as i64).to_vec());
    pairs.collect::<Vec<_>>().into()
}

/// The latest layer that sets any budget sets all of it.
fn budget_layer(train: &Settings) -> Option<Layer> {
    ["episodes", "steps", "seconds"].iter().filter_map(|key| train.layer(key)).max()
}

fn read_budget(train: &mut Settings) -> Result<Budget> {
    let latest = budget_layer(train);
    let [episodes, steps, seconds] =
        ["episodes", "steps", "seconds"].map(|key| train.layer(key) == latest);
    let mut budget =
        Budget { counts: Counts { episodes: u64::MAX, steps: u64::MAX }, seconds: f64::INFINITY };
    if episodes {
        budget.counts.episodes = train.count("episodes", DEFAULT_EPISODES, 1..=u64::MAX)?;
    }
    if steps && latest.is_some() {
        budget.counts.steps = train.count("steps", 1, 1..=u64::MAX)?;
    }
    if seconds && latest.is_some() {
        budget.seconds = train.number("seconds", 1.0, 0.001..=f64::MAX)?;
    }
    Ok(budget)
}

/// The latest count that any layer gives, even if a later time budget replaced it.
fn read_horizon(train: &Settings) -> Result<Horizon> {
    let by_steps = train.layer("steps") > train.layer("episodes");
    let (key, unit) = if by_steps { ("steps", Unit::Step) } else { ("episodes", Unit::Episode) };
    let count = train.clone().count(key, DEFAULT_EPISODES, 1..=u64::MAX)?;
    let by_user = |layer: Option<Layer>| layer > Some(Layer::Default);
    Ok(Horizon {
        unit,
        count,
        is_guess: by_user(budget_layer(train)) && !by_user(train.layer(key)),
    })
}
