//! Which row of the Q-table is which state's.

use rustc_hash::FxHashMap;

use super::q_table::{QTable, State};
use crate::base::error::{Error, ErrorKind, Result};
use crate::env::capability::{ILLEGAL, Keyed};
use crate::env::rules::no_legal_action;
use crate::learn::initial::Initial;
use crate::learn::tensor::{Tensor, misfit};

/// Up to this many keys, an array of row numbers is faster than hashing and still small.
const MAX_DIRECT_KEYS: u64 = 1 << 24;

enum Rows<K> {
    /// By key: the row's number plus one, or 0. Zeroed memory costs nothing until it is used.
    Direct(Vec<u32>),
    Hashed(FxHashMap<K, u32>),
}

pub(super) struct StateIndex<R: Keyed> {
    rows: Rows<R::Key>,
    /// By row.
    keys: Vec<R::Key>,
    initial: Initial,
    fresh_row: Vec<f64>,
}

impl<R: Keyed> StateIndex<R> {
    const KEY_WORDS: usize = size_of::<R::Key>() / size_of::<u64>();
    /// A key is copied once for saving. A hash map that is growing holds its old and its new slots,
    /// up to 3.5 for each entry.
    pub const BYTES_PER_STATE: usize =
        2 * size_of::<R::Key>() + 7 * (size_of::<(R::Key, u32)>() + 1) / 2;

    pub fn new(rules: &R, initial: Initial, limit_mb: u64) -> Self {
        let rows = match rules.key_bound() {
            Some(bound @ ..=MAX_DIRECT_KEYS) if 8 * bound <= limit_mb << 20 => {
                Rows::Direct(vec![0; bound as usize])
            }
            _ => Rows::Hashed(FxHashMap::default()),
        };
        Self { rows, keys: Vec::new(), initial, fresh_row: vec![0.0; rules.action_count()] }
    }

    pub fn most_states(&self) -> u64 {
        if let Rows::Direct(rows) = &self.rows { rows.len() as u64 } else { u64::MAX }
    }

    #[inline]
    pub fn find(&self, key: &R::Key) -> Option<State> {
        let row = match &self.rows {
            Rows::Direct(rows) => rows.get(key.as_ref()[0] as usize)?.checked_sub(1)?,
            Rows::Hashed(rows) => *rows.get(key)?,
        };
        Some(row as State)
    }

    /// The row of a state, which is added to `q` at its first visit.
    #[inline]
    pub fn row_of(&mut self, rules: &R, state: &R::State, q: &mut QTable) -> Result<State> {
        match self.find(&rules.key(state)) {
            Some(row) => Ok(row),
            None => self.add_row(rules, state, q),
        }
    }

    #[inline(never)]
    fn add_row(&mut self, rules: &R, state: &R::State, q: &mut QTable) -> Result<State> {
        let mut values = std::mem::take(&mut self.fresh_row);
        values.fill(ILLEGAL);
        self.write_initial(rules, state, &mut values);
        self.fresh_row = values;
        if self.fresh_row.iter().all(|&value| value == ILLEGAL) {
            return Err(no_legal_action());
        }
        q.push_row(&self.fresh_row)?;
        self.add_key(rules.key(state))
            .ok_or_else(|| Error::new(ErrorKind::Rules, "a state's key is not below `key_bound`"))
    }

    fn add_key(&mut self, key: R::Key) -> Option<State> {
        let row = self.keys.len();
        match &mut self.rows {
            Rows::Direct(rows) => *rows.get_mut(key.as_ref()[0] as usize)? = row as u32 + 1,
            Rows::Hashed(rows) => drop(rows.insert(key, row as u32)),
        }
        self.keys.push(key);
        Some(row)
    }

    /// Writes the Q-values that the legal actions have before any update.
    #[inline(never)]
    pub fn write_initial(&self, rules: &R, state: &R::State, values: &mut [f64]) {
        let key = rules.key(state);
        rules.each_move(state, |action, _| {
            values[action] =
                self.initial.value(key.as_ref().iter().copied().chain([action as u64]));
        });
    }

    pub fn save(&self) -> Tensor {
        let mut words = Vec::with_capacity(self.keys.len() * Self::KEY_WORDS);
        for key in &self.keys {
            words.extend_from_slice(key.as_ref());
        }
        Tensor::new(&[self.keys.len(), Self::KEY_WORDS], words)
    }

    /// Gives the number of states.
    pub fn load(&mut self, words: &[u64]) -> Result<usize> {
        for key in words.chunks(Self::KEY_WORDS) {
            let row = R::Key::try_from(key).ok().and_then(|key| self.add_key(key));
            row.ok_or_else(|| misfit("keys"))?;
        }
        Ok(self.keys.len())
    }
}
