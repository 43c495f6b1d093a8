//! What a series of games comes to, and why any were given up.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::play::Played;
use crate::base::sort::Order;

/// The least and the most that a game returns.
pub(super) const RESULT_BOUNDS: [f64; 2] = [-1.0, 1.0];
/// Up to this many distinct games are counted exactly.
pub(crate) const MAX_LINES: usize = 1 << 20;

/// An agent's games. A score counts 1 for a win and a half for a draw, and lies from 0 to 1.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// The label of its opponent, if it had one for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vs: Option<String>,
    /// The mean score.
    pub score: f64,
    /// Its 95% confidence interval.
    pub score_ci95: [f64; 2],
    /// The mean score with the first side and with the second, if it had that side.
    pub score_by_side: [Option<f64>; 2],
    /// The games that it won.
    pub wins: u64,
    /// The games that it drew.
    pub draws: u64,
    /// The games that it lost.
    pub losses: u64,
    /// How many of the games differ in their moves. Beyond a million it is an estimate.
    pub distinct_games: u64,
    /// In a round robin, its rating. The mean of all is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elo: Option<f64>,
    /// Its 95% confidence interval.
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
    /// Whether the program was the agent's opponent, and not the agent.
    pub by_rival: bool,
}

pub(super) fn as_score(result: f64) -> f64 {
    ((result + 1.0) / 2.0).clamp(0.0, 1.0)
}

pub(crate) fn score(results: impl ExactSizeIterator<Item = f64>) -> f64 {
    let games = results.len() as f64;
    as_score(results.sum::<f64>() / games)
}

/// Running totals of games, in which the agent has the two sides in turn.
#[derive(Default)]
pub(super) struct Games {
    count: u64,
    results_by_side: [f64; 2],
    wins: u64,
    draws: u64,
    losses: u64,
    lines: Distinct,
}

impl Games {
    pub fn add(&mut self, game: &Played) {
        self.results_by_side[(self.count % 2) as usize] += game.total_reward;
        self.count += 1;
        self.wins += u64::from(game.total_reward == 1.0);
        self.draws += u64::from(game.total_reward == 0.0);
        self.losses += u64::from(game.total_reward == -1.0);
        self.lines.add(game.line, MAX_LINES);
    }

    /// `ci95` is the interval of the mean result.
    pub fn record(&self, ci95: [f64; 2]) -> Record {
        let with_side = |side: usize| {
            let games = (self.count + 1 - side as u64) / 2;
            (games > 0).then(|| as_score(self.results_by_side[side] / games as f64))
        };
        Record {
            vs: None,
            score: as_score(self.results_by_side.iter().sum::<f64>() / self.count as f64),
            score_ci95: ci95.map(as_score),
            score_by_side: [0, 1].map(with_side),
            wins: self.wins,
            draws: self.draws,
            losses: self.losses,
            distinct_games: self.lines.count().min(self.count),
            elo: None,
            elo_ci95: None,
        }
    }
}

/// Counts distinct hashes in bounded memory, by Wegman's adaptive sampling: whenever there are too
/// many, it goes on with half of all possible hashes.
#[derive(Default)]
struct Distinct {
    kept: FxHashSet<u64>,
    halvings: u32,
}

impl Distinct {
    fn add(&mut self, hash: u64, most: usize) {
        if hash.leading_zeros() >= self.halvings {
            self.kept.insert(hash);
        }
        while self.kept.len() > most {
            self.halvings += 1;
            self.kept.retain(|hash| hash.leading_zeros() >= self.halvings);
        }
    }

    fn count(&self) -> u64 {
        (self.kept.len() as u64) << self.halvings
    }
}

impl Forfeit {
    /// Keeps one in `all` for each reason, the commonest first.
    pub(super) fn add_to(self, all: &mut Vec<Self>) {
        // What follows the colon is detail, of which the first stands for all.
        let is_alike = |known: &&mut Self| {
            known.by_rival == self.by_rival
                && known.reason.split(": ").next() == self.reason.split(": ").next()
        };
        match all.iter_mut().find(is_alike) {
            Some(known) => known.count += self.count,
            None => all.push(self),
        }
        all.order_by_key(|forfeit| (std::cmp::Reverse(forfeit.count), forfeit.first_episode));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::mix;

    #[test]
    fn distinct_games_are_counted_exactly_and_then_estimated() {
        let mut distinct = Distinct::default();
        for game in 0..60_000 {
            distinct.add(mix(game / 2), 4000);
            assert!(distinct.kept.len() <= 4000);
            assert!(game >= 8000 || distinct.count() == game / 2 + 1);
        }
        assert!(distinct.count().abs_diff(30_000) < 1500, "{}", distinct.count());
    }
}
