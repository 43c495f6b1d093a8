//! The settings that may change in the course of a run.

use crate::base::error::Result;
use crate::base::settings::{Key, Settings};
use crate::learn::hyperparameters::largest_alpha;
use crate::learn::schedule::{Counts, Horizon, Unit, read_length};

pub(super) const LAMBDA: Key =
    Key::new("lambda", "the λ of the λ-return, from 0 (the default: one-step TD) to 1");
pub(super) const WINDOW: Key =
    Key::new("window", "moves between updates, which run backward; default 32, or 1 at lambda 0");
pub(super) const COHERENCE: Key =
    Key::new("coherence", "whether each weight finds its own learning rate; use it with alpha 1");
pub(super) const RESTARTS: Key =
    Key::new("restarts", "how often to play an episode on again from halfway; default 0");
pub(super) const NORMALIZE: Key =
    Key::new("normalize", "with coherence: whether unsettled weights take the others' shares");
pub(super) const CURRICULUM: Key =
    Key::new("curriculum", "in 2048, short rollouts after each episode with the tiles doubled");

const KEYS: &[Key] = &[
    Key::new("from", "where the phase begins: a share of the budget up to 1, or a count"),
    Key::new("per", "episode or step: what `from` counts"),
    Key::new("alpha", "the learning rate"),
    LAMBDA,
    WINDOW,
    COHERENCE,
    NORMALIZE,
    RESTARTS,
    CURRICULUM,
];

/// A longer window would outgrow the cache, and at lambda 0.9 its end would weigh under 4%.
const DEFAULT_WINDOW: u64 = 32;

#[derive(Clone, Copy, Default)]
pub(super) struct Phase {
    /// In place of the schedule.
    pub alpha: Option<f64>,
    pub lambda: f64,
    pub window: usize,
    is_window_given: bool,
    pub coherence: bool,
    pub normalizes: bool,
    pub restarts: u64,
    pub curriculum: u64,
}

impl Phase {
    /// What `settings` leaves out stays as in this phase.
    fn changed_by(self, settings: &mut Settings) -> Result<Self> {
        let lambda = settings.number("lambda", self.lambda, 0.0..=1.0)?;
        // A window that nobody gave widens once lambda is above 0.
        let window = if lambda > 0.0 && !self.is_window_given {
            DEFAULT_WINDOW
        } else {
            self.window.max(1) as u64
        };
        // The first release lacked these keys, so they are recorded only where they are given.
        let normalizes = match settings.layer(NORMALIZE.name) {
            Some(_) => settings.flag(NORMALIZE.name, false)?,
            None => self.normalizes,
        };
        let curriculum = match settings.layer(CURRICULUM.name) {
            Some(_) => settings.count(CURRICULUM.name, 0, 0..=1000)?,
            None => self.curriculum,
        };
        Ok(Self {
            normalizes,
            curriculum,
            alpha: self.alpha,
            lambda,
            is_window_given: self.is_window_given || settings.layer("window").is_some(),
            window: settings.count("window", window, 1..=1_000_000)? as usize,
            coherence: settings.flag("coherence", self.coherence)?,
            restarts: settings.count("restarts", self.restarts, 0..=1000)?,
        })
    }
}

/// Each phase with the count at which it begins, in order.
pub(super) struct Phases(Vec<(Unit, u64, Phase)>);

impl Phases {
    pub fn read(settings: &mut Settings, horizon: Horizon) -> Result<Self> {
        let mut phases = vec![(Unit::Episode, 0, Phase::default().changed_by(settings)?)];
        let mut resolved = Vec::new();
        for mut table in settings.tables("phases")? {
            table.allow(KEYS)?;
            if table.layer("from").is_none() {
                return Err(table
                    .error("from", "is missing")
                    .fix("write a phase as { from = 0.9, alpha = 0.01 }"));
            }
            let (last_unit, last_from, last) = phases[phases.len() - 1];
            let unit = Unit::read(&mut table, horizon.unit)?;
            let from = read_length(&mut table, "from", unit, horizon)? as u64;
            if last_from > 0 && (unit != last_unit || from < last_from) {
                return Err(table
                    .error("from", "must come after that of the phase before, in the same unit"));
            }
            let mut phase = last.changed_by(&mut table)?;
            if table.layer("alpha").is_some() {
                phase.alpha = Some(table.number("alpha", 0.0, 0.0..=largest_alpha(settings)?)?);
            }
            phases.push((unit, from, phase));
            resolved.push(table.into_resolved());
        }
        settings.record("phases", resolved);
        Ok(Self(phases))
    }

    pub fn at(&self, done: Counts) -> Phase {
        self.0.iter().rfind(|(unit, from, _)| unit.of(done) >= *from).unwrap_or(&self.0[0]).2
    }

    pub fn use_curriculum(&self) -> bool {
        self.0.iter().any(|(_, _, phase)| phase.curriculum > 0)
    }

    pub fn use_coherence(&self) -> bool {
        self.0.iter().any(|(_, _, phase)| phase.coherence)
    }
}
