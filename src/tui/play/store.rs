//! Saved games, high scores and preferences, in the platform's data folder. Each file is replaced
//! whole or not at all.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::number;
use crate::base::sort::Order;
use crate::lab::play::saved::{Player, Saved};
use crate::lab::play::scores::{Score, Scores};
use crate::report::table::Table;
use crate::store::{read_json, write_json};
use crate::tui::theme::Theme;

const MAX_SLOT_NAME: usize = 40;
/// Keeps a slot from being one of the names that Windows reserves.
const SLOT_PREFIX: &str = "game-";

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    pub theme: Theme,
    pub players: [Player; 2],
}

impl Default for Preferences {
    fn default() -> Self {
        Self { theme: Theme::default(), players: Player::usual() }
    }
}

fn path(name: &str) -> Result<PathBuf> {
    let folder = std::env::var_os("ICELAB_DATA")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::data_dir()?.join("icelab")));
    Ok(folder
        .ok_or_else(|| {
            Error::input("this system names no data folder").fix("set ICELAB_DATA to one")
        })?
        .join(name))
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    read_json(path).map_err(|error| {
        if error.cause().contains("damaged") {
            error.fix("mend that file, or remove it")
        } else {
            error
        }
    })
}

/// Unreadable preferences are no reason not to play.
pub(crate) fn preferences() -> Preferences {
    path("preferences.json").and_then(|path| read(&path)).ok().flatten().unwrap_or_default()
}

/// Nor are unwritable ones. A file that cannot be read is left alone, since it may be a newer icelab's.
pub(super) fn prefer(change: impl FnOnce(&mut Preferences)) {
    let _ = path("preferences.json").and_then(|path| {
        let mut preferences = read(&path)?.unwrap_or_default();
        change(&mut preferences);
        write_json(&path, &preferences)
    });
}

fn slot_path(slot: &str) -> Result<PathBuf> {
    if !(1..=MAX_SLOT_NAME).contains(&slot.chars().count())
        || !slot.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c))
    {
        return Err(Error::input(format!("`{slot}` cannot name a saved game"))
            .fix(format!("use up to {MAX_SLOT_NAME} letters, digits, spaces and hyphens")));
    }
    Ok(path("saves")?.join(format!("{SLOT_PREFIX}{}.json", slot.to_lowercase())))
}

/// The latest first.
pub(super) fn slots() -> Vec<String> {
    let slot = |entry: fs::DirEntry| {
        let name = entry
            .file_name()
            .to_str()?
            .strip_prefix(SLOT_PREFIX)?
            .strip_suffix(".json")?
            .to_owned();
        Some((std::cmp::Reverse(entry.metadata().and_then(|file| file.modified()).ok()), name))
    };
    let mut slots: Vec<_> = path("saves")
        .into_iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten()
        .filter_map(slot)
        .collect();
    slots.order();
    slots.into_iter().map(|(_, name)| name).collect()
}

pub(super) fn save(slot: &str, game: &Saved) -> Result<()> {
    write_json(&slot_path(slot)?, game)
}

pub(crate) fn load(slot: &str) -> Result<Saved> {
    read(&slot_path(slot)?)?.ok_or_else(|| match slots() {
        none if none.is_empty() => {
            Error::input("no game has been saved").fix("save one while you play")
        }
        slots => crate::base::names::unknown(
            "saved game",
            slot,
            &slots.iter().map(String::as_str).collect::<Vec<_>>(),
        ),
    })
}

fn scores() -> Result<Scores> {
    Ok(read(&path("scores.json")?)?.unwrap_or_default())
}

pub(super) fn is_high(league: &str, score: &Score) -> Result<bool> {
    Ok(scores()?.is_high(league, score))
}

/// Under a lock, so that two games which end together both count.
pub(super) fn enter(league: &str, score: Score) -> Result<()> {
    let (folder, lock_path) = (path("")?, path("scores.lock")?);
    let lock = fs::create_dir_all(folder)
        .and_then(|()| File::create(&lock_path))
        .map_err(|error| Error::writing(&lock_path, error))?;
    // Where the file system has no locks, the write is still whole.
    let _ = lock.lock();
    let mut all = scores()?;
    all.enter(league, score);
    write_json(&path("scores.json")?, &all)
}

/// The leagues that `wanted` picks, as text.
pub(super) fn high_scores(wanted: impl Fn(&str) -> bool) -> Result<String> {
    let mut text = String::new();
    for (league, scores) in scores()?.leagues.iter().filter(|league| wanted(league.0)) {
        let mut table = Table::new(2);
        table.push(["", "name", "score", "moves", ""]);
        for (place, Score { name, score, moves, assisted }) in scores.iter().enumerate() {
            table.push([
                &*(place + 1).to_string(),
                name,
                &number::short(*score),
                &number::count(*moves),
                if *assisted { "with help" } else { "" },
            ]);
        }
        text += &format!("{league}\n{table}\n");
    }
    Ok(if text.is_empty() { "There are none yet.".to_owned() } else { text.trim_end().to_owned() })
}
