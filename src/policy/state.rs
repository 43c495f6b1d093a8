//! A state as learners and policies see it.

use crate::env::any::AnyState;
use crate::env::capability::ILLEGAL;
use crate::env::rules::Action;

/// A state of any environment. A table knows it by its key, and a function approximator by its features.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub(crate) inner: &'a dyn AnyState,
    pub(crate) key: &'a [u64],
}

impl<'a> State<'a> {
    /// `key` is room for its key.
    #[inline]
    pub(crate) fn of(inner: &'a dyn AnyState, key: &'a mut [u64]) -> Self {
        inner.write_key(key);
        Self { inner, key }
    }

    /// Equal for equal states alone. It is empty where states are not discrete, and in a terminal state.
    #[inline]
    pub fn key(&self) -> &'a [u64] {
        self.key
    }

    /// Its observation, row by row, in the form of [`Task::space`](crate::Task::space). In a game it
    /// is what the side to move sees.
    pub fn features(&self) -> Vec<f64> {
        self.inner.features()
    }

    /// As [`features`](Self::features), without allocating. `features` is
    /// [`Task::feature_count`](crate::Task::feature_count) long.
    #[inline]
    pub fn write_features(&self, features: &mut [f64]) {
        self.inner.write_features(features);
    }

    /// Writes 0 for each legal action and minus infinity for the rest, without allocating.
    #[inline]
    pub fn write_mask(&self, mask: &mut [f64]) {
        if self.inner.hides_legal_actions() {
            return mask.fill(0.0);
        }
        mask.fill(ILLEGAL);
        self.inner.mark_legal(mask);
    }

    /// The legal actions, in order; none in a terminal state.
    pub fn legal_actions(&self) -> Vec<Action> {
        if self.inner.hides_legal_actions() {
            return (0..self.inner.action_count()).collect();
        }
        self.inner.legal_actions()
    }

    /// Sets the value of each illegal action to minus infinity, which keeps it out of a maximum.
    pub fn mask(&self, values: &mut [f64]) {
        if self.inner.hides_legal_actions() {
            return;
        }
        for (value, is_legal) in values.iter_mut().zip(self.inner.mask()) {
            if !is_legal {
                *value = ILLEGAL;
            }
        }
    }
}
