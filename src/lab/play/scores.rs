//! High scores.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

const MAX_SCORES: usize = 10;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Score {
    pub name: String,
    pub score: f64,
    pub moves: u64,
    pub assisted: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Scores {
    /// By environment and opponent, the best first.
    pub leagues: BTreeMap<String, Vec<Score>>,
}

impl Scores {
    /// From 0. A higher score comes first, then fewer moves, then the earlier game.
    pub fn place_of(&self, league: &str, new: &Score) -> usize {
        let is_ahead = |old: &&Score| {
            old.score > new.score || old.score == new.score && old.moves <= new.moves
        };
        self.leagues.get(league).into_iter().flatten().take_while(is_ahead).count()
    }

    pub fn is_high(&self, league: &str, score: &Score) -> bool {
        self.place_of(league, score) < MAX_SCORES
    }

    pub fn enter(&mut self, league: &str, score: Score) {
        let place = self.place_of(league, &score);
        let league = self.leagues.entry(league.to_owned()).or_default();
        league.insert(place, score);
        league.truncate(MAX_SCORES);
    }
}
