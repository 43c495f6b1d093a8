//! A comparison's table: a row for each agent, best first.

use super::is_ranking;
use crate::base::number;
use crate::eval::compare::{Comparison, Rank};
use crate::eval::evaluation::Evaluation;
use crate::eval::objective::Objective;
use crate::eval::record::Record;
use crate::report::evaluation::results_table;
use crate::report::hand_ins;
use crate::report::table::{Format, Table};

impl Comparison {
    /// The table and its marks, with a row for each failure too. CSV has plain numbers, in full.
    pub(crate) fn table(&self, format: Format) -> String {
        if format == Format::Csv {
            return self.plain_table().render(format);
        }
        let (mut table, name_column) = if self.is_round_robin() {
            (self.cross_table(), 1)
        } else if is_ranking(self) {
            (self.ranking_table(), 1)
        } else {
            (results_table(&self.agents), 0)
        };
        for failure in &self.failures {
            table.push_failure(name_column, &failure.agent, &failure.error);
        }
        table.render(format) + &self.marks()
    }

    pub(super) fn marks(&self) -> String {
        hand_ins::list_marks(self.runs.iter().map(|run| (&run.agent, &run.hand_in)))
    }

    /// The chance that a run of the best agent does better than one of the agent at `index`.
    fn chance_of_best_over(&self, index: usize) -> Option<f64> {
        let best = Some(self.ranking[0].index).filter(|&best| best != index)?;
        let chance = self.pair(best, index).probability_of_improvement?;
        Some(if best < index { chance } else { 1.0 - chance })
    }

    pub(super) fn ranking_table(&self) -> Table {
        let is_over_seeds = self.is_over_seeds();
        let columns = [
            ("group", true),
            ("agent", true),
            ("seeds", is_over_seeds),
            ("mean return", true),
            ("95% interval", true),
            ("mean steps", self.objective == Objective::FewestSteps),
            ("IQM", is_over_seeds),
            ("95% interval", is_over_seeds),
            ("P(1st better)", is_over_seeds),
            ("truncated", self.agents.iter().any(|agent| agent.truncated > 0)),
            ("forfeits", self.agents.iter().any(|agent| agent.forfeits > 0)),
        ];
        let mut table = Table::new(2);
        table.push(columns.iter().filter(|column| column.1).map(|column| column.0));
        for rank in &self.ranking {
            let agent = &self.agents[rank.index];
            let (mean, interval) = number::with_interval(agent.mean_return, agent.ci95);
            let seeds = agent.seeds.as_ref();
            let (iqm, iqm_interval) = seeds
                .map(|seeds| number::with_interval(seeds.iqm, seeds.iqm_ci95))
                .unwrap_or_default();
            let cells = [
                rank.group.to_string(),
                agent.agent.clone(),
                seeds.map(|seeds| seeds.returns.len().to_string()).unwrap_or_default(),
                mean,
                interval,
                number::short(agent.mean_steps),
                iqm,
                iqm_interval,
                self.chance_of_best_over(rank.index).map(number::percent).unwrap_or_default(),
                number::percent(agent.truncated as f64 / agent.episodes.max(1) as f64),
                number::count(agent.forfeits),
            ];
            table.push(cells.iter().zip(columns).filter(|(_, column)| column.1).map(|cell| cell.0));
        }
        table
    }

    /// A round robin's, with each agent's score against each of the others.
    pub(super) fn cross_table(&self) -> Table {
        let mut heading = ["", "agent", "Elo", "95% interval", "score"].map(String::from).to_vec();
        heading.extend((1..=self.agents.len()).map(|place| format!("vs {place}")));
        heading.push("per move".to_owned());
        let mut table = Table::new(2);
        table.push(heading);
        for (place, rank) in self.ranking.iter().enumerate() {
            let agent = &self.agents[rank.index];
            let Some((ratings, score)) = rating(agent) else { continue };
            let [elo, low, high] = ratings.map(|rating| number::fixed(rating, 0).replace(',', ""));
            let mut row = vec![(place + 1).to_string(), agent.agent.clone(), elo];
            row.extend([format!("[{low}, {high}]"), number::percent(score)]);
            row.extend(
                self.scores(rank).map(|score| score.map(number::percent).unwrap_or_default()),
            );
            row.push(number::duration(agent.seconds_per_move));
            table.push(row);
        }
        table
    }

    /// An agent's score against each, in the order of the ranking.
    fn scores(&self, rank: &Rank) -> impl Iterator<Item = Option<f64>> {
        let own = rank.index;
        self.ranking.iter().map(move |&Rank { index, .. }| {
            let score = (index != own).then(|| self.pair(own, index))?.record.as_ref()?.score;
            Some(if own < index { score } else { 1.0 - score })
        })
    }

    /// What is known of a run follows `error`, so that no other column depends on it for its place.
    fn plain_table(&self) -> Table {
        let mut heading = self.plain_heading();
        let error_column = heading.len();
        heading.extend(["error"].iter().chain(&hand_ins::COLUMNS).map(|&name| name.to_owned()));
        let mut table = Table::new(2);
        table.push(heading);
        let mut push = |mut row: Vec<String>, error: &str, given: &str| {
            row.resize(error_column, String::new());
            row.push(error.to_owned());
            if let Some(run) = self.runs.iter().find(|run| run.agent == given) {
                row.extend(hand_ins::cells(&run.hand_in));
            }
            table.push(row);
        };
        for (place, rank) in self.ranking.iter().enumerate() {
            let first = if self.is_round_robin() { place + 1 } else { rank.group };
            let mut row = vec![first.to_string(), rank.agent.clone()];
            for number in self.plain_numbers(rank) {
                row.push(number.map(|number| number.to_string()).unwrap_or_default());
            }
            push(row, "", &self.given[rank.index]);
        }
        for failure in &self.failures {
            push(vec![String::new(), failure.agent.clone()], &failure.error, &failure.agent);
        }
        table
    }

    fn plain_heading(&self) -> Vec<String> {
        let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
        if self.is_round_robin() {
            let mut heading = words("rank agent elo elo_ci95_low elo_ci95_high score");
            heading.extend((1..=self.agents.len()).map(|place| format!("vs_{place}")));
            heading.extend(words("seconds_per_move forfeits"));
            return heading;
        }
        let mut heading = words("group agent episodes mean_return ci95_low ci95_high mean_steps");
        heading.extend(words(
            "truncated seeds iqm iqm_ci95_low iqm_ci95_high p_first_better forfeits",
        ));
        heading.extend(self.agents[0].metrics.iter().map(|metric| metric.0.clone()));
        heading
    }

    /// Those of an agent under the [heading](Self::plain_heading).
    fn plain_numbers(&self, rank: &Rank) -> Vec<Option<f64>> {
        let agent = &self.agents[rank.index];
        let forfeits = Some(agent.forfeits as f64);
        if let Some(([elo, low, high], score)) = rating(agent) {
            let mut numbers = [elo, low, high, score].map(Some).to_vec();
            numbers.extend(self.scores(rank));
            numbers.extend([Some(agent.seconds_per_move), forfeits]);
            return numbers;
        }
        let seeds = agent.seeds.as_ref();
        let ends = |interval: Option<[f64; 2]>| interval.map_or([None; 2], |ends| ends.map(Some));
        let mut numbers = vec![Some(agent.episodes as f64), Some(agent.mean_return)];
        numbers.extend(ends(agent.ci95));
        numbers.extend([Some(agent.mean_steps), Some(agent.truncated as f64)]);
        numbers.push(seeds.map(|seeds| seeds.returns.len() as f64));
        numbers.push(seeds.map(|seeds| seeds.iqm));
        numbers.extend(ends(seeds.and_then(|seeds| seeds.iqm_ci95)));
        numbers.extend([self.chance_of_best_over(rank.index), forfeits]);
        numbers.extend(self.agents[0].metrics.iter().map(|metric| agent.metric(&metric.0)));
        numbers
    }
}

/// In a round robin, an agent's rating with the ends of its interval, and its score.
fn rating(agent: &Evaluation) -> Option<([f64; 3], f64)> {
    let &Record { score, elo, elo_ci95, .. } = agent.record.as_ref()?;
    let [low, high] = elo_ci95?;
    Some(([elo?, low, high], score))
}
