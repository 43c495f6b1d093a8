//! What any number of one agent's episodes come to, in constant memory.

use super::environment::Environment;
use super::record::{Forfeit, Games};
use crate::eval::play::Played;
use crate::stats::moments::{Moments, Sum};

/// Running totals. Episodes must be added in their order, which no number of threads changes.
pub(crate) struct Summary {
    pub(super) episodes: u64,
    pub(super) returns: Measure,
    pub(super) steps: Measure,
    pub(super) truncated: u64,
    /// For each metric, the episodes that achieved it.
    pub(super) hits: Vec<u64>,
    pub(super) seconds: f64,
    pub(super) moves: f64,
    pub(super) forfeits: Vec<Forfeit>,
    pub(super) games: Option<Games>,
    /// Which metric is `success`.
    success: Option<usize>,
    /// Which is `survived`: any episode that did not end achieves it, but a forfeit must not.
    survival: Option<usize>,
    /// Whether every return so far was 1 for a success, and 0 without.
    is_share: bool,
}

impl Summary {
    pub fn new(environment: &Environment<'_>) -> Self {
        let metrics = environment.problem.metric_names();
        let is_game = environment.entry.is_game;
        Self {
            episodes: 0,
            returns: Measure { is_paired: is_game, ..Measure::default() },
            steps: Measure { is_paired: is_game, ..Measure::default() },
            truncated: 0,
            hits: vec![0; metrics.len()],
            seconds: 0.0,
            moves: 0.0,
            forfeits: Vec::new(),
            games: is_game.then(Games::default),
            success: metrics.iter().position(|name| name == "success"),
            survival: metrics.iter().position(|name| name == "survived"),
            is_share: true,
        }
    }

    pub fn add(&mut self, episode: &Played) {
        self.returns.add(episode.total_reward);
        self.steps.add(episode.steps as f64);
        self.truncated += u64::from(episode.truncated);
        self.seconds += f64::from(episode.thinking[0].0);
        self.moves += f64::from(episode.thinking[0].1);
        for (metric, hits) in self.hits.iter_mut().enumerate() {
            let is_void = episode.forfeit.is_some() && self.survival == Some(metric);
            *hits += u64::from(episode.has(metric) && !is_void);
        }
        if let Some(success) = self.success {
            self.is_share &= episode.forfeit.is_none()
                && episode.total_reward == f64::from(episode.has(success));
        }
        if let Some((by_rival, reason)) = episode.forfeit.as_deref().cloned() {
            Forfeit { reason, count: 1, first_episode: self.episodes, by_rival }
                .add_to(&mut self.forfeits);
        }
        if let Some(games) = &mut self.games {
            games.add(episode);
        }
        self.episodes += 1;
    }

    /// The number of successes, if the return only counts those.
    pub(super) fn successes(&self) -> Option<u64> {
        let success = self.success.filter(|_| self.is_share && self.episodes > 0)?;
        Some(self.hits[success])
    }
}

/// The returns of episodes, or their steps.
#[derive(Default)]
pub(super) struct Measure {
    /// The two games of an opening are one sample, since they are far from independent.
    is_paired: bool,
    first_of_pair: Option<f64>,
    samples: Moments,
    sum: Sum,
}

impl Measure {
    fn add(&mut self, value: f64) {
        self.sum.add(value);
        match self.first_of_pair.take() {
            Some(first) => self.samples.add((first + value) / 2.0),
            None if self.is_paired => self.first_of_pair = Some(value),
            None => self.samples.add(value),
        }
    }

    /// The mean of the episodes, and the spread of the samples.
    pub fn moments(&self) -> Moments {
        let mut moments = self.samples;
        if let Some(odd_game) = self.first_of_pair {
            moments.add(odd_game);
        }
        if moments.range[0] < moments.range[1] {
            moments.mean = self.sum.mean();
        }
        moments
    }
}
