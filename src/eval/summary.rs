//! What any number of one agent's episodes come to, in constant memory.

use ndarray::Array1;

use super::evaluation::Evaluation;
use super::info::EnvInfo;
use super::play::Played;
use super::record::{Forfeit, Games, RESULT_BOUNDS};
use crate::base::number;
use crate::stats::interval::{bounded_interval, mean_interval, share_interval};
use crate::stats::moments::{Moments, Sum};

/// Running totals. Episodes must be added in their order, which no number of threads changes.
pub(crate) struct Summary {
    env: EnvInfo,
    episodes: u64,
    pub(super) returns: Measure,
    pub(super) steps: Measure,
    truncated: u64,
    /// For each metric, the episodes that achieved it.
    hits: Vec<u64>,
    seconds: f64,
    moves: f64,
    forfeits: Vec<Forfeit>,
    pub(super) games: Option<Games>,
    /// Which metric is `success`.
    success: Option<usize>,
    /// Which is `survived`: any episode that did not end achieves it, but a forfeit must not.
    survival: Option<usize>,
    /// Whether every return so far was 1 for a success, and 0 without.
    is_share: bool,
}

impl Summary {
    pub fn new(env: EnvInfo) -> Self {
        let metrics = &env.metrics;
        let is_game = env.is_game;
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
            env,
        }
    }

    pub fn of(env: EnvInfo, played: &[Played]) -> Self {
        let mut summary = Self::new(env);
        for episode in played {
            summary.add(episode);
        }
        summary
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

    /// All but the `returns` of single episodes.
    pub fn evaluation(&self, agent: &str, seed: u64) -> Evaluation {
        let episodes = self.episodes;
        let returns = self.returns.moments();
        let steps = self.steps.moments();
        let games = self.games.as_ref().filter(|_| episodes > 0);
        let ci95 = match self.successes() {
            Some(successes) => Some(share_interval(successes, episodes)),
            None if games.is_some() => Some(bounded_interval(&returns, RESULT_BOUNDS)),
            None => mean_interval(&returns, returns.range),
        };
        let shares = self.hits.iter().map(|&hits| hits as f64 / episodes as f64);
        let forfeits_by = |is_opponent: bool| -> u64 {
            let theirs = self.forfeits.iter().filter(|forfeit| forfeit.by_rival == is_opponent);
            theirs.map(|forfeit| forfeit.count).sum()
        };
        let forfeits = forfeits_by(false);
        let mut notes = Vec::new();
        if forfeits > 0 && games.is_none() && returns.range[0] <= 0.0 {
            notes.push(format!(
                "{agent} keeps its score so far when it forfeits: if steps have a cost, its return flatters it"
            ));
        }
        if forfeits_by(true) > 0 {
            let wins = number::counted(forfeits_by(true), "win");
            notes.push(format!("{agent} owes {wins} to an opponent that forfeited"));
        }
        Evaluation {
            env: self.env.spec.clone(),
            agent: agent.to_owned(),
            episodes,
            seed,
            mean_return: returns.mean,
            ci95,
            mean_steps: steps.mean,
            steps_ci95: mean_interval(&steps, steps.range),
            truncated: self.truncated,
            metrics: self.env.metrics.iter().cloned().zip(shares).collect(),
            seconds_per_move: self.seconds / self.moves.max(1.0),
            forfeits,
            forfeit_reasons: self.forfeits.clone(),
            record: games.zip(ci95).map(|(games, ci95)| games.record(ci95)),
            seeds: None,
            notes,
            returns: Array1::default(0),
        }
    }

    /// The number of successes, if the return only counts those.
    fn successes(&self) -> Option<u64> {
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
