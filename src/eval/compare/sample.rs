//! One agent's side of a comparison.

use crate::base::error::Result;
use crate::eval::evaluation::{Evaluation, OverSeeds, RETURN, STEPS};
use crate::eval::info::EnvInfo;
use crate::eval::play::Played;
use crate::eval::record::RESULT_BOUNDS;
use crate::eval::summary::Summary;
use crate::stats::interval::mean_interval;
use crate::stats::moments::{Moments, range_of};
use crate::stats::seeds::interquartile_mean;

/// An agent's evaluation, and what more a comparison needs of its episodes.
pub(crate) struct Sample {
    pub evaluation: Evaluation,
    /// The agent as it was given, which its label need not be.
    pub given: String,
    /// Of the return and of the steps. For a sweep's setting the samples are its runs.
    pub moments: [Moments; 2],
    /// The range of each over single episodes.
    pub seen: [[f64; 2]; 2],
    /// For each episode, where it is to be paired with another agent's.
    pub steps: Vec<u32>,
    pub forfeited: Vec<bool>,
}

/// How much of each episode a [`Sample`] keeps.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Totals,
    Returns,
    /// All that a test needs to pair it with another agent's episode.
    Paired,
}

impl Sample {
    /// Of the `episodes` that `play` hands over.
    pub fn collect(
        env: EnvInfo,
        agent: &str,
        seed: u64,
        episodes: u64,
        detail: Detail,
        play: impl FnOnce(&mut dyn FnMut(&[Played])) -> Result<()>,
    ) -> Result<Self> {
        let paired = detail == Detail::Paired;
        let keeps_returns = detail != Detail::Totals;
        let room = |is_kept: bool| if is_kept { episodes as usize } else { 0 };
        let mut summary = Summary::new(env);
        let mut returns = Vec::with_capacity(room(keeps_returns));
        let mut steps = Vec::with_capacity(room(paired));
        let mut forfeited = Vec::with_capacity(room(paired));
        play(&mut |chunk| {
            for episode in chunk {
                summary.add(episode);
                if keeps_returns {
                    returns.push(episode.total_reward);
                }
                if paired {
                    steps.push(u32::try_from(episode.steps).unwrap_or(u32::MAX));
                    forfeited.push(matches!(episode.forfeit.as_deref(), Some((false, _))));
                }
            }
        })?;
        let mut sample = Self::new(&summary, agent, seed);
        sample.evaluation.returns = returns.into();
        Ok(Self { steps, forfeited, ..sample })
    }

    pub fn new(summary: &Summary, agent: &str, seed: u64) -> Self {
        let moments = [summary.returns.moments(), summary.steps.moments()];
        let mut seen = moments.map(|moments| moments.range);
        if summary.games.is_some() {
            seen[RETURN] = RESULT_BOUNDS;
        }
        Self {
            evaluation: summary.evaluation(agent, seed),
            given: String::new(),
            moments,
            seen,
            steps: Vec::new(),
            forfeited: Vec::new(),
        }
    }

    /// A setting's, from those of its one or more `runs`.
    pub fn over_seeds(agent: String, runs: &[Self]) -> Self {
        let all = |of: &dyn Fn(&Evaluation) -> f64| -> Vec<f64> {
            runs.iter().map(|run| of(&run.evaluation)).collect()
        };
        let returns = all(&|run| run.mean_return);
        let steps = all(&|run| run.mean_steps);
        let truncated = all(&|run| run.truncated as f64 / run.episodes.max(1) as f64);
        let moments = [Moments::of(&returns), Moments::of(&steps)];
        let seen =
            [RETURN, STEPS].map(|measure| range_of(runs.iter().flat_map(|run| run.seen[measure])));
        let (iqm, iqm_ci95) = interquartile_mean(&returns);
        let mut metrics = runs[0].evaluation.metrics.clone();
        for (name, share) in &mut metrics {
            *share = Moments::of(&all(&|run| run.metric(name).unwrap_or(0.0))).mean;
        }
        let mut forfeit_reasons = Vec::new();
        for forfeit in runs.iter().flat_map(|run| run.evaluation.forfeit_reasons.clone()) {
            forfeit.add_to(&mut forfeit_reasons);
        }
        let evaluation = Evaluation {
            agent,
            episodes: runs.iter().map(|run| run.evaluation.episodes).sum(),
            mean_return: moments[RETURN].mean,
            ci95: mean_interval(&moments[RETURN], seen[RETURN]),
            mean_steps: moments[STEPS].mean,
            steps_ci95: mean_interval(&moments[STEPS], seen[STEPS]),
            truncated: runs.iter().map(|run| run.evaluation.truncated).sum(),
            metrics,
            seconds_per_move: Moments::of(&all(&|run| run.seconds_per_move)).mean,
            forfeit_reasons,
            record: None,
            seeds: Some(OverSeeds { returns, steps, iqm, iqm_ci95, truncated }),
            notes: Vec::new(),
            ..runs[0].evaluation.clone()
        };
        let given = String::new();
        Self { evaluation, given, moments, seen, steps: Vec::new(), forfeited: Vec::new() }
    }
}
