//! In a game, every agent plays every other on the same openings.

use std::fmt;

use ndarray::Array2;

use super::{Comparison, MAX_UNRANKED, Pair, each_pair};
use crate::agent::play::Played;
use crate::base::error::Result;
use crate::base::text::printable;
use crate::lab::catalog::problem::Objective;
use crate::lab::evaluate::{EvalOptions, Evaluation, Failure, Field};
use crate::lab::record::{self, Record};
use crate::stats::elo;
use crate::stats::interval::{Estimate, Verdict};
use crate::view::number;
use crate::view::table::{Format, Table};

pub(super) fn play(mut field: Field<'_>, options: &EvalOptions<'_>) -> Result<Comparison> {
    let mut entered = Vec::new();
    for (agent, held) in std::mem::take(&mut field.seated) {
        match held.map_or_else(|| field.environment.enter(agent), Ok) {
            Ok(contestant) => entered.push(contestant),
            Err(error) => field.failures.push(Failure::kept(agent, error, options.keep_going)?),
        }
    }
    let count = entered.len();
    if count < 2 {
        return Err(Failure::of_all(&field.failures));
    }
    // Whole pairs, so that neither of two agents begins more often.
    let options = EvalOptions { episodes: options.episodes.next_multiple_of(2), ..options.clone() };
    let (mut games, mut points, mut matches) =
        (vec![Vec::new(); count], Array2::zeros((count, count)), Vec::new());
    for (a, b) in each_pair(count) {
        let label = format!("{} against {}", entered[a].1, entered[b].1);
        let played = field.play(&entered[a].0, Some(&entered[b].0), &label, &options)?;
        points[[a, b]] = record::score(&played) * played.len() as f64;
        points[[b, a]] = played.len() as f64 - points[[a, b]];
        let result = record::estimate(&played);
        matches.push((result, Record::of(&played, &result)));
        games[b].extend(played.chunks(2).flat_map(|pair| pair.iter().rev().map(Played::for_rival)));
        games[a].extend(played);
    }
    let rated = |(index, (elo, interval)): (usize, (f64, [f64; 2]))| {
        let mut evaluation =
            Evaluation::of(&games[index], &field.environment, &entered[index].1, options.seed);
        evaluation.forfeit_reasons.retain(|forfeit| !forfeit.by_rival);
        evaluation
            .record
            .iter_mut()
            .for_each(|record| (record.elo, record.elo_ci95) = (Some(elo), Some(interval)));
        evaluation
    };
    let agents: Vec<Evaluation> = (0..).zip(elo::ratings(&points)).map(rated).collect();
    let pair = |((a, b), (mut difference, record)): ((usize, usize), (Estimate, Record))| {
        // What one gains the other loses, so their returns differ by twice that.
        (difference.mean, difference.ci95) =
            (2.0 * difference.mean, difference.ci95.map(|ends| ends.map(|end| 2.0 * end)));
        let no_steps = Estimate::of_mean([0.0][..].into());
        Pair {
            record: Some(record),
            ..Pair::new(&agents[a], &agents[b], [difference, no_steps], Objective::Return)
        }
    };
    let pairs = each_pair(count).zip(matches).map(pair).collect();
    let comparison = Comparison::ranked(
        field.environment.to_string(),
        agents,
        pairs,
        Objective::Return,
        count > MAX_UNRANKED,
    );
    Ok(Comparison { failures: field.failures, ..comparison })
}

impl Comparison {
    pub(super) fn is_round_robin(&self) -> bool {
        self.pairs.iter().any(|pair| pair.record.is_some())
    }

    /// A row for each agent, best first, with its score against each of them.
    pub(super) fn cross_table(&self, format: Format) -> Table {
        let (is_plain, mut table) = (format == Format::Csv, Table::new(2));
        let heading: &[&str] = if is_plain {
            &["rank", "agent", "elo", "elo_ci95_low", "elo_ci95_high", "score"]
        } else {
            &["", "agent", "Elo", "95% interval", "score"]
        };
        let places = (1..=self.agents.len())
            .map(|place| format!("vs{}{place}", if is_plain { '_' } else { ' ' }));
        let ending: &[&str] =
            if is_plain { &["seconds_per_move", "forfeits", "error"] } else { &["per move"] };
        let words = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>();
        table.push(words(heading).into_iter().chain(places).chain(words(ending)));
        let share = |share: f64| if is_plain { share.to_string() } else { number::percent(share) };
        for (place, rank) in self.ranking.iter().enumerate() {
            let agent = &self.agents[rank.index];
            let Some(&Record { score, elo: Some(elo), elo_ci95: Some([low, high]), .. }) =
                agent.record.as_ref()
            else {
                continue;
            };
            let mut row = vec![(place + 1).to_string(), agent.agent.clone()];
            if is_plain {
                row.extend([elo, low, high].map(|rating| rating.to_string()));
            } else {
                let [elo, low, high] =
                    [elo, low, high].map(|rating| number::fixed(rating, 0).replace(',', ""));
                row.extend([elo, format!("[{low}, {high}]")]);
            }
            row.push(share(score));
            row.extend(self.ranking.iter().map(|other| {
                let record = (other.index != rank.index)
                    .then(|| self.pair(rank.index, other.index).record.as_ref())
                    .flatten();
                record
                    .map(|record| {
                        share(if rank.index < other.index {
                            record.score
                        } else {
                            1.0 - record.score
                        })
                    })
                    .unwrap_or_default()
            }));
            if is_plain {
                row.extend([agent.seconds_per_move.to_string(), agent.forfeits.to_string()]);
            } else {
                row.push(number::duration(agent.seconds_per_move));
            }
            table.push(row);
        }
        table
    }

    pub(super) fn write_round_robin(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (each, seed) =
            (self.agents[0].episodes / (self.agents.len() as u64 - 1), self.agents[0].seed);
        writeln!(
            f,
            "{}: {} for each pair, from seed {seed}\n",
            printable(&self.env),
            number::counted(each, "game")
        )?;
        writeln!(f, "{}", self.table(Format::Text))?;
        if self.corrected {
            let distinct: u64 = self
                .pairs
                .iter()
                .flat_map(|pair| &pair.record)
                .map(|record| record.distinct_games)
                .sum();
            writeln!(
                f,
                "{} of the {} games are distinct.",
                number::count(distinct),
                number::count(each * self.pairs.len() as u64)
            )?;
        } else {
            self.pairs.iter().try_for_each(|pair| writeln!(f, "{pair}"))?;
        }
        self.agents.iter().try_for_each(|agent| agent.write_forfeits(f))
    }
}

impl Pair {
    /// The verdict on a match, the winner first.
    pub(super) fn write_match(&self, f: &mut fmt::Formatter<'_>, record: &Record) -> fmt::Result {
        let &Record { score, score_ci95: [low, high], wins, draws, losses, distinct_games, .. } =
            record;
        let (a, b, (score, interval), [wins, losses]) = match self.verdict {
            Verdict::Worse => (
                &self.b,
                &self.a,
                number::share_with_interval(1.0 - score, [1.0 - high, 1.0 - low]),
                [losses, wins],
            ),
            _ => {
                (&self.a, &self.b, number::share_with_interval(score, [low, high]), [wins, losses])
            }
        };
        let verdict = if self.verdict == Verdict::Undecided {
            format!("{a} and {b} cannot be told apart")
        } else {
            format!("{a} is better than {b}")
        };
        let distinct = number::counted(distinct_games, "distinct game");
        write!(
            f,
            "{}:\n  {score} {interval}; won {wins}, drew {draws}, lost {losses}; {distinct}",
            printable(&verdict)
        )
    }
}
