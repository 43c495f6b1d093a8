//! Rates that change over a run. They follow counts and never the clock, so a seed repeats.

use std::ops::RangeInclusive;

use crate::base::error::Result;
use crate::base::settings::{Key, Layer, Settings};
use crate::base::sort::Order;

const KEYS: &[Key] = &[
    Key::new("start", "the first value"),
    Key::new("end", "the last value, which is then kept"),
    Key::new("decay", "linear, exponential or constant"),
    Key::new("over", "how long the change takes: a share of the budget up to 1, or a count"),
    Key::new("factor", "instead of `over`: what an exponential decay multiplies by each time"),
    Key::new("per", "episode or step: what `over` and `factor` count"),
];

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Counts {
    pub episodes: u64,
    pub steps: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Episode,
    Step,
}

impl Unit {
    /// Reads the key `per`.
    pub fn read(settings: &mut Settings, default: Self) -> Result<Self> {
        let mut choices = [("episode", Self::Episode), ("step", Self::Step)];
        choices.order_by_key(|choice| choice.1 != default);
        settings.choice("per", &choices)
    }

    #[inline]
    pub fn of(self, counts: Counts) -> u64 {
        match self {
            Self::Episode => counts.episodes,
            Self::Step => counts.steps,
        }
    }
}

/// The length of a run, against which shares such as `over = 0.8` are resolved.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Horizon {
    pub unit: Unit,
    pub count: u64,
    /// True if the user gave a time alone, so that `count` is merely the environment's default.
    pub is_guess: bool,
}

impl Horizon {
    /// For settings that are resolved already.
    pub const NONE: Self = Self { unit: Unit::Episode, count: 0, is_guess: false };
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Schedule {
    Constant(f64),
    Linear { start: f64, end: f64, unit: Unit, length: f64 },
    Exponential { start: f64, end: f64, unit: Unit, log_factor: f64 },
}

#[derive(Clone, Copy, PartialEq)]
enum Decay {
    Linear,
    Exponential,
    Constant,
}

impl Schedule {
    /// The value for an episode that starts after `counts`.
    #[inline]
    pub fn at(&self, counts: Counts) -> f64 {
        match *self {
            Self::Constant(value) => value,
            Self::Linear { start, end, unit, length } => match unit.of(counts) as f64 / length {
                1.0.. => end,
                share => start + (end - start) * share,
            },
            Self::Exponential { start, end, unit, log_factor } => {
                // The platform's own exp differs between systems in the last bit.
                let value = start * libm::exp(log_factor * unit.of(counts) as f64);
                value.clamp(start.min(end), start.max(end))
            }
        }
    }

    /// Reads `key`, a number or a table, with all its values in `range`.
    pub fn read(
        settings: &mut Settings,
        key: &str,
        default: f64,
        range: RangeInclusive<f64>,
        horizon: Horizon,
    ) -> Result<Self> {
        if !settings.is_table(key) {
            return settings.number(key, default, range).map(Self::Constant);
        }
        let mut table = settings.table(key)?;
        table.allow(KEYS)?;
        let schedule = Self::from_table(&mut table, range, horizon)?;
        match schedule {
            Self::Constant(value) => settings.record(key, value),
            _ => settings.record(key, table.into_resolved()),
        }
        Ok(schedule)
    }

    fn from_table(
        table: &mut Settings,
        range: RangeInclusive<f64>,
        horizon: Horizon,
    ) -> Result<Self> {
        let missing = |table: &Settings, key: &str| {
            Err(table
                .error(key, "is missing")
                .fix("write a schedule as { start = 1.0, end = 0.05, over = 0.8 }"))
        };
        if table.layer("start").is_none() {
            return missing(table, "start");
        }
        let by_factor = table.either("over", "factor")? == Some("factor");
        let start = table.number("start", 0.0, range.clone())?;
        let end = table.number("end", *range.start(), range)?;
        let mut decays = [
            ("linear", Decay::Linear),
            ("exponential", Decay::Exponential),
            ("constant", Decay::Constant),
        ];
        decays.rotate_left(by_factor.into());
        let decay = table.choice("decay", &decays)?;
        let unit = Unit::read(table, horizon.unit)?;
        match (decay, by_factor) {
            (Decay::Constant, _) => Ok(Self::Constant(start)),
            (Decay::Linear, true) => Err(table.error("factor", "needs decay = \"exponential\"")),
            (Decay::Exponential, true) if end > start => {
                Err(table.error("end", "must not be above `start` with a `factor`"))
            }
            (Decay::Exponential, true) => {
                let log_factor = libm::log(table.number("factor", 1.0, 0.001..=1.0)?);
                Ok(Self::Exponential { start, end, unit, log_factor })
            }
            _ if table.layer("end").is_none() => missing(table, "end"),
            (Decay::Linear, _) => Ok(Self::Linear {
                start,
                end,
                unit,
                length: read_length(table, "over", unit, horizon)?,
            }),
            (Decay::Exponential, _) if start == 0.0 || end == 0.0 => Err(table
                .error(
                    if end == 0.0 { "end" } else { "start" },
                    "cannot be 0 in an exponential decay",
                )
                .fix("use a small number such as 0.001, or decay = \"linear\"")),
            (Decay::Exponential, _) => {
                let log_factor = (libm::log(end) - libm::log(start))
                    / read_length(table, "over", unit, horizon)?;
                Ok(Self::Exponential { start, end, unit, log_factor })
            }
        }
    }
}

/// Reads a share of the budget or a count, and records it as a count, so that a longer run keeps it.
pub(super) fn read_length(
    table: &mut Settings,
    key: &str,
    unit: Unit,
    horizon: Horizon,
) -> Result<f64> {
    let given = table.number(key, 1.0, 0.0..=9e15)?;
    let is_share = given <= 1.0;
    let chosen_by_user = table.layer("start").max(table.layer(key)) > Some(Layer::Default);
    if is_share && (unit != horizon.unit || horizon.is_guess && chosen_by_user) {
        let budget = if unit == Unit::Episode { "episodes" } else { "steps" };
        return Err(table
            .error(key, format!("is a share of the budget, which is not a number of {budget}"))
            .fix(format!("set train.{budget}, or give `{key}` as a count")));
    }
    if !is_share && given.fract() != 0.0 {
        return Err(
            table.error(key, format!("must be a share up to 1 or a whole count, not {given}"))
        );
    }
    // A count of 1 would read back as a share.
    let length =
        if is_share { (given * horizon.count as f64).round().clamp(2.0, 9e15) } else { given };
    table.record(key, length as i64);
    Ok(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HORIZON: Horizon = Horizon { unit: Unit::Episode, count: 1000, is_guess: false };

    fn read(value: &str, horizon: Horizon) -> Result<Schedule> {
        let mut settings = Settings::from_spec_list(&format!("rate={value}")).unwrap();
        Schedule::read(&mut settings, "rate", 0.0, 0.0..=1.0, horizon)
    }

    fn assert_values(value: &str, expected: [(u64, f64); 3]) {
        let schedule = read(value, HORIZON).unwrap();
        for (episodes, expected) in expected {
            let found = schedule.at(Counts { episodes, steps: 10 * episodes });
            assert!((found - expected).abs() < 1e-12, "{value} gives {found} at {episodes}");
        }
    }

    #[test]
    fn schedules_give_the_worked_values() {
        assert_values("0.3", [(0, 0.3), (1, 0.3), (5000, 0.3)]);
        assert_values("{start=1,end=0.2,over=0.8}", [(0, 1.0), (400, 0.6), (900, 0.2)]);
        assert_values("{start=0,end=1,over=100,per='step'}", [(0, 0.0), (5, 0.5), (11, 1.0)]);
        assert_values(
            "{start=1,end=0.01,decay='exponential'}",
            [(0, 1.0), (500, 0.1), (9000, 0.01)],
        );
        assert_values(
            "{start=1,end=0.1,factor=0.999,per='step'}",
            [(0, 1.0), (7, 0.999f64.powi(70)), (999, 0.1)],
        );
    }

    #[test]
    fn a_share_needs_a_budget_that_counts_the_same_thing() {
        let timed = Horizon { is_guess: true, ..HORIZON };
        assert!(
            read("{start=1,end=0,over=0.5}", timed)
                .unwrap_err()
                .to_string()
                .contains("train.episodes")
        );
        assert!(read("{start=1,end=0,over=500}", timed).is_ok());
        assert!(
            read("{start=1,end=0,per='step'}", HORIZON)
                .unwrap_err()
                .to_string()
                .contains("train.steps")
        );
    }

    #[test]
    fn schedules_that_cannot_work_are_refused() {
        for value in [
            "{start=1}",
            "{end=0}",
            "{start=1,end=0,decay='exponential'}",
            "{start=1,over=5,factor=0.5}",
            "2",
        ] {
            assert!(read(value, HORIZON).is_err(), "{value}");
        }
    }
}
