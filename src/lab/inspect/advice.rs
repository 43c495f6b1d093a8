//! Changes that suit a run's own config, as commands that can be typed.

use crate::base::error::Result;
use crate::base::number;
use crate::base::settings::Settings;
use crate::eval::diagnosis::Advice;
use crate::lab::config::Config;
use crate::store::log::Log;

/// A run that is far from done is tried with this many times its budget.
const LONGER: u64 = 10;
/// And with at least this many episodes.
const LEAST_EPISODES: u64 = 500;
const BRIEF_EPISODES: u64 = 100;
/// The discount factor to try, where one near 1 is wanted.
pub(super) const USUAL_GAMMA: f64 = 0.99;
/// The learning rate to try for a network under Adam, and for anything else.
pub(super) const ADAM_ALPHA: f64 = 0.001;
const USUAL_ALPHA: f64 = 0.1;

/// A finding before its advice is put into words.
pub(super) struct Sign {
    pub kind: &'static str,
    pub message: String,
    /// At least one, with the likeliest first.
    pub remedies: Vec<Remedy>,
}

impl Sign {
    pub fn new(kind: &'static str, message: String, remedy: Remedy) -> Self {
        Self { kind, message, remedies: vec![remedy] }
    }
}

/// A change that may help.
pub(super) struct Remedy {
    pub key: &'static str,
    pub why: String,
    way: Way,
}

enum Way {
    /// The same run, for longer.
    GoOn,
    /// A much longer run, with its schedules stretched.
    Longer,
    /// A new run with this value.
    Set(String),
    /// Both.
    SetForLonger(String),
}

impl Remedy {
    pub fn set(key: &'static str, value: impl ToString, why: impl Into<String>) -> Self {
        Self { key, why: why.into(), way: Way::Set(value.to_string()) }
    }

    pub fn set_for_longer(key: &'static str, value: impl ToString, why: impl Into<String>) -> Self {
        Self { key, why: why.into(), way: Way::SetForLonger(value.to_string()) }
    }
}

/// The last value of a rate, and the greatest.
#[derive(Clone, Copy, Default)]
pub(super) struct Rate {
    pub last: f64,
    pub most: f64,
}

impl Rate {
    fn of(curve: &Log, column: &str) -> Option<Self> {
        let values = curve.column(column).ok()?;
        let most = values.iter().copied().fold(0.0, f64::max);
        Some(Self { last: *values.last()?, most })
    }
}

/// What holds a learner's values or its policy.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Model {
    Table,
    Linear,
    Network,
}

/// What advice depends on.
pub(super) struct Setup {
    pub episodes: u64,
    pub gamma: f64,
    /// `None` for random first values, and for a warm start.
    pub init: Option<f64>,
    pub learner: String,
    pub model: Model,
    keys: Settings,
    pub alpha: Option<Rate>,
    /// `epsilon` or `temperature`.
    pub exploration_name: &'static str,
    pub exploration: Rate,
    /// False for a learner that explores in its own way.
    pub is_exploration_the_labs: bool,
    pub step_limit: u64,
    /// The key that counts its budget, and how far it has come by that count.
    budget: (&'static str, u64),
    /// The keys of its schedules, each with its length.
    schedules: Vec<(String, u64)>,
    has_budget_left: bool,
    can_resume: bool,
    pub keeps_best: bool,
    has_coarse_log: bool,
}

impl Setup {
    /// `curve` has at least one row.
    pub fn read(config: &Config, curve: &Log, step_limit: u64) -> Result<Self> {
        let mut learner = config.section("learner")?;
        let mut train = config.section("train")?;
        let reached = |column| -> Result<u64> {
            Ok(curve.running_total(column)?.last().map_or(0, |&count| count as u64))
        };
        let is_by_steps = train.layer("steps").is_some() && train.layer("episodes").is_none();
        let (key, column) =
            if is_by_steps { ("train.steps", "steps") } else { ("train.episodes", "episodes") };
        let done = reached(column)?;
        let has_own_init = learner.layer("init").is_some() && learner.layer("warm_start").is_none();
        let exploration_name =
            if curve.column("temperature").is_ok() { "temperature" } else { "epsilon" };
        let mut schedules = Vec::new();
        for (section, key) in [("learner", "alpha"), ("exploration", exploration_name)] {
            let schedule = config.section(section)?.table(key);
            if let Ok(over @ 2..) =
                schedule.and_then(|mut keys| keys.count("over", 0, 0..=u64::MAX))
            {
                schedules.push((format!("{section}.{key}"), over));
            }
        }
        let kind = learner.text("kind")?.unwrap_or_default();
        let model = match &*kind {
            "dqn" | "ppo" | "reinforce" => Model::Network,
            "linear-sarsa" => Model::Linear,
            _ => Model::Table,
        };
        Ok(Self {
            episodes: reached("episodes")?,
            // A learner's own key of either name may hold anything.
            gamma: learner.number("gamma", USUAL_GAMMA, 0.0..=1.0).unwrap_or(USUAL_GAMMA),
            init: learner.number("init", 0.0, -1e15..=1e15).ok().filter(|_| has_own_init),
            is_exploration_the_labs: config.settings.layer("exploration").is_some(),
            learner: kind,
            model,
            keys: learner,
            alpha: Rate::of(curve, "alpha"),
            exploration_name,
            exploration: Rate::of(curve, exploration_name).unwrap_or_default(),
            step_limit,
            budget: (key, done),
            schedules,
            has_budget_left: train.count(column, 0, 0..=u64::MAX)? > done,
            can_resume: train.text("keep")?.is_none_or(|keep| keep == "everything"),
            keeps_best: train.text("keep")?.is_none_or(|keep| keep != "curves"),
            has_coarse_log: train.count("log_every", 0, 0..=u64::MAX)? > 1,
        })
    }

    /// The value of a key such as `learner.clip`, if the config has a number for it.
    pub fn number(&self, key: &str) -> Option<f64> {
        let key = key.strip_prefix("learner.")?;
        self.keys.layer(key)?;
        self.keys.clone().number(key, 0.0, f64::MIN..=f64::MAX).ok()
    }

    /// Likewise, for a key that is true or false.
    pub fn flag(&self, key: &str) -> Option<bool> {
        let key = key.strip_prefix("learner.")?;
        self.keys.layer(key)?;
        self.keys.clone().flag(key, true).ok()
    }

    pub fn usual_alpha(&self) -> f64 {
        if self.model == Model::Network { ADAM_ALPHA } else { USUAL_ALPHA }
    }

    fn most_alpha(&self) -> f64 {
        self.alpha.map_or(self.usual_alpha(), |alpha| alpha.most)
    }

    /// Under plain SGD the right rate depends on the size of the rewards.
    fn has_adam(&self) -> bool {
        self.keys.text("optimizer").is_ok_and(|name| name.as_deref() == Some("adam"))
    }

    pub fn has_high_alpha(&self) -> bool {
        let highest = if self.has_adam() { 5.0 * ADAM_ALPHA } else { USUAL_ALPHA };
        self.model == Model::Network && self.most_alpha() > highest
    }

    pub fn has_low_alpha(&self) -> bool {
        self.has_adam() && self.most_alpha() < ADAM_ALPHA / 5.0
    }

    pub fn lower_alpha(&self) -> Remedy {
        let now = self.most_alpha();
        let lower = if self.has_high_alpha() { ADAM_ALPHA } else { now / 4.0 };
        let why = format!("take smaller steps than at {}", number::short(now));
        Remedy::set("learner.alpha", number::short(lower), why)
    }

    pub fn higher_alpha(&self) -> Remedy {
        let now = self.most_alpha();
        let higher = if self.has_low_alpha() { ADAM_ALPHA } else { (4.0 * now).min(1.0) };
        let why = format!("take larger steps than at {}", number::short(now));
        Remedy::set("learner.alpha", number::short(higher), why)
    }

    /// Lets the learning rate fall to 0 by the end.
    pub fn settle(&self) -> Remedy {
        if self.has_high_alpha() || self.alpha.is_some_and(|alpha| alpha.last < alpha.most / 4.0) {
            return self.lower_alpha();
        }
        let start = number::short(self.most_alpha());
        let why = "a learning rate that falls to 0 lets a good policy stay";
        Remedy::set("learner.alpha", format!("{{start={start},end=0,over=1.0}}"), why)
    }

    /// Whether its few episodes are explanation enough for a poor policy.
    pub fn is_brief(&self) -> bool {
        self.episodes < BRIEF_EPISODES
    }

    pub fn go_on(&self) -> Remedy {
        let why = if self.has_budget_left { "finish it" } else { "train for longer" };
        let way =
            if self.has_budget_left || !self.ends_at_no_alpha() { Way::GoOn } else { Way::Longer };
        Remedy { key: self.budget.0, why: why.to_owned(), way }
    }

    /// Such a run would learn nothing from being extended.
    fn ends_at_no_alpha(&self) -> bool {
        let end =
            self.keys.table("alpha").and_then(|mut alpha| alpha.number("end", 1.0, 0.0..=1e3));
        end.is_ok_and(|end| end == 0.0)
    }

    pub fn train_longer(&self) -> Remedy {
        let way = if self.has_budget_left { Way::GoOn } else { Way::Longer };
        Remedy { way, ..self.go_on() }
    }

    /// One command for all of a run's remedies, since with several faults none helps alone.
    pub fn advice(&self, remedies: &[&Remedy]) -> Advice {
        let (budget_key, done) = self.budget;
        let mut changes: Vec<(String, String)> = Vec::new();
        let mut add = |key: &str, value: String| {
            if !changes.iter().any(|(known, _)| key.starts_with(known)) {
                changes.push((key.to_owned(), value));
            }
        };
        for remedy in remedies {
            if let Way::Set(value) | Way::SetForLonger(value) = &remedy.way {
                add(remedy.key, value.clone());
            }
        }
        let any = |is_it: fn(&Way) -> bool| remedies.iter().any(|remedy| is_it(&remedy.way));
        if any(|way| matches!(way, Way::Longer | Way::SetForLonger(_))) {
            let factor = LONGER.max(LEAST_EPISODES.div_ceil(self.episodes.max(1)));
            add(budget_key, done.saturating_mul(factor).to_string());
            for (key, over) in &self.schedules {
                add(&format!("{key}.over"), over.saturating_mul(factor).to_string());
            }
            if self.has_coarse_log {
                add("train.log_every", "0".to_owned());
            }
        } else if any(|way| matches!(way, Way::GoOn)) && !self.has_budget_left {
            add(budget_key, done.saturating_mul(2).to_string());
        }

        let resumes =
            !any(|way| !matches!(way, Way::GoOn)) && (self.can_resume || self.has_budget_left);
        Advice { why: String::new(), resumes, needs_code: false, changes }
    }
}
