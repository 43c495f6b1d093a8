//! Eligibility traces (Sutton and Barto, chapter 12): SARSA(λ), Expected SARSA(λ) and Watkins's Q(λ).
//! A step's TD error δ, which is that of the one-step learner, also updates the steps before it.
//!
//! ```text
//! z(S, A) ← 1, or z(S, A) + 1 if traces accumulate
//! Q(s, a) ← Q(s, a) + α δ z(s, a)   for all s and a
//! z(s, a) ← γ λ z(s, a)
//! ```

use super::episode::Episode;
use super::learner::Learner;
use super::update_rule::{Target, UpdateRule};
use crate::base::error::Result;
use crate::base::settings::{Key, Settings};
use crate::policy::q_table::QTable;
use crate::policy::sample_counts::is_sample_average;

pub(super) const KEYS: &[Key] = &[
    Key::new("lambda", "how far back eligibility traces reach, from 0 (none, the default) to 1"),
    Key::new("trace", "replacing (the default) or accumulating: what a second visit does"),
];

/// Fainter traces are dropped, so that a step's work does not grow with the episode.
pub(super) const FAINTEST: f64 = 1e-6;

struct Traces {
    target: Target,
    lambda: f64,
    accumulates: bool,
    eligible: Eligible,
}

/// The learner with traces if `lambda` is above 0, and otherwise `one_step`.
pub(super) fn read_or(
    one_step: impl Learner<Policy = QTable>,
    target: Target,
    settings: &mut Settings,
) -> Result<Box<dyn Learner<Policy = QTable>>> {
    let lambda = settings.number("lambda", 0.0, 0.0..=1.0)?;
    let accumulates = settings.choice("trace", &[("replacing", false), ("accumulating", true)])?;
    if lambda == 0.0 {
        return Ok(Box::new(one_step));
    }
    check_step_size(settings)?;
    Ok(Box::new(Traces { target, lambda, accumulates, eligible: Eligible::default() }))
}

pub(super) fn check_step_size(settings: &Settings) -> Result<()> {
    if is_sample_average(settings) {
        return Err(settings
            .error(
                "alpha",
                "cannot be 1/n with eligibility traces, which update a value between its visits",
            )
            .fix("give a number or a schedule, or leave `lambda` out"));
    }
    Ok(())
}

impl Learner for Traces {
    type Policy = QTable;

    fn learn_episode(&mut self, q: &mut QTable, episode: &mut Episode<'_>) -> Result<()> {
        let alpha = episode.alpha();
        self.eligible.0.clear();
        let mut s = q.visit(episode.state())?;
        let mut a = episode.explore(q.row(s))?;
        loop {
            let step = episode.step(a)?;
            self.eligible.visit(q.entry(s, a), self.accumulates);
            if step.terminated {
                return self.update(q, alpha * (step.reward - q.get(s, a)), 0.0);
            }
            let next_s = q.visit(episode.state())?;
            let next_a = episode.explore(q.row(next_s))?;
            let next_value = match self.target {
                Target::Max => q.max(next_s),
                Target::NextAction => q.get(next_s, next_a),
                Target::Expectation => episode.expectation(q.row(next_s)),
            };
            let td_error = step.reward + step.gamma * next_value - q.get(s, a);
            // Off-policy, what follows an exploring action says nothing of the greedy policy.
            let is_cut = self.target == Target::Max && q.get(next_s, next_a) < next_value;
            self.update(q, alpha * td_error, if is_cut { 0.0 } else { step.gamma * self.lambda })?;
            if step.truncated {
                return Ok(());
            }
            s = next_s;
            a = next_a;
        }
    }

    fn update_rule(&self) -> UpdateRule {
        UpdateRule::Traces(self.target)
    }

    fn bytes_per_value(&self) -> [u64; 2] {
        [size_of::<(usize, f64)>() as u64, 0]
    }
}

impl Traces {
    fn update(&mut self, q: &mut QTable, change: f64, decay: f64) -> Result<()> {
        self.eligible.update(decay, |entry, z| q.add_to_entry(entry, z, change))
    }
}

/// Entries of a table, each with its trace.
#[derive(Default)]
pub(super) struct Eligible(Vec<(usize, f64)>);

impl Eligible {
    pub fn visit(&mut self, entry: usize, accumulates: bool) {
        match self.0.iter_mut().find(|eligible| eligible.0 == entry) {
            Some((_, trace)) if accumulates => *trace += 1.0,
            Some((_, trace)) => *trace = 1.0,
            None => self.0.push((entry, 1.0)),
        }
    }

    /// Hands each entry and its trace to `update`, and lets the traces decay.
    #[inline]
    pub fn update(
        &mut self,
        decay: f64,
        mut update: impl FnMut(usize, f64) -> Result<()>,
    ) -> Result<()> {
        for (entry, trace) in &mut self.0 {
            update(*entry, *trace)?;
            *trace *= decay;
        }
        self.0.retain(|(_, trace)| trace.abs() >= FAINTEST);
        Ok(())
    }
}
