//! Which weights an afterstate selects: one for each tuple under each symmetry.

use crate::base::error::Result;
use crate::base::settings::Settings;
use crate::env::capability::{Cells, Tuples};
use crate::learn::Basics;

/// Weights are found and summed in groups of this many, the width of a vector.
pub(super) const LANES: usize = 8;
/// Weights are numbered in 32 bits.
const MAX_WEIGHTS: f64 = (u32::MAX - 1) as f64;

/// One tuple under one symmetry.
pub(super) struct Feature {
    /// Where the tuple's weights begin.
    pub base: u32,
    /// The cells, each with the number of values it takes. The first is the lowest digit.
    pub digits: Vec<(usize, u32)>,
}

pub(super) struct Features {
    pub list: Vec<Feature>,
    pub cell_count: usize,
    /// The weight numbered `weight_count` is a spare that stays 0, for padding.
    pub weight_count: usize,
}

impl Features {
    pub fn read<R: Cells>(rules: &R, settings: &mut Settings, basics: &Basics) -> Result<Self> {
        let ranges = rules.cell_ranges();
        let tuples = if settings.is_array("tuples") {
            read_listed(settings, ranges.len())?
        } else {
            let named = rules.named_tuples();
            settings.choice("tuples", &named)?
        };
        let weights: f64 = tuples
            .iter()
            .map(|tuple| tuple.iter().map(|&cell| ranges[cell] as f64).product::<f64>())
            .sum();
        let megabytes = (weights * 4.0 / f64::from(1 << 20)).ceil();
        if weights > MAX_WEIGHTS {
            return Err(settings
                .error("tuples", "needs more than 16 GB of weights")
                .fix("use shorter tuples"));
        }
        if megabytes > basics.max_memory_mb as f64 {
            return Err(settings
                .error(
                    "tuples",
                    format!("needs {megabytes} MB, over the limit of {} MB", basics.max_memory_mb),
                )
                .fix("use shorter or fewer tuples, or raise `learner.max_memory_mb`"));
        }
        Ok(Self::new(&tuples, &ranges, &rules.symmetries()))
    }

    pub fn new(tuples: &Tuples, ranges: &[usize], symmetries: &[Vec<usize>]) -> Self {
        let (mut list, mut weight_count) = (Vec::new(), 0);
        for tuple in tuples {
            list.extend(symmetries.iter().map(|symmetry| Feature {
                base: weight_count as u32,
                digits: tuple.iter().map(|&cell| (symmetry[cell], ranges[cell] as u32)).collect(),
            }));
            weight_count += tuple.iter().map(|&cell| ranges[cell]).product::<usize>();
        }
        Self { list, cell_count: ranges.len(), weight_count }
    }

    #[inline]
    pub fn padded_len(&self) -> usize {
        self.list.len().next_multiple_of(LANES)
    }

    /// Room for an afterstate's cells, and for at least the 16 that a vector load reads.
    pub fn cell_buffer(&self) -> Vec<u8> {
        vec![0; self.cell_count.max(16)]
    }

    /// Writes the number of each selected weight, and the spare's for padding.
    pub fn locate(&self, cells: &[u8], weights: &mut [u32]) {
        let (selected, padding) = weights.split_at_mut(self.list.len());
        for (weight, feature) in selected.iter_mut().zip(&self.list) {
            let digits = feature.digits.iter().rev();
            *weight = feature.base
                + digits.fold(0, |index, &(cell, range)| index * range + u32::from(cells[cell]));
        }
        padding.fill(self.weight_count as u32);
    }
}

fn read_listed(settings: &mut Settings, cell_count: usize) -> Result<Tuples> {
    let tuples: Vec<Vec<u32>> = settings
        .array("tuples", "a list of cell lists, such as [[0, 1], [1, 2]]")?
        .unwrap_or_default();
    if tuples.is_empty() || tuples.iter().any(Vec::is_empty) {
        return Err(settings
            .error("tuples", "has an empty list")
            .fix("name at least one cell in each"));
    }
    for tuple in &tuples {
        for (position, cell) in tuple.iter().enumerate() {
            if *cell as usize >= cell_count {
                let fix =
                    format!("this environment's cells are numbered from 0 to {}", cell_count - 1);
                return Err(settings
                    .error("tuples", format!("names cell {cell}, which does not exist"))
                    .fix(fix));
            }
            if tuple[..position].contains(cell) {
                return Err(settings
                    .error("tuples", format!("names cell {cell} twice in {tuple:?}"))
                    .fix("remove one"));
            }
        }
    }
    settings.record("tuples", tuples.clone());
    Ok(tuples
        .into_iter()
        .map(|tuple| tuple.into_iter().map(|cell| cell as usize).collect())
        .collect())
}
