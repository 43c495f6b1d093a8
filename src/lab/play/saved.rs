//! Who plays, and all that it takes to go on with their game.

use serde::{Deserialize, Serialize};

/// The most characters of a player's name.
pub(crate) const MAX_NAME: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Player {
    pub name: String,
    pub symbol: char,
    /// A level or any agent; none for a person.
    pub agent: Option<String>,
}

impl Player {
    /// Two people.
    pub fn usual() -> [Self; 2] {
        [(1, 'X'), (2, 'O')].map(|(number, symbol)| Self {
            name: format!("Player {number}"),
            symbol,
            agent: None,
        })
    }
}

/// All that a saved game holds.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Saved {
    /// TOML: the `[env]` table, with any map written out.
    pub env: String,
    pub rules_version: u32,
    /// The first side's, and in a game the second's.
    pub players: Vec<Player>,
    pub hints_from: String,
    pub seed: u64,
    /// By name.
    pub moves: Vec<String>,
    /// Whether a hint was taken or a move taken back.
    pub assisted: bool,
}
