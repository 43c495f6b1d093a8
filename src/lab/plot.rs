//! From run folders to a chart of their learning curves.

use std::collections::HashSet;
use std::path::Path;

use ndarray::Array1;

use super::config::Config;
use super::environment::Environment;
use super::plot_table::own_options;
use super::{Lab, baselines};
use crate::base::error::{Error, Result};
use crate::base::sort::Order;
use crate::base::{files, machine, number, parallel};
use crate::eval::baseline::Baseline;
use crate::eval::objective::Objective;
use crate::report::chart;
use crate::report::chart::{Page, Picture};
use crate::report::plot::curves::Logs;
use crate::report::plot::figure::{Figure, labels};
use crate::report::plot::{Plot, PlotOptions, XAxis, numbers};
use crate::store::PLOT_FILE;
use crate::store::columns::{self, EXACT_COLUMNS, TOTAL_RETURN};
use crate::store::group::Group;
use crate::store::misplaced::runs_near;
use crate::store::sb3::Sb3Files;
use crate::store::source::Source;

/// More curves than this cannot be told apart, and only the best are drawn: one in each style of line.
const MAX_CURVES: usize = 60;
const BEST_CURVES: usize = 21;

impl Lab {
    /// Draws the learning curves of some runs. A sweep gives each setting's mean, in a band.
    ///
    /// The monitor.csv or progress.csv of Stable-Baselines3, or their folder, may stand for a run.
    ///
    /// One run or sweep is drawn as its config's `[plot]` says, unless `options` say what to draw.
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
        if let ([only], false) = (runs, options.chooses_data()) {
            options = options.over(own_options(only.as_ref())?);
        }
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
            // Each seed has other levels.
            Some(environment) if !environment.is_drawn_from_run_seed => {
                baselines::measure(environment, notes)
            }
            _ => Ok(Vec::new()),
        };
        self.draw(groups, environment.as_ref(), &options, notes, measure)
    }

    /// Each column of a run's log, by name, with NaN for an empty cell. A log without rows gives
    /// empty columns.
    pub fn curves(&self, run: &Path, source: Source) -> Result<Vec<(String, Array1<f64>)>> {
        let log = source.read_even_if_empty(run)?;
        log.column_names()
            .map(|name| Ok((name.to_owned(), log.with_gaps(name)?.to_owned())))
            .collect()
    }

    fn best_of(&self, groups: Vec<Group>) -> Result<Vec<Group>> {
        let first = self.environment_of_group(&groups[0]);
        let objective = first.map_or(Objective::Return, |environment| environment.objective());
        let scored = groups.into_iter().map(|group| Ok((group.last_score()?, group)));
        let mut scored = scored.collect::<Result<Vec<_>>>()?;
        scored.order_by(|a, b| objective.order(b.0, a.0));
        Ok(scored.into_iter().take(BEST_CURVES).map(|(_, group)| group).collect())
    }

    /// Draws the figure of a run or a sweep into its folder, and gives the notes on it. A run that has just
    /// been trained knows its environment and its baselines already.
    pub(super) fn plot_own(
        &self,
        folder: &Path,
        known: Option<(&Environment<'_>, &[Baseline])>,
    ) -> Result<Vec<String>> {
        let mut options = own_options(folder)?;
        let mut notes = Vec::new();
        for file in options.out.take().into_iter().chain([PLOT_FILE.into()]) {
            options.out = Some(folder.join(file));
            let plot = match known {
                Some((environment, baselines)) => {
                    let groups = vec![Group::of_run(folder)];
                    self.draw(groups, Some(environment), &options, Vec::new(), |_| {
                        Ok(baselines.to_vec())
                    })
                }
                None => self.plot(&[folder], &options),
            };
            notes = plot?.notes;
        }
        Ok(notes)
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
        let is_csv =
            file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        let picture = (!is_csv).then(|| Picture::at(&file)).transpose();
        let picture = picture.map_err(|error| {
            error.fix("end the name in .png or .svg, or for the numbers in .csv")
        })?;
        if let Some(size) = options.size {
            Page::check_size(size)?;
        }
        options.check_limits()?;
        let info = environment.map(Environment::info);
        let env = info.as_ref().map(|info| info.spec.clone());
        if options.values {
            notes.extend(self.plot_values(&groups, options, picture.as_ref())?);
            return Ok(Plot { file, env, baselines: Vec::new(), notes });
        }
        let by_steps;
        let mut figure = Figure::new(options, info.as_ref(), &groups)?;
        let curves = if let Some(by) = &options.by {
            let read = |column: &String| read_scores(&groups, column, figure.source, &mut notes);
            let scores = figure.columns.iter().map(read).collect::<Result<Vec<_>>>()?;
            let Some(curves) = figure.curves_by_key(by, &scores)? else {
                let bars = figure.bar_chart(&scores);
                match &picture {
                    Some(picture) => chart::write(&bars, picture)?,
                    None => files::write_whole(&file, &[numbers::of_bars(&bars).as_bytes()])?,
                }
                return Ok(Plot { file, env, baselines: Vec::new(), notes });
            };
            curves
        } else {
            let read = |group| Logs::read(group, figure.source, &figure.columns, &mut notes);
            let logs = groups.iter().map(read).collect::<Result<Vec<_>>>()?;
            let mut uncounted = labels(&groups).into_iter().zip(&logs).collect::<Vec<_>>();
            uncounted.retain(|(_, logs)| !logs.count_episodes());
            let against_episodes = if options.x != XAxis::Episodes {
                None
            } else if !uncounted.is_empty() {
                Some("not every log counts episodes")
            } else {
                differ_in_envs(&groups)
                    .then_some("a run with parallel environments logs the episodes of only one")
            };
            if let Some(why) = against_episodes {
                by_steps = PlotOptions { x: XAxis::Steps, ..options.clone() };
                figure = Figure::new(&by_steps, info.as_ref(), &groups)?;
                notes.push(format!("{why}, so the x axis counts steps"));
            }
            for (label, _) in uncounted {
                notes.push(format!("{label} is not smoothed, since it counts no episodes"));
            }
            check_values(&groups, &logs, &figure.columns, &mut notes)?;
            figure.learning_curves(&logs)?
        };
        let has_levels = figure.columns.iter().any(|column| has_baselines(column));
        let baselines = if options.no_baselines || !has_levels {
            Vec::new()
        } else {
            measure_baselines(&mut notes)?
        };
        let curves = figure.curve_chart(curves, &baselines);
        let hidden = curves.hidden_curves();
        if picture.is_some() && !hidden.is_empty() {
            notes.push(format!("these curves lie beyond `xlim` or `ylim`: {}", hidden.join(", ")));
        }
        match &picture {
            Some(picture) => chart::write(&curves, picture)?,
            None => files::write_whole(&file, &[numbers::of_curves(&curves).as_bytes()])?,
        }
        Ok(Plot { file, env, baselines, notes })
    }

    /// A sweep's setting goes by its first seed. The exact values are the baseline.
    fn plot_values(
        &self,
        groups: &[Group],
        options: &PlotOptions,
        picture: Option<&Picture>,
    ) -> Result<Vec<String>> {
        let picture = picture.ok_or_else(|| {
            Error::input("`plot` draws values, and does not write their numbers")
                .fix("use `icelab inspect RUN -o FILE.csv`")
        })?;
        let mut runs = Vec::new();
        for (index, (group, label)) in groups.iter().zip(labels(groups)).enumerate() {
            let run = group.runs.first().ok_or_else(|| {
                Error::input("a sweep that keeps only a summary has no values to draw")
                    .fix("sweep with `sweep.summary = false`")
            })?;
            runs.push((options.labels.get(index).cloned().unwrap_or(label), run.clone()));
        }
        self.draw_values(&runs, !options.no_baselines, options.title.as_deref(), picture)
    }

    pub(super) fn environment_of_group(&self, group: &Group) -> Result<Environment<'_>> {
        match &group.config {
            Some(config) => {
                let mut environment = self.environment_in(config)?;
                environment.resolved = environment.resolved_for_any_seed();
                Ok(environment)
            }
            None => self.environment_of(&Config::read(&group.runs[0])?),
        }
    }

    /// Curves can be drawn without it, so its absence is only a note.
    fn shared_environment(
        &self,
        groups: &[Group],
        notes: &mut Vec<String>,
    ) -> Option<Environment<'_>> {
        let is_foreign =
            |group: &&Group| group.name.is_none() && Sb3Files::at(&group.runs[0]).is_some();
        let (foreign, own): (Vec<&Group>, Vec<&Group>) = groups.iter().partition(is_foreign);
        let of = |group: &Group| self.environment_of_group(group);
        let shared = of(own.first()?).and_then(|first| {
            for group in &own[1..] {
                if !of(group)?.same_as(&first) {
                    return Err(Error::input("the runs are on different environments"));
                }
            }
            Ok(first)
        });
        let reason = match shared {
            Ok(environment) => {
                if !foreign.is_empty() {
                    let name = environment.entry.name;
                    notes.push(format!(
                        "the logs of Stable-Baselines3 are taken to be of {name} too"
                    ));
                }
                return Some(environment);
            }
            Err(error) => error.cause().to_owned(),
        };
        notes.push(format!("the plot has no baselines: {reason}"));
        None
    }
}

fn differ_in_envs(groups: &[Group]) -> bool {
    groups.len() > 1 && groups.iter().map(envs_of).collect::<HashSet<_>>().len() > 1
}

/// How many parallel environments its learner steps.
fn envs_of(group: &Group) -> u64 {
    let config = match &group.config {
        Some(config) => Config::parse(config),
        None => Config::read(&group.runs[0]),
    };
    config.and_then(|config| config.section("learner")?.count("envs", 1, 1..=u64::MAX)).unwrap_or(1)
}

fn has_baselines(column: &str) -> bool {
    column != TOTAL_RETURN && !EXACT_COLUMNS.contains(&column)
}

/// Names the runs in which a column has nothing but gaps, and refuses a plot with no value at all.
fn check_values(
    groups: &[Group],
    logs: &[Logs],
    columns: &[String],
    notes: &mut Vec<String>,
) -> Result<()> {
    let mut has_any = false;
    for column in columns {
        for (label, logs) in labels(groups).iter().zip(logs) {
            let have_values = logs.have_values(column)?;
            has_any |= have_values.contains(&true);
            let empty = have_values.iter().filter(|&&has| !has).count();
            if empty == have_values.len() {
                notes.push(format!("`{column}` is empty in {label}, which has no curve of it"));
            } else if empty > 0 {
                let seeds = number::counted(empty as u64, "seed");
                notes.push(format!("the mean `{column}` of {label} leaves out {seeds} with none"));
            }
        }
    }
    if has_any { Ok(()) } else { Err(columns::empty(&columns[0], &labels(groups).join(", "))) }
}

/// For each run of each group, the mean over all its training, or its last evaluation.
fn read_scores(
    groups: &[Group],
    column: &str,
    source: Source,
    notes: &mut Vec<String>,
) -> Result<Vec<Vec<f64>>> {
    let read_group = |index: usize| {
        let mut notes = Vec::new();
        (groups[index].scores(column, source, source == Source::Train, &mut notes), notes)
    };
    let mut scores = Vec::new();
    for (own_scores, own_notes) in parallel::map(machine::cores(), groups.len(), &read_group) {
        scores.push(own_scores?);
        notes.extend(own_notes);
    }
    Ok(scores)
}
