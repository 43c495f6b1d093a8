//! A transposition table. It keeps whole positions, so it never mistakes one for another.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::base::seed::mix;

const FIRST_SIZE: usize = 256;

/// It starts small and doubles, so that a short search pays for no large table.
pub(super) struct TranspositionTable<P, V> {
    slots: Vec<Option<(P, V)>>,
    most_slots: usize,
    writes: usize,
}

impl<P: Copy + Eq + Hash, V: Copy> TranspositionTable<P, V> {
    pub fn new(megabytes: usize) -> Self {
        let most_slots =
            1 << ((megabytes << 20) / size_of::<Option<(P, V)>>()).max(FIRST_SIZE).ilog2();
        // A constant length would have the compiler unroll this, which takes it seconds.
        Self { slots: vec![None; std::hint::black_box(FIRST_SIZE)], most_slots, writes: 0 }
    }

    pub fn clear(&mut self) {
        self.slots.truncate(FIRST_SIZE);
        self.slots.fill(None);
        self.writes = 0;
    }

    #[inline(always)]
    fn index(&self, position: &P) -> usize {
        mix(FxBuildHasher.hash_one(position)) as usize & (self.slots.len() - 1)
    }

    #[inline(always)]
    pub fn get(&self, position: &P) -> Option<V> {
        self.slots[self.index(position)]
            .as_ref()
            .filter(|slot| slot.0 == *position)
            .map(|slot| slot.1)
    }

    /// Replaces whatever had the same slot.
    #[inline(always)]
    pub fn put(&mut self, position: P, value: V) {
        self.writes += 1;
        if 2 * self.writes > self.slots.len() && self.slots.len() < self.most_slots {
            self.double();
        }
        let index = self.index(&position);
        self.slots[index] = Some((position, value));
    }

    /// An entry either stays, or moves to the same place in the new half.
    #[cold]
    fn double(&mut self) {
        let half = self.slots.len();
        self.slots.resize(2 * half, None);
        for slot in 0..half {
            if let Some(entry) = self.slots[slot].take() {
                let index = self.index(&entry.0);
                self.slots[index] = Some(entry);
            }
        }
    }
}
