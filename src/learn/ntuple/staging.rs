//! Multi-stage weights and tile downgrading. The set of values in an afterstate's cells decides
//! which stage of weights to use, and how to renumber the large values.

use crate::base::error::Result;
use crate::base::settings::Settings;

/// A set of values is a word with a bit for each.
const MAX_RANGE: usize = u32::BITS as usize;
const MAX_STAGES: usize = 64;

pub(super) struct Staging {
    /// Values from this one up are renumbered.
    lowest: u32,
    /// The sets, read as numbers, at which each stage after the first begins.
    thresholds: Vec<u32>,
    #[cfg(target_arch = "x86_64")]
    vector: Option<super::raw::Renumberer>,
}

/// Closes the gaps between the values from `lowest` up. In 2048, a board with 16384, 2048 and 256
/// is played much as one with 1024, 512 and 256, and this lets the two share what was learned.
fn renumber(lowest: u32, present: u32, value: u8) -> u8 {
    match u32::from(value).checked_sub(lowest) {
        Some(above) => (lowest + (present >> lowest & ((1 << above) - 1)).count_ones()) as u8,
        None => value,
    }
}

impl Staging {
    /// `None` if neither `downgrade` nor `stages` is set.
    pub fn read(settings: &mut Settings, ranges: &[usize]) -> Result<Option<Self>> {
        let range = ranges.iter().copied().max().unwrap_or(0);
        let lowest = settings.count("downgrade", 0, 0..=MAX_RANGE as u64 - 1)? as u32;
        let thresholds: Vec<u32> = settings
            .array("stages", "a list of whole numbers, such as [16384]")?
            .unwrap_or_default();
        if !thresholds.is_sorted_by(|a, b| a < b) || thresholds.len() >= MAX_STAGES {
            return Err(
                settings.error("stages", format!("must rise, and have under {MAX_STAGES} items"))
            );
        }
        // The first stage begins at 0, whether or not that is said.
        let thresholds: Vec<u32> = thresholds.into_iter().skip_while(|&from| from == 0).collect();
        settings.record("stages", thresholds.clone());
        if lowest == 0 && thresholds.is_empty() {
            return Ok(None);
        }
        if range > MAX_RANGE {
            let key = if lowest > 0 { "downgrade" } else { "stages" };
            return Err(settings
                .error(
                    key,
                    format!("needs cells of at most {MAX_RANGE} values, but these have {range}"),
                )
                .fix("remove it"));
        }
        if lowest as usize >= range {
            return Err(settings
                .error(
                    "downgrade",
                    format!("is {lowest}, but no cell holds more than {}", range - 1),
                )
                .fix("it is a cell's value: in 2048, 8 stands for the tile 256"));
        }
        if let Some(last) = thresholds.last().filter(|&&last| u64::from(last) >> range > 0) {
            return Err(settings
                .error("stages", format!("has {last}, which no afterstate reaches"))
                .fix(format!("keep them below {}", 1u64 << range)));
        }
        let lowest = if lowest == 0 { u32::MAX } else { lowest };
        Ok(Some(Self {
            #[cfg(target_arch = "x86_64")]
            vector: super::raw::Renumberer::new(range, lowest, |set, v| renumber(lowest, set, v)),
            lowest,
            thresholds,
        }))
    }

    pub fn stage_count(&self) -> usize {
        self.thresholds.len() + 1
    }

    /// Renumbers `cells`, and gives their stage.
    #[inline(always)]
    pub fn apply(&self, cells: &mut [u8]) -> usize {
        #[cfg(target_arch = "x86_64")]
        if let Some(vector) = &self.vector {
            return self.stage(vector.apply(cells));
        }
        self.apply_portably(cells)
    }

    #[inline(never)]
    pub fn apply_portably(&self, cells: &mut [u8]) -> usize {
        let present = cells.iter().fold(0, |set, &value| set | 1 << value);
        cells.iter_mut().for_each(|value| *value = renumber(self.lowest, present, *value));
        self.stage(present)
    }

    /// Without the bit for 0, a set of 2048's ranks reads as the sum of the distinct tiles.
    #[inline]
    fn stage(&self, present: u32) -> usize {
        self.thresholds.iter().take_while(|&&threshold| present & !1 >= threshold).count()
    }
}
