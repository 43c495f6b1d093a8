//! Dynamic programming one sweep at a time, with an account of each, for watching.

use std::cell::RefCell;

use super::mdp::{END, Mdp, value_of};
use super::policy_iteration::PolicyIteration;
use super::sweeps::Sweeper;
use super::values::Values;
use super::{policy_evaluation, value_iteration};
use crate::base::deadline::Deadline;
use crate::base::error::Result;

/// Values have settled once a sweep changes none by more than this share of it,
const SETTLED: f64 = 1e-6;
/// or of this share of the largest, if that is more.
const NEGLIGIBLE: f64 = 1e-9;

/// One state's backup, in its own numbers.
pub(crate) struct Backup {
    pub state: usize,
    pub old: f64,
    pub new: f64,
    /// Those that count toward it, the best or the likeliest first.
    pub actions: Vec<BackedUpAction>,
}

pub(crate) struct BackedUpAction {
    pub action: usize,
    /// π(a | s); `None` in value iteration.
    pub probability: Option<f64>,
    pub q: f64,
    /// For each outcome: its probability, its reward, and the next state's value.
    pub outcomes: Vec<[f64; 3]>,
}

pub(crate) enum Event {
    Start,
    /// How many values it changed, and the backup that changed one most.
    Sweep(usize, Option<Backup>),
    /// In how many states the policy changed.
    Improvement(usize),
}

pub(crate) struct Stepwise {
    pub gamma: f64,
    pub v: Vec<f64>,
    /// The policy that sweeps evaluate; `None` in value iteration.
    pi: Option<Vec<f64>>,
    iteration: Option<PolicyIteration>,
    /// With one, sweeps work in place.
    order: Option<Vec<u32>>,
    /// The most sweeps or, in policy iteration, improvements.
    limit: u64,
    pub sweeps: u64,
    pub improvements: u64,
    pub last: Event,
    pub has_settled: bool,
    pub is_over: bool,
}

fn sweeper(mdp: &Mdp, gamma: f64) -> Sweeper<'_> {
    Sweeper::new(mdp, gamma, Deadline::NONE, &|_, _| {})
}

impl Stepwise {
    /// Value iteration or, given `pi`, policy evaluation, from 0.
    pub fn new(
        mdp: &Mdp,
        gamma: f64,
        pi: Option<Vec<f64>>,
        order: Option<Vec<u32>>,
        limit: u64,
    ) -> Self {
        Self {
            gamma,
            v: vec![0.0; mdp.state_count()],
            pi,
            iteration: None,
            order,
            limit,
            sweeps: 0,
            improvements: 0,
            last: Event::Start,
            has_settled: false,
            is_over: limit == 0,
        }
    }

    /// Its policies are those of [`PolicyIteration`], and the sweeps between them show how each is evaluated.
    pub fn policy_iteration(
        mdp: &Mdp,
        gamma: f64,
        first: Option<Vec<f64>>,
        limit: u64,
    ) -> Result<Self> {
        let iteration = PolicyIteration::new(&mut sweeper(mdp, gamma), first)?;
        let v =
            iteration.v.iter().map(|&value| if value.is_finite() { 0.0 } else { value }).collect();
        let sweeps = Self::new(mdp, gamma, Some(iteration.pi.clone()), None, limit);
        Ok(Self { v, iteration: Some(iteration), is_over: false, ..sweeps })
    }

    /// The values so far, with the Q-values that one more backup makes of them.
    pub fn values(&self, mdp: &Mdp) -> Values {
        Values::new(&mut sweeper(mdp, self.gamma), self.v.clone())
    }

    pub fn iterates_policies(&self) -> bool {
        self.iteration.is_some()
    }

    /// A sweep; or, in policy iteration once the values have settled, an improvement.
    pub fn advance(&mut self, mdp: &Mdp) -> Result<()> {
        let sweeper = &mut sweeper(mdp, self.gamma);
        let Some(iteration) = self.iteration.as_mut().filter(|_| self.has_settled) else {
            self.sweep(sweeper)?;
            self.is_over = match self.iteration {
                Some(_) => self.has_settled && self.improvements == self.limit,
                None => self.has_settled || self.sweeps == self.limit,
            };
            return Ok(());
        };
        self.v.clone_from(&iteration.v);
        let old = iteration.pi.clone();
        self.is_over = !iteration.improve(sweeper)?;
        let differs =
            |&s: &usize| old[mdp.choice_numbers(s)] != iteration.pi[mdp.choice_numbers(s)];
        self.last = Event::Improvement((0..mdp.state_count()).filter(differs).count());
        self.pi = Some(iteration.pi.clone());
        self.improvements += u64::from(!self.is_over);
        self.has_settled = self.is_over;
        Ok(())
    }

    fn sweep(&mut self, sweeper: &mut Sweeper<'_>) -> Result<()> {
        let pi = self.pi.as_deref();
        let largest = RefCell::new(None::<Backup>);
        let backup = |sweeper: &mut Sweeper<'_>, s: usize, v: &[f64]| {
            let new = match pi {
                _ if !v[s].is_finite() => return v[s],
                Some(pi) => policy_evaluation::backup(sweeper, pi, s, v),
                None => value_iteration::backup(sweeper, s, v),
            };
            let mut largest = largest.borrow_mut();
            if (new - v[s]).abs() > largest.as_ref().map_or(0.0, |most| (most.new - most.old).abs())
            {
                *largest =
                    Some(Backup { state: s, old: v[s], new, actions: actions(sweeper, pi, s, v) });
            }
            new
        };
        let old = self.v.clone();
        sweeper.sweep(&mut self.v, 1, self.order.as_deref(), &backup)?;
        let pairs = || old.iter().zip(&self.v).filter(|(_, new)| new.is_finite());
        let least = NEGLIGIBLE * pairs().fold(0.0, |most, (_, new)| new.abs().max(most));
        self.has_settled =
            pairs().all(|(old, new)| (new - old).abs() <= SETTLED * new.abs().max(least));
        self.last = Event::Sweep(pairs().filter(|(old, new)| old != new).count(), largest.take());
        self.sweeps += 1;
        Ok(())
    }

    /// State by state, for each action, whether it is policy iteration's, or else greedy for the values.
    pub fn best_actions(&self, mdp: &Mdp) -> Vec<bool> {
        let Some(iteration) = &self.iteration else {
            return self.values(mdp).best_actions();
        };
        let mut is_best = vec![false; mdp.state_count() * mdp.action_count];
        for s in 0..mdp.state_count() {
            for a in mdp.choice_numbers(s) {
                is_best[mdp.entry(s, mdp.choice(a))] = iteration.pi[a] > 0.0;
            }
        }
        is_best
    }
}

fn actions(
    sweeper: &mut Sweeper<'_>,
    pi: Option<&[f64]>,
    s: usize,
    v: &[f64],
) -> Vec<BackedUpAction> {
    let mdp = sweeper.mdp;
    let mut actions: Vec<BackedUpAction> = Vec::new();
    for a in mdp.choice_numbers(s).filter(|&a| pi.is_none_or(|pi| pi[a] > 0.0)) {
        let choice = mdp.choice(a);
        let mut outcomes = vec![[1.0, choice.reward, 0.0]];
        if choice.after != END {
            let chances = mdp.chances(choice.after);
            outcomes = chances
                .map(|next| {
                    [next.probability, choice.reward + next.reward, value_of(next.state, v)]
                })
                .collect();
        }
        let (probability, q) = (pi.map(|pi| pi[a]), sweeper.q(choice, v));
        let place = actions.partition_point(|other| {
            other.probability.unwrap_or(other.q) >= probability.unwrap_or(q)
        });
        actions.insert(
            place,
            BackedUpAction { action: choice.action as usize, probability, q, outcomes },
        );
    }
    actions
}
