//! The `[sweep]` table: which settings to try, with which seeds.

use rand::RngExt;
use toml::Value;

use crate::base::error::{Error, Result};
use crate::base::machine;
use crate::base::seed::Stream;
use crate::base::settings::{Change, Key, Settings};
use crate::lab::config::{Config, check_keys};

pub(in crate::lab) const KEYS: &[Key] = &[
    Key::new("seeds", "how many seeds, counting up from `seed`, or a list of them; default 5"),
    Key::new("grid", "keys with lists of values, of which every combination is tried"),
    Key::new("random", "keys with ranges to draw from: { low, high }, with log or whole = true"),
    Key::new("samples", "how many draws from `random`; default 10"),
    Key::new("variants", "named tables of changes, each tried by itself"),
    Key::new(
        "max_memory_mb",
        "the most that trials may take together; default: half the machine's",
    ),
];

const RANGE_KEYS: &[Key] = &[
    Key::new("low", "the least value"),
    Key::new("high", "the greatest value"),
    Key::new("log", "whether each factor of ten is as likely as any other"),
    Key::new("whole", "whether values are whole numbers"),
];

const MAX_TRIALS: usize = 1_000_000;

/// One combination of changes.
#[derive(Clone, Default)]
pub(super) struct Setting {
    pub variant: Option<String>,
    /// Those of the variant, which its name stands for.
    pub variant_changes: Vec<Change>,
    pub changes: Vec<Change>,
}

impl Setting {
    pub fn config(&self, base: &Config, seed: u64) -> Result<Config> {
        let mut config = base.clone();
        self.variant_changes
            .iter()
            .chain(&self.changes)
            .for_each(|change| config.settings.apply(change));
        config.set(&format!("seed={seed}"))
    }
}

pub(super) struct Design {
    pub settings: Vec<Setting>,
    pub seeds: Vec<u64>,
    pub memory_mb: u64,
}

impl Design {
    pub fn read(config: &Config) -> Result<Self> {
        config.check_top_level()?;
        if config.settings.layer("sweep").is_none() {
            return Err(Error::input("this config has no [sweep] table")
                .fix("add one, as in the preset cliff-sweep, or give --set sweep.seeds=10"));
        }
        let mut sweep = config.section("sweep")?;
        check_keys(&sweep, KEYS)?;
        let seed = config.settings.clone().count("seed", 0, 0..=u64::MAX)?;
        let seeds = read_seeds(&mut sweep, seed)?;
        let mut settings = read_variants(&sweep)?;
        let grid =
            sweep.table("grid")?.changes(|_, _| false).into_iter().map(|axis| read_axis(&axis));
        for axis in grid.chain([read_draws(&mut sweep, seed)]) {
            let axis = axis?;
            check_size(&sweep, settings.len().saturating_mul(axis.len()), seeds.len())?;
            let with = |setting: &Setting, more: &[Change]| Setting {
                changes: [&setting.changes, more].concat(),
                ..setting.clone()
            };
            settings = settings
                .iter()
                .flat_map(|setting| axis.iter().map(move |more| with(setting, more)))
                .collect();
        }
        let mut changes = settings
            .iter()
            .flat_map(|setting| setting.variant_changes.iter().chain(&setting.changes));
        if let Some(change) =
            changes.find(|change| change.key == "seed" || change.key.starts_with("sweep"))
        {
            return Err(change.error("cannot be swept").fix("give seeds in `sweep.seeds`"));
        }
        let memory_mb = sweep.count("max_memory_mb", machine::memory_share_mb(), 1..=1 << 24)?;
        Ok(Self { settings, seeds, memory_mb })
    }
}

fn check_size(sweep: &Settings, settings: usize, seeds: usize) -> Result<()> {
    if settings.saturating_mul(seeds) <= MAX_TRIALS {
        return Ok(());
    }
    Err(sweep
        .error("seeds", format!("and the settings make over {MAX_TRIALS} trials"))
        .fix("try fewer"))
}

fn read_seeds(sweep: &mut Settings, first: u64) -> Result<Vec<u64>> {
    if !sweep.is_array("seeds") {
        let count = sweep.count("seeds", 5, 1..=MAX_TRIALS as u64)?;
        return Ok((first..first + count).collect());
    }
    let mut seeds: Vec<u64> =
        sweep.array("seeds", "a count, or a list of whole numbers")?.unwrap_or_default();
    seeds.sort_unstable();
    if seeds.is_empty() || !seeds.is_sorted_by(|a, b| a < b) {
        return Err(sweep.error("seeds", "must name at least one seed, and none twice"));
    }
    Ok(seeds)
}

fn read_variants(sweep: &Settings) -> Result<Vec<Setting>> {
    let variants = sweep.table("variants")?;
    let variant = |name: &str| {
        // A table under a key such as `learner.alpha` is a schedule, and so one value.
        let variant_changes = variants.table(name)?.changes(|key, _| key.contains('.'));
        Ok(Setting { variant: Some(name.to_owned()), variant_changes, changes: Vec::new() })
    };
    let named: Vec<Setting> = variants.keys().map(variant).collect::<Result<_>>()?;
    Ok(if named.is_empty() { vec![Setting::default()] } else { named })
}

fn read_axis(axis: &Change) -> Result<Vec<Vec<Change>>> {
    let values = axis.value.as_array().filter(|values| !values.is_empty());
    let values = values.ok_or_else(|| {
        axis.error("must be a list of values in the grid").fix("write it as [0.1, 0.5]")
    })?;
    if let Some(index) = (0..values.len()).find(|&index| values[..index].contains(&values[index])) {
        return Err(axis
            .error(&format!("has {} twice in the grid", values[index]))
            .fix("remove one"));
    }
    Ok(values.iter().map(|value| vec![axis.to(value.clone())]).collect())
}

/// Each sample has a stream of its own, so that asking for more keeps the earlier ones.
fn read_draws(sweep: &mut Settings, seed: u64) -> Result<Vec<Vec<Change>>> {
    let is_range = |key: &str, table: &Settings| {
        key.contains('.') && table.keys().any(|key| !table.is_table(key))
    };
    let ranges = sweep.table("random")?.changes(is_range);
    if ranges.is_empty() && sweep.layer("samples").is_some() {
        return Err(sweep.error("samples", "needs ranges under [sweep.random]"));
    }
    let samples =
        if ranges.is_empty() { 1 } else { sweep.count("samples", 10, 1..=MAX_TRIALS as u64)? };
    let sample = |index| {
        let mut rng = Stream::Sweep.rng(Stream::Sweep.seed(seed, index));
        ranges.iter().map(|range| Ok(range.to(draw(range, rng.random())?))).collect()
    };
    (0..samples).map(sample).collect()
}

/// The value the share `share` of the way through a range.
fn draw(range: &Change, share: f64) -> Result<Value> {
    let mut table = range.as_settings();
    table.allow(RANGE_KEYS)?;
    if table.layer("low").is_none() || table.layer("high").is_none() {
        return Err(range
            .error("must be a range")
            .fix("write it as { low = 0.01, high = 1.0, log = true }"));
    }
    let (is_log, is_whole) = (table.flag("log", false)?, table.flag("whole", false)?);
    let low = table.number("low", 0.0, if is_log { 1e-15 } else { -1e15 }..=1e15)?;
    let high = table.number("high", low, low..=1e15)?;
    let top = if is_whole { high.floor() + 1.0 } else { high };
    let value = if is_log { low * libm::pow(top / low, share) } else { low + share * (top - low) };
    // Four digits tell draws apart, and can be typed.
    let rounded = format!("{value:.3e}").parse().unwrap_or(value);
    Ok(if is_whole {
        (value.floor().max(low.ceil()) as i64).into()
    } else {
        f64::clamp(rounded, low, high).into()
    })
}
