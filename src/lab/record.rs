//! What a series of games comes to, and why any were given up.

use std::collections::HashSet;

use ndarray::Array1;
use serde::Serialize;

use crate::agent::play::Played;
use crate::stats::interval::Estimate;

/// An agent's games. A score counts 1 for a win and a half for a draw, and lies from 0 to 1.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// The label of its rival, if it had one for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vs: Option<String>,
    /// The mean score.
    pub score: f64,
    /// Its 95% interval.
    pub score_ci95: [f64; 2],
    /// The mean score with the first side and with the second, if it had that side.
    pub score_by_side: [Option<f64>; 2],
    /// The games that it won.
    pub wins: u64,
    /// The games that it drew.
    pub draws: u64,
    /// The games that it lost.
    pub losses: u64,
    /// How many of the games differ in their moves.
    pub distinct_games: u64,
    /// In a round robin, its rating. The mean of all is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elo: Option<f64>,
    /// Its 95% interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elo_ci95: Option<[f64; 2]>,
}

/// Episodes that an outside program gave up for one reason.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Forfeit {
    /// What the program did.
    pub reason: String,
    /// In how many episodes.
    pub count: u64,
    /// The first of them, from 0.
    pub first_episode: u64,
    /// Whether the program was the agent's rival, and not the agent.
    pub by_rival: bool,
}

fn as_score(result: f64) -> f64 {
    ((result + 1.0) / 2.0).clamp(0.0, 1.0)
}

fn mean_result(played: &[Played]) -> f64 {
    played.iter().map(|game| game.total_reward).sum::<f64>() / played.len() as f64
}

pub(super) fn score(played: &[Played]) -> f64 {
    as_score(mean_result(played))
}

/// The mean result. The two games of an opening are one sample, since they are far from independent.
pub(super) fn estimate(played: &[Played]) -> Estimate {
    let pairs: Array1<f64> = played.chunks(2).map(mean_result).collect();
    let (mut estimate, mean) = (Estimate::of_mean(pairs.view()), mean_result(played));
    // Results are bounded, so even pairs that all end alike have an interval. At least this share of
    // all pairs end so (Clopper and Pearson), and the rest may end anyhow.
    let alike = libm::pow(0.025, 1.0 / pairs.len() as f64);
    let share = || Some([-1.0, 1.0].map(|end| alike * mean + (1.0 - alike) * end));
    estimate.ci95 = estimate
        .ci95
        .or_else(share)
        .map(|[low, high]| [low.min(mean).max(-1.0), high.max(mean).min(1.0)]);
    estimate.mean = mean;
    estimate
}

impl Record {
    /// `played` alternate between the sides, and `result` is their [`estimate`].
    pub(super) fn of(played: &[Played], result: &Estimate) -> Self {
        let count =
            |result: f64| played.iter().filter(|game| game.total_reward == result).count() as u64;
        let with_side = |side: usize| {
            let games: Vec<Played> = played.iter().skip(side).step_by(2).cloned().collect();
            (!games.is_empty()).then(|| score(&games))
        };
        Self {
            vs: None,
            score: score(played),
            score_ci95: result.ci95.unwrap_or([-1.0, 1.0]).map(as_score),
            score_by_side: [0, 1].map(with_side),
            wins: count(1.0),
            draws: count(0.0),
            losses: count(-1.0),
            distinct_games: played.iter().map(|game| game.line).collect::<HashSet<_>>().len()
                as u64,
            elo: None,
            elo_ci95: None,
        }
    }
}

impl Forfeit {
    pub(super) fn all_in(played: &[Played]) -> Vec<Self> {
        Self::merged((0..).zip(played).filter_map(|(first_episode, played)| {
            let (by_rival, reason) = played.forfeit.as_deref()?.clone();
            Some(Self { reason, count: 1, first_episode, by_rival })
        }))
    }

    /// One for each reason, the commonest first.
    pub(super) fn merged(forfeits: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for forfeit in forfeits {
            // What follows the colon is detail, of which the first stands for all.
            let is_alike = |known: &&mut Self| {
                known.by_rival == forfeit.by_rival
                    && known.reason.split(": ").next() == forfeit.reason.split(": ").next()
            };
            match all.iter_mut().find(is_alike) {
                Some(known) => known.count += forfeit.count,
                None => all.push(forfeit),
            }
        }
        all.sort_by_key(|forfeit| std::cmp::Reverse(forfeit.count));
        all
    }
}
