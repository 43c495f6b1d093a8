//! A run that is being watched. A table's episodes are recorded and played step by step; any policy
//! can play an episode of its own, which is only for show.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::setup::Setup;
use super::{Order, grids, panel};
use crate::base::canvas::Canvas;
use crate::base::error::Result;
use crate::base::files;
use crate::browser::{board, slides};
use crate::env::capability::{ILLEGAL, highest};
use crate::env::rules::Action;
use crate::env::simulator::Status;
use crate::eval::frame::Moment;
use crate::eval::objective::Objective;
use crate::lab::Lab;
use crate::lab::experiment::Experiment;
use crate::lab::train::live::LiveRun;
use crate::learn::entry::Family;
use crate::learn::recording::{self, Recording};
use crate::policy::atlas::Atlas;
use crate::policy::learned::Policy;
use crate::policy::state::State;
use crate::report::spelling;
use crate::store::columns::RMS_ERROR;
use crate::store::log::Log;
use crate::store::policy::SavedPolicy;
use crate::store::{CURVE_FILE, EVAL_FILE};

/// A network is asked about each of them for every picture.
const MAX_RATED_STATES: usize = 1000;
const FOLDER: &str = "learning";
/// Of one order's steps, no more than an episode or so many are recorded. At slow speeds that is all.
const MOST_RECORDED: usize = 8;

pub(in crate::browser) struct Training {
    pub(super) run: LiveRun,
    /// That of the run which is shown: this one, or one that was opened.
    folder: PathBuf,
    /// Where the states lie whose values are drawn.
    atlas: Arc<Atlas>,
    /// `None` without a table.
    shown: Option<Recording>,
    /// How many updates after the step's own the one comes that is spelled out.
    update: usize,
    /// The last picture of the demonstration, and the action that was taken in it.
    last_move: Option<(Canvas, Action)>,
}

impl Training {
    pub(super) fn begin(lab: &'static Lab, setup: &Setup) -> Result<(Self, Value)> {
        let experiment = lab.experiment(&setup.config(lab)?)?;
        let environment = &experiment.environment;
        let mut notes = Vec::new();
        let learner = experiment.trainer.learner();
        let has_table = recording::has_table(learner) && !environment.entry.is_game;
        let mut atlas = Atlas::default();
        if learner.policy().is_some() && !environment.entry.is_game {
            atlas = environment.atlas_with(!has_table)?;
        }
        if atlas.states.len() > if has_table { grids::MAX_STATES } else { MAX_RATED_STATES } {
            notes.push("there are too many states to draw their values".to_owned());
            atlas = Atlas::default();
        }
        let atlas = Arc::new(atlas);
        let opened = setup.run.as_deref().map(Path::new);
        let policy = opened.map(SavedPolicy::read).transpose()?;

        let measure = match experiment.opponents.last() {
            Some(opponent) => &opponent.column,
            None if experiment.learner.predicts()
                && experiment.curve_columns().iter().any(|name| name == RMS_ERROR) =>
            {
                RMS_ERROR
            }
            None if environment.objective() == Objective::FewestSteps => "mean_steps",
            None => "mean_return",
        };
        let mode = match experiment.learner.family {
            _ if has_table => "table",
            Family::OwnPolicy if !environment.entry.is_game => "network",
            _ => "large",
        };
        let env = environment.live(None)?;
        let actions = (0..env.action_count()).map(|action| env.action_name(action));
        let mut reply = settings(&experiment);
        reply["mode"] = json!(mode);
        reply["learner"] = json!(experiment.learner.name);
        reply["grids"] = json!(atlas.grids.iter().map(grids::grid).collect::<Value>());
        reply["actions"] = json!(actions.collect::<Value>());
        reply["is_stochastic"] = learner.policy().is_some_and(Policy::is_stochastic).into();
        reply["measure"] = json!(measure);

        let own_folder = Path::new(FOLDER);
        for file in files::below(own_folder) {
            files::remove(&own_folder.join(file))?;
        }
        let mut run = LiveRun::begin(experiment, own_folder)?;
        if let Some(policy) = &policy {
            run.adopt(policy)?;
        }
        let shown = if has_table { run.values(&atlas) } else { None };
        reply["states"] = atlas.states.iter().map(|state| atlas.name(&state.key)).collect();
        reply["notes"] = json!(notes);
        let folder = opened.unwrap_or(own_folder).to_owned();
        let mut training = Self { run, folder, atlas, shown, update: 0, last_move: None };
        reply["view"] = training.view();
        Ok((training, reply))
    }

    pub(super) fn respond(&mut self, lab: &'static Lab, order: Order) -> Result<Value> {
        let update = std::mem::take(&mut self.update);
        match order {
            Order::Advance { count, milliseconds } => {
                self.advance(count, Duration::from_millis(milliseconds))?;
            }
            Order::Skip => {
                self.advance(Some(1), Duration::MAX)?;
                if let Some(shown) = &mut self.shown {
                    shown.go_to(usize::MAX);
                }
            }
            Order::Back => {
                if let Some(shown) = &mut self.shown {
                    shown.go_to(shown.at().saturating_sub(1));
                }
            }
            Order::NextUpdate => self.update = update + 1,
            // Its last episode is still on show.
            Order::Steer { .. } if self.run.is_over => {}
            Order::Steer { setup } => {
                self.run.steer(lab.experiment(&setup.config(lab)?)?)?;
                let mut view = self.view();
                view["changed"] = settings(self.run.experiment());
                return Ok(view);
            }
            Order::Demonstrate { frames } => {
                return (0..frames).map(|_| self.demonstrate()).collect();
            }
            Order::Logs { known } => {
                self.update = update;
                self.run.flush_logs()?;
                return Ok(json!([
                    self.log(CURVE_FILE, known[0])?,
                    self.log(EVAL_FILE, known[1])?
                ]));
            }
            Order::Save => {
                self.run.save()?;
                return Ok(json!(self.folder));
            }
        }
        Ok(self.view())
    }

    /// Of more steps than the episode on show has left, those before a last episode are not recorded.
    fn advance(&mut self, count: Option<u64>, time: Duration) -> Result<()> {
        let Some(shown) = &mut self.shown else {
            return self.run.train(count.unwrap_or(u64::MAX), time);
        };
        let atlas = &self.atlas;
        let Some(count) = count else {
            let trained = self.run.train(u64::MAX, time);
            self.shown = self.run.values(atlas);
            return trained;
        };
        if shown.at() < shown.step_count() {
            shown.go_to(shown.at().saturating_add(count.try_into().unwrap_or(usize::MAX)));
            return Ok(());
        }
        let unrecorded = count.saturating_sub(shown.step_count().max(MOST_RECORDED) as u64);
        self.run.train(unrecorded, time)?;
        self.shown = if self.run.is_over {
            self.run.values(atlas)
        } else {
            self.run.record_episode(atlas)?
        };
        if let Some(shown) = &mut self.shown {
            shown.go_to((count - unrecorded) as usize);
        }
        Ok(())
    }

    fn demonstrate(&mut self) -> Result<Value> {
        let trainer = &mut self.run.experiment_mut().trainer;
        let env = trainer.on_show().fork();
        let mut key = env.blank_key();
        let state = (env.status() == Status::Running).then(|| State::of(env.state(), &mut key));
        let state = state.and_then(|state| self.atlas.find(state.key));
        let frame = trainer.demonstrate()?;
        let actions = frame.actions.iter().filter(|action| action.legal).map(|action| {
            json!({ "name": action.name, "value": action.rating(), "is_chosen": action.chosen })
        });
        let chosen = frame.actions.iter().position(|action| action.chosen);
        let next_move = chosen.map(|action| (frame.board.clone(), action));
        let last_move = std::mem::replace(&mut self.last_move, next_move);
        Ok(json!({
            "board": board_after(last_move, &frame.board),
            "state": state,
            "step": frame.step,
            "total_reward": frame.total_reward,
            "is_last": matches!(frame.moment, Moment::Over(_)),
            "actions": actions.collect::<Value>(),
        }))
    }

    /// Each column's rows after the `known` ones. An opened run may have no logs.
    fn log(&self, file: &str, known: usize) -> Result<Value> {
        let path = self.folder.join(file);
        let mut columns = serde_json::Map::new();
        if files::is_file(&path) {
            let log = Log::read(&path)?;
            for name in log.column_names() {
                let Ok(column) = log.with_gaps(name) else { continue };
                columns.insert(name.to_owned(), column.iter().skip(known).copied().collect());
            }
        }
        Ok(columns.into())
    }

    fn view(&mut self) -> Value {
        let progress = self.run.progress();
        let mut view = json!({
            "episodes": progress.episodes,
            "steps": progress.steps,
            "seconds": progress.seconds,
            "share": progress.share_done,
            "is_over": self.run.is_over,
            "is_steered": self.run.is_steered(),
            "dials": panel::dials(self.run.experiment(), self.run.done()),
            "notes": self.run.take_notes(),
        });
        if let Some(shown) = &self.shown {
            add_recording(&mut view, shown, self.update);
        } else if let Some(policy) = self.run.experiment().trainer.learner().policy() {
            let predicts = self.run.experiment().learner.predicts();
            let rate = |state: State<'_>| {
                let q = if predicts { Vec::new() } else { ratings(policy, state) };
                let most = highest(&q);
                let v = policy.state_value(state).filter(|_| predicts).unwrap_or(most);
                grids::state(v, &q, |action| q[action] == most)
            };
            view["values"] = self.atlas.states.iter().map(|state| rate(state.state())).collect();
        }
        view
    }
}

/// With the way that its pieces came, from the picture before and by an action.
fn board_after(last_move: Option<(Canvas, Action)>, board: &Canvas) -> Value {
    let mut json = board::json(board);
    if let Some((Canvas { scene: Some(before), .. }, action)) = &last_move
        && let Some(after) = &board.scene
    {
        json["scene"]["slides"] = slides::between(before, *action, after).into();
    }
    json
}

fn settings(experiment: &Experiment<'_>) -> Value {
    json!({
        "environment": panel::environment(&experiment.environment),
        "config": experiment.to_toml(&experiment.resolved),
        "keys": panel::all_keys(experiment),
    })
}

/// By action, a value or a probability. If the policy has diverged, training says so.
fn ratings(policy: &dyn Policy, state: State<'_>) -> Vec<f64> {
    if let Some(probabilities) = policy.shown_probabilities(state) {
        return probabilities;
    }
    let mut ratings = vec![ILLEGAL; state.inner.action_count()];
    if policy.rate_legal(state, &mut ratings).is_err() {
        ratings.fill(ILLEGAL);
    }
    ratings
}

fn rated(shown: &Recording, s: usize) -> Value {
    let values = shown.values(s);
    let most = highest(values);
    let q = if shown.is_prediction { &[] } else { values };
    grids::state(most, q, |action| values[action] == most && most != ILLEGAL)
}

/// The run is ahead of the step on show, so the counts become those of that step.
fn add_recording(view: &mut Value, shown: &Recording, update: usize) {
    view["values"] = (0..shown.atlas.states.len()).map(|s| rated(shown, s)).collect();
    if shown.step_count() == 0 {
        if shown.rates.done.steps == 0 {
            view["start_state"] = json!(shown.path()[0]);
            view["start"] = board::json(&shown.env().render());
        }
        return;
    }
    let is_at_end = shown.at() == shown.step_count();
    if !is_at_end {
        view["episodes"] = shown.rates.done.episodes.into();
        view["steps"] = (shown.rates.done.steps + shown.at() as u64).into();
    }
    // The last episode is played to its end first.
    view["is_over"] = false.into();
    let explained = shown.explain(update);
    let before = shown.path().iter().rev().nth(1).copied().flatten();
    let latest = shown.path().iter().rev().flatten().next().copied();
    view["lines"] =
        json!(explained.as_ref().map(|step| spelling::update_lines(step, shown.rule, "")));
    view["updated"] = json!(before);
    let last_move =
        shown.last_step().map(|step| (shown.env_at(shown.at() - 1).render(), step.action));
    view["moment"] = json!({
        "board": board_after(last_move, &shown.env().render()),
        "episode": shown.rates.done.episodes + 1,
        "step": shown.at(),
        "total_reward": shown.env().total_reward(),
        "is_last": is_at_end,
        "updates": explained.map_or(0, |step| step.updates),
        "state": latest,
        "focus": before.or(latest).map(|s| json!({ "name": shown.state_name(s), "values": rated(shown, s) })),
        "action": shown.last_step().map(|step| step.action),
    });
}
