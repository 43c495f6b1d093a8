//! The eligibility trace z, a vector as long as the weights, of which few entries are not 0.

use super::weights::Weights;
use crate::learn::traces::FAINTEST;

const ABSENT: usize = usize::MAX;

pub(super) struct Trace {
    /// The weights that are eligible, each with its trace.
    entries: Vec<(usize, f64)>,
    /// By weight, its place among the entries.
    places: Vec<usize>,
}

impl Trace {
    /// At most.
    pub const BYTES_PER_WEIGHT: usize = size_of::<(usize, f64)>() + size_of::<usize>();

    pub fn new(w: &Weights) -> Self {
        Self { entries: Vec::with_capacity(w.w.len()), places: vec![ABSENT; w.w.len()] }
    }

    /// z ← 0.
    pub fn clear(&mut self) {
        for (i, _) in self.entries.drain(..) {
            self.places[i] = ABSENT;
        }
    }

    /// zᵢ.
    #[inline]
    pub fn at(&mut self, i: usize) -> &mut f64 {
        if self.places[i] == ABSENT {
            self.places[i] = self.entries.len();
            self.entries.push((i, 0.0));
        }
        &mut self.entries[self.places[i]].1
    }

    /// w ← w + change z, and then z ← decay z.
    #[inline]
    pub fn update(&mut self, w: &mut Weights, change: f64, decay: f64) {
        let weights = &mut w.w[..];
        let mut place = 0;
        while let Some((i, z)) = self.entries.get_mut(place) {
            weights[*i] += change * *z;
            *z *= decay;
            if z.abs() >= FAINTEST {
                place += 1;
                continue;
            }
            self.places[*i] = ABSENT;
            self.entries.swap_remove(place);
            if let Some(&(moved, _)) = self.entries.get(place) {
                self.places[moved] = place;
            }
        }
    }
}
