//! Ranking sweeps by how fast they learn, from their curves.

use std::path::Path;

use crate::base::error::{Error, Place, Result};
use crate::base::{machine, number, parallel};
use crate::eval::objective::Objective;
use crate::lab::Lab;
use crate::lab::config::Config;
use crate::lab::evaluate::check_room_for_pairs;
use crate::report::chart::{self, Picture};
use crate::report::compare::speed::{By, Ranked, SpeedRanking, rank};
use crate::report::plot::figure::{labels, usual_column};
use crate::store::columns::{self, is_better_low};
use crate::store::group::Group;
use crate::store::log::Log;
use crate::store::source::Source;
use crate::store::summary::SUMMARY_FILE;

/// By default a training curve must hold a threshold over this share of its episodes, so that luck does not reach it.
const WINDOW_SHARE: f64 = 0.05;

pub(crate) struct SpeedOptions {
    pub by: By,
    pub threshold: Option<f64>,
    pub column: Option<String>,
    pub source: Source,
    /// The episodes whose mean must reach the threshold.
    pub window: Option<u64>,
}

/// When a trial reached the threshold, if it did, and how many steps it trained.
type Crossing = (Option<f64>, f64);

impl Lab {
    pub(crate) fn compare_speed(
        &self,
        sweeps: &[&Path],
        options: &SpeedOptions,
        picture: Option<&Path>,
    ) -> Result<SpeedRanking> {
        let picture = picture.map(Picture::at).transpose()?;
        let &SpeedOptions { by, threshold, source, .. } = options;
        if (by == By::Threshold) != threshold.is_some_and(f64::is_finite) {
            return Err(Error::input("--by threshold and a number for --threshold go together")
                .fix("give both or neither, as in --threshold -20"));
        }
        let mut notes = Vec::new();
        let groups = Group::gather(sweeps, &mut notes)?;
        check_room_for_pairs(groups.len())?;
        let is_maze = self
            .environment_of_group(&groups[0])
            .is_ok_and(|first| first.objective() == Objective::FewestSteps);
        let column = options
            .column
            .as_deref()
            .map_or_else(|| usual_column(&groups, source, is_maze).to_owned(), columns::named);
        let curve = format!(
            "{column} in {}",
            if source == Source::Train { "training" } else { "evaluation" }
        );
        let better = if is_better_low(&column) { "lower" } else { "higher" };

        let mut all = Vec::new();
        let measure;
        if let Some(threshold) = threshold {
            let window = options.window.map_or_else(|| usual_window(&groups[0], source), Ok)?;
            let cross = |index: usize| {
                self.crossings(&groups[index], source, &|log| {
                    crossing(log, &column, threshold, window)
                })
            };
            let crossings = parallel::map(machine::cores(), groups.len(), &cross)
                .into_iter()
                .collect::<Result<Vec<_>>>()?;
            let longest =
                crossings.iter().flatten().fold(0.0, |longest, trial| trial.1.max(longest));
            for (label, trials) in labels(&groups).into_iter().zip(&crossings) {
                let reached = trials.iter().filter(|trial| trial.0.is_some()).count();
                all.push(Ranked::new(
                    label,
                    trials.iter().map(|trial| trial.0.unwrap_or(longest)).collect(),
                    Some(reached),
                ));
            }
            if crossings.iter().flatten().any(|trial| trial.0.is_none()) {
                let longest = number::short(longest);
                notes.push(format!("a trial that never reached the threshold counts as {longest} steps, the longest training of any"));
            }
            let over = if window > 1 {
                format!(", over {}", number::counted(window, "episode"))
            } else {
                String::new()
            };
            measure = format!("Steps until {curve} is {threshold} or {better}{over}");
        } else {
            for (label, group) in labels(&groups).into_iter().zip(&groups) {
                all.push(Ranked::new(
                    label,
                    group.scores(&column, source, by == By::Area, &mut notes)?,
                    None,
                ));
            }
            let what =
                if by == By::Area { "Area under the curve, as the mean" } else { "The last row" };
            measure = format!("{what} of {curve}; {better} is better");
        }
        let ranking = rank(all, threshold.is_some() || is_better_low(&column));
        let ranking = SpeedRanking { by, column, threshold, ranking, notes, measure };
        if let Some(picture) = picture {
            chart::write(&ranking.chart(), &picture)?;
        }
        Ok(ranking)
    }

    /// A summary has no trial's own curve, but its config and its seeds give each again.
    fn crossings(
        &self,
        group: &Group,
        source: Source,
        cross: &dyn Fn(&Log) -> Result<Crossing>,
    ) -> Result<Vec<Crossing>> {
        let Some((summary, config)) = group.summary_of(source)?.zip(group.config.as_ref()) else {
            return group.runs.iter().map(|run| cross(&source.read(run)?)).collect();
        };
        let config = Config::parse(config)?;
        let mut trials = self.in_memory(&config, None)?;
        let columns = trials.columns.clone();
        let mut crossings = Vec::new();
        trials.train_each(&summary.seeds, &mut |_, rows| {
            let log = rows
                .map(|rows| Log::of(columns.clone(), rows.to_owned(), Place::whole(SUMMARY_FILE)));
            crossings.push(log.and_then(|log| cross(&log)));
        })?;
        crossings.into_iter().collect()
    }
}

/// An evaluation is a mean of many episodes already.
fn usual_window(group: &Group, source: Source) -> Result<u64> {
    if source == Source::Eval {
        return Ok(0);
    }
    let episodes = group.scores("episodes", source, false, &mut Vec::new())?;
    Ok((episodes[0] * WINDOW_SHARE) as u64)
}

/// The steps at the first row where the mean over the last `window` episodes or more is as good as `threshold`.
fn crossing(log: &Log, column: &str, threshold: f64, window: u64) -> Result<Crossing> {
    let series = log.series(column)?;
    let values = &series.values;
    let sizes = series.beside(log.block_sizes()?.view());
    let steps = series.beside(log.running_total("steps")?);
    let all_steps = log.last("steps")?;
    let side = if is_better_low(column) { -1.0 } else { 1.0 };
    let window = window.max(1) as f64;
    let mut first = 0;
    let mut episodes = 0.0;
    let mut excess = 0.0;
    for row in 0..values.len() {
        episodes += sizes[row];
        excess += sizes[row] * side * (values[row] - threshold);
        while episodes - sizes[first] >= window {
            episodes -= sizes[first];
            excess -= sizes[first] * side * (values[first] - threshold);
            first += 1;
        }
        // Rounding must not keep a curve that lies on the threshold from reaching it.
        if episodes >= window && excess >= -1e-7 * episodes * threshold.abs().max(1e-3) {
            return Ok((Some(steps[row]), all_steps));
        }
    }
    Ok((None, all_steps))
}
