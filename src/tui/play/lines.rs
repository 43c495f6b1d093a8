//! Playing without a terminal: a board, then a move on a line.

use std::io::{self, BufRead, Write};
use std::time::Duration;

use super::picture;
use super::sitting::Sitting;
use super::store;
use crate::base::error::{Error, Result};
use crate::base::text::printable;

const PATIENCE: Duration = Duration::from_secs(3600);
const COMMANDS: &str = "or: hint, undo, save NAME, load NAME, help, quit";

/// Plays until the game or the input ends. The outer error is the pipe's.
pub(crate) fn play(
    mut round: Sitting,
    input: impl BufRead,
    output: &mut impl Write,
) -> io::Result<Result<()>> {
    let mut lines = input.split(b'\n');
    writeln!(output, "{}", printable(&round.title))?;
    loop {
        while !round.is_over() && !round.is_persons_turn() {
            let name = printable(&round.player(round.live.side()).name);
            match round.let_opponent_move(PATIENCE) {
                Ok(None) => {}
                Ok(Some(action)) => {
                    writeln!(output, "{name} plays {}", round.live.action_name(action))?
                }
                Err(error) => return Ok(Err(error)),
            }
        }
        writeln!(
            output,
            "\n{}{}",
            picture::with_symbols(&round, round.live.render()),
            printable(&round.standing())
        )?;
        if round.is_over() {
            return Ok(round.score().map_or(Ok(()), |score| store::enter(&round.league(), score)));
        }
        loop {
            writeln!(output, "Your move?")?;
            output.flush()?;
            let Some(line) = lines.next().transpose()? else { return Ok(Ok(())) };
            match encoding_rs::UTF_8.decode(&line).0.trim() {
                "quit" => return Ok(Ok(())),
                line => match obey(&mut round, line) {
                    Ok(None) => break,
                    Ok(Some(reply)) => writeln!(output, "{reply}")?,
                    Err(error) => writeln!(output, "{error}")?,
                },
            }
        }
    }
}

/// Gives what to say, or nothing if the board has changed.
fn obey(round: &mut Sitting, line: &str) -> Result<Option<String>> {
    let situation = round.live.situation();
    let begun: Vec<usize> = (0..situation.legal.len())
        .filter(|&index| situation.legal[index].starts_with(&line.to_lowercase()))
        .collect();
    match (situation.action_named(line), line.split_once(' ').unwrap_or((line, ""))) {
        (Ok(action), _) => round.play(action)?,
        (_, ("undo", "")) => round.undo()?,
        (_, ("load", slot)) => *round = Sitting::load(&round.lab, slot.trim())?,
        (_, ("save", slot)) => {
            return round.save(slot.trim()).map(|()| Some(format!("Saved as {}", slot.trim())));
        }
        (_, ("help" | "?", "")) => {
            return Ok(Some(format!(
                "{}\nType one of: {}\n{COMMANDS}",
                round.guide.rules,
                situation.legal.join(" ")
            )));
        }
        (_, ("hint", "")) => {
            round.ask_for_hint();
            let action = round.hint(PATIENCE).ok_or_else(|| Error::input("no hint came"))??;
            return Ok(Some(format!("Try {}", round.live.action_name(action))));
        }
        // `u` for up; but a1 must not stand for a10.
        _ if begun.len() == 1 && !line.is_empty() && !round.is_game() => {
            round.play(situation.actions[begun[0]])?
        }
        (Err(error), _) => return Err(error),
    }
    Ok(None)
}
