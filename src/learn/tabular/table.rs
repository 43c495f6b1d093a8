//! Action values, with a row for each state that was met and none for the rest.

use ndarray::{Array2, aview1};
use rustc_hash::FxHashMap;

use crate::base::error::{Error, ErrorKind, Result};
use crate::env::capability::{ILLEGAL, Keyed, Rater};
use crate::env::rules::{Action, no_legal_action};
use crate::learn::tensor::{Tensor, Tensors, misfit};
use crate::learn::{Basics, diverged};

/// Up to this many keys, an array of row numbers is faster than hashing and still small.
const MAX_DIRECT_KEYS: u64 = 1 << 24;
const MAX_ROWS: usize = u32::MAX as usize - 1;

enum Index<K> {
    /// By key: the row's number plus one, or 0. Zeroed memory costs nothing until it is used.
    Direct(Vec<u32>),
    Hashed(FxHashMap<K, u32>),
}

pub(super) struct Table<R: Keyed> {
    index: Index<R::Key>,
    keys: Vec<R::Key>,
    /// Illegal actions hold minus infinity, which keeps them out of choices and targets alike.
    values: Array2<f64>,
    basics: Basics,
    row_bytes: u64,
    bytes_left: u64,
    fresh_row: Vec<f64>,
}

impl<R: Keyed> Table<R> {
    /// The learner keeps `bytes_beside` of its own for each value, which count toward the limit.
    pub fn new(rules: &R, basics: Basics, bytes_beside: usize) -> Self {
        let actions = rules.action_count();
        let index = match rules.key_bound() {
            Some(bound @ ..=MAX_DIRECT_KEYS) if 8 * bound <= basics.max_growth_mb << 20 => {
                Index::Direct(vec![0; bound as usize])
            }
            _ => Index::Hashed(FxHashMap::default()),
        };
        // A row is copied once for saving. A hash map that is growing holds its old and its new
        // slots, up to 3.5 for each entry.
        let row_bytes =
            2 * (8 * actions + size_of::<R::Key>()) + 7 * (size_of::<(R::Key, u32)>() + 1) / 2;
        Self {
            index,
            keys: Vec::new(),
            values: Array2::zeros((0, actions)),
            basics,
            row_bytes: (row_bytes + bytes_beside * actions) as u64,
            bytes_left: basics.max_growth_mb << 20,
            fresh_row: vec![0.0; actions],
        }
    }

    #[inline]
    pub fn values(&self, row: usize) -> &[f64] {
        self.values.row(row).to_slice().expect("rows are contiguous")
    }

    /// Every value, row by row.
    #[inline]
    pub fn entries(&self) -> &[f64] {
        self.values.as_slice().expect("the table is contiguous")
    }

    /// Where an action's value is among the [`entries`](Self::entries).
    #[inline]
    pub fn entry(&self, row: usize, action: Action) -> usize {
        row * self.values.ncols() + action
    }

    #[inline]
    pub fn row_of_entry(&self, entry: usize) -> usize {
        entry / self.values.ncols()
    }

    /// Moves a value the share `alpha` of the way to `target`.
    #[inline]
    pub fn nudge(&mut self, entry: usize, target: f64, alpha: f64) -> Result<()> {
        self.add(entry, alpha * (target - self.entries()[entry]))
    }

    #[inline]
    pub fn add(&mut self, entry: usize, change: f64) -> Result<()> {
        self.set(entry, self.entries()[entry] + change)
    }

    #[inline]
    pub fn set(&mut self, entry: usize, value: f64) -> Result<()> {
        self.values.as_slice_mut().expect("the table is contiguous")[entry] = value;
        if value.is_finite() { Ok(()) } else { Err(diverged()) }
    }

    /// The row of a state, which is added at its first visit.
    #[inline]
    pub fn row_of(&mut self, rules: &R, state: &R::State) -> Result<usize> {
        match self.find(&rules.key(state)) {
            Some(row) => Ok(row),
            None => self.add_row(rules, state),
        }
    }

    #[inline]
    fn find(&self, key: &R::Key) -> Option<usize> {
        let row = match &self.index {
            Index::Direct(rows) => rows.get(key.as_ref()[0] as usize)?.checked_sub(1)?,
            Index::Hashed(rows) => *rows.get(key)?,
        };
        Some(row as usize)
    }

    /// The most memory that it can come to take, with `bytes_beside` more for each value.
    pub fn most_bytes(&self, bytes_beside: u64) -> u64 {
        let rows = if let Index::Direct(rows) = &self.index { rows.len() as u64 } else { u64::MAX };
        rows.saturating_mul(self.row_bytes + bytes_beside * self.values.ncols() as u64)
            .min(self.basics.max_growth_mb << 20)
    }

    /// Counts memory toward the limit.
    pub fn reserve(&mut self, bytes: u64) -> Result<()> {
        if bytes > self.bytes_left || self.keys.len() >= MAX_ROWS {
            let (limit, states) = (self.basics.max_growth_mb, self.keys.len());
            let cause = format!("the table reached its limit of {limit} MB at {states} states");
            return Err(Error::new(ErrorKind::MemoryLimit, cause).fix(
                "raise `learner.max_memory_mb`, or use learner.kind = \"td-ntuple\", \
                 which needs no row for each state",
            ));
        }
        self.bytes_left -= bytes;
        Ok(())
    }

    #[inline(never)]
    fn add_row(&mut self, rules: &R, state: &R::State) -> Result<usize> {
        self.reserve(self.row_bytes)?;
        self.fresh_row.fill(ILLEGAL);
        write_initial(rules, state, &self.basics, &mut self.fresh_row);
        if self.fresh_row.iter().all(|&value| value == ILLEGAL) {
            return Err(no_legal_action());
        }
        self.values.push_row(aview1(&self.fresh_row)).expect("the row has a value for each action");
        self.add_key(rules.key(state))
            .ok_or_else(|| Error::new(ErrorKind::Rules, "a state's key is not below `key_bound`"))
    }

    fn add_key(&mut self, key: R::Key) -> Option<usize> {
        let row = self.keys.len();
        match &mut self.index {
            Index::Direct(rows) => *rows.get_mut(key.as_ref()[0] as usize)? = row as u32 + 1,
            Index::Hashed(rows) => drop(rows.insert(key, row as u32)),
        }
        self.keys.push(key);
        Some(row)
    }

    fn key_words() -> usize {
        size_of::<R::Key>() / size_of::<u64>()
    }

    pub fn save(&self) -> Tensors {
        let words: Vec<u64> = self.keys.iter().flat_map(|key| key.as_ref()).copied().collect();
        Tensors::default()
            .with("keys", Tensor::new(&[self.keys.len(), Self::key_words()], words))
            .with("values", Tensor::new(self.values.shape(), self.values.iter().copied().collect()))
    }

    pub fn load(&mut self, tensors: &Tensors) -> Result<()> {
        for words in tensors.get::<u64>("keys")?.chunks(Self::key_words()) {
            R::Key::try_from(words)
                .ok()
                .and_then(|key| self.add_key(key))
                .ok_or_else(|| misfit("keys"))?;
        }
        self.bytes_left = self.bytes_left.saturating_sub(self.row_bytes * self.keys.len() as u64);
        let shape = (self.keys.len(), self.values.ncols());
        self.values =
            Array2::from_shape_vec(shape, tensors.get("values")?).map_err(|_| misfit("values"))?;
        if self.entries().iter().any(|value| value.is_nan()) {
            Err(misfit("values"))
        } else {
            Ok(())
        }
    }
}

fn write_initial<R: Keyed>(rules: &R, state: &R::State, basics: &Basics, values: &mut [f64]) {
    let key = rules.key(state);
    rules.each_move(state, |action, _| {
        values[action] = basics.initial.value(key.as_ref().iter().copied().chain([action as u64]));
    });
}

impl<R: Keyed> Rater<R> for &Table<R> {
    fn rate(&mut self, rules: &R, state: &R::State, _: u64, values: &mut [f64]) {
        match self.find(&rules.key(state)) {
            Some(row) => values.copy_from_slice(self.values(row)),
            None => write_initial(rules, state, &self.basics, values),
        }
    }
}
