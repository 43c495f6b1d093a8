//! In a game, every agent plays every other on the same openings.

use crate::base::error::Result;
use crate::base::number;
use crate::eval::compare::Comparison;
use crate::eval::compare::pair::each_pair;
use crate::eval::compare::round_robin::Tournament;
use crate::eval::evaluation::Failure;
use crate::eval::record::MAX_LINES;
use crate::lab::evaluate::{EvalOptions, FEWER_EPISODES, Participants, check_memory};

pub(super) fn play(
    participants: &mut Participants<'_>,
    options: &EvalOptions<'_>,
) -> Result<Comparison> {
    let mut entered = Vec::new();
    let mut names = Vec::new();
    for (agent, held) in std::mem::take(&mut participants.seated) {
        match held.map_or_else(|| participants.environment.enter(agent), Ok) {
            Ok((contestant, label)) => {
                entered.push(contestant);
                names.push((agent.to_owned(), label));
            }
            Err(error) => {
                participants.failures.push(Failure::kept(agent, error, options.keep_going)?)
            }
        }
    }
    let count = entered.len();
    if count < 2 {
        return Err(Failure::of_all(&participants.failures));
    }
    // Whole pairs, so that neither of two agents begins more often.
    let even = EvalOptions { episodes: options.episodes.next_multiple_of(2), ..options.clone() };
    let games = even.episodes * (count as u64 - 1);
    let each = 8 * games * u64::from(even.keeps_returns) + 16 * games.min(MAX_LINES as u64);
    check_memory(each * count as u64 + 8 * even.episodes, "these games", FEWER_EPISODES)?;

    let env = participants.environment.info();
    let mut tournament = Tournament::new(&env, count, even.keeps_returns);
    for (a, b) in each_pair(count) {
        let label = format!("{} against {}", names[a].1, names[b].1);
        participants.play_in_chunks(&entered[a], Some(&entered[b]), &label, &even, |games| {
            tournament.add([a, b], games);
        })?;
        tournament.end_match();
    }
    let mut comparison = tournament.result(names, &env, even.seed);
    if even.episodes != options.episodes {
        let played = number::count(even.episodes);
        comparison.notes.push(format!("each pair played {played} games, so as to begin as often"));
    }
    Ok(comparison)
}
