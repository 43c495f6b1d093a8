//! Runs that differ only in their seed: a sweep's setting, or one run by itself.

use std::path::{Path, PathBuf};

use super::columns;
use super::log::Log;
use super::outcome::{Outcome, is_finished};
use super::source::Source;
use super::summary::{self, SettingSummary};
use super::sweep::{Described, Manifest, is_sweep, only_a_summary};
use crate::base::error::{Error, Result};

pub(crate) struct Group {
    /// The setting's name; `None` for a run that is not part of a sweep.
    pub name: Option<String>,
    pub values: toml::Table,
    /// The finished trials.
    pub runs: Vec<PathBuf>,
    pub unfinished: usize,
    /// A setting's config as TOML, without the seed.
    pub config: Option<String>,
    /// In place of `runs`, where the trials ran in memory.
    pub summary: Option<SettingSummary>,
}

impl Group {
    pub fn of_run(run: &Path) -> Self {
        Self {
            name: None,
            values: toml::Table::new(),
            runs: vec![run.to_owned()],
            unfinished: 0,
            config: None,
            summary: None,
        }
    }

    /// How many trials have finished.
    pub fn seeds(&self) -> usize {
        self.summary.as_ref().map_or(self.runs.len(), |summary| summary.seeds.len())
    }

    /// Its summary, which holds the training log alone.
    pub fn summary_of(&self, source: Source) -> Result<Option<&SettingSummary>> {
        if self.summary.is_some() && source == Source::Eval {
            return Err(Error::input("a sweep that keeps only a summary makes no evaluations")
                .fix("use its training curves, or sweep with `sweep.summary = false`"));
        }
        Ok(self.summary.as_ref())
    }

    /// Those of its first trial's log; none if that cannot be read.
    pub fn columns(&self, source: Source) -> Vec<String> {
        match &self.summary {
            Some(summary) if source == Source::Train => summary.columns.clone(),
            Some(_) => Vec::new(),
            None => source
                .read(&self.runs[0])
                .iter()
                .flat_map(Log::column_names)
                .map(str::to_owned)
                .collect(),
        }
    }

    /// For each trial, the area under a curve or else its last value. The logs are not held together.
    pub fn scores(
        &self,
        column: &str,
        source: Source,
        is_area: bool,
        notes: &mut Vec<String>,
    ) -> Result<Vec<f64>> {
        let mut scores = Vec::new();
        if let Some(summary) = self.summary_of(source)? {
            let array = if is_area { &summary.area } else { &summary.last };
            scores = summary.log(array).with_gaps(column)?.to_vec();
        }
        for run in &self.runs {
            let log = source.read_for(run, &[column.to_owned()])?;
            notes.extend_from_slice(log.notes());
            scores.push(if is_area { log.area(column)? } else { log.last(column)? });
        }
        if scores.iter().any(|score| score.is_nan()) {
            let name = self.name.clone().unwrap_or_else(|| self.runs[0].display().to_string());
            return Err(columns::empty(column, &format!("a run of {name}")));
        }
        Ok(scores)
    }

    /// The mean over its runs of their last evaluations' return and steps; in a summary, of their last rows'.
    pub fn last_score(&self) -> Result<[f64; 2]> {
        if let Some(summary) = &self.summary {
            let last = summary.log(&summary.last);
            let mean = |column: &str| Ok(last.column(column)?.mean().unwrap_or(0.0));
            return mean("mean_return").and_then(|score| Ok([score, mean("mean_steps")?]));
        }
        let mut mean = [0.0; 2];
        for run in &self.runs {
            let score = last_score(run)?;
            mean = [0, 1].map(|part| mean[part] + score[part] / self.runs.len() as f64);
        }
        Ok(mean)
    }

    /// A sweep's settings, of which at least one has a finished trial; or else `path` as one run.
    pub fn all_in(path: &Path) -> Result<Vec<Self>> {
        let Some((manifest, sweep)) = Manifest::around(path)? else {
            return Ok(vec![Self::of_run(path)]);
        };
        let mut summaries = summary::read(sweep)?;
        let group = |setting: Described| {
            let seeds = manifest.seeds.iter().filter(|_| !manifest.summary);
            let trials = seeds.map(|&seed| setting.trial(sweep, seed));
            let mut group = Self {
                runs: trials.filter(|trial| is_finished(trial)).collect(),
                summary: summaries.remove(&setting.folder),
                name: Some(setting.name),
                values: setting.values,
                config: Some(setting.config),
                unfinished: 0,
            };
            group.unfinished = manifest.seeds.len().saturating_sub(group.seeds());
            group
        };
        let groups: Vec<Self> = manifest.settings.into_iter().map(group).collect();
        if groups.iter().all(|group| group.seeds() == 0) {
            return Err(Error::input(format!(
                "the sweep {} has no finished trial",
                path.display()
            ))
            .fix("run `icelab sweep` again to finish it"));
        }
        Ok(groups)
    }

    /// The groups in all of `paths` that have a finished trial, with a note for what is left out.
    /// Where several paths are given, a setting's name says which it is from.
    pub fn gather(paths: &[&Path], notes: &mut Vec<String>) -> Result<Vec<Self>> {
        let sweeps = paths.iter().filter(|path| is_sweep(path)).count();
        let mut all = Vec::new();
        for path in paths {
            let mut groups = Self::all_in(path)?;
            let unfinished: usize = groups.iter().map(|group| group.unfinished).sum();
            if unfinished > 0 {
                notes.push(format!("{} has trials that failed or have not finished, which are left out: {unfinished}", path.display()));
            }
            for name in
                groups.iter_mut().filter_map(|group| group.name.as_mut()).filter(|_| sweeps > 1)
            {
                *name = format!("{}: {name}", path.file_name().unwrap_or_default().display());
            }
            all.extend(groups.into_iter().filter(|group| group.seeds() > 0));
        }
        Ok(all)
    }
}

/// A run that has no evaluation comes last.
fn last_score(run: &Path) -> Result<[f64; 2]> {
    Ok(Outcome::read(run)?.and_then(|outcome| outcome.score).unwrap_or([f64::MIN, 0.0]))
}

/// Where one run is wanted, a sweep stands for its trial with the best last evaluation.
pub(crate) fn best_trial_or(path: &Path) -> Result<PathBuf> {
    let Some((Manifest { objective, summary, .. }, _)) = Manifest::around(path)? else {
        return Ok(path.to_owned());
    };
    if summary {
        return Err(only_a_summary(path));
    }
    let mut best: Option<([f64; 2], PathBuf)> = None;
    for trial in Group::all_in(path)?.into_iter().flat_map(|group| group.runs) {
        let score = last_score(&trial)?;
        if best.as_ref().is_none_or(|best| objective.order(score, best.0).is_gt()) {
            best = Some((score, trial));
        }
    }
    Ok(best.map_or(path.to_owned(), |best| best.1))
}
