//! The checks that every game passes, whatever its rules.

use std::collections::{HashMap, HashSet};

use rand::{RngExt, SeedableRng};

use super::moves::play_record;
use super::rules::{Game, Learnable, Side, actions, can_win_by_trying, playout_by_listing};
use crate::base::error::{Error, Result};
use crate::base::seed::Rng;
use crate::env::conformance::{action_names, broken, cell_values, tuples_and_symmetries};
use crate::env::rules::Action;

#[cfg(test)]
mod testing;
#[cfg(test)]
pub(crate) use testing::{check, joined, letters, playthrough, random_game, side_of};

/// Random games are played until there are so many, or they hold so many positions.
const GAMES: u64 = 30;
const POSITIONS: usize = 600;
/// A game that is longer is taken to have no end.
const MOVE_LIMIT: usize = 100_000;

/// Checks [`Game`]: a game that goes on has a legal move, no position comes twice, positions and
/// moves can be written and read again, what `read_position` accepts can be played to its end,
/// `evaluate` is within its range, and `can_win` and `playout` agree with the rules.
pub fn game<G: Game>(game: &G) -> Result<()> {
    let count = game.action_count();
    if count > usize::from(u16::MAX) {
        return Err(broken(format!("`action_count` is {count}"), "number at most 65,535 moves"));
    }
    action_names((0..count).map(|action| game.action_name(action)).collect())?;
    let games = random_games(game)?;
    let positions: Vec<G::Position> =
        games.iter().flat_map(|played| &played.positions).copied().collect();
    for position in &positions {
        check_position(game, position).map_err(|error| locate(game, position, error))?;
    }
    for (seed, played) in games.iter().enumerate() {
        let start = played.positions[0];
        if Played::from_seed(game, seed as u64)?.positions != played.positions {
            let cause = "the same seed and moves gave two different games";
            let fix = "keep all that changes in the position, and take all randomness from `rng`";
            return Err(locate(game, &start, broken(cause, fix)));
        }
        let names: Vec<String> =
            played.moves.iter().map(|&action| game.action_name(action)).collect();
        let record = names.join(" ");
        if !play_record(game, start, &record).is_ok_and(|read| read.moves == played.moves) {
            let cause = format!("the moves `{record}` cannot be read again by their names");
            let fix = "make `action_name` give the name of a square, or two joined by `-`";
            return Err(locate(game, &start, broken(cause, fix)));
        }
    }
    typos_do_no_harm(game, &positions)?;
    for position in positions.iter().step_by(positions.len().div_ceil(4)) {
        playouts_are_uniform(game, position).map_err(|error| locate(game, position, error))?;
    }
    Ok(())
}

/// Checks [`Learnable`]: keys and observations tell positions apart, cells and observations are
/// written whole and within their ranges, the symmetries form a group of permutations, and the named
/// tuples hold cells that exist.
pub fn learnable<G: Learnable>(game: &G) -> Result<()> {
    let ranges = game.cell_ranges();
    tuples_and_symmetries(&ranges, &game.named_tuples(), &game.symmetries())?;
    let mut by_key = HashMap::new();
    let mut by_observation = HashMap::new();
    for position in random_games(game)?.into_iter().flat_map(|played| played.positions) {
        let here = |error| locate(game, &position, error);
        for side in Side::BOTH {
            cell_values(&ranges, &|cells| game.read_cells(&position, side, cells)).map_err(here)?;
            observation(game, &position, side).map_err(here)?;
        }
        let Some(mover) = game.turn(&position).mover() else { continue };
        let same_key = *by_key.entry(game.key(&position)).or_insert(position);
        let observed = observation(game, &position, mover)?;
        let same_observation = *by_observation.entry(observed).or_insert(position);
        for (other, method) in [(same_key, "key"), (same_observation, "observe")] {
            if other != position {
                let cause = format!(
                    "`{method}` gives the same for the positions `{}` and `{}`",
                    game.write_position(&other),
                    game.write_position(&position)
                );
                let fix = format!("put all of the position into `{method}`, and whose turn it is");
                return Err(broken(cause, &fix));
            }
        }
    }
    Ok(())
}

/// A game of uniformly random moves.
struct Played<G: Game> {
    /// From the first to the one in which the game is over.
    positions: Vec<G::Position>,
    moves: Vec<Action>,
}

impl<G: Game> Played<G> {
    fn from_seed(game: &G, seed: u64) -> Result<Self> {
        let mut rng = Rng::seed_from_u64(seed);
        Self::from_position(game, game.start(&mut rng), &mut rng)
    }

    fn from_position(game: &G, mut position: G::Position, rng: &mut Rng) -> Result<Self> {
        let mut played = Self { positions: vec![position], moves: Vec::new() };
        let mut seen = HashSet::new();
        while game.turn(&position).mover().is_some() {
            let fault = |cause: &str, fix| Err(locate(game, &position, broken(cause, fix)));
            if !seen.insert(position) || seen.len() > MOVE_LIMIT {
                let fix = "count the moves in the position, and call the game drawn at a limit";
                return fault("a position comes twice in a game, or the game has no end", fix);
            }
            let legal = actions(game, &position);
            if legal.is_empty() {
                let fix =
                    "make `turn` end the game when no move is left, or add a move that passes";
                return fault("the game is not over, but no move is legal", fix);
            }
            if let Some(action) = legal.iter().find(|&&action| action >= game.action_count()) {
                let cause =
                    format!("`each_action` gives {action}, which is not below `action_count`");
                return fault(&cause, "count the moves of all positions together");
            }
            let action = legal[rng.random_range(0..legal.len() as u32) as usize];
            position = game.play(&position, action);
            played.positions.push(position);
            played.moves.push(action);
        }
        Ok(played)
    }
}

fn random_games<G: Game>(game: &G) -> Result<Vec<Played<G>>> {
    let mut games = Vec::new();
    let mut positions = 0;
    for seed in 0..GAMES {
        let played = Played::from_seed(game, seed)?;
        positions += played.positions.len();
        games.push(played);
        if positions >= POSITIONS {
            break;
        }
    }
    Ok(games)
}

fn locate<G: Game>(game: &G, position: &G::Position, error: Error) -> Error {
    error.and(format!("in the position `{}`", game.write_position(position)))
}

fn check_position<G: Game>(game: &G, position: &G::Position) -> Result<()> {
    let text = game.write_position(position);
    if text.is_empty() || text.contains(|c: char| c.is_whitespace() || c == ',') {
        let cause = "`write_position` gives nothing, a space or a comma";
        return Err(broken(cause, "write one word, with `/` or `:` between its parts"));
    }
    let fix = "make `read_position` undo `write_position`, whose turn it is included";
    match game.read_position(&text) {
        Ok(read) if read == *position => {}
        Ok(_) => {
            return Err(broken("`read_position` gives another position than was written", fix));
        }
        Err(error) => {
            return Err(broken(
                format!("`read_position` refuses what was written: {}", error.cause()),
                fix,
            ));
        }
    }
    let legal = actions(game, position);
    if legal.is_empty() {
        return Ok(());
    }
    if legal.iter().collect::<HashSet<_>>().len() < legal.len() {
        return Err(broken("`each_action` gives a move twice", "visit each legal move once"));
    }
    let picture = game.draw(position);
    for name in legal.iter().map(|&action| game.action_name(action)) {
        let is_drawn = |part| picture.squares.iter().any(|square| square.name == part);
        if !name.split('-').all(is_drawn) {
            let cause = format!("the move `{name}` names a square that `draw` does not");
            return Err(broken(
                cause,
                "name each square of the picture with `Canvas::name_square`",
            ));
        }
    }
    let can_win = can_win_by_trying(game, position);
    if game.can_win(position) != can_win {
        let cause = format!("`can_win` is {}, but trying each move shows {can_win}", !can_win);
        return Err(broken(cause, "mend `can_win`, or leave it out"));
    }
    let value = game.evaluate(position);
    if value.is_nan() || value.abs() >= 1.0 {
        let fix = "keep it strictly between -1 and 1, which are a loss and a win";
        return Err(broken(format!("`evaluate` gives {value}"), fix));
    }
    Ok(())
}

fn observation<G: Learnable>(game: &G, position: &G::Position, side: Side) -> Result<Vec<i32>> {
    let (rows, columns, planes) = game.planes();
    let mut values = vec![-1; rows * columns * planes.len()];
    game.observe(position, side, &mut values);
    for (index, (value, most)) in values.iter().zip(planes.iter().cycle()).enumerate() {
        if !(0..=*most).contains(value) {
            let cause =
                format!("`observe` leaves {value} at index {index}, whose range is 0 to {most}");
            return Err(broken(
                cause,
                "write every value, within what `planes` gives for its plane",
            ));
        }
    }
    Ok(values)
}

/// Whatever `read_position` accepts can be played to its end.
fn typos_do_no_harm<G: Game>(game: &G, positions: &[G::Position]) -> Result<()> {
    let mut rng = Rng::seed_from_u64(3);
    let letters: Vec<char> = "xo./:0139-é".chars().collect();
    for position in positions.iter().cycle().take(3000) {
        let mut text: Vec<char> = game.write_position(position).chars().collect();
        let [a, b] = [(); 2].map(|()| rng.random_range(0..text.len()));
        let letter = letters[rng.random_range(0..letters.len())];
        match rng.random_range(0..4) {
            0 => text.swap(a, b),
            1 => text.truncate(a),
            2 => text.insert(a, letter),
            _ => text[a] = letter,
        }
        let text = String::from_iter(text);
        let Ok(read) = game.read_position(&text) else { continue };
        if let Err(error) = Played::from_position(game, read, &mut rng) {
            let cause = format!("`read_position` accepts `{text}`, from which {}", error.cause());
            return Err(broken(cause, "refuse a position that cannot be played"));
        }
        playout_result(game, &read, &mut rng).map_err(|error| locate(game, &read, error))?;
    }
    Ok(())
}

/// The first player's result.
fn playout_result<G: Game>(game: &G, position: &G::Position, rng: &mut Rng) -> Result<i8> {
    let end = game.playout(position, rng);
    if end.mover().is_some() {
        return Err(broken(
            "`playout` stops before the game is over",
            "play on, or leave `playout` out",
        ));
    }
    Ok(end.result_for(Side::First))
}

fn playouts_are_uniform<G: Game>(game: &G, position: &G::Position) -> Result<()> {
    let games = if game.action_count() > 200 { 600 } else { 4000 };
    let mut rng = Rng::seed_from_u64(4);
    let mut gap = 0.0;
    for _ in 0..games {
        gap += f64::from(playout_result(game, position, &mut rng)?);
        gap -= f64::from(playout_by_listing(game, position, &mut rng).result_for(Side::First));
    }
    // Four standard deviations, at the most that a result can vary.
    if gap.abs() >= 4.0 * (2.0 * f64::from(games)).sqrt() {
        let cause = format!(
            "the mean result of `playout` is {:+.2} from that of uniformly random moves",
            gap / f64::from(games)
        );
        return Err(broken(cause, "give every legal move the same chance, or leave `playout` out"));
    }
    Ok(())
}
