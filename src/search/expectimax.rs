//! Expectimax (Michie, 1966): the best of one's own moves, the mean of chance's.

use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::base::clock::Instant;
use crate::base::deadline::Deadline;
use crate::env::capability::{ILLEGAL, Listable, Rater, highest};
use crate::env::rules::Move;
use crate::policy::action_values::{ActionValues, Valuation};

/// About 200 MB for each thread. Beyond it, what is not in the table is searched again.
const MAX_REMEMBERED: usize = 3_000_000;
const NODES_BETWEEN_CLOCK_READS: u64 = 64;

/// How far to search. With `nodes` or `time`, it goes one level deeper at a time while they last.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// The agent's own moves. At 1 the search is the leaf policy itself.
    pub depth: usize,
    pub nodes: Option<u64>,
    pub time: Option<Duration>,
    /// A line less likely than this is not followed further.
    pub prune: f64,
}

/// A search over any policy's action values, be they written or learned.
pub(crate) struct Expectimax<R> {
    leaves: Box<dyn ActionValues<R>>,
    step_reward: f64,
    limits: Limits,
    deadline: Deadline,
}

impl<R: Listable> Expectimax<R> {
    pub fn over(
        leaves: Box<dyn ActionValues<R>>,
        step_reward: f64,
        limits: Limits,
        deadline: Deadline,
    ) -> Box<dyn ActionValues<R>> {
        Box::new(Self { leaves, step_reward, limits, deadline })
    }
}

impl<R: Listable> ActionValues<R> for Expectimax<R> {
    fn is_deterministic(&self) -> bool {
        self.limits.depth > 1
    }

    fn rater(&self) -> Box<dyn Rater<R> + '_> {
        Box::new(Search {
            leaves: self.leaves.rater(),
            valuation: Valuation { step_reward: self.step_reward, ..self.leaves.valuation() },
            limits: self.limits,
            known: FxHashMap::default(),
            cuts: 0,
            scratch: Vec::new(),
            batch: Batch { outcomes: Vec::new(), states: Vec::new(), values: Vec::new() },
            steps_left: 0,
            nodes: 0,
            last_node: 0,
            stop_at: None,
            deadline: &self.deadline,
        })
    }
}

struct Search<'a, R: Listable> {
    leaves: Box<dyn Rater<R> + 'a>,
    valuation: Valuation,
    limits: Limits,
    /// The transposition table: by afterstate and the room below it, a value and the greatest
    /// reach for which it was searched far enough. It is emptied for each search, so that a move
    /// does not depend on those before.
    known: FxHashMap<(R::After, usize), (f64, f64)>,
    /// How often a value has rested on a pruned line.
    cuts: u64,
    /// A row of action values for each level.
    scratch: Vec<f64>,
    batch: Batch<R>,
    steps_left: u64,
    /// States visited for this move. Past `last_node` the search unwinds, and its values mean nothing.
    nodes: u64,
    last_node: u64,
    stop_at: Option<Instant>,
    deadline: &'a Deadline,
}

/// The outcomes of a last chance node, which are rated together.
struct Batch<R: Listable> {
    /// The probability and the reward of each, and whether it ends the episode.
    outcomes: Vec<(f64, f64, bool)>,
    /// The states of those that do not, and a row of action values for each.
    states: Vec<R::State>,
    values: Vec<f64>,
}

impl<R: Listable> Search<'_, R> {
    fn count_nodes(&mut self, nodes: u64) {
        let clock_reads = self.nodes / NODES_BETWEEN_CLOCK_READS;
        self.nodes += nodes;
        if self.nodes / NODES_BETWEEN_CLOCK_READS > clock_reads
            && (self.deadline.is_stopped()
                || self.stop_at.is_some_and(|stop| Instant::now() >= stop))
        {
            self.last_node = 0;
        }
    }

    /// Rates the moves from a state that is reached with probability `reach`, looking as many
    /// levels further as `below` has rows.
    fn search(
        &mut self,
        rules: &R,
        state: &R::State,
        reach: f64,
        values: &mut [f64],
        below: &mut [f64],
    ) {
        self.count_nodes(1);
        values.fill(ILLEGAL);
        if below.is_empty() || reach < self.limits.prune || self.nodes > self.last_node {
            self.cuts += u64::from(!below.is_empty());
            return self.leaves.rate(rules, state, self.steps_left, values);
        }
        rules.each_move(state, |action, made| {
            let reward = self.valuation.of_move(made.reward());
            values[action] = match made {
                Move::Continue(_, after) => reward + self.expect(rules, after, reach, below),
                Move::End(..) => reward,
            };
        });
    }

    fn expect(&mut self, rules: &R, after: R::After, reach: f64, rows: &mut [f64]) -> f64 {
        let key = (after, rows.len());
        if let Some(&(value, good_for)) = self.known.get(&key).filter(|known| reach <= known.1) {
            self.cuts += u64::from(good_for.is_finite());
            return value;
        }
        let cuts_before = self.cuts;
        let (values, below) = rows.split_at_mut(rules.action_count());
        let mut mean = 0.0;
        if below.is_empty() {
            mean = self.expect_leaves(rules, &key.0);
        } else {
            rules.each_outcome(&key.0, |probability, outcome| {
                mean += probability * self.valuation.of_chance(outcome.reward);
                if !outcome.ended {
                    self.search(rules, &outcome.state, reach * probability, values, below);
                    mean += probability * self.valuation.gamma * highest(values);
                }
            });
        }
        if self.known.len() < MAX_REMEMBERED {
            self.known
                .insert(key, (mean, if self.cuts == cuts_before { f64::INFINITY } else { reach }));
        }
        mean
    }

    fn expect_leaves(&mut self, rules: &R, after: &R::After) -> f64 {
        let Batch { outcomes, states, values } = &mut self.batch;
        outcomes.clear();
        states.clear();
        rules.each_outcome(after, |probability, outcome| {
            outcomes.push((probability, outcome.reward, outcome.ended));
            if !outcome.ended {
                states.push(outcome.state);
            }
        });
        values.clear();
        values.resize(states.len() * rules.action_count(), ILLEGAL);
        self.leaves.rate_many(rules, states, self.steps_left, values);

        let mut rows = values.chunks_exact(rules.action_count());
        let mut mean = 0.0;
        for &(probability, reward, ended) in &*outcomes {
            mean += probability * self.valuation.of_chance(reward);
            if !ended && let Some(row) = rows.next() {
                mean += probability * self.valuation.gamma * highest(row);
            }
        }
        self.count_nodes(self.batch.states.len() as u64);
        mean
    }
}

impl<R: Listable> Rater<R> for Search<'_, R> {
    fn rate(&mut self, rules: &R, state: &R::State, steps_left: u64, values: &mut [f64]) {
        let Limits { depth: deepest, nodes, time, .. } = self.limits;
        (self.steps_left, self.nodes, self.last_node) = (steps_left, 0, nodes.unwrap_or(u64::MAX));
        self.stop_at = time.map(|time| Instant::now() + time);
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.resize(deepest * values.len(), ILLEGAL);
        let shallowest = if nodes.is_some() || time.is_some() { 1 } else { deepest };
        let mut last_size = 0;
        for depth in shallowest..=deepest {
            let (found, below) = scratch[..depth * values.len()].split_at_mut(values.len());
            let nodes_before = self.nodes;
            self.known.clear();
            self.search(rules, state, 1.0, found, below);
            if self.nodes > self.last_node {
                // Asked to stop before any depth was whole, it must still name a legal move.
                if depth == shallowest {
                    values.copy_from_slice(found);
                }
                break;
            }
            values.copy_from_slice(found);
            // A tree that has stopped growing has been searched to its ends.
            let size = self.nodes - nodes_before;
            if size == last_size {
                break;
            }
            last_size = size;
        }
        self.scratch = scratch;
    }
}
