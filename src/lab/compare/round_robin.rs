//! In a game, every agent plays every other on the same openings.

use std::fmt;

use ndarray::Array2;

use super::pair::{Evidence, each_pair};
use super::{Comparison, Pair};
use crate::base::error::Result;
use crate::base::text::printable;
use crate::eval::play::Played;
use crate::lab::environment::Environment;
use crate::lab::evaluate::{EvalOptions, Failure};
use crate::lab::field::{FEWER_EPISODES, Field, Outing, check_memory};
use crate::lab::record::{Games, MAX_LINES, RESULT_BOUNDS, Record, as_score};
use crate::lab::summary::Summary;
use crate::base::number;
use crate::stats::elo;
use crate::stats::interval::Verdict;

pub(super) fn play(field: &mut Field<'_>, options: &EvalOptions<'_>) -> Result<Comparison> {
    let mut entered = Vec::new();
    let mut names = Vec::new();
    for (agent, held) in std::mem::take(&mut field.seated) {
        match held.map_or_else(|| field.environment.enter(agent), Ok) {
            Ok((contestant, label)) => {
                entered.push(contestant);
                names.push((agent.to_owned(), label));
            }
            Err(error) => field.failures.push(Failure::kept(agent, error, options.keep_going)?),
        }
    }
    let count = entered.len();
    if count < 2 {
        return Err(Failure::of_all(&field.failures));
    }
    // Whole pairs, so that neither of two agents begins more often.
    let even = EvalOptions { episodes: options.episodes.next_multiple_of(2), ..options.clone() };
    let games = even.episodes * (count as u64 - 1);
    let each = 8 * games * u64::from(even.keeps_returns) + 16 * games.min(MAX_LINES as u64);
    check_memory(each * count as u64 + 8 * even.episodes, "these games", FEWER_EPISODES)?;

    let mut tournament = Tournament::new(&field.environment, count, even.keeps_returns);
    for (a, b) in each_pair(count) {
        let label = format!("{} against {}", names[a].1, names[b].1);
        field.play_in_chunks(&entered[a], Some(&entered[b]), &label, &even, |games| {
            tournament.add([a, b], games);
        })?;
        tournament.end_match();
    }
    let mut comparison = tournament.result(names, &field.environment, even.seed);
    if even.episodes != options.episodes {
        let played = number::count(even.episodes);
        comparison.notes.push(format!("each pair played {played} games, so as to begin as often"));
    }
    Ok(comparison)
}

/// What is kept of the matches, which come in the order of [`each_pair`].
pub(super) struct Tournament {
    /// Of each agent's games.
    summaries: Vec<Summary>,
    returns: Option<Vec<Vec<f64>>>,
    points: Array2<f64>,
    /// The match under way, and the sum of the first agent's two results in each of its openings.
    games: Games,
    openings: Vec<f64>,
    evidence: Vec<Evidence>,
    records: Vec<Record>,
}

impl Tournament {
    pub fn new(environment: &Environment<'_>, count: usize, keeps_returns: bool) -> Self {
        Self {
            summaries: (0..count).map(|_| Summary::new(environment)).collect(),
            returns: keeps_returns.then(|| vec![Vec::new(); count]),
            points: Array2::zeros((count, count)),
            games: Games::default(),
            openings: Vec::new(),
            evidence: Vec::new(),
            records: Vec::new(),
        }
    }

    /// Adds whole openings, as `a` played them.
    pub fn add(&mut self, [a, b]: [usize; 2], games: &[Played]) {
        for [first, second] in games.as_chunks::<2>().0 {
            self.games.add(first);
            self.games.add(second);
            self.openings.push(first.total_reward + second.total_reward);
            // For either agent, the game in which it began comes first.
            let theirs = [second.for_rival(), first.for_rival()];
            for (agent, rival, game) in
                [(a, b, first), (a, b, second), (b, a, &theirs[0]), (b, a, &theirs[1])]
            {
                self.summaries[agent].add(game);
                self.points[[agent, rival]] += as_score(game.total_reward);
                if let Some(returns) = &mut self.returns {
                    returns[agent].push(game.total_reward);
                }
            }
        }
    }

    pub fn end_match(&mut self) {
        self.evidence.push(Evidence::of_match(&self.openings));
        // Its interval waits for the verdict.
        self.records.push(std::mem::take(&mut self.games).record(RESULT_BOUNDS));
        self.openings.clear();
    }

    /// `names` has each agent as it was given, and its label.
    pub fn result(
        mut self,
        names: Vec<(String, String)>,
        environment: &Environment<'_>,
        seed: u64,
    ) -> Comparison {
        let ratings = elo::ratings(&self.points);
        let mut outings = Vec::new();
        for (index, (given, label)) in names.into_iter().enumerate() {
            let mut outing = Outing::new(&self.summaries[index], environment, &label, seed);
            let evaluation = &mut outing.evaluation;
            evaluation.forfeit_reasons.retain(|forfeit| !forfeit.by_rival);
            if let Some(returns) = &mut self.returns {
                evaluation.returns = std::mem::take(&mut returns[index]).into();
            }
            if let Some(record) = &mut evaluation.record {
                record.elo = Some(ratings[index].0);
                record.elo_ci95 = Some(ratings[index].1);
            }
            outings.push(Outing { given, ..outing });
        }
        let mut comparison = Comparison::ranked(outings, &self.evidence, environment);
        let result_interval =
            |pair: &Pair| pair.ci95.map_or(RESULT_BOUNDS, |ends| ends.map(|end| end / 2.0));
        for (pair, record) in comparison.pairs.iter_mut().zip(self.records) {
            pair.record =
                Some(Record { score_ci95: result_interval(pair).map(as_score), ..record });
        }
        // Where there is one match, each agent's games are that match.
        if let [pair] = &comparison.pairs[..] {
            let [low, high] = result_interval(pair);
            let games = self.points.sum();
            for (agent, ends) in comparison.agents.iter_mut().zip([[low, high], [-high, -low]]) {
                agent.ci95 = Some(ends);
                if let Some(record) = &mut agent.record {
                    record.score_ci95 = ends.map(as_score);
                    record.elo_ci95 = Some(record.score_ci95.map(|end| elo::of_match(end, games)));
                }
            }
        }
        comparison
    }
}

impl Comparison {
    pub(super) fn is_round_robin(&self) -> bool {
        self.pairs.iter().any(|pair| pair.record.is_some())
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
        writeln!(f, "{}", self.cross_table())?;
        if self.is_ranking() {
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
            self.write_pairs(f)?;
        }
        self.agents.iter().try_for_each(|agent| agent.write_forfeits(f))
    }
}

impl Pair {
    /// The verdict on a match, the winner first.
    pub(super) fn write_match(&self, f: &mut fmt::Formatter<'_>, record: &Record) -> fmt::Result {
        let &Record { score, score_ci95: [low, high], wins, draws, losses, distinct_games, .. } =
            record;
        let (score, mut interval, wins, losses) = match self.verdict {
            Verdict::Worse => (1.0 - score, [1.0 - high, 1.0 - low], losses, wins),
            _ => (score, [low, high], wins, losses),
        };
        // An interval that leaves out an even score must not be rounded to one.
        if interval[0] > 0.5 {
            interval[0] = interval[0].max(0.501);
        }
        let (score, interval) = number::share_with_interval(score, interval);
        let rule = if self.by_forfeits { ", which forfeited" } else { "" };
        let distinct = number::counted(distinct_games, "distinct game");
        write!(
            f,
            "{}{rule}:\n  {score} {interval}; won {wins}, drew {draws}, lost {losses}; {distinct}",
            self.verdict_in_words()
        )
    }
}
