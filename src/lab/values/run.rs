//! What runs have learned, beside the exact values of their own discount.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::exact::discount_of;
use super::file::{ValuesFile, page};
use super::named::{maps, no_picture};
use super::plane::Plane;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::files;
use crate::lab::Lab;
use crate::lab::config::Config;
use crate::lab::environment::Environment;
use crate::learn::aids::TARGET_KEY;
use crate::learn::learner::Learned;
use crate::policy::learned::Policy;
use crate::policy::state::State;
use crate::policy::state_values;
use crate::registry::listed::{Listed, Scope};
use crate::report::chart::Picture;
use crate::report::picture::{self, ValueLayers};
use crate::report::values::{Csv, ValueTable};
use crate::search::stages;
use crate::search::sweeps::Sweeper;
use crate::search::values::Values;
use crate::store::policy::SavedPolicy;

/// The learned values are what was asked for, so the exact ones get only this long.
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// What a run has learned.
#[non_exhaustive]
pub struct RunValues {
    /// The environment and its settings.
    pub env: String,
    /// Every state where they can be listed, a grid of them where they are two real numbers, and else those
    /// that training visited.
    pub table: ValueTable,
    /// What is left out, and why.
    pub notes: Vec<String>,
    listed: Option<Listed>,
    plane: Option<Plane>,
    /// On a plane, V(s) of a stochastic policy that estimates it.
    critic: Option<Vec<f64>>,
    /// What is drawn there for one that does not.
    certainties: Option<Vec<f64>>,
}

impl Lab {
    /// A run's values by state and action, beside the optimal ones for its discount factor.
    pub fn values(&self, run: &Path) -> Result<RunValues> {
        Ok(self.values_of(run, true)?.0)
    }

    /// Writes the values of runs into a CSV file, or draws them into a PNG or an SVG, and gives the notes.
    /// With `exact`, a picture has the exact values too.
    pub fn save_values(&self, runs: &[PathBuf], out: &Path, exact: bool) -> Result<Vec<String>> {
        let file = ValuesFile::at(out)?;
        if runs.is_empty() {
            return Err(Error::input("no run is named").fix("name one or more run folders"));
        }
        let runs: Vec<_> =
            runs.iter().map(|run| (run.display().to_string(), run.clone())).collect();
        match file {
            ValuesFile::Csv(path) => self.write_values(&runs, &path),
            ValuesFile::Picture(picture) => self.draw_values(&runs, exact, None, &picture),
        }
    }

    /// Draws runs, each under its label, and gives the notes. With `exact`, the first run's exact values follow.
    pub(crate) fn draw_values(
        &self,
        runs: &[(String, PathBuf)],
        exact: bool,
        title: Option<&str>,
        picture: &Picture,
    ) -> Result<Vec<String>> {
        let mut sets = Vec::new();
        let mut exact_set = None;
        let mut envs: Vec<String> = Vec::new();
        let mut notes = Vec::new();
        let mut usual_title = "Learned values";
        for (label, run) in runs {
            let needs_exact = exact && sets.is_empty();
            let (mut values, environment) = self.values_of(run, needs_exact)?;
            if values.certainties.is_some() {
                usual_title = "Learned policy";
            }
            let is_alone = runs.len() == 1 && !exact;
            sets.push(values.layers(&environment, if is_alone { "" } else { label })?);
            notes.append(&mut values.notes);
            if let Some(optimal) = values.table.optimal.take() {
                let table = &mut values.table;
                table.values = Arc::unwrap_or_clone(optimal);
                if !table.is_best.is_empty() {
                    table.is_best = table.values.best_actions();
                }
                exact_set = Some(values.layers(&environment, "exact")?);
            }
            if !envs.contains(&values.env) {
                envs.push(values.env);
            }
        }
        sets.extend(exact_set);
        let mut subtitle = envs.join("; ");
        if let [(label, _)] = runs {
            subtitle = format!("{label} on {subtitle}");
        }
        let title = title.unwrap_or(usual_title).to_owned();
        picture::write_values(&sets, &page(title, subtitle), picture)?;
        Ok(notes)
    }

    fn write_values(&self, runs: &[(String, PathBuf)], path: &Path) -> Result<Vec<String>> {
        let mut all = Vec::new();
        let mut notes = Vec::new();
        for (_, run) in runs {
            let mut values = self.values(run)?;
            notes.append(&mut values.notes);
            all.push(values.table);
        }
        let tables: Vec<_> = runs.iter().map(|run| run.0.as_str()).zip(&all).collect();
        if let Some((other, _)) =
            tables.iter().find(|own| own.1.csv_columns() != all[0].csv_columns())
        {
            let cause =
                format!("{} and {other} have learned different kinds of numbers", runs[0].0);
            return Err(Error::input(cause).fix("write a file for each"));
        }
        let label_column = (runs.len() > 1).then_some("run");
        let text = Csv { tables: &tables, label_column, has_state_values: false }.text();
        files::write_whole(path, &[text.as_bytes()])?;
        Ok(notes)
    }

    /// The one way from a run to its values.
    fn values_of(&self, run: &Path, with_exact: bool) -> Result<(RunValues, Environment<'_>)> {
        let saved = SavedPolicy::read(run)?;
        let environment = self.environment_of(&Config::read(&saved.folder)?)?;
        environment.check_fit(&saved)?;
        let learned = environment.restore(&saved)?;
        let listed = environment.list_if_possible()?;
        let env = environment.problem.env(environment.step_limit);
        let plane = Plane::of(&*env).filter(|_| listed.is_none());
        let (critic, certainties) = match (&plane, &learned) {
            (Some(plane), Learned::Policy { policy, .. }) => match plane.state_values(&**policy) {
                None => (None, plane.certainties(&**policy)),
                critic => (critic, None),
            },
            _ => (None, None),
        };
        let mut table =
            environment.learned_table(&saved, learned, listed.as_ref(), plane.as_ref())?;
        let mut notes = Vec::new();
        table.optimal = match with_exact.then(|| environment.exact_for(&saved, listed.as_ref())) {
            Some(Err(error)) if error.kind() == ErrorKind::Interrupted => return Err(error),
            Some(Err(error)) => {
                notes.push(format!("{} has no exact values: {}", run.display(), error.cause()));
                None
            }
            solved => solved.transpose()?.map(Arc::new),
        };
        let env = environment.to_string();
        Ok((RunValues { env, table, notes, listed, plane, critic, certainties }, environment))
    }
}

impl Environment<'_> {
    /// `None` if its states cannot be listed, or are too many.
    pub(super) fn list_if_possible(&self) -> Result<Option<Listed>> {
        if !self.is_listable() {
            return Ok(None);
        }
        match self.problem.list(Scope::Shown, &self.deadline()) {
            Err(error) if error.is_out_of_reach() => Ok(None),
            listed => listed.map(Some),
        }
    }

    /// As yet without the exact values.
    fn learned_table(
        &self,
        saved: &SavedPolicy,
        learned: Learned,
        listed: Option<&Listed>,
        plane: Option<&Plane>,
    ) -> Result<ValueTable> {
        let deadline = self.deadline();
        let policy = match &learned {
            Learned::Policy { policy, .. } => Some(Arc::clone(policy)),
            Learned::ActionValues(_) => None,
        };
        let (names, ratings) = match (listed, plane, &policy) {
            (Some(listed), ..) => (
                self.names_in(listed, &deadline)?,
                self.learned_values(listed, learned, &deadline)?,
            ),
            (_, Some(plane), Some(policy)) => (Arc::clone(&plane.names), plane.ratings(&**policy)?),
            _ => self.visited_rows(saved)?,
        };
        let actions = names.actions.len();
        if self.predicted_by(saved)?.is_some() {
            let v = match (listed, plane, policy) {
                (Some(listed), _, Some(policy)) => self.state_values(listed, &*policy),
                (_, Some(plane), Some(policy)) => plane.state_values(&*policy).unwrap_or_default(),
                _ => saved.tensors.get(state_values::VALUES)?,
            };
            let values = Values::predicted(v, actions);
            return Ok(ValueTable {
                names,
                values,
                is_best: Vec::new(),
                optimal: None,
                is_stochastic: false,
            });
        }
        let is_stochastic = policy.is_some_and(|policy| policy.is_stochastic());
        let mut values = Values::learned(ratings, actions);
        let is_best = values.best_actions();
        if is_stochastic {
            values.v.fill(f64::NAN);
        }
        Ok(ValueTable { names, values, is_best, optimal: None, is_stochastic })
    }

    fn state_values(&self, listed: &Listed, policy: &dyn Policy) -> Vec<f64> {
        let mut env = self.problem.env(self.step_limit);
        let mut key = env.blank_key();
        let value = |s| {
            listed.states.place(s, &mut *env);
            policy.state_value(State::of(&*env, &mut key)).unwrap_or(f64::NAN)
        };
        (0..listed.mdp.state_count()).map(value).collect()
    }

    /// The agent whose values a run has learned, if it is one of prediction.
    pub(super) fn predicted_by(&self, saved: &SavedPolicy) -> Result<Option<String>> {
        match self.lab.registry.learner(&saved.kind) {
            Some(entry) if entry.predicts() => saved.learner.text(TARGET_KEY),
            _ => Ok(None),
        }
    }

    /// What the run's values should be: the optimal ones, or those of the agent that it predicts.
    fn exact_for(&self, saved: &SavedPolicy, listed: Option<&Listed>) -> Result<Values> {
        let unlisted = || Error::input("its states cannot be listed, or are too many");
        let listed = listed.ok_or_else(unlisted)?;
        let unlike = || Error::input("it has learned to count steps, and not rewards");
        let gamma = discount_of(&saved.learner).ok_or_else(unlike)?;
        let deadline = self.deadline().or_after(TIME_LIMIT);
        let pi = self.policy_in(listed, self.predicted_by(saved)?.as_deref(), &deadline)?;
        stages::at_end(
            &mut Sweeper::new(&listed.mdp, gamma, deadline, &*self.lab.on_solving),
            pi.as_deref(),
            None,
        )
    }
}

impl RunValues {
    fn layers(&mut self, environment: &Environment<'_>, label: &str) -> Result<ValueLayers> {
        if let Some(plane) = self.plane.take() {
            let are_probabilities = self.certainties.is_some();
            let heat = self.critic.take().or(self.certainties.take());
            if let Some(heat) = heat.filter(|_| self.table.is_stochastic) {
                self.table.values.v = heat;
            }
            let layers = ValueLayers::new(label, maps(&[plane.grid], &self.table));
            return Ok(ValueLayers { are_probabilities, ..layers });
        }
        if self.table.is_stochastic {
            return Err(Error::input("that run's policy gives probabilities, and has no values to draw")
                .fix("write them to a .csv file, or draw its exact values: icelab solve RUN --policy RUN -o FILE"));
        }
        environment.layers(label, self.listed.as_ref().ok_or_else(no_picture)?, &self.table)
    }
}
