//! Where a game begins: its `position`, `moves` and `openings`.

use rand::seq::IndexedRandom;

use crate::base::error::{Place, Result};
use crate::base::seed::Stream;
use crate::base::settings::{Layer, Settings};
use crate::game::moves::{play_moves, play_record};
use crate::game::notation::read_position;
use crate::game::rules::{Game, actions};

const OPENINGS_TRIED: u64 = 100;

/// The position that `position` and `moves` lead to from `usual`, if either is given.
pub(super) fn read<G: Game>(
    game: &G,
    usual: G::Position,
    settings: &mut Settings,
) -> Result<Option<G::Position>> {
    let mut start = None;
    if let Some(text) = settings.text("position")? {
        let read = |text: &str| read_position(game, text, &usual);
        let position = from_text_or_file(settings, "position", &text, read)?;
        let written = if read(&text).is_ok() { text } else { game.write_position(&position) };
        settings.record("position", written);
        start = Some(position);
    }
    if let Some(text) = list_of_moves(settings)? {
        start = Some(read_moves(game, start.unwrap_or(usual), text, settings)?);
    }
    Ok(start)
}

fn list_of_moves(settings: &Settings) -> Result<Option<String>> {
    if !settings.is_array("moves") {
        return settings.text("moves");
    }
    let moves: Option<toml::Value> = settings.array("moves", "a list of moves")?;
    Ok(moves.map(|moves| moves.to_string()))
}

fn read_moves<G: Game>(
    game: &G,
    start: G::Position,
    text: String,
    settings: &mut Settings,
) -> Result<G::Position> {
    let record = from_text_or_file(settings, "moves", &text, |text| play_record(game, start, text));
    // A run's config states `openings`, and keeps its meaning: every number in it is a move.
    let is_resolved =
        ["moves", "openings"].iter().all(|key| settings.layer(key) == Some(Layer::File));
    if let Ok(plain) = play_moves(game, start, &text) {
        let is_same = record.as_ref().is_ok_and(|record| record.moves == plain.moves);
        if is_resolved && !is_same {
            settings.note(
                "`moves` looks numbered, but in a config that states `openings` every number is \
                played as a move; leave the numbers out if that is not meant",
            );
        }
        if is_resolved || is_same {
            settings.record("moves", text);
            return Ok(plain.position);
        }
    }
    let record = record?;
    for note in record.notes {
        settings.note(format!("`moves` {note}"));
    }
    // The moves themselves, so that a run needs no file.
    let names: Vec<String> = record.moves.iter().map(|&action| game.action_name(action)).collect();
    settings.record("moves", names.join(" "));
    Ok(record.position)
}

/// What `read` makes of a key's text, or else of the file that the text names.
fn from_text_or_file<T>(
    settings: &Settings,
    key: &str,
    text: &str,
    read: impl Fn(&str) -> Result<T>,
) -> Result<T> {
    let error = match read(text) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    let names_a_file = settings.path(key).ok().flatten().is_some_and(|path| path.is_file());
    if !names_a_file && ![".txt", ".pgn"].iter().any(|ending| text.ends_with(ending)) {
        return Err(error.at(settings.place(key)));
    }
    let file = settings.file(key, &[])?;
    read(&file.content).map_err(|error| error.at(Place::whole(file.start.source)))
}

/// An opening stops short of a move that ends the game, so beyond some length more have no effect.
pub(super) fn check_openings<G: Game>(
    game: &G,
    start: Option<G::Position>,
    openings: u64,
    settings: &mut Settings,
) {
    let mut rng = Stream::Map.rng(0);
    let mut longest = 0;
    for _ in 0..OPENINGS_TRIED {
        let mut position = start.unwrap_or_else(|| game.start(&mut rng));
        for length in 1.. {
            let mut going_on = actions(game, &position);
            going_on.retain(|&action| game.turn(&game.play(&position, action)).mover().is_some());
            let Some(&action) = going_on.choose(&mut rng) else { break };
            if length == openings {
                return;
            }
            position = game.play(&position, action);
            longest = longest.max(length);
        }
    }
    settings.note(format!(
        "`openings` is {openings}, but an opening stops before the game's last move, and none of \
        {OPENINGS_TRIED} tried was longer than {longest}; with so many, agents have little to play"
    ));
}
