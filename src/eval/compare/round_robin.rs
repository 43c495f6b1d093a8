//! The results of a round robin: a record for each match, and an Elo rating for each agent.

use ndarray::Array2;

use super::Comparison;
use super::pair::{Evidence, Pair};
use super::sample::Sample;
use crate::eval::info::EnvInfo;
use crate::eval::play::Played;
use crate::eval::record::{Games, RESULT_BOUNDS, Record, as_score};
use crate::eval::summary::Summary;
use crate::stats::elo;

/// What is kept of the matches, which come in the order of [`each_pair`](super::pair::each_pair).
pub(crate) struct Tournament {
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
    pub fn new(env: &EnvInfo, count: usize, keeps_returns: bool) -> Self {
        Self {
            summaries: (0..count).map(|_| Summary::new(env.clone())).collect(),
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
            for (agent, opponent, game) in
                [(a, b, first), (a, b, second), (b, a, &theirs[0]), (b, a, &theirs[1])]
            {
                self.summaries[agent].add(game);
                self.points[[agent, opponent]] += as_score(game.total_reward);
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
    pub fn result(mut self, names: Vec<(String, String)>, env: &EnvInfo, seed: u64) -> Comparison {
        let ratings = elo::ratings(&self.points);
        let mut samples = Vec::new();
        for (index, (given, label)) in names.into_iter().enumerate() {
            let mut sample = Sample::new(&self.summaries[index], &label, seed);
            let evaluation = &mut sample.evaluation;
            evaluation.forfeit_reasons.retain(|forfeit| !forfeit.by_rival);
            if let Some(returns) = &mut self.returns {
                evaluation.returns = std::mem::take(&mut returns[index]).into();
            }
            if let Some(record) = &mut evaluation.record {
                record.elo = Some(ratings[index].0);
                record.elo_ci95 = Some(ratings[index].1);
            }
            samples.push(Sample { given, ..sample });
        }
        let mut comparison = Comparison::ranked(samples, &self.evidence, env);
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
