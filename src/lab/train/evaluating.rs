//! The periodic evaluation of a run, and its best policy.

use super::folder::write_config;
use super::running::Run;
use super::supervisor::TICK;
use crate::base::clock::Instant;
use crate::base::deadline::interrupted;
use crate::base::error::{ErrorKind, Result};
use crate::base::seed::Stream;
use crate::eval::play::{Played, Series};
use crate::eval::record;
use crate::eval::summary::Summary;
use crate::eval::tally::Tally;
use crate::lab::plan::Keep;
use crate::policy::agent::Strategy;
use crate::store::policy::Provenance;
use crate::store::{BEST_FOLDER, START_FILE};
use std::sync::Arc;

/// Under a budget of time, an evaluation has at least this many seconds to show its pace.
const LEAST_SECONDS: f64 = 0.5;
const LARGEST_BATCH: u64 = 1 << 16;

impl Run<'_> {
    /// Gives false, and logs nothing, if the run is asked to stop.
    pub(super) fn evaluate(&mut self) -> Result<bool> {
        if !self.experiment.plan.evaluates_at(self.standing.done) {
            return Ok(true);
        }
        match self.evaluate_in_full() {
            Err(error) if error.kind() != ErrorKind::Interrupted => Err(error),
            Err(_) if self.supervisor.is_asked_to_stop() => Ok(false),
            Err(_) => self.give_up_evaluating().map(|()| true),
            Ok(()) => Ok(true),
        }
    }

    /// The config records it, so that the run still repeats.
    fn give_up_evaluating(&mut self) -> Result<()> {
        let episodes = self.standing.done.episodes;
        self.is_hurried = true;
        self.experiment.end_evaluations(episodes);
        self.notes.push(format!(
            "there is no evaluation from episode {episodes} on, since one would take longer than \
             all of `train.seconds`: lower `eval.episodes` or `env.max_steps`, or give `eval.vs` a \
             quicker agent"
        ));
        self.write_config()
    }

    fn evaluate_in_full(&mut self) -> Result<()> {
        let started = Instant::now();
        let mut tally = Tally::new(self.standing.block.achieved.len());
        let mut summary = Summary::new(self.experiment.environment.info());
        let mut returns = Vec::new();
        let mut scores = Vec::new();
        for index in 0..self.experiment.opponents.len().max(1) {
            let opponent =
                self.experiment.opponents.get(index).map(|opponent| opponent.strategy.clone());
            let first = returns.len();
            self.play(opponent.as_ref(), started.elapsed().as_secs_f64(), |episode| {
                tally.add(episode);
                summary.add(episode);
                returns.push(episode.total_reward);
            })?;
            if opponent.is_some() {
                scores.push(record::score(returns[first..].iter().copied()));
            }
        }
        let labels = self.experiment.opponents.iter().map(|opponent| opponent.label.clone());
        self.scores = labels.zip(scores.clone()).collect();

        let (environment, plan) = (&self.experiment.environment, &self.experiment.plan);
        let label = self.writer.folder.display().to_string();
        let mut evaluation = summary.evaluation(&label, plan.seed);
        evaluation.returns = returns.into();
        let interval = evaluation.ci95.unwrap_or([evaluation.mean_return; 2]);
        let extra = [&scores[..], &interval].concat();
        self.writer.evaluations.row(self.standing.done, self.standing.seconds, &tally, &extra)?;
        self.writer.evaluations.flush()?;
        let score = evaluation.score();
        self.last_evaluation = Some(evaluation);
        let is_best =
            self.best.is_none_or(|best| environment.objective().order(score, best).is_gt());
        // Evaluations under different settings cannot be ranked.
        if is_best && plan.keep != Keep::Curves && !self.standing.steered {
            self.best = Some(score);
            self.save_best()?;
        }
        Ok(())
    }

    /// In batches that grow for as long as they are short. It is halted once its pace shows that,
    /// with the seconds `spent` already, it would outlast the run's whole budget of time.
    fn play(
        &mut self,
        opponent: Option<&Arc<dyn Strategy>>,
        spent: f64,
        mut take: impl FnMut(&Played),
    ) -> Result<()> {
        let (episodes, seed) = (self.experiment.plan.eval_episodes, self.experiment.plan.seed);
        let allowance = self.experiment.plan.budget.seconds - spent;
        let started = Instant::now();
        let mut batch = self.threads as u64;
        let mut first = 0;
        while first < episodes {
            batch = batch.min(episodes - first);
            let due = (allowance * (first + batch) as f64 / episodes as f64).max(LEAST_SECONDS);
            let left = due - started.elapsed().as_secs_f64();
            if left <= 0.0 || self.supervisor.is_asked_to_stop() {
                return Err(interrupted());
            }
            let series = Series {
                stream: Stream::ValidationEpisode,
                seed,
                first,
                episodes: batch,
                threads: self.threads,
                deadline: self.experiment.environment.deadline(),
                on_episode: &|| {},
            };
            let batch_started = Instant::now();
            let play = || self.experiment.player(opponent).play(series);
            self.supervisor.within(f64::INFINITY, left, play)?.iter().for_each(&mut take);
            first += batch;
            if batch_started.elapsed() < TICK {
                batch = (2 * batch).min(LARGEST_BATCH);
            }
            self.keep_house()?;
        }
        Ok(())
    }

    fn save_best(&mut self) -> Result<()> {
        let mut config = self.config_until_now();
        if let Some(start) = config.get_mut("learner").and_then(|keys| keys.get_mut("warm_start")) {
            *start = format!("../{START_FILE}").into();
        }
        let config = self.experiment.to_toml(&config);
        let provenance = Provenance { score: self.best, ..self.provenance() };
        let tensors = self.experiment.policy_tensors()?;
        self.writer.write(|folder| {
            let best = folder.join(BEST_FOLDER);
            write_config(&best, &config, &self.standing, "# It ends at the best evaluation.\n")?;
            self.experiment.save_policy(&best, provenance, &tensors)
        })
    }
}
