//! Exact solutions by dynamic programming: the optimal expected return within the step limit, or
//! the shortest route.

use std::collections::VecDeque;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::forecast::{Change, Forecast};
use super::listing::{Listing, MAX_STATES};
use super::mdp::{Chance, Choice, END, Mdp, too_large, value_of};
use super::meter::{Meter, OnProgress};
use super::reach::grouped;
use super::sweeps::Sweeper;
use super::{expected_return, value_iteration};
use crate::base::clock::Instant;
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::base::machine;
use crate::env::capability::{ILLEGAL, Listable, Rater, highest};
use crate::env::rules::{Action, Move};
use crate::policy::action_values::ActionValues;

/// A route search passes over the states only once.
const MAX_ROUTE_STATES: f64 = 2e7;
/// About a minute of work.
const MAX_BACKUPS: f64 = 1e10;
const MAX_KEPT_MB: u64 = 2048;
/// Each layer has a cost of its own, which in a tiny problem outweighs its values.
const BACKUPS_OF_EMPTY_LAYER: f64 = 200.0;

/// What to solve for.
pub(crate) struct Request<'a> {
    pub step_limit: u64,
    pub step_reward: f64,
    /// With a discount factor, the policy is the best of the discounted problem with no step limit. The
    /// [`Optimum`] is then what that policy returns undiscounted within the limit, or NaN if it is `playable`.
    pub gamma: Option<f64>,
    pub deadline: Deadline,
    /// Whether the solution will be played, which takes far more memory than its value alone.
    pub playable: bool,
    /// Where a solution that takes long is kept: a path without its extension.
    pub cache: Option<PathBuf>,
    pub on_progress: OnProgress<'a>,
}

/// The best that can be done.
#[derive(Clone, Debug)]
pub(crate) struct Optimum {
    pub expected_return: f64,
    pub states: usize,
    /// A shortest route, for a problem that is solved by one within the step limit.
    pub route: Option<Vec<Action>>,
    /// Whether the values were still changing at the step limit.
    pub is_truncated: bool,
}

pub(crate) type Solved<R> = (Optimum, Box<dyn ActionValues<R>>);

/// The exact values of afterstates.
struct Solution<R: Listable> {
    after_numbers: FxHashMap<R::After, u32>,
    /// Layer `n` holds the values with `n` steps left after the move; the last serves for more.
    layers: Vec<Vec<f64>>,
    /// If set, every move has the reward -1, so that values count moves.
    counts_moves: bool,
    step_reward: f64,
}

impl<R: Listable> Rater<R> for &Solution<R> {
    fn rate(&mut self, rules: &R, state: &R::State, steps_left: u64, values: &mut [f64]) {
        let layer =
            &self.layers[steps_left.saturating_sub(1).min(self.layers.len() as u64 - 1) as usize];
        rules.each_move(state, |action, made| {
            let reward = if self.counts_moves { -1.0 } else { made.reward() + self.step_reward };
            values[action] = match &made {
                Move::Continue(_, after) => {
                    reward
                        + self.after_numbers.get(after).map_or(0.0, |&after| layer[after as usize])
                }
                Move::End(..) => reward,
            };
        });
    }
}

impl<R: Listable> ActionValues<R> for Solution<R> {
    fn rater(&self) -> Box<dyn Rater<R> + '_> {
        Box::new(self)
    }
}

pub(crate) fn best_return<R: Listable>(rules: &R, request: Request<'_>) -> Result<Solved<R>> {
    let step_reward = request.step_reward;
    let Listing { mdp, after_numbers, .. } =
        Listing::of(rules, step_reward, Vec::new(), MAX_STATES, &request.deadline, &mut |_| {})?;
    let (mut optimum, layers) = match request.gamma {
        Some(gamma) => discounted(&mdp, gamma, &request)?,
        None => backward_induction(&mdp, &request)?,
    };
    drop(mdp);
    let solution = Solution::<R> { after_numbers, layers, counts_moves: false, step_reward };
    if request.gamma.is_some() && !request.playable {
        let Request { step_limit, deadline, .. } = request;
        let value = expected_return::evaluate(rules, step_reward, &solution, step_limit, deadline)?;
        optimum.expected_return = value.expected_return;
    }
    Ok((optimum, Box::new(solution)))
}

/// One layer, since without a step limit the steps left make no difference.
fn discounted(mdp: &Mdp, gamma: f64, request: &Request<'_>) -> Result<(Optimum, Vec<Vec<f64>>)> {
    let mut sweeper = Sweeper::new(mdp, gamma, request.deadline.clone(), request.on_progress);
    let mut values = value_iteration::solve(&mut sweeper)?;
    values.iter_mut().for_each(|value| *value *= gamma);
    let states = mdp.state_count();
    let optimum = Optimum { expected_return: f64::NAN, states, route: None, is_truncated: false };
    Ok((optimum, vec![after_values(mdp, &values)]))
}

/// Finite-horizon value iteration (Bellman, 1957): by the Bellman optimality equation, the values with
/// `n` steps left give those with `n + 1`.
fn backward_induction(mdp: &Mdp, request: &Request<'_>) -> Result<(Optimum, Vec<Vec<f64>>)> {
    let mut meter = Meter::new(request.on_progress);
    let backups = mdp.backups() as f64;
    let most_layers = (MAX_BACKUPS / (backups + BACKUPS_OF_EMPTY_LAYER)) as u64;
    let kept_mb = MAX_KEPT_MB.min(machine::memory_share_mb() / 2);
    let most_kept_layers = (kept_mb << 20) / (8 * (mdp.outcomes.len() as u64 + 16));
    let mut state_values = vec![0.0; mdp.state_count()];
    let mut layers = Vec::new();
    let mut forecast = Forecast::new(mdp.depth);
    let mut change = Change::default();
    let started = Instant::now();
    for done in 1..=request.step_limit {
        let layer = after_values(mdp, &state_values);
        let next_values = best_values(mdp, &layer);
        change = Change::default();
        for (new, old) in next_values.iter().zip(&state_values) {
            change.states += usize::from(new != old);
            change.largest = change.largest.max((new - old).abs());
        }
        state_values = next_values;
        if !request.playable {
            layers.clear();
        }
        layers.push(layer);
        if change.states == 0 {
            break;
        }
        let ahead = forecast.layers_ahead(done, change).min(request.step_limit - done);
        if done + ahead > most_layers {
            return Err(too_large("its states over all of `max_steps` would take minutes".into()));
        }
        if request.playable && done + ahead > most_kept_layers {
            return Err(too_large(format!(
                "its states over all of `max_steps` would take more than {kept_mb} MB"
            )));
        }
        request
            .deadline
            .check_room_for(started.elapsed().mul_f64((ahead as f64 / done as f64).min(1e6)))?;
        meter.tell(done as f64 / most_layers.min(request.step_limit) as f64);
    }
    let expected_return = mdp.at_start(&state_values);
    let is_truncated = change.largest > 1e-9 * expected_return.abs();
    let optimum = Optimum { expected_return, states: mdp.state_count(), route: None, is_truncated };
    Ok((optimum, layers))
}

fn after_values(mdp: &Mdp, state_values: &[f64]) -> Vec<f64> {
    let value =
        |next: Chance| next.probability * (next.reward + value_of(next.state, state_values));
    (0..mdp.outcomes.len() as u32).map(|after| mdp.chances(after).map(value).sum()).collect()
}

fn best_values(mdp: &Mdp, after_values: &[f64]) -> Vec<f64> {
    let value = |choice: &Choice| choice.reward + value_of(choice.after, after_values);
    let best = |state| mdp.choices(state).iter().map(value).fold(ILLEGAL, f64::max);
    (0..mdp.state_count()).map(best).collect()
}

/// Breadth-first search back from the ending moves, for rules with one start and no chance.
/// An action's value is minus the number of moves that it leaves to make, itself included.
pub(crate) fn shortest_route<R: Listable>(rules: &R, request: Request<'_>) -> Result<Solved<R>> {
    let mut meter = Meter::new(request.on_progress);
    let step_reward = request.step_reward;
    let on_listed = &mut |share| meter.tell(0.7 * share);
    let Listing { mdp, after_numbers, .. } = Listing::of(
        rules,
        step_reward,
        Vec::new(),
        MAX_ROUTE_STATES,
        &request.deadline,
        on_listed,
    )?;
    let states = mdp.state_count();
    let layers = vec![moves_left(&mdp, &request.deadline)?];
    let solution = Solution::<R> { after_numbers, layers, counts_moves: true, step_reward };
    let walk = walk(rules, &solution, request.step_limit.min(states as u64));
    // Where no route fits the step limit, what can be earned on the way is all that there is.
    if walk.is_none() && mdp.rewards_the_way() {
        let (optimum, layers) = backward_induction(&mdp, &request)?;
        return Ok((optimum, Box::new(Solution { layers, counts_moves: false, ..solution })));
    }
    let (route, expected_return) =
        walk.map_or((None, 0.0), |(route, reward)| (Some(route), reward));
    Ok((Optimum { expected_return, states, route, is_truncated: false }, Box::new(solution)))
}

/// By afterstate, minus the number of moves that it leaves to make.
fn moves_left(mdp: &Mdp, deadline: &Deadline) -> Result<Vec<f64>> {
    let states = mdp.state_count();
    let state_after = |after: u32| mdp.chances(after).next().map_or(END, |next| next.state);
    // By state, those that lead to it. The ending comes after the last state.
    let predecessors = grouped(states + 1, |add| {
        for from in 0..states {
            for choice in mdp.choices(from) {
                add(state_after(choice.after).min(states as u32), from as u32);
            }
        }
    });
    deadline.check()?;
    // From a trap the way is longer than any real one, but moves there are still legal.
    let trapped = states as f64 + 1.0;
    let mut distances = vec![trapped; states];
    let mut queue = VecDeque::from([(states, 0.0)]);
    while let Some((slot, distance)) = queue.pop_front() {
        for &from in predecessors.get(slot) {
            if distances[from as usize] == trapped {
                distances[from as usize] = distance + 1.0;
                queue.push_back((from as usize, distance + 1.0));
            }
        }
    }
    let afters = 0..mdp.outcomes.len() as u32;
    Ok(afters.map(|after| -value_of(state_after(after), &distances)).collect())
}

/// Follows the best actions to the end, and gives them with their total reward.
fn walk<R: Listable>(
    rules: &R,
    mut solution: &Solution<R>,
    step_limit: u64,
) -> Option<(Vec<Action>, f64)> {
    let mut next = None;
    rules.each_start(|_, start| next = Some(start));
    let mut route = Vec::new();
    let mut total = 0.0;
    while let Some(state) = next.take() {
        if route.len() as u64 == step_limit {
            return None;
        }
        let mut values = vec![ILLEGAL; rules.action_count()];
        solution.rate(rules, &state, 1, &mut values);
        let action = values.iter().position(|&value| value == highest(&values))?;
        route.push(action);
        let made = rules.act(&state, action)?;
        total += made.reward() + solution.step_reward;
        if let Move::Continue(_, after) = made {
            rules.each_outcome(&after, |_, outcome| {
                total += outcome.reward;
                next = (!outcome.ended).then_some(outcome.state);
            });
        }
    }
    Some((route, total))
}
