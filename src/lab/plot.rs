//! From run folders to a chart of their learning curves.

use std::path::{Path, PathBuf};

use ndarray::Array1;

use super::config::Config;
use super::environment::Environment;
use super::{Lab, baselines};
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::base::sort::Order;
use crate::base::{machine, number};
use crate::eval::baseline::Baseline;
use crate::eval::objective::Objective;
use crate::report::chart;
use crate::report::chart::{Page, Picture};
use crate::report::plot::by_key::{Study, swept_key};
use crate::report::plot::curves::overall;
use crate::report::plot::figure::Figure;
use crate::report::plot::{Plot, PlotOptions};
use crate::store::PLOT_FILE;
use crate::store::journal::OPPONENT_PREFIX;
use crate::store::log::Log;
use crate::store::misplaced::runs_near;
use crate::store::source::Source;
use crate::store::sweep::Group;

/// More curves than this cannot be told apart, and only the best are drawn: one in each style of line.
const MAX_CURVES: usize = 60;
const BEST_CURVES: usize = 21;

impl Lab {
    /// Draws the learning curves of some runs. A sweep gives each setting's mean, in a band.
    pub fn plot(&self, runs: &[impl AsRef<Path>], options: &PlotOptions) -> Result<Plot> {
        let mut notes = Vec::new();
        let mut groups =
            Group::gather(&runs.iter().map(AsRef::as_ref).collect::<Vec<_>>(), &mut notes)?;
        if groups.is_empty() {
            return Err(Error::input("there is no run to plot").fix(runs_near(Path::new(""))));
        }
        if options.labels.len() > groups.len() {
            return Err(Error::input("there are more labels than runs")
                .fix("give one --label for each run, in order"));
        }
        let mut options = options.clone();
        if groups.len() > MAX_CURVES && options.by.is_none() && options.labels.is_empty() {
            let count = number::count(groups.len() as u64);
            notes.push(format!(
                "of {count} curves, the plot shows the {BEST_CURVES} with the best last evaluation; \
                 for all of a sweep, plot its score against a key with --by"
            ));
            options.title.get_or_insert(format!("The best {BEST_CURVES} of {count} curves"));
            groups = self.best_of(groups)?;
        }
        let environment = self.shared_environment(&groups, &mut notes);
        let measure = |notes: &mut Vec<String>| match &environment {
            Some(environment) => baselines::measure(environment, notes),
            None => Ok(Vec::new()),
        };
        self.draw(groups, environment.as_ref(), &options, notes, measure)
    }

    /// Each column of a run's log, by name. A log without rows gives empty columns.
    pub fn curves(&self, run: &Path, source: Source) -> Result<Vec<(String, Array1<f64>)>> {
        let log = source.read_even_if_empty(run)?;
        log.column_names().map(|name| Ok((name.to_owned(), log.column(name)?.to_owned()))).collect()
    }

    fn best_of(&self, groups: Vec<Group>) -> Result<Vec<Group>> {
        let first =
            Config::read(&groups[0].runs[0]).and_then(|config| self.environment_of(&config));
        let objective = first.map_or(Objective::Return, |environment| environment.objective());
        let scored = groups.into_iter().map(|group| Ok((group.last_score()?, group)));
        let mut scored = scored.collect::<Result<Vec<_>>>()?;
        scored.order_by(|a, b| objective.order(b.0, a.0));
        Ok(scored.into_iter().take(BEST_CURVES).map(|(_, group)| group).collect())
    }

    /// Draws a run's own picture, and gives its notes.
    pub(super) fn plot_own(
        &self,
        run: &Path,
        environment: &Environment<'_>,
        baselines: &[Baseline],
    ) -> Result<Vec<String>> {
        let options = PlotOptions { out: Some(run.join(PLOT_FILE)), ..PlotOptions::default() };
        let groups = vec![Group::of_run(run)];
        let plot =
            self.draw(groups, Some(environment), &options, Vec::new(), |_| Ok(baselines.to_vec()))?;
        Ok(plot.notes)
    }

    fn draw(
        &self,
        groups: Vec<Group>,
        environment: Option<&Environment<'_>>,
        options: &PlotOptions,
        mut notes: Vec<String>,
        measure_baselines: impl FnOnce(&mut Vec<String>) -> Result<Vec<Baseline>>,
    ) -> Result<Plot> {
        let file = options.out.clone().unwrap_or_else(|| PLOT_FILE.into());
        let picture = Picture::at(&file)?;
        if let Some(size) = options.size {
            Page::check_size(size)?;
        }
        let info = environment.map(Environment::info);
        let env = info.as_ref().map(|info| info.spec.clone());
        let figure = Figure::new(options, info.as_ref(), &groups, opponent_columns(&groups));
        let curves = if let Some(key) = &options.by {
            let key = swept_key(key, &groups)?;
            let scores = read_scores(&groups, &figure.columns[0], figure.source, &mut notes)?;
            let study = Study { key, scores };
            let Some(curves) = figure.curves_by_key(&study) else {
                chart::write(&figure.bar_chart(&study), &picture)?;
                return Ok(Plot { file, env, baselines: Vec::new(), notes });
            };
            curves
        } else {
            let read =
                |group: &Group| group.runs.iter().map(|run| figure.source.read(run)).collect();
            let logs = groups.iter().map(read).collect::<Result<Vec<Vec<Log>>>>()?;
            notes.extend(logs.iter().flatten().flat_map(Log::notes).cloned());
            figure.learning_curves(&logs)?
        };
        let baselines = measure_baselines(&mut notes)?;
        chart::write(&figure.curve_chart(curves, &baselines), &picture)?;
        Ok(Plot { file, env, baselines, notes })
    }

    /// Curves can be drawn without it, so its absence is only a note.
    fn shared_environment(
        &self,
        groups: &[Group],
        notes: &mut Vec<String>,
    ) -> Option<Environment<'_>> {
        let of = |group: &Group| self.environment_of(&Config::read(&group.runs[0])?);
        let shared = of(&groups[0]).and_then(|first| {
            for group in &groups[1..] {
                if !of(group)?.same_as(&first) {
                    return Err(Error::input("the runs are on different environments"));
                }
            }
            Ok(first)
        });
        let reason = match shared {
            Ok(environment) => return Some(environment),
            Err(error) => error.cause().to_owned(),
        };
        notes.push(format!("the plot has no baselines: {reason}"));
        None
    }
}

/// The scores against opponents that all these runs have logged.
fn opponent_columns(groups: &[Group]) -> Vec<String> {
    let of = |group: &Group| -> Vec<String> {
        let log = Source::Eval.read(&group.runs[0]);
        log.iter()
            .flat_map(Log::column_names)
            .filter(|name| name.starts_with(OPPONENT_PREFIX))
            .map(str::to_owned)
            .collect()
    };
    let shared = |all: Vec<String>, more: Vec<String>| {
        all.into_iter().filter(|name| more.contains(name)).collect()
    };
    groups.iter().map(of).reduce(shared).unwrap_or_default()
}

/// A score for each run of each group. Each needs one number of a log, so those are not held together.
fn read_scores(
    groups: &[Group],
    column: &str,
    source: Source,
    notes: &mut Vec<String>,
) -> Result<Vec<Vec<f64>>> {
    let score = |run: &PathBuf| {
        let log = source.read(run)?;
        Ok((overall(&log, column, source)?, log.notes().to_vec()))
    };
    let read_group = |index: usize| -> Result<(Vec<f64>, Vec<Vec<String>>)> {
        groups[index].runs.iter().map(score).collect()
    };
    let mut scores = Vec::new();
    for read in parallel::map(machine::cores(), groups.len(), &read_group) {
        let (own_scores, own_notes) = read?;
        scores.push(own_scores);
        notes.extend(own_notes.into_iter().flatten());
    }
    Ok(scores)
}
