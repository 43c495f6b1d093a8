//! Which row of a Q-table is which state's.

use rustc_hash::FxHashMap;

use crate::env::any::KeyFormat;

/// Up to this many keys, an array of row numbers is faster than hashing and still small.
const MAX_DIRECT_KEYS: u64 = 1 << 24;

/// By key. Short keys are padded and kept in the map itself, which spares a look-up a cache miss.
pub(super) enum Rows {
    /// The row's number plus one, or 0. Zeroed memory costs nothing until it is used.
    Direct(Vec<u32>),
    TwoWords(FxHashMap<[u64; 2], u32>),
    FourWords(FxHashMap<[u64; 4], u32>),
    Longer(FxHashMap<Box<[u64]>, u32>),
}

#[inline(always)]
fn padded<const N: usize>(key: &[u64]) -> [u64; N] {
    std::array::from_fn(|word| key.get(word).copied().unwrap_or(0))
}

impl Rows {
    pub fn new(format: KeyFormat, limit_mb: u64) -> Self {
        match (format.bound, format.words) {
            (Some(bound @ ..=MAX_DIRECT_KEYS), _) if 8 * bound <= limit_mb << 20 => {
                Self::Direct(vec![0; bound as usize])
            }
            (_, ..=2) => Self::TwoWords(FxHashMap::default()),
            (_, ..=4) => Self::FourWords(FxHashMap::default()),
            _ => Self::Longer(FxHashMap::default()),
        }
    }

    /// A hash map that is growing holds its old and its new slots, up to 3.5 for each entry.
    pub fn bytes_per_state(words: usize) -> usize {
        7 * (size_of::<u64>() * (words.next_multiple_of(2) + 1) + 1) / 2
    }

    pub fn most_states(&self) -> u64 {
        if let Self::Direct(rows) = self { rows.len() as u64 } else { u64::MAX }
    }

    /// A terminal state, whose key is empty, has none.
    #[inline(always)]
    pub fn find(&self, key: &[u64]) -> Option<usize> {
        let first = *key.first()?;
        let row = match self {
            Self::Direct(rows) => rows.get(first as usize)?.checked_sub(1),
            Self::TwoWords(rows) => rows.get(&padded(key)).copied(),
            _ => self.find_long(key),
        };
        Some(row? as usize)
    }

    fn find_long(&self, key: &[u64]) -> Option<u32> {
        match self {
            Self::Direct(_) | Self::TwoWords(_) => None,
            Self::FourWords(rows) => rows.get(&padded(key)).copied(),
            Self::Longer(rows) => rows.get(key).copied(),
        }
    }

    /// `None` if the key is not below its bound.
    pub fn insert(&mut self, key: &[u64], row: usize) -> Option<()> {
        let row = row as u32;
        match self {
            Self::Direct(rows) => *rows.get_mut(*key.first()? as usize)? = row + 1,
            Self::TwoWords(rows) => drop(rows.insert(padded(key), row)),
            Self::FourWords(rows) => drop(rows.insert(padded(key), row)),
            Self::Longer(rows) => drop(rows.insert(key.into(), row)),
        }
        Some(())
    }
}
