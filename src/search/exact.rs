//! Exact solutions by dynamic programming: the optimal expected return within the step limit, or
//! the shortest route.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

use ndarray::Array1;
use rustc_hash::FxHashMap;

use super::forecast::{Change, Forecast};
use super::graph::{END, Graph, too_large};
use super::meter::{Meter, OnProgress};
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::base::machine;
use crate::env::capability::{ILLEGAL, Listable, Rater, highest};
use crate::env::rules::{Action, Move};
use crate::policy::action_values::ActionValues;

/// Backward induction passes over all states for every step, and a route search only once.
const MAX_STATES: f64 = 3e6;
const MAX_ROUTE_STATES: f64 = 2e7;
/// About a minute of work.
const MAX_BACKUPS: f64 = 1e10;
const MAX_KEPT_MB: u64 = 2048;
/// Each layer has a cost of its own, which in a tiny problem outweighs its values.
const BACKUPS_OF_EMPTY_LAYER: f64 = 200.0;

/// What to solve for.
pub(crate) struct Request<'a> {
    pub step_limit: u64,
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
    layers: Vec<Array1<f64>>,
    /// If set, every move has the reward -1, so that values count moves.
    counts_moves: bool,
}

impl<R: Listable> Rater<R> for &Solution<R> {
    fn rate(&mut self, rules: &R, state: &R::State, steps_left: u64, values: &mut [f64]) {
        let layer =
            &self.layers[steps_left.saturating_sub(1).min(self.layers.len() as u64 - 1) as usize];
        rules.each_move(state, |action, made| {
            let reward = if self.counts_moves { -1.0 } else { made.reward() };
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

/// Finite-horizon value iteration, or backward induction (Bellman, 1957): by the Bellman optimality
/// equation, the values with `n` steps left give those with `n + 1`.
pub(crate) fn best_return<R: Listable>(rules: &R, request: Request<'_>) -> Result<Solved<R>> {
    let mut meter = Meter::new(request.on_progress);
    let graph = Graph::list(rules, MAX_STATES, &request.deadline, |_| {})?;
    let backups = (graph.choices.item_count() + graph.chances.item_count()) as f64;
    let most_layers = (MAX_BACKUPS / (backups + BACKUPS_OF_EMPTY_LAYER)) as u64;
    let kept_mb = MAX_KEPT_MB.min(machine::memory_share_mb() / 2);
    let most_kept_layers = (kept_mb << 20) / (8 * (graph.chances.len() as u64 + 16));
    let mut state_values: Array1<f64> = Array1::zeros(graph.choices.len());
    let mut layers: Vec<Array1<f64>> = Vec::new();
    let mut forecast = Forecast::new(graph.depth);
    let mut change = Change::default();
    let started = Instant::now();
    for done in 1..=request.step_limit {
        let layer = after_values(&graph, &state_values);
        let next_values = best_values(&graph, &layer);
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
    let expected_return: f64 =
        graph.starts.iter().map(|&(chance, state)| chance * state_values[state as usize]).sum();
    let is_truncated = change.largest > 1e-9 * expected_return.abs();
    let optimum =
        Optimum { expected_return, states: graph.choices.len(), route: None, is_truncated };
    Ok((
        optimum,
        Box::new(Solution::<R> { after_numbers: graph.after_numbers, layers, counts_moves: false }),
    ))
}

fn after_values<R: Listable>(graph: &Graph<R>, state_values: &Array1<f64>) -> Array1<f64> {
    Array1::from_shape_fn(graph.chances.len(), |after| {
        let outcomes = graph.chances.get(after).iter();
        outcomes
            .map(|chance| {
                chance.probability * (chance.reward + value_of(chance.state, state_values))
            })
            .sum()
    })
}

fn best_values<R: Listable>(graph: &Graph<R>, after_values: &Array1<f64>) -> Array1<f64> {
    Array1::from_shape_fn(graph.choices.len(), |state| {
        let moves = graph.choices.get(state).iter();
        moves
            .map(|choice| choice.reward + value_of(choice.after, after_values))
            .fold(ILLEGAL, f64::max)
    })
}

/// Nothing follows [`END`], which is past every array.
#[inline]
fn value_of(number: u32, values: &Array1<f64>) -> f64 {
    values.get(number as usize).copied().unwrap_or(0.0)
}

/// Breadth-first search back from the ending moves, for rules with one start and no chance.
/// An action's value is minus the number of moves that it leaves to make, itself included.
pub(crate) fn shortest_route<R: Listable>(rules: &R, request: Request<'_>) -> Result<Solved<R>> {
    let mut meter = Meter::new(request.on_progress);
    let graph =
        Graph::list(rules, MAX_ROUTE_STATES, &request.deadline, |share| meter.tell(0.7 * share))?;
    let states = graph.choices.len();
    let state_after =
        |after: u32| if after == END { END } else { graph.chances.get(after as usize)[0].state };
    // By state, those that lead to it, sorted by counting. The ending comes after the last state.
    let slot_after = |after: u32| (state_after(after) as usize).min(states);
    let mut bounds = vec![0u32; states + 2];
    for from in 0..states {
        graph.choices.get(from).iter().for_each(|choice| bounds[slot_after(choice.after)] += 1);
    }
    for slot in 1..bounds.len() {
        bounds[slot] += bounds[slot - 1];
    }
    let mut predecessors = vec![0u32; graph.choices.item_count()];
    for from in 0..states {
        for choice in graph.choices.get(from) {
            let bound = &mut bounds[slot_after(choice.after)];
            *bound -= 1;
            predecessors[*bound as usize] = from as u32;
        }
    }
    request.deadline.check()?;
    // From a trap the way is longer than any real one, but moves there are still legal.
    let trapped = states as f64 + 1.0;
    let mut distances = Array1::from_elem(states, trapped);
    let mut queue = VecDeque::from([(states, 0.0)]);
    while let Some((slot, distance)) = queue.pop_front() {
        for &from in &predecessors[bounds[slot] as usize..bounds[slot + 1] as usize] {
            if distances[from as usize] == trapped {
                distances[from as usize] = distance + 1.0;
                queue.push_back((from as usize, distance + 1.0));
            }
        }
    }
    let layer = Array1::from_shape_fn(graph.chances.len(), |after| {
        -value_of(state_after(after as u32), &distances)
    });
    let solution = Solution::<R> {
        after_numbers: graph.after_numbers,
        layers: vec![layer],
        counts_moves: true,
    };
    let walk = walk(rules, &solution, request.step_limit.min(states as u64));
    let (route, expected_return) =
        walk.map_or((None, 0.0), |(route, reward)| (Some(route), reward));
    Ok((Optimum { expected_return, states, route, is_truncated: false }, Box::new(solution)))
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
        total += made.reward();
        if let Move::Continue(_, after) = made {
            rules.each_outcome(&after, |_, outcome| {
                total += outcome.reward;
                next = (!outcome.ended).then_some(outcome.state);
            });
        }
    }
    Some((route, total))
}
